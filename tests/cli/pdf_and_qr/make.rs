//! Writes PDFs, pictures and QR codes.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use qrcodegen::{QrCode, QrCodeEcc};

pub type Object = Vec<u8>;

pub const HELLO: &str = "BT/F 9 Tf 50 800 Td(Hello)Tj ET ";

pub fn deflate(data: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}

pub fn stream(entries: &str, data: impl AsRef<[u8]>) -> Object {
    let data = data.as_ref();
    [format!("<<{entries}/Length {}>>stream\n", data.len()).as_bytes(), data, b"\nendstream"]
        .concat()
}

/// Objects count from 1. Each of `packed` is the object stream that holds one further object.
pub fn pdf(objects: &[Object], packed: &[u32]) -> Vec<u8> {
    let row = |kind: u8, value: u32| [&[kind][..], &value.to_be_bytes(), &[0]].concat();
    let (mut file, mut rows) = (b"%PDF-1.7\n".to_vec(), vec![row(0, 0)]);
    for (number, body) in (1..).zip(objects) {
        rows.push(row(1, file.len() as u32));
        file.extend([format!("{number} 0 obj\n").as_bytes(), body, b"\nendobj\n"].concat());
    }
    rows.extend(packed.iter().map(|&container| row(2, container)));
    let (start, size) = (file.len(), rows.len());
    let entries = format!("/Type/XRef/W[1 4 1]/Root 1 0 R/Size {size}/Filter/FlateDecode");
    file.extend(format!("{size} 0 obj\n").bytes());
    file.extend(stream(&entries, deflate(&rows.concat())));
    file.extend(format!("\nendobj\nstartxref\n{start}\n%%EOF").bytes());
    file
}

/// A document of one page. Its content is object 4, and `more` counts from 5.
#[derive(Default)]
pub struct Page<'a> {
    pub catalog: &'a str,
    pub entries: &'a str,
    pub resources: &'a str,
    pub more: Vec<Object>,
    pub packed: &'a [u32],
}

impl Page<'_> {
    pub fn showing(self, content: impl AsRef<[u8]>) -> Vec<u8> {
        self.with_content(stream("", content))
    }

    pub fn with_content(self, content: Object) -> Vec<u8> {
        let Self { catalog, entries, resources, more, packed } = self;
        let first = vec![
            format!("<</Type/Catalog/Pages 2 0 R{catalog}>>").into(),
            "<</Type/Pages/Kids[3 0 R]>>".into(),
            format!("<</Type/Page/Contents 4 0 R/Resources<<{resources}>>{entries}>>").into(),
            content,
        ];
        pdf(&[first, more].concat(), packed)
    }
}

/// A square of dark and light pixels.
pub struct Code {
    pub side: usize,
    pub dark: Vec<bool>,
}

impl Code {
    /// With `scale` pixels to a module, and a margin of so many modules.
    pub fn new(payload: &str, scale: usize, margin: usize) -> Self {
        let code = QrCode::encode_text(payload, QrCodeEcc::Medium).unwrap();
        let side = (code.size() as usize + 2 * margin) * scale;
        let module = |pixel: usize| (pixel / scale) as i32 - margin as i32;
        let dark = (0..side * side).map(|at| code.get_module(module(at % side), module(at / side)));
        Self { side, dark: dark.collect() }
    }

    pub fn samples(&self, dark: &[u8], light: &[u8]) -> Vec<u8> {
        self.dark.iter().flat_map(|&is_dark| if is_dark { dark } else { light }).copied().collect()
    }

    pub fn png(&self, dark: &[u8], light: &[u8]) -> Vec<u8> {
        png(self.side, self.side, &self.samples(dark, light))
    }

    /// What `draw` gives for the column and row of each dark pixel.
    pub fn drawn(&self, draw: impl Fn(usize, usize) -> String) -> String {
        let dark = (0..self.dark.len()).filter(|&at| self.dark[at]);
        dark.map(|at| draw(at % self.side, at / self.side)).collect()
    }
}

pub fn png(width: usize, height: usize, samples: &[u8]) -> Vec<u8> {
    use png::ColorType::{Grayscale, GrayscaleAlpha, Rgb, Rgba};
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color([Grayscale, GrayscaleAlpha, Rgb, Rgba][samples.len() / (width * height) - 1]);
    encoder.set_compression(png::Compression::Fastest);
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    file
}

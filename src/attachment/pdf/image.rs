//! Decodes the pictures of a document, once their size is known to be within the limits.

use foldhash::HashMap;
use hayro_syntax::Filter;
use hayro_syntax::object::dict::keys::{
    BITS_PER_COMPONENT, BLACK_IS_1, BPC, COLORSPACE, COLUMNS, CS, D, DECODE, ENCODED_BYTE_ALIGN,
    END_OF_BLOCK, END_OF_LINE, H, HEIGHT, IM, IMAGE_MASK, JBIG2_GLOBALS, K, W, WIDTH,
};
use hayro_syntax::object::{Array, Dict, ObjectIdentifier, Stream};

use super::colour::Space;
use super::stream;
use crate::attachment::picture::{self, Channels, Grey, SMALLEST_SIDE, Search};
use crate::attachment::{Analysis, Failure};
use crate::container::Budget;
use crate::limits::{LimitExceeded, MESSAGE_PIXELS, PDF_STREAM_SIZE, PICTURE_PIXELS};

/// JPEG 2000 takes so many times as long as other formats for each sample, and is charged for it.
const JPEG_2000_COST: u64 = 16;

/// JPEG 2000 is decoded at the lowest of its resolutions that has sides of this many pixels.
const JPEG_2000_SIDE: u32 = 1024;

pub(super) fn size(picture: &Dict) -> (usize, usize) {
    let side = |short, long| picture.get(long).or_else(|| picture.get(short)).unwrap_or(0_u32);
    (side(W, WIDTH) as usize, side(H, HEIGHT) as usize)
}

/// Whether the picture only says where the current colour goes.
pub(super) fn is_stencil(picture: &Dict) -> bool {
    picture.get(IMAGE_MASK).or_else(|| picture.get(IM)) == Some(true)
}

/// Searches each picture by itself. Masks are pictures too, and may hold the whole code.
pub(super) fn search_all(
    pictures: Vec<Stream>,
    first_pages: &HashMap<ObjectIdentifier, usize>,
    budget: &Budget,
    found: &mut Analysis,
) -> Result<(), Failure> {
    let sized = pictures.into_iter().map(|picture| (size(picture.dict()), picture));
    let mut pictures: Vec<_> = sized
        .filter(|((width, height), _)| *width.min(height) >= SMALLEST_SIDE)
        .map(|((width, height), picture)| (width as u64 * height as u64, picture))
        .collect();
    // If there are too many to search, the refusal is quick, and a code is likely among the small.
    pictures.sort_by_key(|(pixels, _)| *pixels);
    let pixels = pictures.iter().map(|(pixels, _)| (*pixels).min(PICTURE_PIXELS.most)).sum();
    let all = MESSAGE_PIXELS.check(pixels);
    let mut left = if all.is_ok() { u64::MAX } else { PICTURE_PIXELS.most };

    let mut search = Search::new(budget);
    for (pixels, picture) in pictures {
        let Some(rest) = left.checked_sub(pixels) else { break };
        left = rest;
        let page = first_pages.get(&picture.obj_id()).map(|number| format!("page {number}"));
        let outcome =
            decode(&picture, &Dict::empty(), budget).and_then(|grey| Ok(search.look_at(&grey)?));
        search.report(found, page.as_deref().unwrap_or_default());
        match outcome {
            Err(error) if error.is::<LimitExceeded>() => return Err(error),
            Err(error) => {
                let what = page.map_or("a picture".into(), |page| format!("a picture on {page}"));
                found.leave_unread(&what, error);
            }
            Ok(()) => {}
        }
    }
    Ok(all?)
}

/// `spaces` holds the colour spaces that an inline picture can name.
pub(super) fn decode(picture: &Stream, spaces: &Dict, budget: &Budget) -> Result<Grey, Failure> {
    let dict = picture.dict();
    let (width, height) = size(dict);
    PICTURE_PIXELS.check(width as u64 * height as u64)?;
    let decoded = stream::decode(picture, budget)?.ok_or("its filter is unknown")?;
    let data = &*decoded.data;
    let mut grey = match &decoded.codec {
        Some((Filter::DctDecode, _)) => picture::jpeg(data, budget)?,
        Some((Filter::JpxDecode, _)) => jpeg_2000(data, budget)?,
        Some((Filter::Jbig2Decode, parameters)) => jbig2(data, parameters, budget)?,
        Some((_, parameters)) => fax(data, parameters, height, budget)?,
        None => {
            picture::charge(budget, width, height)?;
            let space = dict.get(COLORSPACE).or_else(|| dict.get(CS));
            let space = space.map(|space| Space::of(space, spaces, budget)).transpose()?;
            let bits = dict.get(BITS_PER_COMPONENT).or_else(|| dict.get(BPC)).unwrap_or(1);
            samples(data, width, height, bits, &space.unwrap_or_default())?
        }
    };
    let range = dict.get::<Array>(DECODE).or_else(|| dict.get(D)).unwrap_or_default();
    if range.iter::<f64>().next() == Some(1.0) {
        grey.pixels.iter_mut().for_each(|pixel| *pixel = !*pixel);
    }
    Ok(grey)
}

fn samples(
    data: &[u8],
    width: usize,
    height: usize,
    bits: usize,
    space: &Space,
) -> Result<Grey, Failure> {
    let components = space.components();
    match (bits, space) {
        _ if data.is_empty() || width == 0 => return Err("it has no pixels".into()),
        (8, Space::Grey) => return Ok(Grey::of(width, height, Channels::Grey, data, 255)),
        (8, Space::Rgb) => return Ok(Grey::of(width, height, Channels::Rgb, data, 255)),
        (1 | 2 | 4 | 8 | 16, _) => {}
        _ => return Err(format!("it has {bits} bits to a sample").into()),
    }
    let largest = u8::MAX >> (8 - bits.min(8));
    let scale = if matches!(space, Space::Indexed(_)) { 1 } else { u8::MAX / largest };
    let sample = |row: &[u8], index: usize| {
        let shift = 8 - bits.min(8) - index * bits % 8;
        (row[index * bits / 8] >> shift & largest) * scale
    };
    let mut grey = Grey::white(width, height);
    let rows = data.chunks_exact((width * components * bits).div_ceil(8));
    if components == 1 && bits <= 8 {
        // Scans are large, so each byte is looked up as a whole.
        let pixels =
            |byte| std::array::from_fn(|it| space.brightness(&[sample(&[byte], it % (8 / bits))]));
        let table: Vec<[u8; 8]> = (0..=u8::MAX).map(pixels).collect();
        let mut wide = Vec::with_capacity(width + 8);
        for (line, row) in grey.pixels.chunks_mut(width).zip(rows) {
            wide.clear();
            for &byte in row {
                wide.extend_from_slice(&table[usize::from(byte)]);
                wide.truncate(wide.len() - 8 + 8 / bits);
            }
            line.copy_from_slice(&wide[..width]);
        }
        return Ok(grey);
    }
    let mut colour = vec![0; components];
    for (line, row) in grey.pixels.chunks_mut(width).zip(rows) {
        for (x, pixel) in line.iter_mut().enumerate() {
            (x * components..).zip(&mut colour).for_each(|(at, value)| *value = sample(row, at));
            *pixel = space.brightness(&colour);
        }
    }
    Ok(grey)
}

fn fax(data: &[u8], parameters: &Dict, height: usize, budget: &Budget) -> Result<Grey, Failure> {
    struct Rows<'a>(std::slice::ChunksMut<'a, u8>, u8);
    impl hayro_ccitt::Decoder for Rows<'_> {
        fn push_row(&mut self, changes: &[u32]) {
            let Some(row) = self.0.next() else { return };
            for run in changes.chunks(2) {
                let end = run.get(1).map_or(row.len(), |&end| row.len().min(end as usize));
                row[end.min(run[0] as usize)..end].fill(self.1);
            }
        }
    }
    let columns = parameters.get::<u32>(COLUMNS).unwrap_or(1728).max(1);
    let width = columns as usize;
    picture::charge(budget, width, height)?;
    let flag = |key, default| parameters.get::<bool>(key).unwrap_or(default);
    let settings = hayro_ccitt::DecodeSettings {
        columns,
        rows: height.max(1) as u32,
        end_of_block: flag(END_OF_BLOCK, true),
        end_of_line: flag(END_OF_LINE, false),
        rows_are_byte_aligned: flag(ENCODED_BYTE_ALIGN, false),
        encoding: match parameters.get::<i32>(K).unwrap_or(0) {
            ..0 => hayro_ccitt::EncodingMode::Group4,
            0 => hayro_ccitt::EncodingMode::Group3_1D,
            1.. => hayro_ccitt::EncodingMode::Group3_2D,
        },
        strict: false,
        cancel: None,
    };
    let ink = if flag(BLACK_IS_1, false) { 255 } else { 0 };
    let mut pixels = vec![!ink; width * height];
    let mut rows = Rows(pixels.chunks_mut(width), ink);
    let outcome = hayro_ccitt::decode(data, &mut rows, &settings);
    if rows.0.len() == height {
        outcome?;
    }
    Ok(Grey { width, height, pixels })
}

fn jbig2(data: &[u8], parameters: &Dict, budget: &Budget) -> Result<Grey, Failure> {
    let memory_limit = Some(PDF_STREAM_SIZE.most as usize / 4);
    let settings = hayro_jbig2::DecodeSettings { memory_limit, ..Default::default() };
    let symbols = parameters.get::<Stream>(JBIG2_GLOBALS).map(|it| stream::data(&it, budget));
    let symbols = symbols.transpose()?.flatten();
    let symbols = symbols.map(|data| hayro_jbig2::Globals::new(&data, &settings)).transpose()?;
    let page = hayro_jbig2::Page::new_embedded(data, symbols.as_ref(), &settings)?;
    let (width, height) = (page.width() as usize, page.height() as usize);
    picture::charge(budget, width, height)?;
    let mut pixels = page.decode()?.data_u8()?;
    pixels.resize(width * height, 255);
    Ok(Grey { width, height, pixels })
}

fn jpeg_2000(data: &[u8], budget: &Budget) -> Result<Grey, Failure> {
    use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};
    let full = Image::new(data, &DecodeSettings::default())?;
    let channels = u64::from(full.color_space().num_channels()) + u64::from(full.has_alpha());
    let count = |image: &Image| u64::from(image.width()) * u64::from(image.height());
    // The decoder holds four bytes for each sample of the full resolution.
    PICTURE_PIXELS.check(count(&full).saturating_mul(channels.div_ceil(2)))?;
    let _turn = picture::turn_if_large(full.width() as usize, full.height() as usize);
    let target_resolution = Some((JPEG_2000_SIDE, JPEG_2000_SIDE));
    let image = Image::new(data, &DecodeSettings { target_resolution, ..Default::default() })?;
    budget.spend(MESSAGE_PIXELS, count(&image) * channels * JPEG_2000_COST)?;
    let (width, height) = (image.width() as usize, image.height() as usize);
    let data = image.decode(&mut DecoderContext::default())?.data_u8()?;
    match (data.len().checked_div(width * height), image.has_alpha()) {
        (Some(4), false) => samples(&data, width, height, 8, &Space::Cmyk),
        (count, _) => {
            let channels = count.and_then(Channels::of).ok_or("its colour model is unknown")?;
            Ok(Grey::of(width, height, channels, &data, 255))
        }
    }
}

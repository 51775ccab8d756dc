//! Chunks, string pools and `resources.arsc`.

use std::collections::BTreeMap;

use super::Put;

pub const REFERENCE: u8 = 0x01;
pub const STRING: u8 = 0x03;
const PACKAGE_ID: usize = 0x7f;
const TYPES: [&str; 2] = ["string", "xml"];

/// How a type chunk lists its entries.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Encoding {
    #[default]
    Dense,
    Sparse,
    Offset16,
    Compact,
}

pub fn chunk(kind: u16, header: &[u8], body: &[u8]) -> Vec<u8> {
    let mut chunk = Vec::new();
    chunk.u16(kind).u16(8 + header.len()).u32(8 + header.len() + body.len());
    [&chunk, header, body].concat()
}

pub fn pool(strings: &[impl AsRef<str>], is_utf8: bool) -> Vec<u8> {
    let (mut offsets, mut text) = (Vec::new(), Vec::new());
    for string in strings.iter().map(AsRef::as_ref) {
        offsets.u32(text.len());
        let units = string.encode_utf16().count();
        if is_utf8 {
            let bytes = super::dex::mutf8(string);
            for len in [units, bytes.len()] {
                text.extend((len > 0x7f).then_some((len >> 8) as u8 | 0x80));
                text.push(len as u8);
            }
            text.extend(bytes);
            text.push(0);
        } else {
            if units > 0x7fff {
                text.u16(units >> 16 | 0x8000);
            }
            text.u16(units).extend(string.encode_utf16().chain([0]).flat_map(u16::to_le_bytes));
        }
    }
    text.align();
    let mut header = Vec::new();
    header.u32(strings.len()).u32(0).u32(u32::from(is_utf8) << 8).u32(28 + offsets.len()).u32(0);
    chunk(0x0001, &header, &[offsets, text].concat())
}

pub fn xml_path(name: &str) -> String {
    format!("res/xml/{name}.xml")
}

pub fn newer_path(path: &str) -> String {
    path.replace("res/xml/", "res/xml-v22/")
}

/// The name and value of each resource, by type.
pub struct Resources([Vec<(String, String)>; 2]);

impl Resources {
    pub fn new<'a>(
        strings: &BTreeMap<String, String>,
        xml: impl Iterator<Item = &'a String>,
    ) -> Self {
        let files = xml.map(|name| (name.clone(), xml_path(name)));
        Self([strings.clone().into_iter().collect(), files.collect()])
    }

    /// The id that `@type/name` stands for.
    pub fn id(&self, reference: &str) -> Option<usize> {
        let (kind, name) = reference.strip_prefix('@')?.split_once('/')?;
        let kind = TYPES.iter().position(|&other| other == kind)?;
        let index = self.0[kind].iter().position(|(other, _)| other == name)?;
        Some(PACKAGE_ID << 24 | (kind + 1) << 16 | index)
    }

    /// `has_newer_xml` gives the XML resources a second configuration.
    pub fn compile(&self, encoding: Encoding, has_newer_xml: bool) -> Vec<u8> {
        let mut entries = self.0.concat();
        let newer = self.0[1].iter().map(|(key, path)| (key.clone(), newer_path(path)));
        entries.extend(newer.filter(|_| has_newer_xml));
        let (keys, values): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        let (type_names, mut types, mut first) = (pool(&TYPES, false), Vec::new(), 0);
        for (kind, resources) in self.0.iter().enumerate().filter(|(_, list)| !list.is_empty()) {
            let mut header = Vec::new();
            header.u32(kind + 1).u32(resources.len());
            types.extend(chunk(0x0202, &header, &vec![0; resources.len() * 4]));
            types.extend(self.type_chunk(kind, first, encoding, 0));
            first += resources.len();
        }
        if has_newer_xml {
            types.extend(self.type_chunk(1, first, encoding, 22));
        }
        let mut header = Vec::new();
        header.u32(PACKAGE_ID).extend("fixture".encode_utf16().flat_map(u16::to_le_bytes));
        header.resize(4 + 256, 0);
        header.u32(288).u32(0).u32(288 + type_names.len()).u32(0).u32(0);
        let package = chunk(0x0200, &header, &[type_names, pool(&keys, true), types].concat());
        chunk(0x0002, &1_u32.to_le_bytes(), &[pool(&values, true), package].concat())
    }

    /// `first` is where this type's keys and values start in their pools.
    fn type_chunk(&self, kind: usize, first: usize, encoding: Encoding, sdk: u16) -> Vec<u8> {
        let (mut offsets, mut entries) = (Vec::new(), Vec::new());
        for (index, (_, value)) in self.0[kind].iter().enumerate() {
            match encoding {
                Encoding::Sparse => offsets.u16(index).u16(entries.len() / 4),
                Encoding::Offset16 => offsets.u16(entries.len() / 4),
                Encoding::Dense | Encoding::Compact => offsets.u32(entries.len()),
            };
            let (kind, data) = self.id(value).map_or((STRING, first + index), |id| (REFERENCE, id));
            match encoding {
                Encoding::Compact => entries.u16(first + index).u16(u16::from(kind) << 8 | 8),
                _ => entries.u16(8).u16(0).u32(first + index).u16(8).u16(u16::from(kind) << 8),
            }
            .u32(data);
        }
        offsets.align();
        let flags =
            u8::from(encoding == Encoding::Sparse) | u8::from(encoding == Encoding::Offset16) << 1;
        let mut header = vec![kind as u8 + 1, flags, 0, 0];
        // The configuration: its size, then zeros but for the API level.
        header.u32(self.0[kind].len()).u32(84 + offsets.len()).u32(64).extend([0; 20]);
        header.u16(sdk).extend([0; 38]);
        chunk(0x0201, &header, &[offsets, entries].concat())
    }
}

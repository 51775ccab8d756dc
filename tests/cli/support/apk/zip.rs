//! A ZIP writer that lets every header field lie.

use std::io::Write;

use super::Put;

const DATA_DESCRIPTOR: u16 = 1 << 3;
/// 1 January 1981, as Android's build tools write.
const DATE: u16 = 0x0221;

#[derive(Debug, Clone, Default)]
pub struct Entry {
    pub name: Vec<u8>,
    pub data: Vec<u8>,
    /// The data is deflated for 8 and stored for any other number.
    pub method: u16,
    pub flags: u16,
    pub local_method: Option<u16>,
    pub local_name: Option<Vec<u8>>,
    pub local_extra: Vec<u8>,
    /// Empty blocks before the deflated data.
    pub empty_blocks: usize,
    pub declared_size: Option<usize>,
    pub declared_crc: Option<u32>,
    /// More directory records for this same data.
    pub aliases: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Zip {
    pub entries: Vec<Entry>,
    /// Bytes before the first entry, which the offsets take into account.
    pub prefix: Vec<u8>,
    pub zip64: bool,
}

impl Zip {
    /// Adds a stored entry, so that built files do not depend on a compressor's version.
    pub fn add(&mut self, name: impl AsRef<[u8]>, data: impl Into<Vec<u8>>) -> &mut Entry {
        self.entries.push_mut(Entry {
            name: name.as_ref().into(),
            data: data.into(),
            ..Entry::default()
        })
    }

    pub fn with(mut self, name: impl AsRef<[u8]>, data: impl Into<Vec<u8>>) -> Self {
        self.add(name, data);
        self
    }

    pub fn entry(&mut self, name: &str) -> &mut Entry {
        self.entries.iter_mut().find(|entry| entry.name == name.as_bytes()).unwrap()
    }

    pub fn deflated(mut self) -> Self {
        self.entries.iter_mut().for_each(|entry| entry.method = 8);
        self
    }

    pub fn build(&self) -> Vec<u8> {
        let (mut file, mut directory, mut count) = (self.prefix.clone(), Vec::new(), 0);
        for entry in &self.entries {
            let stored = if entry.method == 8 { deflate(entry) } else { entry.data.clone() };
            let size = entry.declared_size.unwrap_or(entry.data.len());
            let mut sizes = Vec::new();
            let crc = entry.declared_crc.unwrap_or_else(|| crc32fast::hash(&entry.data));
            sizes.u32(crc).u32(stored.len()).u32(size);

            let aliases = entry.aliases.iter().map(String::as_bytes);
            for name in std::iter::once(&entry.name[..]).chain(aliases) {
                directory.extend(b"PK\x01\x02");
                directory.u16(20).u16(20).u16(entry.flags).u16(entry.method).u16(0).u16(DATE);
                directory.extend(&sizes);
                directory.u16(name.len()).u64(0).u32(0).u32(file.len()).extend(name);
                count += 1;
            }

            let is_deferred = entry.flags & DATA_DESCRIPTOR != 0;
            let name = entry.local_name.as_ref().unwrap_or(&entry.name);
            file.extend(b"PK\x03\x04");
            file.u16(20).u16(entry.flags).u16(entry.local_method.unwrap_or(entry.method));
            file.u16(0).u16(DATE).extend(if is_deferred { &[0; 12] } else { &sizes[..] });
            file.u16(name.len()).u16(entry.local_extra.len());
            file.extend([&name[..], &entry.local_extra, &stored].concat());
            if is_deferred {
                file.extend([b"PK\x07\x08", &sizes[..]].concat());
            }
        }

        let (mut start, size) = (file.len(), directory.len());
        file.extend(directory);
        if self.zip64 {
            file.extend(b"PK\x06\x06");
            file.u64(44).u16(45).u16(45).u64(0).u64(count).u64(count).u64(size).u64(start);
            file.extend(b"PK\x06\x07");
            file.u32(0).u64(start + size).u32(1);
            (count, start) = (0xffff, 0xffff_ffff);
        }
        file.extend(b"PK\x05\x06");
        file.u32(0).u16(count).u16(count).u32(size).u32(start).u16(0);
        file
    }
}

fn deflate(entry: &Entry) -> Vec<u8> {
    let start = b"\0\0\0\xff\xff".repeat(entry.empty_blocks);
    let mut encoder = flate2::write::DeflateEncoder::new(start, flate2::Compression::fast());
    encoder.write_all(&entry.data).unwrap();
    encoder.finish().unwrap()
}

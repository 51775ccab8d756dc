//! Writes the archives for which no library here has a writer. All store their files as they are.

use std::io::Read;

use crate::support::pack::Entry;

fn le16(number: usize) -> [u8; 2] {
    (number as u16).to_le_bytes()
}

fn le32(number: usize) -> [u8; 4] {
    (number as u32).to_le_bytes()
}

fn crc(bytes: &[u8]) -> [u8; 4] {
    crc32fast::hash(bytes).to_le_bytes()
}

pub fn bzip2(content: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    bzip2::read::BzEncoder::new(content, bzip2::Compression::fast())
        .read_to_end(&mut bytes)
        .unwrap();
    bytes
}

pub fn zstd(content: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(content, ruzstd::encoding::CompressionLevel::Fastest)
}

/// One solid block.
pub fn seven_zip(entries: &[Entry]) -> Vec<u8> {
    let number = |value: usize| [&[0xff][..], &(value as u64).to_le_bytes()].concat();
    let data: Vec<u8> = entries.iter().flat_map(|entry| entry.1).copied().collect();
    let units = entries.iter().flat_map(|entry| entry.0.encode_utf16().chain([0]));
    let names: Vec<u8> = units.flat_map(u16::to_le_bytes).collect();
    let (total, count) = (number(data.len()), number(entries.len()));
    let sizes: Vec<u8> =
        entries[..entries.len() - 1].iter().flat_map(|entry| number(entry.1.len())).collect();
    let sums: Vec<u8> = entries.iter().flat_map(|entry| crc(entry.1)).collect();
    let packed = [&[1, 4, 6, 0, 1, 9][..], &total, &[0]].concat();
    let block = [&[7, 11, 1, 0, 1, 1, 0, 12][..], &total, &[0]].concat();
    let streams = [&[8, 13][..], &count, &[9], &sizes, &[10, 1], &sums, &[0, 0]].concat();
    let files = [&[5][..], &count, &[17], &number(names.len() + 1), &[0], &names, &[0, 0]].concat();
    let header = [packed, block, streams, files].concat();
    let start = [&total[1..], &number(header.len())[1..], &crc(&header)].concat();
    [b"7z\xbc\xaf\x27\x1c\0\x04", &crc(&start)[..], &start, &data, &header].concat()
}

pub fn rar(entries: &[Entry]) -> Vec<u8> {
    fn number(value: usize) -> Vec<u8> {
        match value {
            ..0x80 => vec![value as u8],
            _ => [vec![value as u8 | 0x80], number(value >> 7)].concat(),
        }
    }
    let header = |fields: &[u8]| {
        let sized = [&number(fields.len()), fields].concat();
        [&crc(&sized)[..], &sized].concat()
    };
    let mut archive = [b"Rar!\x1a\x07\x01\0".to_vec(), header(&[1, 0, 0])].concat();
    for (name, content) in entries {
        let (len, name) = (number(content.len()), [&number(name.len()), name.as_bytes()].concat());
        let fields = [&[2, 2][..], &len, &[4], &len, &[0x20], &crc(content), &[0, 0], &name];
        archive.extend([&header(&fields.concat()), *content].concat());
    }
    [archive, header(&[5, 0, 0])].concat()
}

pub fn cab(entries: &[Entry]) -> Vec<u8> {
    let (mut files, mut data) = (Vec::new(), Vec::new());
    for (name, content) in entries {
        let (len, offset) = (le32(content.len()), le32(data.len()));
        files.extend([&len[..], &offset, &[0; 6], &[0x80, 0], name.as_bytes(), &[0]].concat());
        data.extend_from_slice(content);
    }
    let blocks = data.chunks(32 << 10);
    let folder = [&le32(44 + files.len())[..], &le16(blocks.len()), &[0, 0]].concat();
    let stored =
        |block: &[u8]| [&[0; 4][..], &le16(block.len()), &le16(block.len()), block].concat();
    let counts = [&[3, 1, 1, 0][..], &le16(entries.len()), &[0; 6]].concat();
    let header = [b"MSCF", &[0; 12][..], &le32(44), &[0; 4], &counts].concat();
    [header, folder, files, blocks.flat_map(stored).collect()].concat()
}

/// A primary volume with one folder, whose entries must fit in a sector.
pub fn iso(entries: &[Entry]) -> Vec<u8> {
    const SECTOR: usize = 2048;
    const ROOT: usize = 18;
    let both = |number: usize| [le32(number), (number as u32).to_be_bytes()].concat();
    let padded = |bytes: &[u8]| {
        [bytes, &vec![0; bytes.len().next_multiple_of(SECTOR) - bytes.len()]].concat()
    };
    let record = |name: &[u8], sector, len, flags| {
        let size = (33 + name.len()).next_multiple_of(2);
        let rest = [126, 1, 1, 0, 0, 0, 0, flags, 0, 0, 1, 0, 0, 1, name.len() as u8];
        let mut record = [&[size as u8, 0][..], &both(sector), &both(len), &rest, name].concat();
        record.resize(size, 0);
        record
    };
    let root = record(&[0], ROOT, SECTOR, 2);
    let (mut folder, mut data) =
        ([root.clone(), record(&[1], ROOT, SECTOR, 2)].concat(), Vec::new());
    for (name, content) in entries {
        folder.extend(record(name.as_bytes(), ROOT + 1 + data.len() / SECTOR, content.len(), 0));
        data.extend(padded(content));
    }
    let mut volume = padded(b"\x01CD001\x01");
    volume[80..88].copy_from_slice(&both(ROOT + 1 + data.len() / SECTOR));
    volume[120..132].copy_from_slice(&[1, 0, 0, 1, 1, 0, 0, 1, 0, 8, 8, 0]);
    volume[156..190].copy_from_slice(&root);
    volume[881] = 1;
    [vec![0; 16 * SECTOR], volume, padded(b"\xffCD001\x01"), padded(&folder), data].concat()
}

//! A writer of small Unicode PSTs whose blocks may be used any number of times.

use std::io::Read;

use flate2::Compression;
use flate2::read::ZlibEncoder;

use super::apk::Put;

/// A node's id, data block and subnode block.
pub type Node = [usize; 3];

pub struct Pst {
    file: Vec<u8>,
    /// The entries of the one leaf of the block tree.
    blocks: Vec<u8>,
    /// As Outlook 2013 writes an OST: large pages and compressed blocks.
    is_ost: bool,
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(u32::MAX);
    hasher.update(bytes);
    !hasher.finalize()
}

impl Pst {
    pub fn new() -> Self {
        let mut file = b"!BDN\0\0\0\0SM\x17\0\x13\0".to_vec();
        file.resize(1024, 0);
        Self { file, blocks: Vec::new(), is_ost: false }
    }

    pub fn ost() -> Self {
        let mut ost = Self { is_ost: true, ..Self::new() };
        ost.file[9..11].copy_from_slice(&[b'O', 36]);
        ost
    }

    fn trailer(&mut self, content: &[u8], id: usize) {
        self.file.u32(content.len()).u32(checksum(content)).u64(id);
        self.file.extend(vec![0; 8 * usize::from(self.is_ost)]);
    }

    /// Stores a block and returns its id.
    pub fn block(&mut self, content: &[u8], is_internal: bool) -> usize {
        let id = self.file.len() + 2 * usize::from(is_internal);
        let mut deflated = Vec::new();
        ZlibEncoder::new(content, Compression::none()).read_to_end(&mut deflated).unwrap();
        let (stored, trailer, alignment) =
            if self.is_ost { (&*deflated, 24, 512) } else { (content, 16, 64) };
        self.blocks.u64(id).u64(self.file.len()).u16(stored.len()).u16(content.len()).u32(0);
        self.file.extend(stored);
        self.file.resize((self.file.len() + trailer).next_multiple_of(alignment) - trailer, 0);
        self.trailer(stored, id);
        id
    }

    /// A block that lists another so many times.
    pub fn repeated(&mut self, block: usize, count: usize) -> usize {
        let mut list = vec![1, 1];
        list.u16(count).u32(0).extend((block as u64).to_le_bytes().repeat(count));
        self.block(&list, true)
    }

    pub fn subnodes(&mut self, nodes: &[Node]) -> usize {
        let mut list = vec![2, 0];
        list.u16(nodes.len()).u32(0);
        nodes.as_flattened().iter().for_each(|&number| _ = list.u64(number));
        self.block(&list, true)
    }

    /// A heap whose first value is its root. Value `n`, counted from 1, has the id `n << 5`.
    pub fn heap(&mut self, values: &[&[u8]]) -> usize {
        let (mut block, mut end) = (Vec::new(), 12);
        block.u32(end + values.concat().len()).u64(1 << 5).extend(values.concat());
        block.u32(values.len()).u16(end);
        for value in values {
            end += value.len();
            block.u16(end);
        }
        self.block(&block, false)
    }

    /// A heap with one property, which is 8-bit text.
    pub fn text(&mut self, property: u16, text: &str) -> usize {
        let mut record = Vec::new();
        record.u16(property).u16(0x1E).u32(3 << 5);
        self.heap(&[b"\xb5\x02\x06\0\x40\0\0\0", &record, text.as_bytes()])
    }

    fn page(&mut self, entries: &[u8], entry_bytes: u8, level: u8) -> usize {
        let (mut page, offset) = (entries.to_vec(), self.file.len());
        let (entries_end, counts, len) = if self.is_ost { (4056, 4, 4072) } else { (488, 2, 496) };
        page.resize(entries_end, 0);
        page.push((entries.len() / usize::from(entry_bytes)) as u8);
        page.resize(entries_end + counts, 0);
        page.extend([entry_bytes, level]);
        page.resize(len, 0);
        self.file.extend(&page);
        self.trailer(&page, 0);
        offset
    }

    /// The file, given each node with its parent, and the levels above the block tree's leaf.
    pub fn build(mut self, nodes: &[(Node, usize)], levels: u8) -> Vec<u8> {
        let mut entries = Vec::new();
        for &([id, data, subnodes], parent) in nodes {
            entries.u64(id).u64(data).u64(subnodes).u64(parent);
        }
        let node_tree = self.page(&entries, 32, 0);
        let leaf = self.page(&self.blocks.clone(), 24, 0);
        let block_tree = (1..=levels)
            .fold(leaf, |below, level| self.page(Vec::new().u64(0).u64(0).u64(below), 24, level));
        self.file[224..248].copy_from_slice(Vec::new().u64(node_tree).u64(0).u64(block_tree));
        self.file
    }
}

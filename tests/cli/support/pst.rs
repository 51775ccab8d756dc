//! A writer of small Unicode PSTs whose blocks may be used any number of times.

use super::apk::Put;

/// A node's id, data block and subnode block.
pub type Node = [usize; 3];

pub struct Pst {
    file: Vec<u8>,
    /// The entries of the one leaf of the block tree.
    blocks: Vec<u8>,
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
        Self { file, blocks: Vec::new() }
    }

    /// Stores a block and returns its id.
    pub fn block(&mut self, content: &[u8], is_internal: bool) -> usize {
        let id = self.file.len() + 2 * usize::from(is_internal);
        self.blocks.u64(id).u64(self.file.len()).u64(content.len());
        self.file.extend(content);
        self.file.resize((self.file.len() + 16).next_multiple_of(64) - 16, 0);
        self.file.u32(content.len()).u32(checksum(content)).u64(id);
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
        page.resize(488, 0);
        page.extend([(entries.len() / usize::from(entry_bytes)) as u8, 0, entry_bytes, level]);
        page.u32(0);
        self.file.extend(&page);
        self.file.u32(0).u32(checksum(&page)).u64(0);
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

//! A PST's lowest layer: nodes and blocks, found through two B-trees (MS-PST 2.2).

use bytes::Bytes;
use foldhash::{HashMap, HashSet};

use super::cipher::Cipher;
use super::{Result, damaged, number};
use crate::blob::Blob;
use crate::container::ContainerError;
use crate::container::compression::check_expansion;
use crate::limits::MESSAGE_SIZE;

const PAGE_BYTES: u64 = 512;
const CACHED_PAGES: usize = 8192;
/// Enough for billions of blocks, each of which is looked up through all levels.
const HIGHEST_LEVEL: u8 = 8;
const BLOCK_ALIGNMENT: u64 = 64;
/// Set in the id of a block that lists other blocks. Such a block is not obscured.
const INTERNAL: u64 = 2;

/// Where the two variants of the format keep things.
struct Layout {
    /// The width of ids and offsets.
    word: usize,
    file_len_at: usize,
    node_tree_at: usize,
    block_tree_at: usize,
    cipher_at: usize,
    /// Where a page's entries end and its count, entry size and level follow.
    page_entries_end: usize,
    /// The size of the trailer of a page or a block, and the place of the checksum in it.
    trailer_bytes: usize,
    checksum_at: usize,
}

const ANSI: Layout = Layout {
    word: 4,
    file_len_at: 168,
    node_tree_at: 188,
    block_tree_at: 196,
    cipher_at: 461,
    page_entries_end: 496,
    trailer_bytes: 12,
    checksum_at: 8,
};

const UNICODE: Layout = Layout {
    word: 8,
    file_len_at: 184,
    node_tree_at: 224,
    block_tree_at: 240,
    cipher_at: 513,
    page_entries_end: 488,
    trailer_bytes: 16,
    checksum_at: 4,
};

/// A folder, a message or a part of one.
#[derive(Debug, Clone, Copy)]
pub(super) struct Node {
    pub(super) id: u32,
    /// The folder that holds it. Zero for a subnode.
    pub(super) parent: u32,
    data: u64,
    subnodes: u64,
}

#[derive(Clone)]
struct Page {
    entries: Bytes,
    entry_bytes: usize,
    level: u64,
}

pub(super) struct Database {
    blob: Blob,
    layout: &'static Layout,
    cipher: Cipher,
    node_tree: u64,
    block_tree: u64,
    pages: HashMap<u64, Page>,
    /// Blocks can be shared, so the size of the file bounds neither of these.
    read_in_all: u64,
    read_for_item: u64,
    /// The file is shorter than its header says.
    pub(super) is_cut_off: bool,
}

impl Database {
    pub(super) fn open(blob: Blob) -> Result<Self> {
        let header = blob.read(0, 564).map_err(|_| ContainerError::CutOff("PST"))?;
        let unsupported = |variant: &str| ContainerError::Unsupported(variant.to_owned());
        let layout = match number(&header, 10, 2)? {
            14 | 15 => &ANSI,
            21 | 23 => &UNICODE,
            36 => {
                return Err(unsupported("the OST variant of Outlook 2013 and later (version 36)"));
            }
            version => return Err(unsupported(&format!("PST version {version}"))),
        };
        let cipher = Cipher::from_method(number(&header, layout.cipher_at, 1)?)
            .ok_or_else(|| unsupported("a PST under Windows Information Protection"))?;
        Ok(Self {
            layout,
            cipher,
            node_tree: number(&header, layout.node_tree_at, layout.word)?,
            block_tree: number(&header, layout.block_tree_at, layout.word)?,
            is_cut_off: number(&header, layout.file_len_at, layout.word)? > blob.len(),
            blob,
            pages: HashMap::default(),
            read_in_all: 0,
            read_for_item: 0,
        })
    }

    /// Every node that `wanted` accepts, in order of id, and the first fault that hid others.
    pub(super) fn nodes(&mut self, wanted: fn(u32) -> bool) -> (Vec<Node>, Result<()>) {
        let (mut nodes, mut outcome) = (Vec::new(), Ok(()));
        let (mut pending, mut seen) = (vec![self.node_tree], HashSet::default());
        while let Some(offset) = pending.pop() {
            let step = if seen.insert(offset) {
                self.page(offset)
            } else {
                Err(damaged("its index runs in a circle"))
            };
            outcome = outcome.and(step.and_then(|page| {
                let word = self.layout.word;
                for entry in page.entries.chunks_exact(page.entry_bytes) {
                    if page.level > 0 {
                        pending.push(number(entry, 2 * word, word)?);
                    } else if wanted(number(entry, 0, 4)? as u32) {
                        nodes.push(Node {
                            parent: number(entry, 3 * word, 4)? as u32,
                            ..self.node(entry)?
                        });
                    }
                }
                Ok(())
            }));
        }
        nodes.sort_by_key(|node| node.id);
        (nodes, outcome)
    }

    fn node(&self, entry: &[u8]) -> Result<Node> {
        let word = self.layout.word;
        let (data, subnodes) = (number(entry, word, word)?, number(entry, 2 * word, word)?);
        Ok(Node { id: number(entry, 0, 4)? as u32, parent: 0, data, subnodes })
    }

    /// Starts a new count towards the limit on one message's size.
    pub(super) fn start_item(&mut self) {
        self.read_for_item = 0;
    }

    /// Counts bytes that are about to be read, copied or set aside.
    pub(super) fn charge(&mut self, len: usize) -> Result<()> {
        self.read_for_item += len as u64;
        self.read_in_all += len as u64;
        MESSAGE_SIZE.check(self.read_for_item)?;
        Ok(check_expansion(self.blob.len(), self.read_in_all)?)
    }

    /// The blocks that hold a node's data, in order.
    pub(super) fn data(&mut self, node: Node) -> Result<Vec<Bytes>> {
        let mut blocks = Vec::new();
        self.collect_data(node.data, 2, &mut blocks)?;
        Ok(blocks)
    }

    fn collect_data(&mut self, id: u64, levels_left: u8, blocks: &mut Vec<Bytes>) -> Result<()> {
        if id == 0 {
            return Ok(());
        }
        let block = self.block(id)?;
        if id & INTERNAL == 0 {
            blocks.push(block);
            return Ok(());
        }
        let levels_left = levels_left.checked_sub(1).ok_or(damaged("a block tree is too deep"))?;
        let word = self.layout.word;
        for index in 0..number(&block, 2, 2)? as usize {
            self.collect_data(number(&block, 8 + index * word, word)?, levels_left, blocks)?;
        }
        Ok(())
    }

    /// The nodes directly under a node, in order of id.
    pub(super) fn subnodes(&mut self, node: Node) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        if node.subnodes != 0 {
            self.collect_subnodes(node.subnodes, true, &mut nodes)?;
        }
        nodes.sort_by_key(|node| node.id);
        Ok(nodes)
    }

    fn collect_subnodes(&mut self, id: u64, is_root: bool, nodes: &mut Vec<Node>) -> Result<()> {
        let (block, word) = (self.block(id)?, self.layout.word);
        let entries = block.get(word..).unwrap_or_default();
        for index in 0..number(&block, 2, 2)? as usize {
            match number(&block, 1, 1)? {
                0 => nodes.push(self.node(entries.get(index * 3 * word..).unwrap_or_default())?),
                1 if is_root => {
                    let leaf = number(entries, (index * 2 + 1) * word, word)?;
                    self.collect_subnodes(leaf, false, nodes)?;
                }
                _ => return Err(damaged("a subnode tree is too deep")),
            }
        }
        Ok(())
    }

    fn block(&mut self, id: u64) -> Result<Bytes> {
        let (offset, len) = self.locate(id & !1)?;
        let stored_len = (len + self.layout.trailer_bytes as u64).next_multiple_of(BLOCK_ALIGNMENT);
        // Finding a block costs more than reading a small one.
        self.charge(stored_len.max(PAGE_BYTES) as usize)?;
        let mut block = Vec::from(self.checked(offset, stored_len, len as usize)?);
        if id & INTERNAL == 0 {
            self.cipher.decode(&mut block, id);
        }
        Ok(block.into())
    }

    /// A block's offset and length.
    fn locate(&mut self, id: u64) -> Result<(u64, u64)> {
        let word = self.layout.word;
        let mut page = self.page(self.block_tree)?;
        loop {
            let key = |entry: &[u8]| number(entry, 0, word).map_or(u64::MAX, |key| key & !1);
            let entry = page.entries.chunks_exact(page.entry_bytes).rfind(|entry| key(entry) <= id);
            let Some(entry) = entry.filter(|entry| page.level > 0 || key(entry) == id) else {
                return Err(damaged("a block is missing"));
            };
            if page.level == 0 {
                return Ok((number(entry, word, word)?, number(entry, 2 * word, 2)?));
            }
            let child = self.page(number(entry, 2 * word, word)?)?;
            if child.level >= page.level {
                return Err(damaged("its index runs in a circle"));
            }
            page = child;
        }
    }

    fn page(&mut self, offset: u64) -> Result<Page> {
        if let Some(page) = self.pages.get(&offset) {
            return Ok(page.clone());
        }
        let Layout { page_entries_end: end, trailer_bytes, .. } = *self.layout;
        let bytes = self.checked(offset, PAGE_BYTES, PAGE_BYTES as usize - trailer_bytes)?;
        let (count, entry_bytes) = (usize::from(bytes[end]), usize::from(bytes[end + 2]));
        if entry_bytes == 0 || count * entry_bytes > end || bytes[end + 3] > HIGHEST_LEVEL {
            return Err(damaged("an index page is malformed"));
        }
        let entries = bytes.slice(..count * entry_bytes);
        let page = Page { entries, entry_bytes, level: u64::from(bytes[end + 3]) };
        if self.pages.len() == CACHED_PAGES {
            self.pages.clear();
        }
        self.pages.insert(offset, page.clone());
        Ok(page)
    }

    /// The first `len` bytes of a page or block, if they match the checksum in its trailer.
    fn checked(&self, offset: u64, stored_len: u64, len: usize) -> Result<Bytes> {
        let stored = self.blob.slice(offset, stored_len).map_err(|_| ContainerError::CutOff("PST"));
        let mut stored = stored?.bytes()?;
        let trailer = stored.len() - self.layout.trailer_bytes;
        let expected = number(&stored, trailer + self.layout.checksum_at, 4)?;
        stored.truncate(len);
        // CRC-32 without its two inversions.
        let mut checksum = crc32fast::Hasher::new_with_initial(u32::MAX);
        checksum.update(&stored);
        if u64::from(!checksum.finalize()) != expected {
            return Err(damaged(&format!("the checksum fails at offset {offset}")));
        }
        Ok(stored)
    }
}

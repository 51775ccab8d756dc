//! A PST's lowest layer: nodes and blocks, found through two B-trees (MS-PST 2.2).

use std::io::Read;

use bytes::Bytes;
use flate2::bufread::ZlibDecoder;
use foldhash::{HashMap, HashSet};

use super::cipher::Cipher;
use super::{Result, damaged, number};
use crate::blob::Blob;
use crate::container::ContainerError;
use crate::container::compression::check_expansion;
use crate::limits::MESSAGE_SIZE;

/// Finding a block costs as much as reading this many bytes.
const LOOKUP_BYTES: u64 = 512;
const CACHED_PAGES: usize = 8192;
/// Enough for billions of blocks, each of which is looked up through all levels.
const HIGHEST_LEVEL: u8 = 8;
/// Set in the id of a block that lists other blocks. Such a block is not obscured.
const INTERNAL: u64 = 2;

/// Where the variants of the format keep things.
struct Layout {
    /// The width of ids and offsets.
    word: usize,
    file_len_at: usize,
    node_tree_at: usize,
    block_tree_at: usize,
    cipher_at: usize,
    page_bytes: u64,
    block_alignment: u64,
    /// The width of a page's two counts.
    count_bytes: usize,
    /// How many low bits of a heap id name a value within its block.
    heap_index_bits: u32,
    has_compression: bool,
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
    page_bytes: 512,
    block_alignment: 64,
    count_bytes: 1,
    heap_index_bits: 16,
    has_compression: false,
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
    ..ANSI
};

/// The OST of Outlook 2013 and later, which MS-PST does not describe.
const LARGE_PAGES: Layout = Layout {
    page_bytes: 4096,
    block_alignment: 512,
    count_bytes: 2,
    heap_index_bits: 19,
    has_compression: true,
    page_entries_end: 4056,
    trailer_bytes: 24,
    ..UNICODE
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
            36 => &LARGE_PAGES,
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

    pub(super) fn heap_index_bits(&self) -> u32 {
        self.layout.heap_index_bits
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
        let (offset, len, inflated_len) = self.locate(id & !1)?;
        let stored_len =
            (len + self.layout.trailer_bytes as u64).next_multiple_of(self.layout.block_alignment);
        self.charge(stored_len.max(inflated_len).max(LOOKUP_BYTES) as usize)?;
        let mut block = Vec::from(self.checked(offset, stored_len, len as usize)?);
        if inflated_len != len {
            let mut inflated = Vec::with_capacity(inflated_len as usize);
            let outcome = ZlibDecoder::new(&*block).take(inflated_len).read_to_end(&mut inflated);
            outcome.map_err(|_| damaged("a compressed block is malformed"))?;
            block = inflated;
        }
        if id & INTERNAL == 0 {
            self.cipher.decode(&mut block, id);
        }
        Ok(block.into())
    }

    /// A block's offset, its length as stored, and its length once inflated.
    fn locate(&mut self, id: u64) -> Result<(u64, u64, u64)> {
        let word = self.layout.word;
        let mut page = self.page(self.block_tree)?;
        loop {
            let key = |entry: &[u8]| number(entry, 0, word).map_or(u64::MAX, |key| key & !1);
            let entry = page.entries.chunks_exact(page.entry_bytes).rfind(|entry| key(entry) <= id);
            let Some(entry) = entry.filter(|entry| page.level > 0 || key(entry) == id) else {
                return Err(damaged("a block is missing"));
            };
            if page.level == 0 {
                let inflated_at = 2 * word + if self.layout.has_compression { 2 } else { 0 };
                let (len, inflated) = (number(entry, 2 * word, 2)?, number(entry, inflated_at, 2)?);
                return Ok((number(entry, word, word)?, len, inflated));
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
        let Layout { page_entries_end: end, page_bytes, count_bytes, trailer_bytes, .. } =
            *self.layout;
        let bytes = self.checked(offset, page_bytes, page_bytes as usize - trailer_bytes)?;
        let count = number(&bytes, end, count_bytes)? as usize;
        let [entry_bytes, level] = [0, 1].map(|at| bytes[end + 2 * count_bytes + at]);
        let entry_bytes = usize::from(entry_bytes);
        if entry_bytes == 0 || count * entry_bytes > end || level > HIGHEST_LEVEL {
            return Err(damaged("an index page is malformed"));
        }
        let entries = bytes.slice(..count * entry_bytes);
        let page = Page { entries, entry_bytes, level: u64::from(level) };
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

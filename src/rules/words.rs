//! Finds phrases that start a word, by looking only where words start.
//!
//! An automaton for the built-in lures outgrows the processor's cache, and takes milliseconds to build.

use foldhash::HashMap;

use crate::lanes;

/// A phrase is known by this many of its first bytes. Lures often share their first word.
const LONG_START: usize = 8;
const MOST_ALIKE: usize = 64;
const FILTER_BITS: u32 = 16;

#[derive(Debug)]
pub(super) struct WordStarts {
    /// Selects as many bytes as the shortest phrase has.
    short_mask: u64,
    /// One bit for the hash of each start. Nearly every word of a text stops here.
    filter: Box<[u64; 1 << (FILTER_BITS - 6)]>,
    ids: HashMap<u64, Vec<usize>>,
}

impl WordStarts {
    /// An empty index for phrases of at least `shortest` bytes.
    pub fn new(shortest: usize) -> Self {
        Self {
            short_mask: (1 << (8 * shortest.min(LONG_START - 1))) - 1,
            filter: Box::new([0; _]),
            ids: HashMap::default(),
        }
    }

    /// Takes a phrase, unless too many start as it does. They would be tried one by one.
    pub fn add(&mut self, id: usize, phrase: &[u8]) -> bool {
        let start = self.starts(phrase, 0)[usize::from(phrase.len() < LONG_START)];
        let (word, bit) = place(start);
        self.filter[word] |= bit;
        let alike = self.ids.entry(start).or_default();
        let has_room = alike.len() < MOST_ALIKE;
        alike.extend(has_room.then_some(id));
        has_room
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Passes `visit` each phrase that may stand at an offset, with that offset.
    pub fn candidates(&self, text: &[u8], mut visit: impl FnMut(usize, usize)) {
        let mut at = 0;
        for end in lanes::ends(text, |block| !lanes::is_alphanumeric(block)) {
            for start in self.starts(text, at) {
                let (word, bit) = place(start);
                if self.filter[word] & bit != 0 {
                    self.ids.get(&start).into_iter().flatten().for_each(|&id| visit(id, at));
                }
            }
            at = end + 1;
        }
    }

    /// What a long and a short phrase at `at` would be known by.
    #[inline(always)]
    fn starts(&self, text: &[u8], at: usize) -> [u64; 2] {
        let long = u64::from_le_bytes(lanes::chunk(text, at));
        [long, long & self.short_mask]
    }
}

fn place(start: u64) -> (usize, u64) {
    let hash = start.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - FILTER_BITS);
    (hash as usize / 64, 1 << (hash % 64))
}

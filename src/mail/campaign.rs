//! An id that near-identical messages share, worked out from each message alone.
//!
//! It is a bottom-k min-hash of the distinct words. Words with a digit, addresses and links are left
//! out, since those are what a sender varies from copy to copy.

/// How many of the smallest word hashes make the id. More would split campaigns that vary a few
/// words; fewer would join messages that only share a footer.
const SKETCH: usize = 6;

/// Shorter words are too common to tell messages apart.
const SHORTEST_WORD: usize = 5;

/// Only the start of a long text is used. Filler that differs in each copy usually comes last.
const WORDS: usize = 300;

/// The id for a normalised text, unless it has too few words to be told from others.
pub(super) fn id(text: &str) -> Option<String> {
    let mut smallest = [u64::MAX; SKETCH];
    let mut start = 0;
    for end in memchr::memchr_iter(b' ', text.as_bytes()).chain([text.len()]).take(WORDS) {
        let word = &text.as_bytes()[start..end];
        start = end + 1;
        let word =
            word.split_last().filter(|it| it.0.is_ascii_punctuation()).map_or(word, |it| it.1);
        let (Some(head), Some(tail)) = (word.first_chunk(), word.last_chunk()) else { continue };
        let ends =
            u64::from(u32::from_le_bytes(*head)) << 32 | u64::from(u32::from_le_bytes(*tail));
        let hash = mix(mix(word.len() as u64, ends), 0);
        // Few words pass the first test, so the others cost little.
        if hash < smallest[SKETCH - 1]
            && word.len() >= SHORTEST_WORD
            && !word.iter().any(|byte| matches!(byte, b'.'..=b'@'))
            && !smallest.contains(&hash)
        {
            smallest[SKETCH - 1] = hash;
            smallest.sort_unstable();
        }
    }
    (smallest[SKETCH - 1] != u64::MAX)
        .then(|| format!("{:012x}", smallest.into_iter().fold(0, mix) >> 16))
}

/// Saved results are merged by campaign, so this must give the same value in every release.
fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

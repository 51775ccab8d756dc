//! Two digests of the same bytes, in less time than one after the other.
//!
//! Each round of SHA-256 waits for the one before it. When two digests take short turns, the
//! processor fills those waits with the other's rounds.

use sha2::digest::DynDigest;

use super::crypto::Hash;

/// Whole blocks of SHA-256 and of SHA-512, and few enough instructions for two turns to overlap.
const TURN_BYTES: usize = 128;

/// A digest that knows where its blocks start.
pub(super) struct Hasher {
    digest: Box<dyn DynDigest>,
    /// The bytes that it has taken of an unfinished turn.
    pending: usize,
}

impl Hasher {
    pub fn new(hash: Hash) -> Self {
        Self { digest: hash.hasher(), pending: 0 }
    }

    pub fn update(&mut self, bytes: &[u8]) {
        self.digest.update(bytes);
        self.pending = (self.pending + bytes.len()) % TURN_BYTES;
    }

    /// Updates both. Turns start at each one's own blocks, since copying parts of blocks would undo the gain.
    pub fn update_beside(&mut self, other: &mut Self, bytes: &[u8]) {
        let (mut own, mut others) = (self.finish_turn(bytes), other.finish_turn(bytes));
        while own.len().min(others.len()) >= TURN_BYTES {
            self.digest.update(&own[..TURN_BYTES]);
            other.digest.update(&others[..TURN_BYTES]);
            (own, others) = (&own[TURN_BYTES..], &others[TURN_BYTES..]);
        }
        self.update(own);
        other.update(others);
    }

    /// Returns the bytes that are left.
    fn finish_turn<'a>(&mut self, bytes: &'a [u8]) -> &'a [u8] {
        let (head, rest) = bytes.split_at(bytes.len().min(TURN_BYTES - self.pending));
        self.update(head);
        rest
    }

    pub fn finalize(self) -> Box<[u8]> {
        self.digest.finalize()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_change_neither_digest() {
        let bytes = Vec::from_iter((0..1000).map(|at| (at % 251) as u8));
        for len in [0, 1, 122, 123, 128, 129, 256, 1000] {
            let (mut file, mut chunk) = (Hasher::new(Hash::Sha256), Hasher::new(Hash::Sha512));
            let piece = &bytes[..len];
            chunk.update(b"start");
            file.update_beside(&mut chunk, piece);
            file.update_beside(&mut chunk, piece);
            assert_eq!(file.finalize(), Hash::Sha256.of(&[piece, piece]));
            assert_eq!(chunk.finalize(), Hash::Sha512.of(&[b"start", piece, piece]));
        }
    }
}

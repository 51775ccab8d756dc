//! The keyed hashes by which a mailbox is counted. A saved history holds them, so they never change.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use siphasher::sip::SipHasher13;

use crate::evidence::mail::key::Key;

/// The key of the hash, so that no sender can craft an address with a correspondent's hash.
#[derive(Debug, Clone, Copy)]
pub(super) struct Secret(pub [u8; 16]);

/// That of a run without a history.
impl Default for Secret {
    fn default() -> Self {
        static OF_THIS_RUN: LazyLock<Secret> = LazyLock::new(Secret::random);
        *OF_THIS_RUN
    }
}

impl Secret {
    pub fn random() -> Self {
        // The operating system seeds it with 128 bits.
        let seeded = RandomState::new();
        Self((u128::from(seeded.hash_one(0)) << 64 | u128::from(seeded.hash_one(1))).to_le_bytes())
    }

    pub fn key(self, text: impl AsRef<[u8]>) -> Key {
        SipHasher13::new_with_key(&self.0).hash(text.as_ref())
    }
}

/// One key for two, which gives neither away.
pub(super) fn join(first: Key, second: Key) -> Key {
    SipHasher13::new_with_keys(first, second).hash(&[])
}

//! Hashes that stand for text, so that it costs little memory.

use std::hash::{BuildHasher, Hash};
use std::sync::LazyLock;

use foldhash::quality::RandomState;

/// Differs from run to run, so that nobody can craft one text with another's hash.
/// No result may therefore depend on the order of two hashes.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

pub(super) type Key = u64;

pub(super) fn key(value: &(impl Hash + ?Sized)) -> Key {
    HASHER.hash_one(value)
}

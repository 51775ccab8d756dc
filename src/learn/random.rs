//! Seeds that branch, so that no result depends on the order in which threads do their work.

use rand::SeedableRng;
use rand::seq::SliceRandom;

/// The generator behind every random choice.
pub(super) type Generator = rand_pcg::Pcg64Mcg;

/// The root of a stream of random numbers, and of further seeds.
#[derive(Debug, Clone, Copy)]
pub(super) struct Seed(pub u64);

impl Seed {
    /// An independent seed for the numbered part of a job. This is SplitMix64's output function.
    pub fn branch(self, part: usize) -> Self {
        let step = (part as u64).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.0.wrapping_add(step);
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(bits ^ (bits >> 31))
    }

    /// An independent seed for a named part of a job.
    pub fn named(self, part: &str) -> Self {
        part.bytes().fold(self, |seed, byte| seed.branch(byte.into()))
    }

    /// One number in `0..bound`, for where setting up a generator would cost more than the draw.
    pub fn below(self, bound: usize) -> usize {
        ((u128::from(self.0) * bound as u128) >> 64) as usize
    }

    pub fn generator(self) -> Generator {
        Generator::seed_from_u64(self.0)
    }

    /// Up to `amount` of the items, in random order.
    pub fn sample<T>(self, mut items: Vec<T>, amount: usize) -> Vec<T> {
        items.shuffle(&mut self.generator());
        items.truncate(amount);
        items
    }
}

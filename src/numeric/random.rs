//! Random streams: one for each replicate, so that threads and machines may share them out in any way.

use rand::rngs::SysRng;
use rand::{Rng, RngExt, TryRng};

use crate::runtime::{Result, invalid};

/// The generator of one replicate. Its output is the same on every platform.
pub(crate) type Stream = rand_pcg::Pcg64Mcg;

/// The family of streams that a seed stands for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Streams(u64);

/// The finaliser of SplitMix64: a bijection in which every bit of the input moves half of the output.
fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

impl Streams {
    /// Without a seed, asks the operating system each time, since a cached source would repeat after a fork.
    pub(crate) fn new(seed: Option<u64>) -> Result<Self> {
        let seed = seed.map_or_else(|| SysRng.try_next_u64(), Ok);
        seed.map(|seed| Self(mix(seed))).map_err(|error| invalid!("the system gave no random seed ({error}); pass one"))
    }

    /// The stream of replicate `index`, which depends on the seed and the index alone.
    pub(crate) fn stream(self, index: usize) -> Stream {
        let high = mix(self.0 ^ mix(index as u64));
        Stream::new(u128::from(high) << 64 | u128::from(mix(high.wrapping_add(self.0))))
    }

    /// An unrelated family, for one column or one purpose among several.
    pub(crate) fn branch(self, index: usize) -> Self {
        Self(mix(self.0.rotate_left(32) ^ mix(!(index as u64))))
    }
}

/// Two independent uniform whole numbers below their bounds, mostly from one word (Lemire's method, batched).
#[inline(always)]
pub(crate) fn two_below(stream: &mut Stream, first: u32, second: u32) -> (u32, u32) {
    let product = u64::from(first) * u64::from(second);
    loop {
        let a = u128::from(stream.next_u64()) * u128::from(first);
        let b = u128::from(a as u64) * u128::from(second);
        if b as u64 >= product || b as u64 >= product.wrapping_neg() % product {
            return ((a >> 64) as u32, (b >> 64) as u32);
        }
    }
}

/// Puts `items` in a uniformly random order (Fisher and Yates).
pub(crate) fn shuffle<T>(stream: &mut Stream, items: &mut [T]) {
    let mut left = items.len();
    while left > u32::MAX as usize {
        items.swap(left - 1, stream.random_range(0..left));
        left -= 1;
    }
    while left >= 2 {
        let (a, b) = two_below(stream, left as u32, left as u32 - 1);
        items.swap(left - 1, a as usize);
        items.swap(left - 2, b as usize);
        left -= 2;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn shuffles_from_neighbouring_streams_are_uniform() {
        let streams = Streams::new(Some(1)).unwrap();
        let mut counts = HashMap::new();
        for replicate in 0..24_000 {
            let mut items = [0, 1, 2, 3];
            shuffle(&mut streams.stream(replicate), &mut items);
            *counts.entry(items).or_insert(0.0) += 1.0;
        }
        let chi_squared: f64 = counts.values().map(|count| (count - 1000.0) * (count - 1000.0) / 1000.0).sum();
        // 49.7 is the 99.9% point on 23 degrees of freedom.
        assert!(counts.len() == 24 && chi_squared < 49.7, "{chi_squared}");
    }
}

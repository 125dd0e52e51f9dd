//! Quicksort on four keys at a time, finished by a bitonic network in registers.

use std::arch::x86_64::__m256i;
use std::ops::Range;

use pulp::cast;
use pulp::x86::V3;

use super::keys::MAX_DEPTH;
use crate::numeric::simd::with_avx2;

const WIDTH: usize = 4;
/// The network sorts this many keys in sixteen registers.
const NETWORK: usize = 16 * WIDTH;
/// The keys read from one end at a time. Reading many spreads the cost of guessing the end wrongly.
const BATCH: usize = 8 * WIDTH;

/// For each comparison mask, the half-lanes in the order that puts the marked lanes first.
static MARKED_FIRST: [[[u32; 2]; WIDTH]; 16] = {
    let (mut table, mut mask) = ([[[0; 2]; WIDTH]; 16], 0_usize);
    while mask < 16 {
        let (mut next, mut lane) = ([mask.count_ones() as usize, 0], 0);
        while lane < WIDTH {
            let marked = (mask >> lane) & 1;
            table[mask][next[marked]] = [2 * lane as u32, 2 * lane as u32 + 1];
            next[marked] += 1;
            lane += 1;
        }
        mask += 1;
    }
    table
};

#[derive(Clone, Copy)]
pub(super) struct Avx2(V3);

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        V3::try_new().map(Self)
    }

    pub(super) fn sort(self, mut keys: &mut [i64], mut depth: u32) {
        while keys.len() > NETWORK {
            if depth == 0 {
                return keys.sort_unstable();
            }
            depth -= 1;
            let placed = self.split(keys);
            self.sort(&mut keys[..placed.start], depth);
            keys = &mut keys[placed.end..];
        }
        self.sort_few(keys);
    }

    pub(super) fn select(self, mut keys: &mut [i64], mut rank: usize) {
        for _ in 0..MAX_DEPTH {
            if keys.len() <= NETWORK {
                return self.sort_few(keys);
            }
            let placed = self.split(keys);
            if rank < placed.start {
                keys = &mut keys[..placed.start];
            } else if rank >= placed.end {
                (keys, rank) = (&mut keys[placed.end..], rank - placed.end);
            } else {
                return;
            }
        }
        keys.select_nth_unstable(rank);
    }

    /// The median of a few of more than `NETWORK` keys.
    pub(super) fn pivot(self, keys: &[i64]) -> i64 {
        let mut sample = [0; NETWORK];
        let sample = &mut sample[..(keys.len() / 64).clamp(2 * WIDTH, NETWORK)];
        let stride = keys.len() / sample.len();
        sample.iter_mut().enumerate().for_each(|(i, key)| *key = keys[i * stride + stride / 2]);
        self.sort_few(sample);
        sample[sample.len() / 2]
    }

    /// Divides more than `NETWORK` keys into a lower and an upper part, with the returned range between them.
    pub(super) fn split(self, keys: &mut [i64]) -> Range<usize> {
        let pivot = self.pivot(keys);
        match self.partition(keys, pivot) {
            // The pivot is the least key, so its copies can be set aside for good.
            0 => 0..pivot.checked_add(1).map_or(keys.len(), |next| self.partition(keys, next)),
            below => below..below,
        }
    }

    /// Moves the keys below `pivot` to the front, and counts them.
    ///
    /// A batch from each end is held back. That leaves room to write every vector whole at both ends.
    pub(super) fn partition(self, keys: &mut [i64], pivot: i64) -> usize {
        with_avx2(
            self.0,
            #[inline(always)]
            || {
                let mut held = [0; 3 * BATCH];
                let (mut free, mut unread) = (0..keys.len(), BATCH..keys.len() - BATCH);
                held[..BATCH].copy_from_slice(&keys[..BATCH]);
                held[BATCH..2 * BATCH].copy_from_slice(&keys[unread.end..]);
                while unread.len() >= BATCH {
                    let from_front = unread.start - free.start <= free.end - unread.end;
                    let at = if from_front { unread.start } else { unread.end - BATCH };
                    unread = if from_front { at + BATCH..unread.end } else { unread.start..at };
                    let batch: [__m256i; BATCH / WIDTH] =
                        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&keys[at..at + BATCH]));
                    for vector in batch {
                        self.deal(vector, pivot, keys, &mut free);
                    }
                }
                let held = &mut held[..2 * BATCH + unread.len()];
                held[2 * BATCH..].copy_from_slice(&keys[unread]);
                let (vectors, odd) = held.as_chunks::<WIDTH>();
                for &key in odd {
                    (keys[free.start], keys[free.end - 1]) = (key, key);
                    free = free.start + usize::from(key < pivot)..free.end - usize::from(key >= pivot);
                }
                for &vector in vectors {
                    self.deal(cast(vector), pivot, keys, &mut free);
                }
                free.start
            },
        )
    }

    /// Puts the keys below `pivot` at the start of the `free` range, and the others at its end.
    #[inline(always)]
    fn deal(self, vector: __m256i, pivot: i64, keys: &mut [i64], free: &mut Range<usize>) {
        let below = self.0.avx2._mm256_cmpgt_epi64(cast([pivot; WIDTH]), vector);
        let below = self.0.avx._mm256_movemask_pd(cast(below)) as usize % 16;
        let dealt: [i64; WIDTH] = cast(self.0.avx2._mm256_permutevar8x32_epi32(vector, cast(MARKED_FIRST[below])));
        debug_assert!(free.start + WIDTH <= free.end && free.end <= keys.len());
        // SAFETY: the free range lies within `keys`, and is as long as all keys yet to be dealt, these included.
        unsafe {
            keys.as_mut_ptr().add(free.start).cast::<[i64; WIDTH]>().write(dealt);
            keys.as_mut_ptr().add(free.end - WIDTH).cast::<[i64; WIDTH]>().write(dealt);
        }
        let count = below.count_ones() as usize;
        *free = free.start + count..free.end + count - WIDTH;
    }

    fn sort_few(self, keys: &mut [i64]) {
        with_avx2(
            self.0,
            #[inline(always)]
            || match keys.len().div_ceil(WIDTH) {
                0 | 1 => self.network::<1>(keys),
                2 => self.network::<2>(keys),
                3..=4 => self.network::<4>(keys),
                5..=8 => self.network::<8>(keys),
                _ => self.network::<16>(keys),
            },
        );
    }

    /// Sorts up to `R` registers of keys. Rank is lane·R + register, so that most steps shuffle nothing.
    #[inline(always)]
    fn network<const R: usize>(self, keys: &mut [i64]) {
        let mut registers: [__m256i; R] = [cast([i64::MAX; WIDTH]); R];
        bytemuck::cast_slice_mut(&mut registers)[..keys.len()].copy_from_slice(keys);
        let v = &mut registers;
        self.across_registers::<R, 1>(v);
        self.merge_registers::<R, 3>(v);
        self.merge_registers::<R, 7>(v);
        self.merge_registers::<R, 15>(v);
        self.merge_lanes::<R, 1>(v);
        self.merge_lanes::<R, 3>(v);
        for _ in 0..R.ilog2() {
            let before = *v;
            for i in 0..R / 2 {
                let (simd, a, b) = (self.0.avx2, before[i], before[i + R / 2]);
                let (even, odd) = (simd._mm256_unpacklo_epi64(a, b), simd._mm256_unpackhi_epi64(a, b));
                v[2 * i] = simd._mm256_permute2x128_si256::<0x20>(even, odd);
                v[2 * i + 1] = simd._mm256_permute2x128_si256::<0x31>(even, odd);
            }
        }
        keys.copy_from_slice(&bytemuck::cast_slice(&registers)[..keys.len()]);
    }

    /// `b` in the lanes that `mask` marks, and `a` in the others.
    #[inline(always)]
    fn choose(self, mask: __m256i, a: __m256i, b: __m256i) -> __m256i {
        cast(self.0.avx._mm256_blendv_pd(cast(a), cast(b), cast(mask)))
    }

    /// Orders each register i with register i ^ `FLIP`, if there is one.
    #[inline(always)]
    fn across_registers<const R: usize, const FLIP: usize>(self, v: &mut [__m256i; R]) {
        for i in 0..R {
            if FLIP < R && i < i ^ FLIP {
                let (a, b) = (v[i], v[i ^ FLIP]);
                let swap = self.0.avx2._mm256_cmpgt_epi64(a, b);
                (v[i], v[i ^ FLIP]) = (self.choose(swap, a, b), self.choose(swap, b, a));
            }
        }
    }

    /// Orders each lane l of register i with lane l ^ `FLIP`, which is 1 or 3, of register i ^ `mirror`.
    #[inline(always)]
    fn across_lanes<const R: usize, const FLIP: i64>(self, v: &mut [__m256i; R], mirror: usize) {
        let (simd, before) = (self.0.avx2, *v);
        let higher = cast(if FLIP == 1 { [0, -1_i64, 0, -1] } else { [0, 0, -1, -1] });
        for i in 0..R {
            let partner = match FLIP {
                1 => simd._mm256_shuffle_epi32::<0b0100_1110>(before[i ^ mirror]),
                _ => simd._mm256_permute4x64_epi64::<0b0001_1011>(before[i ^ mirror]),
            };
            let swap = simd._mm256_xor_si256(simd._mm256_cmpgt_epi64(before[i], partner), higher);
            v[i] = self.choose(swap, before[i], partner);
        }
    }

    /// Merges sorted runs within each lane into runs of `FLIP` + 1 registers.
    #[inline(always)]
    fn merge_registers<const R: usize, const FLIP: usize>(self, v: &mut [__m256i; R]) {
        if FLIP < R {
            self.across_registers::<R, FLIP>(v);
            self.finish_merge(v, FLIP.div_ceil(2));
        }
    }

    /// Merges sorted runs of whole lanes into runs of `FLIP` + 1 lanes.
    #[inline(always)]
    fn merge_lanes<const R: usize, const FLIP: i64>(self, v: &mut [__m256i; R]) {
        self.across_lanes::<R, FLIP>(v, R - 1);
        if FLIP > 1 {
            self.across_lanes::<R, 1>(v, 0);
        }
        self.finish_merge(v, R);
    }

    /// Sorts bitonic runs of `length` registers within each lane.
    #[inline(always)]
    fn finish_merge<const R: usize>(self, v: &mut [__m256i; R], length: usize) {
        if length > 8 {
            self.across_registers::<R, 8>(v);
        }
        if length > 4 {
            self.across_registers::<R, 4>(v);
        }
        if length > 2 {
            self.across_registers::<R, 2>(v);
        }
        self.across_registers::<R, 1>(v);
    }
}

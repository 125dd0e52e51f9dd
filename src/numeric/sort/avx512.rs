//! Quicksort on eight keys at a time, finished by a bitonic network in registers.

use std::arch::x86_64::__m512i;
use std::ops::Range;

use pulp::cast;
use pulp::x86::V4;

use super::keys::MAX_DEPTH;

const WIDTH: usize = 8;
/// The network sorts this many keys in sixteen registers.
const NETWORK: usize = 16 * WIDTH;
/// The keys read from one end at a time. Reading many spreads the cost of guessing the end wrongly.
const BATCH: usize = 8 * WIDTH;

/// For each comparison mask, the lanes in the order that puts the marked ones first.
static MARKED_FIRST: [[u8; WIDTH]; 256] = {
    let (mut table, mut mask) = ([[0; WIDTH]; 256], 0_usize);
    while mask < 256 {
        let (mut next, mut lane) = ([mask.count_ones() as usize, 0], 0);
        while lane < WIDTH {
            let marked = (mask >> lane) & 1;
            table[mask][next[marked]] = lane as u8;
            next[marked] += 1;
            lane += 1;
        }
        mask += 1;
    }
    table
};

#[derive(Clone, Copy)]
pub(super) struct Avx512(V4);

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        V4::try_new().map(Self)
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

    /// Divides more than `NETWORK` keys into a lower and an upper part, with the returned range between them.
    pub(super) fn split(self, keys: &mut [i64]) -> Range<usize> {
        let mut sample = [0; NETWORK];
        let sample = &mut sample[..(keys.len() / 64).clamp(WIDTH, NETWORK)];
        let stride = keys.len() / sample.len();
        sample.iter_mut().enumerate().for_each(|(i, key)| *key = keys[i * stride + stride / 2]);
        self.sort_few(sample);
        let pivot = sample[sample.len() / 2];
        match self.partition(keys, pivot) {
            // The pivot is the least key, so its copies can be set aside for good.
            0 => 0..pivot.checked_add(1).map_or(keys.len(), |next| self.partition(keys, next)),
            below => below..below,
        }
    }

    /// Moves the keys below `pivot` to the front, and counts them.
    ///
    /// A batch from each end is held back. That leaves room to write every vector whole at both ends.
    fn partition(self, keys: &mut [i64], pivot: i64) -> usize {
        self.0.vectorize(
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
                    let batch: [__m512i; BATCH / WIDTH] =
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
    fn deal(self, vector: __m512i, pivot: i64, keys: &mut [i64], free: &mut Range<usize>) {
        let simd = self.0.avx512f;
        let below = simd._mm512_cmplt_epi64_mask(vector, simd._mm512_set1_epi64(pivot));
        let lanes = simd._mm512_cvtepu8_epi64(cast([MARKED_FIRST[usize::from(below)], [0; WIDTH]]));
        let dealt: [i64; WIDTH] = cast(simd._mm512_permutexvar_epi64(lanes, vector));
        keys[free.start..][..WIDTH].copy_from_slice(&dealt);
        keys[free.end - WIDTH..free.end].copy_from_slice(&dealt);
        let count = below.count_ones() as usize;
        *free = free.start + count..free.end + count - WIDTH;
    }

    fn sort_few(self, keys: &mut [i64]) {
        self.0.vectorize(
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
        let simd = self.0.avx512f;
        let present = u128::MAX.unbounded_shr((NETWORK - keys.len()) as u32);
        let (start, mask) = (keys.as_mut_ptr(), |register: usize| (present >> (register * WIDTH)) as u8);
        let mut registers = [simd._mm512_set1_epi64(i64::MAX); R];
        for (i, register) in registers.iter_mut().enumerate() {
            // SAFETY: the mask covers only lanes inside `keys`, and the others are not touched.
            *register = unsafe { simd._mm512_mask_loadu_epi64(*register, mask(i), start.wrapping_add(i * WIDTH)) };
        }
        let v = &mut registers;
        self.across_registers::<R, 1>(v);
        self.merge_registers::<R, 3>(v);
        self.merge_registers::<R, 7>(v);
        self.merge_registers::<R, 15>(v);
        self.merge_lanes::<R, 1>(v);
        self.merge_lanes::<R, 3>(v);
        self.merge_lanes::<R, 7>(v);
        for _ in 0..R.ilog2() {
            let before = *v;
            for i in 0..R / 2 {
                let (a, b) = (before[i], before[i + R / 2]);
                v[2 * i] = simd._mm512_permutex2var_epi64(a, cast([0_i64, 8, 1, 9, 2, 10, 3, 11]), b);
                v[2 * i + 1] = simd._mm512_permutex2var_epi64(a, cast([4_i64, 12, 5, 13, 6, 14, 7, 15]), b);
            }
        }
        for (i, &register) in registers.iter().enumerate() {
            // SAFETY: as for the loads.
            unsafe { simd._mm512_mask_storeu_epi64(start.wrapping_add(i * WIDTH), mask(i), register) };
        }
    }

    /// Orders each register i with register i ^ `FLIP`, if there is one.
    #[inline(always)]
    fn across_registers<const R: usize, const FLIP: usize>(self, v: &mut [__m512i; R]) {
        let simd = self.0.avx512f;
        for i in 0..R {
            if FLIP < R && i < i ^ FLIP {
                (v[i], v[i ^ FLIP]) =
                    (simd._mm512_min_epi64(v[i], v[i ^ FLIP]), simd._mm512_max_epi64(v[i], v[i ^ FLIP]));
            }
        }
    }

    /// Orders each lane l of register i with lane l ^ `FLIP` of register i ^ `mirror`.
    #[inline(always)]
    fn across_lanes<const R: usize, const FLIP: i64>(self, v: &mut [__m512i; R], mirror: usize) {
        let simd = self.0.avx512f;
        let partners = cast([FLIP, 1 ^ FLIP, 2 ^ FLIP, 3 ^ FLIP, 4 ^ FLIP, 5 ^ FLIP, 6 ^ FLIP, 7 ^ FLIP]);
        let higher = [0b1010_1010, 0b1100_1100, 0b1111_0000][FLIP.ilog2() as usize];
        let before = *v;
        for i in 0..R {
            let partner = simd._mm512_permutexvar_epi64(partners, before[i ^ mirror]);
            v[i] = simd._mm512_mask_max_epi64(simd._mm512_min_epi64(before[i], partner), higher, before[i], partner);
        }
    }

    /// Merges sorted runs within each lane into runs of `FLIP` + 1 registers.
    #[inline(always)]
    fn merge_registers<const R: usize, const FLIP: usize>(self, v: &mut [__m512i; R]) {
        if FLIP < R {
            self.across_registers::<R, FLIP>(v);
            self.finish_merge(v, FLIP.div_ceil(2));
        }
    }

    /// Merges sorted runs of whole lanes into runs of `FLIP` + 1 lanes.
    #[inline(always)]
    fn merge_lanes<const R: usize, const FLIP: i64>(self, v: &mut [__m512i; R]) {
        self.across_lanes::<R, FLIP>(v, R - 1);
        if FLIP > 3 {
            self.across_lanes::<R, 2>(v, 0);
        }
        if FLIP > 1 {
            self.across_lanes::<R, 1>(v, 0);
        }
        self.finish_merge(v, R);
    }

    /// Sorts bitonic runs of `length` registers within each lane.
    #[inline(always)]
    fn finish_merge<const R: usize>(self, v: &mut [__m512i; R], length: usize) {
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

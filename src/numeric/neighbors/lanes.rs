//! The few operations on eight lanes that the search is made of. Left to itself, the compiler takes such short
//! vectors apart, so they are spelled out for AVX2.

use std::array::from_fn;

use super::collector::Key;
use crate::numeric::simd::greater;

pub(super) const LANES: usize = 8;
/// Takes an exponent of single precision, once it stands in a key's place, to that of double precision.
const EXPONENT_SHIFT: Key = (1023 - 127) << 20;

/// For each mask, the lanes that it marks and then zeros.
static MARKED: [[u8; LANES]; 256] = {
    let (mut table, mut mask) = ([[0; LANES]; 256], 0);
    while mask < 256 {
        let (mut left, mut next) = (mask, 0);
        while left != 0 {
            table[mask][next] = usize::trailing_zeros(left) as u8;
            (left, next) = (left & (left - 1), next + 1);
        }
        mask += 1;
    }
    table
};

pub(super) trait Lanes: Copy {
    type Floats: Copy;

    fn splat(self, value: f64) -> Self::Floats;
    fn load(self, values: &[f64; LANES]) -> Self::Floats;
    /// |a − b|.
    fn gap(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    /// How far a value lies outside each range.
    fn outside(self, value: Self::Floats, low: Self::Floats, high: Self::Floats) -> Self::Floats;
    /// a·b + c, fused or not.
    fn multiply_add(self, a: Self::Floats, b: Self::Floats, c: Self::Floats) -> Self::Floats;
    /// 1 where a value is above 0, and else 0.
    fn is_positive(self, values: Self::Floats) -> Self::Floats;
    /// The key of each sum, with the `cleared` bits unset and then the `marks` set.
    fn keys(self, sums: Self::Floats, cleared: Key, marks: &[Key; LANES]) -> [Key; LANES];
    /// The keys of sums in single precision, without widening them.
    fn keys_of_singles(self, sums: &[f32; LANES]) -> [Key; LANES];
    /// The least key, which is replaced by [`Key::MAX`].
    fn take_least(self, keys: &mut [Key; LANES]) -> Key;
    /// A bit for each key that is at most the bound.
    fn within(self, keys: &[Key; LANES], bound: Key) -> u8;
    /// The marked values first, in order. The other lanes are of no use.
    fn pack(self, values: &[i32; LANES], mask: u8) -> [i32; LANES];
    /// `start` plus each marked lane, likewise.
    fn marked(self, start: i32, mask: u8) -> [i32; LANES];
}

/// Evaluates an expression with the best [`Lanes`] of this processor.
macro_rules! with_lanes {
    (|$lanes:ident| $body:expr) => {
        'done: {
            #[cfg(target_arch = "x86_64")]
            if let Some($lanes) = pulp::x86::V3::try_new() {
                break 'done $crate::numeric::simd::with_avx2(
                    $lanes,
                    #[inline(always)]
                    || $body,
                );
            }
            let $lanes = $crate::numeric::neighbors::lanes::Portable;
            $body
        }
    };
}

pub(super) use with_lanes;

#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Lanes for Portable {
    type Floats = [f64; LANES];

    fn splat(self, value: f64) -> Self::Floats {
        [value; LANES]
    }

    fn load(self, values: &[f64; LANES]) -> Self::Floats {
        *values
    }

    fn gap(self, a: Self::Floats, b: Self::Floats) -> Self::Floats {
        from_fn(|lane| (a[lane] - b[lane]).abs())
    }

    fn outside(self, value: Self::Floats, low: Self::Floats, high: Self::Floats) -> Self::Floats {
        from_fn(|lane| greater(greater(low[lane] - value[lane], value[lane] - high[lane]), 0.0))
    }

    fn multiply_add(self, a: Self::Floats, b: Self::Floats, c: Self::Floats) -> Self::Floats {
        from_fn(|lane| a[lane] * b[lane] + c[lane])
    }

    fn is_positive(self, values: Self::Floats) -> Self::Floats {
        values.map(|value| f64::from(value > 0.0))
    }

    fn keys(self, sums: Self::Floats, cleared: Key, marks: &[Key; LANES]) -> [Key; LANES] {
        from_fn(|lane| super::collector::key_of(sums[lane]) & !cleared | marks[lane])
    }

    fn keys_of_singles(self, sums: &[f32; LANES]) -> [Key; LANES] {
        sums.map(|sum| (sum.to_bits() >> 3) as Key + EXPONENT_SHIFT)
    }

    fn take_least(self, keys: &mut [Key; LANES]) -> Key {
        let least = keys.iter().copied().fold(Key::MAX, Key::min);
        *keys = keys.map(|key| if key == least { Key::MAX } else { key });
        least
    }

    fn within(self, keys: &[Key; LANES], bound: Key) -> u8 {
        (0..LANES).fold(0, |mask, lane| mask | u8::from(keys[lane] <= bound) << lane)
    }

    fn pack(self, values: &[i32; LANES], mask: u8) -> [i32; LANES] {
        MARKED[usize::from(mask)].map(|lane| values[usize::from(lane) % LANES])
    }

    fn marked(self, start: i32, mask: u8) -> [i32; LANES] {
        MARKED[usize::from(mask)].map(|lane| start.wrapping_add(lane.into()))
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256d, __m256i};

    use pulp::cast;
    use pulp::x86::V3;

    use super::{EXPONENT_SHIFT, Key, LANES, Lanes, MARKED};

    #[inline(always)]
    fn marked_lanes(simd: V3, mask: u8) -> __m256i {
        simd.avx2._mm256_cvtepu8_epi32(cast([MARKED[usize::from(mask)], [0; LANES]]))
    }

    impl Lanes for V3 {
        type Floats = [__m256d; 2];

        #[inline(always)]
        fn splat(self, value: f64) -> Self::Floats {
            [self.avx._mm256_set1_pd(value); 2]
        }

        #[inline(always)]
        fn load(self, values: &[f64; LANES]) -> Self::Floats {
            cast(*values)
        }

        #[inline(always)]
        fn gap(self, a: Self::Floats, b: Self::Floats) -> Self::Floats {
            let (avx, sign) = (self.avx, self.avx._mm256_set1_pd(-0.0));
            let (first, second) = (avx._mm256_sub_pd(a[0], b[0]), avx._mm256_sub_pd(a[1], b[1]));
            [avx._mm256_andnot_pd(sign, first), avx._mm256_andnot_pd(sign, second)]
        }

        #[inline(always)]
        fn outside(self, value: Self::Floats, low: Self::Floats, high: Self::Floats) -> Self::Floats {
            let avx = self.avx;
            let first = avx._mm256_min_pd(avx._mm256_max_pd(value[0], low[0]), high[0]);
            self.gap(value, [first, avx._mm256_min_pd(avx._mm256_max_pd(value[1], low[1]), high[1])])
        }

        #[inline(always)]
        fn multiply_add(self, a: Self::Floats, b: Self::Floats, c: Self::Floats) -> Self::Floats {
            [self.fma._mm256_fmadd_pd(a[0], b[0], c[0]), self.fma._mm256_fmadd_pd(a[1], b[1], c[1])]
        }

        #[inline(always)]
        fn is_positive(self, values: Self::Floats) -> Self::Floats {
            const GREATER: i32 = std::arch::x86_64::_CMP_GT_OQ;
            let (avx, zero, one) = (self.avx, self.avx._mm256_setzero_pd(), self.avx._mm256_set1_pd(1.0));
            let first = avx._mm256_and_pd(avx._mm256_cmp_pd::<GREATER>(values[0], zero), one);
            [first, avx._mm256_and_pd(avx._mm256_cmp_pd::<GREATER>(values[1], zero), one)]
        }

        #[inline(always)]
        fn keys(self, sums: Self::Floats, cleared: Key, marks: &[Key; LANES]) -> [Key; LANES] {
            let upper_halves = self.avx._mm256_shuffle_ps::<0b11_01_11_01>(cast(sums[0]), cast(sums[1]));
            let keys = self.avx2._mm256_permute4x64_epi64::<0b11_01_10_00>(cast(upper_halves));
            let keys = self.avx2._mm256_andnot_si256(self.avx._mm256_set1_epi32(cleared), keys);
            cast(self.avx2._mm256_or_si256(keys, cast(*marks)))
        }

        #[inline(always)]
        fn keys_of_singles(self, sums: &[f32; LANES]) -> [Key; LANES] {
            let shifted = self.avx2._mm256_srl_epi32(cast(*sums), cast([3_u64, 0]));
            cast(self.avx2._mm256_add_epi32(shifted, self.avx._mm256_set1_epi32(EXPONENT_SHIFT)))
        }

        #[inline(always)]
        fn take_least(self, keys: &mut [Key; LANES]) -> Key {
            let (avx2, all): (_, __m256i) = (self.avx2, cast(*keys));
            let least = avx2._mm256_min_epi32(all, avx2._mm256_permute2x128_si256::<1>(all, all));
            let least = avx2._mm256_min_epi32(least, avx2._mm256_shuffle_epi32::<0b01_00_11_10>(least));
            let least = avx2._mm256_min_epi32(least, avx2._mm256_shuffle_epi32::<0b10_11_00_01>(least));
            let taken = avx2._mm256_srli_epi32::<1>(avx2._mm256_cmpeq_epi32(all, least));
            *keys = cast(avx2._mm256_or_si256(all, taken));
            cast::<_, [Key; LANES]>(least)[0]
        }

        #[inline(always)]
        fn within(self, keys: &[Key; LANES], bound: Key) -> u8 {
            let beyond = self.avx2._mm256_cmpgt_epi32(cast(*keys), self.avx._mm256_set1_epi32(bound));
            !self.avx._mm256_movemask_ps(cast(beyond)) as u8
        }

        #[inline(always)]
        fn pack(self, values: &[i32; LANES], mask: u8) -> [i32; LANES] {
            cast(self.avx2._mm256_permutevar8x32_epi32(cast(*values), marked_lanes(self, mask)))
        }

        #[inline(always)]
        fn marked(self, start: i32, mask: u8) -> [i32; LANES] {
            cast(self.avx2._mm256_add_epi32(self.avx._mm256_set1_epi32(start), marked_lanes(self, mask)))
        }
    }
}

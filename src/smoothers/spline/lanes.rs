//! Arithmetic that reads alike on one number and on several trials side by side.

use std::ops::{Add, Mul, Sub};

/// The number of trials in [`Lanes`].
pub(crate) const TRIALS: usize = 8;

/// One number, or one for each trial.
pub(crate) trait Number:
    Copy + Send + Sync + From<f64> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    fn zip_with(self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self;

    /// 1/x, or 0 for an x that is not positive and normal.
    #[inline(always)]
    fn reciprocal(self) -> Self {
        self.zip_with(
            self,
            #[inline(always)]
            |value, _| if value >= f64::MIN_POSITIVE { value.recip() } else { 0.0 },
        )
    }
}

impl Number for f64 {
    #[inline(always)]
    fn zip_with(self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        operation(self, other)
    }
}

#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Lanes(pub(crate) [f64; TRIALS]);

impl Number for Lanes {
    #[inline(always)]
    fn zip_with(mut self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..TRIALS {
            self.0[lane] = operation(self.0[lane], other.0[lane]);
        }
        self
    }
}

impl From<f64> for Lanes {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self([value; TRIALS])
    }
}

macro_rules! lane_by_lane {
    ($($operator:ident::$method:ident),+) => {$(
        impl $operator for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip_with(other, f64::$method)
            }
        }
    )+};
}

lane_by_lane!(Add::add, Sub::sub, Mul::mul);

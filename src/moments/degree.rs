//! The degree of a partial moment, and the lower and upper parts of a value.

use crate::numeric::elementary::{exp, ln};
use crate::numeric::simd::{update, vectorized};
use crate::runtime::{Result, check};

/// One side of a target. A value on the target is lower.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// At or below the target.
    Lower,
    /// Above the target.
    Upper,
}

/// A finite degree of at least 0.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Degree(f64);

/// Evaluates `$body` with `$power` bound to the quickest closure that raises a distance to `$degree`.
macro_rules! with_power {
    ($degree:expr, |$power:ident| $body:expr) => {{
        use $crate::moments::degree::whole_power;
        let degree: f64 = $degree.value();
        let whole = degree as u32;
        if degree == 0.0 {
            let $power = |_: f64| 1.0;
            $body
        } else if degree == 1.0 {
            let $power = |gap: f64| gap;
            $body
        } else if degree == 2.0 {
            let $power = |gap: f64| gap * gap;
            $body
        } else if degree < 32.0 && degree == f64::from(whole) {
            let $power = |gap: f64| whole_power(gap, whole);
            $body
        } else if degree < 32.0 && degree == f64::from(whole) + 0.5 {
            let $power = |gap: f64| whole_power(gap, whole) * gap.sqrt();
            $body
        } else {
            let $power = $crate::numeric::simd::inlined(
                #[inline(always)]
                |gap: f64| $crate::numeric::elementary::exp(degree * $crate::numeric::elementary::ln(gap)),
            );
            $body
        }
    }};
}

pub(super) use with_power;

/// A power below 32, by squaring and without branches.
#[inline(always)]
pub(super) fn whole_power(base: f64, exponent: u32) -> f64 {
    let (mut power, mut square) = (1.0, base);
    for bit in 0..5 {
        power *= if (exponent >> bit) & 1 == 1 { square } else { 1.0 };
        square *= square;
    }
    power
}

impl Degree {
    pub(crate) fn new(name: &str, degree: f64) -> Result<Self> {
        check::non_negative(name, degree).map(|()| Self(degree))
    }

    pub(crate) fn value(self) -> f64 {
        self.0
    }

    /// Whether a power takes a logarithm and an exponential. Two short passes then beat one long one.
    pub(super) fn needs_logarithms(self) -> bool {
        self.0 >= 32.0 || (2.0 * self.0) != f64::from((2.0 * self.0) as u32)
    }

    /// Writes the logarithm of each value's distance from the target, to this degree.
    pub(super) fn logarithms(self, target: f64, values: &[f64], logarithms: &mut [f64]) {
        update(
            logarithms,
            [values],
            #[inline(always)]
            move |_, [value]| self.0 * ln((value - target).abs()),
        );
    }

    /// Writes the lower and the upper parts of gaps from a target, each to its own degree.
    pub(super) fn both_parts(degrees: [Self; 2], gaps: &[f64], [lower, upper]: [&mut [f64]; 2]) {
        if degrees[0] != degrees[1] || degrees[0].needs_logarithms() {
            degrees[0].parts(Side::Lower, 0.0, gaps, lower);
            return degrees[1].parts(Side::Upper, 0.0, gaps, upper);
        }
        with_power!(degrees[0], |power| vectorized(
            #[inline(always)]
            || {
                for ((lower, upper), &gap) in lower.iter_mut().zip(upper).zip(gaps) {
                    let raised = power(gap.abs());
                    (*lower, *upper) = (if gap <= 0.0 { raised } else { 0.0 }, if gap > 0.0 { raised } else { 0.0 });
                }
            }
        ));
    }

    /// Writes each value's part on one side: its distance from the target to this degree there, and else 0.
    /// NaN is on neither side.
    pub(super) fn parts(self, side: Side, target: f64, values: &[f64], parts: &mut [f64]) {
        let is_on_side = move |value: f64| if side == Side::Lower { value <= target } else { value > target };
        if self.needs_logarithms() {
            let parts = &mut parts[..values.len()];
            self.logarithms(target, values, parts);
            return update(
                parts,
                [values],
                #[inline(always)]
                move |log, [value]| {
                    let raised = exp(log);
                    if is_on_side(value) { raised } else { 0.0 }
                },
            );
        }
        with_power!(self, |power| vectorized(
            #[inline(always)]
            || {
                for (part, &value) in parts.iter_mut().zip(values) {
                    let raised = power((value - target).abs());
                    *part = if is_on_side(value) { raised } else { 0.0 };
                }
            }
        ));
    }
}

/// Refuses results that have overflowed.
pub(super) fn check_representable(results: &[f64]) -> Result<()> {
    check::in_range("the data, or lower the degree", results)
}

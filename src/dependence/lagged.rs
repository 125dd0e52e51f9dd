//! A series as causation sees it at one lag, and the strengths between two of them.

use super::cells::Cells;
use super::deviation::{Profile, in_range, is_negligible};
use super::normalize::DEPENDENCE_FROM;
use super::variable::{PREPARE_COST, Pairing, Variable, order_of_subset};
use crate::numeric::simd::greater;
use crate::numeric::sum::{sums, totals};
use crate::runtime::{Lazy, Result, parallel};

/// A series without its first values, and the factor that its earlier windows give it.
pub(super) struct Lagged<'a> {
    pub(super) kept: Variable<'a>,
    profile: Profile,
    factor: f64,
    negated: Lazy<Cells<'static>>,
}

impl<'a> Lagged<'a> {
    /// `order` is the rows of `series` in ascending order of their values, and `lag` leaves at least one.
    pub(super) fn new(series: &'a [f64], order: &[u32], lag: usize) -> Result<Self> {
        let rows = series.len() - lag;
        let window = |start: usize| {
            let order = order_of_subset(order, rows, |row| row.wrapping_sub(start as u32))?;
            Variable::in_order(&series[start..start + rows], order)
        };
        let kept = window(lag)?;
        let profile = Profile::of(&kept.cells.sorted);
        let mut factor = 1.0;
        if lag > 0 && !profile.is_centred {
            // The factor that `normalize` gives the first of the lag + 1 windows.
            let weighted_means = parallel::map(lag, PREPARE_COST * rows / 4, |start| {
                let (values, scale) = in_range(series[start..start + rows].into())?;
                let own = Profile::of(&values);
                let weight = if lag + 1 < DEPENDENCE_FROM {
                    profile.abs_pearson(&kept.values, &own, &values)
                } else {
                    let earlier = window(start)?;
                    Pairing::new(rows)?.by_row(&kept, &earlier)?.either_way(&kept.cells, &earlier.cells)?.dependence
                };
                let ratio = weight * (own.mean / profile.mean) * (kept.factor / scale);
                Ok([ratio, ratio.abs()])
            })?;
            let [total, size] = totals(weighted_means.into_iter().chain([[1.0, 1.0]]));
            factor = if is_negligible(total, size) { 0.0 } else { total / (lag + 1) as f64 };
        }
        Ok(Self { kept, profile, factor, negated: Lazy::default() })
    }

    /// The cells of the kept values times `unit`, but for its size.
    fn cells_times(&self, unit: f64) -> Result<&Cells<'static>> {
        if unit > 0.0 { Ok(&self.kept.cells) } else { self.negated.get(|| self.kept.cells.negated()) }
    }

    /// The strength from this series to `other` and back, given how their values are paired, which it may alter.
    pub(super) fn strengths(&self, other: &Self, pairing: &mut Pairing) -> Result<[f64; 2]> {
        let Some([a_unit, b_unit]) = self.common_units(other, pairing) else { return Ok([0.0; 2]) };
        let Pairing { y_along_x, x_along_y, .. } = pairing;
        let negate = |own: &mut [f64], partner: &mut [f64]| {
            own.iter_mut().for_each(|value| *value = -*value);
            partner.reverse();
        };
        if a_unit < 0.0 {
            negate(x_along_y, y_along_x);
        }
        if b_unit < 0.0 {
            negate(y_along_x, x_along_y);
        }
        let (a, b) = (self.cells_times(a_unit)?, other.cells_times(b_unit)?);
        let (forward, backward) = pairing.both_ways(a, b)?;
        let (forward, backward) = (forward.dependence, backward.dependence);
        let (a, b) = ((&*a.sorted, a_unit.abs()), (&*b.sorted, b_unit.abs()));
        let strength = |overlap: f64, there: f64, back: f64| (overlap * there + (there - back).max(0.0)) / 2.0;
        Ok([strength(overlap(a, b), forward, backward), strength(overlap(b, a), backward, forward)])
    }

    /// What the kept values of each series are multiplied by to be on the common scale; `None` if either is then flat.
    fn common_units(&self, other: &Self, pairing: &Pairing) -> Option<[f64; 2]> {
        let (a, b) = (&self.profile, &other.profile);
        if a.is_constant() || b.is_constant() || self.factor == 0.0 || other.factor == 0.0 {
            return None;
        }
        let smaller = self.kept.factor.min(other.kept.factor);
        let units = [self, other].map(|series| series.factor * (smaller / series.kept.factor).max(1e-200));
        if a.is_centred || b.is_centred {
            return Some(units);
        }
        // Both orders of summing are used, so that swapping the series changes no bit.
        let pearson = a.abs_pearson(&self.kept.cells.sorted, b, &pairing.y_along_x).midpoint(b.abs_pearson(
            &other.kept.cells.sorted,
            a,
            &pairing.x_along_y,
        ));
        let (a_mean, b_mean) = (a.mean * units[0], b.mean * units[1]);
        let unit = |own: f64, partner: f64, unscaled: f64| {
            let total = own + pearson * partner;
            (!is_negligible(total, own.abs())).then(|| total / (2.0 * unscaled))
        };
        Some([unit(a_mean, b_mean, a.mean)?, unit(b_mean, a_mean, b.mean)?])
    }
}

/// The rise of b's partial moment ratio of degree 1 over the range of a. Each is sorted values, and their unit.
fn overlap((a, a_unit): (&[f64], f64), (b, b_unit): (&[f64], f64)) -> f64 {
    let ratio = |value: f64| match value * a_unit / b_unit {
        target if target <= b[0] => 0.0,
        target if target >= b[b.len() - 1] => 1.0,
        target => {
            let [below, all] = sums([b], |[value]| [greater(target - value, 0.0), (target - value).abs()]);
            below / all
        }
    };
    (ratio(a[a.len() - 1]) - ratio(a[0])).max(0.0)
}

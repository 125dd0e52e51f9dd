//! Ranks the periods of a series by how little its values vary one period apart (Viole's seasonality test).

use crate::numeric::centering::Centering;
use crate::numeric::sum::sums;
use crate::runtime::{Result, parallel};

/// A mean this small beside the mean absolute value is not divided by.
const NEGLIGIBLE_MEAN: f64 = 1e-12;
/// Scores this close, relatively, are equal.
const SAME_SCORE: f64 = 1e-9;
/// Shorter series have no period but 1.
const SHORTEST: usize = 5;

/// A period, and the mean variation of its last three components: the lower, the more seasonal.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Scored {
    pub(crate) period: usize,
    pub(crate) score: f64,
}

/// Measures coefficients of variation within one finite series of at least two values.
pub(crate) struct Variation<'a> {
    x: &'a [f64],
    factor: f64,
    /// The variation of the whole series.
    pub(crate) baseline: f64,
}

impl<'a> Variation<'a> {
    pub(crate) fn new(x: &'a [f64]) -> Self {
        let (centering, n) = (Centering::of(x), x.len() as f64);
        let factor = centering.factor;
        let [squares, size] = sums([x], |[value]| [centering.apply(value).powi(2), (value * factor).abs()]);
        let (spread, level) =
            ((squares / (n - 1.0)).sqrt(), centering.apply(0.0).abs().max(NEGLIGIBLE_MEAN * size / n));
        Self { x, factor, baseline: if spread == 0.0 { 0.0 } else { spread / level } }
    }

    /// The variation of every `period`-th value, backwards from the one `skip` before the last.
    pub(crate) fn of_component(&self, period: usize, skip: usize) -> f64 {
        let values = || self.x[..self.x.len() - skip].iter().rev().step_by(period).map(|value| value * self.factor);
        // Summing about one of the values gives equal values exactly their mean.
        let origin = self.x[self.x.len() - 1 - skip] * self.factor;
        let (count, total, size) = values()
            .fold((0.0, 0.0, 0.0), |(count, total, size), v| (count + 1.0, total + (v - origin), size + v.abs()));
        let centre = origin + total / count;
        if count == 1.0 || centre.abs() * count <= NEGLIGIBLE_MEAN * size {
            return self.baseline;
        }
        let squares: f64 = values().map(|value| (value - centre) * (value - centre)).sum();
        self.snapped((squares / (count - 1.0)).sqrt() / centre.abs())
    }

    /// The periods below n/2 that vary no more than the series does, best first; at least one. O(n log n).
    ///
    /// Each modulus adds its multiples on both sides of those periods, and with `modulo_only` they alone stay.
    pub(crate) fn rank(&self, modulo: &[usize], modulo_only: bool) -> Result<Vec<Scored>> {
        let fallback = Scored { period: 1, score: self.baseline };
        let mut listed = self.passing()?;
        listed.extend(listed.is_empty().then_some(fallback));
        if !modulo.is_empty() {
            listed = self.with_multiples(&listed, modulo, modulo_only);
        }
        listed.retain(|entry| entry.period < self.x.len().div_ceil(2));
        listed.extend(listed.is_empty().then_some(fallback));
        // Scores are never negative, so their bits are in their order.
        listed.sort_unstable_by_key(|entry| entry.score.to_bits());
        for run in listed.chunk_by_mut(|a, b| b.score - a.score <= SAME_SCORE * a.score) {
            run.sort_unstable_by_key(|entry| entry.period);
        }
        Ok(listed)
    }

    fn snapped(&self, variation: f64) -> f64 {
        if (variation - self.baseline).abs() <= SAME_SCORE * self.baseline { self.baseline } else { variation }
    }

    /// The periods whose last three components all pass, ascending.
    fn passing(&self) -> Result<Vec<Scored>> {
        let n = self.x.len();
        let longest = if n < SHORTEST { 0 } else { n / 2 };
        let scored = |period| {
            let pass = |skip| Some(self.of_component(period, skip)).filter(|&variation| variation <= self.baseline);
            Some(Scored { period, score: self.snapped((pass(0)? + pass(1)? + pass(2)?) / 3.0) })
        };
        // Period p reads n/p values, so bands that grow by an eighth take about equally long.
        let starts = std::iter::successors(Some(1), |&period| Some(period + 1 + period / 8));
        let bounds: Vec<usize> = starts.take_while(|&period| period <= longest).chain([longest + 1]).collect();
        let bands = parallel::map(bounds.len() - 1, n, |band| {
            Ok((bounds[band]..bounds[band + 1]).filter_map(scored).collect::<Vec<_>>())
        })?;
        Ok(bands.concat())
    }

    fn with_multiples(&self, listed: &[Scored], modulo: &[usize], modulo_only: bool) -> Vec<Scored> {
        // Longer periods are dropped in any case.
        let mut scores = vec![None; self.x.len() / 2 + 1];
        for entry in listed {
            for &modulus in modulo {
                let below = entry.period / modulus * modulus;
                for period in [below, below + modulus] {
                    scores.get_mut(period).into_iter().for_each(|score| *score = Some(self.baseline));
                }
            }
        }
        if !modulo_only {
            scores[1] = Some(self.baseline);
        }
        for entry in listed {
            if !modulo_only || scores[entry.period].is_some() {
                scores[entry.period] = Some(entry.score);
            }
        }
        let periods = scores.into_iter().enumerate().skip(1);
        periods.filter_map(|(period, score)| Some(Scored { period, score: score? })).collect()
    }
}

//! The smoothed distribution of the residuals (Vinod's maximum entropy density), and sorted draws from it.

use rand::RngExt;
use rand_distr::Exp1;

use super::MebootOptions;
use super::series::Series;
use crate::numeric::random::Stream;
use crate::numeric::sort::select;
use crate::numeric::sum::plain_mean;
use crate::runtime::{Result, memory};

/// A quantile function: linear between the sorted residuals, with a linear tail of probability 1/n at each end.
pub(super) struct Density {
    knots: Vec<f64>,
    /// The outer and the inner end of each tail.
    lower_tail: (f64, f64),
    upper_tail: (f64, f64),
}

impl Density {
    pub(super) fn new(series: &Series, options: &MebootOptions) -> Result<Self> {
        let (sorted, n) = (&series.residuals, series.len());
        let mirrored = sorted.iter().zip(sorted.iter().rev());
        let knots = memory::collect(mirrored.map(|(a, b)| if options.symmetric { (a - b) / 2.0 } else { *a }))?;
        let width = tail_width(series, options.trim)?;
        let inset = if options.centered_tails { width / 2.0 } else { 0.0 };
        Ok(Self {
            lower_tail: (knots[0] - width + inset, knots[0].midpoint(knots[1]) + inset),
            upper_tail: (knots[n - 1] + width - inset, knots[n - 2].midpoint(knots[n - 1]) - inset),
            knots,
        })
    }

    /// Draws n values in ascending order, without a sort: the partial sums of n + 1 exponential numbers,
    /// over their total, are sorted uniform ones.
    pub(super) fn draw(&self, stream: &mut Stream, values: &mut [f64]) {
        let (n, knots) = (values.len(), self.knots.as_slice());
        // A copy of the generator stays in registers.
        let (mut generator, mut total) = (stream.clone(), 0.0);
        for value in values.iter_mut() {
            total += generator.sample::<f64, _>(Exp1);
            *value = total;
        }
        total += generator.sample::<f64, _>(Exp1);
        *stream = generator;

        let tail = total / n as f64;
        let low = values.iter().take_while(|&&sum| sum <= tail).count();
        let high = n - values[low..].iter().rev().take_while(|&&sum| total - sum <= tail).count();
        let within = |(outer, inner): (f64, f64), depth: f64| outer + (inner - outer) * (depth / tail);
        values[..low].iter_mut().for_each(|value| *value = within(self.lower_tail, *value));
        values[high..].iter_mut().for_each(|value| *value = within(self.upper_tail, total - *value));
        let rate = (n - 1) as f64 / total;
        for value in &mut values[low..high] {
            let position = *value * rate;
            let rank = (position as u32 as usize).min(n - 2);
            *value = knots[rank] + (knots[rank + 1] - knots[rank]) * (position - rank as u32 as f64);
        }

        // Centred tails overlap the rest, so their few values may be out of place.
        for at in (0..low).rev() {
            let passed = values[at + 1..high].partition_point(|&value| value < values[at]);
            values[at..=at + passed].rotate_left(1);
        }
        for at in high..n {
            let place = values[..at].partition_point(|&value| value <= values[at]);
            values[place..=at].rotate_right(1);
        }
    }
}

/// The trimmed mean of the residuals' absolute steps in time.
fn tail_width(series: &Series, trim: f64) -> Result<f64> {
    let residual = |place: u32| series.residuals[place as usize];
    let mut steps =
        memory::collect(series.places.windows(2).map(|pair| (residual(pair[1]) - residual(pair[0])).abs()))?;
    let dropped = (trim * steps.len() as f64) as usize;
    let kept = steps.len() - 2 * dropped;
    select(&mut steps, dropped);
    select(&mut steps[dropped..], kept - 1);
    Ok(plain_mean(&steps[dropped..][..kept]))
}

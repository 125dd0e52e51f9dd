//! The partitions of least residual sum of squares, exactly, by dynamic programming in O(n·breaks) memory.
//!
//! With Fⱼ(t) the least RSS of the first t rows with j breaks, Fⱼ(t) = min Fⱼ₋₁(τ) + RSS(τ, t) over τ ≤ t − h.
//! With a penalty there is one layer: F(t) = min F(τ) + RSS(τ, t) + penalty.

mod exhaustive;
mod levels;

use self::levels::Levels;
use super::sample::Sample;
use crate::runtime::{Result, memory, parallel};

/// Some breaks, and the residual sum of squares that they leave.
#[derive(Debug, Clone)]
pub(crate) struct Partition {
    pub(crate) breaks: Vec<usize>,
    pub(crate) rss: f64,
}

/// For each t = 0…n, the least cost of the first t rows (∞ if no regime can end there) and where the last regime starts.
struct Layer {
    costs: Vec<f64>,
    starts: Vec<u32>,
}

impl Layer {
    fn unreached(n: usize) -> Result<Self> {
        Ok(Self { costs: memory::collect(std::iter::repeat_n(f64::INFINITY, n + 1))?, starts: memory::zeros(n + 1)? })
    }
}

/// What may be cut, and where.
#[derive(Clone, Copy)]
pub(super) struct Programme<'a> {
    pub(super) sample: &'a Sample,
    pub(super) min_size: usize,
    /// Whether a regime may start at each row.
    pub(super) allowed: Option<&'a [bool]>,
}

impl Programme<'_> {
    fn may_break_at(&self, t: usize) -> bool {
        self.allowed.is_none_or(|allowed| allowed.get(t) != Some(&false))
    }

    /// The best partition with each count of breaks from 0 to `most`, or to the last count that can be met.
    pub(super) fn by_count(&self, most: usize) -> Result<Vec<Partition>> {
        let (sample, n, h) = (self.sample, self.sample.rows(), self.min_size);
        let most = most.min((n / h).saturating_sub(1));
        memory::ensure_available::<[u32; 3]>(&[most, n])?;
        let (mut first, mut suffixes) = (Layer::unreached(n)?, memory::zeros(n)?);
        parallel::join(
            n * sample.row_cost(),
            || sample.sweep(0..n, |t, run, _| [first.costs[t + 1]] = run.rss()),
            || sample.sweep((0..n).rev(), |t, run, _| [suffixes[t]] = run.rss()),
        )?;
        (0..=n).filter(|&t| t < h || !self.may_break_at(t)).for_each(|t| first.costs[t] = f64::INFINITY);
        let layers = self.inner_layers(first, most)?;
        let mut partitions = vec![Partition { breaks: Vec::new(), rss: suffixes[0] }];
        // The last regime ends at n, so the last layer needs that end alone.
        for count in 1..=most {
            let totals = layers[count - 1].costs[..=n - h].iter().zip(&suffixes).map(|(before, after)| before + after);
            let least = |best: (usize, f64), next: (usize, f64)| if next.1 < best.1 { next } else { best };
            let (last, rss) = totals.enumerate().fold((0, f64::INFINITY), least);
            if rss.is_infinite() {
                break;
            }
            let mut breaks = vec![last; count];
            (1..count).rev().for_each(|j| breaks[j - 1] = layers[j].starts[breaks[j]] as usize);
            partitions.push(Partition { breaks, rss });
        }
        Ok(partitions)
    }

    /// The layers of 0…`most` − 1 breaks, given the first.
    fn inner_layers(&self, first: Layer, most: usize) -> Result<Vec<Layer>> {
        let mut layers = vec![first];
        if self.sample.k() == 1 && most > 1 {
            Levels::new(self)?.add_layers(&mut layers, most)?;
        }
        if layers.len() < most {
            exhaustive::add_layers(self, &mut layers, most)?;
        }
        Ok(layers)
    }

    /// The breaks with the least RSS + `penalty`·breaks, of any count.
    pub(super) fn by_penalty(&self, penalty: f64) -> Result<Vec<usize>> {
        let pruned = if self.sample.k() == 1 { Levels::new(self)?.penalised(penalty)? } else { None };
        let layer = pruned.map_or_else(|| exhaustive::penalised(self, penalty), Ok)?;
        let earlier = |&t: &usize| Some(layer.starts[t] as usize).filter(|&start| start > 0);
        let mut breaks: Vec<usize> = std::iter::successors(earlier(&self.sample.rows()), earlier).collect();
        breaks.reverse();
        Ok(breaks)
    }
}

/// The best partitions of a finite, non-empty `y` into means: entry j has j breaks, up to `max_breaks` or the last
/// count that can be met. Each regime has `min_size` ≥ 1 rows or more, and starts at a row that is `allowed`.
pub(crate) fn mean_partitions(
    y: &[f64],
    allowed: Option<&[bool]>,
    min_size: usize,
    max_breaks: usize,
) -> Result<Vec<Partition>> {
    let (sample, _) = Sample::new(y, None)?;
    let mut partitions = Programme { sample: &sample, min_size, allowed }.by_count(max_breaks)?;
    partitions.iter_mut().for_each(|partition| partition.rss = sample.unscaled(sample.unless_rounding(partition.rss)));
    Ok(partitions)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn breaks_stay_where_they_are_allowed() {
        let y = [0.0, 0.0, 5.0, 5.0, 5.0, 9.0, 9.0, 9.0];
        let allowed = [true, false, false, true, false, true, false, true];
        let partitions = mean_partitions(&y, Some(&allowed), 2, 9).unwrap();
        let breaks: Vec<_> = partitions.iter().map(|partition| &partition.breaks[..]).collect();
        assert_eq!(breaks, [&[][..], &[5], &[3, 5]]);
        assert!((partitions[2].rss - 50.0 / 3.0).abs() < 1e-12);
    }
}

//! Linear binning: each row's weight is shared between its two neighbours on an even mesh.

use std::f64::consts::TAU;

use super::sample::Sample;
use crate::numeric::simd::{update, vectorized};
use crate::numeric::sum::dot;
use crate::runtime::{Result, memory, parallel};
use crate::smoothers::local::sums::exponential::update_with_exp;

/// Beyond this many bins, Gaussian sums over the sorted rows are quicker.
pub(super) const MAX_BINS: f64 = (1 << 17) as f64;
/// A grid is binned at least this finely, which leaves an error of about (1/64)²/8 of the peak.
const BINS_A_BANDWIDTH: f64 = 64.0;
/// The kernel is cut off after this many bandwidths.
const REACH: f64 = 7.0;

/// Between points this many bandwidths apart, a row adds under 10⁻¹⁷ of its peak to any but the two around it.
const APART: f64 = 9.0;

/// Rows are located so many at a time.
const BLOCK: usize = 256;

/// The weight at each of `count` points, `width` apart from `start` on. All rows must lie before the last.
pub(super) fn bins(sample: &Sample, start: f64, width: f64, count: usize) -> Result<Vec<f64>> {
    deal(sample, (start, width), count, &|lower, upper| update(lower, [upper], |_, [share]| 1.0 - share))
}

/// Deals each row's weight to the points below and above it. `parts` gets the rows' shares of the way up as its second
/// argument, and writes the parts of their weight that go down and up.
fn deal(
    sample: &Sample,
    (start, width): (f64, f64),
    count: usize,
    parts: &(dyn Fn(&mut [f64], &mut [f64]) + Sync),
) -> Result<Vec<f64>> {
    let (x, scale, block) =
        (&sample.columns[0], width.recip(), (16 * count).max(sample.len().div_ceil(8)).max(1 << 15));
    // Rows that crowd into one bin would each wait for the last, so few bins have copies that take rows in turn.
    let copies = if count <= 2048 && x.len() >= 64 * count { 4 } else { 1 };
    let blocks = parallel::map_blocks(x.len(), block, 2 * block, |rows| {
        // A point's weight beside that for the next: one load and one store a row.
        let mut pairs: Vec<[f64; 2]> = memory::zeros(count * copies)?;
        let (mut places, mut lower, mut upper) = ([0; BLOCK], [0.0; BLOCK], [0.0; BLOCK]);
        for (first, x) in rows.clone().step_by(BLOCK).zip(x[rows].chunks(BLOCK)) {
            let (lower, upper) = (&mut lower[..x.len()], &mut upper[..x.len()]);
            locate(x, start, scale, &mut places, upper);
            parts(lower, upper);
            if let Some(weights) = &sample.weights {
                update(lower, [&weights[first..]], |part, [weight]| part * weight);
                update(upper, [&weights[first..]], |part, [weight]| part * weight);
            }
            for (row, ((&bin, lower), upper)) in places.iter().zip(lower).zip(upper).enumerate() {
                let pair = &mut pairs[bin as usize * copies + (row & (copies - 1))];
                *pair = [pair[0] + *lower, pair[1] + *upper];
            }
        }
        Ok(pairs)
    })?;
    let mut bins = memory::zeros(count)?;
    for pairs in blocks {
        let mut carried = 0.0;
        for (bin, copies) in bins.iter_mut().zip(pairs.chunks_exact(copies)) {
            let [kept, passed] = copies.iter().fold([0.0; 2], |total, pair| [total[0] + pair[0], total[1] + pair[1]]);
            *bin += kept + std::mem::replace(&mut carried, passed);
        }
    }
    Ok(bins)
}

/// The Gaussian density at points so far apart, as long tails make them, that a row reaches only two.
fn nearest_points(sample: &Sample, bandwidth: f64, (start, step): (f64, f64), size: usize) -> Result<Vec<f64>> {
    let spacing = step / bandwidth;
    let mut density = deal(sample, (start, step), size, &|lower, upper| {
        lower.copy_from_slice(upper);
        update_with_exp(lower, move |share| -0.5 * (share * spacing).powi(2), |_, kernel| kernel);
        update_with_exp(upper, move |share| -0.5 * ((1.0 - share) * spacing).powi(2), |_, kernel| kernel);
    })?;
    density.iter_mut().for_each(|total| *total = *total / (sample.len() as f64 * TAU.sqrt()) / bandwidth);
    Ok(density)
}

/// Writes the bin at or below each value, and its share of the way to the next.
fn locate(x: &[f64], start: f64, scale: f64, bins: &mut [u64], shares: &mut [f64]) {
    /// Added to a whole number, this leaves it in the low bits: a conversion that vectorises.
    const SHIFT: f64 = (1_u64 << 52) as f64;
    vectorized(
        #[inline(always)]
        move || {
            for ((x, bin), share) in x.iter().zip(bins).zip(shares) {
                let place = (x - start) * scale;
                (*bin, *share) = ((place.floor() + SHIFT).to_bits() - SHIFT.to_bits(), place - place.floor());
            }
        },
    );
}

/// The Gaussian density at `size` points, `step` apart from `start` on, unless exact sums are as quick.
pub(super) fn grid(
    sample: &Sample,
    bandwidth: f64,
    (start, step): (f64, f64),
    size: usize,
) -> Result<Option<Vec<f64>>> {
    if step >= APART * bandwidth && size <= sample.len() {
        return nearest_points(sample, bandwidth, (start, step), size).map(Some);
    }
    let stride = (step / bandwidth * BINS_A_BANDWIDTH).ceil();
    let (count, width) = (stride * (size - 1) as f64 + 1.0, step / stride);
    let reach = (REACH * bandwidth / width).ceil();
    if count > MAX_BINS || size as f64 * reach + 10.0 * count > 200.0 * sample.len() as f64 {
        return Ok(None);
    }
    let (stride, reach) = (stride as usize, reach as usize);
    let bins = bins(sample, start, width, count as usize)?;
    let weight = |place: usize| (-0.5 * ((place as f64 - reach as f64) * (width / bandwidth)).powi(2)).exp();
    let kernel = memory::collect((0..2 * reach + 1).map(weight))?;
    let density = |point: usize| {
        let middle = point * stride;
        let near = &bins[middle.saturating_sub(reach)..bins.len().min(middle + reach + 1)];
        let total = dot(near, &kernel[reach.saturating_sub(middle)..][..near.len()]);
        Ok(total.max(0.0) / (sample.len() as f64 * TAU.sqrt()) / bandwidth)
    };
    parallel::map(size, reach / 3, density).map(Some)
}

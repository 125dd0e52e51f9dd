//! Sums of lagged products: what correlograms and autoregressions are made from.

use crate::numeric::blocked_dot::blocked_dot;
use crate::numeric::centering::Centering;
use crate::numeric::fft::fast_length;
use crate::numeric::sliding_dot::{FourierDot, WINDOWS, sliding_dot};
use crate::numeric::sum::{add_each, added};
use crate::runtime::{Result, memory, parallel};

/// Above this many lags the FFT is faster than direct sums.
const MOST_DIRECT_LAGS: usize = 256;
/// The rows that are centred at a time, few enough to stay in the first cache.
const DIRECT_BLOCK: usize = 2048;
/// The blocks that one thread adds up.
const PART: usize = 8;

/// A series with the map to its scaled deviations.
pub(crate) type Centred<'a> = (&'a [f64], Centering);

/// Σₜ xₜ₊ⱼ·yₜ over the scaled deviations of two equally long series, for j = 0…`max_lag`.
pub(crate) fn lag_products((x, of_x): Centred, (y, of_y): Centred, max_lag: usize) -> Result<Vec<f64>> {
    let n = x.len();
    let is_direct = max_lag < MOST_DIRECT_LAGS;
    // Below, a thread takes some fifty times as many rows as there are lags.
    if !is_direct && n < 200 * max_lag {
        let mut sums = memory::zeros(max_lag + 1)?;
        let (write_x, write_y) = (|x: &_, out: &mut _| of_x.write(x, out), |y: &_, out: &mut _| of_y.write(y, out));
        let is_same = std::ptr::eq(x, y) && of_x == of_y;
        return blocked_dot((y, &write_y), (!is_same).then_some((x, &write_x)), &mut sums).map(|()| sums);
    }
    let lags = if is_direct { (max_lag + 1).next_multiple_of(WINDOWS) } else { max_lag + 1 };
    let reach = if is_direct { DIRECT_BLOCK.min(n) + lags } else { fast_length(8 * lags) };
    let block = reach - lags;
    let fourier = (!is_direct).then(|| FourierDot::new(reach)).transpose()?;
    let cost = (block * PART).min(n) * (2 + lags.min(MOST_DIRECT_LAGS) / 32);
    let parts = parallel::map_blocks(n, block * PART, cost, |part| {
        let mut fourier = fourier.clone();
        let mut space = memory::zeros(block + reach + lags)?;
        let (earlier, space) = space.split_at_mut(block);
        let (later, sums) = space.split_at_mut(reach);
        let mut totals = memory::zeros::<f64>(max_lag + 1)?;
        for start in part.step_by(block) {
            let earlier = &mut earlier[..block.min(n - start)];
            of_y.write(&y[start..], earlier);
            of_x.write(&x[start..], later);
            later[reach.min(n - start)..].fill(0.0);
            if let Some(fourier) = &mut fourier {
                fourier.set_weights(earlier);
                fourier.apply(later, sums);
            } else {
                sliding_dot(earlier, later, sums);
            }
            add_each(&mut totals, sums);
        }
        Ok(totals)
    })?;
    Ok(parts.into_iter().reduce(added).unwrap_or_default())
}

/// The autocorrelations of a finite series at lags 0…`max_lag` < n, with the mean removed and the divisor n.
/// Those of a constant series are all 0.
pub(crate) fn autocorrelation(x: &[f64], max_lag: usize) -> Result<Vec<f64>> {
    let series = (x, Centering::of(x));
    let mut sums = lag_products(series, series, max_lag)?;
    let squares = sums[0].max(f64::MIN_POSITIVE);
    sums.iter_mut().for_each(|sum| *sum /= squares);
    Ok(sums)
}

//! A Hampel filter. An impulse has a flat spectrum, which random phases would spread over the whole series.

use std::f64::consts::PI;
use std::ops::Range;

use crate::dynamics::Series;
use crate::numeric::simd::vectorized;
use crate::numeric::sort::sort;
use crate::numeric::sum::sums;
use crate::runtime::{Result, check, ensure, memory, parallel, pass, progress};

/// The standard deviation of Gaussian noise over its median absolute deviation.
const MAD_TO_DEVIATION: f64 = 1.4826;
/// Up to this window, counting each point's far neighbours is cheaper than keeping them in order.
const SCREENED: usize = 101;

/// Options of [`despike`].
#[derive(Debug, Clone, PartialEq)]
pub struct DespikeOptions {
    /// The odd number of values that each point is judged by: 5. A spike can be (`window` − 1)/2 samples wide.
    pub window: usize,
    /// How many local standard deviations from their median make a spike: 6.
    pub threshold: f64,
}

impl Default for DespikeOptions {
    fn default() -> Self {
        Self { window: 5, threshold: 6.0 }
    }
}

/// The result of [`despike`].
#[derive(Debug, Clone, PartialEq)]
pub struct Despiked {
    /// The series, with each spike replaced by the median of its window.
    pub values: Vec<f64>,
    /// The positions replaced, increasing.
    pub spikes: Vec<usize>,
}

/// Replaces each value that lies more than `threshold`·max(1.4826·d, (√π/2)·mean|x_{t+1} − x_t|) from the median of
/// its window, where d is the window's median absolute deviation. The cost is O(n·window).
///
/// The second term, which is σ for white Gaussian noise, protects flat, tied and smooth stretches.
pub fn despike(x: &[f64], options: &DespikeOptions) -> Result<Despiked> {
    let &DespikeOptions { window, threshold } = options;
    let (series, n) = (Series::new(x)?, x.len());
    check::min_length("x", n, 3)?;
    ensure!(window % 2 == 1 && (3..=n).contains(&window), "window must be odd and lie in 3…{n}, not {window}");
    check::terms("window", &[n - window + 1, window])?;
    check::positive("threshold", threshold)?;
    let scaled = series.values.as_slice();
    let roughness = sums([&scaled[1..], &scaled[..n - 1]], |[next, value]| [(next - value).abs()])[0] / (n - 1) as f64;
    let (least, size) = (threshold * PI.sqrt() / 2.0 * roughness, window.max(1 << 13));
    let found = parallel::map_blocks(n, size, size * window.min(SCREENED) / 2, |block| {
        let (mut sorted, mut spikes) = (SortedWindow::new(scaled, window)?, Vec::new());
        for (time, _) in block.clone().zip(suspects(scaled, block, window, least)?).filter(|&(_, suspect)| suspect) {
            sorted.slide_to(time.saturating_sub(window / 2).min(n - window))?;
            let gap = (scaled[time] - sorted.median()).abs();
            if gap > least && gap > threshold * MAD_TO_DEVIATION * sorted.median_deviation() {
                spikes.push((time, sorted.median() / series.factor));
            }
        }
        Ok(spikes)
    })?
    .concat();
    let mut values = pass::copy(x)?;
    found.iter().for_each(|&(time, median)| values[time] = median);
    Ok(Despiked { values, spikes: found.into_iter().map(|(time, _)| time).collect() })
}

/// Which points may be spikes: one lies more than `least` from over half of its window.
fn suspects(x: &[f64], block: Range<usize>, window: usize, least: f64) -> Result<Vec<bool>> {
    let (half, mut suspects) = (window / 2, memory::collect(block.clone().map(|_| true))?);
    let inner = block.start.max(half)..block.end.min(x.len() - half);
    if window <= SCREENED && !inner.is_empty() {
        let mut far = memory::zeros::<usize>(inner.len())?;
        vectorized(
            #[inline(always)]
            || {
                for others in (0..window).map(|offset| &x[inner.start - half + offset..]) {
                    let gaps = x[inner.clone()].iter().zip(others).map(|(value, other)| (value - other).abs());
                    far.iter_mut().zip(gaps).for_each(|(count, gap)| *count += usize::from(gap > least));
                }
                let slots = suspects[inner.start - block.start..].iter_mut();
                slots.zip(&far).for_each(|(suspect, &count)| *suspect = count > half);
            },
        );
    }
    Ok(suspects)
}

/// A window's values in order, as it moves forward.
struct SortedWindow<'a> {
    x: &'a [f64],
    start: Option<usize>,
    sorted: Vec<f64>,
}

impl<'a> SortedWindow<'a> {
    fn new(x: &'a [f64], window: usize) -> Result<Self> {
        Ok(Self { x, start: None, sorted: memory::zeros(window)? })
    }

    fn slide_to(&mut self, start: usize) -> Result<()> {
        let (window, previous) = (self.sorted.len(), self.start.replace(start));
        let Some(previous) = previous.filter(|previous| start - previous <= window / 2) else {
            self.sorted.copy_from_slice(&self.x[start..start + window]);
            sort(&mut self.sorted);
            return Ok(());
        };
        for time in previous..start {
            let (leaving, entering) = (self.x[time], self.x[time + window]);
            let [from, to] = [leaving, entering].map(|value| self.sorted.partition_point(|&other| other < value));
            if to > from {
                self.sorted.copy_within(from + 1..to, from);
                self.sorted[to - 1] = entering;
            } else {
                self.sorted.copy_within(to..from, to + 1);
                self.sorted[to] = entering;
            }
        }
        if start.is_multiple_of(64) { progress::checkpoint() } else { Ok(()) }
    }

    fn median(&self) -> f64 {
        self.sorted[self.sorted.len() / 2]
    }

    /// The half of the values nearest to the median is a run, whose start a bisection finds.
    fn median_deviation(&self) -> f64 {
        let (half, median) = (self.sorted.len() / 2, self.median());
        let (mut low, mut high) = (0, half);
        while low < high {
            let middle = (low + high) / 2;
            if median - self.sorted[middle] > self.sorted[middle + half + 1] - median {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        (median - self.sorted[low]).max(self.sorted[low + half] - median)
    }
}

//! What a bootstrap is asked for.

use crate::runtime::{Result, check, ensure};

/// The correlations with the original that the replicates aim at.
#[derive(Debug, Clone, Copy, Default)]
pub enum Rho<'a> {
    /// None: the replicates keep the original's rank order.
    #[default]
    Free,
    /// One for all replicates.
    All(f64),
    /// One for each replicate.
    Each(&'a [f64]),
}

/// The measure of association that is aimed at and reported.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Metric {
    /// The correlation of the ranks. It is met to within 0.001 where its steps allow.
    #[default]
    Spearman,
    /// The ordinary correlation. It is met exactly.
    Pearson,
    /// The correlation of [`dependence`](crate::dependence::dependence). It is met to within 0.01 where it can be.
    NnsCorrelation,
    /// The dependence of [`dependence`](crate::dependence::dependence), likewise.
    NnsDependence,
}

impl Metric {
    /// The least value that the measure takes.
    pub(super) fn lowest(self) -> f64 {
        if self == Self::NnsDependence { 0.0 } else { -1.0 }
    }
}

/// The point about which a changed drift turns the trend.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Anchor {
    /// The middle of the series, so the mean is kept.
    #[default]
    Mean,
    /// The step before the first value.
    Start,
}

/// The standard deviation of a replicate about its trend, σ being the original's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Spread {
    /// Its own if that is at least σ, and otherwise σ times a uniform number from 1 to 1.05.
    #[default]
    Expand,
    /// σ.
    Exact,
    /// That of the values drawn, which varies as a sample's would.
    Draw,
}

/// Options of [`meboot`](super::meboot) and [`monte_carlo`](super::monte_carlo).
#[derive(Debug, Clone, Copy)]
pub struct MebootOptions {
    /// The number of replicates, by default 999. For [`monte_carlo`](super::monte_carlo) it is that of each target.
    pub count: usize,
    /// The measure of association.
    pub metric: Metric,
    /// 1 resamples the movements about the least-squares line, and 0 the levels.
    pub detrend: usize,
    /// The replicates' trend per step, in place of the fitted one.
    pub drift: Option<f64>,
    /// A multiple of the fitted trend, to be used in its place.
    pub drift_scale: Option<f64>,
    /// The point about which a changed drift turns the trend.
    pub anchor: Anchor,
    /// The replicates' standard deviation about their trend.
    pub spread: Spread,
    /// The least and the greatest value, to which the replicates are clipped.
    pub bounds: (Option<f64>, Option<f64>),
    /// The share of steps left out at each end of the trimmed mean that sets the tails' width.
    pub trim: f64,
    /// Whether to draw from a distribution that is made symmetric.
    pub symmetric: bool,
    /// Whether to move each tail inwards by half its width.
    pub centered_tails: bool,
    /// The seed, or `None` for a new one.
    pub seed: Option<u64>,
    /// The number of the first replicate. With a seed, ranges of replicates may be made apart.
    pub first: usize,
}

impl Default for MebootOptions {
    fn default() -> Self {
        Self {
            count: 999,
            metric: Metric::Spearman,
            detrend: 1,
            drift: None,
            drift_scale: None,
            anchor: Anchor::Mean,
            spread: Spread::Expand,
            bounds: (None, None),
            trim: 0.1,
            symmetric: false,
            centered_tails: false,
            seed: None,
            first: 0,
        }
    }
}

impl MebootOptions {
    pub(super) fn check(&self, rho: Rho) -> Result<()> {
        let Self { count, detrend, drift, drift_scale, trim, first, .. } = *self;
        check::at_least("count", count, 1)?;
        ensure!(first.checked_add(count).is_some(), "first + count must be at most {}", usize::MAX);
        ensure!(drift.is_none() || drift_scale.is_none(), "give drift or drift_scale, not both");
        for (name, given) in [("drift", drift), ("drift_scale", drift_scale)] {
            given.map(|value| check::number(name, value)).transpose()?;
            ensure!(given.is_none() || detrend != 0, "{name} replaces the fitted trend, so it needs detrend=1");
        }
        ensure!((0.0..0.5).contains(&trim), "trim must be at least 0 and below 0.5, not {trim}");
        let (low, high) = self.limits();
        ensure!(low < high, "bounds must be increasing numbers, not ({low}, {high})");
        let targets = match &rho {
            Rho::Free => &[],
            Rho::All(target) => std::slice::from_ref(target),
            Rho::Each(targets) => {
                let given = targets.len();
                ensure!(given == count, "rho must be one number or one a replicate, but has {given} for count={count}");
                *targets
            }
        };
        let lowest = self.metric.lowest();
        targets.iter().try_for_each(|target| {
            ensure!((lowest..=1.0).contains(target), "rho must lie between {lowest} and 1, not {target}");
            Ok(())
        })
    }

    pub(super) fn limits(&self) -> (f64, f64) {
        (self.bounds.0.unwrap_or(f64::NEG_INFINITY), self.bounds.1.unwrap_or(f64::INFINITY))
    }
}

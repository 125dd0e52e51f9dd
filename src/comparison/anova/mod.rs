//! The NNS analysis of variance: how alike groups are, judged by their partial moment ratios at shared targets.

mod certainty;
mod resample;

use ndarray::Array2;

use self::certainty::{Group, Scorer};
use self::resample::Simulation;
use super::samples::{Samples, SortedSamples};
use crate::moments::Summary;
use crate::numeric::monte_carlo::{Alternative, pvalue};
use crate::numeric::quantile;
use crate::numeric::random::Streams;
use crate::numeric::scale::unit_factor;
use crate::numeric::sort::sorted;
use crate::runtime::{NanPolicy, Result, check, ensure, memory, parallel};

const DEFAULT_LEVEL: f64 = 0.95;

/// What [`anova`] compares.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Compare {
    /// The centres and four expectiles.
    #[default]
    Distributions,
    /// The centres alone.
    Centers,
}

/// The centre of a group.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Center {
    /// The mean.
    #[default]
    Mean,
    /// The median.
    Median,
}

/// Options of [`anova`].
#[derive(Debug, Clone, Copy)]
pub struct AnovaOptions {
    /// What to compare.
    pub compare: Compare,
    /// The centre of a group.
    pub center: Center,
    /// The level of the bounds on the effect, or `None` for no bounds.
    pub level: Option<f64>,
    /// `Greater` (the second centre lies above the first) gives only a lower bound, and `Less` only an upper one.
    pub alternative: Alternative,
    /// Whether to resample the certainty too.
    pub robust: bool,
    /// The number of resamples behind the bounds and the robust certainty.
    pub resamples: usize,
    /// The number of random deals behind the p-value; 0 for none.
    pub permutations: usize,
    /// The seed, or `None` for a new one.
    pub seed: Option<u64>,
    /// What to do with NaN and infinite values. They are omitted group by group.
    pub nan_policy: NanPolicy,
}

impl Default for AnovaOptions {
    fn default() -> Self {
        Self {
            compare: Compare::Distributions,
            center: Center::Mean,
            level: Some(DEFAULT_LEVEL),
            alternative: Alternative::TwoSided,
            robust: false,
            resamples: 1000,
            permutations: 0,
            seed: None,
            nan_policy: NanPolicy::Raise,
        }
    }
}

/// How alike k groups are.
#[derive(Debug, Clone, PartialEq)]
pub struct Anova {
    /// The similarity, in [0, 1). It is a score, not a probability.
    pub certainty: f64,
    /// The permutation p-value of one common distribution.
    pub pvalue: Option<f64>,
    /// The certainties of the random deals.
    pub null_distribution: Option<Vec<f64>>,
    /// Each group's centre.
    pub centers: Vec<f64>,
    /// The mean of the centres, weighted by size if there are two.
    pub grand: f64,
    /// Each group's share at `grand`.
    pub cdf: Vec<f64>,
    /// The certainty of each two groups alone, as (k, k).
    pub pairwise: Array2<f64>,
    /// Each group's minimum, three quartiles and maximum, as (k, 5).
    pub quartiles: Array2<f64>,
    /// The second centre less the first, if there are two groups.
    pub effect: Option<f64>,
    /// The lower bound of the effect.
    pub lower: Option<f64>,
    /// The upper bound of the effect.
    pub upper: Option<f64>,
    /// The level of the bounds.
    pub level: Option<f64>,
    /// The certainty under resampling.
    pub robust: Option<RobustCertainty>,
}

/// How much the certainty moves under resampling, which biases it downwards.
#[derive(Debug, Clone, PartialEq)]
pub struct RobustCertainty {
    /// The gravity of the samples.
    pub certainty: f64,
    /// Their quantile at (1 − level)/2.
    pub lower: f64,
    /// Their quantile at (1 + level)/2.
    pub upper: f64,
    /// The certainty of each resample.
    pub samples: Vec<f64>,
}

/// Scores how alike two or more groups are. With two, the first is the control.
///
/// At five shared targets, each group's [`lpm_ratio`](crate::moments::lpm_ratio) of degree 1 deviates by d from its
/// nominal share. Two groups of sizes n and m have the certainty (1 − 2/(n + m))² · Σ w · (1 − max(d₁, d₂))², and more
/// have its mean over all pairs. For N values it costs O(N log N + k² log N), and O(N + k²) a resample or a deal.
pub fn anova<'a>(groups: impl Into<Samples<'a>>, options: &AnovaOptions) -> Result<Anova> {
    analyse(&groups.into(), options)
}

fn analyse(samples: &Samples, options: &AnovaOptions) -> Result<Anova> {
    options.level.map(check::level).transpose()?;
    check::at_least("resamples", options.resamples, 1)?;
    let samples = SortedSamples::new("groups", samples, options.nan_policy, 2)?;
    let k = samples.len();
    ensure!(k >= 2, "groups needs at least 2 samples, but has {k}");
    let mut pairwise = memory::matrix(k, k)?;
    let factor = unit_factor(samples.magnitude());
    let scorer = Scorer { compare: options.compare, center: options.center };
    let groups = parallel::map(k, 4 * samples.usual_length(), |j| {
        let mut group = Group::default();
        group.refill(samples.get(j), factor, scorer);
        Ok(group)
    })?;
    scorer.fill_pairwise(&groups, &mut pairwise)?;
    let certainty = scorer.certainty(&groups)?;
    let (grand, cdf) = scorer.shares_at_grand(&groups);

    let streams = Streams::new(options.seed)?;
    let bounds = match (groups.as_slice(), options.level) {
        ([first, second], Some(level)) => Some(effect_bounds([first, second], level, options, streams.branch(0))?),
        _ => None,
    };
    let simulation = Simulation { samples: &samples, factor, scorer };
    let robust = options.robust.then(|| {
        let certainties = simulation.resamples(options.resamples, streams.branch(1))?;
        RobustCertainty::of(certainties, options.level.unwrap_or(DEFAULT_LEVEL))
    });
    let null_distribution =
        (options.permutations > 0).then(|| simulation.deals(options.permutations, streams.branch(2))).transpose()?;
    let effect = (k == 2).then(|| groups[1].origin - groups[0].origin + groups[1].center() - groups[0].center());
    // The open end of a one-sided interval is infinite, and no other difference may become so.
    let differences = effect.into_iter().chain(bounds.into_iter().flat_map(<[f64; 2]>::from));
    differences.filter(|value| value.is_finite()).try_for_each(|value| check::in_range("groups", &[value / factor]))?;
    Ok(Anova {
        certainty,
        pvalue: null_distribution.as_ref().map(|null| pvalue(certainty, null, Alternative::Less, 1e-12)),
        null_distribution,
        centers: groups.iter().map(|group| (group.origin + group.center()) / factor).collect(),
        grand: grand / factor,
        cdf,
        pairwise,
        quartiles: Array2::from_shape_fn((k, 5), |(j, at)| quantile::of_sorted(samples.get(j), at as f64 / 4.0)),
        effect: effect.map(|effect| effect / factor),
        lower: bounds.map(|(lower, _)| lower / factor),
        upper: bounds.map(|(_, upper)| upper / factor),
        level: options.level,
        robust: robust.transpose()?,
    })
}

/// The least and the greatest difference between the two groups' own bootstrap intervals.
fn effect_bounds(groups: [&Group; 2], level: f64, options: &AnovaOptions, streams: Streams) -> Result<(f64, f64)> {
    let tail = if options.alternative == Alternative::TwoSided { (1.0 - level) / 2.0 } else { 1.0 - level };
    let [mut first, mut second] = resample::centers(groups, options.center, options.resamples, streams)?;
    let offset = groups[1].origin - groups[0].origin;
    let mut bound = |p| offset + quantile::by_selection(&mut second, p) - quantile::by_selection(&mut first, 1.0 - p);
    Ok(match options.alternative {
        Alternative::TwoSided => (bound(tail), bound(1.0 - tail)),
        Alternative::Greater => (bound(tail), f64::INFINITY),
        Alternative::Less => (f64::NEG_INFINITY, bound(1.0 - tail)),
    })
}

impl RobustCertainty {
    fn of(samples: Vec<f64>, level: f64) -> Result<Self> {
        let ascending = sorted(&samples)?;
        Ok(Self {
            certainty: Summary::Gravity.of_sorted(&ascending),
            lower: quantile::of_sorted(&ascending, (1.0 - level) / 2.0),
            upper: quantile::of_sorted(&ascending, (1.0 + level) / 2.0),
            samples,
        })
    }
}

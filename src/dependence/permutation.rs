//! Permutation tests of the null hypothesis that x and y are independent and their rows exchangeable.

use super::causation::net;
use super::lagged::Lagged;
use super::variable::{PREPARE_COST, Pairing, Variable};
use super::{CausationOptions, DependenceOptions, MIN_ROWS, causation};
use crate::numeric::monte_carlo::{Alternative, pvalue};
use crate::numeric::quantile;
use crate::numeric::random::{Stream, Streams, shuffle};
use crate::numeric::sort::{argsort, scatter};
use crate::runtime::{Result, check, memory, parallel, pass};

/// A shuffle whose statistic is this close to the observed one counts as equally extreme.
const SAME_STATISTIC: f64 = 1e-12;
/// Rough nanoseconds a row for one shuffle and its statistic.
const SHUFFLE_COST: usize = 6;

/// The field of [`Dependence`](super::Dependence) that [`dependence_test`] tests.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Statistic {
    /// The dependence.
    #[default]
    Dependence,
    /// The nonlinear correlation.
    Correlation,
}

/// Options of [`dependence_test`] and [`causation_test`].
#[derive(Debug, Clone, Copy)]
pub struct PermutationOptions {
    /// The departure to look for. For causation, greater stands for x → y.
    pub alternative: Alternative,
    /// The number of shuffles.
    pub permutations: usize,
    /// The share of the null distribution between `null_lower` and `null_upper`.
    pub level: f64,
    /// `None` asks the operating system.
    pub seed: Option<u64>,
}

impl Default for PermutationOptions {
    fn default() -> Self {
        Self { alternative: Alternative::TwoSided, permutations: 999, level: 0.95, seed: None }
    }
}

/// The result of [`dependence_test`] or [`causation_test`].
#[derive(Debug, Clone, PartialEq)]
pub struct PermutationTest {
    /// The statistic of the data.
    pub statistic: f64,
    /// (1 + the shuffles at least as extreme)/(1 + the shuffles), doubled if two-sided.
    pub pvalue: f64,
    /// The statistic of each shuffle.
    pub null_distribution: Vec<f64>,
    /// The lower end of the band of chance. It is no confidence bound for the statistic.
    pub null_lower: f64,
    /// The upper end of that band.
    pub null_upper: f64,
}

/// Tests a field of [`dependence`](super::dependence()) against shuffles of y. Each shuffle costs O(n).
pub fn dependence_test(
    x: &[f64],
    y: &[f64],
    statistic: Statistic,
    measure: &DependenceOptions,
    options: &PermutationOptions,
) -> Result<PermutationTest> {
    let [x, y] = check::pairs(x, y, measure.nan_policy)?;
    let n = x.len();
    check::min_length("x", n, MIN_ROWS)?;
    let (x, y) = Variable::pair(&x, &y)?;
    let of = |pairing: &Pairing| {
        let found = match measure.asymmetric {
            true => x.cells.measure(&pairing.y_along_x, y.cells.has_few_values),
            false => pairing.either_way(&x.cells, &y.cells)?,
        };
        Ok(if statistic == Statistic::Dependence { found.dependence } else { found.correlation })
    };
    let observed = of(Pairing::new(n)?.by_row(&x, &y)?)?;
    run(observed, n, SHUFFLE_COST * n, options, |pairing, stream| of(pairing.at_random(&x.cells, &y.cells, stream)))
}

/// Tests the net [`causation`] against shuffles of y. Automatic lags are chosen once, from the data.
///
/// Each shuffle costs O((1 + lag)·n).
pub fn causation_test(
    x: &[f64],
    y: &[f64],
    measure: &CausationOptions,
    options: &PermutationOptions,
) -> Result<PermutationTest> {
    let observed = causation(x, y, measure)?;
    let (n, (forward_lag, backward_lag)) = (x.len(), observed.lags);
    let (x_order, y_sorted) = (argsort(x)?.order, argsort(y)?);
    let x_forward = Lagged::new(x, &x_order, forward_lag)?;
    if observed.lags == (0, 0) {
        // Without a lag the same values are kept in any order, so the cells stay as they are.
        let (x, y) = (x_forward, Lagged::new(y, &y_sorted.order, 0)?);
        return run(observed.net, n, SHUFFLE_COST * n, options, |pairing, stream| {
            let [there, back] = x.strengths(&y, pairing.at_random(&x.kept.cells, &y.kept.cells, stream))?;
            Ok(net(there, back))
        });
    }
    let x_backward = (backward_lag != forward_lag).then(|| Lagged::new(x, &x_order, backward_lag)).transpose()?;
    run(observed.net, n, PREPARE_COST * n, options, |pairing, stream| {
        // Shuffling the rows that the sorted values go to leaves the order known.
        let mut order = pass::copy(&y_sorted.order)?;
        shuffle(stream, &mut order);
        let shuffled = scatter(&y_sorted.values, &order)?;
        let mut strengths = |x: &Lagged, lag| {
            let y = Lagged::new(&shuffled, &order, lag)?;
            x.strengths(&y, pairing.by_row(&x.kept, &y.kept)?)
        };
        let [there, back] = strengths(&x_forward, forward_lag)?;
        Ok(net(there, if let Some(x) = &x_backward { strengths(x, backward_lag)?[1] } else { back }))
    })
}

fn run(
    statistic: f64,
    rows: usize,
    cost: usize,
    options: &PermutationOptions,
    replicate: impl Fn(&mut Pairing, &mut Stream) -> Result<f64> + Sync,
) -> Result<PermutationTest> {
    check::at_least("permutations", options.permutations, 1)?;
    check::level(options.level)?;
    let streams = Streams::new(options.seed)?;
    let mut null_distribution = memory::zeros(options.permutations)?;
    parallel::for_each_with(
        null_distribution.iter_mut().enumerate(),
        cost + 200,
        || Pairing::new(rows),
        |pairing, (index, slot)| replicate(pairing, &mut streams.stream(index)).map(|value| *slot = value),
    )?;
    let mut scratch = pass::copy(&null_distribution)?;
    let mut quantile = |side: f64| quantile::by_selection(&mut scratch, (1.0 + side * options.level) / 2.0);
    Ok(PermutationTest {
        statistic,
        pvalue: pvalue(statistic, &null_distribution, options.alternative, SAME_STATISTIC),
        null_lower: quantile(-1.0),
        null_upper: quantile(1.0),
        null_distribution,
    })
}

//! Entropy, Kullback–Leibler divergence and cross-entropy, of probabilities, of labels, or of a continuous sample.

mod continuous;
mod discrete;
mod line;

use self::discrete::Weights;
use crate::runtime::{Columns, Result, Table, check, ensure, invalid, parallel};

/// How the values are to be read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Reading {
    /// Probabilities or counts, which are divided by their sum. A table gives a result for each column.
    #[default]
    Probabilities,
    /// Observed categories, coded as numbers. A table gives a result for each column.
    Labels,
    /// Draws from a density. A table is one joint sample, and gives one result.
    Continuous,
}

/// Options of [`entropy`], [`kl_divergence`] and [`cross_entropy`].
#[derive(Debug, Clone, Copy)]
pub struct EntropyOptions {
    /// How the values are to be read.
    pub kind: Reading,
    /// The base of the logarithm, by default e.
    pub base: Option<f64>,
    /// Which nearest neighbour a continuous estimate measures to, by default the third.
    pub neighbors: usize,
}

impl Default for EntropyOptions {
    fn default() -> Self {
        Self { kind: Reading::Probabilities, base: None, neighbors: 3 }
    }
}

impl EntropyOptions {
    /// The results of `nats` for each column, or once for a joint sample, in the units asked for.
    fn results(&self, p: Table, nats: &(dyn Fn(usize) -> Result<f64> + Sync)) -> Result<Vec<f64>> {
        check::at_least("neighbors", self.neighbors, 1)?;
        check::has_columns("p", p)?;
        if let Some(base) = self.base {
            ensure!(base.is_finite() && base > 0.0 && base != 1.0, "base must be above 0 and not 1, not {base}");
        }
        let count = if self.kind == Reading::Continuous { 1 } else { p.columns() };
        parallel::map(count, 3 * p.rows(), |column| Ok(nats(column)? / self.base.map_or(1.0, f64::ln)))
    }
}

/// H = −Σ p·ln p, or for a continuous sample the estimate of Kozachenko and Leonenko.
pub fn entropy<'a>(p: impl Into<Table<'a>>, options: &EntropyOptions) -> Result<Vec<f64>> {
    let table = p.into();
    let p = checked("p", table, options.kind)?;
    options.results(table, &|column| match options.kind {
        Reading::Probabilities => discrete::entropy(Weights::new(p.describe("p", column), &p[column])?),
        Reading::Labels => discrete::entropy(Weights::new("p", &discrete::tally(&p[column])?.counts)?),
        Reading::Continuous => continuous::entropy(&p, options.neighbors),
    })
}

/// D(P‖Q) = Σ p·ln(p/q): what is lost when Q stands in for the true P. It is ∞ if Q rules out what P allows.
///
/// For continuous samples it is the estimate of Wang, Kulkarni and Verdú, which can be slightly negative.
pub fn kl_divergence<'a, 'b>(
    p: impl Into<Table<'a>>,
    q: impl Into<Table<'b>>,
    options: &EntropyOptions,
) -> Result<Vec<f64>> {
    mismatch(p.into(), q.into(), options, Mismatch::Divergence)
}

/// The [`entropy`] of p plus the [`kl_divergence`] of p from q.
pub fn cross_entropy<'a, 'b>(
    p: impl Into<Table<'a>>,
    q: impl Into<Table<'b>>,
    options: &EntropyOptions,
) -> Result<Vec<f64>> {
    mismatch(p.into(), q.into(), options, Mismatch::CrossEntropy)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mismatch {
    Divergence,
    CrossEntropy,
}

fn mismatch(table: Table, other: Table, options: &EntropyOptions, measure: Mismatch) -> Result<Vec<f64>> {
    let (columns, other_columns) = (table.columns(), other.columns());
    ensure!(columns == other_columns, "p and q must have as many columns, but have {columns} and {other_columns}");
    if options.kind == Reading::Probabilities {
        check::same_length(("p", table.rows()), ("q", other.rows()))?;
    }
    let (p, q) = (checked("p", table, options.kind)?, checked("q", other, options.kind)?);
    options.results(table, &|column| match options.kind {
        Reading::Probabilities => {
            let (p, q) = parallel::join(
                table.rows() / 4,
                || Weights::new(p.describe("p", column), &p[column]),
                || Weights::new(q.describe("q", column), &q[column]),
            )?;
            discrete::mismatch(p, q, measure)
        }
        Reading::Labels => discrete::mismatch_of_labels(&p[column], &q[column], measure),
        Reading::Continuous => {
            let own = if measure == Mismatch::CrossEntropy { continuous::entropy(&p, options.neighbors)? } else { 0.0 };
            Ok(own + continuous::divergence(&p, &q, options.neighbors)?)
        }
    })
}

/// The columns. Probabilities are left to be checked in the pass that adds them up.
fn checked<'a>(name: &str, table: Table<'a>, kind: Reading) -> Result<Columns<'a>> {
    if kind != Reading::Probabilities {
        check::finite_table(name, table)?;
    }
    check::min_length(name, table.rows(), if kind == Reading::Continuous { 2 } else { 1 })?;
    let columns = Columns::of(table)?;
    if kind == Reading::Continuous
        && let Some(column) = columns.iter().position(|values| values.iter().all(|&value| value == values[0]))
    {
        return Err(invalid!("{} is constant, so it has no density", table.describe(name, column)));
    }
    Ok(columns)
}

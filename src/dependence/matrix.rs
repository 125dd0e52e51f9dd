//! The dependence of every pair of columns.

use ndarray::Array2;

use super::variable::{MEASURE_COST, PREPARE_COST, Pairing, Variable, order_of_subset};
use super::{Dependence, MIN_ROWS};
use crate::runtime::progress::Steps;
use crate::runtime::{Columns, NanPolicy, Result, Table, check, memory, parallel};

/// Options of [`dependence_matrix`].
#[derive(Debug, Clone, Copy)]
pub struct DependenceMatrixOptions {
    /// Entry [i, j] is from column i to column j only, and not the larger of the two directions.
    pub asymmetric: bool,
    /// What to do with NaN and infinite values. They are omitted pair by pair.
    pub nan_policy: NanPolicy,
    /// A pair with fewer complete rows than this, which is at least 3, gets NaN.
    pub min_periods: usize,
}

impl Default for DependenceMatrixOptions {
    fn default() -> Self {
        Self { asymmetric: false, nan_policy: NanPolicy::Raise, min_periods: MIN_ROWS }
    }
}

/// The result of [`dependence_matrix`]. Entry [i, j] is from column i to column j.
#[derive(Debug, Clone, PartialEq)]
pub struct DependenceMatrix {
    /// The nonlinear correlations, with 1 on the diagonal.
    pub correlation: Array2<f64>,
    /// The dependences, with 1 on the diagonal.
    pub dependence: Array2<f64>,
    /// The number of rows behind each entry.
    pub counts: Array2<usize>,
}

/// The [`dependence`](super::dependence()) of every pair of p columns. O(pn log n + p²n), in O(pn + p²) memory.
pub fn dependence_matrix<'a>(x: impl Into<Table<'a>>, options: &DependenceMatrixOptions) -> Result<DependenceMatrix> {
    of_columns(&checked("x", x.into(), options)?, options)
}

/// Two blocks of the [`dependence_matrix`] of `x` and `y` side by side, to the same bits: from the p columns of `x`
/// to the q of `y`, and back. O((p + q)·n log n + pqn).
pub fn dependence_between<'a>(
    x: impl Into<Table<'a>>,
    y: impl Into<Table<'a>>,
    options: &DependenceMatrixOptions,
) -> Result<(DependenceMatrix, DependenceMatrix)> {
    let (x, y) = (x.into(), y.into());
    check::same_length(("x", x.rows()), ("y", y.rows()))?;
    let (n, p, q) = (x.rows(), x.columns(), y.columns());
    let (mut forward, mut backward) = (DependenceMatrix::zeros(p, q)?, DependenceMatrix::zeros(q, p)?);
    let (x, y) = (checked("x", x, options)?, checked("y", y, options)?);
    let columns = parallel::map(p + q, PREPARE_COST * n, |j| Column::new(if j < p { &x[j] } else { &y[j - p] }))?;
    let measure = |pairing: &mut Pairing, pair: usize| columns[pair / q].with(&columns[p + pair % q], pairing, options);
    let measured = parallel::map_with(p * q, 2 * MEASURE_COST * n, || Pairing::new(n), measure)?;
    for (pair, (count, both_ways)) in measured.into_iter().enumerate() {
        forward.set([pair / q, pair % q], both_ways.0, count);
        backward.set([pair % q, pair / q], both_ways.1, count);
    }
    Ok((forward, backward))
}

impl DependenceMatrix {
    fn zeros(p: usize, q: usize) -> Result<Self> {
        Ok(Self {
            correlation: memory::matrix(p, q)?,
            dependence: memory::matrix(p, q)?,
            counts: memory::matrix(p, q)?,
        })
    }

    fn set(&mut self, place: [usize; 2], entry: Dependence, count: usize) {
        (self.correlation[place], self.dependence[place], self.counts[place]) =
            (entry.correlation, entry.dependence, count);
    }
}

fn checked<'a>(name: &str, x: Table<'a>, options: &DependenceMatrixOptions) -> Result<Columns<'a>> {
    check::at_least("min_periods", options.min_periods, MIN_ROWS)?;
    check::min_length(name, x.rows(), MIN_ROWS)?;
    if options.nan_policy == NanPolicy::Raise {
        check::finite_table(name, x)?;
    }
    Columns::of(x)
}

/// The matrix of columns of one length, which may have gaps.
pub(super) fn of_columns(columns: &Columns, options: &DependenceMatrixOptions) -> Result<DependenceMatrix> {
    let (n, p) = (columns.iter().next().map_or(0, <[f64]>::len), columns.len());
    let mut matrix = DependenceMatrix::zeros(p, p)?;
    let columns = parallel::map(p, PREPARE_COST * n, |j| Column::new(&columns[j]))?;
    let measure = |pairing: &mut Pairing, i: usize, j: usize| columns[i].with(&columns[j], pairing, options);
    each_pair(p, 2 * MEASURE_COST * n, n, measure, |i, j, (count, both_ways)| {
        matrix.set([i, j], both_ways.0, count);
        matrix.set([j, i], both_ways.1, count);
    })?;
    for (j, column) in columns.iter().enumerate() {
        let own = if column.order.len() >= options.min_periods { 1.0 } else { f64::NAN };
        (matrix.correlation[[j, j]], matrix.dependence[[j, j]]) = (own, own);
        matrix.counts[[j, j]] = column.order.len();
    }
    Ok(matrix)
}

/// Measures every pair i < j of `p` variables of `rows` rows in parallel, at `cost` each, and records it.
pub(super) fn each_pair<T: Send>(
    p: usize,
    cost: usize,
    rows: usize,
    measure: impl Fn(&mut Pairing, usize, usize) -> Result<T> + Sync,
    mut record: impl FnMut(usize, usize, T),
) -> Result<()> {
    /// Results wait in batches of this many, so that they take no memory to speak of.
    const BATCH: usize = 1 << 14;
    let pair = |index: usize| {
        let j = (8 * index + 1).isqrt().div_ceil(2);
        (index - j * (j - 1) / 2, j)
    };
    let count = p * p.saturating_sub(1) / 2;
    let steps = (count > BATCH).then(|| Steps::new(count));
    for first in (0..count).step_by(BATCH) {
        let size = BATCH.min(count - first);
        let measured = parallel::map_with(
            size,
            cost,
            || Pairing::new(rows),
            |pairing, offset| {
                let (i, j) = pair(first + offset);
                let result = measure(pairing, i, j)?;
                steps.as_ref().map_or(Ok(()), |steps| steps.advance(1))?;
                Ok((i, j, result))
            },
        )?;
        measured.into_iter().for_each(|(i, j, result)| record(i, j, result));
    }
    Ok(())
}

/// A column, which may have gaps.
struct Column<'a> {
    values: &'a [f64],
    /// The rows that have a value, in ascending order of it.
    order: Vec<u32>,
    /// Those values, prepared, if there are any.
    present: Option<Variable<'a>>,
}

impl<'a> Column<'a> {
    fn new(values: &'a [f64]) -> Result<Self> {
        let sample = check::sample("x", values, NanPolicy::Omit)?;
        let present = (!sample.is_empty()).then(|| Variable::new(sample)).transpose()?;
        let rows: Vec<u32> = (0..).zip(values).filter(|(_, value)| value.is_finite()).map(|(row, _)| row).collect();
        let order = present.iter().flat_map(|present| &present.order).map(|&place| rows[place as usize]).collect();
        Ok(Self { values, order, present })
    }

    /// The number of rows that this column shares with another, and their dependence both ways.
    fn with(
        &self,
        other: &Self,
        pairing: &mut Pairing,
        options: &DependenceMatrixOptions,
    ) -> Result<(usize, (Dependence, Dependence))> {
        let n = self.values.len();
        let (mut places, mut count) = (Vec::new(), n);
        if self.order.len() < n || other.order.len() < n {
            count = 0;
            places = memory::collect(self.values.iter().zip(other.values).map(|(a, b)| {
                let shared = a.is_finite() && b.is_finite();
                count += usize::from(shared);
                if shared { count as u32 - 1 } else { u32::MAX }
            }))?;
        }
        let (Some(x), Some(y), true) = (&self.present, &other.present, count >= options.min_periods) else {
            let unknown = Dependence { correlation: f64::NAN, dependence: f64::NAN };
            return Ok((count, (unknown, unknown)));
        };
        let (shorter_x, shorter_y) = (self.shortened(&places, count)?, other.shortened(&places, count)?);
        let (x, y) = (shorter_x.as_ref().unwrap_or(x), shorter_y.as_ref().unwrap_or(y));
        let (forward, backward) = pairing.by_row(x, y)?.both_ways(&x.cells, &y.cells)?;
        let either = forward.larger(backward);
        Ok((count, if options.asymmetric { (forward, backward) } else { (either, either) }))
    }

    /// The `count` values that have `places`, unless those are all it has. Its cells change, but it needs no sort.
    fn shortened(&self, places: &[u32], count: usize) -> Result<Option<Variable<'a>>> {
        if count == self.order.len() {
            return Ok(None);
        }
        let mut values = memory::with_capacity(count)?;
        values.extend(self.values.iter().zip(places).filter(|&(_, &place)| place != u32::MAX).map(|(value, _)| value));
        Variable::in_order(values, order_of_subset(&self.order, count, |row| places[row as usize])?).map(Some)
    }
}

//! Where partial derivatives are taken.

use ndarray::Array2;

use super::Contrasts;
use crate::numeric::holdout::lexical_order;
use crate::numeric::quantile::by_selection;
use crate::numeric::sum::mean;
use crate::runtime::{Columns, Result, Table, check, invalid, memory};

/// The most rows that the other columns are averaged over.
const MOST_SETTINGS: usize = 50;

/// The points of a [`partial_derivative`](super::partial_derivative).
#[derive(Debug, Clone, Copy, Default)]
pub enum At<'a> {
    /// Every training row.
    #[default]
    Rows,
    /// The mean of each encoded column.
    Mean,
    /// The median of each encoded column.
    Median,
    /// The last training row.
    Last,
    /// These rows, in the columns of x.
    Points(Table<'a>),
    /// These values of one encoded column. The others are averaged over up to 50 training rows.
    Varying(Column<'a>, &'a [f64]),
}

/// One of the encoded columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Column<'a> {
    /// Its position, from 0.
    Position(usize),
    /// Its name.
    Name(&'a str),
}

impl Column<'_> {
    fn among(self, names: &[String]) -> Result<usize> {
        let (found, given) = match self {
            Self::Position(position) => ((position < names.len()).then_some(position), position.to_string()),
            Self::Name(name) => (names.iter().position(|known| known == name), format!("'{name}'")),
        };
        found.ok_or_else(|| invalid!("vary is {given}, but the encoded columns are {}", names.join(", ")))
    }
}

/// At most `most` of the rows, evenly spread.
pub(super) fn evenly(rows: &[u32], most: usize) -> impl Iterator<Item = u32> {
    let count = rows.len().min(most);
    (0..count).map(move |i| rows[(2 * i + 1) * rows.len() / (2 * count)])
}

/// The points to report. Each is the mean of one or more settings of the columns.
pub(super) struct Points {
    pub(super) table: Array2<f64>,
    /// The varied column, and the rows that its values are put into.
    varying: Option<(usize, Array2<f64>)>,
}

impl Points {
    pub(super) fn new(at: &At, columns: &[&[f64]], names: &[String], contrasts: &Contrasts) -> Result<Self> {
        let (n, p) = (columns[0].len(), columns.len());
        let table = match *at {
            At::Rows => tabulate(n, p, |row, j| columns[j][row]),
            At::Mean => tabulate(1, p, |_, j| mean(columns[j])),
            At::Median => tabulate(1, p, |_, j| by_selection(&mut columns[j].to_vec(), 0.5)),
            At::Last => tabulate(1, p, |_, j| columns[j][n - 1]),
            At::Points(rows) => {
                check::min_length("at", rows.rows(), 1)?;
                check::finite_table("at", rows)?;
                let encoded = contrasts.encode(rows)?;
                tabulate(rows.rows(), p, |row, j| encoded[j][row])
            }
            At::Varying(column, values) => return Self::varying(columns, column.among(names)?, values),
        };
        Ok(Self { table: table?, varying: None })
    }

    fn varying(columns: &[&[f64]], varied: usize, values: &[f64]) -> Result<Self> {
        check::min_length("at", values.len(), 1)?;
        check::finite("at", values)?;
        let others = [&columns[..varied], &columns[varied + 1..]].concat();
        let rows = if others.is_empty() { vec![0] } else { evenly(&lexical_order(&others)?, MOST_SETTINGS).collect() };
        let settings = tabulate(rows.len(), columns.len(), |setting, j| columns[j][rows[setting] as usize])?;
        let means: Vec<f64> = settings.columns().into_iter().map(|column| mean(&column.to_vec())).collect();
        let table = tabulate(values.len(), columns.len(), |row, j| if j == varied { values[row] } else { means[j] })?;
        Ok(Self { table, varying: Some((varied, settings)) })
    }

    pub(super) fn varied(&self) -> Option<usize> {
        self.varying.as_ref().map(|&(column, _)| column)
    }

    /// For each point, the first that equals it. Discrete columns repeat their points many times over.
    pub(super) fn originals(&self) -> Result<Vec<u32>> {
        let columns = Columns::of(&self.table)?;
        let order = lexical_order(&columns.iter().collect::<Vec<_>>())?;
        let mut originals = memory::zeros(order.len())?;
        for equal in order.chunk_by(|&a, &b| columns.iter().all(|column| column[a as usize] == column[b as usize])) {
            equal.iter().for_each(|&point| originals[point as usize] = equal[0]);
        }
        Ok(originals)
    }

    /// The number of settings behind each point.
    pub(super) fn settings(&self) -> usize {
        self.varying.as_ref().map_or(1, |(_, rows)| rows.nrows())
    }

    /// Writes one setting of a point.
    pub(super) fn fill(&self, point: usize, setting: usize, out: &mut [f64]) {
        for (j, out) in out.iter_mut().enumerate() {
            *out = match &self.varying {
                Some((varied, rows)) if j != *varied => rows[[setting, j]],
                _ => self.table[[point, j]],
            };
        }
    }
}

fn tabulate(rows: usize, columns: usize, value: impl Fn(usize, usize) -> f64) -> Result<Array2<f64>> {
    let mut table = memory::matrix(rows, columns)?;
    table.indexed_iter_mut().for_each(|((row, column), out)| *out = value(row, column));
    Ok(table)
}

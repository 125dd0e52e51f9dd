//! Partial moments of data that arrive in chunks.

use std::collections::HashMap;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::degree::{Degree, check_representable};
use super::scan::{Accumulator, Source};
use super::sides::{Sides, Statistic};
use super::target::broadcast;
use crate::runtime::{NanPolicy, Result, Stored, Table, check, ensure, invalid, memory};

/// Running partial moments about fixed targets. Its size does not grow with the data, and its results do not
/// depend on how they were cut and merged, beyond rounding. A call that fails changes nothing.
///
/// ```
/// use nns_rs::moments::{PartialMoments, Side, Statistic};
/// use nns_rs::{NanPolicy, ndarray::array};
///
/// let mut running = PartialMoments::new(array![[5.0]].view(), &[2.0], NanPolicy::Raise)?;
/// running.update(&[1.0, 2.0])?;
/// running.update(&[4.0, 8.0, 16.0])?;
/// assert_eq!(running.statistic(Statistic::Moment(Side::Lower), 2.0)?, array![[5.2]]);
/// # Ok::<(), nns_rs::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PartialMoments {
    targets: Array2<f64>,
    degrees: Vec<Degree>,
    nan_policy: NanPolicy,
    names: Option<Vec<String>>,
    /// For each column its count, and its sums by degree and then by target. Empty until there are data.
    columns: Vec<(usize, Vec<Sides>)>,
}

impl Stored for PartialMoments {
    const KIND: &'static str = "PartialMoments";
}

impl PartialMoments {
    /// Tracks each degree about each row of `targets`, whose shape is (k, 1) to serve all columns, or (k, columns).
    pub fn new(targets: ArrayView2<f64>, degrees: &[f64], nan_policy: NanPolicy) -> Result<Self> {
        check::finite_table("target", targets.into())?;
        check::min_length("degrees", degrees.len(), 1)?;
        let degrees = degrees.iter().map(|&degree| Degree::new("degrees", degree)).collect::<Result<_>>()?;
        Ok(Self { targets: targets.to_owned(), degrees, nan_policy, names: None, columns: Vec::new() })
    }

    /// Takes in a chunk, in O(n) for each target and degree. The first with any rows fixes the columns, and later
    /// ones are matched to them by name if both have names.
    pub fn update<'a>(&mut self, x: impl Into<Table<'a>>) -> Result<()> {
        let source = Source::new(x.into(), self.nan_policy);
        if source.table.rows() == 0 {
            return Ok(());
        }
        let places = self.places(source.table.names, source.table.columns())?;
        let targets = broadcast("target", self.targets.view(), places.len())?;
        memory::ensure_available::<Sides>(&[targets.len(), self.degrees.len()])?;
        let start = |column: usize| {
            let targets = targets.column(places[column]);
            let about = |&degree| targets.iter().map(move |&target| Sides::new(degree, target));
            self.degrees.iter().flat_map(about).collect::<Vec<_>>()
        };
        let columns = source.scan(targets.nrows() * self.degrees.len(), start)?;
        self.absorb(source.table.names, &places, columns);
        Ok(())
    }

    /// Takes in the data of another accumulator with the same targets, degrees and columns.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        ensure!(self.targets == other.targets, "only partial moments about the same targets can be merged");
        ensure!(self.degrees == other.degrees, "only partial moments of the same degrees can be merged");
        if other.columns.is_empty() {
            return Ok(());
        }
        let places = self.places(other.names.as_deref(), other.columns.len())?;
        ensure!(
            self.targets.ncols() == 1 || places.is_sorted(),
            "the columns are in another order, so their targets differ: these cannot be merged"
        );
        self.absorb(other.names.as_deref(), &places, other.columns.clone());
        Ok(())
    }

    /// The number of values in each column. It is empty until there are data.
    pub fn counts(&self) -> Vec<usize> {
        self.columns.iter().map(|column| column.0).collect()
    }

    /// A statistic of a tracked degree, as (targets, columns).
    pub fn statistic(&self, statistic: Statistic, degree: f64) -> Result<Array2<f64>> {
        let tracked: Vec<f64> = self.degrees.iter().map(|degree| degree.value()).collect();
        let index = tracked.iter().position(|&tracked| tracked == degree);
        let index = index.ok_or_else(|| invalid!("degree {degree} is not tracked; the degrees are {tracked:?}"))?;
        ensure!(!self.columns.is_empty(), "there are no data yet: call update first");
        if let Some(empty) = self.columns.iter().position(|column| column.0 == 0) {
            let name = self.names.as_ref().map_or_else(|| empty.to_string(), |names| format!("'{}'", names[empty]));
            return Err(invalid!("there are no data yet in column {name}"));
        }
        let k = self.targets.nrows();
        let results = Array2::from_shape_fn((k, self.columns.len()), |(target, column)| {
            let (count, sums) = &self.columns[column];
            sums[index * k + target].statistic(statistic, *count)
        });
        check_representable(results.as_slice().unwrap_or_default()).map(|()| results)
    }

    /// Where each of `count` arriving columns belongs.
    fn places(&self, names: Option<&[String]>, count: usize) -> Result<Vec<usize>> {
        let known = self.columns.len();
        ensure!(known == 0 || known == count, "these data have {count} columns, but earlier data had {known}");
        let (Some(known), Some(names)) = (&self.names, names.filter(|&names| Some(names) != self.names.as_deref()))
        else {
            return Ok((0..count).collect());
        };
        let mut free: HashMap<&String, usize> = known.iter().zip(0..).collect();
        let place = |name| free.remove(name).ok_or_else(|| invalid!("column '{name}' was not in the earlier data"));
        names.iter().map(place).collect()
    }

    fn absorb(&mut self, names: Option<&[String]>, places: &[usize], columns: Vec<(usize, Vec<Sides>)>) {
        if self.columns.is_empty() {
            (self.names, self.columns) = (names.map(<[String]>::to_vec), columns);
            return;
        }
        for (&place, (count, sums)) in places.iter().zip(columns) {
            self.columns[place].0 += count;
            self.columns[place].1.merge(&sums);
        }
    }
}

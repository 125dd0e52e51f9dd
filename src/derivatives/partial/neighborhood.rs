//! The rows about a point, nearest first, so that a neighbourhood of any size is a prefix.

use super::design::Design;
use crate::numeric::neighbors::{Distance, Query, Search, Searcher};
use crate::numeric::simd::vectorized;
use crate::numeric::sort::select;
use crate::runtime::{Lazy, Result};

/// A search beats measuring every row for neighbourhoods of less than one row in this many.
const SEARCH_BELOW: usize = 16;
/// Farther points are drawn in to this, where every distance is a tie already and none overflows.
const FARTHEST: f64 = 1e30;

/// A design, with the search that serves its small neighbourhoods.
pub(super) struct Locator<'a> {
    pub(super) design: &'a Design,
    search: Lazy<Search>,
}

impl<'a> Locator<'a> {
    pub(super) fn new(design: &'a Design) -> Self {
        Self { design, search: Lazy::default() }
    }

    pub(super) fn is_small(&self, size: usize) -> bool {
        size * SEARCH_BELOW < self.design.rows() && !self.design.is_global(size)
    }

    /// Builds the search if this size needs it, so that the threads do not each build their own.
    pub(super) fn prepare(&self, size: usize) -> Result<()> {
        if self.is_small(size) { self.search(size).map(drop) } else { Ok(()) }
    }

    /// No standardised row lies this far out, and the search takes no point that does.
    fn extent(&self) -> f64 {
        (self.design.rows() as f64).sqrt()
    }

    fn search(&self, size: usize) -> Result<&Search> {
        let Design { columns, measured, .. } = self.design;
        self.search.get(|| {
            let columns: Vec<&[f64]> = measured.iter().map(|&column| columns[column].as_slice()).collect();
            Search::new(&columns, Distance::euclidean(columns.len(), self.extent()), size)
        })
    }
}

/// One thread's list of the rows about a point. It grows on demand.
pub(super) struct Neighborhood<'a> {
    locator: &'a Locator<'a>,
    searcher: Option<Searcher<'a>>,
    /// The point, in the columns that count in the distance.
    point: Vec<f64>,
    pub(super) rows: Vec<u32>,
    pub(super) distances: Vec<f64>,
    /// Where each band of distances ends, if the list holds every row, in order only from band to band.
    bands: Vec<u32>,
    /// The columns and then y, for the start of the list.
    pub(super) gathered: Vec<Vec<f64>>,
    scratch: Vec<f64>,
}

impl<'a> Neighborhood<'a> {
    pub(super) fn new(locator: &'a Locator<'a>) -> Self {
        let gathered = vec![Vec::new(); locator.design.columns.len() + 1];
        let (point, rows, distances, bands, scratch) = Default::default();
        Self { locator, searcher: None, point, rows, distances, bands, gathered, scratch }
    }

    /// Starts a new list, about a standardised point.
    pub(super) fn aim(&mut self, point: &[f64]) {
        self.point.clear();
        self.point.extend(self.locator.design.measured.iter().map(|&column| point[column].clamp(-FARTHEST, FARTHEST)));
        self.rows.clear();
        self.gathered.iter_mut().for_each(Vec::clear);
    }

    /// The distance of this `rank`, from 0, and the length of a gathered prefix that holds every nearer row.
    pub(super) fn reach(&mut self, rank: usize) -> Result<(f64, usize)> {
        self.list(rank)?;
        let (radius, length) = if self.bands.is_empty() { (self.distances[rank], rank) } else { self.in_band(rank) };
        let design = self.locator.design;
        for (gathered, column) in self.gathered.iter_mut().zip(design.columns.iter().chain([&design.y])) {
            let missing = &self.rows[gathered.len().min(length)..length];
            gathered.extend(missing.iter().map(|&row| column[row as usize]));
        }
        Ok((radius, length))
    }

    /// Makes the list reach a rank.
    pub(super) fn list(&mut self, rank: usize) -> Result<()> {
        if rank < self.rows.len() {
            return Ok(());
        }
        self.rows.clear();
        self.distances.clear();
        self.bands.clear();
        self.gathered.iter_mut().for_each(Vec::clear);
        if !self.locator.is_small(rank) || self.point.iter().any(|z| z.abs() >= self.locator.extent()) {
            self.list_every_row();
            return Ok(());
        }
        let search = self.locator.search(rank)?;
        let searcher = self.searcher.get_or_insert_with(|| search.searcher());
        searcher.aim(self.point.iter().copied());
        let nearest = searcher.nearest(&Query::of(rank + 1));
        self.rows.extend(nearest.iter().map(|neighbor| neighbor.index));
        self.distances.extend(nearest.iter().map(|neighbor| neighbor.distance));
        Ok(())
    }

    /// A counting sort on the leading bits of the distances: only the band at a cut ever needs more order.
    fn list_every_row(&mut self) {
        let n = self.locator.design.rows();
        let (least, greatest) = self.measure_every_row();
        let count = (n / 4).next_power_of_two().clamp(2, 1024);
        let shift = (u64::BITS - greatest.saturating_sub(least).leading_zeros()).saturating_sub(count.ilog2());
        let band = |distance: f64| (distance.to_bits().saturating_sub(least) >> shift) as usize;
        self.bands.resize(count, 0);
        self.scratch.iter().for_each(|&distance| self.bands[band(distance)] += 1);
        self.bands.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
        self.rows.resize(n, 0);
        self.distances.resize(n, 0.0);
        for (&distance, row) in self.scratch.iter().zip(0..) {
            let place = &mut self.bands[band(distance)];
            (self.rows[*place as usize], self.distances[*place as usize]) = (row, distance);
            *place += 1;
        }
    }

    /// Leaves each row's distance in the scratch. Gives the bits of the least that is not 0, and of the greatest.
    fn measure_every_row(&mut self) -> (u64, u64) {
        let (design, distances) = (self.locator.design, &mut self.scratch);
        distances.clear();
        distances.resize(design.rows(), 0.0);
        vectorized(
            #[inline(always)]
            || {
                for (&column, centre) in design.measured.iter().zip(&self.point) {
                    let rows = distances.iter_mut().zip(&design.columns[column]);
                    rows.for_each(|(sum, z)| *sum += (z - centre) * (z - centre));
                }
                distances.iter_mut().for_each(|sum| *sum = sum.sqrt());
                let bits = distances.iter().map(|distance| distance.to_bits() as i64);
                let least = bits.clone().map(|bits| if bits == 0 { i64::MAX } else { bits }).fold(i64::MAX, i64::min);
                (least as u64, bits.fold(0, i64::max) as u64)
            },
        )
    }

    /// The distance of a rank, and the end of its band.
    fn in_band(&mut self, rank: usize) -> (f64, usize) {
        let band = self.bands.partition_point(|&end| end as usize <= rank);
        let (start, end) =
            (band.checked_sub(1).map_or(0, |before| self.bands[before] as usize), self.bands[band] as usize);
        self.scratch.clear();
        self.scratch.extend_from_slice(&self.distances[start..end]);
        (select(&mut self.scratch, rank - start), end)
    }
}

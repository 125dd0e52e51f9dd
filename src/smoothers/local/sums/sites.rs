//! The distinct values of one column, and sweeps along them.

use bytemuck::Pod;

use crate::numeric::simd::lesser;
use crate::numeric::sort::{Sorted, argsort, gather};
use crate::numeric::sum::sums;
use crate::runtime::{Lazy, Result, blank, memory, parallel, pass, pool, scatter};

/// The distinct values of a column in ascending order, so that tied rows are summed, and fitted, once.
#[derive(Debug, Clone)]
pub(crate) struct Sites {
    pub(crate) x: Vec<f64>,
    /// The rows in ascending order.
    order: Vec<u32>,
    /// The site of each of those, unless every row has its own.
    of_rank: Option<Vec<u32>>,
    ranked: Lazy<Vec<f64>>,
}

impl Sites {
    pub(crate) fn of(column: &[f64]) -> Result<Self> {
        let Sorted { values: mut x, order } = argsort(column)?;
        let later = x.get(1..).unwrap_or_default();
        if sums([&x[..later.len()], later], |[a, b]| [if a == b { 1.0 } else { 0.0 }]) == [0.0] {
            return Ok(Self { x, order, of_rank: None, ranked: Lazy::default() });
        }
        let mut of_rank = memory::zeros(order.len())?;
        let (mut site, mut previous) = (0, x[0]);
        for (rank, of_rank) in of_rank.iter_mut().enumerate() {
            let value = x[rank];
            site += usize::from(value != previous);
            (x[site], previous, *of_rank) = (value, value, site as u32);
        }
        x.truncate(site + 1);
        Ok(Self { x, order, of_rank: Some(of_rank), ranked: Lazy::default() })
    }

    /// The same sites for the rows put in ascending order, and that order.
    pub(crate) fn in_order(&self) -> Result<(Self, &[u32])> {
        let (x, of_rank) = (pass::copy(&self.x)?, self.of_rank.as_deref().map(pass::copy).transpose()?);
        Ok((
            Self { x, order: memory::collect(0..self.order.len() as u32)?, of_rank, ranked: Lazy::default() },
            &self.order,
        ))
    }

    /// The values of all rows in ascending order.
    pub(crate) fn ranked(&self) -> Result<&[f64]> {
        Ok(match &self.of_rank {
            None => &self.x,
            Some(sites) => self.ranked.get(|| gather(&self.x, sites))?,
        })
    }

    /// The site of the row of this rank.
    #[inline(always)]
    pub(crate) fn of_rank(&self, rank: usize) -> usize {
        self.of_rank.as_ref().map_or(rank, |sites| sites[rank] as usize)
    }

    /// The sum at each site of a value for each row.
    pub(crate) fn totals(&self, of_row: impl Fn(usize) -> f64 + Sync) -> Result<Vec<f64>> {
        let Some(sites) = &self.of_rank else { return pass::map(&self.order, |row| of_row(row as usize)) };
        let values = self.order.iter().map(|&row| of_row(row as usize));
        let mut totals = memory::zeros(self.x.len())?;
        sites.iter().zip(values).for_each(|(&site, value)| totals[site as usize] += value);
        Ok(totals)
    }

    /// Each row's copy of what was found at its site.
    pub(crate) fn spread<T: Pod + Send + Sync>(&self, per_site: &[T]) -> Result<Vec<T>> {
        match &self.of_rank {
            None => scatter::to_rows(&self.order, |rank| per_site[rank]),
            Some(sites) => scatter::to_rows(&self.order, |rank| per_site[sites[rank] as usize]),
        }
    }
}

/// The sites next below and next above a point, or one site twice if there are none on the other side. The `skipped`
/// site, if any, lies at the point.
pub(crate) fn flanks(x: &[f64], point: f64, skipped: Option<usize>) -> [usize; 2] {
    let place = skipped.unwrap_or_else(|| x.partition_point(|&x| x < point));
    let above = place + usize::from(skipped.is_some());
    let below = place.checked_sub(1).unwrap_or(above);
    [below, if above < x.len() { above } else { below }]
}

/// A result for each of `count` points, from `work(first, results)` on a few long runs of them.
///
/// A sweep has a costly start, so there are few runs, and their number follows the threads. The result at a point
/// must therefore not depend on the others in its run. `cost` is a point's.
pub(crate) fn sweep<T: Pod + Send>(
    count: usize,
    cost: usize,
    work: &(dyn Fn(usize, &mut [T]) -> Result<()> + Sync),
) -> Result<Vec<T>> {
    let run = count.div_ceil(2 * pool::threads()).max(512);
    blank::build(count, |blank| {
        parallel::for_each(blank.chunks(run).enumerate(), run * cost, |(index, blank)| {
            work(index * run, blank.collect(std::iter::repeat(T::zeroed())))
        })
    })
}

/// 1/`length`, kept finite so that it takes 0 to 0.
#[inline(always)]
pub(crate) fn reciprocal(length: f64) -> f64 {
    lesser(1.0 / length, f64::MAX)
}

//! Classification along one predictor: the shares of the classes at each point of its curve.

use std::hint::select_unpredictable;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::options::Order;
use super::segments;
use super::sites::{Cuts, Site, Sites};
use crate::runtime::{Result, memory, parallel};

const BLOCK: usize = 1024;

/// The position of the greatest share, the first of equals.
pub(crate) fn leading_class(shares: &[f64]) -> usize {
    (1..shares.len()).fold(0, |best, class| if shares[class] > shares[best] { class } else { best })
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ClassCurve {
    pub(crate) abscissae: Vec<f64>,
    classes: usize,
    /// A share for each class, point after point.
    shares: Vec<f64>,
}

impl ClassCurve {
    /// The curve of at least one row with x ascending, whose `codes` are below `classes`.
    pub(crate) fn fit(x: &[f64], codes: &[u32], classes: usize, order: Order) -> Result<Self> {
        let sites = Sites::of(x, Cuts { order, ..Cuts::default() })?;
        let abscissae: Vec<f64> = sites.abscissae().collect();
        let mut shares = memory::zeros(memory::elements::<f64>(&[abscissae.len(), classes])?)?;
        sites.points().zip(shares.chunks_mut(classes)).for_each(|(sites, shares)| mean_shares(sites, codes, shares));
        Ok(Self { abscissae, classes, shares })
    }

    /// The shares at each point.
    pub(crate) fn shares(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.shares.chunks(self.classes)
    }

    /// For each x the shares of the nearest point; where those settle nothing, a blend of the two points around it.
    pub(crate) fn probabilities(&self, x: &[f64]) -> Result<Array2<f64>> {
        let mut probabilities = memory::matrix(x.len(), self.classes)?;
        let flat = probabilities.as_slice_mut().expect("a new matrix is contiguous");
        let blocks = x.chunks(BLOCK).zip(flat.chunks_mut(BLOCK * self.classes));
        parallel::for_each(blocks, BLOCK * (12 + self.classes), |(x, rows)| {
            segments::for_each(&self.abscissae, x, |row, segment| {
                self.write_shares(x[row], segment, &mut rows[row * self.classes..][..self.classes]);
            });
            Ok(())
        })?;
        Ok(probabilities)
    }

    #[inline(always)]
    fn write_shares(&self, x: f64, left: usize, row: &mut [f64]) {
        let (a, at) = (&self.abscissae, |point: usize| &self.shares[point * self.classes..][..self.classes]);
        let right = (left + 1).min(a.len() - 1);
        let (behind, ahead) = (x - a[left], a[right] - x);
        let nearest = at(select_unpredictable(behind < ahead, left, right));
        if behind <= 0.0 || ahead <= 0.0 || (behind != ahead && has_one_leader(nearest)) {
            return row.copy_from_slice(nearest);
        }
        let share = behind / (behind + ahead);
        for ((probability, before), after) in row.iter_mut().zip(at(left)).zip(at(right)) {
            *probability = before * (1.0 - share) + after * share;
        }
    }
}

fn has_one_leader(shares: &[f64]) -> bool {
    let leader = leading_class(shares);
    !shares[leader + 1..].contains(&shares[leader])
}

/// Averages the class shares of some sites over a common denominator, so that shares which tie do so exactly.
fn mean_shares(sites: &[Site], codes: &[u32], shares: &mut [f64]) {
    let mut denominator = 1.0;
    for site in sites {
        let size = site.rows().len() as f64;
        shares.iter_mut().for_each(|share| *share *= size);
        codes[site.rows()].iter().for_each(|&code| shares[code as usize] += denominator);
        denominator *= size;
    }
    let total: f64 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total);
}

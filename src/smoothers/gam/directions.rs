//! The coordinates in which the model is solved.
//!
//! Each *direction* is a function of one column, with mean 0 and mean square 1 over the rows. Those of a smooth are
//! its straight line and natural splines that are orthogonal both on the data and in the penalty (the basis of
//! Demmler and Reinsch). So every penalty is diagonal, and is exactly 0 on the line, however large λ grows.

use std::ops::Range;

use faer::{Mat, MatRef};

use super::term::{Term, TermKind, WIDTH};
use crate::numeric::cholesky::inner;
use crate::numeric::least_squares::subtract_multiple;
use crate::numeric::matrix_product::add_product;
use crate::numeric::simd::vectorized;
use crate::runtime::{Result, parallel, progress};
use crate::smoothers::spline::basis::Basis;
use crate::smoothers::spline::cubic::Knots;

/// The directions of one term, or of the constant.
pub(super) struct Block {
    features: Range<usize>,
    pub(super) directions: Range<usize>,
    /// A column for each direction, with its weights on the features.
    map: Mat<f64>,
}

pub(super) struct Directions {
    /// The constant, and then each term.
    pub(super) blocks: Vec<Block>,
    /// ∫f″² of each direction: 0, or within a smooth ascending after its line.
    pub(super) penalties: Vec<f64>,
    size: usize,
}

impl Directions {
    /// From the Gram matrix of the features, with every row of weight 1.
    pub(super) fn new(terms: &[Term], gram: &[f64], size: usize) -> Result<Self> {
        let cost = terms.iter().map(|term| 10 * term.knots.len().pow(3)).max().unwrap_or(0);
        let of_terms = parallel::map(terms.len(), cost, |j| {
            let term = &terms[j];
            let product = |a: usize, b: usize| gram[(term.start + a) * size + term.start + b] / gram[0];
            let means = &gram[term.start..][..term.features];
            Ok(match term.kind {
                TermKind::Smooth => of_smooth(term, &product)?,
                TermKind::Linear => vec![(0.0, vec![product(0, 0).sqrt().recip()])],
                TermKind::Categorical => of_levels(&means.iter().map(|count| count / gram[0]).collect::<Vec<_>>()),
            })
        })?;
        let mut blocks = vec![Block { features: 0..1, directions: 0..1, map: Mat::identity(1, 1) }];
        let mut penalties = vec![0.0];
        for (term, directions) in terms.iter().zip(of_terms) {
            blocks.push(Block {
                features: term.start..term.start + term.features,
                directions: penalties.len()..penalties.len() + directions.len(),
                map: Mat::from_fn(term.features, directions.len(), |i, j| directions[j].1[i]),
            });
            penalties.extend(directions.iter().map(|direction| direction.0));
        }
        Ok(Self { blocks, penalties, size })
    }

    pub(super) fn len(&self) -> usize {
        self.penalties.len()
    }

    /// Takes each column of a matrix from directions to features, or by the transposed map the other way.
    fn apply(&self, matrix: MatRef<f64>, to_features: bool) -> Result<Mat<f64>> {
        let mut image = Mat::zeros(if to_features { self.size } else { self.len() }, matrix.ncols());
        for Block { features, directions, map } in &self.blocks {
            progress::checkpoint()?;
            let (from, to, map) = match to_features {
                true => (directions, features, map.as_ref()),
                false => (features, directions, map.transpose()),
            };
            add_product(image.subrows_mut(to.start, to.len()), map, matrix.subrows(from.start, from.len()));
        }
        Ok(image)
    }

    fn convert(&self, values: &[f64], to_features: bool) -> Result<Vec<f64>> {
        let rows = if to_features { self.len() } else { self.size };
        let columns = values.len() / rows;
        let mut image = self.apply(MatRef::from_column_major_slice(values, rows, columns), to_features)?;
        if columns > 1 {
            image = self.apply(image.transpose(), to_features)?;
        }
        Ok((0..image.ncols()).map(|j| image.col_as_slice(j)).collect::<Vec<_>>().concat())
    }

    /// Coefficients of the directions, or their covariance, as those of the features.
    pub(super) fn expand(&self, values: &[f64]) -> Result<Vec<f64>> {
        self.convert(values, true)
    }

    /// Sums over the features, or their Gram matrix, as those over the directions.
    pub(super) fn reduce(&self, values: &[f64]) -> Result<Vec<f64>> {
        self.convert(values, false)
    }
}

/// A penalty, and weights on the features of a term.
type Direction = (f64, Vec<f64>);

/// The centred indicator of every level but the commonest. A level without rows keeps the effect 0.
fn of_levels(shares: &[f64]) -> Vec<Direction> {
    let commonest = (0..shares.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b]));
    let indicator = |level: usize| {
        let (share, spread) = (shares[level], (shares[level] * (1.0 - shares[level])).sqrt());
        let weight = |other| if shares[other] > 0.0 { (f64::from(other == level) - share) / spread } else { 0.0 };
        (0.0, (0..shares.len()).map(weight).collect())
    };
    (0..shares.len()).filter(|&level| shares[level] > 0.0 && Some(level) != commonest).map(indicator).collect()
}

/// Each spline is held as its weights on the B-splines, and then the residuals of the penalty's equations.
fn of_smooth(term: &Term, product: &dyn Fn(usize, usize) -> f64) -> Result<Vec<Direction>> {
    let count = term.features;
    let mut splines = natural_splines(term)?;
    let gram_times = |spline: &[f64]| -> Vec<f64> {
        let band = |i: usize| i.saturating_sub(WIDTH - 1)..count.min(i + WIDTH);
        // The extra on the diagonal keeps lengths positive where the data barely tell the B-splines apart.
        let entry = |i| band(i).map(|j| product(i, j) * spline[j]).sum::<f64>() + 1e-13 * product(i, i) * spline[i];
        (0..count).map(entry).collect()
    };
    let mut duals: Vec<Vec<f64>> = Vec::with_capacity(splines.len());
    for at in 0..splines.len() {
        let (earlier, [spline, ..]) = splines.split_at_mut(at) else { break };
        vectorized(
            #[inline(always)]
            || {
                // Twice is enough for Gram–Schmidt to be orthogonal to rounding.
                for (other, dual) in earlier.iter().zip(&duals).chain(earlier.iter().zip(&duals)) {
                    let overlap = inner(spline, dual);
                    subtract_multiple(spline, overlap, other);
                }
            },
        );
        let length = inner(spline, &gram_times(spline)).sqrt();
        spline.iter_mut().for_each(|value| *value /= length);
        duals.push(gram_times(spline));
    }
    diagonalize_penalty(&mut splines[2..], count)?;
    let split = |spline: &Vec<f64>| (inner(&spline[count..], &spline[count..]), spline[..count].to_vec());
    let mut directions: Vec<Direction> = splines[1..].iter().map(split).collect();
    directions.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(directions)
}

/// The constant, the line, and a local spline at each interior knot: together they span the natural splines.
fn natural_splines(term: &Term) -> Result<Vec<Vec<f64>>> {
    let (knots, count) = (&term.knots, term.features);
    let (basis, last) = (Basis::cubic(knots), knots.len() - 1);
    let penalty = Knots::new(knots).penalty()?;
    let knot = |j: usize| (knots[j.saturating_sub(2).min(last)] - knots[last / 2]) * basis.scale;
    let straight = |weight: &dyn Fn(usize) -> f64| (0..count).map(weight).chain(knots.iter().map(|_| 0.0)).collect();
    let mut splines = vec![straight(&|_| 1.0), straight(&|j| knot(j) + knot(j + 1) + knot(j + 2))];
    let (low, high) = (basis.taylor::<WIDTH>(0, knots[0])[2], basis.taylor::<WIDTH>(last - 1, knots[last])[2]);
    for j in 2..count - 2 {
        // The outermost B-splines cancel the second derivative at the bounds.
        let mut spline: Vec<f64> = (0..count).map(|other| f64::from(other == j)).collect();
        spline[0] = -spline[2] * low[2] / low[0];
        spline[count - 1] = -spline[count - 3] * high[1] / high[3];
        let bends: Vec<f64> =
            (0..=last).map(|k| penalty[k].weight.sqrt() * inner(&penalty[k].values, &spline[k..])).collect();
        splines.push([spline, bends].concat());
    }
    Ok(splines)
}

/// Rotates pairs of splines until their penalty residuals, from `start` on, are orthogonal (one-sided Jacobi).
/// Unlike a general SVD, this keeps small penalties accurate beside the huge ones that uneven knots give.
fn diagonalize_penalty(splines: &mut [Vec<f64>], start: usize) -> Result<()> {
    const MOST_SWEEPS: usize = 40;
    for _ in 0..MOST_SWEEPS {
        progress::checkpoint()?;
        let mut squares: Vec<f64> = splines.iter().map(|spline| inner(&spline[start..], &spline[start..])).collect();
        let mut largest: f64 = 0.0;
        for j in 1..splines.len() {
            let (earlier, [b, ..]) = splines.split_at_mut(j) else { break };
            for (i, a) in earlier.iter_mut().enumerate() {
                let overlap = inner(&a[start..], &b[start..]);
                let correlation = (overlap / squares[i]) * (overlap / squares[j]);
                largest = largest.max(correlation);
                if correlation > 1e-26 {
                    let ratio = (squares[j] - squares[i]) / (2.0 * overlap);
                    let tangent = (ratio.abs() + (1.0 + ratio * ratio).sqrt()).recip().copysign(ratio);
                    let cosine = (1.0 + tangent * tangent).sqrt().recip();
                    for (a, b) in a.iter_mut().zip(b.iter_mut()) {
                        (*a, *b) = (cosine * (*a - tangent * *b), cosine * (*b + tangent * *a));
                    }
                    (squares[i], squares[j]) = (squares[i] - tangent * overlap, squares[j] + tangent * overlap);
                }
            }
        }
        // Convergence is quadratic, so the sweep just made has left only rounding.
        if largest < 1e-12 {
            break;
        }
    }
    Ok(())
}

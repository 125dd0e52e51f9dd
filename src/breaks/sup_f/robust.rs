//! Wald statistics that allow for autocorrelated and heteroskedastic errors.

use ndarray::{Array1, Array2};

use crate::breaks::fit::Fit;
use crate::breaks::long_run::{EIGENVALUE_TOLERANCE, long_run_covariance, products};
use crate::breaks::sample::Sample;
use crate::numeric::eigen::SymmetricEigen;
use crate::numeric::sum::dot;
use crate::runtime::{Result, parallel, progress};

/// The candidates that one thread takes at a time.
const BLOCK: usize = 256;

/// (G − G²)^(−1/2), which standardises the partial sums of scores whose rows hold the share G of the information.
pub(super) fn standardiser(gram: &Array2<f64>) -> SymmetricEigen {
    let mut eigen = SymmetricEigen::of(gram);
    eigen.values.mapv_inplace(|share| share * (1.0 - share));
    eigen.map(EIGENVALUE_TOLERANCE, |variance| 1.0 / variance.sqrt())
}

/// Writes zᵀΩ⁻¹z for each candidate from `first`. Here z is the standardised partial sum of the scores without
/// a break, and Ω the long-run covariance of the scores of the `regimes` of the best one.
pub(super) fn overwrite_path(
    sample: &Sample,
    whole: &Fit,
    regimes: &[Fit],
    first: usize,
    path: &mut [f64],
) -> Result<()> {
    let (n, k, basis) = (sample.rows(), sample.k(), whole.basis(sample)?);
    let split_residuals = [regimes[0].residuals(sample)?, regimes[1].residuals(sample)?].concat();
    let covariance = long_run_covariance(&basis, &split_residuals)? * (n as f64 / (n - 2 * k) as f64);
    let precision = SymmetricEigen::of(&covariance).map(EIGENVALUE_TOLERANCE, f64::recip).matrix();
    let residuals = whole.residuals(sample)?;
    let columns: Vec<&[f64]> = basis.as_slice().expect("a new matrix is contiguous").chunks(n).collect();
    let (mut gram, mut score, mut reached) = (Array2::zeros((k, k)), Array1::zeros(k), 0);
    let mut beginnings = Vec::new();
    for start in (first..first + path.len()).step_by(BLOCK) {
        progress::checkpoint()?;
        gram += &products(&basis, reached..start, 0);
        score += &Array1::from_shape_fn(k, |j| dot(&columns[j][reached..start], &residuals[reached..start]));
        beginnings.push((start, gram.clone(), score.clone()));
        reached = start;
    }
    let cost = BLOCK * (100 + 15 * k * k * k);
    parallel::for_each(path.chunks_mut(BLOCK).zip(beginnings), cost, |(path, (start, mut gram, mut score))| {
        let mut standardised = vec![0.0; k];
        for (wald, t) in path.iter_mut().zip(start..) {
            let SymmetricEigen { values, vectors } = standardiser(&gram);
            standardised.fill(0.0);
            for (i, value) in values.iter().enumerate() {
                let along = value * (0..k).map(|j| vectors[[i, j]] * score[j]).sum::<f64>();
                (0..k).for_each(|j| standardised[j] += along * vectors[[i, j]]);
            }
            *wald = 0.0;
            for i in 0..k {
                score[i] += columns[i][t] * residuals[t];
                for j in 0..k {
                    *wald += standardised[i] * precision[[i, j]] * standardised[j];
                    gram[[i, j]] += columns[i][t] * columns[j][t];
                }
            }
            *wald = wald.max(0.0);
            if k > 16 {
                progress::checkpoint()?;
            }
        }
        Ok(())
    })
}

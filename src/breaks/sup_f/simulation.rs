//! The null distribution of the average and the exponential statistic, for the regressors at hand.

use ndarray::{Array1, Array2};
use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};

use super::SupFKind;
use super::robust::standardiser;
use crate::breaks::long_run::{EIGENVALUE_TOLERANCE, products};
use crate::numeric::eigen::SymmetricEigen;
use crate::numeric::random::{Stream, Streams};
use crate::numeric::simd::vectorized;
use crate::runtime::{Result, invalid, memory, parallel, progress};

const PATHS: usize = 9_999;
const MOST_CANDIDATES: usize = 200;
/// Fixed, so that the same data always get the same p-value.
const SEED: u64 = 1994;
/// The paths that are drawn side by side.
const LANES: usize = 16;

type Lanes = [f64; LANES];

/// The rows between two candidates.
struct Block {
    /// The root of the covariance of their sum of scores.
    root: Array2<f64>,
    /// With S the sum up to the block's end and Sₙ that of all rows, W is |`own`·S + `whole`·Sₙ|²/σ².
    own: Array2<f64>,
    whole: Array2<f64>,
}

/// The statistics of simulated paths, for an orthonormal `basis` of the design and regimes of at least `h` rows.
pub(super) fn null_distribution(basis: Array2<f64>, h: usize, kind: SupFKind) -> Result<Vec<f64>> {
    let ((k, n), streams) = (basis.dim(), Streams::new(Some(SEED))?);
    let blocks = blocks(&canonical(&basis, streams.branch(0).stream(0)), h)?;
    let (candidates, degrees) = (blocks.len() - 1, (n - 2 * k) as f64);
    let chi_squared = ChiSquared::new(degrees).map_err(|error| invalid!("{error}"))?;
    let mut null = memory::zeros(PATHS)?;
    let scratch = || {
        Ok((memory::zeros::<Lanes>(k * (blocks.len() + 1))?, vec![[0.0; LANES]; k], memory::zeros(LANES * candidates)?))
    };
    let cost = LANES * candidates * k * (3 + k / 4);
    parallel::for_each_with(null.chunks_mut(LANES).enumerate(), cost, scratch, |(sums, work, paths), (group, out)| {
        let mut stream = streams.stream(group);
        let precisions: Lanes = std::array::from_fn(|_| degrees / stream.sample(chi_squared));
        vectorized(
            #[inline(always)]
            || {
                for (at, block) in blocks.iter().enumerate() {
                    work.as_flattened_mut().fill_with(|| stream.sample(StandardNormal));
                    sums.copy_within(at * k..(at + 1) * k, (at + 1) * k);
                    add_product(&mut sums[(at + 1) * k..], &block.root, work);
                }
                for (at, block) in blocks[..candidates].iter().enumerate() {
                    work.fill([0.0; LANES]);
                    add_product(work, &block.own, &sums[(at + 1) * k..]);
                    add_product(work, &block.whole, &sums[blocks.len() * k..]);
                    for (lane, precision) in precisions.iter().enumerate() {
                        paths[lane * candidates + at] = precision * work.iter().map(|z| z[lane] * z[lane]).sum::<f64>();
                    }
                }
            },
        );
        out.iter_mut().zip(paths.chunks(candidates)).for_each(|(statistic, path)| *statistic = kind.statistic(path));
        Ok(())
    })?;
    Ok(null)
}

/// Turns the basis to face fixed random vectors. It then depends on the space that the regressors span and not on
/// how they are written, and so does the p-value.
fn canonical(basis: &Array2<f64>, mut stream: Stream) -> Array2<f64> {
    let (k, n) = basis.dim();
    let mut facing = Array2::zeros((k, k));
    for mut row in facing.rows_mut() {
        row.assign(&basis.dot(&Array1::from_shape_simple_fn(n, || stream.random::<f64>() - 0.5)));
    }
    let rotation =
        SymmetricEigen::of(&facing.dot(&facing.t())).map(0.0, |value| 1.0 / value.sqrt()).matrix().dot(&facing);
    rotation.dot(basis).as_standard_layout().into_owned()
}

/// The blocks that end at evenly spaced candidates, and the one after the last.
fn blocks(basis: &Array2<f64>, h: usize) -> Result<Vec<Block>> {
    let (k, n) = basis.dim();
    let gaps = (n - 2 * h).min(MOST_CANDIDATES - 1);
    let (mut gram, mut start) = (Array2::zeros((k, k)), 0);
    let ends = (0..=gaps).map(|at| h + (at * (n - 2 * h) + gaps / 2) / gaps).chain([n]);
    ends.map(|end| {
        progress::checkpoint()?;
        let covariance = products(basis, start..end, 0);
        gram += &covariance;
        start = end;
        let own = standardiser(&gram).matrix();
        let root = SymmetricEigen::of(&covariance).map(EIGENVALUE_TOLERANCE, f64::sqrt).matrix();
        Ok(Block { root, whole: -own.dot(&gram), own })
    })
    .collect()
}

/// Adds `matrix`·`vector` to the front of `out`, in every lane.
#[inline(always)]
fn add_product(out: &mut [Lanes], matrix: &Array2<f64>, vector: &[Lanes]) {
    let k = matrix.nrows();
    for (i, out) in out[..k].iter_mut().enumerate() {
        let mut total = *out;
        for (j, values) in vector[..k].iter().enumerate() {
            let weight = matrix[[i, j]];
            total.iter_mut().zip(values).for_each(|(total, value)| *total += weight * value);
        }
        *out = total;
    }
}

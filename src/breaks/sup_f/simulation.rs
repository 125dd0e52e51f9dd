//! The null distribution of the average and the exponential statistic, for the regressors at hand.

use ndarray::{Array1, Array2, Axis};
use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};

use super::SupFKind;
use super::robust::standardiser;
use crate::breaks::long_run::{EIGENVALUE_TOLERANCE, products};
use crate::numeric::eigen::SymmetricEigen;
use crate::numeric::random::{Stream, Streams};
use crate::numeric::simd::{greater, vectorized};
use crate::runtime::{Result, memory, parallel, progress};

const PATHS: usize = 9_999;
const MOST_CANDIDATES: usize = 200;
/// Fixed, so that the same data always get the same p-value.
const SEED: u64 = 1994;
/// The paths that are drawn side by side.
const LANES: usize = 16;

type Lanes = [f64; LANES];

/// The rows between two candidates. They enter a path only through Σ q·e, their sum of scores.
struct Block {
    /// That sum is this matrix times as many normal values as the block has rank.
    root: Array2<f64>,
    /// With S the sum up to the block's end and Sₙ that of all rows, a break there saves |`own`·S + `whole`·Sₙ|².
    own: Array2<f64>,
    whole: Array2<f64>,
}

/// The statistics of simulated paths, for an orthonormal `basis` of the design and regimes of at least `h` rows.
///
/// The paths have the exact law for normal errors: RSS₀ is made of the same draws, and a χ² for the other dimensions.
pub(super) fn null_distribution(basis: Array2<f64>, h: usize, kind: SupFKind) -> Result<Vec<f64>> {
    let ((k, n), streams) = (basis.dim(), Streams::new(Some(SEED))?);
    let blocks = blocks(&canonical(&basis, streams.branch(0).stream(0)), h)?;
    let (candidates, drawn) = (blocks.len() - 1, blocks.iter().map(|block| block.root.ncols()).sum());
    let unseen = ChiSquared::new(n.saturating_sub(drawn) as f64).ok();
    let mut null = memory::zeros(PATHS)?;
    let scratch =
        || Ok((memory::zeros::<Lanes>(drawn)?, memory::zeros(k * (candidates + 2))?, memory::zeros(candidates)?));
    let cost = LANES * (3 * drawn + candidates * (1 + k * k / 2));
    parallel::for_each_with(
        null.chunks_mut(LANES).enumerate(),
        cost,
        scratch,
        |(draws, sums, paths), (group, out)| {
            let mut stream = streams.stream(group);
            draws.as_flattened_mut().fill_with(|| stream.sample(StandardNormal));
            let unseen = std::array::from_fn(|_| unseen.map_or(0.0, |law| stream.sample(law)));
            vectorized(
                #[inline(always)]
                || wald_paths(&blocks, (draws, unseen), (n - 2 * k) as f64, sums, paths),
            );
            out.copy_from_slice(&kind.statistics(paths)[..out.len()]);
            Ok(())
        },
    )?;
    Ok(null)
}

/// Writes W at each candidate, from the normal `draws` and the squares of the errors that they leave `unseen`.
#[inline(always)]
fn wald_paths(
    blocks: &[Block],
    (draws, unseen): (&[Lanes], Lanes),
    degrees: f64,
    sums: &mut [Lanes],
    paths: &mut [Lanes],
) {
    let (k, mut unused) = (blocks[0].root.nrows(), draws);
    for (at, block) in blocks.iter().enumerate() {
        for i in 0..k {
            sums[(at + 1) * k + i] = add_row(sums[at * k + i], &block.root, i, unused);
        }
        unused = &unused[block.root.ncols()..];
    }
    let whole = &sums[blocks.len() * k..];
    let (mut rss, mut explained) = (unseen, [0.0; LANES]);
    draws.iter().for_each(|draw| add_squares(&mut rss, draw));
    whole.iter().for_each(|sum| add_squares(&mut explained, sum));
    for (at, (block, wald)) in blocks.iter().zip(paths).enumerate() {
        let mut saved = [0.0; LANES];
        for i in 0..k {
            let own = add_row([0.0; LANES], &block.own, i, &sums[(at + 1) * k..]);
            add_squares(&mut saved, &add_row(own, &block.whole, i, whole));
        }
        for lane in 0..LANES {
            wald[lane] = degrees * saved[lane] / greater(rss[lane] - explained[lane] - saved[lane], f64::EPSILON);
        }
    }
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
        let eigen = SymmetricEigen::of(&covariance).map(EIGENVALUE_TOLERANCE, f64::sqrt);
        let ranked: Vec<usize> = (0..k).filter(|&at| eigen.values[at] > 0.0).collect();
        let root = (&eigen.vectors.t() * &eigen.values).select(Axis(1), &ranked);
        Ok(Block { root, whole: -own.dot(&gram), own })
    })
    .collect()
}

/// `total` plus row `i` of `matrix` times the front of `vector`, in every lane.
#[inline(always)]
fn add_row(mut total: Lanes, matrix: &Array2<f64>, i: usize, vector: &[Lanes]) -> Lanes {
    for (j, values) in vector[..matrix.ncols()].iter().enumerate() {
        let weight = matrix[[i, j]];
        total.iter_mut().zip(values).for_each(|(total, value)| *total += weight * value);
    }
    total
}

#[inline(always)]
fn add_squares(total: &mut Lanes, values: &Lanes) {
    total.iter_mut().zip(values).for_each(|(total, value)| *total += value * value);
}

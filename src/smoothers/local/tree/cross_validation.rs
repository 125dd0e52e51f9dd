//! The alpha with the least error on held-out rows.

use super::TreeOptions;
use super::grow::{Limits, Sample};
use super::nodes::stands;
use crate::numeric::holdout::Folds;
use crate::numeric::random::{Streams, shuffle};
use crate::runtime::{Result, memory, parallel};

/// Tries the geometric means of neighbouring alphas on the full tree's `path`, and the last. Ties go to the larger.
pub(super) fn best_alpha(sample: &Sample, limits: Limits, path: &[f64], options: &TreeOptions) -> Result<f64> {
    let between = path.windows(2).map(|pair| pair[0].sqrt() * pair[1].sqrt());
    let candidates: Vec<f64> = between.chain(path.last().copied()).collect();
    let mut line = memory::collect(0..sample.rows() as u32)?;
    shuffle(&mut Streams::new(options.seed)?.stream(0), &mut line);
    let folds = Folds::deal(&line, options.folds)?;
    // A split stands for the candidates before some place. The error that it saves is booked there.
    let mut savings = vec![0.0; candidates.len() + 1];
    let cost = 100 * sample.rows() * sample.x.len();
    for first in (0..folds.count).step_by(64).filter(|_| candidates.len() > 1) {
        let of_fold = |index| splits_of_fold(sample, limits, &folds, (first + index) as u32);
        for (limit, saved) in parallel::map(64.min(folds.count - first), cost, of_fold)?.into_iter().flatten() {
            savings[candidates.partition_point(|&alpha| stands(limit, alpha))] += saved;
        }
    }
    let (mut best, mut saved) = ((candidates.len() - 1, 0.0), 0.0);
    for place in (0..candidates.len() - 1).rev() {
        saved += savings[place + 1];
        if saved > best.1 {
            best = (place, saved);
        }
    }
    Ok(candidates[best.0])
}

/// For each split of the tree grown without a fold: its limit, and the squared error that it saves in the fold.
fn splits_of_fold(sample: &Sample, limits: Limits, folds: &Folds, fold: u32) -> Result<Vec<(f64, f64)>> {
    let tree = sample.grow(limits, 0.0, Some((folds, fold)))?;
    let (router, responses) = (tree.router(&sample.x), tree.responses());
    let mut saved = vec![0.0; tree.nodes.len()];
    for row in (0..sample.rows()).filter(|&row| folds.of_row[row] == fold) {
        let squares = |node: usize| -> f64 {
            let pairs = sample.y.iter().zip(&tree.means[node * responses..]);
            pairs.map(|(y, mean)| (y[row] - mean).powi(2)).sum()
        };
        let (mut node, mut error) = (0, squares(0));
        while tree.nodes[node].split.is_some() {
            let child = router.step(node, row);
            let left_over = squares(child);
            saved[node] += error - left_over;
            (node, error) = (child, left_over);
        }
    }
    Ok(tree.limits().into_iter().zip(saved).filter(|&(_, saved)| saved != 0.0).collect())
}

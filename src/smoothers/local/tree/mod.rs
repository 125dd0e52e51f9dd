//! Regression trees: CART with cost-complexity pruning (Breiman, Friedman, Olshen and Stone 1984).

mod cross_validation;
mod grow;
mod nodes;

use std::borrow::Cow;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use self::grow::{Limits, Sample};
use self::nodes::Tree;
use crate::runtime::{Columns, Lazy, Result, Stored, Table, check, memory, parallel};
use crate::smoothers::{Smoother, Training};

/// The options of [`regression_tree`].
#[derive(Debug, Clone, Copy)]
pub struct TreeOptions {
    /// The price of a leaf, in units of RSS/n. By default, the one with the least error in cross-validation.
    pub alpha: Option<f64>,
    /// The fewest rows in a leaf: 5 by default.
    pub min_size: usize,
    /// The most splits on the way to a leaf.
    pub max_depth: Option<usize>,
    /// The number of folds: 10 by default.
    pub folds: usize,
    /// The seed that shuffles the rows into folds: 0 by default.
    pub seed: Option<u64>,
}

impl Default for TreeOptions {
    fn default() -> Self {
        Self { alpha: None, min_size: 5, max_depth: None, folds: 10, seed: Some(0) }
    }
}

/// Splits the rows again and again where the squared error falls most, then prunes the tree.
///
/// y may have several columns, whose squared errors are averaged. Fits then come row after row. After one sort of
/// each column, a level of the tree costs O(n·columns).
pub fn regression_tree<'a>(
    x: impl Into<Table<'a>>,
    y: impl Into<Table<'a>>,
    options: &TreeOptions,
) -> Result<TreeModel> {
    TreeModel::fit(x.into(), y.into(), options)
}

/// A fitted regression tree.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TreeModel {
    training: Training,
    limits: Limits,
    alpha: f64,
    tree: Tree,
    /// The alphas of the full tree, in standard units.
    #[serde(skip)]
    path: Lazy<Vec<f64>>,
    #[serde(skip)]
    fitted: Lazy<Vec<f64>>,
}

impl Stored for TreeModel {
    const KIND: &'static str = "TreeModel";
}

/// The nodes of a tree. The root is the first, and a node's left branch comes straight after it.
#[derive(Debug, Clone, PartialEq)]
pub struct TreeNodes {
    /// The column that a node splits, or −1 for a leaf.
    pub column: Vec<i64>,
    /// Rows with a value up to this go left. It is NaN for a leaf.
    pub threshold: Vec<f64>,
    /// The left child, or −1.
    pub left: Vec<i64>,
    /// The right child, or −1.
    pub right: Vec<i64>,
    /// The number of training rows.
    pub rows: Vec<usize>,
    /// Their mean, with a column for each response.
    pub mean: Array2<f64>,
}

impl TreeModel {
    fn fit(x: Table, y: Table, options: &TreeOptions) -> Result<Self> {
        options.alpha.map_or(Ok(()), |alpha| check::non_negative("alpha", alpha))?;
        check::at_least("min_size", options.min_size, 1)?;
        check::at_least("folds", options.folds, 2)?;
        let training = Training::with_responses(x, y, 2)?;
        let limits = Limits { min_size: options.min_size, max_depth: options.max_depth.unwrap_or(usize::MAX) };
        let (sample, units) = (Sample::new(&training)?, training.units);
        let (alpha, tree, path) = match options.alpha {
            Some(alpha) => {
                let standard = alpha * units.factor * units.factor;
                (alpha, sample.grow(limits, standard, None)?.pruned(standard), Lazy::default())
            }
            None => {
                let full = sample.grow(limits, 0.0, None)?;
                let path = full.pruning_path();
                let standard = cross_validation::best_alpha(&sample, limits, &path, options)?;
                (units.restore_square(standard), full.pruned(standard), path.into())
            }
        };
        Ok(Self { training, limits, alpha, tree, path, fitted: Lazy::default() })
    }

    /// The price of a leaf, given or chosen.
    pub fn alpha(&self) -> f64 {
        self.alpha
    }

    /// The number of leaves.
    pub fn n_leaves(&self) -> usize {
        self.tree.nodes.len().div_ceil(2)
    }

    /// Each column's share of the fall in error: all 0 if there is no split.
    pub fn importances(&self) -> Vec<f64> {
        let mut gains = vec![0.0; self.training.columns.len()];
        self.tree.nodes.iter().filter_map(|node| node.split).for_each(|split| gains[split.column] += split.gain);
        let total: f64 = gains.iter().sum();
        gains.iter().map(|gain| if total > 0.0 { gain / total } else { 0.0 }).collect()
    }

    /// The increasing alphas, from 0, at which the full tree loses its weakest links.
    pub fn pruning_alphas(&self) -> Result<Vec<f64>> {
        let path = self.path.get(|| Ok(Sample::new(&self.training)?.grow(self.limits, 0.0, None)?.pruning_path()))?;
        memory::collect(path.iter().map(|&alpha| self.training.units.restore_square(alpha)))
    }

    /// The tree as a table.
    pub fn nodes(&self) -> Result<TreeNodes> {
        let nodes = &self.tree.nodes;
        let index = |of: fn(usize, nodes::Split) -> usize| {
            (0..nodes.len()).map(|at| nodes[at].split.map_or(-1, |split| of(at, split) as i64)).collect()
        };
        let mut mean = memory::matrix(nodes.len(), self.tree.responses())?;
        mean.iter_mut().zip(&self.tree.means).for_each(|(cell, &value)| *cell = self.training.units.restore(value));
        Ok(TreeNodes {
            column: index(|_, split| split.column),
            threshold: nodes.iter().map(|node| node.split.map_or(f64::NAN, |split| split.threshold)).collect(),
            left: index(|at, _| at + 1),
            right: index(|_, split| split.right),
            rows: nodes.iter().map(|node| node.rows).collect(),
            mean,
        })
    }
}

impl Smoother for TreeModel {
    fn training(&self) -> &Training {
        &self.training
    }

    fn evaluate(&self, x: &Columns) -> Result<Vec<f64>> {
        const BLOCK: usize = 512;
        let (responses, router) = (self.tree.responses(), self.tree.router(x));
        let mut fits = memory::zeros(memory::elements::<f64>(&[x[0].len(), responses])?)?;
        parallel::for_each(fits.chunks_mut(BLOCK * responses).enumerate(), BLOCK * 20, |(block, fits)| {
            let leaves = router.leaves(block * BLOCK..block * BLOCK + fits.len() / responses);
            for (fit, leaf) in fits.chunks_mut(responses).zip(leaves) {
                fit.iter_mut()
                    .zip(self.tree.mean(leaf))
                    .for_each(|(fit, &mean)| *fit = self.training.units.restore(mean));
            }
            Ok(())
        })?;
        Ok(fits)
    }

    fn fitted(&self) -> Result<Cow<'_, [f64]>> {
        Ok(self.fitted.get(|| self.evaluate(&self.training.x()))?.into())
    }

    /// The number of means that are estimated: the leaves times the responses.
    fn edf(&self) -> Result<f64> {
        Ok((self.n_leaves() * self.tree.responses()) as f64)
    }
}

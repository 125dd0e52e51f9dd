//! A grown tree: its nodes, its pruning, and the way of a row through it.

use std::collections::BinaryHeap;
use std::hint::select_unpredictable;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::numeric::sort::sort;
use crate::runtime::Columns;

/// Alphas this close, relatively, differ only by rounding.
const SAME_ALPHA: f64 = 1e-10;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Split {
    pub(super) column: usize,
    pub(super) threshold: f64,
    /// The fall in the tree's mean squared error, in standard units.
    pub(super) gain: f64,
    /// The right child. The left one is the next node.
    pub(super) right: usize,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Node {
    pub(super) rows: usize,
    pub(super) split: Option<Split>,
}

/// Nodes in preorder, with the mean of each response in standard units.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Tree {
    pub(super) nodes: Vec<Node>,
    pub(super) means: Vec<f64>,
}

/// Whether a split that is lost at `limit` stands at this `alpha`.
pub(super) fn stands(limit: f64, alpha: f64) -> bool {
    limit > alpha * (1.0 + SAME_ALPHA)
}

impl Tree {
    pub(super) fn responses(&self) -> usize {
        self.means.len() / self.nodes.len()
    }

    pub(super) fn mean(&self, node: usize) -> &[f64] {
        let responses = self.responses();
        &self.means[node * responses..][..responses]
    }

    /// Points each split at its right child, which in preorder follows the last leaf of its left branch.
    pub(super) fn linked(mut self) -> Self {
        let mut waiting = Vec::new();
        for at in 0..self.nodes.len() {
            if self.nodes[at].split.is_some() {
                waiting.push(at);
            } else if let Some(split) = waiting.pop().and_then(|parent| self.nodes[parent].split.as_mut()) {
                split.right = at + 1;
            }
        }
        self
    }

    /// The alpha at which each node stops being split: 0 for a leaf.
    ///
    /// A branch is a heap of groups of splits that go together. A split takes in the groups below it that would
    /// outlast it, and its alpha is then the group's mean gain.
    pub(super) fn limits(&self) -> Vec<f64> {
        let mut limits = vec![0.0; self.nodes.len()];
        let mut branches: Vec<BinaryHeap<(u64, u64)>> = Vec::new();
        for (node, limit) in self.nodes.iter().zip(&mut limits).rev() {
            let mut groups = BinaryHeap::new();
            if let Some(split) = node.split {
                branches.drain(branches.len() - 2..).for_each(|mut branch| groups.append(&mut branch));
                let (mut gain, mut splits) = (split.gain, 1);
                // Positive floats are ordered as their bits are.
                while let Some(&(alpha, count)) =
                    groups.peek().filter(|top| f64::from_bits(top.0) > gain / splits as f64)
                {
                    (gain, splits) = (gain + f64::from_bits(alpha) * count as f64, splits + count);
                    groups.pop();
                }
                *limit = gain / splits as f64;
                groups.push((limit.to_bits(), splits));
            }
            branches.push(groups);
        }
        for (at, node) in self.nodes.iter().enumerate() {
            for child in node.split.iter().flat_map(|split| [at + 1, split.right]) {
                limits[child] = limits[child].min(limits[at]);
            }
        }
        limits
    }

    /// The distinct limits in ascending order, from 0.
    pub(super) fn pruning_path(&self) -> Vec<f64> {
        let mut path = self.limits();
        sort(&mut path);
        path.dedup_by(|next, kept| !stands(*next, *kept));
        path
    }

    /// The smallest subtree with the least mean squared error plus `alpha` times its leaves.
    pub(super) fn pruned(&self, alpha: f64) -> Self {
        let (limits, mut pruned, mut pending) = (self.limits(), Self::default(), vec![0]);
        while let Some(at) = pending.pop() {
            let split = self.nodes[at].split.filter(|_| stands(limits[at], alpha));
            pending.extend(split.iter().flat_map(|split| [split.right, at + 1]));
            pruned.nodes.push(Node { split, ..self.nodes[at] });
            pruned.means.extend(self.mean(at));
        }
        pruned.linked()
    }

    pub(super) fn router<'a>(&self, x: &'a Columns) -> Router<'a> {
        let fork = |(at, node): (usize, &Node)| match node.split {
            Some(split) => Fork { values: &x[split.column], threshold: split.threshold, right: split.right },
            None => Fork { values: &x[0], threshold: f64::NEG_INFINITY, right: at },
        };
        Router(self.nodes.iter().enumerate().map(fork).collect())
    }
}

/// A node that a row can pass without a branch: at a leaf it goes right, back to the leaf.
struct Fork<'a> {
    values: &'a [f64],
    threshold: f64,
    right: usize,
}

/// A tree bound to the columns of some rows.
pub(super) struct Router<'a>(Vec<Fork<'a>>);

impl Router<'_> {
    /// The child of a node that a row goes to, or the node itself if it is a leaf.
    #[inline(always)]
    pub(super) fn step(&self, node: usize, row: usize) -> usize {
        let fork = &self.0[node];
        select_unpredictable(fork.values[row] <= fork.threshold, node + 1, fork.right)
    }

    /// The leaf of each row. They go down together, level by level, so that their loads overlap.
    #[inline(never)]
    pub(super) fn leaves(&self, rows: Range<usize>) -> Vec<usize> {
        let mut nodes = vec![0; rows.len()];
        let mut moving: Vec<usize> = (0..rows.len()).collect();
        while !moving.is_empty() {
            let mut kept = 0;
            for place in 0..moving.len() {
                let index = moving[place];
                let next = self.step(nodes[index], rows.start + index);
                moving[kept] = index;
                kept += usize::from(next != nodes[index]);
                nodes[index] = next;
            }
            moving.truncate(kept);
        }
        nodes
    }
}

//! Timings of the crate from Rust, a module a family: `cargo bench -- moments`.

mod bootstrap;
mod breaks;
mod comparison;
mod dependence;
mod derivatives;
mod dynamics;
mod ensembles;
mod forecast;
mod local_smoothers;
mod moments;
mod regression;
mod series;
mod smoothers;
mod surrogates;

use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};

fn main() {
    divan::main();
}

/// Standard normal values from a seed.
fn normal(count: usize, seed: u64) -> Vec<f64> {
    StandardNormal.sample_iter(rand_pcg::Pcg64Mcg::seed_from_u64(seed)).take(count).collect()
}

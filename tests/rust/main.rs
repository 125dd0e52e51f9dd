//! Tests of the crate's public interface: a module a family, in one binary to keep linking short.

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

use proptest::test_runner::{Config, RngSeed};

/// Few cases from a fixed seed, so that the laws run quickly and alike everywhere.
fn seeded() -> Config {
    Config { cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

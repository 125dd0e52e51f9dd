//! The kernels that should run at the speed of memory, beside a yardstick. All read the same number of bytes.

use divan::{Bencher, black_box};
use nns_rs::moments;

use crate::case::{default, keep, time};
use crate::data::Data;

const SIZES: [usize; 3] = [1_000, 100_000, 10_000_000];

/// The yardstick: a plain vectorised sum, on one thread.
#[divan::bench(args = SIZES)]
fn plain_sum(bencher: Bencher, n: usize) {
    let x = Data::new(n).x();
    bencher.bench(|| {
        pulp::Arch::new().dispatch(|| {
            let (chunks, rest) = black_box(&x).as_chunks::<32>();
            let lanes = chunks.iter().fold([0.0; 32], |lanes, chunk| std::array::from_fn(|i| lanes[i] + chunk[i]));
            lanes.iter().chain(rest).sum::<f64>()
        })
    });
}

#[divan::bench(args = SIZES)]
fn lpm(bencher: Bencher, n: usize) {
    let x = Data::new(n).x();
    time(bencher, &|| moments::lpm(2.0, 0.0, &x).map(keep));
}

#[divan::bench(args = SIZES)]
fn upm(bencher: Bencher, n: usize) {
    let x = Data::new(n).x();
    time(bencher, &|| moments::upm(2.0, 0.0, &x).map(keep));
}

#[divan::bench(args = SIZES)]
fn co_lpm(bencher: Bencher, n: usize) {
    let half = Data::new(n / 2);
    let (x, y) = (half.x(), half.sample(1));
    time(bencher, &|| moments::co_lpm(1.0, 0.0, 0.0, &x, &y).map(keep));
}

#[divan::bench(args = SIZES)]
fn four_moments(bencher: Bencher, n: usize) {
    let x = Data::new(n).x();
    time(bencher, &|| moments::moments(&x, &default()).map(keep));
}

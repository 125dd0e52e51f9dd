use divan::Bencher;
use nns_rs::moments::{self, Target};
use nns_rs::ndarray::Array2;

use crate::normal;

const SIZES: [usize; 3] = [1_000, 100_000, 10_000_000];

/// The yardstick of the streaming kernels: a plain vectorised sum over the same bytes, on one thread.
#[divan::bench(args = SIZES)]
fn plain_sum(bencher: Bencher, n: usize) {
    let x = normal(n, 1);
    bencher.bench(|| {
        pulp::Arch::new().dispatch(|| {
            let (chunks, rest) = divan::black_box(&x).as_chunks::<32>();
            let lanes = chunks.iter().fold([0.0; 32], |lanes, chunk| std::array::from_fn(|i| lanes[i] + chunk[i]));
            lanes.iter().chain(rest).sum::<f64>()
        })
    });
}

#[divan::bench(args = SIZES)]
fn lpm(bencher: Bencher, n: usize) {
    let x = normal(n, 1);
    bencher.bench(|| moments::lpm(2.0, 0.0, &x));
}

/// Two columns of half the length, so that it reads as many bytes as the others.
#[divan::bench(args = SIZES)]
fn co_lpm(bencher: Bencher, n: usize) {
    let (x, y) = (normal(n / 2, 1), normal(n / 2, 2));
    bencher.bench(|| moments::co_lpm(1.0, 0.0, 0.0, &x, &y));
}

#[divan::bench(args = SIZES)]
fn four_moments(bencher: Bencher, n: usize) {
    let x = normal(n, 1);
    bencher.bench(|| moments::moments(&x, &Default::default()));
}

#[divan::bench(args = [1_000, 1_000_000])]
fn gravity(bencher: Bencher, n: usize) {
    let x = normal(n, 1);
    bencher.bench(|| moments::gravity(&x, &Default::default()));
}

#[divan::bench]
fn pm_matrix(bencher: Bencher) {
    let x = Array2::from_shape_vec((2_520, 100), normal(252_000, 1)).expect("the shape fits");
    bencher.bench(|| moments::pm_matrix(1.0, Target::Mean, &x, &Default::default()));
}

use divan::Bencher;
use nns_rs::series::{self, EntropyOptions, Reading, Window};

use crate::normal;

#[divan::bench(args = [500, 1_000_000])]
fn acf(bencher: Bencher, n: usize) {
    let x = normal(n, 1);
    bencher.bench(|| series::acf(&x, &Default::default()));
}

#[divan::bench(args = [1_000, 1_000_000])]
fn moving_average(bencher: Bencher, n: usize) {
    let x = normal(n, 1);
    bencher.bench(|| series::moving_average(&x, Window::Equal(100), &Default::default()));
}

#[divan::bench(args = [1_000, 1_000_000])]
fn periodogram(bencher: Bencher, n: usize) {
    let x = normal(n, 1);
    bencher.bench(|| series::periodogram(&x, &Default::default()));
}

#[divan::bench(args = [500, 100_000])]
fn autoregression(bencher: Bencher, n: usize) {
    let x = normal(n, 1);
    bencher.bench(|| series::autoregression(&x, &Default::default()));
}

#[divan::bench(args = [1_000, 100_000])]
fn kl_divergence(bencher: Bencher, n: usize) {
    let (p, q) = (normal(n, 1), normal(n, 2));
    bencher
        .bench(|| series::kl_divergence(&p, &q, &EntropyOptions { kind: Reading::Continuous, ..Default::default() }));
}

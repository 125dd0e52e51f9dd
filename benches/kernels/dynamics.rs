use divan::Bencher;
use nns_rs::dynamics::{self, CorrelationOptions};

use crate::normal;

#[divan::bench(args = [1_000, 100_000])]
fn sample_entropy(bencher: Bencher, n: usize) {
    let x = normal(n, 1);
    bencher.bench(|| dynamics::sample_entropy(&x, &Default::default()));
}

#[divan::bench(args = [1_000, 100_000])]
fn prediction_error(bencher: Bencher, n: usize) {
    let x = normal(n, 1);
    bencher.bench(|| dynamics::prediction_error(&x, &Default::default()));
}

#[divan::bench(args = [500, 5_000])]
fn correlation_sum(bencher: Bencher, n: usize) {
    let (x, options) = (normal(n, 1), CorrelationOptions { dimension: Some(3), ..Default::default() });
    bencher.bench(|| dynamics::correlation_sum(&x, &options));
}

#[divan::bench(args = [500, 5_000])]
fn dvs(bencher: Bencher, n: usize) {
    let x = normal(n, 1);
    bencher.bench(|| dynamics::dvs(&x, &Default::default()));
}

use divan::Bencher;
use nns_rs::smoothers::{self, KernelOptions, Smoother};

use crate::normal;

fn noisy_sine(n: usize) -> (Vec<f64>, Vec<f64>) {
    let x = normal(n, 1);
    let y = x.iter().zip(normal(n, 2)).map(|(x, noise)| (2.0 * x).sin() + 0.3 * noise).collect();
    (x, y)
}

#[divan::bench(args = [1_000, 100_000])]
fn loess(bencher: Bencher, n: usize) {
    let (x, y) = noisy_sine(n);
    bencher.bench(|| smoothers::loess(&x, &y, &Default::default())?.r2());
}

#[divan::bench(args = [1_000, 100_000])]
fn kernel_regression(bencher: Bencher, n: usize) {
    let ((x, y), options) = (noisy_sine(n), KernelOptions { bandwidth: Some(vec![0.1]), ..Default::default() });
    bencher.bench(|| smoothers::kernel_regression(&x, &y, &options)?.r2());
}

#[divan::bench(args = [500, 10_000])]
fn gaussian_process(bencher: Bencher, n: usize) {
    let (x, y) = noisy_sine(n);
    bencher.bench(|| smoothers::gaussian_process(&x, &y, &Default::default())?.r2());
}

#[divan::bench(args = [500, 10_000])]
fn regression_tree(bencher: Bencher, n: usize) {
    let (x, y) = noisy_sine(n);
    bencher.bench(|| smoothers::regression_tree(&x, &y, &Default::default())?.r2());
}

#[divan::bench(args = [1_000, 1_000_000])]
fn kernel_density(bencher: Bencher, n: usize) {
    let x = normal(n, 1);
    bencher.bench(|| smoothers::kernel_density(&x, &Default::default())?.grid(512));
}

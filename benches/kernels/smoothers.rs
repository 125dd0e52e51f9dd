use divan::Bencher;
use nns_rs::ndarray::Array2;
use nns_rs::smoothers::{self, Smoother};

use crate::normal;

fn noisy_sine(x: &[f64]) -> Vec<f64> {
    x.iter().zip(normal(x.len(), 2)).map(|(x, noise)| (2.0 * x).sin() + 0.3 * noise).collect()
}

#[divan::bench(args = [1_000, 100_000])]
fn smoothing_spline(bencher: Bencher, n: usize) {
    let x = normal(n, 1);
    let y = noisy_sine(&x);
    bencher.bench(|| smoothers::smoothing_spline(&x, &y, &Default::default())?.r2());
}

#[divan::bench(args = [1_000, 100_000])]
fn regression_spline(bencher: Bencher, n: usize) {
    let x = normal(n, 1);
    let y = noisy_sine(&x);
    bencher.bench(|| smoothers::regression_spline(&x, &y, &Default::default())?.r2());
}

#[divan::bench(args = [2_000, 50_000])]
fn gam(bencher: Bencher, n: usize) {
    let x = Array2::from_shape_vec((n, 4), normal(4 * n, 1)).unwrap();
    let y = noisy_sine(&x.column(0).to_vec());
    bencher.bench(|| smoothers::gam(&x, &y, &Default::default())?.r2());
}

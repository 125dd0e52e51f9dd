use divan::Bencher;
use nns_rs::ndarray::Array2;
use nns_rs::regression;

use crate::normal;

/// A noisy sine of normal values.
fn pair(n: usize) -> (Vec<f64>, Vec<f64>) {
    let x = normal(n, 1);
    let y = x.iter().zip(normal(n, 2)).map(|(x, noise)| x.sin() + 0.3 * noise).collect();
    (x, y)
}

#[divan::bench(args = [1_000, 100_000])]
fn partition(bencher: Bencher, n: usize) {
    let (x, y) = pair(n);
    bencher.bench(|| regression::partition(&x, &y, &Default::default()));
}

#[divan::bench(args = [200, 200_000])]
fn curve_with_r2(bencher: Bencher, n: usize) {
    let (x, y) = pair(n);
    bencher.bench(|| regression::regression(&x, &y, &Default::default())?.r2());
}

#[divan::bench(args = [3_000])]
fn grid_with_r2(bencher: Bencher, n: usize) {
    let x = Array2::from_shape_vec((n, 4), normal(4 * n, 1)).expect("the shape fits");
    let y: Vec<f64> = x.outer_iter().map(|row| row[0] * row[1] + row[2]).collect();
    bencher.bench(|| regression::regression(&x, &y, &Default::default())?.r2());
}

use divan::Bencher;
use nns_rs::ensembles;
use nns_rs::ndarray::Array2;

use crate::normal;

/// Eight normal columns, and a noisy product of two of them.
fn sample(n: usize) -> (Array2<f64>, Vec<f64>) {
    let x = Array2::from_shape_vec((n, 8), normal(8 * n, 1)).unwrap();
    let y = x.rows().into_iter().zip(normal(n, 2)).map(|(row, noise)| row[0] * row[1] + 0.3 * noise).collect();
    (x, y)
}

#[divan::bench(args = [200, 4_000], sample_count = 10)]
fn stack(bencher: Bencher, n: usize) {
    let (x, y) = sample(n);
    bencher.bench(|| ensembles::stack(&x, &y, &Default::default()));
}

#[divan::bench(args = [200, 2_000], sample_count = 5)]
fn boost(bencher: Bencher, n: usize) {
    let (x, y) = sample(n);
    bencher.bench(|| ensembles::boost(&x, &y, &Default::default()));
}

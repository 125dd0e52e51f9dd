use divan::Bencher;
use nns_rs::dependence as family;
use nns_rs::ndarray::Array2;

use crate::normal;

fn table(rows: usize, columns: usize) -> Array2<f64> {
    Array2::from_shape_vec((rows, columns), normal(rows * columns, 1)).unwrap()
}

#[divan::bench(args = [300, 100_000])]
fn dependence(bencher: Bencher, n: usize) {
    let (x, y) = (normal(n, 1), normal(n, 2));
    bencher.bench(|| family::dependence(&x, &y, &Default::default()));
}

#[divan::bench]
fn dependence_matrix(bencher: Bencher) {
    let x = table(2_520, 30);
    bencher.bench(|| family::dependence_matrix(&x, &Default::default()));
}

#[divan::bench]
fn copula(bencher: Bencher) {
    let x = table(100_000, 10);
    bencher.bench(|| family::copula(&x, &Default::default()));
}

#[divan::bench]
fn causation(bencher: Bencher) {
    let (x, y) = (normal(5_000, 1), normal(5_000, 2));
    bencher.bench(|| family::causation(&x, &y, &Default::default()));
}

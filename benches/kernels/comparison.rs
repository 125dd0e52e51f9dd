use divan::Bencher;
use nns_rs::comparison::{self, AnovaOptions, DominanceOptions};
use nns_rs::ndarray::Array2;

use crate::normal;

fn table(rows: usize, columns: usize) -> Array2<f64> {
    Array2::from_shape_vec((rows, columns), normal(rows * columns, 1)).unwrap()
}

#[divan::bench(args = [100, 10_000])]
fn anova(bencher: Bencher, n: usize) {
    let groups = table(n, 2);
    bencher.bench(|| comparison::anova(&groups, &AnovaOptions { seed: Some(1), ..Default::default() }));
}

#[divan::bench(args = [1_000, 1_000_000])]
fn superiority(bencher: Bencher, n: usize) {
    let (x, y) = (normal(n, 1), normal(n, 2));
    bencher.bench(|| comparison::superiority(&x, &y, &Default::default()));
}

#[divan::bench(args = [1, 2, 3])]
fn efficient_set(bencher: Bencher, degree: usize) {
    let returns = table(252, 2000);
    bencher.bench(|| comparison::efficient_set(&returns, &DominanceOptions { degree, ..Default::default() }));
}

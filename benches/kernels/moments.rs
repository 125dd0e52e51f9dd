use divan::Bencher;
use nns_rs::moments;

use crate::normal;

#[divan::bench(args = [1_000, 1_000_000])]
fn gravity(bencher: Bencher, n: usize) {
    let x = normal(n, 1);
    bencher.bench(|| moments::gravity(&x, &Default::default()));
}

use divan::Bencher;
use nns_rs::forecast as family;

use crate::normal;

fn monthly(n: usize) -> Vec<f64> {
    normal(n, 1).iter().enumerate().map(|(t, noise)| 50.0 + (t % 12) as f64 + noise).collect()
}

#[divan::bench(args = [500, 50_000])]
fn seasonality(bencher: Bencher, n: usize) {
    let x = monthly(n);
    bencher.bench(|| family::seasonality(&x, &Default::default()));
}

#[divan::bench(args = [144, 14_400])]
fn arma(bencher: Bencher, n: usize) {
    let (x, options) = (monthly(n), family::ArmaOptions { periods: Some(vec![12]), ..Default::default() });
    bencher.bench(|| family::arma(&x, 24, &options));
}

#[divan::bench(args = [120, 100_000])]
fn auto_arma(bencher: Bencher, n: usize) {
    let x = monthly(n);
    bencher.bench(|| family::auto_arma(&x, 18, &Default::default()));
}

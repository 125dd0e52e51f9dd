use divan::Bencher;
use nns_rs::surrogates::{self, Method, SurrogateOptions, TestOptions};

use crate::normal;

#[divan::bench(args = [Method::Shuffle, Method::Ar, Method::Fourier, Method::Aaft, Method::Iaaft])]
fn a_hundred_of_a_thousand_values(bencher: Bencher, method: Method) {
    let (x, options) = (normal(1_000, 1), SurrogateOptions { method, count: 100, seed: Some(1), ..Default::default() });
    bencher.bench(|| surrogates::surrogates(&x, &options));
}

#[divan::bench(args = [200, 5_000])]
fn surrogate_test(bencher: Bencher, n: usize) {
    let surrogates = SurrogateOptions { count: 19, seed: Some(1), ..Default::default() };
    let (x, options) = (normal(n, 1), TestOptions { surrogates, ..Default::default() });
    bencher.bench(|| surrogates::surrogate_test(&x, &Default::default(), &options));
}

use std::hint::black_box;

use divan::Bencher;
use nns_rs::derivatives;
use nns_rs::ndarray::Array2;

use crate::normal;

#[divan::bench(args = [1_000, 10_000])]
fn partial_derivative(bencher: Bencher, n: usize) {
    let x = Array2::from_shape_vec((n, 3), normal(3 * n, 1)).expect("the shape fits");
    let y: Vec<f64> =
        x.outer_iter().zip(normal(n, 2)).map(|(row, noise)| row[0].sin() * row[1] + 0.1 * noise).collect();
    bencher.bench(|| derivatives::partial_derivative(&x, &y, &Default::default()));
}

#[divan::bench]
fn differentiate() -> nns_rs::Result<derivatives::Differentiation> {
    derivatives::differentiate(|x| Ok(x.sin()), black_box(1.0), &Default::default())
}

use std::hint::black_box;

use nns_rs::Error;
use nns_rs::derivatives::{PartialDerivativeOptions as Options, *};

use crate::case::default;

cases! {
    derivative(x, y) [100_000] = derivative(&x, &y, &default());
    derivative_nns(x, y) [100_000] = derivative(&x, &y, &with!(DerivativeOptions { method: DerivativeMethod::Nns }));
    partial_derivative(x = table(3), y) [1_000] = partial_derivative(&x, &y, &default());
    partial_derivative_one_column(x, y) [1_000] = partial_derivative(&x, &y, &with!(Options { degree: 1 }));
    partial_derivative_median(x = table(6), y) [1_000] = partial_derivative(&x, &y, &with!(Options { at: At::Median }));
    partial_derivative_few_neighbours(x = table(2), y) [5_000] =
        partial_derivative(&x, &y, &with!(Options { neighbors: Some(30) }));
    partial_derivative_vary(x = table(2), y) [1_000] =
        partial_derivative(&x, &y, &with!(Options { at: At::Varying(Column::Position(0), &[0.0, 1.0]) }));
    differentiate() [] = differentiate(|x| Ok::<_, Error>(x.sin()), black_box(1.0), &default());
}

//! Numerical building blocks that the families share. They trust their input: checks belong to the callers.

pub(crate) mod bounded_search;
pub(crate) mod centering;
pub(crate) mod cholesky;
pub(crate) mod distributions;
pub(crate) mod eigen;
pub(crate) mod elementary;
pub(crate) mod encoding;
pub(crate) mod fft;
pub(crate) mod holdout;
pub(crate) mod interval;
pub(crate) mod large_cholesky;
pub(crate) mod least_squares;
pub(crate) mod matrix_product;
pub(crate) mod monte_carlo;
pub(crate) mod neighbors;
pub(crate) mod quantile;
pub(crate) mod random;
pub(crate) mod ranks;
pub(crate) mod scalar_search;
pub(crate) mod scale;
pub(crate) mod simd;
pub(crate) mod sliding_dot;
pub(crate) mod sort;
pub(crate) mod sum;
pub(crate) mod transpose;
pub(crate) mod window;

//! Seeded input, by the recipes of `tests/catalogue/case.py`. The random numbers are not NumPy's.

use std::env;
use std::f64::consts::PI;

use nns_rs::ndarray::Array2;
use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal, StudentT};
use rand_pcg::Pcg64Mcg;

/// What the values are like. The environment variable `TEXTURE` chooses it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Texture {
    Normal,
    HeavyTails,
    HeavyTies,
    Sorted,
}

/// Input of n rows.
pub(crate) struct Data {
    n: usize,
    texture: Texture,
}

impl Data {
    pub(crate) fn new(n: usize) -> Self {
        let texture = match env::var("TEXTURE").as_deref().unwrap_or("normal") {
            "normal" => Texture::Normal,
            "heavy tails" => Texture::HeavyTails,
            "heavy ties" => Texture::HeavyTies,
            "sorted" => Texture::Sorted,
            other => panic!("TEXTURE must be normal, heavy tails, heavy ties or sorted, not {other}"),
        };
        Self { n, texture }
    }

    pub(crate) fn n(&self) -> usize {
        self.n
    }

    /// Independent values about 0, of spread about 1.
    pub(crate) fn sample(&self, seed: u64) -> Vec<f64> {
        let (mut rng, student) = (Pcg64Mcg::seed_from_u64(seed), StudentT::new(1.5).expect("1.5 is positive"));
        let mut draw = || match self.texture {
            Texture::HeavyTails => student.sample(&mut rng),
            _ => StandardNormal.sample(&mut rng),
        };
        let mut values: Vec<f64> = (0..self.n).map(|_| self.finish(draw())).collect();
        if self.texture == Texture::Sorted && seed == 0 {
            values.sort_unstable_by(f64::total_cmp);
        }
        values
    }

    fn finish(&self, value: f64) -> f64 {
        let steps_a_unit = if self.texture == Texture::HeavyTies { 2.0 } else { f64::from(1 << 22) };
        (value * steps_a_unit).round() / steps_a_unit
    }

    pub(crate) fn x(&self) -> Vec<f64> {
        self.sample(0)
    }

    /// A noisy, nonlinear function of `x`, and so of the first column of a `table`.
    pub(crate) fn y(&self) -> Vec<f64> {
        let pairs = self.x().into_iter().zip(self.sample(1000));
        pairs.map(|(x, noise)| self.finish(2.0 * (2.0 * x).sin() + 0.5 * noise)).collect()
    }

    pub(crate) fn table(&self, columns: u64) -> Array2<f64> {
        self.side_by_side((0..columns).map(|seed| self.sample(seed)).collect())
    }

    /// A table that lies row after row, as NumPy's does.
    pub(crate) fn side_by_side(&self, columns: Vec<Vec<f64>>) -> Array2<f64> {
        Array2::from_shape_fn((self.n, columns.len()), |(row, column)| columns[column][row])
    }

    pub(crate) fn positive(&self) -> Vec<f64> {
        self.x().into_iter().map(|x| x.abs() + 1.0).collect()
    }

    /// A positive, autocorrelated series with a period of 12.
    pub(crate) fn series(&self) -> Vec<f64> {
        let (noise, n) = (self.sample(1), self.n);
        let wave = |t: usize| 20.0 + 3.0 * (t as f64 * PI / 6.0).sin();
        (0..n).map(|t| self.finish(wave(t) + noise[t] + 0.6 * noise[(t + n - 1) % n]).abs() + 1.0).collect()
    }

    /// Integers from 0 that depend on `x`.
    pub(crate) fn labels(&self, classes: usize) -> Vec<f64> {
        let mut rows: Vec<_> = self.y().into_iter().enumerate().collect();
        rows.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut labels = vec![0.0; self.n];
        for (rank, (row, _)) in rows.into_iter().enumerate() {
            labels[row] = (rank * classes / self.n) as f64;
        }
        labels
    }

    /// The integers from `least` to `most`, again and again.
    pub(crate) fn cycle(&self, least: u8, most: u8) -> Vec<f64> {
        (least..=most).map(f64::from).cycle().take(self.n).collect()
    }
}

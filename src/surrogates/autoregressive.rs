//! Typical realisations of one linear Gaussian process, fitted by Burg's recursion.

use super::generator::{Draw, Recipe};
use crate::runtime::{Result, invalid};
use crate::series::autoregression::Process;
use crate::series::{AutoregressionOptions, autoregression, default_lags};

pub(super) struct Autoregressive {
    process: Process,
    rows: usize,
}

impl Autoregressive {
    pub(super) fn new(x: &[f64], order: Option<usize>) -> Result<Self> {
        let rows = x.len();
        let max_order = order.is_none().then(|| (rows / 4).min(default_lags(rows as f64)));
        let model = autoregression(x, &AutoregressionOptions { order, max_order, ..Default::default() })?;
        Ok(Self { process: model.process.ok_or_else(|| invalid!("the autoregression of x is not stationary"))?, rows })
    }
}

impl Recipe for Autoregressive {
    fn drawer(&self) -> Result<Draw<'_>> {
        Ok(Box::new(|streams, first, out| self.process.draw(streams, first, self.rows, None, out)))
    }

    fn cost(&self) -> usize {
        5
    }

    fn batch(&self) -> usize {
        Process::BATCH
    }
}

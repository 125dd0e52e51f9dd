//! Bindings for the maximum entropy bootstrap.

use super::prelude::*;
use crate::bootstrap::{self as family, Anchor, Bootstrap, Grid, MebootOptions, Metric, Rho, Spread};
use crate::runtime::invalid;

choice!(Metric {
    "spearman" => Spearman,
    "pearson" => Pearson,
    "nns_correlation" => NnsCorrelation,
    "nns_dependence" => NnsDependence,
});
choice!(Anchor { "mean" => Mean, "start" => Start });
choice!(Spread { "expand" => Expand, "exact" => Exact, "draw" => Draw });

record!(Bootstrap { replicates, ensemble, rho, achieved, slope });

fn meboot_options(options: &Options) -> PyResult<MebootOptions> {
    Ok(options!(options => MebootOptions {
        count, metric, detrend, drift, drift_scale, anchor, spread, bounds, trim, symmetric, centered_tails, seed, first
    }))
}

fn with_shortfall(bootstrap: Bootstrap) -> (Option<(f64, f64)>, Bootstrap) {
    (bootstrap.shortfall(), bootstrap)
}

#[pymodule(submodule)]
pub(super) mod bootstrap {
    use super::*;

    #[pyfunction]
    fn meboot<'py>(py: Python<'py>, x: TableArg, each: Option<VectorArg>, options: Options) -> Reply<'py> {
        let rho = match &each {
            Some(targets) => Rho::Each(targets),
            None => options.get::<Option<f64>>("rho")?.map_or(Rho::Free, Rho::All),
        };
        let options = meboot_options(&options)?;
        call(py, "meboot", || family::meboot(&x, rho, &options).map(with_shortfall))
    }

    #[pyfunction]
    fn monte_carlo<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let (grid, options) = (options!(options => Grid { rho_range, step, exponent }), meboot_options(&options)?);
        call(py, "monte_carlo", || family::monte_carlo(&x, &grid, &options).map(with_shortfall))
    }

    /// The `replicates` come flat, in the order (count, columns, rows).
    #[pyfunction]
    fn achieved<'py>(py: Python<'py>, x: TableArg, replicates: VectorArg, options: Options) -> Reply<'py> {
        let (metric, detrend, x) = (options.get("metric")?, options.get("detrend")?, x.table());
        let shape = (replicates.len() / x.values.len().max(1), x.columns(), x.rows());
        let replicates = ndarray::ArrayView3::from_shape(shape, &replicates).map_err(|error| invalid!("{error}"))?;
        call(py, "achieved", || family::achieved(x, replicates.permuted_axes([0, 2, 1]), metric, detrend))
    }
}

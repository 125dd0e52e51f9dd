//! Bindings for the comparison of samples.

use super::prelude::*;
use crate::Result;
use crate::comparison::{
    self as family, Anova, AnovaOptions, Cdf, Center, Compare, Curves, Dominance, DominanceClusters, DominanceOptions,
    EfficientSet, RobustCertainty, Samples, Superiority, SuperiorityOptions,
};

choice!(Compare { "distributions" => Distributions, "centers" => Centers });
choice!(Center { "mean" => Mean, "median" => Median });
choice!(Cdf { "discrete" => Discrete, "continuous" => Continuous });

record!(Anova {
    certainty,
    pvalue,
    null_distribution,
    centers,
    grand,
    cdf,
    pairwise,
    quartiles,
    effect,
    lower,
    upper,
    level,
    robust
});
record!(RobustCertainty { certainty, lower, upper, samples });
record!(Superiority { statistic, greater, tied, less, lower, upper, level, pvalue });
record!(Curves { targets, x, y });
record!(EfficientSet { indices, mask });
record!(DominanceClusters { clusters => Tuple, labels, linkage });
handle!(DominanceHandle(Dominance) in "nns_rs._core.comparison" { direction, curves, fine_curves });

/// A table stays as it lies, since the family copies and sorts its columns in one pass.
fn samples(argument: &SamplesArg) -> Result<Samples<'_>> {
    match argument {
        SamplesArg::Table(table) => Ok(table.into()),
        SamplesArg::Separate(..) => argument.columns().map(Into::into),
    }
}

fn dominance_options(options: &Options) -> PyResult<DominanceOptions> {
    Ok(options!(options => DominanceOptions { degree, cdf, nan_policy }))
}

#[pymodule(submodule)]
pub(super) mod comparison {
    #[pymodule_export]
    use super::DominanceHandle;
    use super::*;

    #[pyfunction]
    fn anova<'py>(py: Python<'py>, groups: SamplesArg, options: Options) -> Reply<'py> {
        let options = options!(options => AnovaOptions {
            compare, center, level, alternative, robust, resamples, permutations, seed, nan_policy
        });
        call(py, "anova", || family::anova(samples(&groups)?, &options))
    }

    #[pyfunction]
    fn superiority<'py>(py: Python<'py>, x: VectorArg, y: VectorArg, options: Options) -> Reply<'py> {
        let options = options!(options => SuperiorityOptions { level, nan_policy });
        call(py, "superiority", || family::superiority(&x, &y, &options))
    }

    #[pyfunction]
    fn dominates<'py>(py: Python<'py>, x: VectorArg, y: VectorArg, options: Options) -> Reply<'py> {
        let options = dominance_options(&options)?;
        call_sized(py, "dominates", 10 * (x.len() + y.len()), || family::dominates(&x, &y, &options))
    }

    #[pyfunction]
    fn dominance<'py>(py: Python<'py>, x: VectorArg, y: VectorArg, options: Options) -> Reply<'py> {
        let options = dominance_options(&options)?;
        call_sized(py, "dominance", 10 * (x.len() + y.len()), || family::dominance(&x, &y, &options))
    }

    #[pyfunction]
    fn efficient_set<'py>(py: Python<'py>, table: SamplesArg, options: Options) -> Reply<'py> {
        let options = dominance_options(&options)?;
        call(py, "efficient_set", || family::efficient_set(samples(&table)?, &options))
    }

    #[pyfunction]
    fn dominance_clusters<'py>(py: Python<'py>, table: SamplesArg, options: Options) -> Reply<'py> {
        let (min_size, options) = (options.get("min_size")?, dominance_options(&options)?);
        call(py, "dominance_clusters", || family::dominance_clusters(samples(&table)?, min_size, &options))
    }
}

//! Bindings for stacking and boosting.

use std::sync::OnceLock;

use pyo3::types::PyString;

use super::options::choose;
use super::prelude::*;
use crate::Result;
use crate::ensembles::{self as family, Boost, BoostOptions, Cutoff, Loss, Member, Stack, StackOptions, Validation};
use crate::regression::training::classes_of;
use crate::runtime::ensure;

choice!(Member { "grid" => Grid, "index" => Index, "index_grid" => IndexGrid });

impl FromOption for Cutoff {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        if value.is_instance_of::<PyString>() {
            return choose(name, value, &[("auto", Self::Auto)]);
        }
        f64::from_option(name, value).map(Self::At)
    }
}

fn validation(options: &Options) -> PyResult<Validation> {
    let (holdout, horizon): (Option<f64>, Option<usize>) = (options.get("holdout")?, options.get("horizon")?);
    if options.get("folds_are_given")? {
        ensure!(holdout.is_none() && horizon.is_none(), "holdout and horizon do not apply when folds lists the splits");
        let mut sides = options.get::<Vec<Vec<usize>>>("folds")?.into_iter();
        return Ok(Validation::Given(std::iter::from_fn(|| sides.next().zip(sides.next())).collect()));
    }
    let folds = options.get("folds")?;
    ensure!(holdout.is_none() || horizon.is_none(), "give holdout or horizon, not both");
    Ok(match (holdout, horizon) {
        (Some(share), _) => Validation::Holdout { share, repeats: folds },
        (_, Some(rows)) => Validation::Horizon { rows, blocks: folds },
        _ => Validation::Folds(folds),
    })
}

/// Runs a fit with the options that both ensembles share. Python's `loss` also gets the classes, to restore labels.
fn fit<'py, T: ToPython + Send>(
    py: Python<'py>,
    task: &'static str,
    y: &[f64],
    loss: Option<Py<PyAny>>,
    options: &Options,
    work: impl FnOnce(StackOptions) -> Result<T> + Send,
) -> Reply<'py> {
    let options = options!(options => StackOptions {
        task, members, reduce, keep, neighbors, order, metric, encoding, categorical, balance, cutoff, seed,
        validation: validation(options)?, loss: None,
    });
    let (kind, classes) = (options.task, OnceLock::new());
    let loss = loss.as_ref().map(|loss| {
        let classes = &classes;
        move |actual: &[f64], predicted: &[f64]| {
            let classes = classes.get_or_init(|| classes_of(y, kind)).as_ref().map_err(Clone::clone)?.as_deref();
            callback(|py| {
                let arguments = (actual.to_python(py)?, predicted.to_python(py)?, classes.to_python(py)?);
                f64::from_option("the result of loss", &loss.bind(py).call1(arguments)?)
            })
        }
    });
    call(py, task, || work(StackOptions { loss: loss.as_ref().map(|loss| Loss(loss)), ..options }))
}

handle!(StackHandle(Stack) in "nns_rs._core.ensembles" {
    fitted, residuals, r2, rmse, accuracy, classes, y, keep, index_weights, threshold, cutoff, cv_rows, cv_fitted,
    cv_predicted, cv_loss, names => Tuple, columns => Tuple, weights => Tuple, neighbors => Tuple, cv_losses => Tuple,
    splits => |splits: Result<Vec<_>>| splits.map(Tuple),
});

record!(Boost {
    stack, features => Tuple, subsets, trial_losses, loss_limit, survivors, winners, frequency, importances,
});

#[pymethods]
impl StackHandle {
    fn predict<'py>(&self, py: Python<'py>, x: TableArg) -> Reply<'py> {
        call(py, "predict", || self.0.predict(&x))
    }

    fn predict_members<'py>(&self, py: Python<'py>, x: TableArg) -> Reply<'py> {
        call(py, "predict_members", || self.0.predict_members(&x).map(Tuple))
    }

    fn predict_interval<'py>(&self, py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let level = options.get("level")?;
        call(py, "predict_interval", || self.0.predict_interval(&x, level))
    }

    fn predict_proba<'py>(&self, py: Python<'py>, x: TableArg) -> Reply<'py> {
        call(py, "predict_proba", || self.0.predict_proba(&x))
    }
}

#[pymodule(submodule)]
pub(super) mod ensembles {
    #[pymodule_export]
    use super::StackHandle;
    use super::*;

    #[pyfunction]
    fn stack<'py>(py: Python<'py>, x: TableArg, y: VectorArg, loss: Option<Py<PyAny>>, options: Options) -> Reply<'py> {
        fit(py, "stack", &y, loss, &options, |options| family::stack(&x, &y, &options))
    }

    #[pyfunction]
    fn boost<'py>(py: Python<'py>, x: TableArg, y: VectorArg, loss: Option<Py<PyAny>>, options: Options) -> Reply<'py> {
        let (trials, quantile, epochs) = (options.get("trials")?, options.get("quantile")?, options.get("epochs")?);
        let work = |stack: StackOptions| family::boost(&x, &y, &BoostOptions { trials, quantile, epochs, stack });
        fit(py, "boost", &y, loss, &options, work)
    }
}

//! The fields and methods that the handles of all smoothers share.

/// Declares the handle of a [`Smoother`](crate::smoothers::Smoother), with these fields beyond the shared ones:
/// `smoother!(StepHandle(StepModel) in "nns_rs._core.smoothers" { cuts, levels })`.
macro_rules! smoother {
    ($handle:ident($model:ty) in $module:tt { $($fields:tt)* }) => {
        handle!($handle($model) in $module {
            fitted, residuals, r2, edf, sigma, log_likelihood, aic, aicc, bic, $($fields)*
        });

        #[pymethods]
        impl $handle {
            fn training<'py>(&self, py: Python<'py>) -> Reply<'py> {
                let training = self.0.training();
                (Tuple(training.x().iter()), training.y()).to_python(py)
            }

            fn predict<'py>(&self, py: Python<'py>, x: TableArg) -> Reply<'py> {
                call(py, "predict", || self.0.predict(&x))
            }
        }
    };
}

/// Adds the methods of [`Bands`](crate::smoothers::Bands) to a handle.
macro_rules! bands {
    ($handle:ident) => {
        #[pymethods]
        impl $handle {
            fn confidence_interval<'py>(&self, py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
                let level = options.get("level")?;
                call(py, "confidence_interval", || self.0.confidence_interval(&x, level))
            }

            fn predict_interval<'py>(&self, py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
                let level = options.get("level")?;
                call(py, "predict_interval", || self.0.predict_interval(&x, level))
            }
        }
    };
}

pub(super) use {bands, smoother};

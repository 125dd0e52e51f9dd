//! Runs a computation for Python: without the GIL, with Ctrl-C and progress served, and with errors translated.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::rc::Rc;

use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyValueError};
use pyo3::prelude::*;

use super::output::ToPython;
use crate::runtime::{Error, Progress, Result, supervise};

/// What a binding returns.
pub(super) type Reply<'py> = PyResult<Bound<'py, PyAny>>;

/// Work of fewer nanoseconds keeps the GIL, since getting it back from a busy thread takes milliseconds.
const BRIEF_COST: usize = 20_000;

thread_local! {
    /// The exception behind an [`Error::Cancelled`] that is on its way up this thread.
    static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(message) => PyValueError::new_err(message),
            Error::TooLarge(message) => PyMemoryError::new_err(message),
            Error::Cancelled => RAISED.take().unwrap_or_else(|| PyKeyboardInterrupt::new_err(())),
        }
    }
}

/// Runs `work` without the GIL and converts its result. `task` labels its progress.
pub(super) fn call<'py, T: ToPython + Send>(
    py: Python<'py>,
    task: &'static str,
    work: impl FnOnce() -> Result<T> + Send,
) -> Reply<'py> {
    let outcome = py.detach(|| {
        let reporter = Rc::new(Reporter { task, display: RefCell::new(None) });
        let observer = reporter.clone();
        let outcome = supervise(move |progress| observer.poll(progress), work);
        let closed = reporter.close(outcome.is_ok());
        outcome.and_then(|value| closed.map(|()| value))
    });
    match RAISED.take() {
        Some(exception) => Err(exception),
        None => outcome?.to_python(py),
    }
}

/// Like [`call`], but work that costs only a few microseconds (`cost` is in nanoseconds) keeps the GIL.
pub(super) fn call_sized<'py, T: ToPython + Send>(
    py: Python<'py>,
    task: &'static str,
    cost: usize,
    work: impl FnOnce() -> Result<T> + Send,
) -> Reply<'py> {
    if cost < BRIEF_COST { work()?.to_python(py) } else { call(py, task, work) }
}

/// Runs Python code from inside [`call`], on the calling thread only. An exception stops the call and comes out of it.
pub(super) fn callback<T>(code: impl FnOnce(Python) -> PyResult<T>) -> Result<T> {
    let keep_first = |exception| RAISED.set(RAISED.take().or(Some(exception)));
    // An interpreter that is shutting down cannot be attached to.
    Python::try_attach(|py| code(py).map_err(keep_first).ok()).flatten().ok_or(Error::Cancelled)
}

/// Serves signals, and passes progress on to a display that is made when a call first proves long.
struct Reporter {
    task: &'static str,
    display: RefCell<Option<Py<PyAny>>>,
}

impl Reporter {
    fn poll(&self, progress: Progress) -> ControlFlow<()> {
        let served = callback(|py| {
            py.check_signals()?;
            let mut slot = self.display.borrow_mut();
            let display = match &mut *slot {
                Some(display) => display,
                None => {
                    slot.insert(py.import("nns_rs._base.settings")?.call_method1("Display", (self.task,))?.unbind())
                }
            };
            display.call_method1(py, "update", (progress.done, progress.total)).map(drop)
        });
        if served.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn close(&self, finished: bool) -> Result<()> {
        let Some(display) = self.display.take() else { return Ok(()) };
        callback(move |py| display.call_method1(py, "close", (finished,)).map(drop))
    }
}

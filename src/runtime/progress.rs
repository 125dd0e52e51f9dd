//! Progress and cancellation: the one hook that every long loop ticks.
//!
//! Only the calling thread runs the observer. Workers count their steps and read a flag.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use super::{Error, Result};

/// How often the observer runs.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// How far a call has come, in steps of its own. `total` grows when a call begins a further stage.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// The steps finished.
    pub done: u64,
    /// The steps known so far.
    pub total: u64,
}

/// What the threads of one supervised call share.
#[derive(Default)]
struct Job {
    cancelled: AtomicBool,
    counting: AtomicBool,
    done: AtomicU64,
    total: AtomicU64,
}

struct Observer<F: ?Sized = dyn FnMut(Progress) -> ControlFlow<()>> {
    last_poll: Cell<Instant>,
    callback: RefCell<F>,
}

#[derive(Clone, Default)]
struct Context {
    job: Option<Arc<Job>>,
    observer: Option<Rc<Observer>>,
}

thread_local! {
    static CONTEXT: RefCell<Context> = const { RefCell::new(Context { job: None, observer: None }) };
}

fn within<T>(context: Context, work: impl FnOnce() -> T) -> T {
    struct Restore(Context);
    impl Drop for Restore {
        fn drop(&mut self) {
            CONTEXT.replace(std::mem::take(&mut self.0));
        }
    }
    let _restore = Restore(CONTEXT.replace(context));
    work()
}

/// Runs `work`, and calls `observer` on this thread about every 50 ms while a function of this crate is busy.
///
/// Once the observer breaks, that function stops with [`Error::Cancelled`].
///
/// ```
/// use std::ops::ControlFlow;
///
/// let report = |progress: nns_rs::Progress| {
///     eprintln!("{} of {}", progress.done, progress.total);
///     ControlFlow::Continue(())
/// };
/// let centre = nns_rs::supervise(report, || nns_rs::moments::gravity(&[1.0, 2.0, 3.0, 4.0], &Default::default()));
/// assert_eq!(centre, Ok(2.25));
/// ```
pub fn supervise<T>(observer: impl FnMut(Progress) -> ControlFlow<()> + 'static, work: impl FnOnce() -> T) -> T {
    let observer = Rc::new(Observer { last_poll: Cell::new(Instant::now()), callback: RefCell::new(observer) });
    within(Context { job: Some(Arc::default()), observer: Some(observer) }, work)
}

/// Carries a supervised call over to a worker thread.
pub(super) struct Handover(Option<Arc<Job>>);

impl Handover {
    pub(super) fn new() -> Self {
        Self(CONTEXT.with_borrow(|context| context.job.clone()))
    }

    pub(super) fn run(&self, work: impl FnOnce()) {
        within(Context { job: self.0.clone(), observer: None }, work);
    }
}

/// Fails if the call was cancelled. It costs some 30 ns: call it every 0.01 to 50 ms of a long serial loop.
pub(crate) fn checkpoint() -> Result<()> {
    let due = CONTEXT.with_borrow(|context| match context {
        Context { job: Some(job), .. } if job.cancelled.load(Relaxed) => Err(Error::Cancelled),
        Context { job: Some(job), observer: Some(observer) } if observer.last_poll.get().elapsed() >= POLL_INTERVAL => {
            Ok(Some((job.clone(), observer.clone())))
        }
        _ => Ok(None),
    })?;
    let Some((job, observer)) = due else { return Ok(()) };
    let progress = Progress { done: job.done.load(Relaxed), total: job.total.load(Relaxed) };
    // The observer may call this crate, and must not be polled from there.
    let flow = within(Context::default(), || observer.callback.borrow_mut()(progress));
    observer.last_poll.set(Instant::now());
    if flow.is_break() {
        job.cancelled.store(true, Relaxed);
        return Err(Error::Cancelled);
    }
    Ok(())
}

/// A counted stage of a call. Only the outermost one is reported, and each parallel loop makes its own,
/// so make one by hand only around a long serial loop.
pub(crate) struct Steps(Option<Arc<Job>>);

impl Steps {
    pub(crate) fn new(total: usize) -> Self {
        CONTEXT.with_borrow(|context| {
            let job =
                context.job.as_ref().filter(|job| !job.counting.load(Relaxed) && !job.counting.swap(true, Relaxed));
            Self(job.inspect(|job| _ = job.total.fetch_add(total as u64, Relaxed)).cloned())
        })
    }

    /// Counts finished steps, and fails if the call was cancelled.
    pub(crate) fn advance(&self, steps: usize) -> Result<()> {
        if let Some(job) = &self.0 {
            job.done.fetch_add(steps as u64, Relaxed);
        }
        checkpoint()
    }
}

impl Drop for Steps {
    fn drop(&mut self) {
        if let Some(job) = &self.0 {
            job.done.store(job.total.load(Relaxed), Relaxed);
            job.counting.store(false, Relaxed);
        }
    }
}

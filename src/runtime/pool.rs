//! Where parallel work runs: in the caller's rayon pool from Rust, and in a pool of our own from Python.
//!
//! Either way the calling thread takes part, so a job starts at once and not when a worker has woken.

use std::sync::mpsc::{self, RecvTimeoutError};

use super::progress::{self, Handover, POLL_INTERVAL};

#[cfg(feature = "python")]
pub(crate) use owned::{MAX_THREADS, set_alone, set_threads, threads};

/// The number of threads that a parallel loop may use.
#[cfg(not(feature = "python"))]
pub(crate) fn threads() -> usize {
    rayon::current_num_threads()
}

/// One thread's share of a loop. Between items it calls its argument, which sends for workers that have come free.
pub(super) type Lane<'a> = dyn Fn(&dyn Fn()) + Sync + 'a;

/// Runs `lane` on this thread and on up to `lanes − 1` others, and returns when all have finished.
pub(super) fn fan_out(lanes: usize, lane: &Lane) {
    let handover = Handover::new();
    let helper = || handover.run(|| lane(&|| ()));
    #[cfg(feature = "python")]
    owned::fan_out(lanes, lane, &helper);
    #[cfg(not(feature = "python"))]
    rayon::in_place_scope(|scope| {
        let (running, finished) = mpsc::channel();
        spawn(scope, lanes - 1, &helper, &running);
        lane(&|| ());
        wait(running, &finished);
    });
}

/// Each helper holds a copy of `running` until it is done.
fn spawn<'a>(scope: &rayon::Scope<'a>, helpers: usize, helper: &'a (dyn Fn() + Sync), running: &mpsc::Sender<()>) {
    for _ in 0..helpers {
        let running = running.clone();
        scope.spawn(move |_| {
            helper();
            drop(running);
        });
    }
}

/// Keeps the observer running until the helpers are done.
fn wait(running: mpsc::Sender<()>, finished: &mpsc::Receiver<()>) {
    // Helpers usually end within microseconds, which is less than it takes to sleep and wake.
    const SPIN: std::time::Duration = std::time::Duration::from_micros(50);
    drop(running);
    // A worker must not block: its scope runs queued jobs while it waits.
    if rayon::current_thread_index().is_some() {
        return;
    }
    let start = std::time::Instant::now();
    while start.elapsed() < SPIN && finished.try_recv() == Err(mpsc::TryRecvError::Empty) {
        std::hint::spin_loop();
    }
    while finished.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        // A cancellation reaches the helpers through the flag, and the caller through them.
        _ = progress::checkpoint();
    }
}

#[cfg(feature = "python")]
mod owned {
    use std::cell::Cell;
    use std::num::NonZero;
    use std::sync::Arc;
    use std::sync::atomic::Ordering::Relaxed;
    use std::sync::atomic::{AtomicIsize, AtomicUsize};

    use arc_swap::ArcSwapOption;

    /// The most threads that may be asked for.
    pub(crate) const MAX_THREADS: usize = 1024;

    /// 0 until it is set or first read.
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    /// Not a mutex, which a fork could copy while it is locked.
    static POOL: ArcSwapOption<Pool> = ArcSwapOption::const_empty();

    thread_local! {
        static ALONE: Cell<bool> = const { Cell::new(false) };
    }

    struct Pool {
        process: u32,
        workers: rayon::ThreadPool,
        /// A loop takes only idle workers, so it never queues behind another thread's long call.
        idle: AtomicIsize,
    }

    /// Sets the number of threads, or with `None` goes back to the default.
    pub(crate) fn set_threads(count: Option<usize>) {
        THREADS.store(count.unwrap_or(0), Relaxed);
    }

    /// Sets whether the calls of this thread keep to it, and returns what was set before.
    pub(crate) fn set_alone(alone: bool) -> bool {
        ALONE.replace(alone)
    }

    /// The number of threads that a parallel loop may use.
    pub(crate) fn threads() -> usize {
        if ALONE.get() {
            return 1;
        }
        if THREADS.load(Relaxed) == 0 {
            let asked = |name| std::env::var(name).ok()?.trim().parse::<NonZero<usize>>().ok();
            let default = asked("RAYON_NUM_THREADS")
                .or_else(|| asked("OMP_NUM_THREADS"))
                .or_else(|| std::thread::available_parallelism().ok());
            _ = THREADS.compare_exchange(0, default.map_or(1, |count| count.get().min(MAX_THREADS)), Relaxed, Relaxed);
        }
        THREADS.load(Relaxed).max(1)
    }

    /// The pool of this process, or `None` if the system gives us no threads.
    fn current() -> Option<Arc<Pool>> {
        let (process, threads) = (std::process::id(), threads());
        match POOL.load_full() {
            Some(pool) if pool.process == process && pool.workers.current_num_threads() == threads => {
                return Some(pool);
            }
            // The threads of a pool from before a fork do not exist here, so it cannot be shut down.
            Some(pool) if pool.process != process => std::mem::forget(pool),
            _ => {}
        }
        let workers = rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|i| format!("nns-rs-{i}"));
        // One worker is held back for the calling thread, which lends its place while it waits.
        let pool =
            Arc::new(Pool { process, workers: workers.build().ok()?, idle: AtomicIsize::new(threads as isize - 1) });
        POOL.store(Some(pool.clone()));
        Some(pool)
    }

    pub(super) fn fan_out(lanes: usize, lane: &super::Lane, helper: &(dyn Fn() + Sync)) {
        let Some(pool) = current() else { return lane(&|| ()) };
        let helper = || {
            helper();
            pool.idle.fetch_add(1, Relaxed);
        };
        pool.workers.in_place_scope(|scope| {
            let ((running, finished), wanted) = (std::sync::mpsc::channel(), Cell::new(lanes as isize - 1));
            let recruit = || {
                let take = |idle: isize| idle.clamp(0, wanted.get());
                let claim = |idle| (take(idle) > 0).then(|| idle - take(idle));
                if let Ok(idle) = pool.idle.try_update(Relaxed, Relaxed, claim) {
                    super::spawn(scope, take(idle) as usize, &helper, &running);
                    wanted.set(wanted.get() - take(idle));
                }
            };
            recruit();
            lane(&recruit);
            if wanted.get() < lanes as isize - 1 {
                pool.idle.fetch_add(1, Relaxed);
                super::wait(running, &finished);
                pool.idle.fetch_sub(1, Relaxed);
            }
        });
    }
}

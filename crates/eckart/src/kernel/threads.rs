//! The thread pool.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use faer::Par;
use rayon::ThreadPool;

/// Below this many operations, waking a thread takes longer than the work it would take over.
pub(super) const PARALLEL_FLOPS: f64 = 4e6;

/// Zero stands for the default.
static CHOSEN_THREADS: AtomicUsize = AtomicUsize::new(0);
/// The pool, with the process that started it.
static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);

thread_local! {
    static INSIDE_PASS: Cell<bool> = const { Cell::new(false) };
}

/// Sets the number of threads for all later calls; 0 restores the default.
pub fn set_threads(count: usize) {
    CHOSEN_THREADS.store(count, Ordering::Relaxed);
}

/// The number of threads in use. The default is `RAYON_NUM_THREADS`, else `OMP_NUM_THREADS`, else
/// the number of cores.
pub fn threads() -> usize {
    static DEFAULT: OnceLock<usize> = OnceLock::new();
    let variable = |name| std::env::var(name).ok()?.trim().parse().ok().filter(|&count| count > 0);
    match CHOSEN_THREADS.load(Ordering::Relaxed) {
        0 => *DEFAULT.get_or_init(|| {
            variable("RAYON_NUM_THREADS")
                .or_else(|| variable("OMP_NUM_THREADS"))
                .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
        }),
        chosen => chosen,
    }
}

/// How many threads a job of this size should use from here.
pub(super) fn threads_for(flops: f64) -> usize {
    if flops < PARALLEL_FLOPS || INSIDE_PASS.get() {
        return 1;
    }
    threads().min((2.0 * flops / PARALLEL_FLOPS) as usize)
}

/// How many threads of [`with_threads`] should share the reading of so many entries.
pub(super) fn awake_threads_for(entries: usize, par: Par) -> usize {
    /// Fewer are not worth handing to a thread, even when it is awake.
    const ENTRIES_PER_THREAD: usize = 1 << 15;
    par.degree().min(entries / ENTRIES_PER_THREAD).max(1)
}

/// Runs one thread's share of a pass, in which nested jobs stay on that thread.
pub(super) fn inside_pass(work: impl FnOnce()) {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            INSIDE_PASS.set(self.0);
        }
    }
    let _restore = Restore(INSIDE_PASS.replace(true));
    work();
}

/// The pool of this process, or nothing if the system refuses to start threads.
pub(super) fn pool() -> Option<Arc<ThreadPool>> {
    let (process, count) = (std::process::id(), threads());
    let mut slot = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    // A forked child has the parent's pool but none of its threads, so even dropping it may hang.
    std::mem::forget(slot.take_if(|(owner, _)| *owner != process));
    if slot.as_ref().is_none_or(|(_, pool)| pool.current_num_threads() != count) {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(8 << 20);
        let pool = builder.thread_name(|index| format!("eckart-{index}")).build().ok()?;
        *slot = Some((process, Arc::new(pool)));
    }
    slot.as_ref().map(|(_, pool)| Arc::clone(pool))
}

/// Runs a faer routine of about `flops` operations on our pool, never on rayon's global one.
pub(crate) fn with_threads<R: Send>(flops: f64, work: impl FnOnce(Par) -> R + Send) -> R {
    let count = threads_for(flops);
    match (count > 1).then(pool).flatten() {
        Some(pool) => pool.install(|| work(Par::rayon(count))),
        None => work(Par::Seq),
    }
}

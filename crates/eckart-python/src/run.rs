//! Calls into the engine without the GIL, and stops them on Ctrl-C.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::error::to_python;

/// Looking for signals takes the GIL, and waiting for a busy Python thread to give it up takes 5 ms.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

/// Runs `work` without the GIL. If a signal handler raises, the work stops with that exception.
pub fn run<R: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> eckart::Result<R> + Send,
) -> PyResult<R> {
    interruptible(py, work)?.map_err(to_python)
}

/// Like [`run`], but leaves the engine's own errors to the caller.
pub fn interruptible<R: Send>(py: Python<'_>, work: impl FnOnce() -> R + Send) -> PyResult<R> {
    py.detach(|| {
        let raised = Rc::new(Cell::new(None));
        let result = eckart::watch(signal_observer(Rc::clone(&raised)), work);
        raised.take().map_or(Ok(result), Err)
    })
}

fn signal_observer(
    raised: Rc<Cell<Option<PyErr>>>,
) -> impl FnMut(eckart::Progress) -> ControlFlow<()> {
    let mut looked = Instant::now();
    move |_| {
        if looked.elapsed() < SIGNAL_INTERVAL {
            return ControlFlow::Continue(());
        }
        let handled = Python::try_attach(|py| py.check_signals());
        looked = Instant::now();
        match handled {
            Some(Err(exception)) => {
                raised.set(Some(exception));
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        }
    }
}

/// Sets the number of threads for all later calls; 0 restores the default.
#[pyfunction]
fn set_threads(count: usize) {
    eckart::set_threads(count);
}

/// The number of threads in use.
#[pyfunction]
fn threads() -> usize {
    eckart::threads()
}

exports!(set_threads, threads);

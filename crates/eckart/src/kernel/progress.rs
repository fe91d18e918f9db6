//! Watching and cancelling the passes that run on this thread.

use std::cell::Cell;
use std::ops::ControlFlow;

use crate::error::{Error, Result};

/// How far the current pass has come, in blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// Blocks finished.
    pub done: usize,
    /// Blocks in this pass.
    pub total: usize,
}

type Observer = Box<dyn FnMut(Progress) -> ControlFlow<()>>;

thread_local! {
    static OBSERVER: Cell<Option<Observer>> = const { Cell::new(None) };
}

/// Runs `work`, and calls `observer` on this thread between the blocks of every pass in it. That
/// can be every few microseconds. When the observer breaks, the running call returns
/// [`Error::Cancelled`].
///
/// ```
/// use std::ops::ControlFlow;
/// use eckart::{Error, Matrix, PcaOptions};
///
/// let data = Matrix::from_fn(5000, 3, |i, j| (i * j % 7) as f64);
/// let result = eckart::watch(|_| ControlFlow::Break(()), || PcaOptions::default().fit(&data));
/// assert!(matches!(result, Err(Error::Cancelled)));
/// ```
pub fn watch<R>(
    observer: impl FnMut(Progress) -> ControlFlow<()> + 'static,
    work: impl FnOnce() -> R,
) -> R {
    struct Restore(Option<Observer>);
    impl Drop for Restore {
        fn drop(&mut self) {
            OBSERVER.set(self.0.take());
        }
    }
    let _restore = Restore(OBSERVER.replace(Some(Box::new(observer))));
    work()
}

/// Lets this thread's observer see the progress and cancel.
pub(crate) fn checkpoint(done: usize, total: usize) -> Result<()> {
    let Some(mut observer) = OBSERVER.take() else { return Ok(()) };
    let flow = observer(Progress { done, total });
    OBSERVER.set(Some(observer));
    if flow.is_break() { Err(Error::Cancelled) } else { Ok(()) }
}

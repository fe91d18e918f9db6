//! An ordered pipeline: one thread produces, several work, and the caller consumes.

use std::sync::mpsc::sync_channel;
use std::thread;

/// Calls `consume` on `work(item)` for every item, in order, until it fails.
///
/// Items are dealt to the workers in turn and collected in the same turn. That keeps their order,
/// and bounds memory at a few items for each worker.
pub(crate) fn for_each_in_order<I: Send, T: Send, E>(
    items: impl Iterator<Item = I> + Send,
    work: impl Fn(I) -> T + Sync,
    consume: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    /// Items that may wait before and after each worker, to even out their pace.
    const QUEUE: usize = 2;
    let workers = eckart::threads();
    if workers <= 1 {
        return items.map(work).try_for_each(consume);
    }
    thread::scope(|scope| {
        let work = &work;
        let (inboxes, outboxes): (Vec<_>, Vec<_>) = (0..workers)
            .map(|_| {
                let (inbox, items) = sync_channel(QUEUE);
                let (results, outbox) = sync_channel(QUEUE);
                scope.spawn(move || items.iter().all(|item| results.send(work(item)).is_ok()));
                (inbox, outbox)
            })
            .unzip();
        scope.spawn(move || {
            (items.zip(inboxes.iter().cycle())).all(|(item, inbox)| inbox.send(item).is_ok())
        });
        // Leaving drops the outboxes, which stops the workers and then the producer.
        (outboxes.iter().cycle()).map_while(|outbox| outbox.recv().ok()).try_for_each(consume)
    })
}

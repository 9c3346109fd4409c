//! Shares items out among threads, each with tools of its own.

use crate::Result;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Takes each result as it comes, with the index of its item. An error ends the work.
pub(crate) type Done<'a, R> = &'a mut dyn FnMut(usize, R) -> Result<()>;

/// Items that are under way at the first error are still handed over.
pub(crate) fn each<T: Sync, R: Send, Tools>(
    items: &[T],
    workers: usize,
    tools: impl Fn() -> Result<Tools> + Sync,
    work: impl Fn(&mut Tools, &T) -> Result<R> + Sync,
    done: Done<R>,
) -> Result<()> {
    let (next, (results, arrivals)) = (AtomicUsize::new(0), std::sync::mpsc::channel());
    let stop = || next.store(items.len(), Ordering::Relaxed);
    let serve = |results: std::sync::mpsc::Sender<(usize, R)>| {
        let mut tools = tools().inspect_err(|_| stop())?;
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in indices.take_while(|&index| index < items.len()) {
            let _ = results.send((index, work(&mut tools, &items[index]).inspect_err(|_| stop())?));
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let senders = vec![results; workers.min(items.len())];
        let threads: Vec<_> = senders.into_iter().map(|results| scope.spawn(|| serve(results))).collect();
        let mut outcome = Ok(());
        for (index, result) in arrivals {
            outcome = outcome.and(done(index, result).inspect_err(|_| stop()));
        }
        let ends =
            threads.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        ends.fold(outcome, Result::and)
    })
}

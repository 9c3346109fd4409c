//! Shares items out among threads, each with tools of its own.

use crate::Result;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Takes each result as it comes, with the index of its item. An error ends the work.
pub(crate) type Done<'a, R> = &'a mut dyn FnMut(usize, R) -> Result<()>;

pub(crate) fn each<T: Sync, R: Send, Tools>(
    items: &[T],
    workers: usize,
    tools: impl Fn() -> Result<Tools> + Sync,
    work: impl Fn(&mut Tools, &T) -> Result<R> + Sync,
    done: Done<R>,
) -> Result<()> {
    let serve = |indices: &mut dyn Iterator<Item = usize>, give: &mut dyn FnMut(usize, R)| {
        let mut tools = tools()?;
        for index in indices {
            give(index, work(&mut tools, &items[index])?);
        }
        Ok(())
    };
    share(items.len(), workers, serve, done)
}

/// Each thread takes indices as it is ready for them. Items that are under way at the first error are still handed over.
pub(crate) fn share<R: Send>(
    count: usize,
    workers: usize,
    serve: impl Fn(&mut dyn Iterator<Item = usize>, &mut dyn FnMut(usize, R)) -> Result<()> + Sync,
    done: Done<R>,
) -> Result<()> {
    let (next, (results, arrivals)) = (AtomicUsize::new(0), std::sync::mpsc::channel());
    let stop = || next.store(count, Ordering::Relaxed);
    let serve = |results: std::sync::mpsc::Sender<(usize, R)>| {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let mut give = |index, result| drop(results.send((index, result)));
        serve(&mut indices.take_while(|&index| index < count), &mut give).inspect_err(|_| stop())
    };
    std::thread::scope(|scope| {
        let senders = vec![results; workers.min(count)];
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

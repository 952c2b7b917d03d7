//! Runs a few jobs at once.

use std::thread::{self, ScopedJoinHandle};

/// Gives each item a thread. One for which no thread can be started is done on this one.
pub fn map_on_threads<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let work = &work;
    thread::scope(|scope| {
        let spawn = |item| thread::Builder::new().spawn_scoped(scope, move || work(item)).ok();
        let threads: Vec<Option<ScopedJoinHandle<R>>> = items.iter().map(spawn).collect();
        let finish = |(item, thread): (_, Option<ScopedJoinHandle<R>>)| match thread {
            Some(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            None => work(item),
        };
        items.iter().zip(threads).map(finish).collect()
    })
}

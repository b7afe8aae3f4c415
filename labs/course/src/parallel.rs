//! Work on several cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use itertools::Itertools;

use super::Progress;

pub(crate) fn in_parallel<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    with_progress(items, &|_, _| (), job)
}

/// Maps the items, keeping their order.
pub(crate) fn with_progress<T: Sync, R: Send>(items: &[T], progress: Progress, job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    /// As much as the main thread has, which the readers' limits suppose.
    const STACK: usize = 8 << 20;
    /// Each may be running a student's program, with all the memory that the course allows one.
    const MOST_WORKERS: usize = 8;
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let worker = || {
        let places =
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&place| place < items.len());
        places
            .map(|place| (place, job(&items[place])))
            .inspect(|_| progress(done.fetch_add(1, Ordering::Relaxed) + 1, items.len()))
            .collect_vec()
    };
    thread::scope(|scope| {
        let start =
            |_| thread::Builder::new().stack_size(STACK).spawn_scoped(scope, worker).expect("a thread can be started");
        let workers = (0..thread::available_parallelism().map_or(1, usize::from).min(MOST_WORKERS).min(items.len()))
            .map(start)
            .collect_vec();
        let results = workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        results.sorted_by_key(|(place, _)| *place).map(|(_, result)| result).collect()
    })
}

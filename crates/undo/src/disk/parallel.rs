//! Spreading system calls over a few threads, which end with the work.

use std::{panic, thread};

/// Fewer items than this are not worth a thread.
const FEW: usize = 16;
/// Each thread may hold a whole file in memory.
const MAX_THREADS: usize = 4;

/// What `work` gives for each item, in order.
pub(super) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let work_on = |share: &[T]| share.iter().map(&work).collect::<Vec<_>>();
    if items.len() < FEW {
        return work_on(items);
    }
    let threads = thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
    let (own, rest) = items.split_at(items.len().div_ceil(threads));
    thread::scope(|scope| {
        let others: Vec<_> = rest.chunks(own.len()).map(|it| scope.spawn(|| work_on(it))).collect();
        let mut results = work_on(own);
        for other in others {
            results.extend(other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        results
    })
}

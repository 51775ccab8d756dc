//! Works on a stream of jobs in parallel batches and hands back the results in order.

use std::ops::ControlFlow::{self, Break, Continue};
use std::{mem, thread};

use crossbeam_channel::{Receiver, Sender, bounded};

/// A batch closes at either figure: large enough that threads rarely meet, small enough to share.
const BATCH_BYTES: u64 = 1 << 20;
const BATCH_JOBS: usize = 128;
/// Finished batches that may wait behind a slow one, for each thread.
const LEAD_PER_THREAD: usize = 32;

/// Takes a job and its size in bytes, and says whether more are wanted.
pub(super) type Submit<'a, J> = dyn FnMut(J, u64) -> ControlFlow<()> + 'a;

/// Runs `work` on each batch of the jobs that `produce` submits, and `consume` on the calling thread.
/// Memory stays flat because `produce` waits whenever the workers or `consume` fall behind.
pub(super) fn in_order<J: Send, R: Send>(
    threads: usize,
    produce: impl FnOnce(&mut Submit<J>) -> ControlFlow<()> + Send,
    work: impl Fn(Vec<J>) -> Vec<R> + Sync,
    mut consume: impl FnMut(R) -> ControlFlow<()>,
) -> ControlFlow<()> {
    if threads == 1 {
        return in_batches(produce, |batch| work(batch).into_iter().try_for_each(&mut consume));
    }
    let (batches, waiting) = bounded::<(Vec<J>, Sender<Vec<R>>)>(threads);
    let (order, results) = bounded::<Receiver<Vec<R>>>(LEAD_PER_THREAD * threads);
    let work = &work;
    thread::scope(|scope| {
        let producer = scope.spawn(move || {
            let mut workers = 0;
            in_batches(produce, |batch| {
                // Started one by one, so that a small scan on a large machine stays quick.
                if workers < threads {
                    workers += 1;
                    let waiting = waiting.clone();
                    scope.spawn(move || {
                        for (jobs, done) in waiting {
                            // Nobody listens once `consume` has stopped.
                            let _ = done.send(work(jobs));
                        }
                    });
                }
                let (done, result) = bounded(1);
                match order.send(result).is_ok() && batches.send((batch, done)).is_ok() {
                    true => Continue(()),
                    false => Break(()),
                }
            })
        });
        let finished =
            results.into_iter().map(|result| result.recv().expect("workers do not panic"));
        finished.flatten().try_for_each(consume)?;
        producer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn in_batches<J>(
    produce: impl FnOnce(&mut Submit<J>) -> ControlFlow<()>,
    mut send: impl FnMut(Vec<J>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (mut batch, mut batch_bytes) = (Vec::new(), 0);
    let flow = produce(&mut |job, bytes| {
        batch.push(job);
        batch_bytes += bytes;
        if batch.len() < BATCH_JOBS && batch_bytes < BATCH_BYTES {
            return Continue(());
        }
        batch_bytes = 0;
        send(mem::take(&mut batch))
    });
    if !batch.is_empty() {
        send(batch)?;
    }
    flow
}

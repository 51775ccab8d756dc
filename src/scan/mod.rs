//! From paths to records: the walk, recursion into containers, limits, threads, and the count of
//! what was read.
//!
//! One thread walks the files and streams their containers, workers parse and judge what it finds,
//! and the caller receives the results in the order of the walk.

mod address;
mod bombs;
mod budget;
mod descent;
mod extract;
mod files;
mod filing;
mod found;
mod item;
mod judge;
mod listed;
mod mailboxes;
mod pool;
mod scanner;
mod splits;
mod units;
mod walk;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

pub use address::{AddressError, Place, file_of};
pub use extract::extract;
pub use item::{Item, ItemFacts, read_items};
pub use scanner::{Scanner, Settings};
pub use units::{Unit, units};
pub use walk::Inputs;

/// How to read, whatever is then done with the items.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// How many items to work on at once. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// Passwords for locked archives.
    pub containers: crate::container::Options,
    /// Lets another thread watch or stop the work.
    pub monitor: Arc<Monitor>,
}

impl Options {
    fn threads(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
    }
}

/// The progress of a scan, and the way to stop it.
#[derive(Debug, Default)]
pub struct Monitor {
    done: AtomicU64,
    total: AtomicU64,
    stopped: AtomicBool,
}

impl Monitor {
    /// The bytes read so far, and the bytes to read. A mailbox counts twice, since it is read twice.
    pub fn progress(&self) -> (u64, u64) {
        (self.done.load(Ordering::Relaxed), self.total.load(Ordering::Relaxed))
    }

    /// Ends the scan after the items now being worked on.
    pub fn stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
    }

    /// Whether [`Monitor::stop`] was called.
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }

    fn expect(&self, bytes: u64) {
        self.total.fetch_add(bytes, Ordering::Relaxed);
    }

    fn advance(&self, bytes: u64) {
        self.done.fetch_add(bytes, Ordering::Relaxed);
    }
}

/// Runs `work`, and turns a panic into the cause for an unread item.
fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        format!("its reader failed: {text}")
    })
}

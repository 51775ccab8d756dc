//! Runs hayro where its recursion and its slow paths cannot take the scan with them.
//!
//! Our own limits count work and give the same result everywhere. The clock is for what cannot be
//! counted from outside the library, such as the repair of a file that is made to be slow.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use bytes::Bytes;
use hayro_syntax::PdfData;

use crate::attachment::Failure;
use crate::limits::{LimitExceeded, PDF_OPENING_TIME, PDF_READING_TIME};

/// Enough for the chains of object streams and inline pictures that their limits allow.
const STACK_SIZE: usize = 64 << 20;

/// The opening time is granted once more for each so many bytes.
const BYTES_PER_OPENING_TIME: u64 = 16 << 20;

struct Shared {
    bytes: Bytes,
    is_open: AtomicBool,
    is_abandoned: AtomicBool,
}

impl AsRef<[u8]> for Shared {
    /// hayro asks for the bytes each time that it looks up an object, so it can be stopped here.
    fn as_ref(&self) -> &[u8] {
        if self.is_abandoned.load(Ordering::Relaxed) {
            resume_unwind(Box::new(()));
        }
        &self.bytes
    }
}

/// A file that is being read under watch.
pub(super) struct Watched(Arc<Shared>);

impl Watched {
    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    pub fn data(&self) -> PdfData {
        Arc::clone(&self.0).into()
    }

    /// Grants the longer time for reading.
    pub fn has_opened(&self) {
        self.0.is_open.store(true, Ordering::Relaxed);
    }
}

pub(super) fn run<T: Send + 'static>(
    bytes: &Bytes,
    read: impl FnOnce(Watched) -> T + Send + 'static,
) -> Result<T, Failure> {
    let shared = Arc::new(Shared {
        bytes: bytes.clone(),
        is_open: AtomicBool::new(false),
        is_abandoned: AtomicBool::new(false),
    });
    let (alive, ended) = mpsc::channel::<()>();
    let file = Watched(Arc::clone(&shared));
    let reader = thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
        let _alive = alive;
        read(file)
    })?;

    let outlasts = |milliseconds| {
        ended.recv_timeout(Duration::from_millis(milliseconds))
            == Err(mpsc::RecvTimeoutError::Timeout)
    };
    if outlasts(PDF_OPENING_TIME.most * (1 + bytes.len() as u64 / BYTES_PER_OPENING_TIME)) {
        let is_open = shared.is_open.load(Ordering::Relaxed);
        if !is_open || outlasts(PDF_READING_TIME.most) {
            shared.is_abandoned.store(true, Ordering::Relaxed);
            let limit = if is_open { PDF_READING_TIME } else { PDF_OPENING_TIME };
            return Err(LimitExceeded(limit).into());
        }
    }
    // A panic goes on to the caller, which names it like any other analyser's.
    Ok(reader.join().unwrap_or_else(|panic| resume_unwind(panic)))
}

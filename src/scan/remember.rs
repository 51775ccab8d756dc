//! Adds the messages of mailboxes to a history.

use std::ops::ControlFlow::{Break, Continue};

use super::files::Files;
use super::found::{Found, Payload};
use super::mailboxes::summarise;
use super::options::Options;
use super::pool;
use super::unpacker::Scope;
use super::walk::{self, Inputs};
use crate::evidence::mail::{Background, HeaderSummary, HistoryDraft, HistoryError};
use crate::record::Unread;

/// Adds every message under `inputs` to a history, and passes `unread` whatever may hold more.
/// Returns how many messages were read, whether or not they were new.
pub fn remember(
    inputs: &Inputs,
    options: &Options,
    history: &mut HistoryDraft,
    mut unread: impl FnMut(Unread),
) -> Result<u64, HistoryError> {
    let (sources, background) = (walk::walk(inputs), Background::of_draft(history));
    let mut read = Ok(0);
    let _ = pool::in_order(
        options.threads(),
        |submit| {
            Files::new(&sources, options).read(0..sources.len(), Scope::Everything, |_, found| {
                let size = found.payload.weight();
                submit(found, size)
            })
        },
        |batch| batch.into_iter().filter_map(|found| read_headers(found, &background)).collect(),
        |outcome| {
            match outcome.map(|summary| history.add(summary)) {
                Ok(Ok(())) => read.iter_mut().for_each(|count| *count += 1),
                Ok(Err(failure)) => read = Err(failure),
                Err(part) => unread(part),
            }
            if read.is_ok() { Continue(()) } else { Break(()) }
        },
    );
    read
}

/// `None` for what is no mail.
fn read_headers(found: Found, background: &Background) -> Option<Result<HeaderSummary, Unread>> {
    let address = found.place.address.clone();
    match found.payload {
        Payload::Message { format, stored, .. } => {
            let summary = summarise((format, stored, found.place), background).map(|it| it.0);
            Some(summary.ok_or_else(|| Unread::new(address, "its headers cannot be read")))
        }
        Payload::Unreadable { cause, .. } => Some(Err(Unread::new(address, cause.why))),
        _ => None,
    }
}

//! Outlook's three ways to store a message. Each is read into an [`item::Item`] and written as MIME.

mod compose;
mod item;
pub(super) mod msg;
pub(super) mod pst;
mod rtf_compression;
pub(super) mod tnef;

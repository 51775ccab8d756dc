//! Bytes to [`MailFacts`]: headers, visible text, links and attachments.

mod facts;

pub use facts::{Address, Attachment, Link, MailFacts};

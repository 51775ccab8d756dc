//! Tells what a file is from its first bytes, and what its name claims it to be.

mod attached;
mod format;
pub(crate) mod headers;
mod scanned;
pub(crate) mod signature;
mod table;

pub use attached::{Identity, is_binary_file};
pub use format::{FileKind, Format};
pub use scanned::{
    HEAD_BYTES, by_content, by_zip_entries, claimed_by_name, claims_app, decompressed_name,
    holds_zip_entry,
};

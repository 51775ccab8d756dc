//! A mailbox's counts, saved so that later mail is judged as if it lay among the earlier.
//!
//! The file holds counts and no conclusions. A scan reads back only those that its own messages
//! touch, and concludes from them as it does from any mailbox.

mod draft;
mod entry;
mod recall;
mod sealed;
mod store;
mod table;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

pub use self::draft::HistoryDraft;
use self::entry::{Entry, Row, Topic};
pub(super) use self::recall::Recall;
use self::table::Table;
use super::secret::Secret;
use crate::blob::Blob;
use crate::limits::LimitExceeded;

/// A saved history of correspondents. It stays on the disk, where entries are looked up in place.
#[derive(Debug)]
pub struct History {
    path: PathBuf,
    pub(super) secret: Secret,
    /// `None` until it is first saved.
    table: Option<Table>,
}

/// A history could not be read or extended.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct HistoryError {
    path: PathBuf,
    fault: Fault,
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("this is not a file from `cribble history`")]
    NotAHistory,
    #[error("this history is in format {0}, which needs a later release of Cribble")]
    LaterFormat(u32),
    #[error("the history is cut off or damaged; remove it and run `cribble history` again")]
    Damaged,
    #[error(transparent)]
    TooLarge(#[from] LimitExceeded),
}

impl History {
    /// Opens a file from `cribble history`, and reads no more than its header.
    pub fn open(path: &Path) -> Result<Self, HistoryError> {
        let open = || match path.metadata()?.is_file() {
            true => Table::open(Blob::from_file(File::open(path)?)?),
            false => Err(Fault::NotAHistory),
        };
        let (secret, table) = open().map_err(|fault| HistoryError { path: path.into(), fault })?;
        Ok(Self { path: path.into(), secret, table: Some(table) })
    }

    /// Whether a file that begins so is a history, in whatever format.
    pub(crate) fn begins(head: &[u8]) -> bool {
        head.starts_with(table::MAGIC)
    }

    fn entries(&self, topic: Topic) -> Result<Vec<Entry>, HistoryError> {
        let entries = self.table.as_ref().map_or(Ok(Vec::new()), |it| it.entries(topic.slot()));
        entries.map_err(|fault| self.error(fault))
    }

    fn rows(&self) -> Result<Vec<Row>, HistoryError> {
        self.table.as_ref().map_or(Ok(Vec::new()), Table::rows).map_err(|fault| self.error(fault))
    }

    fn error(&self, fault: impl Into<Fault>) -> HistoryError {
        HistoryError { path: self.path.clone(), fault: fault.into() }
    }
}

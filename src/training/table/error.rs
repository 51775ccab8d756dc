//! What can be wrong with a table.

use std::io;
use std::path::PathBuf;

use crate::limits::LimitExceeded;
use crate::training::TrainingError;

/// A table could not be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct TableError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub fault: Fault,
}

/// What is wrong with a table.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Fault {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Csv(#[from] csv::Error),
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    #[error("not a text table; save it as CSV or JSON Lines")]
    NotText,
    #[error("no rows with columns separated by commas, semicolons, tabs or bars")]
    NoRows,
    #[error("line {line} is ragged: it has {found} cells and the table has {expected} columns")]
    Ragged { line: u64, found: usize, expected: usize },
    #[error("line {line} is not a JSON object: {cause}")]
    Json { line: u64, cause: String },
    #[error("no column {wanted:?}; the columns are {known}")]
    NoSuchColumn { wanted: String, known: String },
    #[error("two columns are named {0:?}")]
    RepeatedColumn(String),
    #[error("line {line} has no label")]
    NoLabel { line: u64 },
    #[error(
        "line {line}: {value:?} in column {column:?} is not a number, unlike most of that column; \
         correct it, or leave the column out with --ignore"
    )]
    NotANumber { line: u64, column: String, value: String },
    #[error("line {line}: {value:?} is not a date that begins with the year, such as 2024-03-01")]
    NotADate { line: u64, value: String },
    #[error("no feature column is left, or none that the other tables have too")]
    NoFeatures,
}

impl From<TableError> for TrainingError {
    fn from(TableError { path, fault }: TableError) -> Self {
        Self::Input { path, cause: fault.to_string() }
    }
}

/// The first few of some names, for a message.
pub(super) fn some_of<Name: AsRef<str>>(names: impl IntoIterator<Item = Name>) -> String {
    const SHOWN: usize = 8;
    let mut names = names.into_iter();
    let quoted = |name: Name| format!("{:?}", name.as_ref().chars().take(60).collect::<String>());
    let shown = names.by_ref().take(SHOWN).map(quoted).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

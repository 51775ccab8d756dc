//! Why a model cannot be used.

use std::io;
use std::path::PathBuf;

use super::FORMAT;

/// A model file could not be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct ModelError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub fault: ModelFault,
}

/// What is wrong with a model file.
#[derive(Debug, thiserror::Error)]
pub enum ModelFault {
    /// It could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is not a sound model of a known format.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// It is a model of a table.
    #[error(
        "this model cannot judge apps or mail: it was trained on a table, with columns other than \
         permissions, intents and platform APIs or with the benign class as --positive"
    )]
    NotForScanning,
    /// Another mail model is already loaded.
    #[error("a scan takes one mail model; an adapted model already holds the one it started from")]
    SecondForMail,
}

/// Why some bytes are not a usable model.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    /// The file is something else.
    #[error("not a Cribble model; `cribble train` makes one")]
    NotAModel,
    /// A later release wrote the file.
    #[error(
        "the model is in format {0} and this release reads up to format {FORMAT}; upgrade Cribble"
    )]
    Newer(u32),
    /// The file was cut off or changed.
    #[error("the model is damaged: {0}")]
    Damaged(String),
}

pub fn damaged(cause: impl ToString) -> FormatError {
    FormatError::Damaged(cause.to_string())
}

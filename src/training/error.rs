//! What can go wrong in training.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::learn::LearnError;

/// Why a model could not be made or measured.
#[derive(Debug, thiserror::Error)]
pub enum TrainingError {
    /// The items do not allow the pipeline or the split.
    #[error(transparent)]
    Learn(#[from] LearnError),
    /// Too little remains once some items are left out to set the thresholds.
    #[error("{0}, once items are left out to set the model's thresholds")]
    TooFewToLeaveOut(LearnError),
    /// A recipe, a table, or a path that should hold items, could not be used.
    #[error("{}: {cause}", path.display())]
    Input {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A split by date was asked of items that lack one.
    #[error("{0} items have no date to split by; apps have none, and a table's is named by --date")]
    Undated(usize),
}

/// Reads the TOML text of the file at `path`.
pub(super) fn parse<Recipe: DeserializeOwned>(
    path: &Path,
    text: &str,
) -> Result<Recipe, TrainingError> {
    toml::from_str(text).map_err(|error| unusable(path, error))
}

pub(super) fn unusable(path: &Path, cause: impl ToString) -> TrainingError {
    TrainingError::Input { path: path.to_owned(), cause: cause.to_string() }
}

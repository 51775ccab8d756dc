//! Only a whole report replaces an earlier one.

use std::io;

use anyhow::Context;

use super::guard::Guard;
use super::warn;
use crate::output::AtomicFile;

/// How much of what the user asked for a report covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    Whole,
    /// The scan was interrupted, or one of its paths does not exist.
    Partial,
    Nothing,
}

/// What became of a report.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Written,
    /// The file that was asked for still holds an earlier report.
    EarlierKept,
}

/// Commits a finished report under `name`, beside the earlier one there, or not at all.
pub fn deliver(
    mut file: AtomicFile,
    commit: fn(AtomicFile) -> io::Result<()>,
    name: &str,
    coverage: Coverage,
    guard: &Guard,
) -> anyhow::Result<Outcome> {
    let mut outcome = Outcome::Written;
    if coverage == Coverage::Nothing && file.replaces_content() {
        warn(format_args!("{name} is kept, since no app or message was found"));
        return Ok(Outcome::EarlierKept);
    }
    if coverage == Coverage::Partial
        && let Some(beside) = file.spare_existing()
    {
        guard.check_replacing(beside)?;
        warn(format_args!("{name} is kept; the partial report is {}", beside.display()));
        outcome = Outcome::EarlierKept;
    }
    commit(file).with_context(|| name.to_owned()).map(|()| outcome)
}

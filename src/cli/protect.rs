//! Keeps an output file from replacing what the user would miss.

use std::path::Path;

use crate::blob::Blob;
use crate::identify::{self, HEAD_BYTES, Kind};
use crate::output::AtomicFile;
use anyhow::{Context, bail};

/// Refuses an output file that is one of the inputs, since Cribble never changes its input.
pub fn protect_inputs<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> anyhow::Result<()> {
    let Ok(target) = output.canonicalize() else { return Ok(()) };
    if target.is_file()
        && inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == target))
    {
        bail!("{}: this is an input; choose another output file", output.display());
    }
    Ok(())
}

/// Finds out before long work that its result could not be saved.
pub fn check_output(output: &Path, inputs: Vec<&Path>) -> anyhow::Result<()> {
    protect_inputs(output, inputs)?;
    AtomicFile::create(output).map(drop).with_context(|| output.display().to_string())
}

/// The kind of an existing file that holds mail or an app, which a report must never replace.
pub fn evidence_kind(path: &Path) -> Option<Kind> {
    let file = path.is_file().then(|| std::fs::File::open(path).ok())??;
    let head = Blob::from_file(file).ok()?.head(HEAD_BYTES as u64).ok()?;
    Some(identify::by_content(&head)).filter(|&kind| kind != Kind::Other)
}

//! Shortcuts.

use super::{Analysis, Failure, Input, markers};
use crate::identify::FileKind;

pub(super) fn analyse(file: &Input, found: &mut Analysis) -> Result<(), Failure> {
    markers::find(FileKind::Shortcut, file.bytes, found);
    Ok(())
}

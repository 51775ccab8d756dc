//! Office documents.

use memchr::memmem;

use super::{Analysis, Failure, Input, markers, package};
use crate::identify::FileKind;

pub(super) fn analyse(file: &Input, found: &mut Analysis) -> Result<(), Failure> {
    markers::find(FileKind::Office, file.bytes, found);
    Ok(())
}

pub(super) fn analyse_package(file: &Input, found: &mut Analysis) -> Result<(), Failure> {
    package::read(file, found, |path, content, found| {
        let has = |text: &str| memmem::find(content, text.as_bytes()).is_some();
        if path.ends_with("vbaProject.bin") || path.starts_with("xl/macrosheets/") {
            found.add_trait("macros");
            return true;
        }
        if path.ends_with("settings.xml.rels")
            && has("/attachedTemplate")
            && (has("Target=\"http") || has("Target='http"))
        {
            found.add_trait("remote template");
        }
        (path.ends_with(".xml") || path.ends_with(".rels")) && content.starts_with(b"<")
    })
}

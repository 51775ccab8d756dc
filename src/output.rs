//! Writes a file so that it is either complete or untouched.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A file that takes its name only on [`AtomicFile::commit`]. Dropping it leaves nothing behind.
#[derive(Debug)]
pub struct AtomicFile {
    file: File,
    /// The draft and the name that it will take. A device or a pipe is written directly.
    draft: Option<(TempPath, PathBuf)>,
}

impl AtomicFile {
    /// Starts a draft beside `path`, with the permissions of the file that it will replace.
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|about| !about.is_file()) {
            return Ok(Self { file: File::options().write(true).open(path)?, draft: None });
        }
        let target =
            if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
        let folder = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
        let draft = tempfile::Builder::new()
            .prefix(".cribble-")
            .make_in(folder, |draft| File::create_new(draft))?;
        let (file, draft) = draft.into_parts();
        if let Some(about) = existing {
            file.set_permissions(about.permissions())?;
        }
        Ok(Self { file, draft: Some((draft, target)) })
    }

    /// Replaces a file's whole content.
    pub fn write(path: &Path, content: &[u8]) -> io::Result<()> {
        let mut file = Self::create(path)?;
        file.write_all(content)?;
        file.commit()
    }

    /// A second handle, for a writer that must own what it writes to.
    pub fn handle(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    /// Spares the file that would be replaced, if there is one, by aiming at `NAME.partial.EXT`
    /// instead. Returns that path.
    pub fn spare_existing(&mut self) -> Option<&Path> {
        let (_, target) = self.draft.as_mut().filter(|(_, target)| target.exists())?;
        let extension = target.extension().map(ToOwned::to_owned);
        target.set_extension("partial");
        target.add_extension(extension.unwrap_or_default());
        Some(target)
    }

    /// Puts the finished file in place, once its content is on the disk.
    pub fn commit(self) -> io::Result<()> {
        if self.draft.is_some() {
            self.file.sync_all()?;
        }
        self.commit_unsynced()
    }

    /// Puts the finished file in place without waiting for the disk, which takes milliseconds.
    /// No failure of the program leaves it half written, but a power cut may.
    pub(crate) fn commit_unsynced(self) -> io::Result<()> {
        let Some((draft, target)) = self.draft else { return Ok(()) };
        Ok(draft.persist(target)?)
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

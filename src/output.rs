//! Writes a file so that it is either complete or untouched.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

/// Linux gives up after as many.
const MOST_LINKS: usize = 40;

/// The drafts on disk. A signal ends the program without running destructors.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every draft and lets no thread start another, for a program that is about to end.
pub(crate) fn discard_drafts() {
    let drafts = drafts();
    drafts.iter().for_each(|draft| _ = fs::remove_file(draft));
    std::mem::forget(drafts);
}

/// A file that takes its name only on [`AtomicFile::commit`]. Dropping it leaves nothing behind.
#[derive(Debug)]
pub struct AtomicFile {
    file: File,
    /// A device, a pipe or an open descriptor is written directly.
    draft: Option<Draft>,
}

#[derive(Debug)]
struct Draft {
    path: TempPath,
    target: PathBuf,
    _listed: Listed,
}

/// A draft's entry in [`DRAFTS`].
#[derive(Debug)]
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        drafts().retain(|draft| *draft != self.0);
    }
}

impl AtomicFile {
    /// Starts a draft of the file that `path` leads to, with that file's permissions.
    pub fn create(path: &Path) -> io::Result<Self> {
        let direct = |file| Self { file, draft: None };
        if let Some(descriptor) = descriptor(path) {
            return open_descriptor(&descriptor).map(direct);
        }
        match fs::metadata(path) {
            Ok(about) if about.is_file() => Self::in_place_of(&fs::canonicalize(path)?),
            Ok(_) => File::options().write(true).open(path).map(direct),
            Err(_) => Self::in_place_of(path),
        }
    }

    /// Starts a draft that takes this very name. A link there is replaced and never followed.
    pub(crate) fn in_place_of(path: &Path) -> io::Result<Self> {
        let target = std::path::absolute(path)?;
        let folder = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
        let mut drafts = drafts();
        let (file, path) = tempfile::Builder::new()
            .prefix(".cribble-")
            .make_in(folder, |draft| File::create_new(draft))?
            .into_parts();
        drafts.push(path.to_path_buf());
        drop(drafts);
        let listed = Listed(path.to_path_buf());
        if let Some(about) = fs::symlink_metadata(&target).ok().filter(fs::Metadata::is_file) {
            file.set_permissions(about.permissions())?;
        }
        Ok(Self { file, draft: Some(Draft { path, target, _listed: listed }) })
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

    /// Whether a commit would replace a file that holds something.
    pub(crate) fn replaces_content(&self) -> bool {
        let existing = self.draft.as_ref().and_then(|draft| fs::metadata(&draft.target).ok());
        existing.is_some_and(|about| about.len() > 0)
    }

    /// Aims at `NAME.partial.EXT` instead, if the draft would replace something. Returns that path.
    pub(crate) fn spare_existing(&mut self) -> Option<&Path> {
        let replaces_content = self.replaces_content();
        let Draft { target, .. } = self.draft.as_mut().filter(|_| replaces_content)?;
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
        self.rename()
    }

    /// Puts one of many files in place. Waiting for the disk takes milliseconds, so where
    /// [`sync_folder`] can wait once for all of them, it is left to that.
    pub(crate) fn commit_among_many(self) -> io::Result<()> {
        if cfg!(target_os = "linux") { self.rename() } else { self.commit() }
    }

    fn rename(self) -> io::Result<()> {
        let Some(Draft { path, target, _listed }) = self.draft else { return Ok(()) };
        Ok(path.persist(target)?)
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

/// Waits until the files of [`AtomicFile::commit_among_many`] are on the disk.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(File::open(folder)?)?;
    Ok(())
}

/// The open descriptor that a path such as `/dev/stdout` stands for. The file behind it is the
/// shell's, which may have opened it to append.
pub(crate) fn descriptor(path: &Path) -> Option<PathBuf> {
    let descriptors = fs::canonicalize("/dev/fd").ok()?;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let is_descriptor = |step: &PathBuf| {
        step.parent().and_then(|folder| folder.canonicalize().ok()).as_ref() == Some(&descriptors)
    };
    std::iter::successors(std::path::absolute(path).ok(), follow)
        .take(MOST_LINKS)
        .find(is_descriptor)
}

fn open_descriptor(path: &Path) -> io::Result<File> {
    // A copy shares its position with whatever the shell runs next; opening the path would not.
    #[cfg(unix)]
    {
        use std::os::fd::AsFd;
        if path.ends_with("1") {
            return io::stdout().as_fd().try_clone_to_owned().map(File::from);
        } else if path.ends_with("2") {
            return io::stderr().as_fd().try_clone_to_owned().map(File::from);
        }
    }
    File::options().append(true).open(path)
}

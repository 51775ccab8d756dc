//! The files in a zip archive.

use std::io::{BufReader, Read};
use std::ops::ControlFlow;

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::compression::check_expansion;
use super::{Child, ContainerError, Content, Options, Visitor};
use crate::blob::{Blob, BlobReader};
use crate::identify::{self, Kind};
use crate::limits::{ARCHIVE_ENTRIES, SEEKABLE_SIZE};
use crate::record::Origin;

const LOCAL_HEADER_BYTES: u64 = 30;
/// The entries that mark Office Open XML, OpenDocument or EPUB, and Java archives.
const DOCUMENT_MARKS: [&str; 3] = ["[Content_Types].xml", "mimetype", "META-INF/MANIFEST.MF"];

/// One file, as the central directory describes it.
struct Entry {
    index: usize,
    name: String,
    header_start: u64,
    stored_size: u64,
    size: u64,
    is_locked: bool,
    is_compressed: bool,
}

struct Archive<'a> {
    blob: &'a Blob,
    zip: ZipArchive<BufReader<BlobReader>>,
    passwords: &'a [String],
    /// What the entries opened so far declare that they expand to.
    expanded: u64,
}

pub(super) fn unpack(
    blob: &Blob,
    options: &Options,
    visit: &mut Visitor,
) -> Result<(), ContainerError> {
    let mut archive = Archive::open(blob, &options.passwords)?;
    let (entries, overlapping) = archive.entries()?;
    for entry in entries {
        let origin = Origin { offset: Some(entry.header_start), ..Origin::default() };
        let flow =
            archive.read(&entry, |content| visit(Child::file(entry.name.clone(), origin, content)));
        if flow.is_break() {
            return Ok(());
        }
    }
    if overlapping > 0 { Err(ContainerError::Overlapping(overlapping)) } else { Ok(()) }
}

/// Whether the archive is a document or a Java library, and carries nothing that Cribble reads.
pub(super) fn is_document(blob: &Blob) -> bool {
    let Ok(archive) = Archive::open(blob, &[]) else { return false };
    if !DOCUMENT_MARKS.iter().any(|mark| archive.zip.index_for_name(mark).is_some()) {
        return false;
    }
    // Anyone can add a mark to an archive, so what the entries hold decides.
    let mut is_plain = true;
    let outcome = unpack(blob, &Options::default(), &mut |child| {
        let mut head = Vec::new();
        is_plain = identify::claimed_by_name(&child.name).is_none()
            && child.content.is_ok_and(|content| {
                content.into_reader().take(1024).read_to_end(&mut head).is_ok()
            })
            && identify::by_content(&head) == Kind::Other;
        if is_plain { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    is_plain && outcome.is_ok()
}

impl<'a> Archive<'a> {
    fn open(blob: &'a Blob, passwords: &'a [String]) -> Result<Self, ContainerError> {
        let zip = ZipArchive::new(BufReader::new(blob.reader()))?;
        ARCHIVE_ENTRIES.check(zip.len() as u64)?;
        Ok(Self { blob, zip, passwords, expanded: 0 })
    }

    /// The files in stored order, and the number left out because they reuse another's bytes.
    fn entries(&self) -> Result<(Vec<Entry>, usize), ContainerError> {
        let mut entries = Vec::new();
        for index in 0..self.zip.len() {
            let entry = self.zip.by_index_data(index)?;
            if entry.is_dir() && entry.size() == 0 {
                continue;
            }
            entries.push(Entry {
                index,
                name: entry.name().unwrap_or(String::from_utf8_lossy(entry.name_raw())).into(),
                header_start: entry.header_start(),
                stored_size: entry.compressed_size(),
                size: entry.size(),
                is_locked: entry.encrypted(),
                is_compressed: entry.compression() != CompressionMethod::Stored,
            });
        }
        entries.sort_by_key(|entry| entry.header_start);
        let (listed, mut free_from) = (entries.len(), 0);
        entries.retain(|entry| {
            let is_apart = entry.header_start >= free_from;
            if is_apart {
                let len = entry.stored_size.saturating_add(LOCAL_HEADER_BYTES);
                free_from = entry.header_start.saturating_add(len);
            }
            is_apart
        });
        let overlapping = listed - entries.len();
        Ok((entries, overlapping))
    }

    /// Opens an entry and lends its content to `consume`.
    fn read<T>(
        &mut self,
        entry: &Entry,
        consume: impl FnOnce(Result<Content, ContainerError>) -> T,
    ) -> T {
        let expanded = self.expanded.saturating_add(entry.size);
        if let Err(error) = check_expansion(self.blob.len(), expanded) {
            return consume(Err(error.into()));
        }
        self.expanded = expanded;
        if entry.is_locked {
            return consume(self.unlock(entry).map(Content::Blob));
        }
        match self.zip.by_index(entry.index) {
            Ok(mut file) => match file.data_start().filter(|_| !entry.is_compressed) {
                Some(start) => {
                    let stored = self.blob.slice(start, entry.stored_size);
                    consume(stored.map(Content::Blob).map_err(|_| ContainerError::CutOff("zip")))
                }
                None => consume(Ok(Content::Stream(&mut file))),
            },
            Err(error) => consume(Err(error.into())),
        }
    }

    /// One wrong password in 256 passes ZipCrypto's first check, so each is tried to the end.
    fn unlock(&mut self, entry: &Entry) -> Result<Blob, ContainerError> {
        for password in self.passwords {
            match self.zip.by_index_decrypt(entry.index, password.as_bytes()) {
                Ok(file) => match Blob::from_reader(file, SEEKABLE_SIZE) {
                    Ok(blob) => return Ok(blob),
                    Err(_) => continue,
                },
                Err(ZipError::InvalidPassword) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Err(if self.passwords.is_empty() {
            ContainerError::Locked
        } else {
            ContainerError::WrongPassword
        })
    }
}

impl From<ZipError> for ContainerError {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::CompressionMethodNotSupported(method) => {
                Self::Unsupported(format!("zip compression method {method}"))
            }
            ZipError::Io(error) => Self::damaged("zip", error),
            ZipError::InvalidArchive(why) => Self::damaged("zip", why),
            error => Self::damaged("zip", error),
        }
    }
}

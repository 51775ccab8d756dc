//! The files in a disc image: ISO 9660 with its extensions, and UDF.
//!
//! An image may list different files in each of its directory trees. Windows shows UDF before Joliet
//! before the rest, so they are read in that order, and a file counts in the first that has it.

use std::fmt::Display;
use std::io::{self, Read};
use std::ops::ControlFlow::{self, Continue};

use foldhash::HashSet;
use hadris_fs::sync::FileSystem;
use hadris_fs::{DirCursor, Error, ErrorKind, FileType, MountOptions, NodeId};
use hadris_iso::Namespace;
use hadris_iso::sync::IsoFs;
use hadris_storage::sync::BlockDevice;
use hadris_storage::{BlockIndex, BlockSize};
use hadris_udf::sync::UdfFs;
use rawzip::ReaderAt;

use super::compression::check_expansion;
use super::{Child, ContainerError, Content, Passwords, Visitor};
use crate::blob::Blob;
use crate::limits::ARCHIVE_ENTRIES;
use crate::record::Origin;

const SECTOR: BlockSize = BlockSize::new(512).expect("it is not zero");
/// Files of one length that agree this far are taken for one file, listed in two trees.
const COMPARED_BYTES: u64 = 64 << 10;
/// UDF allows 1,023 bytes.
const LONGEST_PATH: usize = 4096;

pub(super) fn unpack(
    blob: &Blob,
    _: &Passwords,
    visit: &mut Visitor,
) -> Result<(), ContainerError> {
    let mut walk =
        Walk { visit, stored: blob.len(), expanded: 0, entries: 0, seen: <_>::default() };
    let mut outcomes = Vec::new();
    match UdfFs::mount(Image(blob), MountOptions::new()) {
        Ok(tree) => outcomes.push(walk.tree(tree)),
        Err(error) if error.kind() == ErrorKind::NotRecognized => {}
        Err(error) => outcomes.push(Err(damaged(error.into_error()))),
    }
    for namespace in [Namespace::Joliet, Namespace::Preferred] {
        if outcomes.iter().any(|outcome| matches!(outcome, Ok(ControlFlow::Break(())))) {
            return Ok(());
        }
        match IsoFs::mount_namespace(Image(blob), MountOptions::new(), namespace) {
            Ok(tree) => outcomes.push(walk.tree(tree)),
            Err(_) if namespace == Namespace::Joliet => {}
            Err(error) if error.kind() == ErrorKind::NotRecognized && !outcomes.is_empty() => {}
            Err(error) => outcomes.push(Err(damaged(error.into_error()))),
        }
    }
    outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))
}

fn damaged(why: impl Display) -> ContainerError {
    ContainerError::damaged("iso", why)
}

struct Walk<'a, 'v> {
    visit: &'a mut Visitor<'v>,
    stored: u64,
    expanded: u64,
    entries: u64,
    /// The length and checksum of each file in the earlier trees.
    seen: HashSet<(u64, u32)>,
}

impl Walk<'_, '_> {
    fn tree(&mut self, mut tree: impl FileSystem) -> Result<ControlFlow<()>, ContainerError> {
        let mut folders = vec![(tree.root(), String::new())];
        let mut entered = HashSet::from_iter([tree.root()]);
        let (mut listed, mut outcome) = (Vec::new(), Ok(Continue(())));
        while let Some((folder, prefix)) = folders.pop() {
            let mut cursor = DirCursor::from_raw(0);
            while let Some(entry) = tree.readdir(folder, cursor).unwrap_or_else(|error| {
                outcome = Err(damaged(error));
                None
            }) {
                cursor = entry.next_cursor();
                self.entries += 1;
                ARCHIVE_ENTRIES.check(self.entries)?;
                let path = format!("{prefix}{}", String::from_utf8_lossy(entry.name().as_bytes()));
                match entry.file_type() {
                    FileType::Dir if path.len() < LONGEST_PATH && entered.insert(entry.node()) => {
                        folders.push((entry.node(), path + "/"));
                    }
                    FileType::Dir => outcome = Err(damaged("its folders loop or lie too deep")),
                    FileType::Symlink => {}
                    _ => {
                        let file = File { tree: &mut tree, node: entry.node(), position: 0 };
                        if self.file(path, entry.metadata().len(), file, &mut listed)?.is_break() {
                            return Ok(ControlFlow::Break(()));
                        }
                    }
                }
            }
        }
        self.seen.extend(listed);
        outcome
    }

    fn file(
        &mut self,
        path: String,
        len: u64,
        mut file: impl Read,
        listed: &mut Vec<(u64, u32)>,
    ) -> Result<ControlFlow<()>, ContainerError> {
        let mut head = Vec::new();
        // A failure shows again when the rest is read.
        let _ = (&mut file).take(COMPARED_BYTES).read_to_end(&mut head);
        // Entries may share their sectors, and so expand without being compressed.
        self.expanded += head.len() as u64;
        check_expansion(self.stored, self.expanded)?;
        let key = (len, crc32fast::hash(&head));
        if self.seen.contains(&key) {
            return Ok(Continue(()));
        }
        listed.push(key);
        let mut content = head.as_slice().chain(file);
        Ok((self.visit)(Child::file(path, Origin::default(), Ok(Content::Stream(&mut content)))))
    }
}

struct File<'a, T> {
    tree: &'a mut T,
    node: NodeId,
    position: u64,
}

impl<T: FileSystem> Read for File<'_, T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.tree.read(self.node, self.position, buffer);
        let count = count.map_err(|error| io::Error::other(damaged(error)))?;
        self.position += count as u64;
        Ok(count)
    }
}

/// The image as a disc.
struct Image<'a>(&'a Blob);

impl hadris_io::ErrorType for Image<'_> {
    type Error = std::convert::Infallible;
}

impl BlockDevice for Image<'_> {
    fn block_size(&self) -> BlockSize {
        SECTOR
    }

    fn block_count(&self) -> u64 {
        self.0.len() / u64::from(SECTOR.get())
    }

    fn read_blocks(
        &mut self,
        first: BlockIndex,
        buffer: &mut [u8],
    ) -> Result<(), Error<Self::Error>> {
        let offset = first.get().saturating_mul(SECTOR.get().into());
        let outcome = self.0.read_exact_at(buffer, offset);
        outcome.map_err(|_| Error::new(ErrorKind::InvalidInput, "the image is cut off"))
    }
}

//! The files in a RAR archive.

use std::cell::RefCell;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;
use std::time::{Duration, Instant};

use rars::{
    Archive, ArchiveMember, ArchiveReadOptions, ArchiveReader, ErrorKind, ExtractionDecision,
    ExtractionErrorAction,
};
use tempfile::SpooledTempFile;

use super::{Child, ContainerError, Content, Passwords, Visitor};
use crate::blob::{Blob, BlobReader};
use crate::limits::{
    ARCHIVE_ENTRIES, DECODER_MEMORY, EXPANSION_RATIO, KEY_DERIVATION, LimitExceeded,
};
use crate::record::Origin;

/// The crate pushes each file out whole before anyone can stop it, so a RAR may expand by less
/// than other archives beyond the ratio. A file up to this size also stays in memory.
const ALLOWANCE: u64 = 32 << 20;
/// What the fixed 2^18 shorter rounds of RAR 3 and 4 count for.
const LEGACY_ROUNDS: u64 = 1 << 16;
/// Encrypted headers hide how many rounds their files ask for, and the crate does them all as it
/// parses. A file's key takes about 10 ms.
const LONGEST_PARSE: Duration = Duration::from_millis(900);

pub(super) fn unpack(
    blob: &Blob,
    passwords: &Passwords,
    visit: &mut Visitor,
) -> Result<(), ContainerError> {
    let plain = Source { reader: blob.reader(), deadline: None };
    let (archive, password) = match ArchiveReader::read_reader_with_options(plain, options(None)) {
        Err(error) if error.kind() == ErrorKind::PasswordRequired => {
            let (archive, password) = open_encrypted_headers(blob, passwords)?;
            (archive, Ok(Some(password)))
        }
        archive => {
            let archive = archive?;
            let password = find_password(&archive, blob, passwords);
            (archive, password)
        }
    };
    extract(&archive, blob, password, visit)
}

fn options(password: Option<&str>) -> ArchiveReadOptions<'_> {
    ArchiveReadOptions::with_optional_password(password.map(str::as_bytes))
        .with_max_header_count(ARCHIVE_ENTRIES.most)
        .with_rar50_dictionary_size_limit(DECODER_MEMORY.most)
        .with_max_reader_workspace_bytes(2 * DECODER_MEMORY.most)
}

fn open_encrypted_headers(
    blob: &Blob,
    passwords: &Passwords,
) -> Result<(Archive, String), ContainerError> {
    let rounds = header_rounds(&blob.head(64)?);
    let (archive, password) = passwords.try_each(rounds, |password| {
        let started = Instant::now();
        let deadline = passwords.is_limited().then(|| started + LONGEST_PARSE);
        let source = Source { reader: blob.reader(), deadline };
        match ArchiveReader::read_reader_with_options(source, options(Some(password))) {
            Ok(archive) => Some(Ok((archive, password.to_owned()))),
            Err(_) if started.elapsed() < LONGEST_PARSE / 4 => None,
            Err(_) => {
                // No one key takes so long. Only the time tells how many a failed parse derived.
                let share = started.elapsed().div_duration_f64(LONGEST_PARSE);
                passwords.charge((share * KEY_DERIVATION.most as f64) as u64).err().map(Err)
            }
        }
    })??;
    passwords.charge(file_rounds(&archive).fold(0, u64::saturating_add))?;
    Ok((archive, password))
}

/// The password that opens the first encrypted file, if there is one.
fn find_password(
    archive: &Archive,
    blob: &Blob,
    passwords: &Passwords,
) -> Result<Option<String>, ContainerError> {
    let Some(rounds) = file_rounds(archive).max() else { return Ok(None) };
    // Refused before any work, since a try on a solid archive may derive every key.
    passwords.charge(file_rounds(archive).skip(1).fold(0, u64::saturating_add))?;
    let is_solid = archive.members().any(|member| member.is_solid());
    let password = passwords.try_each(rounds, |password| {
        let options = options(Some(password)).with_max_total_output_bytes(most_output(blob));
        let mut is_tried = false;
        let outcome = archive.extract_with_control(options, |member| {
            if is_tried {
                return Ok(ExtractionDecision::Stop);
            }
            // An empty file has nothing that a wrong password could spoil.
            is_tried = member.meta.is_encrypted && member.meta.unpacked_size > 0;
            Ok(match is_tried || is_solid {
                true => ExtractionDecision::Extract(Box::new(io::sink())),
                false => ExtractionDecision::Skip,
            })
        });
        outcome.is_ok().then(|| password.to_owned())
    })?;
    Ok(Some(password))
}

fn most_output(blob: &Blob) -> u64 {
    blob.len().saturating_mul(EXPANSION_RATIO.most).saturating_add(ALLOWANCE)
}

fn extract(
    archive: &Archive,
    blob: &Blob,
    password: Result<Option<String>, ContainerError>,
    visit: &mut Visitor,
) -> Result<(), ContainerError> {
    let (password, lock) = match password {
        Ok(password) => (password, None),
        Err(error) => (None, Some(error.shared())),
    };
    let output = RefCell::new(Output { visit, current: None, flow: Continue(()) });
    let (mut reached, mut expanded) = (0, 0_u64);
    let outcome = archive.extract_with_control_and_errors(
        options(password.as_deref()).with_max_total_output_bytes(most_output(blob)),
        |member| {
            let mut output = output.borrow_mut();
            reached += 1;
            if output.finish(None).is_break() {
                return Ok(ExtractionDecision::Stop);
            }
            let grown = expanded.saturating_add(member.meta.unpacked_size);
            let refusal = match &lock {
                _ if member.meta.is_directory => return Ok(ExtractionDecision::Skip),
                Some(lock) if member.meta.is_encrypted => lock(),
                _ if grown > most_output(blob) => LimitExceeded(EXPANSION_RATIO).into(),
                _ => {
                    expanded = grown;
                    return Ok(ExtractionDecision::Extract(output.start(member)));
                }
            };
            let _ = output.hand_on(member, Err(refusal));
            Ok(ExtractionDecision::Skip)
        },
        |_, error| {
            let _ = output.borrow_mut().finish(Some(error.clone().into()));
            Ok(ExtractionErrorAction::Continue)
        },
    );

    let mut output = output.into_inner();
    let Err(error) = outcome else {
        let _ = output.finish(None);
        return Ok(());
    };
    // In a solid archive each file needs those before it, so the rest can only be named.
    let (error, is_named) = (ContainerError::from(error).shared(), output.current.is_some());
    let cause = || lock.as_ref().map_or_else(&error, |lock| lock());
    let _ = output.finish(Some(error()));
    for member in archive.members().skip(reached).filter(|member| !member.meta.is_directory) {
        let _ = output.hand_on(&member, Err(cause()));
    }
    if is_named || lock.is_some() { Ok(()) } else { Err(error()) }
}

/// Turns the crate's writes into children.
struct Output<'a, 'v> {
    visit: &'a mut Visitor<'v>,
    current: Option<(ArchiveMember, Spool)>,
    flow: ControlFlow<()>,
}

impl Output<'_, '_> {
    fn start(&mut self, member: &ArchiveMember) -> Box<dyn Write> {
        let spool = Spool(Rc::new(RefCell::new(SpooledTempFile::new(ALLOWANCE as usize))));
        self.current = Some((member.clone(), spool.clone()));
        Box::new(spool)
    }

    /// Visits the file that was being written.
    fn finish(&mut self, failure: Option<ContainerError>) -> ControlFlow<()> {
        let Some((member, Spool(file))) = self.current.take() else { return self.flow };
        let mut file = file.borrow_mut();
        match failure.map_or_else(|| Ok(file.rewind()?), Err) {
            Ok(()) => self.hand_on(&member, Ok(Content::Stream(&mut *file))),
            Err(error) => self.hand_on(&member, Err(error)),
        }
    }

    fn hand_on(
        &mut self,
        member: &ArchiveMember,
        content: Result<Content, ContainerError>,
    ) -> ControlFlow<()> {
        if self.flow.is_break() {
            return Break(());
        }
        let name = member.meta.name_lossy().replace('\\', "/");
        let child = Child::file(name, Origin::default(), content);
        self.flow = (self.visit)(Child { is_encrypted: member.meta.is_encrypted, ..child });
        self.flow
    }
}

#[derive(Clone)]
struct Spool(Rc<RefCell<SpooledTempFile>>);

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The archive's bytes. Reading them fails past the deadline, which ends a parse.
struct Source {
    reader: BlobReader,
    deadline: Option<Instant>,
}

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() > deadline)
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if is_past(self.deadline) {
            return Err(LimitExceeded(KEY_DERIVATION).into());
        }
        self.reader.read(buffer)
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }
}

/// Three of RAR 5's hash rounds take as long as two that the limit counts.
fn rounds(power: u8) -> u64 {
    1_u64.checked_shl(power.into()).unwrap_or(u64::MAX) / 3 * 2
}

/// The work of deriving each encrypted file's key.
fn file_rounds(archive: &Archive) -> impl Iterator<Item = u64> {
    let all: Vec<_> = match archive {
        Archive::Rar50Plus(archive) => archive
            .files()
            .filter_map(|it| Some(rounds(it.encryption.as_ref()?.kdf_count)))
            .collect(),
        _ => archive.members().filter(|it| it.meta.is_encrypted).map(|_| LEGACY_ROUNDS).collect(),
    };
    all.into_iter()
}

/// The work of one try on encrypted headers. In RAR 5 it follows the signature, a checksum and five
/// numbers, each of which ends in a byte below 0x80.
fn header_rounds(head: &[u8]) -> u64 {
    let Some([_, _, _, _, header @ ..]) = head.strip_prefix(b"Rar!\x1a\x07\x01\0") else {
        return LEGACY_ROUNDS;
    };
    let sixth = header.split_inclusive(|&byte| byte < 0x80).nth(5);
    sixth.map_or(u64::MAX, |bytes| rounds(bytes[0]))
}

impl From<rars::Error> for ContainerError {
    fn from(error: rars::Error) -> Self {
        match error.kind() {
            ErrorKind::BadPassword => Self::WrongPassword,
            ErrorKind::PasswordRequired => Self::Locked,
            ErrorKind::ResourceLimit => LimitExceeded(DECODER_MEMORY).into(),
            _ => Self::damaged("rar", error),
        }
    }
}

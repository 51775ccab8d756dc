//! The files in a 7-Zip archive.

use std::io::{self, BufReader, Read};
use std::ops::ControlFlow::{self, Break, Continue};

use memchr::memmem;
use sevenz_rust2::{Archive, ArchiveEntry, Block, BlockDecoder, EncoderMethod, Error, Password};

use super::compression::{bounded, check_expansion, decompress};
use super::{Child, ContainerError, Content, Passwords, Visitor, zstd};
use crate::blob::Blob;
use crate::identify::Format;
use crate::limits::{ARCHIVE_ENTRIES, DECODER_MEMORY, LimitExceeded};
use crate::little_endian::LittleEndian;
use crate::record::Origin;

const START_HEADER_BYTES: u64 = 32;
const MEMORY_KIB: usize = (DECODER_MEMORY.most >> 10) as usize;
/// A header that is itself encrypted only says where and how, in a few dozen bytes.
const ENCODED_HEADER_BYTES: u64 = 64 << 10;
/// This many of 7-Zip's short hash rounds take as long as one that the limit counts.
const ROUNDS_PER_UNIT: u64 = 8;

pub(super) fn unpack(
    blob: &Blob,
    passwords: &Passwords,
    visit: &mut Visitor,
) -> Result<(), ContainerError> {
    let open = |password: &Password| {
        Archive::read_with_memory_limit(&mut BufReader::new(blob.reader()), password, MEMORY_KIB)
    };
    let (archive, hides_names) = match open(&Password::empty()) {
        Err(Error::PasswordRequired) => {
            let rounds = header_rounds(blob).unwrap_or(u64::MAX);
            (passwords.try_each(rounds, |password| open(&password.into()).ok())?, true)
        }
        archive => (archive?, false),
    };
    ARCHIVE_ENTRIES.check(archive.files.len() as u64)?;

    let mut reader = Reader { blob, archive: &archive, passwords, expanded: 0, key: None };
    let mut visit = |entry: &ArchiveEntry, is_encrypted, content: Result<Content, _>| {
        if entry.is_directory && !entry.has_stream {
            return Continue(());
        }
        let child = Child::file(entry.name.clone(), Origin::default(), content);
        visit(Child { is_encrypted: is_encrypted || hides_names, ..child })
    };
    let in_blocks = (0..archive.blocks.len()).try_for_each(|block| reader.block(block, &mut visit));
    if in_blocks.is_continue() {
        let mut empty = archive.files.iter().filter(|entry| !entry.has_stream);
        let _ = empty.try_for_each(|it| visit(it, false, Ok(Content::Blob(Vec::new().into()))));
    }
    Ok(())
}

/// Receives an entry, whether it is encrypted, and its content.
type EntryVisitor<'v> =
    dyn FnMut(&ArchiveEntry, bool, Result<Content, ContainerError>) -> ControlFlow<()> + 'v;

struct Reader<'a> {
    blob: &'a Blob,
    archive: &'a Archive,
    passwords: &'a Passwords<'a>,
    expanded: u64,
    /// The settings of the last key that was derived, and its password. Blocks mostly share them.
    key: Option<(Vec<&'a [u8]>, Password)>,
}

impl<'a> Reader<'a> {
    /// Visits the files of one block, which can only be decoded from its start.
    fn block(&mut self, index: usize, visit: &mut EntryVisitor) -> ControlFlow<()> {
        let is_encrypted = key_settings(&self.archive.blocks[index]).next().is_some();
        let (blob, mut visited, mut flow) = (self.blob, 0, Continue(()));
        let outcome = self.admit(index).and_then(|password| {
            self.decode(index, &password, &mut |entry, stream| {
                visited += 1;
                let mut content = bounded(Format::SevenZip, stream, 0, || blob.len());
                flow = visit(entry, is_encrypted, Ok(Content::Stream(&mut content)));
                flow
            })
        });
        flow?;
        let Err(error) = outcome else { return Continue(()) };
        let error = error.shared();
        let mut left = self.entries(index).skip(visited);
        left.try_for_each(|entry| visit(entry, is_encrypted, Err(error())))
    }

    /// Checks a block against the limits, and finds its password.
    fn admit(&mut self, index: usize) -> Result<Password, ContainerError> {
        let block = &self.archive.blocks[index];
        let expanded = self.expanded.saturating_add(block.get_unpack_size());
        check_expansion(self.blob.len(), expanded)?;
        self.expanded = expanded;

        let settings: Vec<_> = key_settings(block).collect();
        match &self.key {
            _ if settings.is_empty() => return Ok(Password::empty()),
            Some((known, password)) if *known == settings => return Ok(password.clone()),
            _ => {}
        }
        let rounds = settings.iter().map(|it| rounds(it[0])).fold(0, u64::saturating_add);
        let password = self.passwords.try_each(rounds, |password| {
            Some(Password::from(password)).filter(|password| self.opens(index, password))
        })?;
        Ok(self.key.insert((settings, password)).1.clone())
    }

    /// Nothing checks a password but the data: a wrong one gives a bad checksum, or else noise that
    /// no decoder follows for longer than the archive is.
    fn opens(&self, index: usize, password: &Password) -> bool {
        let mut opens = false;
        let _ = self.decode(index, password, &mut |_, stream| {
            opens = io::copy(&mut stream.take(self.blob.len()), &mut io::sink()).is_ok();
            Break(())
        });
        opens
    }

    fn decode(
        &self,
        index: usize,
        password: &Password,
        each: &mut dyn FnMut(&ArchiveEntry, &mut dyn Read) -> ControlFlow<()>,
    ) -> Result<(), ContainerError> {
        if let [coder] = &self.archive.blocks[index].coders[..]
            && coder.encoder_method_id() == EncoderMethod::ID_ZSTD
        {
            return self.decode_zstd(index, each);
        }
        let mut source = BufReader::new(self.blob.reader());
        BlockDecoder::new_with_memory_limit(
            1,
            MEMORY_KIB,
            index,
            self.archive,
            password,
            &mut source,
        )
        .for_each_entries(&mut |entry, stream| {
            Ok(!entry.has_stream || each(entry, stream).is_continue())
        })?;
        Ok(())
    }

    /// The crate would build a second Zstandard library, in C, for this.
    fn decode_zstd(
        &self,
        index: usize,
        each: &mut dyn FnMut(&ArchiveEntry, &mut dyn Read) -> ControlFlow<()>,
    ) -> Result<(), ContainerError> {
        let (archive, map) = (self.archive, &self.archive.stream_map);
        let stream = map.block_first_pack_stream_index()[index];
        let start = (START_HEADER_BYTES + archive.pack_pos()) + map.pack_stream_offsets()[stream];
        let packed = self.blob.slice(start, archive.pack_sizes()[stream])?;
        let mut block = decompress(Format::SevenZip, zstd::decoder, packed.reader());
        for entry in self.entries(index) {
            let mut content = (&mut block).take(entry.size);
            if each(entry, &mut content).is_break() {
                break;
            }
            io::copy(&mut content, &mut io::sink())?;
        }
        Ok(())
    }

    fn entries(&self, block: usize) -> impl Iterator<Item = &'a ArchiveEntry> + use<'a> {
        let map = &self.archive.stream_map;
        let files = self.archive.files.iter().zip(&map.file_block_index);
        let from_block = files.skip(map.block_first_file_index[block]);
        let with_data = from_block.filter(|(entry, _)| entry.has_stream);
        with_data.take_while(move |(_, index)| **index == Some(block)).map(|(entry, _)| entry)
    }
}

/// For each cipher of a block, the bytes that decide its key: the rounds and the salt.
fn key_settings(block: &Block) -> impl Iterator<Item = &[u8]> {
    let is_cipher = |id: &[u8]| id == EncoderMethod::ID_AES256_SHA256;
    let ciphers = block.coders.iter().filter(move |coder| is_cipher(coder.encoder_method_id()));
    ciphers.filter_map(|coder| match coder.properties() {
        all @ [first, second, ..] => all.get(..2 + usize::from((first >> 7) + (second >> 4))),
        all => all.get(..1),
    })
}

/// The work of one try, from the first byte of a cipher's settings.
fn rounds(settings: u8) -> u64 {
    const UNHASHED: u8 = 0x3f;
    match settings & 0x3f {
        UNHASHED => 0,
        power => (1 << power) / ROUNDS_PER_UNIT,
    }
}

/// The work of one try on an encrypted header, which the crate does not tell before it does it.
fn header_rounds(blob: &Blob) -> Option<u64> {
    let start = blob.head(START_HEADER_BYTES).ok()?;
    let offset = start.number_at(12, 8)?.checked_add(START_HEADER_BYTES)?;
    let len = start.number_at(20, 8).filter(|&len| len <= ENCODED_HEADER_BYTES)?;
    let header = blob.read(offset, len).ok()?;
    let id = EncoderMethod::ID_AES256_SHA256;
    // The id is followed by the length of the settings, which is one byte unless it is padded.
    let of_cipher = |at| match header.get(at + id.len()..) {
        Some([..0x80, settings, ..]) => rounds(*settings),
        _ => u64::MAX,
    };
    Some(memmem::find_iter(&header, id).map(of_cipher).fold(0, u64::saturating_add))
}

impl From<Error> for ContainerError {
    fn from(error: Error) -> Self {
        match error {
            Error::MaxMemLimited { .. } => LimitExceeded(DECODER_MEMORY).into(),
            Error::UnsupportedCompressionMethod(method) => {
                Self::Unsupported(format!("this entry's compression method, {method},"))
            }
            Error::Io(error, _) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Self::CutOff("7z")
            }
            Error::Io(error, _) | Error::MaybeBadPassword(error) => Self::damaged("7z", error),
            Error::Other(why) | Error::Unsupported(why) => Self::damaged("7z", why),
            _ => Self::damaged("7z", "a header is malformed or fails its checksum"),
        }
    }
}

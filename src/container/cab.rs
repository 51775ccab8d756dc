//! The files in a Windows cabinet ([MS-CAB]).
//!
//! The `cab` crate finds a file by its name, which hides the second of two, and decodes a folder
//! from its start for each file in it.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::ops::ControlFlow::{self, Continue};

use flate2::{Decompress, FlushDecompress};
use lzxd::{Lzxd, WindowSize};

use super::compression::{bounded, check_expansion};
use super::{Child, ContainerError, Content, Passwords, Visitor};
use crate::blob::{Blob, BlobReader};
use crate::identify::Format;
use crate::little_endian::LittleEndian;
use crate::record::Origin;

const HAS_PREVIOUS: u64 = 1;
const HAS_NEXT: u64 = 2;
const HAS_RESERVE: u64 = 4;
const NAME_IS_UTF8: u64 = 0x80;
const LONGEST_NAME: u64 = 1024;
const LARGEST_BLOCK: usize = 32 << 10;

type Input = BufReader<BlobReader>;

/// Files that are compressed together.
struct Folder {
    start: u64,
    blocks: u64,
    method: u64,
    /// The bytes that each block's header reserves.
    reserved: i64,
    files: Vec<Entry>,
}

struct Entry {
    name: String,
    /// Where it starts in the folder's content.
    offset: u64,
    len: u64,
}

pub(super) fn unpack(
    blob: &Blob,
    _: &Passwords,
    visit: &mut Visitor,
) -> Result<(), ContainerError> {
    let (folders, is_whole) = directory(blob).map_err(|_| ContainerError::CutOff("cab"))?;
    let mut expanded = 0;
    for folder in folders {
        if unpack_folder(blob, folder, &mut expanded, visit)?.is_break() {
            return Ok(());
        }
    }
    is_whole.then_some(()).ok_or(ContainerError::Unsupported("a cabinet in several parts".into()))
}

/// The folders, and whether they hold all the files that are listed.
fn directory(blob: &Blob) -> io::Result<(Vec<Folder>, bool)> {
    let mut input = BufReader::new(blob.reader());
    let [files_start, folder_count, file_count, flags] =
        fields::<36, 4>(&mut input, [(16, 4), (26, 2), (28, 2), (30, 2)])?;
    let [in_header, in_folder, in_block] = match flags & HAS_RESERVE {
        0 => [0; 3],
        _ => fields::<4, 3>(&mut input, [(0, 2), (2, 1), (3, 1)])?.map(|bytes| bytes as i64),
    };
    input.seek_relative(in_header)?;
    for _ in 0..2 * (flags & (HAS_PREVIOUS | HAS_NEXT)).count_ones() {
        name(&mut input)?;
    }
    let mut folders = Vec::new();
    for _ in 0..folder_count {
        let [start, blocks, method] = fields::<8, 3>(&mut input, [(0, 4), (4, 2), (6, 2)])?;
        input.seek_relative(in_folder)?;
        folders.push(Folder { start, blocks, method, reserved: in_block, files: Vec::new() });
    }
    input.seek(SeekFrom::Start(files_start))?;
    let mut is_whole = true;
    for _ in 0..file_count {
        let [len, offset, folder, attributes] =
            fields::<16, 4>(&mut input, [(0, 4), (4, 4), (8, 2), (14, 2)])?;
        let encoding = match attributes & NAME_IS_UTF8 {
            0 => encoding_rs::WINDOWS_1252,
            _ => encoding_rs::UTF_8,
        };
        let name = encoding.decode(&name(&mut input)?).0.replace('\\', "/");
        match folders.get_mut(folder as usize) {
            Some(folder) => folder.files.push(Entry { name, offset, len }),
            None => is_whole = false,
        }
    }
    Ok((folders, is_whole))
}

/// Reads a header of `BYTES`, and gives the numbers at these offsets and of these widths.
fn fields<const BYTES: usize, const N: usize>(
    input: &mut Input,
    places: [(usize, usize); N],
) -> io::Result<[u64; N]> {
    let mut header = [0; BYTES];
    input.read_exact(&mut header)?;
    Ok(places.map(|(at, width)| header.number_at(at, width).unwrap_or_default()))
}

fn name(input: &mut Input) -> io::Result<Vec<u8>> {
    let mut name = Vec::new();
    input.take(LONGEST_NAME).read_until(0, &mut name)?;
    name.pop().filter(|&last| last == 0).map(|_| name).ok_or(ErrorKind::UnexpectedEof.into())
}

fn unpack_folder(
    blob: &Blob,
    mut folder: Folder,
    expanded: &mut u64,
    visit: &mut Visitor,
) -> Result<ControlFlow<()>, ContainerError> {
    let mut files = std::mem::take(&mut folder.files);
    files.sort_by_key(|file| file.offset);
    let (mut blocks, mut position) = (None, 0);
    for Entry { name, offset, len } in files {
        let mut visit = |content: Result<Content, _>| {
            visit(Child::file(name.clone(), Origin::default(), content))
        };
        // Equal files may be stored once, so one that lies behind starts the folder again.
        if offset < position {
            (blocks, position) = (None, 0);
        }
        *expanded += (offset - position) + len;
        check_expansion(blob.len(), *expanded)?;
        let flow = match blocks.take().map_or_else(|| Blocks::open(blob, &folder), Ok) {
            Ok(opened) => {
                let blocks = blocks.insert(opened);
                // After a failure every read fails, so it shows in this file's content or the next's.
                let _ = io::copy(&mut blocks.take(offset - position), &mut io::sink());
                let mut content = blocks.take(len);
                let flow =
                    visit(Ok(Content::Stream(&mut bounded(Format::Cab, &mut content, 0, || {
                        blob.len()
                    }))));
                position = offset + len - content.limit();
                flow
            }
            Err(error) => visit(Err(error)),
        };
        if flow.is_break() {
            return Ok(flow);
        }
    }
    Ok(Continue(()))
}

/// A folder's content.
struct Blocks {
    input: Input,
    left: u64,
    reserved: i64,
    method: Method,
    block: io::Cursor<Vec<u8>>,
}

enum Method {
    Stored,
    MsZip(Decompress),
    Lzx(Box<Lzxd>),
}

impl Blocks {
    fn open(blob: &Blob, folder: &Folder) -> Result<Self, ContainerError> {
        use WindowSize::{KB32, KB64, KB128, KB256, KB512, MB1, MB2};
        let power = (folder.method >> 8 & 0x1f) as usize;
        let window = [KB32, KB64, KB128, KB256, KB512, MB1, MB2].get(power.wrapping_sub(15));
        let method = match (folder.method & 0xf, window) {
            (0, _) => Method::Stored,
            (1, _) => Method::MsZip(Decompress::new(false)),
            (3, Some(&window)) => Method::Lzx(Box::new(Lzxd::new(window))),
            _ => return Err(ContainerError::Unsupported("this entry's compression method".into())),
        };
        let mut input = BufReader::new(blob.reader());
        input.seek(SeekFrom::Start(folder.start))?;
        let block = io::Cursor::default();
        Ok(Self { input, left: folder.blocks, reserved: folder.reserved, method, block })
    }

    fn next_block(&mut self) -> io::Result<Vec<u8>> {
        let invalid = |why: String| io::Error::new(ErrorKind::InvalidData, why);
        let [checksum, stored_len, len] =
            fields::<8, 3>(&mut self.input, [(0, 4), (4, 2), (6, 2)])?;
        self.input.seek_relative(self.reserved)?;
        let mut stored = vec![0; stored_len as usize];
        self.input.read_exact(&mut stored)?;
        if checksum != 0 && self.reserved == 0 && checksum != sum(&stored) ^ stored_len ^ len << 16
        {
            return Err(invalid("a block's checksum is wrong".into()));
        }
        let block = match &mut self.method {
            Method::Stored => stored,
            Method::MsZip(inflater) => {
                // Each block starts with `CK`, and may refer to the one before it.
                let mut block = Vec::with_capacity(LARGEST_BLOCK);
                inflater.reset(false);
                inflater.set_dictionary(self.block.get_ref())?;
                let deflated = stored.get(2..).unwrap_or_default();
                inflater.decompress_vec(deflated, &mut block, FlushDecompress::Finish)?;
                block
            }
            Method::Lzx(decoder) => {
                let block = decoder.decompress_next(&stored, LARGEST_BLOCK.min(len as usize));
                block.map_err(|error| invalid(error.to_string()))?.to_vec()
            }
        };
        let is_sound = block.len() as u64 == len && len > 0;
        is_sound.then_some(block).ok_or_else(|| invalid("a block has the wrong length".into()))
    }
}

/// All 32-bit words combined by XOR. The odd bytes at the end count in reverse order.
fn sum(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let last = rest.iter().fold(0, |word, &byte| word << 8 | u32::from(byte));
    words.iter().fold(last, |sum, &word| sum ^ u32::from_le_bytes(word)).into()
}

impl Read for Blocks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.block.fill_buf()?.is_empty() {
            let left = std::mem::take(&mut self.left).checked_sub(1);
            let left = left.ok_or(ErrorKind::UnexpectedEof)?;
            self.block = io::Cursor::new(self.next_block()?);
            self.left = left;
        }
        self.block.read(buffer)
    }
}

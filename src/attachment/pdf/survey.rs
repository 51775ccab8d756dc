//! Measures, before hayro opens a file, what it will decode without any limit: the streams that
//! hold cross-references and objects.
//!
//! Any object header in the file may be the one that a cross-reference points to, so all are read.

use std::io::Write;

use foldhash::HashSet;
use hayro_syntax::object::dict::keys::{
    DECODE_PARMS, DP, ENCRYPT, F, FILTER, FIRST, ID, LENGTH, N, O, SIZE, TYPE, U, W,
};
use hayro_syntax::object::{Array, Dict, MaybeRef, Name, Object, ObjectIdentifier, Stream};
use hayro_syntax::reader::{Readable, Reader, ReaderContext, ReaderExt};
use hayro_syntax::{LoadPdfError, Pdf};
use memchr::{memchr_iter, memmem};

use super::stream::{self, Decoded};
use crate::container::Budget;
use crate::limits::{LimitExceeded, PDF_OBJECT_STREAMS, PDF_OBJECTS, PDF_STRUCTURE};

#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    #[error("the PDF does not open: {}", why_not(*.0))]
    Load(#[from] LoadPdfError),
    #[error("the PDF's stream of objects at byte {0} is damaged")]
    Damaged(usize),
}

fn why_not(error: LoadPdfError) -> String {
    match error {
        LoadPdfError::Decryption(cause) => cause.to_string(),
        LoadPdfError::Invalid => "it is damaged, and no page is found".to_owned(),
    }
}

/// Where a stream's dictionary starts.
#[derive(Clone, Copy)]
struct Header {
    at: usize,
    id: Option<ObjectIdentifier>,
}

#[derive(Default)]
struct Survey<'a> {
    file: &'a [u8],
    reference_streams: Vec<Header>,
    object_streams: Vec<Header>,
    other_streams: Vec<Header>,
    /// The encryption dictionary and the file's identifier, which salts the key.
    lock: &'a [u8],
    file_id: &'a [u8],
    /// The bytes of objects that were parsed or decoded.
    size: u64,
    dictionaries: u64,
}

pub(super) fn check(file: &[u8], password: &str, budget: &Budget) -> Result<(), Refusal> {
    let mut survey = Survey { file, ..Survey::default() };
    survey.count_dictionaries(file)?;
    survey.read_headers()?;
    survey.measure_references(budget)?;
    survey.measure_objects(password, budget)
}

impl<'a> Survey<'a> {
    fn grow(&mut self, bytes: usize) -> Result<(), LimitExceeded> {
        self.size += bytes as u64;
        PDF_STRUCTURE.check(self.size)
    }

    /// Each dictionary may be a page, which hayro holds in memory.
    fn count_dictionaries(&mut self, objects: &[u8]) -> Result<(), LimitExceeded> {
        let starts =
            memmem::find_iter(objects, "<<").filter(|at| objects.get(at + 2) != Some(&b'<'));
        self.dictionaries += starts.take(PDF_OBJECTS.most as usize + 1).count() as u64;
        PDF_OBJECTS.check(self.dictionaries)
    }

    fn read_headers(&mut self) -> Result<(), Refusal> {
        let mut stream_keywords = HashSet::default();
        for keyword in memmem::find_iter(self.file, "obj") {
            let mut reader = Reader::new_with(self.file, keyword + "obj".len());
            reader.skip_white_spaces_and_comments();
            let at = reader.offset();
            let dict = Dict::read(&mut reader, &ReaderContext::dummy());
            reader.skip_white_spaces_and_comments();
            // A dictionary that does not parse may have been followed to the end of the file.
            let is_unclosed = dict.is_none() && self.file[at..].starts_with(b"<<");
            let wasted = if is_unclosed { (self.file.len() - at) / 8 } else { 0 };
            self.grow(wasted + reader.offset().saturating_sub(keyword))?;
            let Some(dict) = dict else { continue };

            let header = Header { at, id: id_before(&self.file[..keyword]) };
            let is_stream = reader.peek_bytes("stream".len()) == Some(b"stream");
            stream_keywords.extend(is_stream.then_some(reader.offset()));
            if !is_stream {
                if dict.contains_key(O) && dict.contains_key(U) {
                    self.lock = dict.data();
                }
            } else if dict.contains_key(W) && dict.contains_key(SIZE) {
                self.lock = dict.get::<Dict>(ENCRYPT).map_or(self.lock, |lock| lock.data());
                self.file_id = dict.get::<Array>(ID).map_or(self.file_id, |id| id.data());
                self.reference_streams.push(header);
                self.other_streams.push(header);
            } else if dict.get::<Name>(TYPE).as_deref() == Some(b"ObjStm") {
                self.object_streams.push(header);
            } else {
                self.other_streams.push(header);
            }
        }
        self.refuse_stray_streams(&stream_keywords)
    }

    /// While it repairs a file, hayro also decodes a stream of objects that follows no header.
    fn refuse_stray_streams(&mut self, known: &HashSet<usize>) -> Result<(), Refusal> {
        let mut start = 0;
        for end in memmem::find_iter(self.file, ">>") {
            let mut reader = Reader::new_with(self.file, end + 2);
            reader.forward_tag(b">");
            reader.skip_white_spaces_and_comments();
            self.grow(reader.offset() - end)?;
            if reader.peek_bytes("stream".len()) != Some(b"stream") {
                continue;
            }
            if known.contains(&reader.offset()) {
                start = end;
            } else if may_name_object_stream(&self.file[start..end]) {
                return Err(Refusal::Damaged(end));
            } else {
                self.grow(end - start)?;
            }
        }
        Ok(())
    }

    /// The stream, unless hayro cannot parse it either.
    fn stream(&self, at: usize) -> Result<Option<Stream<'a>>, Refusal> {
        let stream =
            Reader::new_with(self.file, at).read_indirect::<Stream>(&ReaderContext::dummy());
        let Some(dict) = stream.as_ref().map(Stream::dict) else { return Ok(None) };
        // References cannot be followed yet, so they could hide a filter.
        let mut filters = [F, FILTER, DP, DECODE_PARMS].iter().filter_map(|key| dict.get_raw(key));
        if filters.any(|value| refers(&value, 0)) { Err(Refusal::Damaged(at)) } else { Ok(stream) }
    }

    /// Counts the entries, and adds to the object streams whatever they name as one.
    fn measure_references(&mut self, budget: &Budget) -> Result<(), Refusal> {
        let (mut entries, mut containers, mut offsets) = (0, HashSet::default(), Vec::new());
        for Header { at, .. } in std::mem::take(&mut self.reference_streams) {
            let Some(stream) = self.stream(at)? else { continue };
            let Some([kind, first @ 1..=8, second]) = stream.dict().get::<[u8; 3]>(W) else {
                continue;
            };
            let table = stream::decode(&stream, budget)?.filter(|table| table.is_whole);
            let table = table.ok_or(Refusal::Damaged(at))?.data;
            self.grow(table.len())?;
            let (kind, first) = (usize::from(kind.min(1)), usize::from(first));
            let rows = table.chunks_exact(kind + first + usize::from(second));
            entries += rows.len() as u64;
            PDF_OBJECTS.check(entries)?;
            for row in rows {
                let value =
                    row[kind..][..first].iter().fold(0, |sum, &it| sum << 8 | usize::from(it));
                match row[..kind] {
                    [2] => drop(containers.insert(value as u32)),
                    [] | [1] => offsets.push(value),
                    _ => {}
                }
            }
        }
        // In a repaired file the last object with a number takes the place of the earlier ones.
        containers.extend(self.object_streams.iter().filter_map(|it| Some(it.id?.obj_number)));
        if containers.is_empty() {
            return Ok(());
        }
        let is_named = |id: ObjectIdentifier| containers.contains(&id.obj_number);
        let untyped = self.other_streams.iter().filter(|header| header.id.is_none_or(is_named));
        self.object_streams.extend(untyped);
        // An offset into the middle of `15 0 obj` makes it object 5.
        for offset in offsets.into_iter().chain(table_offsets(self.file)) {
            let is_inside_number = |pair: &[u8]| pair.iter().all(u8::is_ascii_digit);
            let mut reader = Reader::new_with(self.file, offset);
            if self
                .file
                .get(offset.saturating_sub(1)..)
                .and_then(|it| it.get(..2))
                .is_some_and(is_inside_number)
                && let Some(id) = reader.read_without_context().filter(|&id| is_named(id))
            {
                reader.skip_white_spaces_and_comments();
                self.object_streams.push(Header { at: reader.offset(), id: Some(id) });
            }
        }
        Ok(())
    }

    fn measure_objects(&mut self, password: &str, budget: &Budget) -> Result<(), Refusal> {
        let (mut encrypted, mut dependent) = (Vec::new(), 0);
        self.object_streams.sort_by_key(|header| (header.at, header.id));
        self.object_streams.dedup_by_key(|header| (header.at, header.id));
        for Header { at, id } in std::mem::take(&mut self.object_streams) {
            let Some(stream) = self.stream(at)? else { continue };
            // hayro recurses into the object stream that holds such a value.
            dependent += u64::from(
                [LENGTH, N, FIRST, TYPE].iter().any(|key| stream.dict().get_ref(key).is_some()),
            );
            PDF_OBJECT_STREAMS.check(dependent)?;
            if !self.measure(stream::decode(&stream, budget)?)? {
                let id = id.filter(|_| !self.lock.is_empty()).ok_or(Refusal::Damaged(at))?;
                encrypted.push((at, id, stream));
            }
        }
        // Revisions use a number again, but one document can hold it only once.
        while !encrypted.is_empty() {
            let mut numbers = HashSet::default();
            let batch: Vec<_> =
                encrypted.extract_if(.., |(_, id, _)| numbers.insert(id.obj_number)).collect();
            let streams = batch.iter().map(|(_, id, stream)| (*id, stream));
            let opened = Pdf::new_with_password(self.with_same_lock(streams), password)?;
            for (at, id, stream) in batch {
                let plain = opened.xref().get::<Stream>(id).ok_or(Refusal::Damaged(at))?.raw_data();
                if !self.measure(stream::decode_as(&stream, plain, budget)?)? {
                    return Err(Refusal::Damaged(at));
                }
            }
        }
        Ok(())
    }

    /// Whether the objects decoded to their end, so that hayro will find no more in them.
    fn measure(&mut self, objects: Option<Decoded>) -> Result<bool, LimitExceeded> {
        let Some(objects) = objects.filter(|objects| objects.is_whole) else { return Ok(false) };
        self.grow(objects.data.len())?;
        self.count_dictionaries(&objects.data).map(|()| true)
    }

    /// A document that holds the streams as mere data, for hayro to decrypt without decoding them.
    fn with_same_lock<'s>(
        &self,
        streams: impl Iterator<Item = (ObjectIdentifier, &'s Stream<'s>)>,
    ) -> Vec<u8> {
        const ROOT: ObjectIdentifier = ObjectIdentifier { obj_number: 1 << 30, gen_number: 0 };
        let (mut file, mut table) = (b"%PDF-1.7\n".to_vec(), String::from("xref\n"));
        let mut add = |ObjectIdentifier { obj_number, gen_number }, body: &[&[u8]]| {
            table += &format!("{obj_number} 1\n{:010} {gen_number:05} n \n", file.len());
            file.extend(format!("{obj_number} {gen_number} obj").bytes());
            file.extend(body.concat());
        };
        for (id, stream) in streams {
            let data = stream.raw_data();
            let head = format!("<</Length {}>>stream\n", data.len());
            add(id, &[head.as_bytes(), &data, b"\nendstream endobj\n"]);
        }
        let root = format!("{} 0 R", ROOT.obj_number);
        add(ROOT, &[format!("<</Pages {root}/Kids[<<>>]>>endobj\n").as_bytes()]);
        let start = file.len();
        file.extend(format!("{table}trailer<</Root {root}/Encrypt").bytes());
        file.extend([self.lock, b"/ID[", self.file_id, b"]"].concat());
        write!(file, ">>\nstartxref\n{start}\n%%EOF").ok();
        file
    }
}

/// The offsets in whatever looks like a row of a cross-reference table: `0000000123 00000 n`.
fn table_offsets(file: &[u8]) -> impl Iterator<Item = usize> {
    let tables = &file[memmem::find(file, b"xref").unwrap_or(file.len())..];
    memchr_iter(b'n', tables)
        .filter_map(|end| str::from_utf8(&tables[end.checked_sub(17)?..][..10]).ok()?.parse().ok())
}

/// Whether `ObjStm` is written anywhere, with any of its letters escaped as in `Obj#53tm`.
fn may_name_object_stream(source: &[u8]) -> bool {
    memchr_iter(b'/', source).any(|at| {
        let name = &source[at..source.len().min(at + 1 + 3 * "ObjStm".len())];
        Reader::new(name).read_without_context::<Name>().as_deref() == Some(b"ObjStm")
    })
}

/// The two numbers that end `before`, where they are written plainly and on one line.
fn id_before(before: &[u8]) -> Option<ObjectIdentifier> {
    let tail = &before[before.len().saturating_sub(32)..];
    let numbers = tail.rsplit(|byte| !matches!(byte, b'0'..=b'9' | b'.' | b' ')).next()?;
    let mut words = str::from_utf8(numbers).ok()?.split_whitespace().rev();
    let (generation, number) = (words.next()?.parse::<u16>().ok()?, words.next()?.parse().ok()?);
    Some(ObjectIdentifier::new(number, generation.into()))
}

fn refers(value: &MaybeRef<Object>, depth: usize) -> bool {
    let refers = |inner| depth > 2 || refers(&inner, depth + 1);
    match value {
        MaybeRef::Ref(_) => true,
        MaybeRef::NotRef(Object::Array(array)) => array.raw_iter().any(refers),
        MaybeRef::NotRef(Object::Dict(dict)) => dict.entries().map(|entry| entry.1).any(refers),
        MaybeRef::NotRef(_) => false,
    }
}

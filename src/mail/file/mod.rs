//! What an attached file is and does, and the same for the files in an attached zip.

mod kind;
mod markers;

use std::io::Read;

use flate2::bufread::DeflateDecoder;
use memchr::memmem;
use rawzip::{CompressionMethod, ZipArchive, ZipFileHeaderRecord, ZipSliceArchive};
use serde::Serialize;

pub use self::kind::FileKind;
use super::link::Links;
use super::{Link, html};
use crate::limits::{ATTACHMENT_INSPECTION, LimitExceeded, MESSAGE_LINKS, NESTING};

/// Enough of a zipped file to see its signature. It is also the least that one entry is charged.
const HEAD_BYTES: u64 = 1024;

/// A page with less visible text than this is a shell around its script.
const BLANK_PAGE_CHARS: usize = 200;

/// An attachment, or a file inside one.
#[derive(Debug, Clone, Default, Serialize)]
pub struct File {
    /// The name, or the path inside its archive. Never use it as a path.
    pub name: String,
    /// What it is: by content where that tells, else by name.
    pub kind: FileKind,
    /// What is notable about it, such as `macros` or `double extension`.
    pub traits: Vec<&'static str>,
    /// Where a page or a PDF leads.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
}

impl File {
    fn new(name: &str, declared: FileKind, content: &[u8]) -> Self {
        // Windows drops trailing dots and spaces when it saves a file.
        let lower = name.trim_end_matches(['.', ' ']).to_lowercase();
        let (stem, extension) = lower.rsplit_once('.').unwrap_or((&lower, ""));
        let named = FileKind::of_extension(extension);
        let claimed = if named == FileKind::Other { declared } else { named };
        let actual = FileKind::of_content(content);
        let kind = match actual {
            FileKind::Other => claimed,
            // A jar is a zip, an installer a compound file and an HTML application a page.
            _ if named.runs() && !actual.runs() => named,
            _ => actual,
        };

        let decoy = stem.trim_end_matches([' ', '_', '.', '\u{a0}']).rsplit_once(['.', '_']);
        let has_decoy = decoy.is_some_and(|(_, decoy)| {
            FileKind::of_extension(decoy).is_document() || matches!(decoy, "txt" | "mp3" | "wav")
        });
        let is_active = kind.runs() || matches!(kind, FileKind::Html | FileKind::Svg);
        let traits = [
            ("double extension", has_decoy && is_active && kind == named),
            ("padded name", stem.ends_with("     ") || stem.ends_with('\u{2800}')),
            ("reversed name", name.contains('\u{202e}')),
            ("false type", claimed.is_document() && kind.runs()),
        ];
        let traits = traits.into_iter().filter_map(|(name, holds)| holds.then_some(name)).collect();
        Self { name: name.to_owned(), kind, traits, links: Vec::new() }
    }

    pub(super) fn held_bytes(&self) -> usize {
        size_of::<Self>() + self.name.len()
    }

    fn add_trait(&mut self, name: &'static str) {
        if !self.traits.contains(&name) {
            self.traits.push(name);
        }
    }

    fn read_page(&mut self, content: &[u8], links: &mut Links) {
        let markup = encoding_rs::UTF_8.decode(content).0;
        markers::find(self.kind, markup.as_bytes(), &mut self.traits);
        let page = html::read(&markup, links);
        if page.has_password_field {
            self.add_trait("password field");
        }
        if page.text.split_whitespace().map(str::len).sum::<usize>() < BLANK_PAGE_CHARS {
            self.add_trait("nearly blank");
        }
    }
}

/// Fills each attachment's files.
pub(crate) fn inspect(facts: &mut super::MailFacts) {
    let mut inspector = Inspector::default();
    for part in &mut facts.attachments {
        part.files = inspector.inspect(part.name.as_deref(), &part.media_type, &part.content);
    }
    if let Some(error) = inspector.overflow {
        facts.left_unread("attached files", error);
    }
}

/// Inspects the attachments of one message, which share the limits on inflating and links.
#[derive(Default)]
struct Inspector {
    inflated: u64,
    links: u64,
    pub overflow: Option<LimitExceeded>,
}

impl Inspector {
    pub fn inspect(&mut self, name: Option<&str>, media_type: &str, content: &[u8]) -> Vec<File> {
        let file =
            File::new(name.unwrap_or_default(), FileKind::of_media_type(media_type), content);
        let mut files = Vec::new();
        self.open(file, content, 0, &mut files);
        files
    }

    fn open(&mut self, mut file: File, content: &[u8], depth: u64, files: &mut Vec<File>) {
        let mut links = Links::default();
        match file.kind {
            FileKind::Archive => return self.open_zip(file, content, depth, files),
            FileKind::Html | FileKind::Svg => file.read_page(content, &mut links),
            kind => markers::find(kind, content, &mut file.traits),
        }
        if file.kind == FileKind::Pdf {
            pdf_targets(content).for_each(|target| links.add(target, ""));
        }
        self.links += links.found.len() as u64;
        match links.overflow.or(MESSAGE_LINKS.check(self.links).err()) {
            Some(error) => self.overflow = Some(error),
            None => file.links = links.found,
        }
        files.push(file);
    }

    fn open_zip(&mut self, mut file: File, content: &[u8], depth: u64, files: &mut Vec<File>) {
        let Ok(archive) = ZipArchive::from_slice(content) else { return files.push(file) };
        let entries = || {
            let mut entries = archive.entries();
            std::iter::from_fn(move || entries.next_entry().ok()?).filter(|entry| !entry.is_dir())
        };
        let holds = |name: &str| entries().any(|it| it.file_path().as_bytes() == name.as_bytes());
        let is_named_archive = file.name.to_lowercase().ends_with(".zip");
        if holds("AndroidManifest.xml") && holds("classes.dex") {
            file.kind = FileKind::AndroidApp;
            return files.push(file);
        }
        if !is_named_archive && (holds("[Content_Types].xml") || holds("mimetype")) {
            file.kind = FileKind::Office;
            entries().for_each(|entry| self.read_office_entry(&archive, &entry, &mut file));
            return files.push(file);
        }

        if entries().any(|entry| entry.flags().is_encrypted()) {
            file.add_trait("encrypted");
        }
        let is_lone = entries().nth(2).is_none();
        files.push(file);
        if let Err(error) = NESTING.check(depth) {
            self.overflow = Some(error);
        }
        for entry in entries() {
            if self.overflow.is_some() {
                break;
            }
            let name = String::from_utf8_lossy(entry.file_path().as_bytes());
            let head = self.inflate(&archive, &entry, HEAD_BYTES);
            let mut inner = File::new(&name, FileKind::Other, &head);
            inner.add_trait(if is_lone { "alone in an archive" } else { "among many files" });
            let needs_content = !matches!(inner.kind, FileKind::Program | FileKind::DiskImage)
                && !matches!(inner.kind, FileKind::Image | FileKind::Script | FileKind::Other);
            let content =
                if needs_content { self.inflate(&archive, &entry, u64::MAX) } else { head };
            self.open(inner, &content, depth + 1, files);
        }
    }

    fn read_office_entry(&mut self, archive: &Zip<'_>, entry: &Entry<'_>, file: &mut File) {
        let path = entry.file_path().as_bytes();
        if path.ends_with(b"vbaProject.bin") || path.starts_with(b"xl/macrosheets/") {
            file.add_trait("macros");
        } else if path.ends_with(b"settings.xml.rels") {
            let relations = self.inflate(archive, entry, u64::MAX);
            let has = |text: &str| memmem::find(&relations, text.as_bytes()).is_some();
            if has("/attachedTemplate") && (has("Target=\"http") || has("Target='http")) {
                file.add_trait("remote template");
            }
        }
    }

    /// The first bytes of an entry, as far as they can be read. The scanner reports damaged zips.
    fn inflate(&mut self, archive: &Zip<'_>, entry: &Entry<'_>, most: u64) -> Vec<u8> {
        let mut content = Vec::new();
        let mut consumed = 0;
        let most = most.min((ATTACHMENT_INSPECTION.most + 1).saturating_sub(self.inflated));
        if let Ok(stored) = archive.get_entry(entry.wayfinder())
            && !entry.flags().is_encrypted()
            && self.overflow.is_none()
        {
            if entry.compression_method() == CompressionMethod::DEFLATE {
                let mut decoder = DeflateDecoder::new(stored.data());
                decoder.by_ref().take(most).read_to_end(&mut content).ok();
                consumed = decoder.total_in();
            } else if entry.compression_method() == CompressionMethod::STORE {
                stored.data().take(most).read_to_end(&mut content).ok();
            }
        }
        self.inflated += HEAD_BYTES.max(consumed).max(content.len() as u64);
        self.overflow = self.overflow.or(ATTACHMENT_INSPECTION.check(self.inflated).err());
        content
    }
}

/// The targets of a PDF's link annotations, where they are not compressed.
fn pdf_targets(content: &[u8]) -> impl Iterator<Item = &str> {
    memmem::find_iter(content, "/URI").filter_map(|at| {
        let string = content[at + "/URI".len()..].trim_ascii_start().strip_prefix(b"(")?;
        str::from_utf8(&string[..memchr::memchr2(b'(', b')', string)?]).ok()
    })
}

type Zip<'a> = ZipSliceArchive<&'a [u8]>;
type Entry<'a> = ZipFileHeaderRecord<'a>;

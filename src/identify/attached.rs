//! What an attached file is, by its content and by what its name and media type claim.

use memchr::memmem;

use super::format::{FileKind, Format};
use super::headers::skip_blank_start;
use super::scanned::signed;
use super::table::{self, ATTACHED, DECOYS, FLAT_OFFICE_MARKS, Row, SCANNED};

/// PDF readers and browsers look this far for the start of what they show.
const SNIFFED_BYTES: usize = 1024;

/// The sizes of `~$name.docx`, in which Word and Excel note who has a document open.
const OWNER_FILE_BYTES: [usize; 2] = [162, 165];

const HTA_TAG: &str = "<hta:application";

/// What an attached file is.
#[derive(Debug, Clone)]
pub struct Identity {
    /// By content where that tells, else by name or media type.
    pub format: Format,
    /// What opening it would do.
    pub kind: FileKind,
    /// The page that a browser takes it for by its name, whatever else it is.
    pub opens_as: Option<Format>,
    /// How its name deceives, such as `double extension`.
    pub disguises: Vec<&'static str>,
}

impl Identity {
    /// Identifies the file that starts with `head`. `scanned` is the app, mail or container that
    /// its content is, or the document that has a container's signature.
    pub fn of(name: &str, media_type: &str, head: &[u8], scanned: Format) -> Self {
        // Windows drops trailing dots and spaces when it saves a file.
        let lower = name.trim_end_matches(['.', ' ']).to_lowercase();
        let (stem, extension) = lower.rsplit_once('.').unwrap_or((&lower, ""));
        let by_name = by_extension(extension);
        let claim = by_name.or_else(|| labelled(media_type));
        let named = by_name.map_or(FileKind::Other, |row| row.kind);
        let claimed = match (named, labelled(media_type)) {
            (FileKind::Other, Some(row)) => row.kind,
            (FileKind::Other, None) if media_type.starts_with("image/") => FileKind::Image,
            _ => named,
        };

        let shown = by_signature(head).or_else(|| by_markup(head));
        // A self-extracting archive is a program, and a page may open with mail headers.
        let actual = shown.filter(|&shown| scanned != Format::Tar || shown == Format::Program);
        let actual = actual.unwrap_or(scanned);
        let is_page = |page: &Format| matches!(page, Format::Html | Format::Mhtml | Format::Svg);
        let kind = match actual.kind() {
            FileKind::Html if is_html_application(head) => FileKind::Script,
            FileKind::Other => claimed,
            // An installer is a compound file, and an HTML application a page.
            kind if named.runs() && !kind.runs() => named,
            // A browser opens a page by its name, whatever it starts with.
            kind if matches!(named, FileKind::Html | FileKind::Svg)
                && !kind.runs()
                && !is_page(&actual) =>
            {
                named
            }
            // Java runs an archive only under its own extension.
            _ if actual == Format::Jar && !named.runs() => FileKind::Archive,
            kind => kind,
        };
        let format = match actual {
            Format::Other => by_claim(claim, head),
            _ => actual,
        };
        let opens_as = by_name.map(|row| row.format).filter(|it| is_page(it) && !is_page(&format));

        let decoy = stem.trim_end_matches([' ', '_', '.', '\u{a0}']).rsplit_once(['.', '_']);
        let has_decoy = decoy.is_some_and(|(_, decoy)| {
            by_extension(decoy).is_some_and(|row| row.kind.is_document()) || DECOYS.contains(&decoy)
        });
        let is_active = kind.runs() || matches!(kind, FileKind::Html | FileKind::Svg);
        let disguises = [
            ("double extension", has_decoy && is_active && kind == named),
            ("padded name", stem.ends_with("     ") || stem.ends_with('\u{2800}')),
            ("reversed name", name.contains('\u{202e}')),
            ("false type", claimed.is_document() && kind.runs()),
        ];
        let disguises = disguises.into_iter().filter_map(|(name, holds)| holds.then_some(name));
        Self { format, kind, opens_as, disguises: disguises.collect() }
    }
}

/// Whether the content starts with the signature of a format that is not text.
pub fn is_binary_file(content: &[u8]) -> bool {
    by_signature(content).is_some_and(|format| {
        !format.is_text() && (is_binary(content) || !matches!(format, Format::Unanalysed(_)))
    }) || signed(SCANNED, content).is_some_and(|(offset, _)| offset == 0 || is_binary(content))
}

fn is_binary(head: &[u8]) -> bool {
    head.iter().take(64).any(|&byte| byte == 0)
}

fn by_extension(extension: &str) -> Option<&'static Row> {
    labelled(extension).filter(|_| !extension.contains('/'))
}

fn labelled(label: &str) -> Option<&'static Row> {
    table::rows().find(|row| row.labels.contains(&label))
}

fn by_signature(head: &[u8]) -> Option<Format> {
    let (_, format) = signed(ATTACHED, head)?;
    // A sentence may start with `MZ` or `BM` too.
    let is_weak = matches!(format, Format::Program | Format::Bmp);
    (!is_weak || is_binary(head)).then_some(format)
}

fn by_markup(head: &[u8]) -> Option<Format> {
    let start = Some(skip_blank_start(head)).filter(|_| !is_binary(head))?;
    let starts = |tag: &str| {
        start.get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag.as_bytes()))
    };
    if ["<!doctype html", "<html", "<script", HTA_TAG].into_iter().any(starts) {
        Some(Format::Html)
    } else if starts("<") && is_near_start(start, "<svg") {
        Some(Format::Svg)
    } else if starts("<") && FLAT_OFFICE_MARKS.iter().any(|mark| is_near_start(start, mark)) {
        Some(Format::FlatOffice)
    } else if starts("<?xml") && is_near_start(start, "<html") {
        Some(Format::Html)
    } else {
        starts("begin:vcalendar").then_some(Format::Calendar)
    }
}

/// An embedded file may come without the extension that makes Windows run it.
fn is_html_application(head: &[u8]) -> bool {
    is_near_start(&head[..head.len().min(SNIFFED_BYTES)].to_ascii_lowercase(), HTA_TAG)
}

fn is_near_start(head: &[u8], text: &str) -> bool {
    memmem::find(&head[..head.len().min(SNIFFED_BYTES)], text.as_bytes()).is_some()
}

/// The format of content that shows none. A document is given to the analyser that its name asks
/// for, which says if it cannot read it.
fn by_claim(claim: Option<&Row>, head: &[u8]) -> Format {
    match claim {
        _ if head.is_empty() => Format::Other,
        // Office opens plain text under any of its extensions.
        Some(row) if row.kind == FileKind::Office && !is_binary(head) => Format::Text,
        Some(row) if row.kind == FileKind::Office && OWNER_FILE_BYTES.contains(&head.len()) => {
            Format::Other
        }
        Some(row) if row.format.is_text() => row.format,
        Some(Row { format: format @ Format::Unanalysed(_), .. }) => *format,
        Some(row) if matches!(row.kind, FileKind::Pdf | FileKind::Office) => row.format,
        _ if is_near_start(head, "%PDF-") => Format::Pdf,
        _ => Format::Other,
    }
}

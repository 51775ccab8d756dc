//! Recognises apps, mail and the containers that may hold them.

use super::format::{FileKind, Format};
use super::headers;
use super::signature::ZIP_ENTRY;
use super::table::{COMPRESSED_TAR, Row, SCANNED, ZIP_MARKS};

/// How much of a file [`by_content`] wants. A disc image shows its signature only after 32 KiB.
pub const HEAD_BYTES: usize = 33 << 10;

/// The app, mail or container that starts with `head`: a file's first [`HEAD_BYTES`], or all of a
/// shorter one. Anything else is [`Format::Other`].
///
/// [`Format::Zip`] and [`Format::Msg`] share their signatures with apps and documents.
pub fn by_content(head: &[u8]) -> Format {
    let head = &head[..head.len().min(HEAD_BYTES)];
    // A sender chooses the bytes deep inside a message, so text outranks a signature found there.
    match signed(SCANNED, head) {
        Some((offset, format)) if head[..offset.min(512)].contains(&0) || offset < 8 => format,
        found => mail_format(head).or(found.map(|(_, format)| format)).unwrap_or_default(),
    }
}

/// The first format whose signature `head` has, and where the signature stands.
pub(super) fn signed(rows: &[Row], head: &[u8]) -> Option<(usize, Format)> {
    rows.iter().find_map(|row| {
        let mut signatures = row.signatures.iter();
        let found = signatures.find(|(offset, signature)| {
            head.get(*offset..).is_some_and(|rest| rest.starts_with(signature))
        });
        found.map(|&(offset, _)| (offset, row.format))
    })
}

fn mail_format(head: &[u8]) -> Option<Format> {
    // Notepad and PowerShell save text as UTF-16, with a byte order mark.
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = head {
        return mail_format(encoding_rs::UTF_8.decode(head).0.as_bytes());
    }
    let text = headers::skip_blank_start(head);
    let (first_line, rest) = headers::split_line(text);
    let count = first_line.trim_ascii();
    if headers::opens_mailbox(text) {
        Some(Format::Mbox)
    } else if !count.is_empty() && count.iter().all(u8::is_ascii_digit) {
        headers::is_message(rest).then_some(Format::Emlx)
    } else {
        headers::is_message(text).then_some(Format::Message)
    }
}

/// Whether the header of a zip's entry stands anywhere in `head`.
pub fn holds_zip_entry(head: &[u8]) -> bool {
    memchr::memmem::find(head, ZIP_ENTRY).is_some()
}

/// The document or Java archive that a zip is, given a test for its entries' names.
pub fn by_zip_entries(holds: impl Fn(&[u8]) -> bool) -> Format {
    ZIP_MARKS.into_iter().find(|(mark, _)| holds(mark)).map_or(Format::Zip, |(_, format)| format)
}

/// The app, mail or container that a file name's last extension claims, in any letter case.
///
/// A file that is not what it claims is reported as unread instead of being skipped.
pub fn claimed_by_name(name: &str) -> Option<Format> {
    claimed_row(name).map(|row| row.format)
}

/// Whether a file name claims an app or a bundle of apps.
pub fn claims_app(name: &str) -> bool {
    claimed_row(name).is_some_and(|row| row.kind == FileKind::AndroidApp)
}

fn claimed_row(name: &str) -> Option<&'static Row> {
    let base = name.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
    // macOS keeps the Finder's notes on `x.eml` in `._x.eml`.
    let extension = base.rsplit_once('.').filter(|_| !base.starts_with("._"))?.1;
    SCANNED.iter().find(|row| row.labels.iter().any(|&label| label == extension || label == base))
}

/// The name of what a compressed file holds: `x.mbox` for `x.mbox.gz`, `x.tar` for `x.tgz`.
pub fn decompressed_name(name: &str) -> String {
    use Format::{Bzip2, Gzip, Xz, Zstd};
    match (name.rsplit_once('.'), claimed_by_name(name)) {
        (Some((stem, extension)), Some(Gzip | Xz | Bzip2 | Zstd)) => {
            let is_tar = COMPRESSED_TAR.iter().any(|tar| extension.eq_ignore_ascii_case(tar));
            if is_tar { format!("{stem}.tar") } else { stem.to_owned() }
        }
        _ => name.to_owned(),
    }
}

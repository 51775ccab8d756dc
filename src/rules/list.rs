//! Plain lists of hashes, names and links, as people type, paste or export them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::error::{Mistake, RuleError};
use crate::limits::LIST_SIZE;

/// Hexadecimal digits in an MD5, a SHA-1 and a SHA-256 hash.
pub(super) const MD5_DIGITS: usize = 32;
pub(super) const SHA1_DIGITS: usize = 40;
pub(super) const SHA256_DIGITS: usize = 64;

/// A run of digits this long is meant as a hash, so a wrong length is a mistake and not a title.
const MEANT_AS_HASH: usize = 24;

/// A hosts file puts a null address before each domain.
const NO_WORDS: [&str; 3] = ["", "0.0.0.0", "127.0.0.1"];

/// One entry, in lower case.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Entry {
    Hash(String),
    /// A package name or a domain: their spelling does not tell them apart.
    DottedName(String),
    /// A host and path, without the scheme.
    Link(String),
    MailAddress(String),
}

impl Entry {
    pub fn parse(word: &str) -> Option<Self> {
        let mut word = word.to_lowercase();
        if memchr::memchr3(b'(', b'[', b']', word.as_bytes()).is_some() {
            word = word.replace("(.)", ".").replace(['[', ']'], "");
        }
        if let Some(digits) = hex_digits(&word) {
            if digits < word.len() {
                word.retain(|c| c != ':');
            }
            let is_hash = [MD5_DIGITS, SHA1_DIGITS, SHA256_DIGITS].contains(&digits);
            return is_hash.then_some(Self::Hash(word));
        }
        let (host, path) = host_and_path(word.split_once("://").map_or(&word, |(_, rest)| rest));
        if let Some((_, domain)) = host.split_once('@') {
            return is_dotted(domain).then(|| Self::MailAddress(host.to_owned()));
        }
        let host = host.trim_start_matches("*.").trim_matches('.');
        let has_path = path.trim_start_matches(|c: char| c == ':' || c.is_ascii_digit()).len() > 1;
        is_dotted(host).then(|| match has_path {
            true => Self::Link([host, path].concat()),
            false => Self::DottedName(host.to_owned()),
        })
    }

    pub fn into_text(self) -> String {
        let (Self::Hash(text)
        | Self::DottedName(text)
        | Self::Link(text)
        | Self::MailAddress(text)) = self;
        text
    }

    fn is_hash(&self) -> bool {
        matches!(self, Self::Hash(_))
    }
}

/// Splits a link without a scheme after its host.
pub(super) fn host_and_path(link: &str) -> (&str, &str) {
    link.split_at(memchr::memchr3(b'/', b'?', b':', link.as_bytes()).unwrap_or(link.len()))
}

/// How many digits a hash has that is written plain or as a fingerprint, `AB:CD:…`.
fn hex_digits(word: &str) -> Option<usize> {
    // Without an early exit these compile to vector code, and random digits cost no branch.
    let digits = word.bytes().filter(u8::is_ascii_hexdigit).count();
    let colons = word.bytes().filter(|&byte| byte == b':').count();
    (digits + colons == word.len()).then_some(digits)
}

fn is_dotted(name: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_')
    };
    // A date or a version number in a neighbouring column is no name.
    let is_named = name.contains(char::is_alphabetic) || name.parse::<std::net::Ipv4Addr>().is_ok();
    name.contains('.') && name.split('.').all(is_label) && is_named
}

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark.
pub(super) fn read_text(path: &Path) -> Result<String, RuleError> {
    let read = || -> io::Result<Vec<u8>> {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        let size = file.metadata()?.len();
        LIST_SIZE.check(size)?;
        bytes.try_reserve_exact(size as usize)?;
        file.take(LIST_SIZE.most + 1).read_to_end(&mut bytes)?;
        LIST_SIZE.check(bytes.len() as u64)?;
        Ok(bytes)
    };
    let bytes = read().map_err(|cause| RuleError::Unreadable { path: path.to_owned(), cause })?;
    Ok(match encoding_rs::UTF_8.decode(&bytes).0 {
        // Text that needed no change is not copied.
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).expect("the decoder found it to be UTF-8")
        }
        text => text.into_owned(),
    })
}

/// A line that holds at least one entry.
pub(super) struct Row {
    pub line: usize,
    pub entries: Vec<Entry>,
}

/// The rows of a list. Lines above the first entry are a title or a header.
pub(super) fn rows(
    path: &Path,
    text: &str,
    mistake: fn(String) -> Mistake,
) -> impl Iterator<Item = Result<Row, RuleError>> {
    let mut has_begun = false;
    (1..).zip(text.lines().flat_map(|line| line.split('\r'))).filter_map(move |(line, row)| {
        match entries(row.trim(), has_begun) {
            Ok(entries) if entries.is_empty() => None,
            Ok(entries) => {
                has_begun = true;
                Some(Ok(Row { line, entries }))
            }
            Err(word) => Some(Err(mistake(word.to_owned()).at(path.display(), line))),
        }
    })
}

/// The first cell of a line that holds an entry, and every hash, or else the word that is wrong.
fn entries(row: &str, needs_entry: bool) -> Result<Vec<Entry>, &str> {
    if row.starts_with('#') {
        return Ok(Vec::new());
    }
    // Nearly every line of a long list is one word, which needs no splitting.
    let is_in_word =
        |byte: u8| byte.is_ascii_graphic() & !matches!(byte, b',' | b';' | b'|' | b'"' | b'\'');
    if row.bytes().fold(true, |plain, byte| plain & is_in_word(byte))
        && !NO_WORDS.contains(&row)
        && let Some(entry) = Entry::parse(row)
    {
        return Ok(vec![entry]);
    }
    // A line of names alone is a list. After a hash, a name only says which file it is.
    let all = row.split([',', ';', '\t', '|', ' ']).filter_map(first_word).map(Entry::parse);
    if let Some(names) = all.map(|entry| entry.filter(|entry| !entry.is_hash())).collect() {
        return Ok(names);
    }
    let mut entries = Vec::new();
    let words = || row.split([',', ';', '\t', '|']).filter_map(first_word);
    for word in words() {
        match Entry::parse(word) {
            Some(entry) if entries.is_empty() || entry.is_hash() => entries.push(entry),
            None if hex_digits(word).is_some_and(|digits| digits >= MEANT_AS_HASH) => {
                return Err(word);
            }
            _ => {}
        }
    }
    match words().next() {
        Some(word) if needs_entry && entries.is_empty() => Err(word),
        _ => Ok(entries),
    }
}

/// What follows the first word of a cell is a remark, as the file name after `sha256sum`'s hash.
fn first_word(cell: &str) -> Option<&str> {
    let mut words = cell.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
    words.find(|word| !NO_WORDS.contains(word))
}

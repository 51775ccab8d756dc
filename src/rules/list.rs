//! Plain lists of hashes, names and links, as people type, paste or export them.

use std::path::Path;

use super::error::{Mistake, RuleError};

/// Hexadecimal digits in an MD5, a SHA-1 and a SHA-256 hash.
pub(super) const MD5_DIGITS: usize = 32;
pub(super) const SHA1_DIGITS: usize = 40;
pub(super) const SHA256_DIGITS: usize = 64;

/// A run of digits this long is meant as a hash, so a wrong length is a mistake and not a title.
const MEANT_AS_HASH: usize = 24;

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
        let word = word.to_lowercase().replace("(.)", ".").replace(['[', ']'], "");
        if let Some(digits) = hex_digits(&word) {
            let is_hash = [MD5_DIGITS, SHA1_DIGITS, SHA256_DIGITS].contains(&digits.len());
            return is_hash.then_some(Self::Hash(digits));
        }
        let rest = word.split_once("://").map_or(word.as_str(), |(_, rest)| rest);
        let (host, path) = rest.split_at(rest.find(['/', '?', ':']).unwrap_or(rest.len()));
        if let Some((_, domain)) = host.split_once('@') {
            return is_dotted(domain).then(|| Self::MailAddress(host.to_owned()));
        }
        let host = host.trim_start_matches("*.").trim_matches('.');
        let has_path = path.trim_start_matches(|c: char| c == ':' || c.is_ascii_digit()).len() > 1;
        is_dotted(host).then(|| match has_path {
            true => Self::Link(format!("{host}{path}")),
            false => Self::DottedName(host.to_owned()),
        })
    }
}

/// The digits of a hash written plain or as a fingerprint, `AB:CD:…`.
fn hex_digits(word: &str) -> Option<String> {
    let digits = word.replace(':', "");
    digits.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(digits)
}

fn is_dotted(name: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_')
    };
    // A date or a version number in a neighbouring column is no name.
    let is_named = name.contains(char::is_alphabetic) || name.parse::<std::net::Ipv4Addr>().is_ok();
    name.contains('.') && name.split('.').all(is_label) && is_named
}

/// The entries of a list with their line numbers: on each line, the first cell that holds an entry,
/// and every hash. Lines above the first entry are a title or a header.
pub(super) fn entries(
    path: &Path,
    text: &str,
    mistake: fn(String) -> Mistake,
) -> Result<Vec<(usize, Entry)>, RuleError> {
    let mut entries = Vec::new();
    for (line, row) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let row = row.trim();
        if row.starts_with('#') {
            continue;
        }
        // A line of names alone is a list. After a hash, a name only says which file it is.
        let all = row.split([',', ';', '\t', '|', ' ']).filter_map(first_word).map(Entry::parse);
        let names = all.map(|entry| entry.filter(|entry| !matches!(entry, Entry::Hash(_))));
        if let Some(names) = names.collect::<Option<Vec<_>>>() {
            entries.extend(names.into_iter().map(|name| (line, name)));
            continue;
        }
        let before = entries.len();
        let words = || row.split([',', ';', '\t', '|']).filter_map(first_word);
        for word in words() {
            match Entry::parse(word) {
                Some(entry) if entries.len() == before || matches!(entry, Entry::Hash(_)) => {
                    entries.push((line, entry));
                }
                None if hex_digits(word).is_some_and(|digits| digits.len() >= MEANT_AS_HASH) => {
                    return Err(mistake(word.to_owned()).at(path.display(), line));
                }
                _ => {}
            }
        }
        if let Some(word) = words().next().filter(|_| before > 0 && entries.len() == before) {
            return Err(mistake(word.to_owned()).at(path.display(), line));
        }
    }
    Ok(entries)
}

/// What follows the first word of a cell is a remark, as the file name after `sha256sum`'s hash.
fn first_word(cell: &str) -> Option<&str> {
    let words = cell.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
    // A hosts file puts a null address before each domain.
    words.into_iter().find(|word| !["", "0.0.0.0", "127.0.0.1"].contains(word))
}

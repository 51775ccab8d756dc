//! Finds the known domain that another imitates, in time that does not grow with their number.

use std::borrow::Cow;

use foldhash::HashMap;
use unicode_security::MixedScript;

use super::key::{Key, key};
use crate::evidence::hosts::{self, split};

/// A correspondent's domain with a shorter name is often one edit from another by chance.
pub(super) const SHORTEST_EDITED_CONTACT: usize = 5;

/// DNS allows no longer label.
const LONGEST_LABEL: usize = 63;

/// Domains by the shape of their first label, and by that shape less any one letter. Two shapes that
/// are one edit apart share such a key.
#[derive(Debug)]
pub(super) struct Lookalikes {
    domains: Vec<String>,
    by_shape: HashMap<Key, usize>,
    shortest_edited: usize,
}

impl Lookalikes {
    /// Where two domains fit, the earlier wins. One with a label shorter than `shortest_edited` is
    /// imitated only by letters that look the same.
    pub fn new<'a>(domains: impl Iterator<Item = &'a str>, shortest_edited: usize) -> Self {
        let domains: Vec<_> = domains.map(str::to_owned).collect();
        let mut by_shape = HashMap::default();
        for (index, domain) in domains.iter().enumerate() {
            let shape = shape(split(domain).0);
            let count = if shape.len() >= shortest_edited { usize::MAX } else { 1 };
            for variant in variants(&shape, key).take(count) {
                by_shape.entry(variant).or_insert(index);
            }
        }
        Self { domains, by_shape, shortest_edited }
    }

    /// Whether this very domain is among them.
    pub fn has(&self, domain: &str) -> bool {
        self.domains.iter().any(|it| it == domain)
    }

    pub fn imitated_by(&self, domain: &str) -> Option<&str> {
        if self.domains.is_empty() {
            return None;
        }
        let shape = shape(split(domain).0);
        let fitting =
            variants(&shape, key).filter_map(|variant| self.by_shape.get(&variant).copied());
        let imitated =
            fitting.filter(|&it| imitates(domain, &self.domains[it], self.shortest_edited));
        imitated.min().map(|index| &*self.domains[index])
    }
}

/// Whether one registrable domain is made to be mistaken for another.
pub(super) fn imitates(domain: &str, original: &str, shortest_edited: usize) -> bool {
    let ((label, suffix), (original_label, original_suffix)) = (split(domain), split(original));
    if label == original_label {
        // Firms do hold their name in many countries.
        let is_sister = hosts::is_guarded_suffix(suffix) && !matches!(suffix, "co" | "net");
        return suffix != original_suffix && !is_sister && !hosts::is_free_mail(domain);
    }
    let (shape, original_shape) = (shape(label), shape(original_label));
    let is_one_edit_away = || {
        original_shape.len() >= shortest_edited
            && shape.len().abs_diff(original_shape.len()) <= 1
            && strsim::osa_distance(&shape, &original_shape) == 1
    };
    let is_numbered = |label: &str| label.ends_with(|last: char| last.is_ascii_digit());
    ((shape == original_shape && shape.len() >= 4) || is_one_edit_away())
        && !(is_numbered(label) && is_numbered(original_label))
        && !hosts::is_free_mail(domain)
}

/// The host in its own letters, if one of its labels mixes scripts as no language does.
pub(super) fn with_mixed_scripts(host: &str) -> Option<String> {
    let unicode = host.contains("xn--").then(|| url::quirks::domain_to_unicode(host))?;
    // Japanese, Chinese and Korean names do hold Latin letters.
    let is_mixed =
        |label: &str| !label.is_single_script() && label.chars().all(|it| it < '\u{2e80}');
    unicode.split('.').any(is_mixed).then_some(unicode)
}

/// One spelling for all the labels that look the same.
pub(crate) fn shape(label: &str) -> String {
    let letters = if label.starts_with("xn--") {
        let unicode = url::quirks::domain_to_unicode(label);
        let unaccented = unicode_security::skeleton(&unicode).filter(|it| it.is_alphanumeric());
        Cow::Owned(unaccented.collect::<String>().to_lowercase())
    } else {
        Cow::Borrowed(label)
    };
    let mut shape = String::with_capacity(letters.len());
    for letter in letters.chars().take(LONGEST_LABEL) {
        match letter {
            '-' => {}
            '0' => shape.push('o'),
            '1' | 'i' => shape.push('l'),
            'n' if shape.ends_with('r') => shape.replace_range(shape.len() - 1.., "m"),
            'v' if shape.ends_with('v') => shape.replace_range(shape.len() - 1.., "w"),
            other => shape.push(other),
        }
    }
    shape
}

/// The key of the shape itself, then of the shape without each of its bytes.
pub(super) fn variants(shape: &str, key: impl Fn(&[u8]) -> Key) -> impl Iterator<Item = Key> {
    let mut rest = Vec::with_capacity(shape.len());
    let bytes = shape.as_bytes();
    std::iter::once(key(bytes)).chain((0..bytes.len()).map(move |at| {
        rest.clear();
        rest.extend_from_slice(&bytes[..at]);
        rest.extend_from_slice(&bytes[at + 1..]);
        key(&rest[..])
    }))
}

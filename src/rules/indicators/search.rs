//! Looks for the user's indicators in one item.

use std::collections::BTreeMap;
use std::io;

use super::{Indicators, Role};
use crate::blob::Blob;
use crate::record::{Finding, Strength, Verdict};
use crate::rules::list::{MD5_DIGITS, SHA1_DIGITS, SHA256_DIGITS};

const EVIDENCE_LINES: usize = 16;
/// RFC 1035, section 2.3.4.
const LONGEST_HOST: usize = 255;
/// The id of the finding for a listed domain, link or sender. The others name a file or an app.
const NETWORK: &str = "indicator-network";

/// The indicators found in one item so far.
#[derive(Debug)]
pub struct IndicatorSearch<'a> {
    indicators: &'a Indicators,
    /// Evidence by finding id and threat.
    hits: BTreeMap<(&'static str, &'a str), Vec<String>>,
}

impl<'a> IndicatorSearch<'a> {
    pub(super) fn new(indicators: &'a Indicators) -> Self {
        Self { indicators, hits: BTreeMap::new() }
    }

    /// Looks up the item itself or one of its attachments.
    pub fn file(&mut self, name: &str, content: &Blob) -> io::Result<()> {
        for &digits in &self.indicators.file_digits {
            let hash = match digits {
                MD5_DIGITS => content.digest::<md5::Md5>()?,
                SHA1_DIGITS => content.digest::<sha1::Sha1>()?,
                SHA256_DIGITS => content.sha256()?,
                _ => continue,
            };
            self.look_up(Role::File, name, &hash);
        }
        Ok(())
    }

    /// Looks up the hash of a signer's certificate.
    pub fn certificate(&mut self, hash: &str) {
        self.look_up(Role::Signer, "signer", hash);
    }

    /// Looks up a package name.
    pub fn package(&mut self, name: &str) {
        self.look_up(Role::Package, "package", name);
    }

    /// Looks up a mail address and its domain.
    pub fn sender(&mut self, address: &str) {
        self.look_up(Role::Sender, "sender", address);
        if let Some((_, host)) = address.rsplit_once('@') {
            self.hosts_in("sender", host.as_bytes());
        }
    }

    /// Looks up every host name in a text. A listed domain covers its subdomains.
    pub fn hosts_in(&mut self, fact: &str, text: &[u8]) {
        let Indicators { links, has_domains, .. } = self.indicators;
        if (links.is_empty() && !has_domains) || !text.contains(&b'.') {
            return;
        }
        let text = text.to_ascii_lowercase();
        let mut start = 0;
        for word in text.split(|&byte| !(byte.is_ascii_alphanumeric() || b".-_".contains(&byte))) {
            let after = &text[start + word.len()..];
            start += word.len() + 1;
            let host = word.strip_suffix(b".").unwrap_or(word);
            if host.len() > LONGEST_HOST {
                continue;
            }
            let line = |path: &[u8]| {
                format!("{fact}: {}", String::from_utf8_lossy(&[host, path].concat()))
            };
            let parents = memchr::memchr_iter(b'.', host).map(|dot| &host[dot + 1..]);
            for name in std::iter::once(host).chain(parents) {
                self.note_threats(Role::Domain, name, || line(b""));
                if let Some(paths) = links.get(name) {
                    paths.at_start_of(after, |path, threat| {
                        self.hit(NETWORK, threat, || line(path))
                    });
                }
            }
        }
    }

    /// One strong finding for each threat and kind of match. A listed file or app suggests
    /// `malware`; a listed domain, link or sender suggests `network`.
    pub fn findings(self, network: Verdict) -> impl Iterator<Item = Finding> {
        self.hits.into_iter().map(move |((id, threat), evidence)| {
            let suggests = if id == NETWORK { network } else { Verdict::Malware };
            let title = format!("Matches an indicator of {threat}");
            Finding::new(id, title, Strength::Strong, suggests, evidence)
        })
    }

    fn look_up(&mut self, role: Role, fact: &str, value: &str) {
        self.note_threats(role, value.to_lowercase().as_bytes(), || format!("{fact}: {value}"));
    }

    fn note_threats(&mut self, role: Role, value: &[u8], line: impl Fn() -> String) {
        let Some(mentions) = self.indicators.values.get(value) else { return };
        let id = match role {
            Role::File => "indicator-file",
            Role::Signer => "indicator-signer",
            Role::Package => "indicator-package",
            Role::Sender | Role::Domain => NETWORK,
        };
        for (_, threat) in mentions.iter().filter(|mention| mention.0 == role) {
            self.hit(id, threat, &line);
        }
    }

    fn hit(&mut self, id: &'static str, threat: &'a str, line: impl FnOnce() -> String) {
        let evidence = self.hits.entry((id, threat)).or_default();
        if evidence.len() < EVIDENCE_LINES {
            evidence.extend(Some(line()).filter(|line| !evidence.contains(line)));
        }
    }
}

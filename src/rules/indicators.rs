//! The user's indicators of compromise: hashes, packages, domains, links and senders.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::error::{Mistake, RuleError, read_text};
use super::list::{self, Entry, MD5_DIGITS, SHA1_DIGITS, SHA256_DIGITS};
use super::stix;
use crate::blob::Blob;
use crate::record::{Finding, Strength, Verdict};

const EVIDENCE_LINES: usize = 16;
/// RFC 1035, section 2.3.4.
const LONGEST_HOST: usize = 255;

/// The name of the malware, or else of the list.
type Threat = Arc<str>;

/// Known-bad values from STIX 2 bundles and plain lists.
#[derive(Debug, Default)]
pub struct Indicators {
    files: HashMap<String, Threat>,
    /// The lengths among `files`, so that no other digest is computed.
    file_digits: Vec<usize>,
    certificates: HashMap<String, Threat>,
    packages: HashMap<String, Threat>,
    senders: HashMap<String, Threat>,
    /// For each host, what must follow it; nothing, if the whole domain is listed.
    hosts: HashMap<Vec<u8>, Vec<(String, Threat)>>,
}

impl Indicators {
    /// Adds a STIX 2 bundle or a plain list. Returns how many of its indicators are about things
    /// that a static scan cannot see, such as process names.
    pub fn load(&mut self, path: &Path) -> Result<usize, RuleError> {
        let text = read_text(path)?;
        let list: Threat = path.file_name().unwrap_or_default().to_string_lossy().into();
        let (mut used, mut unused) = (0, 0);
        if text.trim_start().starts_with('{') {
            let (comparisons, compound) = stix::comparisons(path, &text)?;
            unused = compound;
            for comparison in comparisons {
                let threat = comparison.threat.map_or_else(|| list.clone(), Threat::from);
                let entry = Entry::parse(&comparison.value);
                match entry.is_some_and(|entry| self.add_typed(&comparison.property, entry, threat))
                {
                    true => used += 1,
                    false => unused += 1,
                }
            }
        } else {
            for (_, entry) in list::entries(path, &text, Mistake::NotAnIndicator)? {
                self.add_untyped(entry, &list);
                used += 1;
            }
        }
        if used == 0 {
            let wanted = "hash, package name, domain, link or mail address";
            return Err(RuleError::Empty { path: path.to_owned(), wanted });
        }
        Ok(unused)
    }

    /// Starts a search of one item, unless there is nothing to search for.
    pub fn search(&self) -> Option<IndicatorSearch<'_>> {
        let exact = [&self.files, &self.certificates, &self.packages, &self.senders];
        let is_empty = self.hosts.is_empty() && exact.iter().all(|values| values.is_empty());
        (!is_empty).then(|| IndicatorSearch { indicators: self, hits: BTreeMap::new() })
    }

    fn add_typed(&mut self, property: &str, entry: Entry, threat: Threat) -> bool {
        let kind = property.split('.').next().unwrap_or_default();
        match (kind, entry) {
            ("file:hashes", Entry::Hash(hash)) => self.add_file(hash, threat),
            ("app:cert" | "x509certificate:hashes", Entry::Hash(hash)) => {
                self.certificates.insert(hash, threat);
            }
            ("app:id", Entry::DottedName(package)) => {
                self.packages.insert(package, threat);
            }
            ("emailaddr:value", Entry::MailAddress(address)) => {
                self.senders.insert(address, threat);
            }
            (
                "domainname:value" | "ipv4addr:value" | "url:value",
                Entry::DottedName(link) | Entry::Link(link),
            ) => self.add_link(&link, threat),
            _ => return false,
        }
        true
    }

    fn add_untyped(&mut self, entry: Entry, threat: &Threat) {
        match entry {
            Entry::Hash(hash) => {
                self.certificates.insert(hash.clone(), threat.clone());
                self.add_file(hash, threat.clone());
            }
            Entry::DottedName(name) => {
                self.add_link(&name, threat.clone());
                self.packages.insert(name, threat.clone());
            }
            Entry::Link(link) => self.add_link(&link, threat.clone()),
            Entry::MailAddress(address) => {
                self.senders.insert(address, threat.clone());
            }
        }
    }

    fn add_file(&mut self, hash: String, threat: Threat) {
        if !self.file_digits.contains(&hash.len()) {
            self.file_digits.push(hash.len());
        }
        self.files.insert(hash, threat);
    }

    fn add_link(&mut self, link: &str, threat: Threat) {
        let (host, path) = link.split_at(link.find(['/', '?', ':']).unwrap_or(link.len()));
        // Links in scanned items carry international names in their ASCII form.
        let host = url::Host::parse(host).map_or_else(|_| host.to_owned(), |host| host.to_string());
        self.hosts.entry(host.into_bytes()).or_default().push((path.to_owned(), threat));
    }
}

/// The indicators found in one item so far.
#[derive(Debug)]
pub struct IndicatorSearch<'a> {
    indicators: &'a Indicators,
    /// Evidence by finding id and threat.
    hits: BTreeMap<(&'static str, &'a str), Vec<String>>,
}

impl<'a> IndicatorSearch<'a> {
    /// The id of the finding for a listed domain, link or sender. The others name a file or an app.
    const NETWORK: &'static str = "indicator-network";

    /// Looks up the item itself or one of its attachments.
    pub fn file(&mut self, name: &str, content: &Blob) -> io::Result<()> {
        for &digits in &self.indicators.file_digits {
            let hash = match digits {
                MD5_DIGITS => content.digest::<md5::Md5>()?,
                SHA1_DIGITS => content.digest::<sha1::Sha1>()?,
                SHA256_DIGITS => content.sha256()?,
                _ => continue,
            };
            self.look_up("indicator-file", &self.indicators.files, name, &hash);
        }
        Ok(())
    }

    /// Looks up the hash of a signer's certificate.
    pub fn certificate(&mut self, hash: &str) {
        self.look_up("indicator-signer", &self.indicators.certificates, "signer", hash);
    }

    /// Looks up a package name.
    pub fn package(&mut self, name: &str) {
        self.look_up("indicator-package", &self.indicators.packages, "package", name);
    }

    /// Looks up a mail address and its domain.
    pub fn sender(&mut self, address: &str) {
        self.look_up(Self::NETWORK, &self.indicators.senders, "sender", address);
        if let Some((_, host)) = address.rsplit_once('@') {
            self.hosts_in("sender", host.as_bytes());
        }
    }

    /// Looks up every host name in a text. A listed domain covers its subdomains.
    pub fn hosts_in(&mut self, fact: &str, text: &[u8]) {
        if self.indicators.hosts.is_empty() || !text.contains(&b'.') {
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
            let parents = memchr::memchr_iter(b'.', host).map(|dot| &host[dot + 1..]);
            let listed = std::iter::once(host).chain(parents);
            for (path, threat) in
                listed.filter_map(|name| self.indicators.hosts.get(name)).flatten()
            {
                if without_port(after).starts_with(without_port(path.as_bytes())) {
                    let host = String::from_utf8_lossy(host);
                    self.hit(Self::NETWORK, threat, format!("{fact}: {host}{path}"));
                }
            }
        }
    }

    /// One strong finding for each threat and kind of match. A listed file or app suggests
    /// `malware`; a listed domain, link or sender suggests `network`.
    pub fn findings(self, network: Verdict) -> impl Iterator<Item = Finding> {
        self.hits.into_iter().map(move |((id, threat), evidence)| Finding {
            id: id.to_owned(),
            title: format!("Matches an indicator of {threat}"),
            strength: Strength::Strong,
            suggests: if id == Self::NETWORK { network } else { Verdict::Malware },
            attack: Vec::new(),
            evidence,
        })
    }

    fn look_up(
        &mut self,
        id: &'static str,
        list: &'a HashMap<String, Threat>,
        fact: &str,
        value: &str,
    ) {
        if let Some(threat) = list.get(&value.to_lowercase()) {
            self.hit(id, threat, format!("{fact}: {value}"));
        }
    }

    fn hit(&mut self, id: &'static str, threat: &'a str, line: String) {
        let evidence = self.hits.entry((id, threat)).or_default();
        if evidence.len() < EVIDENCE_LINES && !evidence.contains(&line) {
            evidence.push(line);
        }
    }
}

/// What follows a host, from its path on.
fn without_port(rest: &[u8]) -> &[u8] {
    let port =
        rest.strip_prefix(b":").map(|port| port.iter().take_while(|b| b.is_ascii_digit()).count());
    &rest[port.map_or(0, |digits| digits + 1)..]
}

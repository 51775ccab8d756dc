//! The user's indicators of compromise: hashes, packages, domains, links and senders.

mod paths;
mod search;

use std::collections::hash_map;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::error::{Mistake, RuleError};
use super::list::{self, Entry, read_text};
use super::stix;
use paths::Paths;
pub use search::IndicatorSearch;

/// Each threat of a value becomes a finding on every item that has the value.
const MOST_THREATS_OF_A_VALUE: usize = 8;

/// The name of the malware, or else of the list.
type Threat = Arc<str>;

/// What a listed value is compared with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    File,
    Signer,
    Package,
    Sender,
    Domain,
}

/// What the lists say of one value. The values of a plain list share theirs, which saves memory.
type Mentions = Arc<[(Role, Threat)]>;

/// Known-bad values from STIX 2 bundles and plain lists.
#[derive(Debug, Default)]
pub struct Indicators {
    values: HashMap<Box<[u8]>, Mentions>,
    /// The listed links of each host.
    links: HashMap<Box<[u8]>, Paths>,
    /// The lengths of the file hashes, so that no other digest is computed.
    file_digits: Vec<usize>,
    /// Whether a domain is listed, without which no text is searched for one.
    has_domains: bool,
}

impl Indicators {
    /// Adds a STIX 2 bundle or a plain list. Returns how many of its indicators are about things
    /// that a static scan cannot see, such as process names.
    pub fn load(&mut self, path: &Path) -> Result<usize, RuleError> {
        let text = read_text(path)?;
        let list: Threat = path.file_name().unwrap_or_default().to_string_lossy().into();
        let counts = if text.trim_start().starts_with('{') {
            self.add_bundle(path, &text, &list)
        } else {
            self.add_list(path, &text, &list).map(|used| (used, 0))
        };
        self.links.values_mut().for_each(Paths::sort);
        match counts? {
            (0, _) => {
                let wanted = "hash, package name, domain, link or mail address";
                Err(RuleError::Empty { path: path.to_owned(), wanted })
            }
            (_, unused) => Ok(unused),
        }
    }

    /// Starts a search of one item, unless there is nothing to search for.
    pub fn search(&self) -> Option<IndicatorSearch<'_>> {
        (!self.values.is_empty() || !self.links.is_empty()).then(|| IndicatorSearch::new(self))
    }

    /// Returns how many indicators were used, and how many were not.
    fn add_bundle(
        &mut self,
        path: &Path,
        text: &str,
        list: &Threat,
    ) -> Result<(usize, usize), RuleError> {
        let (comparisons, mut unused) = stix::comparisons(path, text)?;
        let mut used = 0;
        for stix::Comparison { property, value, threat } in comparisons {
            let threat = threat.unwrap_or_else(|| list.clone());
            match Entry::parse(&value).is_some_and(|entry| self.add_typed(&property, entry, threat))
            {
                true => used += 1,
                false => unused += 1,
            }
        }
        Ok((used, unused))
    }

    fn add_typed(&mut self, property: &str, entry: Entry, threat: Threat) -> bool {
        let kind = property.split('.').next().unwrap_or_default();
        let is_network = ["domainname:value", "ipv4addr:value", "url:value"].contains(&kind);
        let (role, value) = match (kind, entry) {
            ("file:hashes", Entry::Hash(hash)) => (Role::File, hash),
            ("app:cert" | "x509certificate:hashes", Entry::Hash(hash)) => (Role::Signer, hash),
            ("app:id", Entry::DottedName(package)) => (Role::Package, package),
            ("emailaddr:value", Entry::MailAddress(address)) => (Role::Sender, address),
            (_, Entry::DottedName(host)) if is_network => {
                (Role::Domain, as_in_links(&host).unwrap_or(host))
            }
            (_, Entry::Link(link)) if is_network => {
                self.add_link(&link, threat);
                return true;
            }
            _ => return false,
        };
        self.add(value, &[(role, threat)].into());
        true
    }

    /// A plain list does not say what its values stand for, so each takes every role that it fits.
    fn add_list(&mut self, path: &Path, text: &str, list: &Threat) -> Result<usize, RuleError> {
        let as_any = |roles: &[Role]| roles.iter().map(|&role| (role, list.clone())).collect();
        let hash: Mentions = as_any(&[Role::File, Role::Signer]);
        let name: Mentions = as_any(&[Role::Package, Role::Domain]);
        let sender: Mentions = as_any(&[Role::Sender]);
        let mut used = 0;
        for row in list::rows(path, text, Mistake::NotAnIndicator) {
            for entry in row?.entries {
                used += 1;
                match entry {
                    Entry::Hash(value) => self.add(value, &hash),
                    Entry::MailAddress(value) => self.add(value, &sender),
                    Entry::Link(link) => self.add_link(&link, list.clone()),
                    Entry::DottedName(value) => {
                        if let Some(host) = as_in_links(&value) {
                            self.add(host, &name);
                        }
                        self.add(value, &name);
                    }
                }
            }
        }
        Ok(used)
    }

    fn add(&mut self, value: String, mentions: &Mentions) {
        for (role, _) in mentions.iter() {
            self.has_domains |= *role == Role::Domain;
            if *role == Role::File && !self.file_digits.contains(&value.len()) {
                self.file_digits.push(value.len());
            }
        }
        match self.values.entry(value.into_bytes().into()) {
            hash_map::Entry::Vacant(place) => drop(place.insert(mentions.clone())),
            hash_map::Entry::Occupied(mut known) => {
                let earlier = known.get().iter();
                let is_new = |(role, threat): &&(Role, Threat)| {
                    let mut threats = earlier.clone().filter(|mention| mention.0 == *role);
                    threats.clone().count() < MOST_THREATS_OF_A_VALUE
                        && threats.all(|mention| mention.1 != *threat)
                };
                let all = earlier.clone().chain(mentions.iter().filter(is_new)).cloned().collect();
                known.insert(all);
            }
        }
    }

    fn add_link(&mut self, link: &str, threat: Threat) {
        let (host, path) = list::host_and_path(link);
        let host = as_in_links(host).unwrap_or_else(|| host.to_owned());
        self.links.entry(host.into_bytes().into()).or_default().add(path, threat);
    }
}

/// How the links of scanned items spell a host, where that may differ: they carry an international
/// name in its ASCII form, and an IPv4 address in four decimal parts.
fn as_in_links(host: &str) -> Option<String> {
    let ends_in_number = host.rsplit('.').next()?.starts_with(|c: char| c.is_ascii_digit());
    if host.is_ascii() && !ends_in_number {
        return None;
    }
    Some(url::Host::parse(host).ok()?.to_string())
}

//! The links, domains, senders and hashes of flagged items, for block lists.
//!
//! Hostile mail forges respectable senders and links to respectable sites, so what it mentions is
//! listed only where blocking it would not also block someone else.

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use url::Url;

use super::csv::{cell, cut, write_row};
use super::text::{inert, printable};
use super::{Options, Renderer};
use crate::evidence::{Owner, owner};
use crate::mail::domain::{self, is_under, registrable};
use crate::record::{MessageSummary, Record, Summary, Verdict};
use crate::rules::is_host_name;

const SHA256_OF_NOTHING: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
/// An address stands in the row of each of its item's links, and a sender chooses part of it.
const LONGEST_EXAMPLE: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    App,
    Attachment,
    Domain,
    Link,
    Sender,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::App => "app-sha256",
            Self::Attachment => "attachment-sha256",
            Self::Domain => "domain",
            Self::Link => "link",
            Self::Sender => "sender",
        }
    }
}

struct Occurrences {
    worst: Verdict,
    items: u64,
    /// The address of the first item with the worst verdict, as a cell.
    example: Rc<str>,
    /// The attachment of that item in which a link was found.
    place: String,
}

/// Holds each distinct indicator, and each sender of benign mail, until the end.
pub struct Indicators<W> {
    out: W,
    options: Options,
    seen: HashMap<(Kind, String), Occurrences>,
    /// The addresses and registrable domains that benign mail came from.
    benign_senders: HashSet<String>,
}

impl<W: Write> Indicators<W> {
    pub fn new(out: W, options: Options) -> Self {
        Self { out, options, seen: HashMap::default(), benign_senders: HashSet::default() }
    }

    fn owner(&self, host: &str) -> Owner {
        match owner(host) {
            Owner::Stranger
                if registrable(host)
                    .is_some_and(|domain| self.benign_senders.contains(&domain)) =>
            {
                Owner::Reputable
            }
            owner => owner,
        }
    }

    fn is_safe_to_block(&self, kind: Kind, value: &str) -> bool {
        match kind {
            Kind::App | Kind::Attachment => value != SHA256_OF_NOTHING,
            Kind::Domain => self.owner(value) == Owner::Stranger,
            Kind::Link => Url::parse(value).is_ok_and(|url| {
                match self.owner(url.host_str().unwrap_or_default()) {
                    Owner::Stranger => true,
                    Owner::Everyone => url.path().len() > 1 || url.query().is_some(),
                    Owner::Reputable => false,
                }
            }),
            Kind::Sender => {
                !self.benign_senders.contains(value)
                    && sender_host(value).is_some_and(|host| self.owner(&host) != Owner::Reputable)
            }
        }
    }
}

impl<W: Write> Renderer for Indicators<W> {
    fn item(&mut self, record: &Record) -> io::Result<()> {
        if record.verdict.is_flagged() {
            let example: Rc<str> = cell(&inert(&cut(&record.path, LONGEST_EXAMPLE))).into();
            for (indicator, place) in mentioned_by(record) {
                let this = || Occurrences {
                    worst: record.verdict,
                    items: 0,
                    example: example.clone(),
                    place: cell(&inert(&cut(place, LONGEST_EXAMPLE))),
                };
                let occurrences = self.seen.entry(indicator).or_insert_with(this);
                if record.verdict > occurrences.worst {
                    *occurrences = Occurrences { items: occurrences.items, ..this() };
                }
                occurrences.items += 1;
            }
        } else if record.verdict == Verdict::Benign
            && let Some(address) = record.message.as_ref().and_then(sender)
        {
            self.benign_senders.extend(sender_host(&address).as_deref().and_then(registrable));
            self.benign_senders.insert(address);
        }
        Ok(())
    }

    fn finish(&mut self, _: &Summary) -> io::Result<()> {
        let mut listed = Vec::from_iter(std::mem::take(&mut self.seen));
        listed.retain(|((kind, value), _)| self.is_safe_to_block(*kind, value));
        listed.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        // A block list needs working links. A terminal, which has a width, would make them clickable.
        let show = if self.options.width.is_some() { inert } else { printable };
        let mut writer = ::csv::Writer::from_writer(&mut self.out);
        write_row(&mut writer, ["indicator", "type", "verdict", "items", "example", "place"])?;
        for ((kind, value), Occurrences { worst, items, example, place }) in &listed {
            let value = cell(&show(value));
            write_row(
                &mut writer,
                [&value, kind.name(), worst.name(), &items.to_string(), example, place],
            )?;
        }
        writer.flush()
    }
}

/// Each indicator with its place, which is empty unless it is a link in an attachment.
fn mentioned_by(record: &Record) -> HashMap<(Kind, String), &str> {
    let mut found = HashMap::default();
    let mut add = |kind, value, place| {
        found.entry((kind, value)).or_insert(place);
    };
    if let (Some(_), Some(hash)) = (&record.apk, &record.sha256) {
        add(Kind::App, hash.clone(), "");
    }
    let Some(message) = &record.message else {
        return found;
    };
    message.attachment_hashes.iter().for_each(|hash| add(Kind::Attachment, hash.clone(), ""));
    for link in &message.links {
        let Ok(mut url) = Url::parse(link) else { continue };
        let place = message.link_places.get(link).map_or("", String::as_str);
        // No proxy sees a fragment, and it often holds the recipient's address.
        url.set_fragment(None);
        if let Some(host) = url.host_str().filter(|host| is_public(host)) {
            add(Kind::Domain, host.trim_end_matches('.').to_owned(), place);
            add(Kind::Link, spreadsheet_safe(url.as_str()), place);
        }
    }
    if let Some(address) = sender(message).filter(|_| !may_be_spoofed(record)) {
        sender_host(&address).into_iter().for_each(|host| add(Kind::Domain, host, ""));
        if is_plain_address(&address) {
            add(Kind::Sender, address, "");
        }
    }
    found
}

fn may_be_spoofed(record: &Record) -> bool {
    record.findings.iter().any(|finding| finding.doubts_sender)
}

fn sender(message: &MessageSummary) -> Option<String> {
    message.sender.as_deref().map(str::to_lowercase)
}

fn sender_host(address: &str) -> Option<String> {
    domain::host(address.rsplit_once('@')?.1).filter(|host| is_public(host))
}

/// Whether an address is written without quotes or comments (RFC 5322, dot-atom), and so reads
/// back as itself. `*` alone would stand for its whole domain.
fn is_plain_address(address: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || ".!#$%&'*+-/=?^_`|~".contains(c);
    address.rsplit_once('@').is_some_and(|(local, _)| {
        local.chars().all(is_plain) && !local.starts_with('\'') && !["", "*"].contains(&local)
    }) && printable(address) == address
}

/// Percent-encodes whatever follows a semicolon and would be escaped in a cell, which would
/// otherwise make it another link.
fn spreadsheet_safe(url: &str) -> String {
    [(";=", ";%3D"), (";+", ";%2B"), (";-", ";%2D"), (";@", ";%40")]
        .into_iter()
        .fold(url.to_owned(), |url, (plain, encoded)| url.replace(plain, encoded))
}

/// Whether the host can be looked up, and means the same thing on every network.
fn is_public(host: &str) -> bool {
    let host = host.trim_end_matches('.');
    match host.parse::<Ipv4Addr>() {
        Ok(ip) => {
            !(ip.is_private() || ip.is_loopback() || ip.is_link_local() || ip.is_unspecified())
        }
        Err(_) => {
            let local = ["local", "localdomain", "localhost", "internal"];
            is_host_name(host) && !local.iter().any(|suffix| is_under(host, suffix))
        }
    }
}

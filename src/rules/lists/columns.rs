//! What the columns of a table, or the fields of a JSON record, are for.

use super::entry::{Entry, Kind};
use super::expiry::has_expired;
use super::reading::{Omission, Purpose, Reading, Row};
use crate::mail::domain::is_under;
use crate::rules::error::RuleError;

/// Names are compared by their letters and digits alone, in lower case.
const VALUE: &str = "indicator ioc iocvalue indicatorvalue observable attributevalue value";
const TYPE: &str = "ioctype indicatortype attributetype type";
const THREAT: &str = "malwareprintable malwarefamily family malware signature threatname threat app campaign eventinfo";
const FOR_DETECTION: &str = "toids";
const ACTIVE: &str = "isactive active";
const WITHDRAWN: &str = "revoked deleted expired";
const EXPIRY: &str =
    "validuntil expires expiry expiration expirydate expirationdate expirationtime";
const RANGE_START: &str = "start startip ipstart startaddress firstip ipfrom rangestart";
const RANGE_END: &str = "end endip ipend endaddress lastip ipto rangeend";
const VERDICT: &str = "verdict action";

/// The names of columns, and the values of a type column, that tell a kind.
const KINDS: [(Kind, &str); 5] = [
    (
        Kind::File,
        "md5 sha1 sha256 md5hash sha1hash sha256hash filemd5 filesha1 filesha256 filehash \
         filehashmd5 filehashsha1 filehashsha256 appsha256 attachmentsha256",
    ),
    (
        Kind::Signer,
        "certificate cert signer certificatesha1 certificatesha256 certsha1 certsha256 \
         x509fingerprintsha1 x509fingerprintsha256",
    ),
    (Kind::Package, "package packagename appid mobileapplicationid"),
    (Kind::Sender, "sender senderaddress email emailaddress emailsrc emailreplyto"),
    (
        Kind::Network,
        "url uri phishurl domain domainname host hostname fqdn ip ipaddress ipv4 ipv6 ipsrc ipdst \
         srcip dstip ipport cidr iprange",
    ),
];
/// Columns that hold the indicators only in a table that has no other.
const LAST_RESORT: &str = "link address entry";
/// Types whose values can look like a hash or a domain, and are neither.
const LOOK_ALIKES: &str =
    "filename filepath imphash ja3 ja3fingerprintmd5 mutex process processname emaildst";
const NO_VALUE: [&str; 7] = ["", "-", "n/a", "na", "none", "null", "unknown"];

#[derive(Debug)]
pub struct Columns {
    indicators: Vec<(usize, Kind)>,
    /// The last address of a range whose first address is the indicator.
    range_end: Option<usize>,
    r#type: Option<usize>,
    threats: Vec<usize>,
    for_detection: Option<usize>,
    active: Option<usize>,
    withdrawn: Vec<usize>,
    expiry: Option<usize>,
    verdict: Option<usize>,
}

impl Columns {
    /// `None` unless a column is named as one of indicators. `sample` holds the first rows.
    pub fn of<Cell: AsRef<str>>(names: &[impl AsRef<str>], sample: &[Vec<Cell>]) -> Option<Self> {
        let names: Vec<_> = names.iter().map(|name| key(name.as_ref())).collect();
        let all = |wanted: &str| -> Vec<usize> {
            let place = |wanted| names.iter().position(|name| is_among(name, wanted));
            wanted.split(' ').filter_map(place).collect()
        };
        let first = |wanted| all(wanted).first().copied();
        let holds_entry = |&column: &usize| {
            let mut cells = sample.iter().filter_map(|row| row.get(column));
            cells.any(|cell| Entry::parse(cell.as_ref(), Kind::Any).is_some())
        };
        let alone = |column| vec![(column, Kind::Any)];
        let typed = names.iter().enumerate().filter_map(|(column, name)| {
            Some((column, kind_named(name).or(is_among(name, "hash hashes").then_some(Kind::Any))?))
        });
        let typed: Vec<_> = typed.collect();
        let range =
            first(RANGE_START).filter(holds_entry).zip(first(RANGE_END).filter(holds_entry));
        let indicators = (range.map(|(start, _)| vec![(start, Kind::Network)]))
            .or(all(VALUE).into_iter().find(holds_entry).map(alone))
            .or(typed.iter().any(|(column, _)| holds_entry(column)).then_some(typed))
            .or(first(VALUE).filter(|_| first(TYPE).is_some()).map(alone))
            .or(all(LAST_RESORT).into_iter().find(holds_entry).map(alone))?;
        Some(Self {
            r#type: first(TYPE).filter(|_| matches!(indicators[..], [(_, Kind::Any)])),
            indicators,
            range_end: range.map(|(_, end)| end),
            threats: all(THREAT),
            for_detection: first(FOR_DETECTION),
            active: first(ACTIVE),
            withdrawn: all(WITHDRAWN),
            expiry: first(EXPIRY),
            verdict: first(VERDICT),
        })
    }

    /// Reads one row, which may stand under the name of a `threat`. A message quotes `written`.
    pub fn read(
        &self,
        threat: Option<&str>,
        cells: &[&str],
        written: &str,
        reading: &mut Reading,
    ) -> Result<(), RuleError> {
        let cell = |column: usize| {
            let is_value =
                |cell: &&str| !NO_VALUE.iter().any(|none| cell.eq_ignore_ascii_case(none));
            cells.get(column).map(|cell| without_formula_guard(cell.trim())).filter(is_value)
        };
        let values: Vec<_> = self
            .indicators
            .iter()
            .filter_map(|&(column, kind)| Some((cell(column)?, kind)))
            .collect();
        let Some(&(first, _)) = values.first() else {
            reading.leave_out(Omission::Malformed, written);
            return Ok(());
        };
        if !self.is_active(cell, reading) {
            reading.leave_out(Omission::Inactive, first);
            return Ok(());
        }
        let range = self.range_end.and_then(cell).map(|last| format!("{first}-{last}"));
        let values = match (&range, self.r#type.and_then(cell)) {
            (Some(range), _) => vec![(range.as_str(), Kind::Network)],
            (None, Some(r#type)) => self.typed_parts(r#type, first),
            (None, None) => values,
        };
        if values.is_empty() {
            reading.leave_out(Omission::Untestable, first);
        }
        let values = values
            .into_iter()
            .flat_map(|(value, kind)| each_value(value).map(move |one| (one, kind)));
        let mut entries: Vec<_> =
            values.filter_map(|(value, kind)| reading.entry(value, kind)).collect();
        if entries.len() <= self.indicators.len() && drop_hosts_of_link(&mut entries) {
            reading.leave_out(Omission::HostOfLink, written);
        }
        let threat = self.threats.iter().find_map(|&column| cell(column)).or(threat);
        reading.row(Row { entries, threat }, first)
    }

    fn is_active<'a>(
        &self,
        cell: impl Fn(usize) -> Option<&'a str>,
        reading: &mut Reading,
    ) -> bool {
        // A spreadsheet may have made `0.0` and `1.0` of the flags, and a key has no point.
        let says = |column, words| cell(column).is_some_and(|cell| is_among(&key(cell), words));
        let is_cleared = |column| {
            reading.purpose == Purpose::Indicators && says(column, "benign clean allow allowed")
        };
        let mut switches = [self.for_detection, self.active].into_iter().flatten();
        !(switches.any(|column| says(column, "0 00 false no"))
            || self.withdrawn.iter().any(|&column| says(column, "1 10 true yes"))
            || self.verdict.is_some_and(is_cleared)
            || self.expiry.and_then(&cell).is_some_and(|expiry| has_expired(expiry, reading)))
    }

    /// The testable parts of a value. MISP joins two as in `filename|sha256`, and types every one.
    fn typed_parts<'a>(&self, r#type: &str, value: &'a str) -> Vec<(&'a str, Kind)> {
        let is_misp = self.for_detection.is_some();
        let r#type = if r#type == "malware-sample" { "filename|md5" } else { r#type };
        let types: Vec<_> = r#type.rsplit('|').map(key).collect();
        let kind = |name: &String| match kind_named(name) {
            None if name == "link" => Some(Kind::Network),
            None if is_misp || types.len() > 1 || is_among(name, LOOK_ALIKES) => None,
            kind => kind.or(Some(Kind::Any)),
        };
        let parts = value.rsplitn(types.len(), '|').zip(&types);
        parts.filter_map(|(part, name)| Some((part, kind(name)?))).collect()
    }
}

/// Whether a line is the header of a single column.
pub fn is_known(name: &str) -> bool {
    let name = key(name);
    kind_named(&name).is_some()
        || [VALUE, LAST_RESORT, "hash hashes"].iter().any(|names| is_among(&name, names))
}

/// A cell may hold several values, a line each.
fn each_value(cell: &str) -> impl Iterator<Item = &str> {
    cell.lines().flat_map(|line| line.split(", ")).filter(|value| !value.trim().is_empty())
}

/// Beside a URL, its host and IP address only describe it, and may serve many other sites.
/// Says whether there were any.
fn drop_hosts_of_link(entries: &mut Vec<(Kind, Entry)>) -> bool {
    let link_host = entries.iter().find_map(|(_, entry)| match entry {
        Entry::Link(link) => Some(link.host.clone()),
        _ => None,
    });
    let Some(host) = link_host else { return false };
    let before = entries.len();
    entries.retain(|(kind, entry)| match (kind, entry) {
        (Kind::Network, Entry::Name(domain)) => !is_under(&host, domain),
        (Kind::Network, Entry::Networks(_)) => false,
        _ => true,
    });
    entries.len() < before
}

/// A report puts an apostrophe before what a spreadsheet would run.
fn without_formula_guard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(cell)
}

fn kind_named(name: &str) -> Option<Kind> {
    KINDS.iter().find(|(_, names)| is_among(name, names)).map(|&(kind, _)| kind)
}

fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A plural counts too.
fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|one| name.strip_prefix(one).is_some_and(|rest| matches!(rest, "" | "s")))
}

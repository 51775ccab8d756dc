//! STIX 2 bundles, as published for the Mobile Verification Toolkit and by threat platforms.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;
use serde::Deserialize;

use super::entry::Kind;
use super::expiry::has_expired;
use super::reading::{Omission, Reading};
use crate::rules::error::RuleError;

/// The objects whose name an indicator takes, the most telling last.
const THREATS: [&str; 5] = ["threat-actor", "intrusion-set", "campaign", "tool", "malware"];

/// One `object:property = 'value'`. An address is also compared with a range.
static COMPARISON: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([a-z0-9-]+:[A-Za-z0-9_.'-]+)\s*(?:=|ISSUBSET)\s*'((?:[^'\\]|\\.)*)'")
        .expect("the pattern is valid")
});

#[derive(Deserialize)]
pub struct Bundle {
    pub objects: Vec<Object>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Object {
    id: String,
    r#type: String,
    name: Option<String>,
    pattern: Option<String>,
    revoked: bool,
    modified: Option<String>,
    valid_until: Option<String>,
    source_ref: String,
    target_ref: String,
}

pub fn read(objects: &[Object], reading: &mut Reading) -> Result<(), RuleError> {
    let of_type = |wanted| objects.iter().filter(move |object| object.r#type == wanted);
    let mut threats = HashMap::default();
    for r#type in THREATS {
        let names: HashMap<_, _> = of_type(r#type)
            .filter_map(|threat| Some((&threat.id, threat.name.as_deref()?)))
            .collect();
        let links = of_type("relationship").filter(|link| !link.revoked);
        threats.extend(
            links.filter_map(|link| Some((&link.source_ref, *names.get(&link.target_ref)?))),
        );
    }
    // A bundle may hold several versions of an indicator. Revoking is final, and else the latest counts.
    let with_id = || of_type("indicator").filter(|indicator| !indicator.id.is_empty());
    let revoked: HashSet<_> = with_id().filter(|one| one.revoked).map(|one| &one.id).collect();
    let mut latest = HashMap::default();
    for indicator in with_id() {
        let known = latest.entry(&indicator.id).or_insert(None);
        *known = indicator.version().max(*known);
    }

    for indicator in of_type("indicator") {
        let pattern = indicator.pattern.as_deref().unwrap_or_default();
        if latest.get(&indicator.id).is_some_and(|&latest| indicator.version() < latest) {
            continue;
        }
        if indicator.revoked
            || revoked.contains(&indicator.id)
            || indicator.valid_until.as_ref().is_some_and(|end| has_expired(end, reading))
        {
            reading.leave_out(Omission::Inactive, pattern);
        } else {
            let threat = threats.get(&indicator.id).copied().or(indicator.name.as_deref());
            read_pattern(pattern, threat, reading)?;
        }
    }
    Ok(())
}

impl Object {
    fn version(&self) -> Option<jiff::Timestamp> {
        self.modified.as_ref()?.parse().ok()
    }
}

/// Only a choice of comparisons can be tested value by value.
fn read_pattern(
    pattern: &str,
    threat: Option<&str>,
    reading: &mut Reading,
) -> Result<(), RuleError> {
    let operators = COMPARISON.replace_all(pattern, " ");
    let mut words = operators.split(|c: char| c.is_whitespace() || "[]()".contains(c));
    if !words.all(|word| ["", "OR"].contains(&word)) {
        reading.leave_out(Omission::Untestable, pattern);
        return Ok(());
    }
    for comparison in COMPARISON.captures_iter(pattern) {
        let (whole, [property, value]) = comparison.extract();
        match kind(property) {
            Some(kind) => {
                reading.value(&value.replace(r"\'", "'").replace(r"\\", r"\"), kind, threat)?
            }
            None => reading.leave_out(Omission::Untestable, whole),
        }
    }
    Ok(())
}

fn kind(property: &str) -> Option<Kind> {
    let property = property.to_lowercase().replace(['\'', '-'], "");
    let is_digest = [".md5", ".sha1", ".sha256"].iter().any(|digest| property.ends_with(digest));
    Some(match property.split('.').next()? {
        "file:hashes" if is_digest => Kind::File,
        "app:cert" | "x509certificate:hashes" if !property.ends_with(".md5") => Kind::Signer,
        "app:id" => Kind::Package,
        "emailaddr:value" => Kind::Sender,
        "emailmessage:from_ref" | "emailmessage:sender_ref" if property.ends_with(".value") => {
            Kind::Sender
        }
        "domainname:value" | "ipv4addr:value" | "ipv6addr:value" | "url:value" => Kind::Network,
        _ => return None,
    })
}

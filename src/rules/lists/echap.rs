//! The YAML in which Echap publishes its indicators of stalkerware.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::entry::Kind;
use super::reading::{Omission, Reading, is_comment, lines};
use crate::rules::error::RuleError;

/// A key may be present and empty.
type Values = Option<Vec<String>>;

#[derive(Deserialize)]
struct Family {
    name: String,
    packages: Values,
    certificates: Values,
    websites: Values,
    distribution: Values,
    /// Domains and IP addresses, under a key for each.
    c2: Option<BTreeMap<String, Values>>,
    #[serde(rename = "names")]
    _aliases: Option<IgnoredAny>,
    #[serde(rename = "type")]
    _category: Option<IgnoredAny>,
    /// iOS bundle ids, patterns for a certificate's subject, and whatever is added later.
    #[serde(flatten)]
    others: BTreeMap<String, yaml_serde::Value>,
}

/// Whether the text opens a list of mappings, as `- name: X` does.
pub fn is_yaml(text: &str) -> bool {
    let is_content = |line: &&str| !(line.is_empty() || is_comment(line) || *line == "---");
    let first = lines(text).map(|(_, line)| line.trim()).find(is_content);
    let key = first
        .and_then(|line| line.strip_prefix("- ")?.split_whitespace().next()?.strip_suffix(':'));
    key.is_some_and(|key| {
        ["name", "names", "type", "packages", "certificates", "c2"].contains(&key)
    })
}

pub fn read(text: &str, reading: &mut Reading) -> Result<(), RuleError> {
    let families: Vec<Family> = yaml_serde::from_str(text).map_err(|error| {
        let line = error.location().map_or(1, |place| place.line());
        reading.syntax_error(
            line,
            format_args!("not a YAML list of indicators as Echap writes it: {error}"),
        )
    })?;
    for Family { name, packages, certificates, websites, distribution, c2, others, .. } in families
    {
        let hosts =
            [websites, distribution].into_iter().chain(c2.unwrap_or_default().into_values());
        let lists = [(Kind::Package, packages), (Kind::Signer, certificates)];
        for (kind, values) in lists.into_iter().chain(hosts.map(|hosts| (Kind::Network, hosts))) {
            values
                .iter()
                .flatten()
                .try_for_each(|value| reading.value(value, kind, Some(&name)))?;
        }
        for (key, values) in others {
            for value in values.as_sequence().into_iter().flatten() {
                let value = value.as_str().unwrap_or_default();
                reading.leave_out(Omission::Untestable, &format!("{key}: {value}"));
            }
        }
    }
    Ok(())
}

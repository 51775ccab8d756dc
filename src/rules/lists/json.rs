//! JSON feeds: STIX bundles, MISP events, and records with named fields, as PhishTank's are.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::columns::Columns;
use super::entry::Kind;
use super::reading::{Omission, Reading};
use super::stix;
use crate::rules::error::RuleError;

/// Where MISP keeps attributes. Its other fields hold proposals, related events and the like.
const MISP_HOLDERS: [&str; 4] = ["response", "Event", "Object", "Attribute"];
/// Where other feeds keep their records, beside fields that describe the feed.
const FEED_HOLDERS: [&str; 6] = ["data", "indicators", "iocs", "results", "items", "entries"];
/// The MISP galaxies whose tags name malware or those who use it.
const THREAT_GALAXIES: [&str; 9] = [
    "malpedia",
    "mitre-malware",
    "android",
    "banker",
    "ransomware",
    "rat",
    "stealer",
    "tool",
    "threat-actor",
];

/// The fields of the last record and what they are for, since the next will have the same.
type Known = Option<(Vec<String>, Columns)>;

/// A bracket also opens the header of an Adblock list, and an IPv6 address.
pub fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    let opens_array = |rest: &str| rest.trim_start().starts_with(['{', '"', ']']);
    text.starts_with('{') || text.strip_prefix('[').is_some_and(opens_array)
}

pub fn read(text: &str, reading: &mut Reading) -> Result<(), RuleError> {
    if let Ok(bundle) = serde_json::from_str::<stix::Bundle>(text) {
        return stix::read(&bundle.objects, reading);
    }
    let known = &mut None;
    for document in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
        let document = document.map_err(|error| {
            reading.syntax_error(error.line(), format_args!("not valid JSON: {error}"))
        })?;
        match &document {
            Value::Array(values) if values.iter().all(Value::is_string) => {
                let mut texts = values.iter().filter_map(Value::as_str);
                texts.try_for_each(|text| reading.value(text, Kind::Any, None))?;
            }
            Value::Array(values) if values.iter().any(is_stix) => read_stix(&document, reading)?,
            _ => visit(&document, None, known, reading)?,
        }
    }
    Ok(())
}

fn is_stix(object: &Value) -> bool {
    object["type"] == "indicator" && object["pattern"].is_string()
}

fn read_stix(objects: &Value, reading: &mut Reading) -> Result<(), RuleError> {
    let objects: Vec<stix::Object> = serde::Deserialize::deserialize(objects)
        .map_err(|error| reading.syntax_error(1, format_args!("not a STIX 2 bundle: {error}")))?;
    stix::read(&objects, reading)
}

/// The parser bounds how deep this goes.
fn visit(
    value: &Value,
    threat: Option<&str>,
    known: &mut Known,
    reading: &mut Reading,
) -> Result<(), RuleError> {
    let fields = match value {
        Value::Array(values) => {
            return values.iter().try_for_each(|one| visit(one, threat, known, reading));
        }
        Value::Object(fields) => fields,
        _ => return Ok(()),
    };
    if let Some(objects) = fields.get("objects") {
        return read_stix(objects, reading);
    }
    // An attribute that was fetched by itself holds its event, and no attributes.
    let event = &value["Event"];
    let threat = galaxy(value).or(value["info"].as_str()).or(threat).or(event["info"].as_str());
    if let Some(records) =
        FEED_HOLDERS.iter().map(|&holder| &value[holder]).find(|it| it[0].is_object())
    {
        visit(records, threat, known, reading)
    } else if read_record(fields, threat, known, reading)? {
        Ok(())
    } else if value["deleted"] == true {
        reading.leave_out(Omission::Inactive, value["name"].as_str().unwrap_or_default());
        Ok(())
    } else if MISP_HOLDERS.iter().any(|&holder| fields.contains_key(holder)) {
        MISP_HOLDERS.iter().try_for_each(|&holder| visit(&value[holder], threat, known, reading))
    } else if fields.values().any(|inner| inner.is_array() || inner.is_object()) {
        fields.values().try_for_each(|inner| visit(inner, threat, known, reading))
    } else {
        reading.leave_out(Omission::Malformed, &value.to_string());
        Ok(())
    }
}

/// Reads an object as a row whose columns are its fields, if one of them holds an indicator.
fn read_record(
    fields: &Map<String, Value>,
    threat: Option<&str>,
    known: &mut Known,
    reading: &mut Reading,
) -> Result<bool, RuleError> {
    let texts: Vec<_> = fields.values().map(cell).collect();
    let row = [texts.iter().map(AsRef::as_ref).collect::<Vec<&str>>()];
    if known.as_ref().is_none_or(|(names, _)| !names.iter().eq(fields.keys())) {
        let names: Vec<String> = fields.keys().cloned().collect();
        *known = Columns::of(&names, &row).map(|columns| (names, columns));
    }
    let Some((_, columns)) = known else { return Ok(false) };
    columns.read(threat, &row[0], &row[0].join(" "), reading).map(|()| true)
}

fn cell(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Bool(_) | Value::Number(_) => value.to_string().into(),
        Value::Array(values) => {
            values.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n").into()
        }
        Value::Null | Value::Object(_) => "".into(),
    }
}

/// The name in a tag such as `misp-galaxy:malpedia="Anatsa"`.
fn galaxy(tagged: &Value) -> Option<&str> {
    tagged["Tag"].as_array()?.iter().find_map(|tag| {
        let (galaxy, name) = tag["name"].as_str()?.strip_prefix("misp-galaxy:")?.split_once('=')?;
        THREAT_GALAXIES.contains(&galaxy).then(|| name.trim_matches('"'))
    })
}

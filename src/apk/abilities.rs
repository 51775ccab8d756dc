//! What a service or receiver asks to be able to do, in the XML resource that its `meta-data` names.

use std::collections::BTreeSet;

use bytes::Bytes;

use super::ApkError;
use super::manifest::{Manifest, literal_name};
use super::part::Part;
use super::resources::{Document, Element, Table, Value};
use crate::limits;
use crate::record::Unread;

const EVENT_TYPES: u32 = 0x0101_0380;
const PACKAGE_NAMES: u32 = 0x0101_0381;
const CAN_RETRIEVE_CONTENT: u32 = 0x0101_0385;
const CAN_FILTER_KEYS: u32 = 0x0101_03d9;
const CAN_PERFORM_GESTURES: u32 = 0x0101_050d;
const TEXT_CHANGED_EVENT: u32 = 0x10;

/// Names such as `accessibility:gestures`, `admin:force-lock` and `nfc:A0000000031010`.
/// Settings that a limit or damage keeps out of sight go to `unread`.
pub(super) fn abilities(
    manifest: &Manifest,
    parts: &[Part],
    unread: &mut Vec<Unread>,
) -> BTreeSet<String> {
    let guarded = manifest.components.iter().filter(|component| component.permission.is_some());
    let ids: BTreeSet<u32> =
        guarded.flat_map(|component| component.settings.iter().copied()).collect();
    let mut abilities = BTreeSet::new();
    if let Err(limit) = limits::COMPONENT_SETTINGS.check(ids.len() as u64) {
        unread.push(Unread::new("component settings", limit));
        return abilities;
    }
    let mut elements_seen = 0;
    for part in parts {
        let mut allowance = part.allowance(limits::XML_SIZE);
        let values = ids.iter().flat_map(|&id| part.resources().resolve_all(id));
        let paths = values.filter_map(Value::into_text);
        for path in paths.collect::<BTreeSet<_>>() {
            let Some(entry) = part.archive.find(&path) else { continue };
            let file = part.archive.extract(entry, &mut allowance);
            let outcome = file.map(|file| {
                unread.extend(part.damage(entry, file.clone()));
                read(&file, part.resources(), &mut elements_seen, &mut abilities)
            });
            // Android cannot use a malformed file either, so that hides nothing.
            if let Err(error) | Ok(Err(error @ ApkError::Limit(_))) = outcome {
                unread.push(Unread::new(part.path(&path), error));
            }
        }
    }
    abilities
}

fn read(
    file: &Bytes,
    resources: &Table,
    elements_seen: &mut u64,
    abilities: &mut BTreeSet<String>,
) -> Result<(), ApkError> {
    let mut in_policies = false;
    for element in Document::new(file, elements_seen)?.elements().flatten() {
        limits::COMPONENT_SETTINGS.check(abilities.len() as u64)?;
        match (element.depth, element.name.as_str()) {
            (0, "accessibility-service") => abilities.extend(accessibility(&element, resources)),
            (1, name) => in_policies = name == "uses-policies",
            (2, policy) if in_policies => abilities.extend([format!("admin:{policy}")]),
            (2, "aid-filter" | "aid-prefix-filter") => {
                abilities
                    .extend(literal_name(&element).map(|id| format!("nfc:{}", id.to_uppercase())));
            }
            _ => {}
        }
    }
    Ok(())
}

fn accessibility(service: &Element, resources: &Table) -> impl Iterator<Item = String> + use<> {
    // Each ability counts if any configuration grants it. `@null` has no value in any.
    let values = |id| match service.value(id) {
        Some(Value::Reference(resource)) => resources.resolve_all(resource),
        value => Vec::from_iter(value),
    };
    let bits =
        |id| values(id).into_iter().filter_map(Value::into_number).fold(0, |all, bits| all | bits);
    let abilities = [
        ("read-screen", bits(CAN_RETRIEVE_CONTENT) != 0),
        ("gestures", bits(CAN_PERFORM_GESTURES) != 0),
        ("keys", bits(CAN_FILTER_KEYS) != 0),
        ("typed-text", bits(EVENT_TYPES) & TEXT_CHANGED_EVENT != 0),
        ("all-apps", values(PACKAGE_NAMES).is_empty()),
    ];
    abilities
        .into_iter()
        .filter(|(_, is_set)| *is_set)
        .map(|(name, _)| format!("accessibility:{name}"))
}

//! What a service or receiver asks to be able to do, in the XML resource that its `meta-data` names.

use std::collections::BTreeSet;

use super::manifest::{Manifest, literal_name};
use super::part::Part;
use super::resources::{Document, Element, Value};
use crate::limits;

const EVENT_TYPES: u32 = 0x0101_0380;
const PACKAGE_NAMES: u32 = 0x0101_0381;
const CAN_RETRIEVE_CONTENT: u32 = 0x0101_0385;
const CAN_FILTER_KEYS: u32 = 0x0101_03d9;
const CAN_PERFORM_GESTURES: u32 = 0x0101_050d;
const TEXT_CHANGED_EVENT: u32 = 0x10;
/// Settings files and abilities past this count are not looked at. Real apps have a handful.
const MOST_SETTINGS: usize = 1024;

/// Names such as `accessibility:gestures`, `admin:force-lock` and `nfc:A0000000031010`.
pub(super) fn abilities(manifest: &Manifest, parts: &[Part]) -> BTreeSet<String> {
    let guarded = manifest.components.iter().filter(|component| component.permission.is_some());
    let ids: BTreeSet<u32> =
        guarded.flat_map(|component| component.settings.iter().copied()).collect();
    let mut abilities = BTreeSet::new();
    for part in parts {
        let mut allowance = part.allowance(limits::XML_SIZE);
        let paths = ids
            .iter()
            .take(MOST_SETTINGS)
            .filter_map(|&id| part.resources().resolve(id)?.into_text());
        for path in paths.collect::<BTreeSet<_>>() {
            let file =
                part.archive.find(path).map(|entry| part.archive.extract(entry, &mut allowance));
            let Some(Ok(file)) = file else { continue };
            let Ok(document) = Document::new(&file, &mut 0) else { continue };
            let mut in_policies = false;
            for element in document.elements().flatten() {
                if abilities.len() >= MOST_SETTINGS {
                    return abilities;
                }
                match (element.depth, element.name.as_str()) {
                    (0, "accessibility-service") => abilities.extend(accessibility(&element)),
                    (1, name) => in_policies = name == "uses-policies",
                    (2, policy) if in_policies => abilities.extend([format!("admin:{policy}")]),
                    (2, "aid-filter" | "aid-prefix-filter") => {
                        abilities.extend(
                            literal_name(&element).map(|id| format!("nfc:{}", id.to_uppercase())),
                        );
                    }
                    _ => {}
                }
            }
        }
    }
    abilities
}

fn accessibility(service: &Element) -> impl Iterator<Item = String> + use<> {
    let bits = |id| service.value(id).and_then(Value::into_number).unwrap_or(0);
    let abilities = [
        ("read-screen", bits(CAN_RETRIEVE_CONTENT) != 0),
        ("gestures", bits(CAN_PERFORM_GESTURES) != 0),
        ("keys", bits(CAN_FILTER_KEYS) != 0),
        ("typed-text", bits(EVENT_TYPES) & TEXT_CHANGED_EVENT != 0),
        ("all-apps", service.value(PACKAGE_NAMES).is_none()),
    ];
    abilities
        .into_iter()
        .filter(|(_, is_set)| *is_set)
        .map(|(name, _)| format!("accessibility:{name}"))
}

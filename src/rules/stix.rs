//! STIX 2 bundles, as published for the Mobile Verification Toolkit.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use regex::Regex;
use serde::Deserialize;

use super::error::{Mistake, RuleError};

/// A threat's name is repeated in the record of every item that matches.
const LONGEST_NAME: usize = 500;

#[derive(Deserialize)]
struct Bundle {
    objects: Vec<Object>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Object {
    id: String,
    r#type: String,
    name: Option<String>,
    pattern: Option<String>,
    revoked: bool,
    source_ref: String,
    target_ref: String,
}

/// One `object:property = 'value'` that alone makes a pattern match.
pub(super) struct Comparison {
    /// In lower case, without quotes or hyphens, as `file:hashes.sha256`.
    pub property: String,
    pub value: String,
    /// The malware that the bundle ties it to.
    pub threat: Option<Arc<str>>,
}

/// The comparisons of a bundle's indicators, and how many patterns are more than a choice of
/// such comparisons.
pub(super) fn comparisons(path: &Path, text: &str) -> Result<(Vec<Comparison>, usize), RuleError> {
    let bundle: Bundle = serde_json::from_str(text).map_err(|error| {
        Mistake::Syntax(format!("not a STIX 2 bundle: {error}")).at(path.display(), error.line())
    })?;
    let of_type = |wanted| bundle.objects.iter().filter(move |object| object.r#type == wanted);
    let names: HashMap<_, _> =
        of_type("malware").filter_map(|malware| Some((&malware.id, threat(malware)?))).collect();
    let threats: HashMap<_, _> = of_type("relationship")
        .filter_map(|link| Some((&link.source_ref, names.get(&link.target_ref)?)))
        .collect();

    let equality = Regex::new(r"([a-z0-9-]+:[A-Za-z0-9_.'-]+)\s*=\s*'((?:[^'\\]|\\.)*)'")
        .expect("the pattern is valid");
    let (mut comparisons, mut compound) = (Vec::new(), 0);
    for indicator in of_type("indicator").filter(|indicator| !indicator.revoked) {
        let pattern = indicator.pattern.as_deref().unwrap_or_default();
        let operators = equality.replace_all(pattern, " ");
        if !operators.split(['[', ']', '(', ')', ' ']).all(|word| ["", "OR"].contains(&word)) {
            compound += 1;
            continue;
        }
        let tied = threats.get(&indicator.id).map(|&name| name.clone());
        let threat = tied.or_else(|| threat(indicator));
        comparisons.extend(equality.captures_iter(pattern).map(|parts| Comparison {
            property: parts[1].to_lowercase().replace(['\'', '-'], ""),
            value: parts[2].to_owned(),
            threat: threat.clone(),
        }));
    }
    Ok((comparisons, compound))
}

fn threat(object: &Object) -> Option<Arc<str>> {
    object.name.as_deref().map(|name| name[..name.floor_char_boundary(LONGEST_NAME)].into())
}

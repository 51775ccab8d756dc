//! The 46 real apps from package registries, against androguard's reading of them.

use std::{env, fs};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::names;
use crate::support::{Run, cribble, data};

fn run(args: &[&str]) -> Run {
    let apks = env::var_os("CRIBBLE_APKS").expect("CRIBBLE_APKS names the folder of apps");
    Run::of(cribble().current_dir(apks).args(args).arg("."))
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn inspect_agrees_with_androguard() {
    let mut lines = run(&["inspect"]).lines();
    let expected = fs::read_to_string(data("registry-apks.expected.jsonl")).unwrap();
    assert_eq!(expected.lines().count(), 46);
    for expected in expected.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let file = expected["file"].as_str().unwrap();
        let is_it = |line: &&mut Value| line["path"].as_str().unwrap().ends_with(file);
        let facts = lines.iter_mut().find(is_it).unwrap_or_else(|| panic!("no facts for {file}"));
        let references: String = names(&facts["api_refs"]).iter().flat_map(|r| [r, "\n"]).collect();
        facts["api_count"] = json!(references.lines().count());
        facts["api_sha256"] = json!(hex::encode(Sha256::digest(references)));
        // Fields on which androguard raised an error are absent from its record.
        for (field, value) in expected.as_object().unwrap() {
            if !["file", "errors"].contains(&field.as_str()) {
                assert_eq!(&facts[field], value, "{field} of {file}");
            }
        }
        assert_eq!(facts["verified_signers"], facts["signers"], "{file}");
        assert_eq!(
            (&facts["tampering"], &facts["not_installable"]),
            (&json!({}), &json!({})),
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn none_is_malware_and_at_most_two_are_suspicious() {
    let items = run(&["scan", "--format", "jsonl"]).items();
    assert_eq!(items.iter().filter(|item| item["parent"].is_null()).count(), 46);
    let suspicious = items.iter().filter(|item| item["verdict"] == "suspicious");
    let suspicious = Vec::from_iter(suspicious.map(|item| &item["path"]));
    assert!(suspicious.len() <= 2, "{suspicious:?}");
    for item in &items {
        assert_ne!(item["verdict"], "malware", "{item:#}");
    }
}

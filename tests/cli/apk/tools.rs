//! Honest tools that do what malware does.

use std::collections::BTreeMap;
use std::fs;

use super::rules::signs;
use super::scan;
use crate::support::apk::outline::Outline;
use crate::support::fixture;

#[test]
fn no_tool_is_malware_and_each_shows_only_the_signs_of_its_purpose() {
    let tools: BTreeMap<String, Outline> =
        toml::from_str(&fs::read_to_string(fixture("apps/tools.toml")).unwrap()).unwrap();
    let mut wrong = Vec::new();
    for (name, tool) in tools {
        let record = scan(tool.app().build());
        if record["verdict"] == "malware" || signs(&record) != tool.signs {
            wrong.push(format!("{name}: {} by {:?}", record["verdict"], signs(&record)));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

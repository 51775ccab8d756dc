//! The built-in rules on whole apps: each has one that triggers it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use rand::{RngExt, SeedableRng};
use serde_json::Value;

use super::scan;
use crate::support::apk::outline::Outline;
use crate::support::apk::xml::Layout;
use crate::support::apk::zip::Zip;
use crate::support::apk::{App, dex};
use crate::support::{Scratch, finding_ids, fixture};

fn stored(name: &str) -> Vec<u8> {
    fs::read(fixture(&format!("apps/{name}.apk"))).unwrap()
}

fn loader_with(asset: Vec<u8>) -> Vec<u8> {
    let app = Outline::new("", "class Main\ncall dalvik.system.DexClassLoader.<init>").app();
    app.zip().with("assets/data", asset).build()
}

fn noise() -> Vec<u8> {
    let mut random = rand_pcg::Pcg64::seed_from_u64(1);
    (0..100_000).map(|_| random.random()).collect()
}

/// The findings that count towards a verdict.
pub fn signs(record: &Value) -> Vec<&str> {
    let findings = record["findings"].as_array().unwrap().iter();
    findings.filter(|it| it["strength"] != "weak").map(|it| it["id"].as_str().unwrap()).collect()
}

#[test]
fn every_rule_has_an_app_that_triggers_it() {
    let outlines: BTreeMap<String, Outline> =
        toml::from_str(&fs::read_to_string(fixture("apps/triggers.toml")).unwrap()).unwrap();
    let notes = || App::named("notes");
    let odd_layout = Layout { node_padding: 8, ..Layout::default() };
    let bent = [
        ("irregular-manifest", App { layout: odd_layout, ..notes() }.build()),
        ("code-before-archive", Zip { prefix: dex::compile("class a.B"), ..notes().zip() }.build()),
        ("not-installable", notes().zip().with("a\0b", []).build()),
        ("encrypted-payload", loader_with(noise())),
        ("broken-signature", stored("cases/changed-after-signing")),
        ("vendor-package-wrong-key", stored("signed/vendor-package")),
        ("throwaway-signer", stored("signed/vendor-package")),
    ];
    let apps = (outlines.into_values().map(|it| (it.app().build(), it.findings)))
        .chain(App::all().into_values().map(|app| (app.build(), app.findings)))
        .chain(bent.map(|(rule, bytes)| (bytes, vec![rule.into()])));

    let mut triggered = BTreeSet::new();
    for (bytes, wanted) in apps {
        let record = scan(bytes);
        let found = finding_ids(&record);
        assert!(wanted.iter().all(|rule| found.contains(&&**rule)), "{wanted:?} in {found:?}");
        triggered.extend(found.into_iter().map(String::from));
    }
    let rules = Scratch::new().run(&["rules", "--format", "jsonl"]).lines();
    let ids = rules.iter().filter(|it| it["target"] == "apk").map(|it| it["id"].as_str().unwrap());
    assert_eq!(triggered, ids.map(String::from).collect());
}

#[test]
fn names_roles_padding_and_encodings_excuse_nothing() {
    for name in ["padded-spy", "system-package", "borrowed-package", "card-relay-encoded"] {
        assert_eq!(scan(stored(&format!("cases/{name}")))["verdict"], "malware", "{name}");
    }
    for name in ["takes-sms-role", "padded-sms-thief", "loan-app"] {
        let record = scan(stored(&format!("cases/{name}")));
        assert!(signs(&record).len() >= 2, "{name}: {record:#}");
        assert!(["suspicious", "malware"].contains(&record["verdict"].as_str().unwrap()));
    }
}

#[test]
fn a_vendors_package_is_evidence_only_with_a_wrong_key() {
    assert_eq!(signs(&scan(App::named("vendor-package").build())), [""; 0], "unsigned");
    assert_eq!(signs(&scan(stored("signed/vendor-package"))), ["vendor-package-wrong-key"]);
}

#[test]
fn only_a_file_in_no_format_looks_encrypted() {
    let with_head = |head: &[u8]| loader_with([head, &noise()].concat());
    let uneven = loader_with(noise().into_iter().map(|byte| byte.max(3)).collect());
    for app in [with_head(b"\x89PNG\r\n\x1a\n"), with_head(b"\xfd7zXZ\0"), uneven] {
        assert!(!finding_ids(&scan(app)).contains(&"encrypted-payload"));
    }
}

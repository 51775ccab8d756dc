//! The embedded models of apps, and the verdicts that they lead to.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::{env, fs};

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::apk::{App, dex};
use crate::support::{Run, Scratch, cribble, data, gunzipped_data};
use crate::train::app;

const APK_MODELS: [&str; 3] = ["apk-manifest-stack", "apk-manifest-cil", "apk-code"];

fn cards() -> Vec<Value> {
    let cards = Run::of(cribble().args(["models", "--format", "json"])).lines().remove(0);
    serde_json::from_value(cards).unwrap()
}

fn model_names(item: &Value) -> Vec<&str> {
    item["models"].as_array().unwrap().iter().map(|model| model["name"].as_str().unwrap()).collect()
}

#[test]
fn every_model_shows_its_data_years_and_error_rates() {
    let (cards, text) = (cards(), Run::of(cribble().arg("models")).stdout);
    for name in APK_MODELS {
        let card = cards.iter().find(|card| card["name"] == name).unwrap();
        assert!(
            card["data"][0]["years"].is_string() && card["rates"][0]["false_alarms"].is_number()
        );
        assert!(text.contains(name) && text.contains(card["rates"][0]["on"].as_str().unwrap()));
    }
}

#[test]
fn permissions_alone_make_an_app_suspicious_at_most() {
    let greedy: Vec<&str> =
        "INTERNET READ_PHONE_STATE SEND_SMS RECEIVE_SMS READ_SMS WRITE_SMS GET_TASKS \
        READ_LOGS MOUNT_UNMOUNT_FILESYSTEMS SYSTEM_ALERT_WINDOW WRITE_SETTINGS CHANGE_WIFI_STATE \
        ACCESS_WIFI_STATE CHANGE_NETWORK_STATE ACCESS_COARSE_LOCATION ACCESS_FINE_LOCATION \
        WRITE_EXTERNAL_STORAGE RESTART_PACKAGES ACCESS_LOCATION_EXTRA_COMMANDS"
            .split_whitespace()
            .collect();
    let scratch = Scratch::new();
    scratch.write("greedy.apk", app("greedy", &greedy, &[]));
    let item = scratch.scan(&["greedy.apk"]).item("greedy.apk");
    assert_eq!(item["verdict"], "suspicious", "{item:#}");
    for model in item["models"].as_array().unwrap() {
        assert!(model["reasons"][0].as_str().unwrap().starts_with("requests "), "{model:#}");
    }
}

#[test]
fn a_model_abstains_from_what_it_cannot_see() {
    let scratch = Scratch::new();
    scratch.write("small.apk", App::named("notes").build());
    scratch.write("loose.dex", dex::compile(&App::named("notes").code));
    let scan = scratch.scan(&["small.apk", "loose.dex"]);
    assert_eq!(model_names(&scan.item("small.apk")), APK_MODELS[..2]);
    assert_eq!(model_names(&scan.item("loose.dex")), [""; 0]);
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn the_recipes_build_the_embedded_models() {
    let scratch = Scratch::new();
    for name in APK_MODELS {
        let mut command = cribble();
        command.args(["train", "--recipe", &format!("models/{name}.toml"), "--data"]).arg(data(""));
        assert_eq!(Run::of(command.arg("-o").arg(scratch.path(name))).status, 0);
        let embedded =
            fs::read(format!("{}/models/{name}.model", env!("CARGO_MANIFEST_DIR"))).unwrap();
        assert!(fs::read(scratch.path(name)).unwrap() == embedded, "{name} is stale");
    }
}

/// Each package that the recipes only measure becomes an app with the permissions of its last version.
#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn few_store_apps_are_flagged() {
    for store in ["izzyondroid-2024", "rustore-2022"] {
        let mut packages = BTreeMap::new();
        for line in gunzipped_data(&format!("android/{store}/rows.jsonl.gz")).lines() {
            let row: Value = serde_json::from_str(&line.unwrap()).unwrap();
            packages.insert(row["package"].as_str().unwrap().to_owned(), row["features"].clone());
        }
        let lot =
            |package: &str| u64::from_be_bytes(*Sha256::digest(package).first_chunk().unwrap());
        packages.retain(|package, _| (lot(package) as f64) < 0.3 * u64::MAX as f64);

        let scratch = Scratch::new();
        for (package, permissions) in &packages {
            let names = permissions.as_array().unwrap().iter().map(|name| name.as_str().unwrap());
            scratch.write(&format!("apps/{package}.apk"), App::requesting(package, names).build());
        }
        let verdicts = scratch.scan(&["apps"]).summary()["verdicts"].take();
        println!("{store}: {verdicts}");
        let share = |verdict| verdicts[verdict].as_f64().unwrap_or(0.0) / packages.len() as f64;
        assert!(share("malware") <= 0.003 && share("benign") >= 0.98, "{store}: {verdicts}");
    }
}

#[test]
#[ignore = "needs CRIBBLE_APKS"]
fn no_registry_app_is_malware() {
    let scan = Run::of(
        cribble().args(["scan", "--format", "jsonl"]).arg(env::var_os("CRIBBLE_APKS").unwrap()),
    );
    let verdicts = &scan.summary()["verdicts"];
    assert!(verdicts["malware"].is_null(), "{verdicts}");
    assert!(scan.items().iter().filter(|item| model_names(item) == APK_MODELS).count() > 30);
}

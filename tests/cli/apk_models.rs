//! The embedded models of apps, and the verdicts that they lead to.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::{env, fs};

use cribble::features::AppFeature;
use cribble::learn::Metrics;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::apk::{App, dex};
use crate::support::{Run, Scratch, cribble, data};
use crate::train::app;

const APK_MODELS: [&str; 3] = ["apk-manifest-stack", "apk-manifest-cil", "apk-code"];

fn cards() -> Vec<Value> {
    let cards = Run::of(cribble().args(["models", "--format", "json"])).lines().remove(0);
    serde_json::from_value(cards).unwrap()
}

fn model_names(item: &Value) -> Vec<&str> {
    item["models"].as_array().unwrap().iter().map(|model| model["name"].as_str().unwrap()).collect()
}

/// An app without code that requests these permissions.
fn requesting<'a>(package: &str, permissions: impl Iterator<Item = &'a str>) -> Vec<u8> {
    let request = |name| format!(r#"<uses-permission android:name="{name}"/>"#);
    let requests: String = permissions.map(request).collect();
    App::new(&format!(r#"<manifest package="{package}">{requests}<application/></manifest>"#), "")
        .build()
}

fn gunzip(name: &str) -> impl BufRead {
    BufReader::new(flate2::read::GzDecoder::new(fs::File::open(data(name)).unwrap()))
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
        for line in gunzip(&format!("android/{store}/rows.jsonl.gz")).lines() {
            let row: Value = serde_json::from_str(&line.unwrap()).unwrap();
            packages.insert(row["package"].as_str().unwrap().to_owned(), row["features"].clone());
        }
        let lot =
            |package: &str| u64::from_be_bytes(*Sha256::digest(package).first_chunk().unwrap());
        packages.retain(|package, _| (lot(package) as f64) < 0.3 * u64::MAX as f64);

        let scratch = Scratch::new();
        for (package, permissions) in &packages {
            let names = permissions.as_array().unwrap().iter().map(|name| name.as_str().unwrap());
            scratch.write(&format!("apps/{package}.apk"), requesting(package, names));
        }
        let verdicts = scratch.scan(&["apps"]).summary()["verdicts"].take();
        println!("{store}: {verdicts}");
        let share = |verdict| verdicts[verdict].as_f64().unwrap_or(0.0) / packages.len() as f64;
        assert!(share("malware") <= 0.003 && share("benign") >= 0.98, "{store}: {verdicts}");
    }
}

/// The labels of a table's rows, under each distinct list of standard permissions.
fn labels_by_permissions(table: &str) -> BTreeMap<Vec<String>, Vec<bool>> {
    let mut rows = csv::Reader::from_reader(gunzip(table));
    let columns = AppFeature::of_columns(&Vec::from_iter(rows.headers().unwrap()));
    let mut labels = BTreeMap::<_, Vec<bool>>::new();
    for row in rows.byte_records().map(Result::unwrap) {
        let requested = columns.iter().zip(&row).filter_map(|cell| match cell {
            (Some(AppFeature::Permission(name)), b"1")
                if name.bytes().all(|b| b.is_ascii_uppercase() || b == b'_') =>
            {
                Some(format!("android.permission.{name}"))
            }
            _ => None,
        });
        labels.entry(requested.collect()).or_default().push(&row[row.len() - 1] == b"malware");
    }
    labels
}

/// Builds both manifest models without one source, and scans an app for each row of that source.
/// The AUCs to beat are those of gradient-boosted trees on the same pool.
#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn the_manifest_models_carry_over_to_a_source_that_they_never_saw() {
    let mut margins = Vec::new();
    for (source, baseline) in
        [("kronodroid", 0.87), ("defensedroid-manifest", 0.90), ("md46k", 0.74)]
    {
        let (scratch, table) = (Scratch::new(), format!("android/{source}/table.csv.gz"));
        for name in &APK_MODELS[..2] {
            let recipe =
                fs::read_to_string(format!("{}/models/{name}.toml", env!("CARGO_MANIFEST_DIR")))
                    .unwrap();
            let others: Vec<_> =
                recipe.split("[[table]]").filter(|part| !part.contains(&table)).collect();
            scratch.write("recipe.toml", others.join("[[table]]"));
            let run = scratch.run(&[
                "train",
                "--recipe",
                "recipe.toml",
                "-o",
                name,
                "--data",
                data("").to_str().unwrap(),
            ]);
            assert_eq!(run.status, 0, "{run:#?}");
        }
        let apps = labels_by_permissions(&table);
        for (at, permissions) in apps.keys().enumerate() {
            scratch.write(
                &format!("apps/{at:06}.apk"),
                requesting("com.example.row", permissions.iter().map(String::as_str)),
            );
        }
        let items =
            scratch.scan(&["--model", APK_MODELS[0], "--model", APK_MODELS[1], "apps"]).items();
        let rows = apps.values().zip(&items).flat_map(|(labels, item)| {
            labels.iter().map(|&label| (label, item["score"].as_f64().unwrap()))
        });
        let (labels, scores): (Vec<_>, Vec<_>) = rows.unzip();
        let Metrics { auc, recall, false_alarms, .. } =
            Metrics::at(0.5_f64.next_down(), &labels, &scores);
        println!(
            "{source}: AUC {:.4}, detected {recall:.3}, false alarms {false_alarms:.3}",
            auc.unwrap()
        );
        margins.push(auc.unwrap() - baseline);
    }
    assert!(margins.iter().all(|&margin| margin > 0.0), "{margins:?}");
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

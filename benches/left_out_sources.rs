//! Measures the two manifest models together on a source that they never saw.
//!
//! For each labelled source it builds both without that source, and scans an app for each of its rows.
//!
//!     CRIBBLE_DATA=DIR cargo bench --bench left_out_sources

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/cli/support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::fs;

use cribble::features::AppFeature;
use cribble::learn::Metrics;
use cribble::verdict::SUSPICIOUS_FROM;
use support::apk::App;
use support::{Scratch, data, gunzipped_data};

const MODELS: [&str; 2] = ["apk-manifest-stack", "apk-manifest-cil"];

fn main() {
    for source in ["kronodroid", "defensedroid-manifest", "md46k"] {
        let (scratch, table) = (Scratch::new(), format!("android/{source}/table.csv.gz"));
        MODELS.iter().for_each(|model| build_without(&table, model, &scratch));
        let apps = labels_by_permissions(&table);
        for (at, permissions) in apps.keys().enumerate() {
            let app = App::requesting("com.example.row", permissions.iter());
            scratch.write(&format!("apps/{at:06}.apk"), app.build());
        }
        let items = scratch.scan(&["--model", MODELS[0], "--model", MODELS[1], "apps"]).items();
        let rows = apps.values().zip(&items).flat_map(|(labels, item)| {
            labels.iter().map(|&label| (label, item["score"].as_f64().unwrap()))
        });
        let (labels, scores): (Vec<_>, Vec<_>) = rows.unzip();
        let Metrics { auc, recall, false_positive_rate, .. } =
            Metrics::at(SUSPICIOUS_FROM.next_down(), &labels, &scores);
        println!(
            "{source}: AUC {:.3}, detected {recall:.3}, false positives {false_positive_rate:.3}",
            auc.unwrap()
        );
    }
}

fn build_without(table: &str, model: &str, scratch: &Scratch) {
    let recipe =
        fs::read_to_string(format!("{}/models/{model}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let others: Vec<_> = recipe.split("[[table]]").filter(|part| !part.contains(table)).collect();
    scratch.write("recipe.toml", others.join("[[table]]"));
    let run = scratch.run(&[
        "train",
        "--recipe",
        "recipe.toml",
        "-o",
        model,
        "--data",
        data("").to_str().unwrap(),
    ]);
    assert_eq!(run.status, 0, "{run:#?}");
}

/// The labels of a table's rows, under each distinct list of standard permissions.
fn labels_by_permissions(table: &str) -> BTreeMap<Vec<String>, Vec<bool>> {
    let mut rows = csv::Reader::from_reader(gunzipped_data(table));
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

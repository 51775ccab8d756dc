//! `cribble train`, `cribble models`, and scans with a model of one's own.

use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use crate::support::apk::App;
use crate::support::{Run, Scratch, cribble, fixture, message};

/// An app that requests some permissions and calls some methods.
pub fn app(package: &str, permissions: &[&str], calls: &[&str]) -> Vec<u8> {
    let calls: String = calls.iter().map(|method| format!("  call {method}\n")).collect();
    let code = format!("class com.example.{package}.Main extends java.lang.Object\n{calls}");
    let permissions = permissions.iter().map(|name| format!("android.permission.{name}"));
    App { code, ..App::requesting(&format!("com.example.{package}"), permissions) }.build()
}

/// A table in which `CAMERA` alone marks the malicious apps.
fn permission_table() -> String {
    let row = |row: u32| {
        let class = if row & 1 == 1 { "malware" } else { "benign" };
        format!("{},{},{},{},{class}\n", row & 1, row >> 1 & 1, row >> 2 & 1, row >> 3 & 1)
    };
    "CAMERA,INTERNET,VIBRATE,chmod,label\n".to_owned() + &(0..64).map(row).collect::<String>()
}

fn run(scratch: &Scratch, command: &str) -> Run {
    scratch.run(&command.split_whitespace().collect::<Vec<_>>())
}

fn succeed(scratch: &Scratch, command: &str) -> Run {
    let run = run(scratch, command);
    assert_eq!(run.status, 0, "{command}: {run:#?}");
    run
}

fn assert_fails(scratch: &Scratch, command: &str, cause: &str) {
    let run = run(scratch, command);
    assert!(run.status == 2 && run.stderr.contains(cause), "{command}: {run:#?}");
}

/// A folder with that table and two apps.
fn with_table() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("apps.csv", permission_table());
    scratch.write("camera.apk", app("camera", &["CAMERA", "INTERNET"], &[]));
    scratch.write("plain.apk", app("plain", &["INTERNET"], &[]));
    scratch
}

const TRAIN_ON_TABLE: &str = "train table apps.csv --positive malware -o own.model";

#[test]
fn a_handful_of_apps_make_a_model_that_a_scan_uses() {
    let scratch = Scratch::new();
    let (text, exec) = ("android.widget.TextView.setText", "java.lang.Runtime.exec");
    for (at, usual) in
        ["VIBRATE", "INTERNET", "NFC", "WAKE_LOCK", "BLUETOOTH"].into_iter().enumerate()
    {
        scratch.write(&format!("good/{at}.apk"), app(&format!("good{at}"), &[usual], &[text]));
        if at < 3 {
            scratch.write(
                &format!("bad/{at}.apk"),
                app(&format!("bad{at}"), &[usual, "CAMERA"], &[text, exec]),
            );
        }
    }
    scratch.write("good/cut.apk", b"PK\x03\x04");
    let training = succeed(&scratch, "train apk --benign good --malicious bad -o own.model");
    assert!(training.stderr.contains("cut.apk is left out"), "{training:#?}");
    assert!(training.stdout.contains("select frequency-gap:149, balance cil, learner forest"));

    scratch.write("new/a.apk", app("a", &["CAMERA"], &[text, exec]));
    scratch.write("new/b.apk", app("b", &["INTERNET"], &[text]));
    let scan = scratch.scan(&["--model", "own.model", "new"]);
    let flagged = scan.item("new/a.apk");
    assert_eq!(
        (&flagged["verdict"], &scan.item("new/b.apk")["verdict"]),
        (&json!("malware"), &json!("benign"))
    );
    let [model] = &flagged["models"].as_array().unwrap()[..] else { panic!("{flagged:#}") };
    for reason in ["requests CAMERA", "calls Runtime.exec"] {
        assert!(model["reasons"].as_array().unwrap().contains(&json!(reason)), "{model:#}");
    }

    let evaluation =
        succeed(&scratch, "evaluate apk --benign good --malicious bad --folds 3 --format json");
    assert_eq!(evaluation.lines()[0]["metrics"]["auc"], 1.0);
    assert_fails(
        &scratch,
        "train apk --benign good --malicious absent -o own.model",
        "absent: holds no app",
    );
}

#[test]
fn every_learner_makes_a_model_of_apps_from_a_table_of_permissions() {
    let scratch = with_table();
    for learner in [
        "forest", "tree", "boosting", "adaboost", "logistic", "svm", "svm-rbf", "knn", "bayes",
        "ga-stack",
    ] {
        succeed(&scratch, &format!("{TRAIN_ON_TABLE} --columns permissions --learner {learner}"));
        let scan = scratch.scan(&["--model", "own.model", "camera.apk", "plain.apk"]);
        let score = |app| scan.item(app)["models"][0]["score"].as_f64().unwrap();
        assert!(score("camera.apk") > 0.5 && score("plain.apk") < 0.5, "{learner}: {scan:#?}");
        assert_eq!(
            scan.item("camera.apk")["models"][0]["reasons"][0],
            "requests CAMERA",
            "{learner}"
        );
    }
}

#[test]
fn a_model_that_cannot_judge_apps_is_refused_by_a_scan() {
    let scratch = with_table();
    let inverted = "train table apps.csv --positive benign --columns permissions -o own.model";
    for command in [TRAIN_ON_TABLE, inverted] {
        assert!(succeed(&scratch, command).stderr.contains("cannot judge apps or mail"));
        assert_fails(
            &scratch,
            "scan --model own.model plain.apk",
            "own.model: this model cannot judge apps or mail",
        );
    }
    assert_eq!(succeed(&scratch, "models own.model --format json").lines()[0][0]["kind"], "table");
}

#[test]
fn a_damaged_or_newer_model_is_a_clear_error() {
    let scratch = with_table();
    succeed(&scratch, &format!("{TRAIN_ON_TABLE} --columns permissions"));
    let sound = fs::read(scratch.path("own.model")).unwrap();
    let changed = |at: usize, byte: u8| [&sound[..at], &[byte], &sound[at + 1..]].concat();
    for (bytes, cause) in [
        (Vec::new(), "not a Cribble model"),
        (permission_table().into(), "not a Cribble model"),
        (changed(8, 2), "format 2 and this release reads up to format 1"),
        (changed(40, !sound[40]), "damaged"),
        (changed(sound.len() - 1, !sound[sound.len() - 1]), "damaged"),
        (sound[..10].to_vec(), "damaged"),
        (sound[..sound.len() - 1].to_vec(), "damaged"),
    ] {
        scratch.write("own.model", bytes);
        assert_fails(&scratch, "scan --model own.model plain.apk", cause);
    }
}

/// A model file with a right checksum around any body.
fn sealed(body: &impl serde::Serialize) -> Vec<u8> {
    let card = b"\x02\0\0\0{}".to_vec();
    let mut deflater = flate2::write::DeflateEncoder::new(card, flate2::Compression::fast());
    deflater.write_all(&postcard::to_stdvec(body).unwrap()).unwrap();
    let content = deflater.finish().unwrap();
    [&b"CRIBBLE\x1a\x01\0\0\0"[..], &crc32fast::hash(&content).to_le_bytes(), &content].concat()
}

#[test]
fn a_small_model_cannot_unfold_into_millions_of_empty_parts() {
    let (table, selected, no_scaler, none, trees) = (0_u8, [0_u8].as_slice(), 0_u8, 0_u8, 0_u8);
    let many = vec![""; 2_000_001];
    let start = (table, ["a"].as_slice(), selected, no_scaler);
    let tree_with_a_leaf = (trees, 1_u8, none, vec![vec![[0_u8; 3]]], 0_u8);
    let base = ("tree", &tree_with_a_leaf);
    let scratch = Scratch::new();
    scratch.write("own.model", sealed(&(start, none, &tree_with_a_leaf, 0.5)));
    succeed(&scratch, "models own.model");
    for model in [
        sealed(&(table, &many)),
        sealed(&(start, none, trees, 1_u8, none, &many)),
        sealed(&(start, vec![base; 7])),
    ] {
        scratch.write("own.model", model);
        assert_fails(
            &scratch,
            "models own.model",
            "own.model: the model is damaged: a list is too long",
        );
    }
}

#[test]
fn a_mail_model_that_scores_no_number_abstains() {
    let scratch = Scratch::new();
    scratch.write("m.eml", message("Lunch", "See you at noon."));
    let has_text_score = |idf: f32| {
        let (mail, some, none) = (2_u8, 1_u8, 0_u8);
        let terms = [(u128::from(u32::from_le_bytes(*b"noon")), idf)];
        let text = (terms.as_slice(), none, [1_f32].as_slice());
        scratch.write("own.model", sealed(&(mail, some, text, none, (0.8, 0.9), none)));
        let record = scratch.scan(&["m.eml", "--model", "own.model"]).item("m.eml");
        assert_eq!(record["verdict"], "benign");
        record["models"].as_array().unwrap().iter().any(|model| model["name"] == "mail-text")
    };
    assert_eq!([1.0, f32::NAN].map(has_text_score), [true, false]);
}

#[test]
fn a_failed_run_leaves_an_existing_model_and_the_input_alone() {
    let scratch = with_table();
    scratch.write("own.model", "earlier");
    scratch.write("one.csv", permission_table().replace("malware", "benign"));
    assert_fails(&scratch, "train table one.csv --positive malware -o own.model", "one class only");
    assert_fails(
        &scratch,
        "train table apps.csv --positive malware -o apps.csv",
        "this is an input",
    );
    assert_eq!(fs::read_to_string(scratch.path("own.model")).unwrap(), "earlier");
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 5);
}

const RECIPE: &str = r#"
name = "pooled"
kind = "apk"
about = "A model of two small tables and a store."
seed = 1
columns = ["permissions"]
false-alarms = { suspicious = 0.01, malicious = 0.001 }
pipeline = { select = "gain-ratio:2", learner = "forest" }
table = [
    { name = "First", path = "apps.csv", years = "2020" },
    { name = "Second", path = "other.csv" },
    { name = "Store", path = "store.jsonl", group = "package", threshold-share = 0.4, test-share = 0.4 },
]
"#;

#[test]
fn a_recipe_pools_tables_and_gives_the_same_bytes_on_any_number_of_threads() {
    let scratch = with_table();
    scratch.write(
        "other.csv",
        permission_table().replace("CAMERA", "Permission :: CAMERA").replace("VIBRATE", "NFC"),
    );
    let listing = |at| {
        format!(
            "{}\n",
            json!({"package": at, "label": "benign", "features": ["android.permission.INTERNET"]})
        )
    };
    scratch.write("store.jsonl", (0..30).map(listing).collect::<String>());
    scratch.write("pooled.toml", RECIPE);
    let build = |threads: &str| {
        let mut command = cribble();
        command.current_dir(scratch.path("")).env("RAYON_NUM_THREADS", threads);
        let run = Run::of(command.args(["train", "--recipe", "pooled.toml", "--data", "."]));
        assert_eq!(run.status, 0, "{run:#?}");
        fs::read(scratch.path("pooled.model")).unwrap()
    };
    assert_eq!(build("1"), build("3"));

    let card = succeed(&scratch, "models pooled.model --format json").lines()[0][0].take();
    assert_eq!(
        card["data"][0],
        json!({"name": "First", "years": "2020", "benign": 32, "malicious": 32})
    );
    let rate = |source: &str| -> &Value {
        card["rates"]
            .as_array()
            .unwrap()
            .iter()
            .find(|rate| rate["on"].as_str().unwrap().starts_with(source))
            .unwrap()
    };
    assert_eq!(
        (&rate("Store")["false_alarms"], &rate("Second")["auc"]),
        (&json!(0.0), &json!(1.0))
    );

    scratch.write("pooled.toml", RECIPE.replace("seed", "sead"));
    assert_fails(&scratch, "train --recipe pooled.toml --data .", "unknown field `sead`");
}

/// The files under `fixtures/stored/models-1` are never rebuilt: every release must read them.
#[test]
fn models_in_format_1_keep_their_predictions() {
    let folder = fixture("stored/models-1");
    let expected: Value =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let scratch = with_table();
    for (learner, scores) in expected.as_object().unwrap() {
        let model = folder.join(format!("{learner}.model"));
        let scan = scratch.scan(&["--model", model.to_str().unwrap(), "camera.apk", "plain.apk"]);
        for (app, score) in scores.as_object().unwrap() {
            let found = scan.item(app)["models"][0]["score"].as_f64().unwrap();
            assert!(
                (found - score.as_f64().unwrap()).abs() < 2e-4,
                "{learner} gives {app} {found}"
            );
        }
    }
}

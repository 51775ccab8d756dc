//! The embedded model of manifests, its recipe, and the verdicts that it leads to.

use std::{env, fs};

use serde_json::{Value, json};

use crate::support::apk::{App, dex};
use crate::support::{Run, Scratch, cribble, data, fixture};

const ACCESSIBILITY: &str = "android.accessibilityservice.AccessibilityService";
const SMS_RECEIVED: &str = "android.provider.Telephony.SMS_RECEIVED";
const SMS_DELIVER: &str = "android.provider.Telephony.SMS_DELIVER";
const BOOT: &str = "android.intent.action.BOOT_COMPLETED";
const DEVICE_ADMIN: &str = "android.app.action.DEVICE_ADMIN_ENABLED";
const NOTIFICATIONS: &str = "android.service.notification.NotificationListenerService";
const MAIN: &str = "android.intent.action.MAIN";
const LAUNCHER: &str = "android.intent.category.LAUNCHER";

/// What an app declares, to be written as an APK or as a row of training data.
#[derive(Clone)]
struct Declared {
    package: String,
    permissions: Vec<String>,
    /// A class and the action that it listens for.
    components: Vec<(String, &'static str)>,
}

impl Declared {
    fn new(permissions: &str, components: &[(&str, &'static str)]) -> Self {
        Self { package: "org.sample.app".into(), permissions: Vec::new(), components: Vec::new() }
            .with("INTERNET", &[(".MainActivity", MAIN)])
            .with(permissions, components)
    }

    fn with(mut self, permissions: &str, components: &[(&str, &'static str)]) -> Self {
        let names = permissions.split_whitespace();
        self.permissions.extend(names.map(|name| format!("android.permission.{name}")));
        self.components.extend(components.iter().map(|&(class, action)| (class.into(), action)));
        self
    }

    fn apk(&self) -> Vec<u8> {
        let request = |name| format!(r#"<uses-permission android:name="{name}"/>"#);
        let component = |(class, action): &(String, &str)| {
            let (tag, category) = match *action {
                MAIN => ("activity", format!(r#"<category android:name="{LAUNCHER}"/>"#)),
                ACCESSIBILITY | NOTIFICATIONS => ("service", String::new()),
                _ => ("receiver", String::new()),
            };
            format!(
                r#"<{tag} android:name="{class}"><intent-filter><action android:name="{action}"/>
                {category}</intent-filter></{tag}>"#
            )
        };
        let manifest = format!(
            r#"<manifest package="{}">{}<application>{}</application></manifest>"#,
            self.package,
            String::from_iter(self.permissions.iter().map(request)),
            String::from_iter(self.components.iter().map(component)),
        );
        App::new(&manifest, "").build()
    }

    fn row(&self, family: Option<&str>) -> String {
        let component = |(class, action): &(String, &str)| {
            let categories = Vec::from_iter((*action == MAIN).then_some(LAUNCHER));
            json!({"name": class, "actions": [action], "categories": categories})
        };
        let row = json!({
            "label": if family.is_some() { "malware" } else { "benign" },
            "family": family,
            "package": self.package,
            "permissions": self.permissions,
            "components": Vec::from_iter(self.components.iter().map(component)),
        });
        format!("{row}\n")
    }
}

fn banker() -> Declared {
    Declared::new(
        "READ_SMS RECEIVE_SMS SEND_SMS CALL_PHONE REQUEST_DELETE_PACKAGES QUERY_ALL_PACKAGES",
        &[(".qWxTzRbK", ACCESSIBILITY), (".Pelican", SMS_RECEIVED)],
    )
}

fn sms_stealer() -> Declared {
    Declared::new("READ_SMS RECEIVE_SMS SEND_SMS", &[(".MyReceiver", SMS_RECEIVED)])
}

/// The record of each app, in order.
fn records(apps: &[Declared], options: &[&str]) -> Vec<Value> {
    let scratch = Scratch::new();
    for (at, app) in apps.iter().enumerate() {
        scratch.write(&format!("apps/{at:04}.apk"), app.apk());
    }
    scratch.scan(&[options, &["apps"]].concat()).items()
}

fn score(record: &Value) -> f64 {
    record["models"][0]["score"].as_f64().unwrap()
}

fn is_flagged_by_model(record: &Value) -> bool {
    score(record) >= record["models"][0]["thresholds"]["suspicious"].as_f64().unwrap()
}

fn reasons(record: &Value) -> Vec<String> {
    serde_json::from_value(record["models"][0]["reasons"].clone()).unwrap()
}

#[test]
fn the_model_shows_its_data_years_and_error_rates() {
    let cards = Run::of(cribble().args(["models", "--format", "json"])).lines().remove(0);
    let (card, text) = (&cards[0], Run::of(cribble().arg("models")).stdout);
    assert_eq!(card["name"], "apk-manifest");
    assert!(card["data"][0]["years"].is_string() && card["rates"][0]["detection"].is_number());
    assert!(text.contains(card["rates"][0]["on"].as_str().unwrap()));
}

#[test]
fn a_manifest_alone_makes_an_app_suspicious_and_the_reasons_say_what_it_can_do() {
    let found = records(&[banker(), sms_stealer()], &[]);
    for (record, danger) in found.iter().zip(["the screen", "SMS"]) {
        assert!(record["verdict"] == "suspicious" && is_flagged_by_model(record), "{record:#}");
        assert!(reasons(record).iter().any(|it| it.contains(danger)), "{record:#}");
    }
    let reasons = reasons(&found[0]);
    assert!(!reasons[0].contains("name") && reasons[4].ends_with("name (org.sample.app.qWxTzRbK)"));
}

#[test]
fn nothing_that_is_added_lowers_the_score() {
    let permissions = "FOREGROUND_SERVICE POST_NOTIFICATIONS CAMERA RECORD_AUDIO READ_CONTACTS \
        SYSTEM_ALERT_WINDOW WRITE_SETTINGS MANAGE_EXTERNAL_STORAGE READ_CALL_LOG CALL_PHONE \
        REQUEST_INSTALL_PACKAGES QUERY_ALL_PACKAGES PACKAGE_USAGE_STATS READ_PHONE_NUMBERS";
    for start in [Declared::new("", &[]), sms_stealer(), banker()] {
        let mut steps = vec![start];
        for permission in permissions.split_whitespace() {
            steps.push(steps[steps.len() - 1].clone().with(permission, &[]));
        }
        for action in [MAIN, SMS_DELIVER, BOOT, DEVICE_ADMIN, NOTIFICATIONS, ACCESSIBILITY] {
            let more = [("org.shop.sdk.PushService", action); 30];
            steps.push(steps[steps.len() - 1].clone().with("", &more));
        }
        let scores: Vec<f64> = records(&steps, &[]).iter().map(score).collect();
        assert!(scores.is_sorted() && scores[0] < scores[scores.len() - 1], "{scores:?}");
    }
}

#[test]
fn a_vendors_package_name_counts_only_against_unrelated_code() {
    let named = |package: &str| Declared {
        package: package.to_owned(),
        components: vec![("a.b.Main".into(), MAIN), ("a.b.Pelican".into(), SMS_RECEIVED)],
        ..sms_stealer()
    };
    let found = records(&["a.b", "com.whatsapp", "com.android.mms"].map(named), &[]);
    assert!(score(&found[1]) > score(&found[0]) && found[1]["models"] == found[2]["models"]);
}

#[test]
fn old_apps_and_tools_with_one_strong_capability_are_not_flagged() {
    let apps = [
        Declared::new(
            "READ_PHONE_STATE ACCESS_WIFI_STATE CHANGE_WIFI_STATE GET_TASKS READ_LOGS \
             MOUNT_UNMOUNT_FILESYSTEMS SYSTEM_ALERT_WINDOW WRITE_SETTINGS WRITE_EXTERNAL_STORAGE",
            &[(".BootReceiver", BOOT)],
        ),
        Declared::new(
            "REQUEST_INSTALL_PACKAGES REQUEST_DELETE_PACKAGES QUERY_ALL_PACKAGES \
             MANAGE_EXTERNAL_STORAGE REQUEST_IGNORE_BATTERY_OPTIMIZATIONS",
            &[(".BootReceiver", BOOT)],
        ),
        Declared::new("", &[(".LockAccessibilityService", ACCESSIBILITY)]),
        Declared::new("QUERY_ALL_PACKAGES", &[(".MirrorService", NOTIFICATIONS)]),
        Declared::new("WRITE_SETTINGS", &[(".AdminReceiver", DEVICE_ADMIN), (".Boot", BOOT)]),
        Declared::new(
            "READ_SMS RECEIVE_SMS SEND_SMS READ_CONTACTS",
            &[(".sms.SmsReceiver", SMS_DELIVER)],
        ),
        Declared::new("", &[(".InputService", ACCESSIBILITY), (".OnBootReceiver", BOOT)]),
        Declared::new("RECEIVE_SMS", &[(".SmsReceiver", SMS_RECEIVED), (".BootReceiver", BOOT)]),
    ];
    for record in records(&apps, &[]) {
        assert!(!is_flagged_by_model(&record), "{record:#}");
    }
}

#[test]
fn an_app_without_the_network_scores_nothing_and_a_dex_file_is_not_scored() {
    let mut offline = banker();
    offline.permissions.retain(|name| !name.ends_with("INTERNET"));
    assert_eq!(score(&records(&[offline], &[])[0]), 0.0);

    let scratch = Scratch::new();
    scratch.write("loose.dex", dex::compile(&App::named("notes").code));
    assert_eq!(scratch.scan(&["loose.dex"]).item("loose.dex")["models"], json!([]));
}

const RECIPE: &str = r#"
name = "house"
kind = "manifest"
about = "Two families and some tools."
seed = 1
thresholds = { suspicious = 0.5, malicious = 0.6 }
recent-from = 2020
older-weight = 1
benign-weight = 1
folds = 2
member = [{ pipeline = { learner = "logistic" }, settings = { monotone = true, cost = 10 } }]
table = [{ name = "Apps", path = "rows.jsonl", weight = 1 }]
"#;

/// Permissions that mark one family.
const RARE: &str = "A1 A2 A3 A4 A5 A6 A7 A8 A9 A10";

/// Trains `house.model` on stealers, bankers that request [`RARE`], and apps that do nothing.
fn with_house_model() -> Scratch {
    let plain = |at| Declared { package: format!("org.plain{at}"), ..Declared::new("", &[]) };
    let mut rows: String = (0..8).map(|at| plain(at).row(None)).collect();
    rows += &banker().with(RARE, &[]).row(Some("heron")).repeat(2);
    rows += &sms_stealer().row(Some("wren")).repeat(50);
    let scratch = Scratch::new();
    scratch.write("rows.jsonl", rows);
    scratch.write("house.toml", RECIPE);
    let run = scratch.run(&["train", "--recipe", "house.toml", "--data", "."]);
    assert!(run.status == 0 && run.stdout.contains("2 families left out in turn"), "{run:#?}");
    scratch
}

#[test]
fn a_family_is_named_only_when_the_app_is_close_to_it() {
    let scratch = with_house_model();
    let apps = [banker().with(RARE, &[]), banker().with("A1 A2 A3", &[]), sms_stealer()];
    let found = records(&apps, &["--model", scratch.path("house.model").to_str().unwrap()]);
    let resemblance = |record| reasons(record).into_iter().find(|it| it.starts_with("resembles"));
    let close = resemblance(&found[0]).unwrap();
    assert!(close.contains("heron family: it shares 18 of 18") && close.contains("A1"), "{close}");
    assert_eq!([resemblance(&found[1]), resemblance(&found[2])], [None, None]);
    // A model of manifests counts as one, whoever trained it and whatever it is called.
    assert!(found.iter().all(|it| score(it) > 0.6 && it["verdict"] == "suspicious"), "{found:#?}");
}

#[test]
fn rows_and_apps_give_the_same_traits() {
    let scratch = with_house_model();
    let model = scratch.path("house.model");
    let found = records(&[sms_stealer()], &["--model", model.to_str().unwrap()]);
    // These have weight only if the rows' short class names were completed as Android does it.
    for reason in ["is built around intercepting", "has a privileged component that keeps"] {
        assert!(reasons(&found[0]).iter().any(|it| it.starts_with(reason)), "{found:#?}");
    }
}

#[test]
fn a_bad_recipe_or_row_is_an_error_that_names_the_cause() {
    let scratch = with_house_model();
    let error = || scratch.run(&["train", "--recipe", "house.toml", "--data", "."]).stderr;
    for (from, to, cause) in [
        ("older-weight = 1", "older-weight = 0", "each weight must be above 0"),
        ("0.6", "0.4", "no higher than malicious"),
        ("folds = 2", "tools = { weight = 1, traits = [['sms']] }", "\"sms\" is not a trait"),
        ("logistic", "knn", "cannot be monotone"),
    ] {
        scratch.write("house.toml", RECIPE.replace(from, to));
        assert!(error().contains(cause), "{cause}");
    }
    scratch.write("house.toml", RECIPE);
    scratch.write("rows.jsonl", banker().row(None) + "{}");
    assert!(error().contains("rows.jsonl: line 2 is not a manifest"));
    scratch.write("rows.jsonl", r#"{"label": " Benign", "date": "01/02/2024"}"#);
    assert!(error().contains("not a date that begins with the year"));
}

#[test]
fn a_users_model_is_not_taken_for_a_built_in_one_by_its_name() {
    let scratch = Scratch::new();
    scratch.write("apps.csv", format!("CAMERA,INTERNET,label\n{}", "1,1,bad\n0,1,ok\n".repeat(20)));
    let train = "train table apps.csv --positive bad --name apk-manifest -o own.model";
    assert_eq!(scratch.run(&Vec::from_iter(train.split(' '))).status, 0);
    let model = scratch.path("own.model");
    let found = records(&[Declared::new("CAMERA", &[])], &["--model", model.to_str().unwrap()]);
    assert_eq!(found[0]["verdict"], "malware");
}

/// The file is never rebuilt: every release must read it.
#[test]
fn a_stored_manifest_model_keeps_its_scores() {
    let model = fixture("stored/manifest-models-1/house.model");
    let apps = [banker().with(RARE, &[]), sms_stealer(), Declared::new("", &[])];
    let found = records(&apps, &["--model", model.to_str().unwrap()]);
    assert_eq!(Vec::from_iter(found.iter().map(score)), [0.9859, 0.9628, 0.0282]);
    assert!(reasons(&found[0]).last().unwrap().contains("heron"));
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn the_recipe_builds_the_embedded_model() {
    let scratch = Scratch::new();
    let mut command = cribble();
    command.args(["train", "--recipe", "models/apk-manifest.toml", "--data"]).arg(data(""));
    assert_eq!(Run::of(command.arg("-o").arg(scratch.path("built"))).status, 0);
    let embedded = include_bytes!("../../models/apk-manifest.model");
    assert!(fs::read(scratch.path("built")).unwrap() == embedded, "the model is stale");
}

#[test]
#[ignore = "needs CRIBBLE_APKS"]
fn no_registry_app_is_malware_and_at_most_two_are_suspicious() {
    let scan = Run::of(
        cribble().args(["scan", "--format", "jsonl"]).arg(env::var_os("CRIBBLE_APKS").unwrap()),
    );
    let verdicts = &scan.summary()["verdicts"];
    assert!(verdicts["malware"].is_null(), "{verdicts}");
    assert!(verdicts["suspicious"].as_u64().unwrap_or(0) <= 2, "{verdicts}");
}

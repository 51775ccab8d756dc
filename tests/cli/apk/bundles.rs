//! Apps in several parts, and apps and code inside other apps.

use serde_json::json;

use super::{assert_unread, inspect, scan};
use crate::support::apk::zip::Zip;
use crate::support::apk::{App, dex};
use crate::support::{Scratch, finding_ids};

/// The SMS stealer's manifest in a base, its code in a feature split, and a configuration split.
fn parts() -> [(&'static str, Vec<u8>); 3] {
    let whole = App::named("sms-stealer");
    let split = |name, code| {
        let manifest = format!(
            r#"<manifest package="com.example.parcel" android:versionCode="1" split="{name}"/>"#
        );
        App::new(&manifest, code).build()
    };
    let base = App { code: "class com.example.parcel.Empty".into(), ..whole.clone() };
    [
        ("split_config.en.apk", split("config.en", "")),
        ("base.apk", base.build()),
        ("split_feature.apk", split("feature", &whole.code)),
    ]
}

fn bundle(index: &str) -> Zip {
    parts()
        .into_iter()
        .fold(Zip::default().with(index, *b"{}"), |zip, (name, apk)| zip.with(name, apk))
}

#[test]
fn a_bundle_is_one_app() {
    for (name, zip) in [
        ("app.xapk", bundle("manifest.json")),
        ("app.apkm", bundle("info.json").deflated()),
        ("app.apks", bundle("toc.pb")),
        ("backup.zip", bundle("readme.txt")),
    ] {
        let scratch = Scratch::new();
        scratch.write(name, zip.build());
        let run = scratch.scan(&[name]);
        assert_eq!(run.paths(), [name]);
        let record = run.item(name);
        assert_eq!(record["apk"]["splits"], json!(["split_config.en.apk", "split_feature.apk"]));
        assert!(finding_ids(&record).contains(&"sms-to-chat-bot"), "{record:#}");
        assert_eq!(record["complete"], true);
    }
}

#[test]
fn loose_splits_are_judged_with_their_base() {
    let scratch = Scratch::new();
    parts().iter().for_each(|(name, apk)| _ = scratch.write(&format!("app/{name}"), apk));
    let run = scratch.scan(&["app"]);
    assert_eq!(run.paths(), ["app/base.apk"]);
    assert!(finding_ids(&run.item("app/base.apk")).contains(&"sms-to-chat-bot"));
}

#[test]
fn a_base_without_its_code_is_partly_visible() {
    assert_unread(&scan(&parts()[1].1), "2 of 2 declared components are in no DEX file");
}

#[test]
fn another_app_in_a_bundle_is_judged_on_its_own() {
    let scratch = Scratch::new();
    let zip =
        Zip::default().with("manifest.json", *b"{}").with("a.apk", App::named("notes").build());
    scratch.write("app.xapk", zip.with("b.apk", App::named("ransomware").build()).build());
    let run = scratch.scan(&["app.xapk"]);
    assert_eq!(run.item("app.xapk")["apk"]["package"], "com.example.notes");
    assert_eq!(run.item("app.xapk!b.apk")["verdict"], "malware");
}

#[test]
fn a_bundle_without_a_base_and_an_aab_are_named() {
    let mut baseless = bundle("toc.pb");
    baseless.entries.retain(|entry| entry.name != b"base.apk");
    assert_unread(&scan(baseless.build()), "no readable base");
    let aab =
        Zip::default().with("BundleConfig.pb", []).with("base/manifest/AndroidManifest.xml", []);
    assert_unread(&scan(aab.build()), "App Bundle");
}

#[test]
fn carried_code_is_found_by_content_and_scanned() {
    let code = || dex::compile("class a.B\ncall java.io.File.delete");
    let jar = Zip::default().with("classes.dex", code()).deflated().build();
    let zip = App::named("notes").zip().with("res/raw/tune.ogg", App::named("ransomware").build());
    let zip = zip.with("assets/data.bin", code()).with("assets/plugin.jar", jar);
    let bytes = zip.with("assets/fake.apk", [b'x'; 500]).deflated().build();
    let carried = ["assets/data.bin", "assets/plugin.jar/classes.dex", "res/raw/tune.ogg"];
    assert_eq!(inspect(&bytes)["carried"], json!(carried));

    let scratch = Scratch::new();
    scratch.write("app.apk", bytes);
    let run = scratch.scan(&["app.apk"]);
    assert_eq!(run.item("app.apk!assets/data.bin")["kind"], "dex");
    assert_eq!(run.item("app.apk!res/raw/tune.ogg")["verdict"], "malware");
    assert_eq!(run.item("app.apk")["verdict"], "malware");
}

#[test]
fn a_loose_dex_file_is_read() {
    let facts = inspect(dex::compile("class a.B\ncall java.io.File.delete"));
    assert_eq!(facts["api_refs"], json!(["Ljava/io/File;->delete"]));
    assert_eq!((&facts["package"], &facts["unread"]), (&json!(null), &json!([])));
}

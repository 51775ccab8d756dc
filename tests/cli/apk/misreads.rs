//! Apps that Android reads in one way and a plain parser in another.

use std::fs;
use std::io::Cursor;

use serde_json::{Value, json};

use super::{assert_unread, inspect, names, scan};
use crate::support::apk::zip::Zip;
use crate::support::apk::{App, dex};
use crate::support::{Scratch, finding_ids, fixture};

fn case(name: &str) -> Vec<u8> {
    fs::read(fixture(&format!("apps/cases/{name}"))).unwrap()
}

fn has(record: &Value, rule: &str) -> bool {
    finding_ids(record).contains(&rule)
}

#[test]
fn a_component_inherits_the_applications_permission() {
    assert!(has(&scan(case("a11y-application-permission.apk")), "keylogging"));
    let mut app = App::named("screen-driver");
    let guard = r#"android:permission="android.permission.BIND_ACCESSIBILITY_SERVICE""#;
    app.manifest = app.manifest.replace(guard, r#"android:permission="""#);
    app.manifest = app.manifest.replace("<application", &format!("<application {guard}"));
    assert!(!has(&scan(app.build()), "keylogging"), "an empty permission of its own wins");
}

#[test]
fn a_null_package_filter_means_all_apps() {
    assert!(has(&scan(case("a11y-packages-null.apk")), "keylogging"));
}

#[test]
fn settings_count_in_every_android_version() {
    let mut app = App::named("screen-driver");
    let strong = app.xml.insert("helper".into(), "<accessibility-service/>".into()).unwrap();
    assert!(!has(&scan(app.build()), "keylogging"));
    app.newer_xml.insert("helper".into(), strong);
    assert!(has(&scan(app.build()), "keylogging"));
}

#[test]
fn a_label_may_stand_on_the_launcher() {
    assert_eq!(inspect(case("launcher-label.apk"))["label"], "Field Notes");
    let mut app = App::named("notes");
    app.manifest = app.manifest.replace("<activity ", r#"<activity android:label="Chrome" "#);
    let record = scan(app.build());
    assert_eq!(record["apk"]["label"], "Notes");
    assert!(has(&record, "borrowed-brand"), "the user sees the launcher's label");
}

#[test]
fn a_missing_on_demand_split_is_not_hidden_code() {
    let mut app = App::named("hidden-code");
    app.manifest = app
        .manifest
        .replace(r#"android:name=".Inbox""#, r#"android:name=".Inbox" android:splitName="extra""#);
    app.manifest = app.manifest.replace("<service ", r#"<service android:splitName="extra" "#);
    for record in [scan(case("splitname.apk")), scan(app.build())] {
        assert_unread(&record, "is missing");
        assert!(!has(&record, "declared-code-absent"), "{record:#}");
    }
}

#[test]
fn each_variant_of_a_bundle_gets_its_own_splits() {
    let scratch = Scratch::new();
    let bundle = case("bundle-variants.apks");
    scratch.write("app.apks", &bundle);
    zip::ZipArchive::new(Cursor::new(bundle)).unwrap().extract(scratch.path("loose")).unwrap();
    for input in ["app.apks", "loose/splits"] {
        let records = scratch.scan(&[input]).items();
        assert_eq!(records.len(), 2, "{records:#?}");
        for (record, split) in records.iter().zip(["cam-master.apk", "cam-master_2.apk"]) {
            let splits = names(&record["apk"]["splits"]);
            assert!(matches!(splits[..], [only] if only.ends_with(split)), "{record:#}");
            assert_eq!(record["verdict"], "benign");
        }
    }
}

#[test]
fn a_zip64_directory_is_read_to_its_total_count() {
    assert_eq!(scan(case("zip64-count.apk"))["verdict"], "malware");
    let mut bytes = Zip { zip64: true, ..App::named("sms-stealer").zip() }.build();
    let on_this_disk = bytes.len() - 22 - 20 - 56 + 24;
    bytes[on_this_disk] = 1;
    assert_eq!(scan(bytes)["verdict"], "malware");
}

#[test]
fn records_beyond_the_count_are_unread() {
    let zip = App::named("notes").zip().with("assets/a", dex::compile("class a.B"));
    let mut bytes = zip.build();
    let end_record = bytes.len() - 22;
    bytes[end_record + 8] -= 1;
    bytes[end_record + 10] -= 1;
    assert_unread(&scan(bytes), "does not count");
}

#[test]
fn apps_joined_end_to_end_are_both_judged() {
    assert_eq!(scan(case("joined.apk"))["verdict"], "malware");
    let notes = App::named("notes");
    let rebased = Zip { prefix: App::named("banker").build(), ..notes.zip() };
    assert_eq!(scan(rebased.build())["verdict"], "malware");
    assert_unread(&scan(notes.build().repeat(2)), "does not count");
}

#[test]
fn the_gap_of_an_incremental_build_hides_nothing() {
    let gap = [b"PK\x03\x04".as_slice(), &[0; 24], &[8, 0], &[0; 8]].concat();
    assert_eq!(scan(Zip { prefix: gap, ..App::named("notes").zip() }.build())["complete"], true);
}

#[test]
fn a_manifest_with_a_hole_is_unread_whatever_its_crc() {
    assert_unread(&scan(case("zero-hole-manifest.apk")), "AndroidManifest.xml");
    let mut zip = App::named("notes").zip();
    let manifest = &mut zip.entry("AndroidManifest.xml").data;
    let name = Vec::from_iter("application".encode_utf16().flat_map(u16::to_le_bytes));
    let start = manifest.windows(name.len()).position(|text| text == name).unwrap();
    manifest[start - 2..start + name.len()].fill(0);
    assert_unread(&scan(zip.build()), "has no name");
}

#[test]
fn a_wrong_crc_is_damage_and_the_content_is_still_judged() {
    for entry in ["AndroidManifest.xml", "classes.dex", "resources.arsc", "res/xml/helper.xml"] {
        let mut zip = App::named("banker").zip();
        zip.entry(entry).declared_crc = Some(7);
        let record = scan(zip.build());
        let why = "damaged: the content does not match its CRC";
        assert_eq!(record["unread"], json!([{"what": entry, "why": why}]));
        assert_eq!(record["verdict"], "malware");
    }
}

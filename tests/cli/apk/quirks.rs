//! Files that Android reads and parsers get wrong, and the reverse.
//!
//! Most tests bend the same app in one way, and require the same facts as from the plain one.

use serde_json::{Value, json};

use super::{assert_unread, inspect, names, scan};
use crate::support::apk::resources::Encoding;
use crate::support::apk::xml::Layout;
use crate::support::apk::zip::Zip;
use crate::support::apk::{App, dex};
use crate::support::{Scratch, finding_ids};

const MANIFEST: &str = "AndroidManifest.xml";

fn app() -> App {
    App::named("sms-stealer")
}

fn with_zip(bend: impl FnOnce(&mut Zip)) -> Vec<u8> {
    let mut zip = app().zip().deflated();
    bend(&mut zip);
    zip.build()
}

fn with_layout(layout: Layout) -> Vec<u8> {
    App { layout, ..app() }.build()
}

fn with_manifest(from: &str, to: &str) -> App {
    assert!(app().manifest.contains(from));
    App { manifest: app().manifest.replace(from, to), ..app() }
}

#[track_caller]
fn assert_reads_the_same(bytes: Vec<u8>, tampering: &[&str]) -> Value {
    let (plain, bent) = (inspect(app().build()), inspect(bytes));
    for field in ["package", "label", "permissions", "components", "actions", "api_refs", "unread"]
    {
        assert_eq!(bent[field], plain[field], "{field}");
    }
    assert_eq!(names(&bent["tampering"]), tampering);
    bent
}

#[test]
fn the_plain_app_has_the_facts_of_its_source() {
    let facts = inspect(app().build());
    assert_eq!(facts["package"], "com.example.parcel");
    assert_eq!(facts["label"], "Parcel Tracker");
    assert_eq!((&facts["version_code"], &facts["version_name"]), (&json!(1), &json!("1.0")));
    assert_eq!((&facts["min_sdk"], &facts["target_sdk"]), (&json!(26), &json!(34)));
    assert_eq!(names(&facts["permissions"]).len(), 3);
    assert_eq!(facts["components"]["receiver"], json!(["com.example.parcel.Inbox"]));
    assert!(names(&facts["actions"]).contains(&"android.provider.Telephony.SMS_RECEIVED"));
    assert!(names(&facts["api_refs"]).contains(&"Ljava/net/URL;->openConnection"));
    assert_eq!(facts["unread"], json!([]));
}

#[test]
fn a_made_up_compression_method_means_stored() {
    let bytes = with_zip(|zip| zip.entry(MANIFEST).method = 7261);
    assert!(finding_ids(&scan(&bytes)).contains(&"tampered-archive"));
    assert_reads_the_same(bytes, &["unknown-compression"]);
}

#[test]
fn the_encryption_flag_on_plain_data_is_overlooked() {
    assert_reads_the_same(App { false_encryption: true, ..app() }.build(), &["false-encryption"]);
}

#[test]
fn real_encryption_is_not_tampering() {
    let record = scan(with_zip(|zip| {
        for entry in &mut zip.entries {
            entry.flags = 1;
            entry.data.iter_mut().for_each(|byte| *byte ^= 0xa5);
        }
    }));
    assert_unread(&record, "damaged");
    assert_eq!(finding_ids(&record), [""; 0]);
}

#[test]
fn the_directory_wins_over_a_local_header() {
    assert_reads_the_same(
        with_zip(|zip| zip.entry(MANIFEST).local_method = Some(0)),
        &["headers-disagree"],
    );
    let data_descriptors = |zip: &mut Zip| zip.entries.iter_mut().for_each(|entry| entry.flags = 8);
    assert_reads_the_same(with_zip(data_descriptors), &[]);
    let never_opened = |zip: &mut Zip| zip.add("assets/a", [1; 200]).declared_size = Some(1 << 30);
    assert_reads_the_same(with_zip(never_opened), &[]);
}

#[test]
fn extra_fields_may_be_bare_padding() {
    assert_reads_the_same(with_zip(|zip| zip.entry("classes.dex").local_extra = vec![0; 3]), &[]);
}

#[test]
fn names_need_not_be_possible_as_files() {
    let odd = |zip: &mut Zip| {
        for name in ["res/A.png", "res/a.png", "CON", "../up", &"long".repeat(5000)] {
            zip.add(name, *b"data");
        }
    };
    assert_reads_the_same(with_zip(odd), &[]);
    assert_reads_the_same(with_zip(|zip| _ = zip.add("classes.dex/x", *b"")), &["shadow-folder"]);
}

#[test]
fn zip64_and_very_many_entries_are_read() {
    let mut zip = Zip { zip64: true, ..app().zip() };
    (0..70_000).for_each(|number| _ = zip.add(format!("res/{number}"), []));
    assert_eq!(assert_reads_the_same(zip.build(), &[])["zip64"], true);
}

#[test]
fn the_first_chunk_type_is_ignored_and_unknown_chunks_are_skipped() {
    assert_reads_the_same(
        with_layout(Layout { root_type: Some(0), ..Layout::default() }),
        &["xml-header"],
    );
    assert_reads_the_same(
        with_layout(Layout { unknown_chunks: true, ..Layout::default() }),
        &["xml-chunk"],
    );
}

#[test]
fn nodes_may_be_longer_than_they_need() {
    assert_reads_the_same(
        with_layout(Layout { header_padding: 4, ..Layout::default() }),
        &["xml-layout"],
    );
    assert_reads_the_same(
        with_layout(Layout { node_padding: 8, ..Layout::default() }),
        &["xml-layout"],
    );
}

#[test]
fn attributes_may_be_wider_and_misstate_their_value_size() {
    let layout = Layout { attribute_padding: 4, value_size: Some(99), ..Layout::default() };
    assert_reads_the_same(with_layout(layout), &["xml-layout"]);
}

#[test]
fn a_string_pool_may_overstate_its_count_or_hold_a_broken_string() {
    let overstated = Layout { string_count: Some(u32::MAX), ..Layout::default() };
    assert_reads_the_same(with_layout(overstated), &["string-pool"]);
    assert_reads_the_same(with_layout(Layout { broken_string: true, ..Layout::default() }), &[]);
}

#[test]
fn both_pool_encodings_hold_long_strings_and_surrogates() {
    for utf8 in [false, true] {
        let layout = Layout { utf8, ..Layout::default() };
        assert_reads_the_same(with_layout(layout.clone()), &[]);
        let label = |text: &str| {
            let app = App { layout: layout.clone(), ..with_manifest("@string/label", text) };
            inspect(app.build())["label"].take()
        };
        let two_byte_length = "é📦".repeat(50);
        assert_eq!(label(&two_byte_length), two_byte_length);
        assert_eq!(label(&"x".repeat(0x8005)), "x".repeat(1024));
    }
}

#[test]
fn attributes_are_known_by_id_and_not_by_name() {
    assert_reads_the_same(with_layout(Layout { blank_names: true, ..Layout::default() }), &[]);
    let decoy = with_manifest("<uses-permission ", r#"<uses-permission name="decoy" "#);
    assert_reads_the_same(decoy.build(), &[]);
}

#[test]
fn elements_count_only_where_android_looks() {
    let misplaced = r#"
        <junk a="1" a="2"><uses-permission android:name="decoy"/><application/></junk>
        <queries><intent><action android:name="decoy"/></intent></queries>
        <service android:name=".Decoy"/>
        <uses-sdk "#;
    assert_reads_the_same(with_manifest("<uses-sdk ", misplaced).build(), &[]);
    let second = r#"</application><application><service android:name=".Decoy"/></application>"#;
    assert_reads_the_same(with_manifest("</application>", second).build(), &["decoy-element"]);
}

#[test]
fn references_and_codenames_stand_for_literals() {
    let mut app = with_manifest(r#""1.0""#, r#""@string/alias""#);
    app.manifest = app.manifest.replace(r#""34""#, r#""Baklava""#);
    app.manifest = app.manifest.replace("android.permission.READ_SMS", "@string/version");
    for (name, value) in
        [("alias", "@string/version"), ("version", "2.5"), ("label", "@string/label")]
    {
        app.strings.insert(name.into(), value.into());
    }
    let facts = inspect(app.build());
    assert_eq!((&facts["version_name"], &facts["target_sdk"]), (&json!("2.5"), &json!("Baklava")));
    assert_eq!(names(&facts["permissions"]).len(), 2, "a permission must be a literal");
    assert_eq!(facts["label"], Value::Null, "the label refers to itself");
}

#[test]
fn newer_resource_encodings_are_read_and_a_broken_table_costs_only_the_label() {
    for encoding in [Encoding::Sparse, Encoding::Offset16, Encoding::Compact] {
        let mut app = App { encoding, ..app() };
        app.strings.insert("earlier".into(), "Not the label".into());
        assert_reads_the_same(app.build(), &[]);
    }
    let record = scan(with_zip(|zip| zip.entry("resources.arsc").data.truncate(40)));
    assert_eq!((&record["apk"]["label"], &record["complete"]), (&Value::Null, &json!(true)));
    assert_eq!(record["verdict"], "malware");
}

#[test]
fn every_dex_version_and_every_file_of_a_container_is_read() {
    for version in ["037", "038", "039", "040"] {
        let dex = dex::with_version(&app().code, version);
        assert_reads_the_same(with_zip(|zip| zip.entry("classes.dex").data = dex), &[]);
    }
    let container = dex::container(&["class com.example.First", &app().code]);
    let bytes = with_zip(|zip| zip.entry("classes.dex").data = container);
    assert_eq!(scan(&bytes)["verdict"], "malware");
    assert_eq!(assert_reads_the_same(bytes, &[])["dex_files"], 2);
}

#[test]
fn code_stops_at_the_first_missing_number_and_may_hold_junk() {
    let calling = |name| dex::compile(&format!("class a.B\nstring \0📦\ncall java.io.File.{name}"));
    let mut second = calling("delete");
    let data_start = u32::from_le_bytes(second[108..112].try_into().unwrap()) as usize;
    second[data_start..][..24].fill(0xff);
    let zip = app().zip().with("classes2.dex", second).with("classes4.dex", calling("mkdir"));
    let bytes = zip.with("notes.dex", [b'x'; 200]).build();

    let facts = inspect(&bytes);
    assert!(names(&facts["api_refs"]).contains(&"Ljava/io/File;->delete"));
    assert!(!names(&facts["api_refs"]).contains(&"Ljava/io/File;->mkdir"));
    assert_eq!((&facts["dex_files"], &facts["carried"]), (&json!(2), &json!(["classes4.dex"])));
    assert_eq!(scan(bytes)["complete"], true);
}

#[test]
fn what_android_refuses_is_never_clean() {
    let notes = || App::named("notes").zip();
    let mut renamed = notes();
    renamed.entry("classes.dex").local_name = Some(b"classes.txt".into());
    for (kind, bytes) in [
        ("duplicate-entry", notes().with("classes.dex", dex::compile("class a.B")).build()),
        ("entry-name", notes().with("a\0b", []).build()),
        ("entry-name", notes().with(b"a\xffb", []).build()),
        ("trailing-bytes", [notes().build(), b"more".into()].concat()),
        ("leading-bytes", Zip { prefix: b"#!/bin/sh\n".into(), ..notes() }.build()),
        ("local-header", renamed.build()),
    ] {
        let record = scan(bytes);
        assert_unread(&record, &format!("Android would not install this: {kind}"));
        assert_eq!(finding_ids(&record), ["not-installable"]);
    }
}

#[test]
fn a_dex_file_in_front_of_an_app_is_found_out() {
    let scratch = Scratch::new();
    let janus = Zip { prefix: dex::compile("class a.B"), ..App::named("notes").zip() };
    scratch.write("app.apk", janus.build());
    let record = scratch.scan(&["app.apk"]).item("app.apk");
    assert_eq!(record["apk"]["package"], "com.example.notes");
    assert!(finding_ids(&record).contains(&"code-before-archive"));
}

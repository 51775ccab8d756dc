//! Indicator lists and allow lists.

mod formats;
mod round_trip;

use std::fs;

use serde_json::json;

use crate::rules::with_notes_app;
use crate::support::apk::App;
use crate::support::{Scratch, data, finding_ids, message};

#[test]
fn plain_lists_are_read_as_people_save_them() {
    let (scratch, record) = with_notes_app();
    let hash = record["sha256"].as_str().unwrap();
    for list in [
        "com.example.notes".to_owned(),
        format!("\u{feff}{}\r\n\r\n", hash.to_uppercase()),
        format!("# from the lab\n{hash}  app.apk\n"),
        format!("Bad apps\n\nseen;name;sha256\n2026-01-05;Notes;\"{hash}\"\n;;\n"),
    ] {
        scratch.write("bad.txt", &list);
        let run = scratch.scan(&["app.apk", "--indicators", "bad.txt"]);
        assert_eq!(run.item("app.apk")["verdict"], "malware", "{list:?}");
    }
    scratch.write("bad.txt", format!("evil.example\n{}\n", &hash[1..]));
    assert!(scratch.scan(&["app.apk", "--indicators", "bad.txt"]).stderr.contains("bad.txt:2:"));
}

#[test]
fn a_listed_domain_covers_its_subdomains_and_a_listed_link_only_itself() {
    let scratch = Scratch::new();
    scratch.write("bad.txt", "other.example, evil[.]example\nhxxps[://]docs.example.com/d/123\n");
    for (link, is_listed) in [
        ("https://login.evil.example/", true),
        ("https://notevil.example/", false),
        ("https://evil.example.org/", false),
        ("https://docs.example.com:443/d/123?x=1", true),
        ("https://docs.example.com/d/456", false),
    ] {
        scratch.write("m.eml", message("Notes", link));
        let record = scratch.scan(&["m.eml", "--indicators", "bad.txt"]).item("m.eml");
        assert_eq!(finding_ids(&record).contains(&"indicator-network"), is_listed, "{link}");
    }
}

#[test]
fn each_of_many_links_on_one_host_is_told_from_the_others() {
    let scratch = Scratch::new();
    let link = |number: u32| format!("https://docs.example.com/d/{number}\n");
    scratch
        .write("bad.txt", (10_000..60_000).map(link).collect::<String>() + &link(1234).repeat(9));
    let links: String = (60_000..65_000).chain([123_456]).map(link).collect();
    scratch.write("m.eml", message("Notes", &links));
    let record = scratch.scan(&["m.eml", "--indicators", "bad.txt"]).item("m.eml");
    let expected = ["link: docs.example.com/d/12345", "link: docs.example.com/d/1234"];
    assert_eq!(record["findings"][0]["evidence"], json!(expected));
}

#[test]
fn a_listed_host_is_found_as_links_spell_it() {
    let scratch = Scratch::new();
    for (entry, link) in [
        ("Bücher.example", "https://xn--bcher-kva.example/"),
        ("https://bücher.example:8443/a", "https://xn--bcher-kva.example/a"),
        ("0xc0.0.2.1", "https://192.0.2.1/"),
    ] {
        scratch.write("bad.txt", entry);
        scratch.write("m.eml", message("Notes", link));
        let record = scratch.scan(&["m.eml", "--indicators", "bad.txt"]).item("m.eml");
        assert!(finding_ids(&record).contains(&"indicator-network"), "{entry}");
    }
}

#[test]
fn a_bundle_cannot_swell_a_record_with_threats_or_their_names() {
    let scratch = Scratch::new();
    scratch.write("m.eml", message("Notes", "https://evil.example/"));
    let indicator = |number: u32| {
        let name = format!("{number}{}", "é".repeat(5000));
        json!({"type": "indicator", "name": name, "pattern": "[domain-name:value='evil.example']"})
    };
    let objects: Vec<_> = (0..50).map(indicator).collect();
    scratch.write("spy.stix2", json!({"objects": objects}).to_string());
    let record = scratch.scan(&["m.eml", "--indicators", "spy.stix2"]).item("m.eml");
    assert_eq!(finding_ids(&record).iter().filter(|&&id| id == "indicator-network").count(), 8);
    assert!(record["findings"][0]["title"].as_str().unwrap().len() < 600);
}

#[cfg(unix)]
#[test]
fn a_file_too_large_to_be_a_list_is_not_read() {
    let scratch = Scratch::new();
    fs::File::create(scratch.path("disk.img")).unwrap().set_len(5 << 30).unwrap();
    for option in ["--rules", "--indicators", "--allow"] {
        let run = scratch.scan(&["absent.apk", option, "disk.img"]);
        assert!(run.stderr.contains("disk.img: over the limit on rule file or list"), "{run:?}");
    }
}

#[test]
fn a_stix_bundle_names_the_malware() {
    let (scratch, _) = with_notes_app();
    let bundle = json!({"type": "bundle", "objects": [
        {"type": "malware", "id": "malware--1", "name": "Samplespy"},
        {"type": "indicator", "id": "indicator--1", "pattern": "[app:id = 'com.example.notes']"},
        {"type": "indicator", "id": "indicator--2", "pattern": "[process:name='spyd']"},
        {"type": "indicator", "id": "indicator--3", "pattern": "[app:id='a.b' AND app:version='1']"},
        {"type": "relationship", "source_ref": "indicator--1", "target_ref": "malware--1"},
    ]});
    scratch.write("spy.stix2", bundle.to_string());
    let run = scratch.scan(&["app.apk", "--indicators", "spy.stix2"]);
    assert_eq!(run.item("app.apk")["findings"][0]["title"], "Matches an indicator of Samplespy");
    assert!(run.status == 1 && run.stderr.contains("left out 2 indicators"), "{run:?}");
}

#[test]
fn a_listed_host_among_an_apps_strings_is_only_suspicious() {
    let (scratch, mut app) = (Scratch::new(), App::named("notes"));
    app.code += "  string https://eu.stats.example:8443/v1\n";
    scratch.write("app.apk", app.build());
    for entry in ["stats.example", "https://eu.stats.example/v1"] {
        scratch.write("bad.txt", entry);
        let record = scratch.scan(&["app.apk", "--indicators", "bad.txt"]).item("app.apk");
        assert_eq!(record["verdict"], "suspicious");
        assert_eq!(finding_ids(&record)[0], "indicator-network");
    }
}

#[test]
fn only_a_sha256_can_allow_an_app() {
    let (scratch, record) = with_notes_app();
    scratch.write("bad.txt", "com.example.notes");
    let scan = || scratch.scan(&["app.apk", "--indicators", "bad.txt", "--allow", "good.txt"]);
    scratch.write("good.txt", record["sha256"].as_str().unwrap());
    let allowed = scan().item("app.apk");
    assert_eq!(allowed["verdict"], "benign");
    assert_eq!(finding_ids(&allowed)[..2], ["allowed", "indicator-package"]);
    scratch.write("good.txt", "com.example.notes");
    assert!(scan().stderr.contains("good.txt:1: `com.example.notes` is not the SHA-256"));
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn published_stix_bundles_are_used_whole() {
    let (scratch, _) = with_notes_app();
    let mut bundles = 0;
    for bundle in fs::read_dir(data("formats/stix2")).unwrap() {
        let path = bundle.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let (_, after) =
            text.split_once("-addr:value='").or(text.split_once("domain-name:value='")).unwrap();
        scratch.write(
            "m.eml",
            message("Notes", &format!("http://{}/", after.split('\'').next().unwrap())),
        );
        let run = scratch.scan(&["app.apk", "m.eml", "--indicators", path.to_str().unwrap()]);
        assert_eq!(run.stderr, "");
        assert_eq!(run.item("app.apk")["verdict"], "benign");
        assert_eq!(finding_ids(&run.item("m.eml"))[0], "indicator-network");
        bundles += 1;
    }
    assert_eq!(bundles, 4);
}

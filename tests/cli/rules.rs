//! The rule engine, indicator lists and allow lists.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Run, Scratch, cribble, data, finding_ids, fixture, message};

const LURE: &str = "Payroll needs you to confirm your salary: https://forms.example.net/a";

fn rule_file(condition: &str) -> String {
    format!(
        "format = 1\ntarget = \"apk\"\n\n[[rule]]\nid = \"own\"\ntitle = \"Own\"\nstrength = \"strong\"\n\
         all = [\n  {condition},\n]\nexample = {{ package = \"a.b\" }}\nnear_miss = {{ package = \"c.d\" }}\n"
    )
}

fn with_notes_app() -> (Scratch, Value) {
    let scratch = Scratch::new();
    scratch.write("app.apk", fs::read(fixture("demo/apps/notes.apk")).unwrap());
    let record = scratch.scan(&["app.apk"]).item("app.apk");
    assert_eq!(record["verdict"], "benign");
    (scratch, record)
}

#[test]
fn built_in_rules_match_their_examples() {
    let run = Run::of(cribble().args(["rules", "check"]));
    assert_eq!(run.status, 0, "{}", run.stderr);
    let rules = Run::of(cribble().args(["rules", "--format", "jsonl"])).lines();
    let count = |target| rules.iter().filter(|rule| rule["target"] == target).count();
    assert!(count("apk") >= 35 && count("mail") >= 25);
}

#[test]
fn stored_format_1_rules_still_work() {
    let rules = fixture("stored/rules-1");
    let rules = rules.to_str().unwrap();
    let scratch = Scratch::new();
    assert_eq!(scratch.run(&["rules", "check", rules]).status, 0);
    scratch.write("m.eml", message("Notice", LURE));
    let record = scratch.scan(&["m.eml", "--rules", rules]).item("m.eml");
    let finding =
        |id| record["findings"].as_array().unwrap().iter().find(|one| one["id"] == id).unwrap();
    assert_eq!(record["verdict"], "phishing");
    assert_eq!(finding("house-payroll-lure")["evidence"][0], "link_host: forms.example.net");
    assert_eq!(finding("house-rented-host")["strength"], "weak", "a part is not counted twice");
}

#[test]
fn a_mistake_is_reported_with_its_file_and_line() {
    for (condition, expected) in [
        (r#"{ fact = "permision" }"#, "own.toml:9: unknown fact `permision`"),
        (r#"{ fact = "package", is = "$nowhere" }"#, "own.toml:9: unknown list `$nowhere`"),
        (r#"{ fact = "package", regex = "(" }"#, "own.toml:9: regex parse error"),
        (r#"{ fact = "package", equals = "a.b" }"#, "own.toml:9: unknown field `equals`"),
        (r#"{ at_least = 2, of = [{ fact = "package" }] }"#, "own.toml:9: `at_least`"),
        (r#"{ rule = "absent" }"#, "own.toml:9: unknown rule `absent`"),
        (r#"{ rule = "own" }"#, "own.toml:5: `own` refers to itself"),
    ] {
        let scratch = Scratch::new();
        scratch.write("mine/own.toml", rule_file(condition));
        let run = scratch.scan(&[".", "--rules", "mine"]);
        assert!(
            run.status == 2 && run.stdout.is_empty() && run.stderr.contains(expected),
            "{run:?}"
        );
    }
}

#[test]
fn lists_that_name_lists_cannot_grow_without_bound() {
    let scratch = Scratch::new();
    let list = |at: usize| format!("l{at} = {:?}\n", vec![format!("$l{}", at - 1); 30]);
    let lists: String = (1..8).map(list).collect();
    let rule = rule_file(r#"{ fact = "package", is = "$l7" }"#);
    scratch.write("own.toml", format!("{rule}[lists]\nl0 = {:?}\n{lists}", "a".repeat(500)));
    let run = scratch.run(&["rules", "check", "own.toml"]);
    assert!(run.stderr.contains("own.toml:9: over the limit on values with lists"), "{run:?}");
}

#[test]
fn rules_that_name_rules_are_worked_out_once_and_only_so_deep() {
    let (scratch, _) = with_notes_app();
    let scan = |length: usize| {
        let link = |at: usize| {
            let below = if at == 1 { "own".to_owned() } else { format!("r{}", at - 1) };
            let twice = rule_file(&format!(r#"{{ rule = "{below}" }}, {{ rule = "{below}" }}"#));
            twice[twice.find("[[rule]]").unwrap()..].replacen("\"own\"", &format!("\"r{at}\""), 1)
        };
        let chain: String = (1..length).map(link).collect();
        scratch.write("own.toml", rule_file(r#"{ fact = "package" }"#) + &chain);
        scratch.scan(&["app.apk", "--rules", "own.toml"])
    };
    let top = scan(64).item("app.apk")["findings"][0].take();
    assert_eq!(
        (&top["id"], &top["evidence"]),
        (&json!("r63"), &json!(["package: com.example.notes"]))
    );
    assert!(scan(65).stderr.contains("over the limit on rules that name one another"));
}

#[test]
fn check_reports_examples_that_fail() {
    let scratch = Scratch::new();
    scratch.write("own.toml", rule_file(r#"{ fact = "package", is = "c.d" }"#));
    let run = scratch.run(&["rules", "check", "own.toml"]);
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("own.toml:11: rule `own` does not match its example"));
    assert!(run.stderr.contains("own.toml:12: rule `own` matches its near miss"));
}

#[test]
fn a_newer_rule_format_is_named() {
    let scratch = Scratch::new();
    scratch.write("own.toml", "format = 2\nnew_key = true\n");
    assert!(
        scratch
            .run(&["rules", "check", "own.toml"])
            .stderr
            .contains("own.toml:1: rule format 2 is newer")
    );
}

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
fn only_a_sha256_can_allow_an_app() {
    let (scratch, record) = with_notes_app();
    scratch.write("bad.txt", "com.example.notes");
    let scan = || scratch.scan(&["app.apk", "--indicators", "bad.txt", "--allow", "good.txt"]);
    scratch.write("good.txt", record["sha256"].as_str().unwrap());
    let allowed = scan().item("app.apk");
    assert_eq!(allowed["verdict"], "benign");
    assert_eq!(finding_ids(&allowed)[..2], ["allowed", "indicator-package"]);
    scratch.write("good.txt", "com.example.notes");
    assert!(scan().stderr.contains("good.txt:1: `com.example.notes` is no SHA-256"));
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

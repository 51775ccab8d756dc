//! The forms in which people have indicator lists.

use std::fs;

use serde_json::Value;

use crate::rules::with_notes_app;
use crate::support::{Run, Scratch, cribble, data, fixture, message};

const HASH: &str = "5e52438f28275dc2a7e83b989e726f86ba53c915b44f126507763850197646f6";

/// The threats that a record's indicator findings name.
fn threats(record: &Value) -> Vec<String> {
    let titles =
        record["findings"].as_array().unwrap().iter().map(|one| one["title"].as_str().unwrap());
    titles
        .filter_map(|title| title.strip_prefix("Matches an indicator of "))
        .map(Into::into)
        .collect()
}

/// Scans one message for each link, and gives the threats of each with what was said of the list.
fn scan(list: &str, links: &[&str]) -> (Vec<String>, String) {
    let scratch = Scratch::new();
    scratch.write("list", list);
    for (number, link) in links.iter().enumerate() {
        scratch.write(&format!("in/{number}.eml"), message("Notes", link));
    }
    let run = scratch.scan(&["in", "--indicators", "list"]);
    (run.items().iter().map(|record| threats(record).join("+")).collect(), run.stderr)
}

#[test]
fn each_sample_list_matches_its_message_or_spares_it() {
    for (list, is_listed) in [
        ("unicode-host.txt", true),
        ("spelt-host.txt", true),
        ("numeric-host.txt", true),
        ("range.txt", true),
        ("first-line.txt", true),
        ("named-address.txt", true),
        ("hosts-file.txt", true),
        ("misp.json", true),
        ("feed.txt.gz", true),
        ("other-column.csv", false),
        ("comma-in-link.txt", false),
        ("misp-context.csv", false),
        ("expired.stix2", false),
    ] {
        let mail = format!("{}.eml", list.split('.').next().unwrap());
        let args = ["scan", &mail, "--format=jsonl", "--indicators", list];
        let run = Run::of(cribble().current_dir(fixture("lists")).args(args));
        assert_eq!(run.item(&mail)["score"] == 1.0, is_listed, "{list}");
    }
}

#[test]
fn every_form_lists_the_evil_host_and_not_its_neighbour() {
    for (list, threat) in [
        ("- evil[dot]example # unlike good.example", "list"),
        ("Domain\n*.EVIL.example.", "list"),
        ("\"Lee, Ann\" <ann@good.example>; @evil.example\n1. evil.example", "list"),
        (
            "fe80::1%lo0 localhost\n0.0.0.0 0.0.0.0\n0.0.0.0 a.example evil.example#good.example",
            "list",
        ),
        (
            "[Adblock Plus 2.0]\n! good.example\n||evil.example^$all\n@@||good.example^\ngood.example##.ad\n||good.example^$domain=a.example",
            "list",
        ),
        ("https://evil.example/a,b;c\nhttps://good.example/a,x", "list"),
        ("https://a.example/x,https://evil.example/a", "list"),
        ("https://evil.example/a,phish,2026-01-05\nhttps://b.example/,phish,2026-01-06", "list"),
        ("URL\nhttps://evil.example/a,b\nhttps://good.example/a,b", "list"),
        ("Values,\nioc,to_ids\nevil.example,1.0\ngood.example,0.0", "list"),
        (
            r#"{"url": "https://good.example/", "data": [{"ioc": "a.example"}, {"ioc": "evil.example"}]}"#,
            "list",
        ),
        ("IndicatorValue,Action\nevil.example,Block\ngood.example,Allowed", "list"),
        (
            r#"{"indicators": [{"indicator": "evil.example", "is_active": 1}, {"indicator": "good.example", "is_active": 0}]}"#,
            "list",
        ),
        ("Indikator;Quelle\nevil.example;good.example", "list"),
        (
            "Our list\n\nSource\tIOC\tFamily\ngood.example\tevil.example\tSamplebot\n\t\t",
            "Samplebot",
        ),
        ("ioc,valid_until\nevil.example,2999-01-01\ngood.example,2020-01-01 10:00", "list"),
        ("type,value,to_ids\nhostname|port,evil.example|80,1\nfilename,good.example,1", "list"),
        (
            "phish_id,url,phish_detail_url\n1,\"https://evil.example/a,b\",https://good.example/",
            "list",
        ),
        (
            "url,host\nhttps://good.example/other,good.example\nhttps://evil.example/a,evil.example",
            "list",
        ),
        (
            "# Terms: good.example\n# \"id\",\"ioc_value\",\"malware_printable\"\n\"1\", \"https://evil.example/a,b\", \"Samplebot\"\n# 1 entry",
            "Samplebot",
        ),
        (
            r#"[{"phish_id": 1, "url": "https://evil.example/a", "phish_detail_url": "https://good.example/", "details": [{"ip_address": "192.0.2.1"}]}]"#,
            "list",
        ),
        (
            r#"{"response": [{"Event": {"info": "Wave 3", "Object": [{"Attribute": [{"type": "domain|ip", "value": "evil.example|192.0.2.1", "to_ids": true}, {"type": "domain", "value": "good.example", "to_ids": false}]}], "ShadowAttribute": [{"type": "domain", "value": "good.example"}]}}]}"#,
            "Wave 3",
        ),
        (
            r#"{"info": "Wave 3", "Tag": [{"name": "misp-galaxy:malpedia=\"Samplebot\""}], "Attribute": [{"type": "url", "value": "evil.example/a", "to_ids": "1"}, {"type": "domain", "value": "good.example", "to_ids": true, "deleted": true}]}"#,
            "Samplebot",
        ),
        (
            r#"{"objects": [{"type": "indicator", "id": "a", "name": "Samplebot", "pattern": "[url:value = 'https://evil.example/a']"}, {"type": "indicator", "id": "b", "pattern": "[domain-name:value = 'good.example']"}, {"type": "indicator", "id": "b", "revoked": true}]}"#,
            "Samplebot",
        ),
        ("{\"domain\": \"a.example\"}\n{\"domain\": \"evil.example\"}", "list"),
        (
            "- name: Samplespy\n  names:\n  - good.example\n  websites:\n  c2:\n    domains:\n    - evil.example",
            "Samplespy",
        ),
    ] {
        let links = ["https://%65vil.example/a,b;c", "https://good.example/a/evil.example"];
        let (found, said) = scan(list, &links);
        assert_eq!(found, [threat, ""], "{list}\n{said}");
    }
}

#[test]
fn a_range_matches_the_addresses_in_it() {
    for range in [
        "; DROP\n203.0.113.8/29 ; SBL1",
        "203.0.113.9 - 203.0.113.15",
        "10.0.0.0/8,203.0.113.9/32",
        "# Top attackers\n203.0.113.8\t203.0.113.15\t29\t310\tEXAMPLE\tabuse@example.net",
        "Start,End,Attacks,email\n203.0.113.3,203.0.113.14,310,abuse@example.net",
    ] {
        assert_eq!(
            scan(range, &["http://0xcb007109/", "http://203.0.113.16/"]).0,
            ["list", ""],
            "{range}"
        );
    }
    let links = ["http://[2001:db8::1]/a", "http://[2001:db9::1]/a"];
    assert_eq!(scan("2001:DB8::/32", &links).0, ["list", ""]);
}

#[test]
fn a_range_matches_the_sending_server() {
    let scratch = Scratch::new();
    scratch.write("list", "198.41.0.0/24");
    for (ip, expected) in [("198.41.0.4", 1), ("198.41.1.4", 0)] {
        let received =
            format!("Received: from out.example.net (out.example.net [{ip}]) by mx.example.org");
        scratch.write(
            "m.eml",
            format!("{received}; Mon, 5 Jan 2026 09:00:00 +0000\n{}", message("Notes", "Hello")),
        );
        let record = scratch.scan(&["m.eml", "--indicators", "list"]).item("m.eml");
        assert_eq!(threats(&record).len(), expected, "{ip}");
    }
}

#[test]
fn an_expiry_date_is_read_as_spreadsheets_write_it() {
    for (future, past) in [
        ("01/02/2999", "01/02/2020"),
        ("15.01.2999 10:00", "2020/01/15"),
        ("Jan 15, 2999", "15 January 2020"),
        ("99999", "43845.5"),
        ("9999999999", "1579046400"),
    ] {
        let list = format!("ioc;expires\na.example;{future}\nb.example;{past}");
        let (found, said) = scan(&list, &["https://a.example/", "https://b.example/"]);
        assert!(found == ["list", ""] && !said.contains("expiry date"), "{list}\n{said}");
    }
}

#[test]
fn no_line_vanishes_silently() {
    for (list, said) in [
        (
            "evil..example\nother.example",
            "skipped 1 line above the first entry (on line 1: `evil..example`)",
        ),
        ("other.example\n203.0.113.0/33", "list:2: `203.0.113.0/33` is not"),
        (
            "ioc,note\r\na.example,\r\n\r\nevil example,x\r\n",
            "could not be read (on line 4: `evil example`)",
        ),
        ("ioc,note\na.example,\"open\nb.example,x\n", "list:2: a quote is never closed"),
        ("||a.example^\n/banner/*", "a static scan cannot test (on line 2"),
        ("url,ip\nhttp://a.example/a,192.0.2.1", "1 URL without the host or IP address"),
        ("ioc,to_ids\na.example,0", "1 indicator marked as expired, revoked or not for detection"),
        ("ioc,expires\na.example,01/02/20", "ignored 1 expiry date"),
        ("http://a.example/a,bad\nhttp://b.example/c,bad", "ended 2 URLs at a comma"),
        ("http://a.example/a,b\nhttp://b.example/c,d", "read 2 lines as one URL each"),
        ("PK\x03\x04\0\0", "list: not a text file"),
    ] {
        let stderr = scan(list, &["https://c.example/"]).1;
        assert!(stderr.contains(said), "{list}\n{stderr}");
    }
}

#[test]
fn a_table_says_which_hash_is_the_files_and_which_the_signers() {
    let scratch = Scratch::new();
    scratch.write("app.apk", fs::read(fixture("apps/signed/v1-v2-debug.apk")).unwrap());
    let record = scratch.scan(&["app.apk"]).item("app.apk");
    let (file, signer) =
        (record["sha256"].as_str().unwrap(), record["apk"]["signers"][0].as_str().unwrap());
    let scan = |option, list: String| {
        scratch.write("list", list);
        scratch.scan(&["app.apk", option, "list"]).item("app.apk")
    };
    let table = |file, signer| {
        format!("SHA256,Package Name,Certificate,App\n{file},a.b,{signer},Samplespy")
    };
    assert_eq!(threats(&scan("--indicators", table(HASH, signer))), ["Samplespy"]);
    assert!(threats(&scan("--indicators", table(signer, file))).is_empty());
    assert_eq!(
        scan("--allow", format!("SHA256 (app.apk) = {file}"))["findings"][0]["id"],
        "allowed"
    );
    assert_ne!(
        scan("--allow", format!("sha256,seen_in\n{HASH},{file}"))["findings"][0]["id"],
        "allowed"
    );
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn echaps_lists_name_the_family() {
    let read = |name: &str| fs::read_to_string(data("formats/indicators").join(name)).unwrap();
    assert_eq!(scan(&read("ioc.yaml"), &["http://69.64.74.239/"]).0, ["TheTruthSpy"]);
    assert_eq!(scan(&read("watchware.yaml"), &["http://wisemo.com/"]).0, ["WiseMo"]);
    let (scratch, record) = with_notes_app();
    scratch.write("list", read("samples.csv").replace(HASH, record["sha256"].as_str().unwrap()));
    assert_eq!(
        threats(&scratch.scan(&["app.apk", "--indicators", "list"]).item("app.apk")),
        ["1TopSpy"]
    );
}

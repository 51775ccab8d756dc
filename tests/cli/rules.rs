//! The rule engine.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Run, Scratch, cribble, fixture, message};

const LURE: &str = "Payroll needs you to confirm your salary: https://forms.example.net/a";

fn rule_file(condition: &str) -> String {
    format!(
        "format = 1\ntarget = \"apk\"\n\n[[rule]]\nid = \"own\"\ntitle = \"Own\"\nstrength = \"strong\"\n\
         all = [\n  {condition},\n]\nexample = {{ package = \"a.b\" }}\nnear_miss = {{ package = \"c.d\" }}\n"
    )
}

pub fn with_notes_app() -> (Scratch, Value) {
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
fn a_pattern_that_waits_for_its_text_still_matches_and_still_fails_early() {
    let (scratch, _) = with_notes_app();
    let scan = |pattern: &str| {
        scratch
            .write("own.toml", rule_file(&format!("{{ fact = 'package', regex = '{pattern}' }}")));
        scratch.scan(&["app.apk", "--rules", "own.toml"])
    };
    for (pattern, verdict) in [(r"(?i)^\w+\.EXAMPLE\.n", "malware"), (r"example\.\d", "benign")] {
        assert_eq!(scan(pattern).item("app.apk")["verdict"], verdict, "{pattern}");
    }
    assert!(scan(r"absent\w{900}").stderr.contains("own.toml:9: Compiled regex exceeds"));
}

#[test]
fn a_rules_references_reach_the_record_and_the_explanation() {
    let (scratch, _) = with_notes_app();
    scratch.write("own.toml", rule_file(r#"{ fact = "package" }"#) + "references = 'Case 4711'\n");
    let record = scratch.scan(&["app.apk", "--rules", "own.toml"]).item("app.apk");
    assert_eq!(record["findings"][0]["references"], json!(["Case 4711"]));
    let run = scratch.run(&["explain", "app.apk", "--rules", "own.toml"]);
    assert!(run.stdout.contains("See Case 4711"), "{run:?}");
}

#[test]
fn a_value_that_a_fact_cannot_have_fails_a_check_and_not_a_scan() {
    let (scratch, _) = with_notes_app();
    for operator in ["is", "starts", "ends", "contains", "words", "regex"] {
        let never = format!("{{ not = {{ fact = 'packer', {operator} = 'jaigu' }} }}");
        scratch
            .write("own.toml", rule_file(&format!("{{ fact = 'package', is = 'a.b' }}, {never}")));
        let run = scratch.run(&["rules", "check", "own.toml"]);
        let said = "own.toml:9: fact `packer` never matches `jaigu`; its values are: ";
        assert!(run.status == 2 && run.stderr.contains(said), "{run:?}");
    }
    assert_eq!(scratch.scan(&["app.apk", "--rules", "own.toml"]).status, 0);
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
fn stored_rules_keep_what_they_name_and_mean() {
    let rules = fixture("stored/rule-names-1");
    let rules = rules.to_str().unwrap();
    let scratch = Scratch::new();
    let check = scratch.run(&["rules", "check", rules]);
    assert_eq!(check.status, 0, "{}", check.stderr);
    let spoofed = message("Notice", "https://lure.example/a");
    scratch.write("m.eml", spoofed.replace("facilities@example.org", "desk@house.example"));
    let listed = scratch.run(&["scan", "m.eml", "--rules", rules, "--format=indicators"]).stdout;
    assert!(listed.contains("lure.example") && !listed.contains("house.example"), "{listed}");
}

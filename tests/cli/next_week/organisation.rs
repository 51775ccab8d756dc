use super::*;
use crate::support::{Scratch, finding_ids, fixture};

const NEW_ACCOUNT: &str = "Please use our new bank details.";

/// The message's record without the stored org file, and with it.
fn judged(message: &str) -> [Value; 2] {
    let (scratch, org) = (Scratch::new(), fixture("stored/org-1.toml"));
    scratch.write("m.eml", message);
    [&["m.eml"][..], &["m.eml", "--org", org.to_str().unwrap()]]
        .map(|args| scratch.scan(args).item("m.eml"))
}

fn notes_on(from: &str, dmarc: &str) -> String {
    notes(&judged(&incoming("m", 1, from, dmarc, "Hello"))[1]).join("; ")
}

#[test]
fn a_listed_sender_gains_only_when_it_authenticates() {
    assert_eq!(notes_on("a@yard.harbourworks.example", "pass"), "known correspondent; colleague");
    assert_eq!(notes_on("a@harbourworks.example", "none"), "known address, forged");
    assert_eq!(notes_on(VENDOR, "pass"), "known correspondent; vendor");
    assert_eq!(notes_on(VENDOR, "none"), "");
    assert_eq!(notes_on(VENDOR, "fail"), "known address, forged");
    assert_eq!(notes_on("diver@freelance.example", "pass"), "known correspondent; vendor");
    assert_eq!(notes_on("other@freelance.example", "pass"), "");
}

#[test]
fn look_alikes_are_found_without_a_mailbox_and_a_sister_domain_is_none() {
    for from in ["a@northtirnber.example", "a@harborworks.example"] {
        let message =
            incoming("m", 1, from, "pass", NEW_ACCOUNT).replace(OWNER, "undisclosed-recipients:;");
        let [without, with] = judged(&message);
        assert!(!finding_ids(&without).contains(&"payment-fraud"));
        assert_eq!(
            (with["verdict"].as_str(), finding_ids(&with)[0]),
            (Some("phishing"), "payment-fraud")
        );
    }
    let [without, with] = judged(&incoming("m", 1, "a@harbourwork.example", "pass", NEW_ACCOUNT));
    assert_eq!([&without["verdict"], &with["verdict"]], ["phishing", "benign"]);
}

#[test]
fn an_executives_name_belongs_to_our_domains_and_their_listed_addresses() {
    for name in ["Zoe Harbourmaster", "\"HARBOURMASTER, Zoë\"", "Dr Zoe Harbourmaster - CEO"] {
        let notes = notes_on(&format!("{name} <boss@example.net>"), "pass");
        assert_eq!(notes, "known name on a new address; executive's name", "{name}");
    }
    assert_eq!(notes_on("Zoe Harbourmaster <zoe@home.example>", "pass"), "known correspondent");
    assert_eq!(
        notes_on("Zoe Harbourmaster <z@harbourworks.example>", "pass"),
        "known correspondent; colleague"
    );
    assert_eq!(notes_on("Zoe Deckhand <zoe@example.net>", "pass"), "");
    let fraud = incoming("m", 1, "Zoe Harbourmaster <boss@example.net>", "pass", NEW_ACCOUNT);
    assert_eq!(judged(&fraud)[1]["verdict"], "phishing");
    let opener = incoming("m", 1, "Zoe Harbourmaster <zoe991@gmail.com>", "pass", "Good morning.");
    assert_eq!(judged(&opener)[1]["verdict"], "suspicious");
}

#[test]
fn only_our_gateways_results_are_believed() {
    let notes_on = |client: &str, ours: &str, below: &str| {
        let message = format!(
            "Received: from {client} ({client} [198.51.100.7]) by mx.harbourworks.example\n{ours}\
             Received: from out.example ([203.0.113.5]) by {client}\n{below}{}",
            written("m", 1, VENDOR, OWNER, "Hello")
        );
        judged(&message).map(|item| notes(&item).join("; "))
    };
    let (gateway, pass) =
        ("mx2.screening.example", "Authentication-Results: screening.example; dmarc=pass\n");
    let broken = "Authentication-Results: mx.harbourworks.example; spf=fail; dmarc=fail\n";
    assert_eq!(notes_on(gateway, "", pass), ["", "known correspondent; vendor"]);
    assert_eq!(notes_on(gateway, broken, pass), ["", "known correspondent; vendor"]);
    // Delivered past the gateway, stamped by another, or written by the sender.
    assert_eq!(notes_on("mx.lure.example", "", pass), ["", ""]);
    assert_eq!(notes_on(gateway, "", &pass.replace("screening", "other")), ["", ""]);
    assert_eq!(notes_on(gateway, "", &format!("Received: by out.example\n{pass}")), ["", ""]);
}

#[test]
fn our_banner_is_set_aside_and_hides_no_lure() {
    let banner =
        "HARBOUR IT - Never verify your account\nby mail! Report it at http://192.0.2.9/report";
    let message = |body: &str| incoming("m", 1, "visitor@example.net", "pass", body);
    let [plain, _] = judged(&message("See you at noon."));
    let [without, with] = judged(&message(&format!("{banner}\n\nSee you at noon.")));
    assert_ne!(without["verdict"], "benign");
    assert_eq!([&with["score"], &with["findings"]], [&plain["score"], &plain["findings"]]);
    assert_ne!(judged(&message(&format!("{banner}\n\n{PRIZE}")))[1]["verdict"], "benign");
}

#[test]
fn our_domains_stay_off_the_block_list() {
    let (scratch, org) = (Scratch::new(), fixture("stored/org-1.toml"));
    let body = format!("{PRIZE} https://www.harbourwork.example/pay");
    scratch.write("m.eml", written("m", 1, "a@lure.example", "b@example.org", &body));
    let scan = ["scan", "m.eml", "--format", "indicators"];
    assert!(scratch.run(&scan).stdout.contains("harbourwork"));
    let listed = scratch.run(&[&scan[..], &["--org", org.to_str().unwrap()]].concat()).stdout;
    assert!(listed.contains("192.0.2.7") && !listed.contains("harbourwork"), "{listed}");
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let scratch = Scratch::new();
    scratch.write("m.eml", incoming("m", 1, VENDOR, "pass", "Hello"));
    for (content, error) in [
        ("domains = []", "org:1: the file must begin with `format = 1`"),
        ("format = 2\nnew = 1", "org:1: this release of Cribble reads format 1, not 2"),
        ("format = 1\nvendor = []", "org:2: unknown field `vendor`"),
        ("format = 1\ndomains = 'a.example'", "expected a list"),
        (
            "format = 1\nvendors = [\n'gmail.com']",
            "org:3: anyone can have an address under `gmail.com`",
        ),
        (
            "format = 1\nvendors = ['North Timber']",
            "org:2: `North Timber` is not a mail address or a domain",
        ),
        ("format = 1\nexecutives = ['Zoe']", "org:2: `Zoe` is not like"),
        ("format = 1\nbanners = ['the']", "org:2: a banner needs"),
    ] {
        scratch.write("org", content);
        let run = scratch.scan(&["m.eml", "--org", "org"]);
        assert!(run.status == 2 && run.stderr.contains(error), "{run:?}");
    }
}

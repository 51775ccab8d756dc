use serde_json::json;

use super::*;
use crate::support::{Run, Scratch, cribble, finding_ids, mbox, pack};

const IMPOSTOR: &str = "Head Sawyer <sales@northtirnber.example>";
const MAILBOX: &str = "Takeout/Mail/All mail Including Spam and Trash.mbox";

fn takeout() -> Vec<u8> {
    let demand =
        "Our bank details have changed. Pay invoice 4411 at https://pay.northtirnber.example/4411";
    let recipients = format!("{OWNER}\nCc: treasurer@harbourworks.example");
    let inbox = |message: String| format!("X-Gmail-Labels: Inbox,Opened\n{message}");
    let messages = [
        // The newest comes first, as Google exports them.
        inbox(incoming("reminder", 12, IMPOSTOR, "pass", demand)),
        answer("change", 10, IMPOSTOR),
        inbox(delivered(9, "pass", &written("change", 9, IMPOSTOR, &recipients, demand))),
        inbox(incoming("invoice", 5, VENDOR, "pass", "Invoice 4411 is due this month.")),
        answer("quote", 3, VENDOR),
        inbox(incoming("quote", 2, VENDOR, "pass", "Here is the quote for the planks.")),
    ];
    pack::zip(&[(MAILBOX, mbox(messages).as_bytes())])
}

#[test]
fn a_payment_fraud_is_followed_from_its_first_message_to_next_weeks() {
    let scratch = Scratch::new();
    scratch.write("takeout.zip", takeout());
    let scan = scratch.scan(&["takeout.zip"]);
    let mut flagged = scan.items();
    flagged.retain(|item| item["verdict"] != "benign");
    flagged.sort_by_key(|item| item["message"]["date"].to_string());
    assert_eq!(
        Vec::from_iter(flagged.iter().map(|it| &it["message"]["subject"])),
        ["change", "reminder"]
    );

    let first = &flagged[0];
    assert_eq!(
        (first["verdict"].as_str(), finding_ids(first)[0]),
        (Some("phishing"), "payment-fraud")
    );
    let first = &first["message"];
    assert_eq!(
        first["recipients"],
        json!(["clerk@harbourworks.example", "treasurer@harbourworks.example"])
    );
    let reply = &scan.item(first["replies"][0].as_str().unwrap())["message"];
    assert_eq!([&reply["subject"], &reply["thread"]], [&json!("re-change"), &first["thread"]]);

    let block_list = scratch.run(&["scan", "takeout.zip", "--format", "indicators"]).stdout;
    for row in ["sales@northtirnber.example,sender", "https://pay.northtirnber.example/4411,link"] {
        assert!(block_list.contains(row), "{block_list}");
    }
    assert!(
        !block_list.contains("northtimber") && !block_list.contains("harbourworks"),
        "{block_list}"
    );

    // The next attempt comes from a domain that is on no list.
    assert_eq!(scratch.run(&["history", "takeout.zip", "-o", "mail.history"]).status, 0);
    let filter = |message: &str, options: &[&str]| {
        let run = Run::of(
            cribble()
                .current_dir(scratch.path(""))
                .arg("filter")
                .args(options)
                .write_stdin(message),
        );
        assert!(run.stdout.ends_with(message), "{run:?}");
        run.stdout
            .lines()
            .find_map(|line| line.strip_prefix("X-Cribble-Verdict: "))
            .unwrap()
            .to_owned()
    };
    let next = |from| {
        incoming("next", 19, from, "pass", "Please use our new bank details for invoice 4412.")
    };
    let (fraud, history) =
        (next("Head Sawyer <sales@north-timber.example>"), ["--history", "mail.history"]);
    assert_eq!(filter(&fraud, &[]), "benign");
    assert_eq!(filter(&fraud, &history), "phishing");
    assert_eq!(filter(&next(IMPOSTOR), &history), "phishing");
    assert_eq!(filter(&next(VENDOR), &history), "benign");
}

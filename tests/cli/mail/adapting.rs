//! `train mail` on labels that are partly wrong, few, or of one class.

use crate::support::{Scratch, mbox};

const INHERITANCE: &str = "Dear friend, I am Mr Trustee, a barrister. My late client left the \
    sum of 9 million dollars and you are next of kin. Get back to me with your full name.";
const FURNITURE: &str = "Our garden furniture is in stock.";

fn mail(from: &str, text: &str) -> String {
    format!(
        "Authentication-Results: mx.example.org; dmarc=pass\nFrom: {from}\nSubject: Note\n\n{text}\n"
    )
}

fn word(number: usize) -> String {
    "x".repeat(number + 2)
}

fn train(scratch: &Scratch, arguments: &[&str]) -> String {
    let run = scratch.run(&[&["train", "mail"], arguments].concat());
    assert_eq!(run.status, 0, "{run:#?}");
    run.stderr
}

fn is_flagged(scratch: &Scratch, model: &str, message: &str) -> bool {
    scratch.write("one.eml", message);
    scratch.scan(&["one.eml", "--model", model]).item("one.eml")["verdict"] != "benign"
}

#[test]
fn spam_that_was_left_in_the_inbox_is_not_unlearnt() {
    let scratch = Scratch::new();
    let missed: Vec<_> = (0..6).map(|n| mail(&format!("a{n}@gmail.com"), INHERITANCE)).collect();
    let wanted = (0..40).map(|n| mail("lee@metals.example", &format!("Minutes of {}", word(n))));
    let filed = (0..30).map(|n| mail(&format!("b@{}.example", word(n)), "Cheap pills, order now"));
    scratch.write("box/Inbox.mbox", mbox(wanted.chain(missed.clone())));
    scratch.write("box/Spam.mbox", mbox(filed));
    for input in [&["box"][..], &["--benign", "box/Inbox.mbox", "--malicious", "box/Spam.mbox"]] {
        let notes = train(&scratch, &[input, &["-o", "own"]].concat());
        assert!(notes.contains("6 flagged messages"), "{notes}");
        assert!(is_flagged(&scratch, "own", &missed[0]));
    }
}

#[test]
fn corrections_of_one_class_stick_and_add_up() {
    let scratch = Scratch::new();
    scratch.write("missed.eml", mail("news@fernwood.example", FURNITURE));
    scratch.write("wanted.eml", mail("plays@theatre.example", INHERITANCE));
    train(&scratch, &["--malicious", "missed.eml", "-o", "first"]);
    train(&scratch, &["--benign", "wanted.eml", "--base", "first", "-o", "second"]);
    for (message, expected) in [
        (mail("news@fernwood.example", "New benches have come in."), true),
        (mail("news@other.example", FURNITURE), false),
        (mail("plays@theatre.example", INHERITANCE), false),
        (mail("plays@theatre.example", INHERITANCE).replace("=pass", "=fail"), true),
        (mail("a@stranger.example", INHERITANCE), true),
    ] {
        assert_eq!(is_flagged(&scratch, "second", &message), expected, "{message}");
    }
}

#[test]
fn a_pipeline_option_says_that_it_replaces_the_shipped_model() {
    let scratch = Scratch::new();
    scratch
        .write("ham", mbox((0..20).map(|n| mail("a@x.example", &format!("Minutes {}", word(n))))));
    scratch
        .write("spam", mbox((0..20).map(|n| mail("b@y.example", &format!("Pills {}", word(n))))));
    let arguments = ["--benign", "ham", "--malicious", "spam", "--select", "none", "-o", "own"];
    assert!(train(&scratch, &arguments).contains("replaces the shipped"));
    assert!(!train(&scratch, &[&arguments[..], &["--from-scratch"]].concat()).contains("replaces"));
}

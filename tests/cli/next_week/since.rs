use super::*;
use crate::support::{Scratch, mbox};

#[test]
fn older_messages_get_no_record_and_still_give_context() {
    let scratch = Scratch::new();
    let old = [incoming("old", 2, VENDOR, "pass", "Hello"), answer("old", 3, VENDOR)];
    scratch.write(
        "all.mbox",
        mbox(old.into_iter().chain([incoming("new", 10, VENDOR, "pass", "Hello")])),
    );
    let whole = scratch.scan(&["all.mbox"]).item("all.mbox!3");
    assert_eq!(notes(&whole), ["known correspondent"]);
    for date in
        ["2026-03-10", "2026/3/4", "10 March 2026", "2026-03-10 09:00", "2026-03-10T10:00+01:00"]
    {
        let run = scratch.scan(&["all.mbox", "--since", date]);
        assert_eq!(run.items(), std::slice::from_ref(&whole), "{date}");
        assert_eq!(run.summary()["older"], 2);
    }
    for date in ["03/04/2026", "03/04/26", "2026-02-30"] {
        let run = scratch.scan(&["all.mbox", "--since", date]);
        assert!(run.status == 2 && run.stderr.contains("write the year first"), "{run:?}");
    }

    // A quiet week is a result too, and replaces the last one.
    scratch.write("week.txt", "last week");
    let quiet = scratch.run(&[
        "scan",
        "all.mbox",
        "--since",
        "2026-04-01",
        "-o",
        "week.txt",
        "--format",
        "table",
    ]);
    assert_eq!(quiet.status, 0, "{quiet:?}");
    let report = std::fs::read_to_string(scratch.path("week.txt")).unwrap();
    assert!(report.contains("Left out 3 older messages"), "{report}");
}

#[test]
fn a_forged_or_missing_date_hides_nothing() {
    let dated = |id, day| written(id, day, VENDOR, OWNER, "Hello");
    let undated = |id| dated(id, 1).replace("Date:", "X-Was:");
    let scratch = Scratch::new();
    let messages = [
        delivered(20, "pass", &dated("backdated", 1)),
        delivered(20, "pass", &delivered(1, "pass", &dated("forged-hop", 1))),
        delivered(20, "pass", &undated("undated")),
        undated("no-time-at-all"),
        format!("Received: by mx.example; some day\n{}", dated("unclear-stamp", 1)),
        format!("Delivered-To: clerk@harbourworks.example\n{}", dated("unstamped", 1)),
        delivered(1, "pass", &undated("old")),
    ];
    scratch.write("all.mbox", mbox(messages));
    assert_eq!(
        scratch.scan(&["all.mbox", "--since", "2026-03-10"]).subjects(),
        ["backdated", "forged-hop", "undated", "no-time-at-all", "unclear-stamp", "unstamped"]
    );
}

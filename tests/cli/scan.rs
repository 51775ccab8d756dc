//! The walk, the order of records, damage, and the exit status.

use std::collections::BTreeSet;
use std::fs;

use crate::support::{Run, Scratch, cribble, fixture, mbox, message};

fn notes_app() -> Vec<u8> {
    fs::read(fixture("demo/apps/notes.apk")).unwrap()
}

fn many_messages(count: usize) -> String {
    mbox(
        (0..count)
            .map(|number| message(&format!("Minutes {number}"), "The meeting moved to room 4.")),
    )
}

#[test]
fn the_demo_folder_shows_every_verdict() {
    let run = Run::of(cribble().args(["scan", "fixtures/demo", "--format", "jsonl"]));
    let summary = run.summary();
    let verdicts: Vec<_> = summary["verdicts"].as_object().unwrap().keys().collect();
    assert_eq!(verdicts, ["benign", "malware", "phishing", "spam", "suspicious", "unknown"]);
    assert_eq!(summary["found"], run.items().len());
    assert_eq!(run.status, 1);
}

#[test]
fn files_are_recognised_by_content() {
    let scratch = Scratch::new();
    scratch.write("in/holiday.jpg", notes_app());
    scratch.write("in/letter.apk", message("Lunch", "See you at noon."));
    scratch.write("in/notes.txt", "Only a note.\n");
    let run = scratch.scan(&["in"]);
    assert_eq!(run.item("in/holiday.jpg")["kind"], "apk");
    assert_eq!(run.item("in/letter.apk")["kind"], "message");
    assert_eq!((run.items().len(), &run.summary()["skipped"], run.status), (2, &1.into(), 0));
}

#[test]
fn a_file_that_is_named_or_claims_a_kind_is_not_skipped() {
    let scratch = Scratch::new();
    scratch.write("dump.bin", b"\0\x01\x02\x03");
    scratch.write("in/EMPTY.APK", "");
    let run = scratch.scan(&["dump.bin", "in", "absent.mbox"]);
    assert_eq!(run.paths(), ["dump.bin", "in/EMPTY.APK", "absent.mbox"]);
    assert!(
        run.items().iter().all(|item| item["verdict"] == "unknown" && item["complete"] == false)
    );
    assert_eq!((&run.summary()["unread"], run.status), (&3.into(), 2));
}

#[test]
fn a_cut_off_app_costs_one_record() {
    let (scratch, app) = (Scratch::new(), notes_app());
    scratch.write("a.apk", &app[..app.len() / 2]);
    scratch.write("b.apk", &app);
    let run = scratch.scan(&["a.apk", "b.apk"]);
    assert_eq!(run.item("a.apk")["verdict"], "unknown");
    assert_eq!(run.item("b.apk")["verdict"], "benign");
    assert_eq!(run.status, 2);
}

#[test]
fn output_is_the_same_for_any_number_of_threads() {
    let scratch = Scratch::new();
    scratch.write("in/big.mbox", many_messages(700));
    (0..20).for_each(|number| drop(scratch.write(&format!("in/{number}.apk"), notes_app())));
    let outputs: BTreeSet<_> =
        ["1", "2", "7"].map(|threads| scratch.scan(&["in", "--threads", threads]).stdout).into();
    assert_eq!(outputs.len(), 1);
    assert_eq!(outputs.first().unwrap().lines().count(), 721);
}

#[test]
fn fail_on_chooses_the_exit_status() {
    let status =
        |verdicts| Run::of(cribble().args(["scan", "fixtures/demo", "--fail-on", verdicts])).status;
    assert_eq!([status("none"), status("Malware"), status("spam,unknown")], [0, 1, 1]);
    let scratch = Scratch::new();
    scratch.write("empty.apk", "");
    assert_eq!(scratch.scan(&["empty.apk", "--fail-on", "malware"]).status, 2);
}

#[test]
fn standard_input_and_path_lists_are_read() {
    let args = ["scan", "-", "--format", "jsonl"];
    assert_eq!(Run::of(cribble().args(args).write_stdin(many_messages(2))).paths(), ["-!1", "-!2"]);

    let scratch = Scratch::new();
    scratch.write("a b.apk", notes_app());
    scratch.write("photo.jpg", b"\xff\xd8\xff\xe0");
    for list in
        ["a b.apk\nphoto.jpg\n", "\u{feff}\"a b.apk\"\r\n\r\nphoto.jpg ", "a b.apk\0photo.jpg\0"]
    {
        scratch.write("list", list);
        let run = scratch.scan(&["--files-from", "list"]);
        assert_eq!((run.paths(), run.status), (vec!["a b.apk".to_owned()], 0), "{list:?}");
    }
}

#[test]
fn a_report_never_replaces_an_input() {
    let scratch = Scratch::new();
    let path = scratch.write("inbox.mbox", many_messages(1));
    for args in [
        ["scan", "inbox.mbox", "-o", "./inbox.mbox"],
        ["extract", "inbox.mbox!1", "-o", "inbox.mbox"],
    ] {
        assert_eq!(scratch.run(&args).status, 2);
        assert_eq!(fs::read_to_string(&path).unwrap(), many_messages(1));
    }
}

#[test]
fn attachments_with_one_name_have_their_own_addresses() {
    let scratch = Scratch::new();
    let part =
        |text| format!("--b\nContent-Disposition: attachment; filename=\"../a!b.txt\"\n\n{text}\n");
    let headers = "Subject: Two files\nContent-Type: multipart/mixed; boundary=b\n\n";
    scratch.write("m!1.eml", format!("{headers}{}{}--b--\n", part("first"), part("second")));
    let extract = |address| scratch.run(&["extract", address, "-o", "-"]);
    assert_eq!(extract("m!1.eml!../a%21b.txt").stdout, "first");
    assert_eq!(extract("m!1.eml!../a%21b.txt~2").stdout, "second");
    let absent = extract("m!1.eml!other");
    assert!(absent.status == 2 && absent.stderr.contains("no such item"), "{absent:?}");
}

#[test]
fn units_keep_a_mailbox_together() {
    let scratch = Scratch::new();
    for name in ["in/mail/cur/1", "in/mail/.Sent/cur/2", "in/a.eml", "in/c.eml"] {
        scratch.write(name, message("Lunch", "See you at noon."));
    }
    scratch.write("in/b.apk", notes_app());
    scratch.write("in/d.mbox", many_messages(2));
    let units = scratch.run(&["scan", "in", "--list-units"]).lines();
    let paths: Vec<_> = units.iter().map(|unit| unit["paths"].clone()).collect();
    let expected = serde_json::json!([
        ["in/a.eml", "in/c.eml"],
        ["in/b.apk"],
        ["in/d.mbox"],
        ["in/mail/.Sent/cur/2", "in/mail/cur/1"]
    ]);
    assert_eq!(serde_json::Value::from(paths), expected);
}

#[test]
fn a_file_that_shrinks_or_vanishes_is_reported() {
    use std::ops::ControlFlow::Continue;

    use cribble::record::Verdict;
    use cribble::scan::{Options, Scanner, Settings};

    let scratch = Scratch::new();
    let paths = ["a.apk", "b.apk", "c.apk"].map(|name| scratch.write(name, notes_app()));
    // This fills a batch, so its record comes before the other files are opened.
    fs::write(&paths[0], message("Long", &"Minutes of the meeting.\n".repeat(100_000))).unwrap();
    let options = Options { threads: 1.try_into().ok(), ..Options::default() };
    let scanner = Scanner::new(Settings { options, ..Settings::default() }).unwrap();
    let mut records = Vec::new();
    scanner.scan(&paths.iter().collect(), |record| {
        if records.is_empty() {
            fs::write(&paths[1], "PK").unwrap();
            fs::remove_file(&paths[2]).unwrap();
        }
        records.push(record);
        Continue(())
    });
    let verdicts: Vec<_> = records.iter().map(|record| record.verdict).collect();
    assert_eq!(verdicts, [Verdict::Benign, Verdict::Unknown, Verdict::Unknown]);
    assert!(records[1].unread[0].why.contains("shrank"), "{:?}", records[1]);
}

#[cfg(unix)]
mod unix {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use super::*;

    /// A scan whose output is too long for the pipe, so that it waits for the test.
    fn held_scan(scratch: &Scratch) -> (Child, BufReader<std::process::ChildStdout>, String) {
        let path = scratch.write("big.mbox", many_messages(5000));
        let mut scan = Command::new(env!("CARGO_BIN_EXE_cribble"));
        scan.args(["scan", "--format", "jsonl"]).arg(path);
        let mut child = scan.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut output, mut first) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        output.read_line(&mut first).unwrap();
        (child, output, first)
    }

    /// The pause lets the program's handler thread run.
    fn interrupt(child: &Child) {
        let kill = format!("kill -INT {} && sleep 1", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    #[test]
    fn links_and_pipes_are_not_opened() {
        let scratch = Scratch::new();
        let outside = scratch.write("outside/secret.eml", message("Private", "Not for the scan."));
        scratch.write("in/real.eml", message("Lunch", "See you at noon."));
        symlink(&outside, scratch.path("in/out.eml")).unwrap();
        symlink(scratch.path("outside"), scratch.path("in/folder")).unwrap();
        symlink("real.eml", scratch.path("in/same.eml")).unwrap();
        assert!(Command::new("mkfifo").arg(scratch.path("in/pipe")).status().unwrap().success());
        let run = scratch.scan(&["in"]);
        assert_eq!(run.paths(), ["in/folder", "in/out.eml", "in/real.eml"]);
        assert_eq!(run.item("in/out.eml")["verdict"], "unknown");
        assert_eq!(run.summary()["skipped"], 2);
        assert!(!run.stdout.contains("Private"));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_name_that_is_not_utf8_passes_through_lists() {
        use std::ffi::OsStr;
        use std::os::unix::ffi::OsStrExt;

        let scratch = Scratch::new();
        let app = scratch.write("in/a.apk", notes_app());
        fs::rename(&app, app.with_file_name(OsStr::from_bytes(b"caf\xe9 \"1\".apk"))).unwrap();
        let by_folder = scratch.scan(&["in"]);
        assert_eq!(by_folder.summary()["judged"], 1);
        for list in [&b"in/caf\xe9 \"1\".apk\0"[..], b" \"in/caf\xe9 \"1\".apk\"\r\n"] {
            scratch.write("list", list);
            assert_eq!(scratch.scan(&["--files-from", "list"]).stdout, by_folder.stdout);
        }
        let units = scratch.run(&["scan", "in", "--list-units"]).stdout;
        assert!(units.starts_with(r#"{"paths":["in/caf\udce9 \"1\".apk"],"bytes":"#), "{units}");
    }

    #[test]
    fn a_folder_that_cannot_be_read_costs_one_record() {
        const NOBODY: u32 = 65534;
        let scratch = Scratch::new();
        for name in ["in/a.eml", "in/locked/b.eml", "in/z.eml"] {
            scratch.write(name, message("Lunch", "See you at noon."));
        }
        // Root reads any folder, so another user runs a copy that is within that user's reach.
        let share = r#"cp "$0" cribble && chmod -R a+rX . && chmod 0 in/locked"#;
        let mut shell = Command::new("sh");
        shell.args(["-c", share, env!("CARGO_BIN_EXE_cribble")]).current_dir(scratch.path(""));
        assert!(shell.status().unwrap().success());
        let scan = |args: &[&str]| {
            let mut scan = Command::new(scratch.path("cribble"));
            if fs::metadata(scratch.path("")).unwrap().uid() == 0 {
                scan.uid(NOBODY).gid(NOBODY);
            }
            scan.current_dir(scratch.path("")).arg("scan").args(args);
            Run::of(&mut scan.into())
        };
        let (among_others, alone) = (scan(&["in", "--format=jsonl"]), scan(&["in/locked"]));
        fs::set_permissions(scratch.path("in/locked"), fs::Permissions::from_mode(0o700)).unwrap();

        assert_eq!(among_others.paths(), ["in/a.eml", "in/locked", "in/z.eml"]);
        among_others.assert_unread("in/locked", "cannot be listed: Permission denied");
        assert_eq!((&among_others.summary()["judged"], among_others.status), (&2.into(), 2));
        assert!(alone.status == 2 && alone.stdout.contains("Permission denied"), "{alone:?}");
    }

    #[test]
    fn a_closed_pipe_ends_the_scan_quietly() {
        let scratch = Scratch::new();
        let (child, output, _) = held_scan(&scratch);
        drop(output);
        let ended = child.wait_with_output().unwrap();
        assert_eq!((ended.status.code(), ended.stderr.as_slice()), (Some(0), &b""[..]));
    }

    #[test]
    fn ctrl_c_leaves_valid_output_that_says_so() {
        let scratch = Scratch::new();
        let (child, mut output, mut stdout) = held_scan(&scratch);
        interrupt(&child);
        output.read_to_string(&mut stdout).unwrap();
        let ended = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(ended.stderr).unwrap();
        let run = Run { status: ended.status.code().unwrap(), stdout, stderr };
        assert_eq!((run.status, &run.summary()["interrupted"]), (130, &true.into()));
        assert_eq!(run.summary()["found"], run.items().len());
        assert!(run.stderr.contains("interrupted"));
    }

    #[test]
    fn ctrl_c_keeps_an_earlier_report() {
        let scratch = Scratch::new();
        let report = scratch.write("report.jsonl", "earlier");
        let mut scan = Command::new(env!("CARGO_BIN_EXE_cribble"));
        scan.args(["scan", "-", "--output"]).arg(&report);
        let mut child = scan.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        // More than a pipe holds, so the scan is under way once this returns.
        child.stdin.as_mut().unwrap().write_all(many_messages(1000).as_bytes()).unwrap();
        interrupt(&child);
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(fs::read_to_string(report).unwrap(), "earlier");
        let partial = fs::read_to_string(scratch.path("report.partial.jsonl")).unwrap();
        assert!(partial.contains(r#""interrupted":true"#));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_full_disk_is_a_clear_error() {
        let run = Run::of(cribble().args([
            "scan",
            "fixtures/demo",
            "--fail-on",
            "none",
            "-o",
            "/dev/full",
        ]));
        assert_eq!(run.status, 2);
        assert!(run.stderr.contains("/dev/full: No space left"), "{}", run.stderr);
    }
}

//! No command destroys a file that the user would miss.

use std::fs;

use crate::support::{Run, Scratch, fixture, message};

#[test]
fn a_report_never_replaces_mail_that_it_did_not_read() {
    let (scratch, mail) = (Scratch::new(), message("Lunch", "See you at noon."));
    scratch.write("a.eml", &mail);
    let other = scratch.write("b.eml", &mail);
    assert_eq!(scratch.scan(&["a.eml", "-o", "b.eml"]).status, 2);
    assert_eq!(fs::read_to_string(other).unwrap(), mail);
}

fn mail() -> String {
    message("Lunch", "See you at noon.")
}

/// Everything that some command reads, with the ways to reach it.
#[cfg(unix)]
fn workbench() -> Scratch {
    let scratch = Scratch::new();
    for name in ["good/notes.apk", "bad/other.apk"] {
        scratch.write(name, fs::read(fixture("demo/apps/notes.apk")).unwrap());
    }
    scratch.write("mail/a.eml", mail());
    scratch.write("mail/deep/damaged.eml", "\0\0 what is left of it");
    scratch.write("mail/notes.txt", "Case notes");
    scratch.write("shared/house.toml", "format = 1\ntarget = \"mail\"\n");
    scratch.write("rules/none.toml", "format = 1\ntarget = \"apk\"\n");
    scratch.write("bad.indicators.csv", "indicator,type,verdict,items,example\nevil.example\n");
    scratch.write("paths.txt", "mail\n");
    scratch.write("saved.jsonl", scratch.scan(&["mail/a.eml"]).stdout);
    scratch.write("own.model", b"CRIBBLE\x1a");
    scratch.write("data/apps.csv", "label,a\n");
    scratch.write("themes.toml", "# themes\n");
    scratch.write("recipe.toml", "themes = \"themes.toml\"\ntable = [{ path = \"apps.csv\" }]\n");
    shell(
        &scratch,
        "ln -s ../shared rules/more; ln -s mail/notes.txt soft; ln mail/notes.txt hard",
    );
    scratch
}

/// Runs a script in which `$0` is the program.
#[cfg(unix)]
fn shell(scratch: &Scratch, script: &str) -> Run {
    let mut shell = assert_cmd::Command::new("sh");
    Run::of(shell.args(["-c", script, env!("CARGO_BIN_EXE_cribble")]).current_dir(scratch.path("")))
}

fn names(scratch: &Scratch, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(scratch.path(folder)).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[cfg(unix)]
#[test]
fn no_command_writes_over_a_file_that_it_reads() {
    let scratch = workbench();
    for (command, output) in [
        ("scan mail --format csv -o", "mail/deep/damaged.eml"),
        ("scan mail -o", "mail/../mail/notes.txt"),
        ("scan mail -o", "soft"),
        ("scan mail -o", "hard"),
        ("scan --files-from paths.txt -o", "paths.txt"),
        ("scan --files-from paths.txt -o", "mail/notes.txt"),
        ("scan --files-from - < paths.txt -o", "paths.txt"),
        ("scan - < mail/notes.txt -o", "mail/notes.txt"),
        ("scan mail --rules rules --format csv -o", "rules/none.toml"),
        ("scan mail --rules rules --format csv -o", "shared/house.toml"),
        ("scan mail --indicators bad.indicators.csv -o", "bad.indicators.csv"),
        ("scan mail --allow paths.txt -o", "paths.txt"),
        ("scan mail --model own.model --format csv -o", "own.model"),
        ("scan mail >>", "mail/a.eml"),
        ("scan mail/a.eml -o /dev/stdout >>", "mail/a.eml"),
        ("inspect mail/a.eml >>", "mail/a.eml"),
        ("explain mail/a.eml >>", "mail/a.eml"),
        ("extract mail/a.eml -o - >>", "mail/a.eml"),
        ("report saved.jsonl -o", "saved.jsonl"),
        ("report - < saved.jsonl -o", "saved.jsonl"),
        ("train apk --benign good --malicious bad -o", "bad/other.apk"),
        ("train mail mail -o", "mail/deep/damaged.eml"),
        ("train mail mail --base own.model -o", "own.model"),
        ("train --recipe recipe.toml --data data -o", "data/apps.csv"),
        ("train --recipe recipe.toml --data data -o", "themes.toml"),
        ("evaluate apk --benign good --malicious bad -o", "good/notes.apk"),
    ] {
        let before = fs::read(scratch.path(output)).unwrap();
        let run = shell(&scratch, &format!("$0 {command} {output}"));
        assert!(run.status == 2 && run.stderr.contains("this is an input"), "{command}: {run:?}");
        assert_eq!(fs::read(scratch.path(output)).unwrap(), before, "{command}");
    }
}

#[test]
fn an_earlier_report_in_the_scanned_folder_is_replaced() {
    let scratch = Scratch::new();
    scratch.write("a.eml", mail());
    for name in ["r.html", "r.csv", "r.indicators.csv", "r.sarif", "r.jsonl", "r.txt"] {
        for all in [&[][..], &["--all"], &[]] {
            let run = scratch.run(&[&["scan", ".", "-o", name], all].concat());
            assert_eq!((run.status, &*run.stderr), (0, ""), "{name}");
        }
    }
    assert!(fs::read_to_string(scratch.path("r.txt")).unwrap().contains("Skipped 6 files"));
}

#[test]
fn a_mistyped_path_or_an_empty_folder_keeps_the_earlier_report() {
    let scratch = Scratch::new();
    scratch.write("a.eml", mail());
    scratch.write("none.jsonl", "");
    fs::create_dir(scratch.path("empty")).unwrap();
    let report = scratch.write("r.txt", "earlier");
    for args in [&["scan", "typo"][..], &["scan", "empty"], &["report", "none.jsonl"]] {
        assert_eq!(scratch.run(&[args, &["-o", "r.txt"]].concat()).status, 2, "{args:?}");
    }
    assert_eq!(names(&scratch, ""), ["a.eml", "empty", "none.jsonl", "r.txt"]);
    let run = scratch.run(&["scan", "a.eml", "typo", "--fail-on=none", "-o", "r.txt"]);
    assert!(run.status == 2 && run.stderr.contains("typo: no such file"), "{run:?}");
    assert!(fs::read_to_string(scratch.path("r.partial.txt")).unwrap().contains("1 message"));
    assert_eq!(fs::read_to_string(report).unwrap(), "earlier");
    assert_eq!(scratch.run(&["scan", "empty", "--fail-on=none"]).status, 2);
}

#[cfg(unix)]
#[test]
fn a_descriptor_is_written_where_the_shell_left_it() {
    let scratch = Scratch::new();
    scratch.write("a.eml", mail());
    let table = scratch.run(&["scan", "a.eml"]).stdout;
    for script in [
        "echo first > log; $0 scan a.eml -o /dev/stdout >> log; echo last >> log",
        "{ echo first; $0 scan a.eml -o /dev/stdout; echo last; } > log",
        "echo first > log; $0 scan a.eml -o /dev/fd/3 3>> log; echo last >> log",
        "echo first > log; ln -s /dev/stderr link; $0 scan a.eml -o link 2>> log; echo last >> log",
    ] {
        shell(&scratch, script);
        let log = fs::read_to_string(scratch.path("log")).unwrap();
        assert_eq!(log, format!("first\n{table}last\n"), "{script}");
    }
}

#[cfg(unix)]
#[test]
fn a_report_folder_follows_no_link_and_keeps_the_report_on_a_vanished_file() {
    let scratch = Scratch::new();
    let (scanned, mailbox) = (scratch.write("a.eml", mail()), scratch.write("inbox", mail()));
    let scan = || scratch.run(&["scan", "a.eml", "--output-dir", "out"]).status;
    scan();
    let report = scratch.path("out").join(&names(&scratch, "out")[0]);
    fs::remove_file(&report).unwrap();
    std::os::unix::fs::symlink(&mailbox, &report).unwrap();
    assert_eq!((scan(), fs::read_to_string(mailbox).unwrap()), (0, mail()));
    let page = fs::read(&report).unwrap();
    fs::remove_file(scanned).unwrap();
    assert_eq!((scan(), fs::read(report).unwrap()), (2, page));
}

#[cfg(target_os = "linux")]
mod signals {
    use std::io::Write;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, Command, Stdio};
    use std::thread::sleep;
    use std::time::Duration;

    use super::*;
    use crate::support::{mbox, records};

    /// `env` undoes a `nohup` that the tests themselves may run under.
    fn start(scratch: &Scratch, hangup: &str, args: &[&str]) -> Child {
        let mut command = Command::new("env");
        command.args([hangup, env!("CARGO_BIN_EXE_cribble")]).args(args);
        command.current_dir(scratch.path("")).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(Stdio::null()).spawn().unwrap()
    }

    fn send(child: &Child, signal: &str) {
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    fn wait_for_draft(scratch: &Scratch, folder: &str) {
        let has_draft = |_| {
            sleep(Duration::from_millis(2));
            names(scratch, folder).iter().any(|name| name.starts_with(".cribble-"))
        };
        assert!((0..20_000).any(has_draft));
    }

    /// More than a pipe holds, so the program has read some once this returns.
    fn feed_results(child: &mut Child) {
        let results =
            records::saved(&vec![records::message("a.eml", "benign", 0.0, "Lunch"); 2000]);
        child.stdin.as_mut().unwrap().write_all(results.as_bytes()).unwrap();
    }

    #[test]
    fn a_signal_leaves_no_draft_and_keeps_the_earlier_report() {
        for (signal, number) in [("TERM", Some(15)), ("HUP", Some(1)), ("INT", None)] {
            let scratch = Scratch::new();
            let report = scratch.write("r.csv", "earlier");
            let mut child =
                start(&scratch, "--default-signal=HUP", &["report", "-", "-o", "r.csv"]);
            feed_results(&mut child);
            wait_for_draft(&scratch, "");
            let _open = child.stdin.take();
            send(&child, signal);
            assert_eq!(child.wait().unwrap().signal(), number);
            assert_eq!(names(&scratch, ""), ["r.csv"]);
            assert_eq!(fs::read_to_string(report).unwrap(), "earlier");
        }
    }

    #[test]
    fn nohup_still_outlives_a_hangup() {
        let scratch = Scratch::new();
        let mut child = start(&scratch, "--ignore-signal=HUP", &["report", "-", "-o", "r.csv"]);
        feed_results(&mut child);
        send(&child, "HUP");
        feed_results(&mut child);
        assert!(child.wait().unwrap().success());
    }

    #[test]
    fn the_first_ctrl_c_ends_a_wait_for_standard_input() {
        let mut child = start(&Scratch::new(), "--", &["scan", "-", "--format=jsonl"]);
        let mut input = child.stdin.take().unwrap();
        input.write_all(mbox(vec![mail(); 2000]).as_bytes()).unwrap();
        send(&child, "INT");
        let ended = child.wait_with_output().unwrap();
        assert_eq!(ended.status.code(), Some(130));
        assert!(String::from_utf8(ended.stdout).unwrap().contains(r#""interrupted":true"#));
    }

    #[test]
    fn ctrl_c_keeps_an_earlier_report_in_a_folder() {
        let scratch = Scratch::new();
        let args = ["scan", "inbox", "--output-dir=out", "--format=jsonl"];
        scratch.write("inbox", mbox([mail()]));
        scratch.run(&args);
        let report = scratch.path("out").join(&names(&scratch, "out")[0]);
        let earlier = fs::read(&report).unwrap();
        scratch.write("inbox", mbox(vec![mail(); 30_000]));
        let mut child = start(&scratch, "--", &args);
        wait_for_draft(&scratch, "out");
        send(&child, "INT");
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(fs::read(report).unwrap(), earlier);
        assert!(names(&scratch, "out")[1].ends_with(".partial.jsonl"));
    }
}

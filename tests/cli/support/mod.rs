//! What the tests share: running the program, scratch folders and outside data.

pub mod apk;
#[cfg(unix)]
pub mod browser;
pub mod pack;
pub mod pst;
pub mod records;

use std::path::{Path, PathBuf};
use std::{env, fs};

use assert_cmd::Command;
use serde_json::Value;

/// The program, started in the repository's root.
pub fn cribble() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cribble"));
    command.current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

/// A path under `fixtures/`.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

/// A path under the outside data, for tests that are ignored without it.
pub fn data(name: &str) -> PathBuf {
    PathBuf::from(env::var_os("CRIBBLE_DATA").expect("CRIBBLE_DATA names the data")).join(name)
}

/// A plain, harmless message.
pub fn message(subject: &str, body: &str) -> String {
    format!(
        "From: Facilities <facilities@example.org>\nTo: staff@example.org\nSubject: {subject}\n\
         Date: Mon, 5 Jan 2026 09:00:00 +0000\n\n{body}\n"
    )
}

/// Messages as one mbox file.
pub fn mbox<M: AsRef<str>>(messages: impl IntoIterator<Item = M>) -> String {
    let entry = |message: M| format!("From - Mon Jan  5 09:00:00 2026\n{}\n", message.as_ref());
    messages.into_iter().map(entry).collect()
}

/// A folder that is removed with this value, and in which the program runs.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(cribble().current_dir(self.0.path()).args(args))
    }

    /// Scans one file, in a folder of its own.
    pub fn scan_file(name: &str, content: impl AsRef<[u8]>) -> Run {
        let scratch = Self::new();
        scratch.write(name, content);
        scratch.scan(&[name])
    }

    /// `cribble scan --format jsonl ARGS`
    pub fn scan(&self, args: &[&str]) -> Run {
        self.run(&[&["scan", "--format", "jsonl"], args].concat())
    }
}

/// One finished run of the program.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let run = Self {
            status: output.status.code().expect("no signal ends the program"),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        };
        assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
        run
    }

    /// Every JSON line of the output.
    pub fn lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn items(&self) -> Vec<Value> {
        self.lines().into_iter().filter(|line| line["type"] == "item").collect()
    }

    pub fn paths(&self) -> Vec<String> {
        self.items().iter().map(|item| item["path"].as_str().unwrap().to_owned()).collect()
    }

    /// The record at an address.
    pub fn item(&self, path: &str) -> Value {
        let item = self.items().into_iter().find(|item| item["path"] == path);
        item.unwrap_or_else(|| panic!("no record for {path} in {self:#?}"))
    }

    /// The subject of every message that was parsed, in order.
    pub fn subjects(&self) -> Vec<String> {
        let subject = |item: &Value| Some(item["message"]["subject"].as_str()?.to_owned());
        self.items().iter().filter_map(subject).collect()
    }

    /// Asserts that the item at an address is incomplete, not benign, and names the cause.
    #[track_caller]
    pub fn assert_unread(&self, path: &str, cause: &str) {
        let item = self.item(path);
        assert!(item["unread"].to_string().contains(cause), "{item:#}");
        assert!(item["complete"] == false && item["verdict"] != "benign", "{item:#}");
    }

    pub fn summary(&self) -> Value {
        let last = self.lines().pop().filter(|line| line["type"] == "summary");
        last.unwrap_or_else(|| panic!("no summary line in {self:#?}"))
    }
}

/// The ids of a record's findings.
pub fn finding_ids(item: &Value) -> Vec<&str> {
    item["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["id"].as_str().unwrap())
        .collect()
}

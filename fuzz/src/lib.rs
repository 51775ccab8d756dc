//! What the fuzz targets share.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::LazyLock;

use cribble::apk::{self, ApkError, ApkFacts};
use cribble::internals::Facts;
use cribble::mail::{self, MailFacts};
use cribble::record::Verdict;
use cribble::scan::{Options, Scanner, Settings};
use tempfile::NamedTempFile;

/// The input as a file, for the readers that take a path.
pub fn as_file(bytes: &[u8]) -> &'static Path {
    static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().unwrap());
    std::fs::write(FILE.path(), bytes).unwrap();
    FILE.path()
}

/// Scans the input as a file, and checks the promises that every record makes.
pub fn scan(bytes: &[u8]) {
    static SCANNER: LazyLock<Scanner> = LazyLock::new(|| {
        let options = Options { threads: 1.try_into().ok(), ..Options::default() };
        Scanner::new(Settings { options, ..Settings::default() }).unwrap()
    });
    SCANNER.scan(&[as_file(bytes)].into_iter().collect(), |record| {
        assert!((0.0..=1.0).contains(&record.score));
        assert!(record.complete || record.verdict != Verdict::Benign);
        ControlFlow::Continue(())
    });
}

/// An app for rules and models to judge.
pub fn app() -> ApkFacts {
    apk::read(&include_bytes!("../../fixtures/apps/banker.apk").to_vec().into(), &[]).unwrap()
}

/// A message for rules and models to judge.
pub fn message() -> MailFacts {
    mail::read(include_bytes!("../../fixtures/mailboxes/eml/2-lure.eml").to_vec().into())
}

/// Asks for every fact, since most are worked out only on demand.
pub fn ask_everything<F: Facts>(item: &F) {
    for fact in F::FACTS {
        let mut last = Vec::new();
        item.values(fact.key, &mut |value| value.clone_into(&mut last));
        let last = String::from_utf8_lossy(&last);
        item.has(fact.key, &last);
        item.place(fact.key, &last);
    }
}

/// Uses every part of an app that could be read.
pub fn use_app(app: Result<ApkFacts, ApkError>) {
    if let Ok(app) = app {
        ask_everything(&app);
        app.summary();
    }
}

//! What the fuzz targets share.

use std::path::Path;
use std::sync::LazyLock;

use cribble::apk::{self, ApkError, ApkFacts};
use cribble::internals::Facts;
use cribble::mail::{self, MailFacts};
use tempfile::NamedTempFile;

/// The input as a file, for the readers that take a path.
pub fn as_file(bytes: &[u8]) -> &'static Path {
    static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().unwrap());
    std::fs::write(FILE.path(), bytes).unwrap();
    FILE.path()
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

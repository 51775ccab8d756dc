//! What the fuzz targets share.

use cribble::apk::{ApkError, ApkFacts};
use cribble::rules::Facts;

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

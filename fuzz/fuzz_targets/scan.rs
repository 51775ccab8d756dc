//! The whole scan of one file, and the promises that its records make.
#![no_main]

use std::ops::ControlFlow;
use std::sync::LazyLock;

use cribble::record::Verdict;
use cribble::scan::{Options, Scanner, Settings};

static SCANNER: LazyLock<Scanner> = LazyLock::new(|| {
    let options = Options { threads: 1.try_into().ok(), ..Options::default() };
    Scanner::new(Settings { options, ..Settings::default() }).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    SCANNER.scan(&[cribble_fuzz::as_file(bytes)].into_iter().collect(), |record| {
        assert!((0.0..=1.0).contains(&record.score));
        assert!(record.complete || record.verdict != Verdict::Benign);
        ControlFlow::Continue(())
    });
});

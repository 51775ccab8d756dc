//! An app's zip layer, its signing block and its v1 signature.
#![no_main]

use cribble::apk;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cribble_fuzz::use_app(apk::read(&bytes.to_vec().into(), &[]));
});

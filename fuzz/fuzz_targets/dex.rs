//! DEX tables and bytecode.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cribble_fuzz::use_app(cribble::apk::read_dex(&bytes.to_vec().into()));
});

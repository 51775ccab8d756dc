//! The whole scan of one file, and the promises that its records make.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cribble_fuzz::scan(bytes);
});

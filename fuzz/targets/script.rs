//! The Rhai boundary: source in, and values in and out.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    rankfile_fuzz::script::run(data);
});

//! The resolver of descriptors, and all else that reads a project's files.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    rankfile_fuzz::check::project(data);
});

//! The reader of fragments.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use rankfile_fuzz::{check, file};

fuzz_target!(|data: &[u8]| {
    check::fragment(data);
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    file::mutate(data, size, max_size, seed, file::mutate_fragment)
});

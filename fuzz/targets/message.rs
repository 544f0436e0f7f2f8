//! The decoder of the relay's protocol, and the room and the client behind it.
#![no_main]

use libfuzzer_sys::fuzz_target;

fuzz_target!(|data: &[u8]| rankfile_fuzz::relay::run(data));

//! The match through its library, and the program through its real binary.

mod determinism;
mod mechanics;
mod program;

use rankfile::prelude::*;

/// Lets the bots play on.
fn play(world: &mut World, schedule: &mut Schedule, ticks: u64) {
    for _ in 0..ticks {
        convoy::bot::play(world).unwrap();
        schedule.run(world).unwrap();
    }
}

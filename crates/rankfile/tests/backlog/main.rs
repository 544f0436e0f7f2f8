//! What an idle reader has yet to see is state, but snapshots and checksums do not pay for it again in each tick.

mod cost;
mod exact;

use rankfile::prelude::*;

/// A schedule with one reader, which is idle for as long as the schedule is not run.
fn reader<T: Event>(world: &mut World, name: &str) -> Schedule {
    let mut schedule = Schedule::new();
    schedule.add(world, (|_: EventReader<T>| {}).named(name)).unwrap();
    schedule
}

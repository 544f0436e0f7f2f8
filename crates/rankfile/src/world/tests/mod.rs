//! Shows that a feature needs no more than its own file and a line of registration.

mod retirement;
mod toy_index;
pub(super) mod toy_part;

use crate::{Error, Schedule, Verify, World};

/// Runs `step` in each tick under `Verify`: on several threads, through rollbacks, and through saves.
fn verify(step: fn(&mut World)) -> Result<(), Error> {
    let setup = || {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        schedule.add(&mut world, move |world: &mut World| {
            step(world);
            world.assert_invariants();
        })?;
        Ok((world, schedule))
    };
    Verify::new(setup).ticks(40).run().map(drop)
}

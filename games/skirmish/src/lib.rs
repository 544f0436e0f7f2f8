//! A battle between two armies, with no window.
//!
//! The front grows longer with the armies and never deeper, so at any size the fighting starts at
//! once and a tick costs the same per unit.
//!
//! ```
//! let (mut world, mut schedule) = skirmish::game()?;
//! skirmish::deploy(&mut world, 200, 7)?;
//! for _ in 0..100 {
//!     schedule.run(&mut world)?;
//! }
//! assert!(skirmish::Outcome::of(&world)?.red.fallen > 0);
//! # Ok::<(), rankfile::Error>(())
//! ```
#![forbid(unsafe_code)]

mod army;
mod combat;
mod field;
mod handhelds;
mod movement;
mod outcome;
mod scripts;
mod status;
mod units;

use rankfile::prelude::*;

pub use army::deploy;
pub use field::MAX_UNITS;
pub use outcome::{Outcome, Report};
use status::{Burning, Rallied, Stunned};

/// The program without the state: types, descriptors, observers and systems.
///
/// [`deploy`] armies in the world, or load a save or a replay into it.
///
/// # Errors
/// If the files of unit kinds have a mistake.
pub fn game() -> Result<(World, Schedule), Error> {
    let mut world = World::new();
    scripts::register(&mut world)?;
    units::define(&mut world)?;
    handhelds::install(&mut world)?;
    world.insert_resource(field::Grid::default());

    let mut schedule = Schedule::new();
    schedule
        .add(&mut world, field::survey)?
        .add(&mut world, script_pass(1.0))?
        .add(&mut world, movement::aim)?
        .add(&mut world, movement::advance)?
        .add(&mut world, combat::strike)?
        .add(&mut world, status::burn)?
        .add(&mut world, status::expire::<Burning>)?
        .add(&mut world, status::expire::<Stunned>)?
        .add(&mut world, status::expire::<Rallied>)?
        .add(&mut world, combat::wound.named("wound"))?
        .add(&mut world, combat::bury.named("bury"))?
        .add(&mut world, outcome::keep_score.named("keep_score"))?
        .add(&mut world, army::reinforce.named("reinforce"))?;
    Ok((world, schedule))
}

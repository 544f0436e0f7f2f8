//! Up to eight players in tanks escort trucks across a map, against waves of raiders.
//! The rules know nothing of windows, clocks or the network: players act through `Inputs<Input>` alone.
#![forbid(unsafe_code)]

pub mod bot;
pub mod camps;
pub mod combat;
pub mod motion;
pub mod raiders;
pub mod score;
pub mod tanks;
pub mod trucks;

use rankfile::{Project, prelude::*};
use rankfile_ggrs::Inputs;

use score::Score;
use tanks::Input;

/// The most players in one match.
pub const MAX_PLAYERS: u8 = 8;

/// The schedule, and a world with no entities: what a save is loaded into.
pub fn game() -> Result<(World, Schedule), Error> {
    let mut world = World::new();
    let content = world.compile(&Project::from_files([
        ("camp.toml", include_str!("../content/camp.toml")),
        ("kinds.toml", include_str!("../content/kinds.toml")),
    ]))?;
    world.set_content(content)?;
    trucks::let_passengers_out(&mut world);

    let mut schedule = Schedule::new();
    schedule.add(&mut world, tanks::deploy.run_if(every::<150>))?;
    schedule.add(&mut world, trucks::dispatch.run_if(every::<200>))?;
    schedule.add(&mut world, raiders::send_wave.run_if(every::<100>))?;
    schedule.next_stage();
    schedule.add(&mut world, tanks::steer)?;
    schedule.add(&mut world, raiders::hunt)?;
    schedule.add(&mut world, motion::travel)?;
    schedule.add(&mut world, motion::carry)?;
    schedule.add(&mut world, combat::aim)?;
    schedule.next_stage();
    schedule.add(&mut world, combat::fire)?;
    schedule.add(&mut world, combat::strike)?;
    schedule.add(&mut world, combat::bury)?;
    schedule.next_stage();
    schedule.add(&mut world, trucks::arrive)?;
    Ok((world, schedule))
}

/// A match at its first tick. Before each tick, insert new `Inputs`, with one [`Input`] for each player.
pub fn start(players: u8, seed: u64) -> Result<(World, Schedule), Error> {
    let (mut world, schedule) = game()?;
    world.insert_resource(Rng::new(seed));
    world.insert_resource(Score::default());
    world.insert_resource(raiders::Wave {
        chief: world.descriptor("Chief")?,
        follower: world.descriptor("Raider")?,
    });
    world.insert_resource(Inputs::new(vec![Input::default(); players.into()]));

    let (mut editor, _) = game()?;
    camps::pitch(&mut world, &camps::draw(&mut editor)?)?;
    Ok((world, schedule))
}

/// Holds in the first tick, and then once in every `TICKS`.
fn every<const TICKS: u64>(world: &World) -> bool {
    world.tick().is_multiple_of(TICKS)
}

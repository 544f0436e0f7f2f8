//! The clock, the start of a round and what appears during it.

use rankfile::Error;
use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Body, HALF_FIELD, Pilot, Spawner, TICKS_PER_SECOND, input};

const COUNTDOWN: u32 = 2 * TICKS_PER_SECOND;
/// The ticks from the start of a round's countdown to its result.
pub const ROUND_TICKS: u32 = COUNTDOWN + 60 * TICKS_PER_SECOND;
/// The result stands for this long before a dash starts the next round, so that a late one does not dismiss it.
const PAUSE: u32 = 2 * TICKS_PER_SECOND;

/// The state of the current round.
#[derive(Resource, Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Round {
    /// Ticks since its countdown began.
    pub ticks: u32,
    /// Whether the script `rival` flies the ship of seat 1.
    pub rival: bool,
}

/// How far a round has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Play starts in this many ticks.
    Countdown(u32),
    /// Play ends in this many ticks.
    Playing(u32),
    /// The result stands.
    Over {
        /// Whether a dash now starts the next round.
        can_restart: bool,
    },
}

impl Round {
    /// How far it has come.
    pub fn phase(&self) -> Phase {
        match self.ticks {
            ticks @ ..COUNTDOWN => Phase::Countdown(COUNTDOWN - ticks),
            ticks @ ..ROUND_TICKS => Phase::Playing(ROUND_TICKS - ticks),
            ticks => Phase::Over {
                can_restart: ticks >= ROUND_TICKS + PAUSE,
            },
        }
    }
}

pub fn playing(round: Res<Round>) -> bool {
    matches!(round.phase(), Phase::Playing(_))
}

/// Clears the field and lays it out from the files.
pub fn start(world: &mut World) -> Result<(), Error> {
    for group in world.groups() {
        world.despawn_group(group);
    }
    let round = world.resource_mut::<Round>()?;
    round.ticks = 0;
    let rival = round.rival;
    world.populate()?;
    if !rival {
        return Ok(());
    }
    let ships = world.read::<(Entity, &Pilot)>();
    let second_seat = ships.into_iter().find(|(_, pilot)| pilot.seat == 1);
    if let Some((ship, _)) = second_seat {
        world.attach_named(ship, "rival")?;
    }
    Ok(())
}

pub fn referee(world: &mut World) -> Result<(), Error> {
    let someone_dashes = (0..2).any(|seat| input::of_seat(world, seat).dash);
    let round = world.resource_mut::<Round>()?;
    round.ticks = round.ticks.saturating_add(1);
    if someone_dashes && round.phase() == (Phase::Over { can_restart: true }) {
        start(world)
    } else {
        Ok(())
    }
}

pub fn supply(spawners: Query<&mut Spawner>, commands: &mut Commands) {
    for spawner in spawners {
        spawner.wait = spawner.wait.saturating_sub(1);
        if spawner.wait == 0 {
            spawner.wait = spawner.every;
            let spawner = spawner.clone();
            commands.run(move |world| scatter(world, &spawner));
        }
    }
}

fn scatter(world: &mut World, spawner: &Spawner) -> Result<(), Error> {
    let kind = world.descriptor(&spawner.kind)?;
    let room = usize::from(spawner.limit).saturating_sub(world.read::<Entity>().built_from(kind).count());
    for _ in 0..room.min(spawner.batch.into()) {
        let rng = world.resource_mut::<Rng>()?;
        let at = HALF_FIELD.map(|half| rng.range(30.0 - half..half - 30.0));
        let entity = world.try_spawn(kind)?;
        if let Some(body) = world.get_mut::<Body>(entity) {
            [body.x, body.y] = at;
        }
    }
    Ok(())
}

//! The lobby, play and the result, and the phases of a tick.

use rankfile::{Mode, Plugin, Tick, in_mode, prelude::*};
use rankfile_net::Inputs;
use serde::{Deserialize, Serialize};

use super::tanks::Input;
use super::{MAX_TANKS, TICKS_PER_SECOND};

/// The result stays at least this long, so that nobody skips it by accident.
pub const RESULT_TICKS: u64 = TICKS_PER_SECOND;

/// The mode of a match.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    /// Waits for a player to start.
    Lobby,
    /// The convoy is on the road.
    Play,
    /// The field stands still, until a player asks for a rematch.
    Result,
}

/// How the escort has done in this round.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Score {
    /// Whether a truck has reached the depot.
    pub won: bool,
    /// The passengers who were aboard a truck or a tank by then.
    pub saved: u32,
    /// How much of the road the first truck has behind it, from 0 to 1.
    pub progress: f32,
    /// How long the round has lasted.
    pub ticks: u64,
    /// What each seat has destroyed.
    pub kills: [u32; MAX_TANKS as usize],
}

/// Declares the mode and the phases on which the other plugins build.
pub struct Rounds;

impl Plugin for Rounds {
    const NAME: &str = "rounds";

    fn install(&self, world: &mut World) -> Result<(), Error> {
        world.insert_resource(Score::default());
        Ok(())
    }

    fn add_systems(&self, world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
        for phase in ["spawn", "steer", "move", "fight", "judge"] {
            schedule.add_phase(phase)?;
        }
        schedule.add_mode(world, Stage::Lobby)?;
        schedule.on_enter(world, Stage::Play, |mut score: ResMut<Score>| *score = Score::default())?;
        schedule.add_in(world, "judge", start_round)?;
        schedule.add_in(world, "judge", keep_time.run_if(in_mode(Stage::Play)))?;
        Ok(())
    }
}

fn start_round(inputs: Res<Inputs<Input>>, tick: Tick, mut stage: ResMut<Mode<Stage>>) {
    let may_start = match stage.get() {
        Stage::Lobby => true,
        Stage::Play => false,
        Stage::Result => *tick >= stage.entered_at() + RESULT_TICKS,
    };
    if may_start && (0..inputs.players()).any(|player| inputs.get(player).start) {
        stage.set(Stage::Play);
    }
}

fn keep_time(mut score: ResMut<Score>) {
    score.ticks += 1;
}

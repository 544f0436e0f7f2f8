//! All that enters the simulation from outside: two directions and a button for each seat.

use rankfile::prelude::*;
use rankfile_ggrs::Inputs;
use serde::{Deserialize, Serialize};

use super::{Controls, Pilot, Round};

/// What one player holds down during one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// -1 for left, 1 for right.
    pub x: i8,
    /// -1 for up, 1 for down.
    pub y: i8,
    /// The dash key.
    pub dash: bool,
}

pub fn of_seat(world: &World, seat: usize) -> Input {
    world
        .resource::<Inputs<Input>>()
        .map(|inputs| inputs.get(seat))
        .unwrap_or_default()
}

/// The rival's controls are left to its script.
pub fn steer(ships: Query<(&Pilot, &mut Controls)>, inputs: Res<Inputs<Input>>, round: Res<Round>) {
    for (pilot, controls) in ships {
        if round.rival && pilot.seat == 1 {
            continue;
        }
        let Input { x, y, dash } = inputs.get(pilot.seat.into());
        *controls = Controls {
            x: x.into(),
            y: y.into(),
            dash,
        };
    }
}

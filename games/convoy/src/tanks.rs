//! The players' tanks, and the input that drives them.

use rankfile::prelude::*;
use rankfile_ggrs::Inputs;
use serde::{Deserialize, Serialize};

use crate::combat::Gun;
use crate::motion::{Position, Speed, Velocity};

/// What one player does in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// The direction to drive in, along the road: -1, 0 or 1.
    pub x: i8,
    /// The same, across the road.
    pub y: i8,
    /// Keeps the turret from firing. It picks its targets by itself.
    pub hold_fire: bool,
}

/// The seat of the player who drives this tank.
#[derive(Component, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[component(index)]
pub struct Player(pub usize);

/// Gives a tank to each player who has none.
pub(crate) fn deploy(world: &World, inputs: Res<Inputs<Input>>, commands: &mut Commands) -> Result<(), Error> {
    let tank = world.descriptor("Tank")?;
    for seat in 0..inputs.players() {
        if world.find(&Player(seat)).is_empty() {
            let y = 8.0 * seat as f32 - 28.0;
            commands.spawn((tank, Player(seat), Position { x: 0.0, y }));
        }
    }
    Ok(())
}

pub(crate) fn steer(
    inputs: Res<Inputs<Input>>,
    tanks: Query<(Entity, &Player, &Speed, &mut Velocity)>,
    mut guns: Query<&mut Gun>,
) {
    for (tank, player, speed, velocity) in tanks {
        let input = inputs.get(player.0);
        *velocity = Velocity::along(input.x.into(), input.y.into(), speed.0);
        for gun in guns.reborrow().linked::<Parent>(tank) {
            gun.hold_fire = input.hold_fire;
        }
    }
}

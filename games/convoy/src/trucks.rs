//! The trucks, and the passengers who ride in them as their children.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use crate::motion::{Position, ROAD_LENGTH};
use crate::score::Score;

/// Drives down the road, and cannot defend itself.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Truck;

/// Rides while it has a `Parent`, and otherwise walks.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Passenger;

pub(crate) fn dispatch(world: &World, commands: &mut Commands) -> Result<(), Error> {
    commands.spawn(world.descriptor("Truck")?);
    Ok(())
}

/// Children die with their parent, unless an observer of its death frees them.
pub(crate) fn let_passengers_out(world: &mut World) {
    world.on_remove::<With<Truck>>(|truck, _, cx| {
        for passenger in cx.world.children(truck).with::<Passenger>() {
            cx.commands.entity(passenger).remove::<Parent>();
        }
    });
}

pub(crate) fn arrive(
    travellers: Query<(Entity, &Position), (Or<(Truck, Passenger)>, Without<Parent>)>,
    mut passengers: Query<Entity, With<Passenger>>,
    mut score: ResMut<Score>,
    commands: &mut Commands,
) {
    for (traveller, position) in travellers {
        if position.x < ROAD_LENGTH {
            continue;
        }
        if passengers.contains(traveller) {
            score.walked += 1;
        } else {
            score.driven += passengers.reborrow().linked::<Parent>(traveller).count() as u32;
        }
        // Leaves go first, so no passenger is left to get out.
        commands.entity(traveller).despawn_tree::<Parent>();
    }
}

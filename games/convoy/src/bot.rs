//! Players for a match with nobody at the keys. A bot only reads the world, and acts through its input.

use rankfile::prelude::*;
use rankfile_ggrs::Inputs;

use crate::motion::Position;
use crate::tanks::{Input, Player};
use crate::trucks::Truck;

/// Lets bots choose every player's input for the next tick.
pub fn play(world: &mut World) -> Result<(), Error> {
    let players = world.resource::<Inputs<Input>>()?.players();
    let inputs = Inputs::new((0..players).map(|seat| input(world, seat)));
    world.insert_resource(inputs);
    Ok(())
}

/// Drives ahead of the nearest truck, or back to the start if there is none, in a lane of the seat's own.
pub fn input(world: &World, seat: usize) -> Input {
    let Some(&here) = world.read::<&Position>().find(&Player(seat)).into_iter().next() else {
        return Input::default();
    };
    let trucks = world.read::<(Entity, &Position)>().with::<Truck>();
    let truck = here.nearest(trucks).map_or(Position::default(), |(_, there)| there);
    let lane = [10.0, -10.0, 18.0, -18.0, 26.0, -26.0, 34.0, -34.0][seat % 8];
    Input {
        x: direction(truck.x + 20.0 - here.x),
        y: direction(lane - here.y),
        hold_fire: false,
    }
}

fn direction(gap: f32) -> i8 {
    if gap.abs() < 3.0 { 0 } else { gap.signum() as i8 }
}

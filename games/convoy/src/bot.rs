//! A driver for a seat with nobody at the keys. A bot only reads the world, and acts through its input.

use glam::Vec2;
use rankfile::{Mode, Spatial, math, prelude::*};

use crate::rules::combat::{Side, nearest};
use crate::rules::map::{Map, Tile};
use crate::rules::motion::{Heading, Position};
use crate::rules::rounds::Stage;
use crate::rules::tanks::{Input, Seat, tank_of};
use crate::rules::trucks::{Passenger, Truck};

/// A bot attacks the raiders that are this close.
const SIGHT: f64 = 60.0;
/// It turns back when it is this far from its post.
const LEASH: f32 = 55.0;

/// What a bot in this seat does now. It starts the first round, but asks for no rematch.
pub fn input(world: &World, seat: Seat) -> Input {
    let stage = world.resource::<Mode<Stage>>();
    drive(world, seat).unwrap_or(Input {
        start: stage.is_ok_and(|stage| *stage.get() == Stage::Lobby),
        ..Input::default()
    })
}

/// Attacks the nearest raider, or else fetches a passenger, or else keeps a post beside the trucks.
fn drive(world: &World, seat: Seat) -> Option<Input> {
    let tank = tank_of(world, seat)?;
    let (&here, heading) = (world.get::<Position>(tank)?, world.get::<Heading>(tank)?.0);
    let post = post(world, seat)?;

    let near = world.space::<Position>().within(here.point(), SIGHT);
    let raiders = near.filter(|&thing| world.get(thing) == Some(&Side::Raiders));
    let raider = nearest(
        here.0,
        raiders.filter_map(|raider| Some(world.get::<Position>(raider)?.0)),
    );
    let stranded = world.read::<&Position>().with::<Passenger>().without::<Parent>();
    let passenger = nearest(here.0, stranded.iter().map(|there| there.0));

    let (goal, gap) = match (raider, passenger) {
        (Some(raider), _) if here.0.distance(post) < LEASH => (raider, 25.0),
        (_, Some(passenger)) if passenger.distance(post) < 1.5 * LEASH => (passenger, 0.0),
        _ => (post, 6.0),
    };
    let way = goal - here.0;
    let angle = math::atan2(heading.perp_dot(way), heading.dot(way));
    let must_drive = way.length() > gap;
    let is_blocked = world.resource::<Map>().ok()?.tile(here.0 + heading * 5.0) == Some(Tile::Rock);
    Some(Input {
        drive: (must_drive && angle.abs() < 1.0).into(),
        turn: i8::from(angle > 0.06) - i8::from(angle < -0.06),
        fire: is_blocked || (raider == Some(goal) && angle.abs() < 0.15),
        start: false,
    })
}

fn post(world: &World, Seat(seat): Seat) -> Option<Vec2> {
    let trucks = world.read::<(&Truck, &Position, &Heading)>();
    let (_, first, heading) = trucks.iter().max_by_key(|(truck, ..)| truck.next)?;
    let across = if seat % 2 == 0 { 14.0 } else { -14.0 };
    Some(first.0 + heading.0.rotate(Vec2::new(10.0 - 11.0 * f32::from(seat), across)))
}

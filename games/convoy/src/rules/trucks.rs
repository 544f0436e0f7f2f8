//! The trucks, the passengers who ride in them as their children, and the end of a round.

use rankfile::{Mode, Plugin, Space, Spatial, in_mode, prelude::*};
use serde::{Deserialize, Serialize};

use super::combat::{Combat, Health};
use super::map::Road;
use super::motion::{Engine, Heading, Position, Throttle};
use super::rounds::{Score, Stage};
use super::tanks::Seat;

/// The trucks that set out.
pub const TRUCKS: usize = 5;
/// A tank picks up the passengers who are this close.
const REACH: f64 = 6.0;

/// Drives down the road, and cannot defend itself.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Truck {
    /// The point of the road that it is heading for.
    pub next: usize,
}

/// Rides while it has a `Parent`, and otherwise waits for a tank.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Passenger;

/// The convoy.
pub struct Trucks;

impl Plugin for Trucks {
    const NAME: &str = "trucks";
    const DEPENDENCIES: &[&str] = &[Combat::NAME];

    fn install(&self, world: &mut World) -> Result<(), Error> {
        // Children die with their parent, unless an observer of its death frees them.
        world.on_remove::<Or<(Truck, Seat)>>(|vehicle, _, cx| {
            for passenger in cx.world.children(vehicle).with::<Passenger>() {
                cx.commands.entity(passenger).remove::<Parent>();
            }
        });
        Ok(())
    }

    fn add_systems(&self, world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
        schedule.on_enter(world, Stage::Play, line_up)?;
        schedule.add_in(world, "steer", follow_road.run_if(in_mode(Stage::Play)))?;
        schedule.add_in(world, "fight", pick_up.run_if(in_mode(Stage::Play)))?;
        schedule.add_in(world, "judge", end_round.run_if(in_mode(Stage::Play)))?;
        Ok(())
    }
}

fn line_up(world: &World, road: Res<Road>, commands: &mut Commands) -> Result<(), Error> {
    let truck = world.descriptor("Truck")?;
    for point in (0..TRUCKS).map(|place| 4 * place) {
        let heading = Heading(road.direction(point));
        commands.spawn((truck, Truck { next: point + 1 }, Position(road.0[point]), heading));
    }
    Ok(())
}

/// Each truck keeps its distance from the one ahead.
fn follow_road(trucks: Query<(&mut Truck, &Position, &Engine, &mut Heading, &mut Throttle)>, road: Res<Road>) {
    let mut trucks: Vec<_> = trucks.into_iter().collect();
    trucks.sort_by_key(|(truck, ..)| std::cmp::Reverse(truck.next));
    let mut ahead = None;
    for (truck, here, engine, heading, throttle) in trucks {
        let way = road.0[truck.next] - here.0;
        if way.length() < 6.0 && truck.next + 1 < road.0.len() {
            truck.next += 1;
        }
        heading.turn_towards(way, engine.turn);
        let must_wait = ahead.is_some_and(|there| here.0.distance(there) < 12.0);
        throttle.0 = if must_wait { 0.0 } else { 1.0 };
        ahead = Some(here.0);
    }
}

fn pick_up(
    stranded: Query<(Entity, &Position), (Passenger, Without<Parent>)>,
    tanks: Query<&Health, With<Seat>>,
    space: Space<Position>,
    commands: &mut Commands,
) {
    for (passenger, here) in stranded {
        // A tank that was destroyed in this phase is still here until the phase ends.
        let mut near = space.within(here.point(), REACH);
        if let Some(tank) = near.find(|&tank| tanks.get(tank).is_some_and(|health| health.left > 0)) {
            commands.entity(passenger).insert(Parent(tank));
        }
    }
}

fn end_round(
    trucks: Query<&Truck>,
    riders: Query<&Passenger, With<Parent>>,
    road: Res<Road>,
    mut score: ResMut<Score>,
    mut stage: ResMut<Mode<Stage>>,
) {
    let Some(first) = trucks.iter().map(|truck| truck.next).max() else {
        return stage.set(Stage::Result);
    };
    let depot = road.0.len() - 1;
    score.progress = first as f32 / depot as f32;
    if first == depot {
        score.won = true;
        score.saved = riders.count() as u32;
        stage.set(Stage::Result);
    }
}

//! The escort's tanks, and the input that drives them.

use rankfile::{Plugin, Tick, in_mode, prelude::*};
use rankfile_net::Inputs;
use serde::{Deserialize, Serialize};

use super::combat::{Gun, ReadyAt, Side};
use super::motion::{Engine, Heading, Position, Throttle};
use super::rounds::Stage;
use super::trucks::{Truck, Trucks};
use super::{MAX_TANKS, Setup, TICKS_PER_SECOND};
use crate::bot;

/// How long a seat waits for a new tank.
const WAIT_TICKS: u64 = 8 * TICKS_PER_SECOND;

/// What one player does in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// Back or forward: -1, 0 or 1.
    pub drive: i8,
    /// Left or right: -1, 0 or 1.
    pub turn: i8,
    /// Fires the cannon straight ahead, whenever it is ready.
    pub fire: bool,
    /// Starts a round, from the lobby or the result.
    pub start: bool,
}

/// Who drives this tank.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[component(index)]
pub struct Seat(pub u8);

/// A tank has fired its cannon. The seat is all that a correction is sure to leave alone.
#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Fired(pub Seat);

/// The tick at which each seat that has lost its tank gets another.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Garage(pub [u64; MAX_TANKS as usize]);

/// Each seat's input, from a player or a bot. Every tick fills it before reading it, so it need not be state.
#[derive(Resource, Default)]
#[resource(scratch)]
struct Controls([Input; MAX_TANKS as usize]);

/// Gives each seat a tank, and drives it.
pub struct Tanks;

impl Plugin for Tanks {
    const NAME: &str = "tanks";
    const DEPENDENCIES: &[&str] = &[Trucks::NAME];

    fn install(&self, world: &mut World) -> Result<(), Error> {
        world.insert_resource(Garage::default());
        world.insert_resource(Controls::default());
        Ok(())
    }

    fn add_systems(&self, world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
        schedule.on_enter(world, Stage::Play, |mut garage: ResMut<Garage>| {
            *garage = Garage::default()
        })?;
        schedule.add_in(world, "spawn", deploy.run_if(in_mode(Stage::Play)))?;
        schedule.add_in(world, "steer", read_controls.run_if(in_mode(Stage::Play)))?;
        schedule.add_in(world, "steer", (steer, fire).run_if(in_mode(Stage::Play)))?;
        schedule.add_in(world, "judge", put_off_new_tanks.run_if(in_mode(Stage::Play)))?;
        Ok(())
    }
}

/// The tank of a seat, if it has one.
pub fn tank_of(world: &World, seat: Seat) -> Option<Entity> {
    world.find(&seat).into_iter().next()
}

/// Whether somebody plays in a seat. In a room that changes as players come, go and are cut off.
pub fn is_player(world: &World, Seat(seat): Seat) -> bool {
    let inputs = world.resource::<Inputs<Input>>();
    inputs.is_ok_and(|inputs| usize::from(seat) < inputs.players() && !inputs.has_left(seat.into()))
}

/// The seats that are due a tank.
pub fn escort(world: &World) -> impl Iterator<Item = Seat> {
    let fewest = world.resource::<Setup>().map_or(0, |setup| setup.tanks);
    let seats = (0..MAX_TANKS).map(Seat);
    seats.filter(move |&seat| seat.0 < fewest || is_player(world, seat))
}

/// A new tank starts beside one of the trucks.
fn deploy(world: &World, garage: Res<Garage>, commands: &mut Commands) -> Result<(), Error> {
    for Seat(seat) in escort(world) {
        if world.tick() < garage.0[usize::from(seat)] || tank_of(world, Seat(seat)).is_some() {
            continue;
        }
        let trucks = world.read::<(&Position, &Heading)>().with::<Truck>();
        if let Some((truck, &heading)) = trucks.iter().take(usize::from(seat / 2) + 3).last() {
            let beside = truck.0 + heading.0.perp() * if seat % 2 == 0 { 9.0 } else { -9.0 };
            commands.spawn((world.descriptor("Tank")?, Seat(seat), Position(beside), heading));
        }
    }
    Ok(())
}

fn put_off_new_tanks(seats: Query<&Seat>, mut garage: ResMut<Garage>, tick: Tick) {
    seats.for_each(|seat| garage.0[usize::from(seat.0)] = *tick + WAIT_TICKS);
}

/// Bots take the empty seats, and those of players who are cut off. They run on every machine, and send nothing.
fn read_controls(world: &mut World) -> Result<(), Error> {
    let inputs = world.resource::<Inputs<Input>>()?;
    let controls = std::array::from_fn(|seat| {
        if is_player(world, Seat(seat as u8)) {
            inputs.get(seat)
        } else {
            bot::input(world, Seat(seat as u8))
        }
    });
    world.resource_mut::<Controls>()?.0 = controls;
    Ok(())
}

fn steer(tanks: Query<(&Seat, &Engine, &mut Heading, &mut Throttle)>, controls: Res<Controls>) {
    for (seat, engine, heading, throttle) in tanks {
        let input = controls.0[usize::from(seat.0)];
        heading.turn(engine.turn * f32::from(input.turn.signum()));
        throttle.0 = f32::from(input.drive.signum());
    }
}

fn fire(
    tanks: Query<(&Seat, &Gun, &Position, &Heading, &mut ReadyAt)>,
    controls: Res<Controls>,
    tick: Tick,
    mut fired: EventWriter<Fired>,
    commands: &mut Commands,
) {
    for (&seat, gun, here, heading, ready_at) in tanks {
        if controls.0[usize::from(seat.0)].fire && *tick >= ready_at.0 {
            ready_at.0 = *tick + gun.reload;
            gun.fire(here.0, heading.0, Side::Escort, Some(seat), commands);
            fired.send(Fired(seat));
        }
    }
}

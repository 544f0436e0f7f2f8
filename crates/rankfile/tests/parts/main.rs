//! Programs made of parts: parameters, phases, conditions, nested schedules, modes and plugins.

mod conditions;
mod model;
mod modes;
mod nested;
mod parameters;
mod phases;
mod plugins;

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

type Outcome = Result<(), Error>;

/// What the systems have done, in order.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Log(Vec<String>);

#[derive(Event, Clone, Serialize, Deserialize)]
struct Ping(u32);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Game {
    Lobby,
    Playing,
    Over,
}

fn start() -> (World, Schedule) {
    let mut world = World::new();
    world.insert_resource(Log::default());
    (world, Schedule::new())
}

fn say(word: &str) -> impl Fn(ResMut<Log>) + use<> {
    let word = word.to_owned();
    move |mut log| log.0.push(word.clone())
}

fn hear(pings: EventReader<Ping>, mut log: ResMut<Log>) {
    log.0.extend(pings.iter().map(|ping| ping.0.to_string()));
}

/// Runs one tick, and empties the log.
fn tick(world: &mut World, schedule: &mut Schedule) -> String {
    schedule.run(world).unwrap();
    std::mem::take(&mut world.resource_mut::<Log>().unwrap().0).join(" ")
}

fn message<T>(result: Result<T, Error>) -> String {
    result.err().expect("it should have failed").to_string()
}

//! A game in which every input, order, change and missing flag leaves a trace for good.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rankfile::prelude::*;
use rankfile::{Checksum, Kind, Migrations, Playback, Plugin, Replay, Tick};
use rankfile_net::{Change, Inputs, Turn};
use serde::{Deserialize, Serialize};

/// Neither `Copy` nor of one size.
pub type Input = Vec<u8>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub author: usize,
    pub number: usize,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Digest {
    pub mix: u64,
    pub glitches: u32,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Log {
    /// Seat, author and number.
    pub orders: Vec<(usize, usize, usize)>,
    pub changes: Vec<(usize, Change)>,
}

#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct Ballast(pub String);

/// Sent in every tick, with what its systems saw.
#[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub inputs: Vec<Input>,
    pub missing: Vec<usize>,
}

pub struct Game {
    pub world: World,
    pub schedule: Schedule,
    /// The tick at which this machine miscounts.
    pub glitch_at: Arc<AtomicU64>,
}

/// A held key, the first byte, stays. Presses, the others, do not.
#[allow(clippy::ptr_arg, reason = "a guess takes the input's own type")]
pub fn guess(input: &Input) -> Input {
    input.iter().copied().take(1).collect()
}

fn log(turn: Res<Turn<Order>>, mut log: ResMut<Log>) {
    for change in turn.changes() {
        log.changes.push(change);
    }
    for (seat, order) in turn.orders() {
        log.orders.push((seat, order.author, order.number));
    }
}

fn mix(inputs: Res<Inputs<Input>>, turn: Res<Turn<Order>>, mut digest: ResMut<Digest>) {
    let mut add = |number: usize| digest.mix = digest.mix.wrapping_mul(1_000_003).wrapping_add(number as u64);
    for seat in 0..inputs.players() {
        inputs.get(seat).iter().for_each(|&byte| add(byte.into()));
        add(usize::from(inputs.has_left(seat)) + 2 * usize::from(turn.is_missing(seat)));
    }
    add(turn.orders().count() + turn.changes().count());
}

fn tell(inputs: Res<Inputs<Input>>, turn: Res<Turn<Order>>, commands: &mut Commands) {
    let seats = 0..inputs.players();
    commands.send(Seen {
        inputs: seats.clone().map(|seat| inputs.get(seat)).collect(),
        missing: seats.filter(|&seat| turn.is_missing(seat)).collect(),
    });
}

struct Logging;

impl Plugin for Logging {
    const NAME: &str = "logging";

    fn migrations(&self) -> Migrations {
        Migrations::new().discard(Kind::Resource, "Log")
    }
}

impl Game {
    /// It sends [`Seen`] only if `tells`, since that takes time.
    pub fn new(tells: bool) -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        // A donor's save must count these steps as done.
        schedule.add_plugin(&mut world, Logging).unwrap();
        world.set_migrations(Migrations::new().discard(Kind::Resource, "Digest"));
        world.insert_resource(Digest::default());
        world.insert_resource(Log::default());
        schedule.add(&mut world, log).unwrap();
        schedule.add(&mut world, mix).unwrap();
        if tells {
            schedule.add(&mut world, tell).unwrap();
        }
        let glitch_at = Arc::new(AtomicU64::new(u64::MAX));
        let at = glitch_at.clone();
        let glitch = move |tick: Tick, mut digest: ResMut<Digest>| {
            digest.glitches += u32::from(*tick == at.load(Ordering::Relaxed));
        };
        schedule.add(&mut world, glitch).unwrap();
        Self {
            world,
            schedule,
            glitch_at,
        }
    }

    pub fn log(&self) -> &Log {
        self.world.resource().unwrap()
    }

    /// Plays a replay up to `tick`, checking each tick on the way.
    pub fn play(&mut self, replay: Replay, tick: u64) -> Checksum {
        let mut playback = Playback::new(&mut self.world, replay).unwrap();
        while self.world.tick() < tick {
            assert!(playback.step(&mut self.world, &mut self.schedule).unwrap());
        }
        self.world.checksum()
    }
}

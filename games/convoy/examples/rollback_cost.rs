//! What rollback costs with 5,000 entities on the full map: the time of the worst frame that a session allows, and the
//! memory of its snapshots. Run it with `cargo run --release -p convoy --no-default-features --example rollback_cost`.

use std::alloc::System;
use std::time::Instant;

use convoy::rules::combat::{Health, ReadyAt};
use convoy::rules::map::Map;
use convoy::rules::motion::{Heading, Position};
use convoy::rules::raiders::Follows;
use convoy::rules::tanks::Input;
use convoy::rules::trucks::Truck;
use convoy::rules::{self, Setup};
use glam::Vec2;
use rankfile::prelude::*;
use rankfile_net::Inputs;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const ENTITIES: usize = 5000;
/// The ticks that each frame takes back.
const DEPTH: usize = 8;
const FRAMES: usize = 600;
/// As many as a session holds with its default settings.
const SNAPSHOTS: usize = 43;

fn main() -> Result<(), Error> {
    time()?;
    memory()
}

/// Each frame restores a snapshot, and runs 8 ticks again, each with a snapshot and a checksum. Its new tick is not timed.
fn time() -> Result<(), Error> {
    let (mut world, mut schedule) = crowded_match()?;
    let mut ring: [Snapshot; DEPTH + 1] = Default::default();
    let mut tick = |world: &mut World, ring: &mut [Snapshot; DEPTH + 1]| {
        world.snapshot_into(&mut ring[world.tick() as usize % (DEPTH + 1)]);
        world.checksum();
        schedule.run(world)
    };
    for _ in 0..DEPTH {
        tick(&mut world, &mut ring)?;
    }

    let mut times = Vec::new();
    let mut fewest = world.len();
    for _ in 0..FRAMES {
        let start = Instant::now();
        world.restore(&ring[(world.tick() as usize - DEPTH) % (DEPTH + 1)])?;
        for _ in 0..DEPTH {
            tick(&mut world, &mut ring)?;
        }
        times.push(start.elapsed().as_secs_f64() * 1000.0);
        tick(&mut world, &mut ring)?;
        fewest = fewest.min(world.len());
    }
    times.sort_by(f64::total_cmp);
    let [least, median, high] = [0, 50, 99].map(|percent| times[FRAMES * percent / 100]);
    println!("a rollback of {DEPTH} ticks with checksums, with {fewest} entities or more, on one thread:");
    println!("  least {least:.2} ms, median {median:.2} ms, 99th percentile {high:.2} ms");
    println!("  a quarter of a 60 Hz frame is {:.2} ms", 1000.0 / 60.0 / 4.0);
    Ok(())
}

/// The bytes that the snapshots add to the heap, against those of the world and of the values that its ticks write.
fn memory() -> Result<(), Error> {
    let empty = megabytes();
    let (mut world, mut schedule) = crowded_match()?;
    world.checksum();
    let alone = megabytes() - empty;

    let mut ring = Vec::from_iter((0..SNAPSHOTS).map(|_| Snapshot::default()));
    for tick in 0..4 * SNAPSHOTS {
        world.snapshot_into(&mut ring[tick % SNAPSHOTS]);
        world.checksum();
        schedule.run(&mut world)?;
    }
    let history = megabytes() - empty - alone;

    // Every tick borrows these mutably. The few pages of the map that it writes are not counted.
    let written = bytes::<Position>(&world) + bytes::<Heading>(&world) + bytes::<ReadyAt>(&world);
    let changed = (SNAPSHOTS * written) as f64 / 1e6;
    println!("a history of {SNAPSHOTS} snapshots:");
    println!("  {history:.2} MB, or {:.1} worlds of {alone:.2} MB", history / alone);
    println!(
        "  three worlds and {changed:.2} MB of written values are {:.2} MB",
        3.0 * alone + changed
    );
    Ok(())
}

/// A match between bots, with gangs all over the map that close in on the trucks.
fn crowded_match() -> Result<(World, Schedule), Error> {
    let (mut world, mut schedule) = rules::start(Setup::default())?;
    world.set_threads(1);
    let start = Input {
        start: true,
        ..Input::default()
    };
    world.insert_resource(Inputs::new([start]));
    schedule.run(&mut world)?;
    world.insert_resource(Inputs::<Input>::new([]));
    schedule.run(&mut world)?;

    // The trucks must last to the end, since a lost round stands still.
    for health in world.query::<&mut Health>().with::<Truck>() {
        health.left = u32::MAX;
    }
    let (mut rng, side) = (Rng::new(1), world.resource::<Map>()?.side());
    while world.len() < ENTITIES + 20 {
        let mut anywhere = || Position(Vec2::new(rng.range(5.0..side - 5.0), rng.range(5.0..side - 5.0)));
        let chief = world.spawn((world.descriptor("Chief")?, anywhere()));
        for _ in 0..4 {
            world.spawn((world.descriptor("Raider")?, anywhere(), Follows(chief)));
        }
        // A tick between spawns spreads the turrets' reloads, as in a match.
        if world.len() % 100 < 10 {
            schedule.run(&mut world)?;
        }
    }
    Ok((world, schedule))
}

fn bytes<T: Component>(world: &World) -> usize {
    world.read::<&T>().count() * size_of::<T>()
}

fn megabytes() -> f64 {
    let stats = HEAP.stats();
    (stats.bytes_allocated - stats.bytes_deallocated) as f64 / 1e6
}

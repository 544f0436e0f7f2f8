//! The work of a tick, counted in clones and serialisations.

use std::cell::Cell;

use rankfile::Snapshot;
use rankfile::prelude::*;
use serde::{Deserialize, Serialize, Serializer};

use crate::reader;

thread_local! {
    static WORK: Cell<usize> = const { Cell::new(0) };
}

#[derive(Event, Component, Deserialize)]
#[component(track)]
#[serde(transparent)]
struct Counted(u64);

impl Clone for Counted {
    fn clone(&self) -> Self {
        WORK.set(WORK.get() + 1);
        Self(self.0)
    }
}

impl Serialize for Counted {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        WORK.set(WORK.get() + 1);
        serializer.serialize_u64(self.0)
    }
}

const BACKLOG: u64 = 20_000;
/// What one call may cost: the events of a few ticks, and a part of a chunk or a few blocks.
const LITTLE: usize = 200;

#[track_caller]
fn assert_cheap<R>(call: impl FnOnce() -> R) {
    WORK.set(0);
    call();
    assert!(WORK.get() <= LITTLE, "{} clones and serialisations", WORK.get());
}

fn send(world: &mut World, count: u64) {
    (0..count).for_each(|number| world.send(Counted(number)));
}

/// Takes the first snapshots and the first checksum, which cost the whole state.
fn full_ring(world: &mut World) -> [Snapshot; 8] {
    WORK.set(0);
    world.checksum();
    // Snapshots between which nothing changes would share one copy of the log.
    let ring = [(); 8].map(|()| {
        send(world, 1);
        world.snapshot()
    });
    assert!(WORK.get() >= 2 * BACKLOG as usize);
    ring
}

#[test]
fn ticks_and_rollbacks_do_not_pay_for_the_backlog() -> Result<(), Error> {
    let mut world = World::new();
    let _idle = reader::<Counted>(&mut world, "idle");
    let mut busy = reader::<Counted>(&mut world, "busy");
    send(&mut world, BACKLOG);
    let mut ring = full_ring(&mut world);
    for tick in 0..600 {
        if tick % 7 == 6 {
            assert_cheap(|| world.restore(&ring[(tick - 1 - tick % 5) % 8]).unwrap());
        }
        send(&mut world, 3);
        busy.run(&mut world)?;
        assert_cheap(|| world.snapshot_into(&mut ring[tick % 8]));
        assert_cheap(|| world.checksum());
    }
    Ok(())
}

#[test]
fn futures_of_a_loaded_backlog_share_their_past() -> Result<(), Error> {
    let mut world = World::new();
    let _idle = reader::<Counted>(&mut world, "idle");
    send(&mut world, BACKLOG);
    let save = world.save()?;
    world.load(&save)?;
    let start = world.snapshot();
    let mut futures = full_ring(&mut world);
    for future in &mut futures {
        assert_cheap(|| world.restore(&start).unwrap());
        send(&mut world, 100);
        assert_cheap(|| world.snapshot_into(future));
    }
    for future in [3, 0, 7, 7, 1, 6] {
        assert_cheap(|| world.restore(&futures[future]).unwrap());
        assert_cheap(|| world.checksum());
    }
    Ok(())
}

#[test]
fn ticks_do_not_pay_for_the_changes_that_a_reader_has_yet_to_see() -> Result<(), Error> {
    let (mut world, mut idle) = (World::new(), Schedule::new());
    idle.add(&mut world, (|_: Query<Entity, Changed<Counted>>| {}).named("idle"))?;
    let entities = world.spawn_batch((0..BACKLOG).map(Counted));
    let mut ring = full_ring(&mut world);
    for tick in 0..100 {
        world.insert(entities[tick], Counted(0))?;
        assert_cheap(|| world.snapshot_into(&mut ring[tick % 8]));
        assert_cheap(|| world.checksum());
    }
    Ok(())
}

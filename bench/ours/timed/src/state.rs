//! The state rows.

use crate::components::*;
use crate::frame::Game;
use harness::workload::frame::{FrameWorld, Frames};
use harness::workload::state::{self, HISTORY_TICKS, Quiet, RollbackWorld, TileMap, nudge};
use harness::{Job, Seed};
use rankfile::prelude::*;
use rankfile::{Paged, Save, Writable};
use serde::{Deserialize, Serialize};
use std::slice::from_mut;

fn world_of(seeds: &[Seed]) -> World {
    let mut game = Game::default();
    game.populate(seeds);
    game.0
}

fn nudge_all(world: &mut World) {
    fn column<T: Writable>(world: &mut World, floats: impl Fn(&mut T) -> &mut [f32]) {
        world.query::<&mut T>().for_each(|value| nudge(floats(value)));
    }
    column(world, |Pos(pos)| pos);
    column(world, |Vel(vel)| vel);
    column(world, |Acc(acc)| acc);
    column(world, |Drag(drag)| from_mut(drag));
    column(world, |Health(health)| from_mut(health));
    column(world, |Regen(regen)| from_mut(regen));
    column(world, |Heat(heat)| from_mut(heat));
}

pub fn snapshot(frames: &Frames) -> Job<'_> {
    let restore = |world: &mut World, snapshot: &Snapshot| world.restore(snapshot).unwrap();
    state::snapshot(
        world_of(&frames.seeds),
        Snapshot::default(),
        nudge_all,
        World::snapshot_into,
        restore,
        digest,
    )
}

pub fn checksum(frames: &Frames) -> Job<'_> {
    state::checksum(
        world_of(&frames.seeds),
        nudge_all,
        |world| world.checksum().into(),
        digest,
    )
}

fn nudge_heated(world: &mut World) {
    world
        .query::<&mut Pos>()
        .with::<Heat>()
        .for_each(|pos| nudge(&mut pos.0));
}

/// The world with a snapshot of each tick, or alone.
pub fn history<const KEPT: bool>(quiet: &Quiet) -> Job<'_> {
    let (mut world, mut history) = (world_of(&quiet.seeds), Vec::new());
    world.shrink_to_fit();
    for _ in 0..HISTORY_TICKS {
        nudge_heated(&mut world);
        if KEPT {
            history.push(world.snapshot());
        }
    }
    world.shrink_to_fit();
    Job::held((world, history), |(world, _)| digest(world))
}

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Map(Paged<u16>);

/// With two snapshots in turn, as in the shortest ring.
pub fn tile_map(map: &TileMap) -> Job<'_> {
    let mut world = World::new();
    world.insert_resource(Map(map.tiles.clone().into()));
    map.job(
        (world, <[Snapshot; 2]>::default()),
        |(world, ring), index| {
            world.resource_mut::<Map>().unwrap().0[index] += 1;
            ring.swap(0, 1);
            world.snapshot_into(&mut ring[0]);
            world.checksum().into()
        },
        |(world, _)| world.resource::<Map>().unwrap().0.iter().copied().collect(),
    )
}

/// The full pass is the same calls on the same reused snapshot, after every component was borrowed mutably.
pub fn quiet<const FULL: bool>(quiet: &Quiet) -> Job<'_> {
    let mut game = Game::default();
    let handles = game.populate(&quiet.seeds);
    let picks = Vec::from_iter(quiet.picks.iter().map(|&index| handles[index]));
    state::checksum(
        (game.0, Snapshot::default(), picks),
        |(world, _, picks)| {
            nudge_heated(world);
            for &entity in &*picks {
                nudge(&mut world.get_mut::<Pos>(entity).unwrap().0);
            }
            if FULL {
                world
                    .query::<(&mut Pos, &mut Vel, Option<&mut Heat>)>()
                    .for_each(|_| {});
            }
        },
        |(world, snapshot, _)| {
            world.snapshot_into(snapshot);
            world.checksum().into()
        },
        |(world, ..)| digest(world),
    )
}

impl RollbackWorld for Game {
    type Snapshot = Snapshot;

    fn snapshot(&mut self) -> Snapshot {
        self.0.snapshot()
    }

    fn snapshot_into(&mut self, snapshot: &mut Snapshot) {
        self.0.snapshot_into(snapshot);
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        self.0.restore(snapshot).unwrap();
    }

    fn checksum(&mut self) -> u128 {
        self.0.checksum().into()
    }
}

pub fn rollback(frames: &Frames) -> Job<'_> {
    state::rollback(frames, Game::default())
}

fn registered() -> Game {
    let mut world = World::new();
    let types = [
        World::register::<Pos>,
        World::register::<Vel>,
        World::register::<Acc>,
        World::register::<Drag>,
        World::register::<Health>,
        World::register::<Regen>,
        World::register::<Heat>,
    ];
    types.iter().for_each(|register| register(&mut world).unwrap());
    Game(world)
}

pub fn save(frames: &Frames) -> Job<'_> {
    let load = |game: &mut Game, bytes: &[u8]| game.0.load(&Save::from_bytes(bytes.into()).unwrap()).unwrap();
    state::save(frames, registered, |game| game.0.save().unwrap().into_bytes(), load)
}

//! bones_ecs's side of `rollback-10k`.
//!
//! A snapshot is `World::clone`, as its docs prescribe. It iterates in entity order by itself. It has no checksum,
//! so the values are gathered in that order and hashed in one call.

use bones_ecs::prelude::*;
use harness::workload::frame::{self, FrameWorld, Tick, burn, heal, slow, warm};
use harness::workload::state::{RollbackWorld, rollback};
use harness::{Digest, Seed, Suite, Vec3, rows, step};
use xxhash_rust::xxh3::xxh3_128;

pub fn enter(suite: &mut Suite) {
    suite
        .library("bones_ecs")
        .row(rows::ROLLBACK_10K, |frames| rollback(frames, Game::default()));
}

#[derive(HasSchema, Clone, Default)]
struct Pos(Vec3);
#[derive(HasSchema, Clone, Default)]
struct Vel(Vec3);
#[derive(HasSchema, Clone, Default)]
struct Acc(Vec3);
#[derive(HasSchema, Clone, Default)]
struct Drag(f32);
#[derive(HasSchema, Clone, Default)]
struct Health(f32);
#[derive(HasSchema, Clone, Default)]
struct Regen(f32);
#[derive(HasSchema, Clone, Default)]
struct Heat(f32);
#[derive(HasSchema, Clone, Default)]
struct Burning(f32);

#[derive(Default)]
struct Game {
    world: World,
    bytes: Vec<u8>,
}

fn pass<W: HasSchema, R: HasSchema>(world: &World, apply: impl Fn(&mut W, &R)) {
    let (entities, mut written, read) = (world.resource::<Entities>(), world.component_mut(), world.component());
    entities
        .iter_with((&mut written, &read))
        .for_each(|(_, (written, read))| apply(written, read));
}

/// Visits every value, type by type, in entity order.
fn values(world: &World, mut visit: impl FnMut(&str, &[f32])) {
    world.component::<Pos>().iter().for_each(|pos| visit("pos", &pos.0));
    world.component::<Vel>().iter().for_each(|vel| visit("vel", &vel.0));
    world.component::<Acc>().iter().for_each(|acc| visit("acc", &acc.0));
    world
        .component::<Drag>()
        .iter()
        .for_each(|drag| visit("drag", &[drag.0]));
    world
        .component::<Health>()
        .iter()
        .for_each(|health| visit("health", &[health.0]));
    world
        .component::<Regen>()
        .iter()
        .for_each(|regen| visit("regen", &[regen.0]));
    world
        .component::<Heat>()
        .iter()
        .for_each(|heat| visit("heat", &[heat.0]));
    world
        .component::<Burning>()
        .iter()
        .for_each(|burning| visit("burning", &[burning.0]));
}

impl Game {
    fn put<T: HasSchema>(&self, entity: Entity, wanted: bool, value: T) {
        if wanted {
            self.world.component_mut().insert(entity, value);
        }
    }
}

impl FrameWorld for Game {
    type Handle = Entity;

    fn spawn(&mut self, seed: Seed) -> Entity {
        let entity = self.world.resource_mut::<Entities>().create();
        self.put(entity, true, Pos(seed.pos()));
        self.put(entity, true, Vel(seed.vel()));
        self.put(entity, seed.kind & frame::ACC != 0, Acc(seed.acc()));
        self.put(entity, seed.kind & frame::DRAG != 0, Drag(seed.value));
        self.put(entity, seed.kind & frame::HEALTH != 0, Health(seed.value));
        self.put(entity, seed.kind & frame::REGEN != 0, Regen(seed.value));
        self.put(entity, seed.kind & frame::HEAT != 0, Heat(seed.value));
        entity
    }

    fn change(&mut self, tick: &Tick, handles: &mut [Entity]) {
        for old in &tick.replace {
            self.world.resource_mut::<Entities>().kill(handles[old.index]);
        }
        self.world.maintain();
        for new in &tick.replace {
            handles[new.index] = self.spawn(new.seed);
        }
        let mut burning = self.world.component_mut::<Burning>();
        for &(index, value) in &tick.gain {
            burning.insert(handles[index], Burning(value));
        }
        for &index in &tick.lose {
            burning.remove(handles[index]);
        }
    }

    fn passes(&mut self) {
        pass(&self.world, |Vel(vel), Acc(acc)| step(vel, acc));
        pass(&self.world, |Vel(vel), &Drag(drag)| slow(vel, drag));
        pass(&self.world, |Pos(pos), Vel(vel)| step(pos, vel));
        pass(&self.world, |Heat(heat), Pos(pos)| warm(heat, pos));
        pass(&self.world, |Health(health), &Regen(regen)| heal(health, regen));
        pass(&self.world, |Health(health), &Burning(burning)| burn(health, burning));
    }

    fn digest(&mut self) -> Digest {
        Digest::of(|digest| values(&self.world, |label, value| digest.floats(label, value)))
    }
}

impl RollbackWorld for Game {
    type Snapshot = World;

    fn snapshot(&mut self) -> World {
        self.world.clone()
    }

    fn restore(&mut self, snapshot: &World) {
        self.world = snapshot.clone();
    }

    fn checksum(&mut self) -> u128 {
        let Self { world, bytes } = self;
        bytes.clear();
        for entity in world.resource::<Entities>().iter() {
            bytes.extend_from_slice(
                [entity.index(), entity.generation()]
                    .map(u32::to_le_bytes)
                    .as_flattened(),
            );
        }
        values(world, |_, value| {
            value
                .iter()
                .for_each(|float| bytes.extend_from_slice(&float.to_le_bytes()))
        });
        xxh3_128(bytes)
    }
}

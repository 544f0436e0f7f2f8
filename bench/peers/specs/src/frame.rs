//! The frame's world.

use crate::components::*;
use crate::queries::{Two, pass};
use harness::workload::frame::{self, FrameWorld, OrderedWorld, Tick, burn, heal, slow, warm};
use harness::{Digest, Seed, Vec3, step};
use specs::prelude::*;

type Storages<'w> = (
    Two<'w>,
    WriteStorage<'w, Acc>,
    WriteStorage<'w, Drag>,
    WriteStorage<'w, Health>,
    WriteStorage<'w, Regen>,
    WriteStorage<'w, Heat>,
);

pub struct Game(World);

impl Game {
    pub fn new() -> Self {
        Self(world_of::<(Storages, WriteStorage<Burning>)>())
    }
}

fn build(((pos, vel), acc, drag, health, regen, heat): &mut Storages, entity: Entity, seed: Seed) {
    put(pos, entity, Pos(seed.pos()));
    put(vel, entity, Vel(seed.vel()));
    if seed.kind & frame::ACC != 0 {
        put(acc, entity, Acc(seed.acc()));
    }
    if seed.kind & frame::DRAG != 0 {
        put(drag, entity, Drag(seed.value));
    }
    if seed.kind & frame::HEALTH != 0 {
        put(health, entity, Health(seed.value));
    }
    if seed.kind & frame::REGEN != 0 {
        put(regen, entity, Regen(seed.value));
    }
    if seed.kind & frame::HEAT != 0 {
        put(heat, entity, Heat(seed.value));
    }
}

impl FrameWorld for Game {
    type Handle = Entity;

    fn spawn(&mut self, seed: Seed) -> Entity {
        let entity = self.0.create_entity().build();
        build(&mut self.0.system_data(), entity, seed);
        entity
    }

    fn change(&mut self, tick: &Tick, handles: &mut [Entity]) {
        self.0.delete_entities(&Vec::from_iter(tick.replace.iter().map(|old| handles[old.index]))).unwrap();
        for (new, entity) in tick.replace.iter().zip(self.0.create_iter()) {
            handles[new.index] = entity;
        }
        let (mut storages, mut burning) = self.0.system_data::<(Storages, WriteStorage<Burning>)>();
        for new in &tick.replace {
            build(&mut storages, handles[new.index], new.seed);
        }
        for &(index, value) in &tick.gain {
            put(&mut burning, handles[index], Burning(value));
        }
        for &index in &tick.lose {
            burning.remove(handles[index]);
        }
    }

    fn passes(&mut self) {
        pass::<Vel, Acc>(&self.0, |vel, acc| step(&mut vel.0, &acc.0));
        pass::<Vel, Drag>(&self.0, |vel, drag| slow(&mut vel.0, drag.0));
        pass::<Pos, Vel>(&self.0, |pos, vel| step(&mut pos.0, &vel.0));
        pass::<Heat, Pos>(&self.0, |heat, pos| warm(&mut heat.0, &pos.0));
        pass::<Health, Regen>(&self.0, |health, regen| heal(&mut health.0, regen.0));
        pass::<Health, Burning>(&self.0, |health, burning| burn(&mut health.0, burning.0));
    }

    fn digest(&mut self) -> Digest {
        digest(&mut self.0)
    }
}

impl OrderedWorld for Game {
    /// A join ascends by itself. Joining a bit set yields the slot without a look-up of the generation.
    fn in_order(&mut self, mut visit: impl FnMut(u32, &mut Vec3, &Vec3)) {
        let (mut pos, vel) = self.0.system_data::<Two>();
        (vel.mask(), &mut pos, &vel).join().for_each(|(slot, pos, vel)| visit(slot, &mut pos.0, &vel.0));
    }
}

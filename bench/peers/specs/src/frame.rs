//! The frame's world.

use crate::components::*;
use crate::layout::{Column, Layout};
use crate::queries::Two;
use harness::workload::frame::{self, FrameWorld, OrderedWorld, Tick, burn, heal, slow, warm};
use harness::{Digest, Seed, Vec3, step};
use specs::prelude::*;
use std::marker::PhantomData;

type Storages<'w, L> = (
    Two<'w, L>,
    Column<'w, L, Acc>,
    Column<'w, L, Drag>,
    Column<'w, L, Health>,
    Column<'w, L, Regen>,
    Column<'w, L, Heat>,
);

pub struct Game<L>(World, PhantomData<L>);

impl<L: Layout> Game<L> {
    pub fn new() -> Self {
        Self(world_of::<(Storages<L>, Column<L, Burning>)>(), PhantomData)
    }
}

fn build<L: Layout>(((pos, vel), acc, drag, health, regen, heat): &mut Storages<L>, entity: Entity, seed: Seed) {
    L::put(pos, entity, Pos(seed.pos()));
    L::put(vel, entity, Vel(seed.vel()));
    if seed.kind & frame::ACC != 0 {
        L::put(acc, entity, Acc(seed.acc()));
    }
    if seed.kind & frame::DRAG != 0 {
        L::put(drag, entity, Drag(seed.value));
    }
    if seed.kind & frame::HEALTH != 0 {
        L::put(health, entity, Health(seed.value));
    }
    if seed.kind & frame::REGEN != 0 {
        L::put(regen, entity, Regen(seed.value));
    }
    if seed.kind & frame::HEAT != 0 {
        L::put(heat, entity, Heat(seed.value));
    }
}

impl<L: Layout> FrameWorld for Game<L> {
    type Handle = Entity;

    fn spawn(&mut self, seed: Seed) -> Entity {
        let entity = self.0.create_entity().build();
        build::<L>(&mut self.0.system_data(), entity, seed);
        entity
    }

    fn change(&mut self, tick: &Tick, handles: &mut [Entity]) {
        self.0
            .delete_entities(&Vec::from_iter(tick.replace.iter().map(|old| handles[old.index])))
            .unwrap();
        for (new, entity) in tick.replace.iter().zip(self.0.create_iter()) {
            handles[new.index] = entity;
        }
        let (mut storages, mut burning) = self.0.system_data::<(Storages<L>, Column<L, Burning>)>();
        for new in &tick.replace {
            build::<L>(&mut storages, handles[new.index], new.seed);
        }
        for &(index, value) in &tick.gain {
            L::put(&mut burning, handles[index], Burning(value));
        }
        for &index in &tick.lose {
            burning.remove(handles[index]);
        }
    }

    fn passes(&mut self) {
        L::pass::<Vel, Acc>(&self.0, |vel, acc| step(&mut vel.0, &acc.0));
        L::pass::<Vel, Drag>(&self.0, |vel, drag| slow(&mut vel.0, drag.0));
        L::pass::<Pos, Vel>(&self.0, |pos, vel| step(&mut pos.0, &vel.0));
        L::pass::<Heat, Pos>(&self.0, |heat, pos| warm(&mut heat.0, &pos.0));
        L::pass::<Health, Regen>(&self.0, |health, regen| heal(&mut health.0, regen.0));
        L::pass::<Health, Burning>(&self.0, |health, burning| burn(&mut health.0, burning.0));
    }

    fn digest(&mut self) -> Digest {
        L::digest(&mut self.0)
    }
}

impl<L: Layout> OrderedWorld for Game<L> {
    /// Joins and slices ascend by themselves.
    fn in_order(&mut self, mut visit: impl FnMut(u32, &mut Vec3, &Vec3)) {
        L::pass_with_slot(&self.0, |slot, Pos(pos), Vel(vel)| visit(slot, pos, vel));
    }
}

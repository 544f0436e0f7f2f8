//! The frame's world.

use crate::components::*;
use crate::layout::{Column, Layout};
use crate::queries::Two;
use harness::workload::frame::{self, FrameWorld, OrderedWorld, Tick, burn, heal, slow, warm};
use harness::{Digest, Seed, Vec3, step};
use specs::prelude::*;

pub type Storages<'w, L> = (
    Two<'w, L>,
    Column<'w, L, Acc>,
    Column<'w, L, Drag>,
    Column<'w, L, Health>,
    Column<'w, L, Regen>,
    Column<'w, L, Heat>,
);

pub struct Game<L> {
    world: World,
    layout: L,
}

impl<L: Layout> Game<L> {
    pub fn new(layout: L) -> Self {
        Self {
            world: world_of::<(Storages<L>, Column<L, Burning>)>(),
            layout,
        }
    }
}

pub fn build<L: Layout>(((pos, vel), acc, drag, health, regen, heat): &mut Storages<L>, entity: Entity, seed: Seed) {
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

pub fn passes(layout: impl Layout, world: &World) {
    layout.pass(world, |Vel(vel), Acc(acc)| step(vel, acc));
    layout.pass(world, |Vel(vel), &Drag(drag)| slow(vel, drag));
    layout.pass(world, |Pos(pos), Vel(vel)| step(pos, vel));
    layout.pass(world, |Heat(heat), Pos(pos)| warm(heat, pos));
    layout.pass(world, |Health(health), &Regen(regen)| heal(health, regen));
    layout.pass(world, |Health(health), &Burning(burning)| burn(health, burning));
}

impl<L: Layout> FrameWorld for Game<L> {
    type Handle = Entity;

    fn spawn(&mut self, seed: Seed) -> Entity {
        let entity = self.world.create_entity().build();
        build::<L>(&mut self.world.system_data(), entity, seed);
        entity
    }

    fn change(&mut self, tick: &Tick, handles: &mut [Entity]) {
        self.world
            .delete_entities(&Vec::from_iter(tick.replace.iter().map(|old| handles[old.index])))
            .unwrap();
        for (new, entity) in tick.replace.iter().zip(self.world.create_iter()) {
            handles[new.index] = entity;
        }
        let (mut storages, mut burning) = self.world.system_data::<(Storages<L>, Column<L, Burning>)>();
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
        passes(self.layout, &self.world);
    }

    fn digest(&mut self) -> Digest {
        L::digest(&mut self.world)
    }
}

impl<L: Layout> OrderedWorld for Game<L> {
    /// Joins and slices ascend by themselves.
    fn in_order(&mut self, mut visit: impl FnMut(u32, &mut Vec3, &Vec3)) {
        self.layout
            .pass_with_slot(&self.world, |slot, Pos(pos), Vel(vel)| visit(slot, pos, vel));
    }
}

//! The frame's world.

use crate::components::*;
use crate::walk::{Walk, pass, pass_including};
use harness::workload::frame::{FrameWorld, OrderedWorld, Tick, burn, heal, slow, warm};
use harness::{Digest, Seed, Vec3, step, with_frame_bundle};
use sparsey::{Entity, World};

pub struct Game {
    world: World,
    walk: Walk,
    grouped: bool,
}

impl Game {
    /// Groups that share a type must nest, so not every pass can have one. These serve three, with the most entities.
    pub fn new(grouped: bool, walk: Walk) -> Self {
        let mut builder = World::builder();
        if grouped {
            builder
                .add_group::<(Pos, Vel)>()
                .add_group::<(Pos, Vel, Acc)>()
                .add_group::<(Health, Regen)>();
        }
        builder
            .register::<Pos>()
            .register::<Vel>()
            .register::<Acc>()
            .register::<Drag>();
        builder
            .register::<Health>()
            .register::<Regen>()
            .register::<Heat>()
            .register::<Burning>();
        Self {
            world: builder.build(),
            walk,
            grouped,
        }
    }
}

impl FrameWorld for Game {
    type Handle = Entity;

    fn spawn(&mut self, seed: Seed) -> Entity {
        with_frame_bundle!(seed, |bundle| self.world.create(bundle))
    }

    fn change(&mut self, tick: &Tick, handles: &mut [Entity]) {
        for old in &tick.replace {
            self.world.destroy(handles[old.index]);
        }
        for new in &tick.replace {
            handles[new.index] = self.spawn(new.seed);
        }
        for &(index, value) in &tick.gain {
            self.world.insert(handles[index], (Burning(value),));
        }
        for &index in &tick.lose {
            self.world.delete::<(Burning,)>(handles[index]);
        }
    }

    fn passes(&mut self) {
        let (walk, world) = (self.walk, &self.world);
        if self.grouped {
            // Every entity has `Pos`; naming it lets the query use the nested group.
            pass_including::<_, _, &Pos>(walk, world, |Vel(vel), Acc(acc)| step(vel, acc));
        } else {
            pass(walk, world, |Vel(vel), Acc(acc)| step(vel, acc));
        }
        pass(walk, world, |Vel(vel), &Drag(drag)| slow(vel, drag));
        pass(walk, world, |Pos(pos), Vel(vel)| step(pos, vel));
        pass(walk, world, |Heat(heat), Pos(pos)| warm(heat, pos));
        pass(walk, world, |Health(health), &Regen(regen)| heal(health, regen));
        pass(walk, world, |Health(health), &Burning(burning)| burn(health, burning));
    }

    fn digest(&mut self) -> Digest {
        digest(&mut self.world)
    }
}

impl OrderedWorld for Game {
    /// Sorts positions in the group's slices.
    fn in_order(&mut self, mut visit: impl FnMut(u32, &mut Vec3, &Vec3)) {
        let mut all = self.world.query_all::<(Entity, &mut Pos, &Vel)>();
        let (entities, pos, vel) = all.slice().expect("the storages are grouped");
        let mut rows: Vec<_> = entities.iter().map(|entity| entity.index).zip(0u32..).collect();
        rows.sort_unstable_by_key(|row| row.0);
        rows.into_iter()
            .for_each(|(slot, row)| visit(slot, &mut pos[row as usize].0, &vel[row as usize].0));
    }
}

//! The frame's world.

use crate::components::*;
use crate::queries::pass;
use harness::workload::frame::{FrameWorld, OrderedWorld, Tick, burn, heal, slow, warm};
use harness::{Digest, Seed, Vec3, step, with_frame_bundle};
use sparsey::world::WorldBuilder;
use sparsey::{Entity, World};

pub struct Game(World);

impl Game {
    /// Groups that share a type must nest, so not every pass can have one. These serve three, with the most entities.
    pub fn grouped() -> Self {
        let mut builder = World::builder();
        Self::new(
            builder
                .add_group::<(Pos, Vel)>()
                .add_group::<(Pos, Vel, Acc)>()
                .add_group::<(Health, Regen)>(),
        )
    }

    pub fn ungrouped() -> Self {
        Self::new(&mut World::builder())
    }

    fn new(builder: &mut WorldBuilder) -> Self {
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
        Self(builder.build())
    }
}

impl FrameWorld for Game {
    type Handle = Entity;

    fn spawn(&mut self, seed: Seed) -> Entity {
        with_frame_bundle!(seed, |bundle| self.0.create(bundle))
    }

    fn change(&mut self, tick: &Tick, handles: &mut [Entity]) {
        for old in &tick.replace {
            self.0.destroy(handles[old.index]);
        }
        for new in &tick.replace {
            handles[new.index] = self.spawn(new.seed);
        }
        for &(index, value) in &tick.gain {
            self.0.insert(handles[index], (Burning(value),));
        }
        for &index in &tick.lose {
            self.0.delete::<(Burning,)>(handles[index]);
        }
    }

    fn passes(&mut self) {
        // Every entity has `Pos`; naming it lets the query use the nested group.
        let sliced = self
            .0
            .query_all::<(&mut Vel, &Acc)>()
            .include::<&Pos>()
            .slice()
            .map(|(vel, acc)| {
                vel.iter_mut().zip(acc).for_each(|(vel, acc)| step(&mut vel.0, &acc.0));
            });
        if sliced.is_none() {
            pass(&self.0, |Vel(vel), Acc(acc)| step(vel, acc));
        }
        pass(&self.0, |Vel(vel), &Drag(drag)| slow(vel, drag));
        pass(&self.0, |Pos(pos), Vel(vel)| step(pos, vel));
        pass(&self.0, |Heat(heat), Pos(pos)| warm(heat, pos));
        pass(&self.0, |Health(health), &Regen(regen)| heal(health, regen));
        pass(&self.0, |Health(health), &Burning(burning)| burn(health, burning));
    }

    fn digest(&mut self) -> Digest {
        digest(&mut self.0)
    }
}

impl OrderedWorld for Game {
    /// Sorts positions in the group's slices.
    fn in_order(&mut self, mut visit: impl FnMut(u32, &mut Vec3, &Vec3)) {
        let mut all = self.0.query_all::<(Entity, &mut Pos, &Vel)>();
        let (entities, pos, vel) = all.slice().expect("the storages are grouped");
        let mut rows: Vec<_> = entities.iter().map(|entity| entity.index).zip(0u32..).collect();
        rows.sort_unstable_by_key(|row| row.0);
        rows.into_iter()
            .for_each(|(slot, row)| visit(slot, &mut pos[row as usize].0, &vel[row as usize].0));
    }
}

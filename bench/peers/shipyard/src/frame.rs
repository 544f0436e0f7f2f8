//! The frame's world.

use crate::components::*;
use crate::queries::pass;
use crate::walk::Walk;
use harness::workload::frame::{self, FrameWorld, OrderedWorld, Tick, burn, heal, slow, warm};
use harness::{Digest, Seed, Vec3, step, with_frame_bundle};
use shipyard::{AddComponent, Delete, EntitiesViewMut, EntityId, IntoIter, View, ViewMut, World};

type Views<'v> = (
    ViewMut<'v, Pos>,
    ViewMut<'v, Vel>,
    ViewMut<'v, Acc>,
    ViewMut<'v, Drag>,
    ViewMut<'v, Health>,
    ViewMut<'v, Regen>,
    ViewMut<'v, Heat>,
);

pub struct Game {
    world: World,
    walk: Walk,
}

impl Game {
    pub fn new(walk: Walk) -> Self {
        Self {
            world: World::new(),
            walk,
        }
    }
}

fn build(
    (pos, vel, acc, drag, health, regen, heat): &mut Views,
    entities: &mut EntitiesViewMut,
    seed: Seed,
) -> EntityId {
    let entity = entities.add_entity((pos, vel), (Pos(seed.pos()), Vel(seed.vel())));
    if seed.kind & frame::ACC != 0 {
        acc.add_component_unchecked(entity, Acc(seed.acc()));
    }
    if seed.kind & frame::DRAG != 0 {
        drag.add_component_unchecked(entity, Drag(seed.value));
    }
    if seed.kind & frame::HEALTH != 0 {
        health.add_component_unchecked(entity, Health(seed.value));
    }
    if seed.kind & frame::REGEN != 0 {
        regen.add_component_unchecked(entity, Regen(seed.value));
    }
    if seed.kind & frame::HEAT != 0 {
        heat.add_component_unchecked(entity, Heat(seed.value));
    }
    entity
}

impl FrameWorld for Game {
    type Handle = EntityId;

    fn spawn(&mut self, seed: Seed) -> EntityId {
        with_frame_bundle!(seed, |bundle| self.world.add_entity(bundle))
    }

    fn change(&mut self, tick: &Tick, handles: &mut [EntityId]) {
        // `bulk_strip` visits each storage once, where `delete_entity` would for each entity.
        let old: Vec<_> = tick.replace.iter().map(|old| handles[old.index]).collect();
        self.world.bulk_strip(old.iter().copied());
        let (mut entities, mut views, mut burning) = self
            .world
            .borrow::<(EntitiesViewMut, Views, ViewMut<Burning>)>()
            .unwrap();
        old.iter().for_each(|&entity| _ = entities.delete_unchecked(entity));
        for new in &tick.replace {
            handles[new.index] = build(&mut views, &mut entities, new.seed);
        }
        for &(index, value) in &tick.gain {
            burning.add_component_unchecked(handles[index], Burning(value));
        }
        for &index in &tick.lose {
            burning.delete(handles[index]);
        }
    }

    fn passes(&mut self) {
        pass(self.walk, &self.world, |Vel(vel), Acc(acc)| step(vel, acc));
        pass(self.walk, &self.world, |Vel(vel), &Drag(drag)| slow(vel, drag));
        pass(self.walk, &self.world, |Pos(pos), Vel(vel)| step(pos, vel));
        pass(self.walk, &self.world, |Heat(heat), Pos(pos)| warm(heat, pos));
        pass(self.walk, &self.world, |Health(health), &Regen(regen)| {
            heal(health, regen)
        });
        pass(self.walk, &self.world, |Health(health), &Burning(burning)| {
            burn(health, burning)
        });
    }

    fn digest(&mut self) -> Digest {
        digest(&mut self.world)
    }
}

impl OrderedWorld for Game {
    /// Collects references and sorts them: a storage sorts itself only by its values.
    fn in_order(&mut self, mut visit: impl FnMut(u32, &mut Vec3, &Vec3)) {
        let (mut pos, vel) = self.world.borrow::<(ViewMut<Pos>, View<Vel>)>().unwrap();
        let mut rows = Vec::with_capacity(pos.len());
        (&mut pos, &vel)
            .iter()
            .with_id()
            .for_each(|(entity, (pos, vel))| rows.push((entity.index() as u32, pos, vel)));
        rows.sort_unstable_by_key(|row| row.0);
        rows.into_iter()
            .for_each(|(slot, pos, vel)| visit(slot, &mut pos.0, &vel.0));
    }
}

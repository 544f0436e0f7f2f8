//! The frame's world, with the status in tables or, by the `DontFragment` trait, outside them.

use crate::components::*;
use crate::table::{Fill, Home};
use crate::walk::{Pass, Walk, cached, pass};
use flecs_ecs::prelude::*;
use harness::workload::frame::{self, FrameWorld, OrderedWorld, Tick, burn, heal, slow, warm};
use harness::{Digest, Seed, Vec3, step};
use std::ffi::c_void;

/// The queries come first, because they must be dropped before the world.
pub struct Game {
    accelerate: Pass<Vel, Acc>,
    slow: Pass<Vel, Drag>,
    advance: Pass<Pos, Vel>,
    warm: Pass<Heat, Pos>,
    heal: Pass<Health, Regen>,
    burn: Pass<Health, Burning>,
    sorted: Option<Pass<Pos, Vel>>,
    sparse: bool,
    walk: Walk,
    /// The table of each kind.
    homes: Vec<Home>,
    world: World,
}

impl Game {
    pub fn new(sparse: bool, walk: Walk) -> Self {
        let world = World::new();
        if sparse {
            world.component::<Burning>().add_trait::<flecs::DontFragment>();
        }
        let optional = [
            (frame::ACC, id_of::<Acc>(&world)),
            (frame::DRAG, id_of::<Drag>(&world)),
            (frame::HEALTH, id_of::<Health>(&world)),
            (frame::REGEN, id_of::<Regen>(&world)),
            (frame::HEAT, id_of::<Heat>(&world)),
        ];
        let home = |kind: usize| {
            let held = optional.iter().filter(|(bit, _)| kind & bit != 0).map(|&(_, id)| id);
            Home::new(&world, held.chain([id_of::<Pos>(&world), id_of::<Vel>(&world)]))
        };
        Self {
            accelerate: cached(&world),
            slow: cached(&world),
            advance: cached(&world),
            warm: cached(&world),
            heal: cached(&world),
            burn: cached(&world),
            sorted: None,
            sparse,
            walk,
            homes: (0..frame::KINDS).map(home).collect(),
            world,
        }
    }

    /// With a query ordered by entity alone, which flecs sorts again only after a structural change.
    pub fn with_sorted_query() -> Self {
        let mut game = Self::new(false, Walk::Each);
        let by_slot = |a: Entity, _: *const c_void, b: Entity, _: *const c_void| (*a as u32).cmp(&(*b as u32)) as i32;
        game.sorted = Some(
            game.world
                .query::<(&mut Pos, &Vel)>()
                .order_by_id(0u64, by_slot)
                .build(),
        );
        game
    }
}

impl FrameWorld for Game {
    type Handle = Entity;

    fn spawn(&mut self, seed: Seed) -> Entity {
        let entity = self.homes[seed.kind]
            .spawn()
            .fill(Pos(seed.pos()))
            .fill(Vel(seed.vel()));
        if seed.kind & frame::ACC != 0 {
            entity.fill(Acc(seed.acc()));
        }
        if seed.kind & frame::DRAG != 0 {
            entity.fill(Drag(seed.value));
        }
        if seed.kind & frame::HEALTH != 0 {
            entity.fill(Health(seed.value));
        }
        if seed.kind & frame::REGEN != 0 {
            entity.fill(Regen(seed.value));
        }
        if seed.kind & frame::HEAT != 0 {
            entity.fill(Heat(seed.value));
        }
        entity.id()
    }

    fn change(&mut self, tick: &Tick, handles: &mut [Entity]) {
        for old in &tick.replace {
            self.world.entity_from_id(handles[old.index]).destruct();
        }
        for new in &tick.replace {
            handles[new.index] = self.spawn(new.seed);
        }
        for &(index, value) in &tick.gain {
            self.world.entity_from_id(handles[index]).set(Burning(value));
        }
        let burning = id_of::<Burning>(&self.world);
        for &index in &tick.lose {
            self.world.entity_from_id(handles[index]).remove(burning);
        }
    }

    fn passes(&mut self) {
        pass(self.walk, &self.accelerate, |vel, acc| step(&mut vel.0, &acc.0));
        pass(self.walk, &self.slow, |vel, drag| slow(&mut vel.0, drag.0));
        pass(self.walk, &self.advance, |pos, vel| step(&mut pos.0, &vel.0));
        pass(self.walk, &self.warm, |heat, pos| warm(&mut heat.0, &pos.0));
        pass(self.walk, &self.heal, |health, regen| heal(&mut health.0, regen.0));
        // A component outside the tables has no slices.
        let walk = if self.sparse { Walk::Each } else { self.walk };
        pass(walk, &self.burn, |health, burning| burn(&mut health.0, burning.0));
    }

    fn digest(&mut self) -> Digest {
        digest(&mut self.world)
    }
}

impl OrderedWorld for Game {
    /// The ordered query if there is one; otherwise collects pointers and sorts them.
    fn in_order(&mut self, mut visit: impl FnMut(u32, &mut Vec3, &Vec3)) {
        if let Some(sorted) = &self.sorted {
            return sorted.each_entity(|entity, (pos, vel)| visit(*entity.id() as u32, &mut pos.0, &vel.0));
        }
        let mut rows = Vec::new();
        self.advance
            .each_entity(|entity, (pos, vel)| rows.push((*entity.id() as u32, &raw mut pos.0, &raw const vel.0)));
        rows.sort_unstable_by_key(|row| row.0);
        for (slot, pos, vel) in rows {
            // SAFETY: no table has changed since the pointers were taken, and each entity is listed once.
            unsafe { visit(slot, &mut *pos, &*vel) };
        }
    }
}

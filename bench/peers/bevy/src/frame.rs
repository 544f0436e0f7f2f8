//! The frame's world, with the status in tables or in a sparse set.

use crate::components::*;
use crate::walk::{Walk, pass};
use bevy_ecs::prelude::*;
use harness::workload::frame::{FrameWorld, OrderedWorld, Tick, burn, heal, slow, warm};
use harness::{Digest, Seed, Vec3, step, with_frame_bundle};

type Burning<const SPARSE: bool> = Toggled<f32, SPARSE>;
type Pass<W, R> = QueryState<(&'static mut W, &'static R)>;

pub struct Game<const SPARSE: bool> {
    accelerate: Pass<Vel, Acc>,
    slow: Pass<Vel, Drag>,
    advance: Pass<Pos, Vel>,
    warm: Pass<Heat, Pos>,
    heal: Pass<Health, Regen>,
    burn: Pass<Health, Burning<SPARSE>>,
    all: QueryState<(Entity, &'static mut Pos, &'static Vel)>,
    walk: Walk,
    sorts_itself: bool,
    world: World,
}

impl<const SPARSE: bool> Game<SPARSE> {
    pub fn new(walk: Walk) -> Self {
        let mut world = World::new();
        Self {
            accelerate: world.query(),
            slow: world.query(),
            advance: world.query(),
            warm: world.query(),
            heal: world.query(),
            burn: world.query(),
            all: world.query(),
            walk,
            sorts_itself: false,
            world,
        }
    }

    /// With an ordered pass that leaves the sorting to the query.
    pub fn with_sorted_query() -> Self {
        Self {
            sorts_itself: true,
            ..Self::new(Walk::ForEach)
        }
    }
}

impl<const SPARSE: bool> FrameWorld for Game<SPARSE> {
    type Handle = Entity;

    fn spawn(&mut self, seed: Seed) -> Entity {
        with_frame_bundle!(seed, |bundle| self.world.spawn(bundle).id())
    }

    fn change(&mut self, tick: &Tick, handles: &mut [Entity]) {
        for old in &tick.replace {
            self.world.despawn(handles[old.index]);
        }
        for new in &tick.replace {
            handles[new.index] = self.spawn(new.seed);
        }
        for &(index, value) in &tick.gain {
            self.world
                .entity_mut(handles[index])
                .insert(Toggled::<_, SPARSE>(value));
        }
        for &index in &tick.lose {
            self.world.entity_mut(handles[index]).remove::<Burning<SPARSE>>();
        }
        self.world.clear_trackers();
    }

    fn passes(&mut self) {
        let (walk, world) = (self.walk, &mut self.world);
        pass(walk, self.accelerate.query_mut(&mut *world), |vel, acc| {
            step(&mut vel.0, &acc.0)
        });
        pass(walk, self.slow.query_mut(&mut *world), |vel, drag| {
            slow(&mut vel.0, drag.0)
        });
        pass(walk, self.advance.query_mut(&mut *world), |pos, vel| {
            step(&mut pos.0, &vel.0)
        });
        pass(walk, self.warm.query_mut(&mut *world), |heat, pos| {
            warm(&mut heat.0, &pos.0)
        });
        pass(walk, self.heal.query_mut(&mut *world), |health, regen| {
            heal(&mut health.0, regen.0)
        });
        // A sparse set has no slices.
        let walk = if SPARSE && walk == Walk::Slices {
            Walk::ForEach
        } else {
            walk
        };
        pass(walk, self.burn.query_mut(world), |health, status| {
            burn(&mut health.0, status.0)
        });
    }

    fn digest(&mut self) -> Digest {
        let mut digest = digest(&mut self.world);
        each(&mut self.world, |status: &Burning<SPARSE>| {
            digest.floats("burning", &[status.0])
        });
        digest
    }
}

impl<const SPARSE: bool> OrderedWorld for Game<SPARSE> {
    /// `QueryIter`'s own sort, which looks each entity up again, or references that are collected and sorted.
    fn in_order(&mut self, mut visit: impl FnMut(u32, &mut Vec3, &Vec3)) {
        if self.sorts_itself {
            let all = self.all.iter_mut(&mut self.world);
            for (entity, mut pos, vel) in all.sort_unstable_by_key::<Entity, _>(|entity| entity.index_u32()) {
                visit(entity.index_u32(), &mut pos.bypass_change_detection().0, &vel.0);
            }
            return;
        }
        let all = self
            .all
            .contiguous_iter_mut(&mut self.world)
            .expect("both components lie in tables");
        let mut rows = Vec::new();
        for (entities, pos, vel) in all {
            let (pos, _) = bevy_ecs::change_detection::ContiguousMut::bypass_change_detection_split(pos);
            rows.extend(
                entities
                    .iter()
                    .zip(pos)
                    .zip(vel)
                    .map(|((entity, pos), vel)| (entity.index_u32(), pos, vel)),
            );
        }
        rows.sort_unstable_by_key(|row| row.0);
        rows.into_iter()
            .for_each(|(slot, pos, vel)| visit(slot, &mut pos.0, &vel.0));
    }
}

//! The frame's world.

use crate::components::*;
use crate::walk::{Pass, Walk};
use harness::workload::frame::{FrameWorld, OrderedWorld, Tick, burn, heal, slow, warm};
use harness::{Digest, Seed, Vec3, step, with_frame_bundle};
use hecs::{Entity, World};

pub struct Game {
    pub world: World,
    /// A buffer for the checksum.
    pub handle_bytes: Vec<[u8; 8]>,
    accelerate: Pass<Vel, Acc>,
    slow: Pass<Vel, Drag>,
    advance: Pass<Pos, Vel>,
    warm: Pass<Heat, Pos>,
    heal: Pass<Health, Regen>,
    burn: Pass<Health, Burning>,
}

impl Game {
    pub fn new(walk: Walk) -> Self {
        Self {
            world: World::new(),
            handle_bytes: Vec::new(),
            accelerate: Pass::new(walk),
            slow: Pass::new(walk),
            advance: Pass::new(walk),
            warm: Pass::new(walk),
            heal: Pass::new(walk),
            burn: Pass::new(walk),
        }
    }
}

/// For the rows that run none of its passes.
impl Default for Game {
    fn default() -> Self {
        Self::new(Walk::ForEach)
    }
}

impl FrameWorld for Game {
    type Handle = Entity;

    fn spawn(&mut self, seed: Seed) -> Entity {
        with_frame_bundle!(seed, |bundle| self.world.spawn(bundle))
    }

    fn change(&mut self, tick: &Tick, handles: &mut [Entity]) {
        for old in &tick.replace {
            self.world.despawn(handles[old.index]).unwrap();
        }
        for new in &tick.replace {
            handles[new.index] = self.spawn(new.seed);
        }
        for &(index, value) in &tick.gain {
            self.world.insert_one(handles[index], Burning(value)).unwrap();
        }
        for &index in &tick.lose {
            self.world.remove_one::<Burning>(handles[index]).unwrap();
        }
    }

    fn passes(&mut self) {
        let world = &mut self.world;
        self.accelerate.run(world, |Vel(vel), Acc(acc)| step(vel, acc));
        self.slow.run(world, |Vel(vel), &Drag(drag)| slow(vel, drag));
        self.advance.run(world, |Pos(pos), Vel(vel)| step(pos, vel));
        self.warm.run(world, |Heat(heat), Pos(pos)| warm(heat, pos));
        self.heal
            .run(world, |Health(health), &Regen(regen)| heal(health, regen));
        self.burn
            .run(world, |Health(health), &Burning(burning)| burn(health, burning));
    }

    fn digest(&mut self) -> Digest {
        digest(&mut self.world)
    }
}

impl OrderedWorld for Game {
    /// Collects references and sorts them.
    fn in_order(&mut self, mut visit: impl FnMut(u32, &mut Vec3, &Vec3)) {
        let mut rows = Vec::with_capacity(self.world.len() as usize);
        let all = self.world.query_mut::<(Entity, &mut Pos, &Vel)>();
        all.into_iter()
            .for_each(|(entity, pos, vel)| rows.push((entity.id(), pos, vel)));
        rows.sort_unstable_by_key(|row| row.0);
        rows.into_iter()
            .for_each(|(slot, pos, vel)| visit(slot, &mut pos.0, &vel.0));
    }
}

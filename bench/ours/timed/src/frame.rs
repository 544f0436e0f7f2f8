//! The frame's world.

use crate::components::*;
use crate::queries::pass;
use harness::workload::frame::{FrameWorld, OrderedWorld, Tick, burn, heal, slow, warm};
use harness::{Digest, Seed, Vec3, step, with_frame_bundle};
use rankfile::prelude::*;

#[derive(Default)]
pub struct Game(pub World);

impl FrameWorld for Game {
    type Handle = Entity;

    fn spawn(&mut self, seed: Seed) -> Entity {
        with_frame_bundle!(seed, |bundle| self.0.spawn(bundle))
    }

    fn change(&mut self, tick: &Tick, handles: &mut [Entity]) {
        self.0
            .despawn_batch(&Vec::from_iter(tick.replace.iter().map(|old| handles[old.index])))
            .unwrap();
        for new in &tick.replace {
            handles[new.index] = self.spawn(new.seed);
        }
        for &(index, value) in &tick.gain {
            self.0.insert(handles[index], Burning(value)).unwrap();
        }
        for &index in &tick.lose {
            self.0.remove::<Burning>(handles[index]).unwrap();
        }
    }

    fn passes(&mut self) {
        pass(&mut self.0, |Vel(vel), Acc(acc)| step(vel, acc));
        pass(&mut self.0, |Vel(vel), &Drag(drag)| slow(vel, drag));
        pass(&mut self.0, |Pos(pos), Vel(vel)| step(pos, vel));
        pass(&mut self.0, |Heat(heat), Pos(pos)| warm(heat, pos));
        pass(&mut self.0, |Health(health), &Regen(regen)| heal(health, regen));
        pass(&mut self.0, |Health(health), &Burning(burning)| burn(health, burning));
    }

    fn digest(&mut self) -> Digest {
        digest(&mut self.0)
    }
}

impl OrderedWorld for Game {
    /// Every query ascends.
    fn in_order(&mut self, mut visit: impl FnMut(u32, &mut Vec3, &Vec3)) {
        let all = self.0.query::<(Entity, &mut Pos, &Vel)>();
        all.for_each(|(entity, pos, vel)| visit(entity.slot(), &mut pos.0, &vel.0));
    }
}

//! The component types, and the digest of a world's values.

use harness::{Digest, Seed, Vec3};
use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

macro_rules! components {
    ($($name:ident($value:ty);)*) => {$(
        #[derive(Component, Clone, Copy, Serialize, Deserialize)]
        pub struct $name(pub $value);
    )*};
}

components! {
    Pos(Vec3);
    Vel(Vec3);
    Acc(Vec3);
    Drag(f32);
    Health(f32);
    Regen(f32);
    Heat(f32);
    Burning(f32);
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Tag<const N: usize>;

#[inline]
pub fn two(seed: &Seed) -> (Pos, Vel) {
    (Pos(seed.pos()), Vel(seed.vel()))
}

pub fn each<T: Component>(world: &World, mut visit: impl FnMut(&T)) {
    for value in world.read::<&T>() {
        visit(value);
    }
}

pub fn digest(world: &mut World) -> Digest {
    Digest::of(|digest| {
        each(world, |Pos(pos)| digest.floats("pos", pos));
        each(world, |Vel(vel)| digest.floats("vel", vel));
        each(world, |Acc(acc)| digest.floats("acc", acc));
        each(world, |&Drag(drag)| digest.floats("drag", &[drag]));
        each(world, |&Health(health)| digest.floats("health", &[health]));
        each(world, |&Regen(regen)| digest.floats("regen", &[regen]));
        each(world, |&Heat(heat)| digest.floats("heat", &[heat]));
        each(world, |&Burning(burning)| digest.floats("burning", &[burning]));
    })
}

//! The component types, and the digest of a world's values.

use harness::{Digest, Vec3};
use sparsey::World;
use sparsey::component::Component;

#[derive(Clone, Copy)]
pub struct Pos(pub Vec3);
#[derive(Clone, Copy)]
pub struct Vel(pub Vec3);
#[derive(Clone, Copy)]
pub struct Acc(pub Vec3);
#[derive(Clone, Copy)]
pub struct Drag(pub f32);
#[derive(Clone, Copy)]
pub struct Health(pub f32);
#[derive(Clone, Copy)]
pub struct Regen(pub f32);
#[derive(Clone, Copy)]
pub struct Heat(pub f32);
#[derive(Clone, Copy)]
pub struct Burning(pub f32);
pub struct Tag<const N: usize>;

pub fn each<T: Component>(world: &World, visit: impl FnMut(&T)) {
    if world.is_registered::<T>() {
        world.borrow::<T>().as_slice().iter().for_each(visit);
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

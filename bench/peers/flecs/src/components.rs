//! The component types, and the digest of a world's values.

use flecs_ecs::prelude::*;
use harness::{Digest, Vec3};

#[derive(Component, Clone, Copy)]
pub struct Pos(pub Vec3);
#[derive(Component, Clone, Copy)]
pub struct Vel(pub Vec3);
#[derive(Component, Clone, Copy)]
pub struct Acc(pub Vec3);
#[derive(Component, Clone, Copy)]
pub struct Drag(pub f32);
#[derive(Component, Clone, Copy)]
pub struct Health(pub f32);
#[derive(Component, Clone, Copy)]
pub struct Regen(pub f32);
#[derive(Component, Clone, Copy)]
pub struct Heat(pub f32);
#[derive(Component, Clone, Copy)]
pub struct Burning(pub f32);

/// What all components with a value are.
pub trait Data: ComponentId<UnderlyingType = Self> + DataComponent + ComponentOrPairId<CastType = Self> {}
impl<T: ComponentId<UnderlyingType = T> + DataComponent + ComponentOrPairId<CastType = T>> Data for T {}

pub fn id_of<T: ComponentId>(world: &World) -> u64 {
    *world.component_id::<T>()
}

/// A tag made at run time. Its id is from the low range, for which flecs looks up table edges in an array.
pub fn new_tag(world: &World) -> u64 {
    // SAFETY: the pointer is to a live world.
    unsafe { flecs_ecs::sys::ecs_new_low_id(world.ptr_mut()) }
}

pub fn each<T: Data>(world: &World, mut visit: impl FnMut(&T)) {
    world.new_query::<&T>().each(|value| visit(value));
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

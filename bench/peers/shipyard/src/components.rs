//! The component types, and the digest of a world's values.

use harness::{Digest, Vec3};
use shipyard::{Component, View, World, track::Untracked};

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
#[derive(Component)]
pub struct Tag<const N: usize>;

/// What all components here are.
pub trait Plain: Component<Tracking = Untracked> {}
impl<T: Component<Tracking = Untracked>> Plain for T {}

pub fn each<T: Plain>(world: &World, visit: impl FnMut(&T)) {
    world.borrow::<View<T>>().unwrap().as_slice().iter().for_each(visit);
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

//! The component types, and the digest of a world's values.

use harness::{Digest, Vec3};
use specs::prelude::*;
use specs::storage::MaskedStorage;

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
#[derive(Default)]
pub struct Tag<const N: usize>;

macro_rules! in_vec_storage {
    ($($type:ty),*) => {
        $(impl Component for $type {
            type Storage = VecStorage<Self>;
        })*
    };
}
pub(crate) use in_vec_storage;

in_vec_storage!(Pos, Vel, Acc, Drag, Health, Regen, Heat, Burning);

impl<const N: usize> Component for Tag<N> {
    type Storage = NullStorage<Self>;
}

/// A world with the storages that `S` names.
pub fn world_of<S: SystemData<'static>>() -> World {
    let mut world = World::new();
    S::setup(&mut world);
    world
}

pub fn put<T: Component>(storage: &mut WriteStorage<T>, entity: Entity, value: T) {
    storage.insert(entity, value).expect("the entity lives");
}

pub fn each<T: Component>(world: &World, visit: impl FnMut(&T)) {
    if world.has_value::<MaskedStorage<T>>() {
        world.read_storage::<T>().join().for_each(visit);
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

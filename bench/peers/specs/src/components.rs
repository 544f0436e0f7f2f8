//! The component types, and the digest of a world's values.

use crate::layout::{Joined, Layout};
use bytemuck::{Pod, Zeroable};
use harness::{Digest, Vec3};
use specs::prelude::*;
use specs::storage::MaskedStorage;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Pos(pub Vec3);
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Vel(pub Vec3);
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Acc(pub Vec3);
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Drag(pub f32);
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Health(pub f32);
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Regen(pub f32);
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Heat(pub f32);
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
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
    Joined::digest(world)
}

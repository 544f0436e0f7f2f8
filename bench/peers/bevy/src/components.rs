//! The component types, and the digest of a world's values.

use bevy_ecs::component::{Mutable, StorageType};
use bevy_ecs::prelude::*;
use harness::{Digest, Vec3};

#[derive(Component, Clone)]
pub struct Pos(pub Vec3);
#[derive(Component, Clone)]
pub struct Vel(pub Vec3);
#[derive(Component, Clone)]
pub struct Acc(pub Vec3);
#[derive(Component)]
pub struct Drag(pub f32);
#[derive(Component, Clone)]
pub struct Health(pub f32);
#[derive(Component)]
pub struct Regen(pub f32);
#[derive(Component)]
pub struct Heat(pub f32);
#[derive(Component)]
pub struct Tag<const N: usize>;

/// A component that comes and goes, stored in tables or in a sparse set.
pub struct Toggled<T, const SPARSE: bool>(pub T);

impl<T: Send + Sync + 'static, const SPARSE: bool> Component for Toggled<T, SPARSE> {
    const STORAGE_TYPE: StorageType = if SPARSE {
        StorageType::SparseSet
    } else {
        StorageType::Table
    };
    type Mutability = Mutable;
}

pub fn each<T: Component>(world: &mut World, visit: impl FnMut(&T)) {
    world.query::<&T>().iter(world).for_each(visit);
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
    })
}

//! The ways to store components and pass over them: a join, or whole slices.

use crate::components::*;
use crate::walk::{Walk, walk};
use bytemuck::{Pod, Zeroable};
use harness::Digest;
use specs::prelude::*;
use std::borrow::Borrow;

/// What all components with a value are.
pub trait Value: Component<Storage = VecStorage<Self>> + Default + Pod + Send + Sync {}
impl<T: Component<Storage = VecStorage<T>> + Default + Pod + Send + Sync> Value for T {}

pub trait Layout: Copy + 'static {
    /// The component that holds a `T`.
    type Of<T: Value>: Component + From<T> + Borrow<T>;

    /// Visits at least the entities that have both, by ascending slot.
    fn pass<W: Value, R: Value>(self, world: &World, apply: impl Fn(&mut W, &R));

    /// The same, with the slot.
    fn pass_with_slot<W: Value, R: Value>(self, world: &World, visit: impl FnMut(u32, &mut W, &R));

    fn put<T: Value>(storage: &mut Column<Self, T>, entity: Entity, value: T) {
        put(storage, entity, value.into());
    }

    fn each<T: Value>(world: &World, mut visit: impl FnMut(&T)) {
        each(world, |held: &Self::Of<T>| visit(held.borrow()));
    }

    fn digest(world: &mut World) -> Digest {
        Digest::of(|digest| {
            Self::each(world, |Pos(pos)| digest.floats("pos", pos));
            Self::each(world, |Vel(vel)| digest.floats("vel", vel));
            Self::each(world, |Acc(acc)| digest.floats("acc", acc));
            Self::each(world, |&Drag(drag)| digest.floats("drag", &[drag]));
            Self::each(world, |&Health(health)| digest.floats("health", &[health]));
            Self::each(world, |&Regen(regen)| digest.floats("regen", &[regen]));
            Self::each(world, |&Heat(heat)| digest.floats("heat", &[heat]));
            Self::each(world, |&Burning(burning)| digest.floats("burning", &[burning]));
        })
    }
}

pub type Column<'w, L, T> = WriteStorage<'w, <L as Layout>::Of<T>>;

/// `VecStorage` and a join.
#[derive(Clone, Copy)]
pub struct Joined(pub Walk);

impl Layout for Joined {
    type Of<T: Value> = T;

    #[inline]
    fn pass<W: Value, R: Value>(self, world: &World, apply: impl Fn(&mut W, &R)) {
        let (mut written, read) = (world.write_storage::<W>(), world.read_storage::<R>());
        walk!(self.0, (&mut written, &read), |(written, read)| apply(written, read));
    }

    /// Joining a bit set yields the slot without a look-up of the generation.
    #[inline]
    fn pass_with_slot<W: Value, R: Value>(self, world: &World, mut visit: impl FnMut(u32, &mut W, &R)) {
        let (mut written, read) = (world.write_storage::<W>(), world.read_storage::<R>());
        walk!(self.0, (read.mask(), &mut written, &read), |(slot, written, read)| {
            visit(slot, written, read)
        });
    }
}

/// `DefaultVecStorage` as slices, with no look at the masks, as specs's `slices` example teaches.
///
/// This suits only passes in which reading a zero changes nothing, since an absent component reads as one.
/// What is written to an absent component stays hidden by the mask, until an insert overwrites it.
#[derive(Clone, Copy)]
pub struct Sliced;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Filled<T>(pub T);

impl<T: Value> Component for Filled<T> {
    type Storage = DefaultVecStorage<Self>;
}

impl<T> From<T> for Filled<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl<T> Borrow<T> for Filled<T> {
    fn borrow(&self) -> &T {
        &self.0
    }
}

impl Layout for Sliced {
    type Of<T: Value> = Filled<T>;

    #[inline]
    fn pass<W: Value, R: Value>(self, world: &World, apply: impl Fn(&mut W, &R)) {
        self.pass_with_slot(world, |_, written, read| apply(written, read));
    }

    #[inline]
    fn pass_with_slot<W: Value, R: Value>(self, world: &World, mut visit: impl FnMut(u32, &mut W, &R)) {
        let (mut written, read) = (world.write_storage::<Filled<W>>(), world.read_storage::<Filled<R>>());
        let slots = written.as_mut_slice().iter_mut().zip(read.as_slice()).enumerate();
        slots.for_each(|(slot, (written, read))| visit(slot as u32, &mut written.0, &read.0));
    }
}

/// `DefaultVecStorage` and a join, for a world that needs the slices only to copy them.
#[derive(Clone, Copy)]
pub struct FilledJoined(pub Walk);

impl Layout for FilledJoined {
    type Of<T: Value> = Filled<T>;

    #[inline]
    fn pass<W: Value, R: Value>(self, world: &World, apply: impl Fn(&mut W, &R)) {
        let (mut written, read) = (world.write_storage::<Filled<W>>(), world.read_storage::<Filled<R>>());
        walk!(self.0, (&mut written, &read), |(written, read)| apply(
            &mut written.0,
            &read.0
        ));
    }

    #[inline]
    fn pass_with_slot<W: Value, R: Value>(self, world: &World, mut visit: impl FnMut(u32, &mut W, &R)) {
        let (mut written, read) = (world.write_storage::<Filled<W>>(), world.read_storage::<Filled<R>>());
        walk!(self.0, (read.mask(), &mut written, &read), |(slot, written, read)| {
            visit(slot, &mut written.0, &read.0)
        });
    }
}

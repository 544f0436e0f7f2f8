//! The component types, and the digest of a world's values.

use bytemuck::{Pod, Zeroable};
use harness::{Digest, Vec3};
use hecs::{Component, World};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Pos(pub Vec3);
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Vel(pub Vec3);
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Acc(pub Vec3);
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Drag(pub f32);
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Health(pub f32);
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Regen(pub f32);
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Heat(pub f32);
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Burning(pub f32);
pub struct Tag<const N: usize>;

/// Evaluates the body for each of the frame's types, under the given name, with a number that identifies it.
macro_rules! for_each_type {
    (|$type:ident, $id:ident| $body:expr) => {
        for_each_type!(@ $type, $id, $body, 0 Pos 1 Vel 2 Acc 3 Drag 4 Health 5 Regen 6 Heat 7 Burning)
    };
    (@ $type:ident, $id:ident, $body:expr, $($number:literal $name:ident)*) => {{
        $({
            type $type = $crate::components::$name;
            let $id: u8 = $number;
            $body;
        })*
    }};
}
pub(crate) use for_each_type;

pub fn each<T: Component>(world: &mut World, visit: impl FnMut(&T)) {
    world.query_mut::<&T>().into_iter().for_each(visit);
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

//! The children that descriptors have named.

use rankfile::{Entity, World};
use rhai::{Dynamic, Module};

use crate::{call, meter};

/// Goes a step at a time, since each looks through one entity's children and is charged for those.
fn child(world: &World, parent: Entity, path: &str) -> Option<Entity> {
    path.split('/').try_fold(parent, |parent, name| {
        meter::spend(1 + world.children(parent).include_disabled().count() as u64 / 16);
        world.child(parent, name)
    })
}

pub(super) fn register(module: &mut Module) {
    functions! { module:
        "child" => |parent: Entity, path: &str| {
            call::with(|cx, _| Ok(child(&cx.world, parent, path).map_or(Dynamic::UNIT, Dynamic::from)))
        };
        "child_name" => |entity: Entity| {
            call::with(|cx, _| Ok(cx.world.child_name(entity).map_or(Dynamic::UNIT, Dynamic::from)))
        };
    }
}

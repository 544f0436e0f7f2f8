//! Spawns beyond the plain one: with a handle at once, and of a copy of a tree.

use rankfile::{Entity, Pending, Target};
use rhai::{Map, Module};

use super::structure::with_overrides;
use crate::{Fallible, call};

fn spawn_now(descriptor: &str, overrides: Map) -> Fallible<Entity> {
    with_overrides(descriptor, overrides, |cx, effects, descriptor| {
        effects.spawn_now(cx, descriptor)
    })
}

fn clone_tree(root: Target) -> Fallible<Pending> {
    call::with(|cx, effects| effects.clone_tree(&cx.world, root))
}

pub(super) fn register(module: &mut Module) {
    functions! { module:
        "spawn_now" => spawn_now;
        "spawn_now" => |descriptor: &str| spawn_now(descriptor, Map::new());
        "clone_tree" => |root: Entity| clone_tree(root.into());
        "clone_tree" => |root: Pending| clone_tree(root.into());
    }
}

//! Spawns beyond the plain one: with a handle at once, and of a copy of a tree.

use rankfile::{Entity, Pending, Target};
use rhai::{Map, Module};

use super::refusal;
use super::structure::with_overrides;
use crate::{Fallible, call};

fn spawn_now(descriptor: &str, overrides: Map) -> Fallible<Entity> {
    with_overrides(descriptor, overrides, |cx, effects, descriptor| {
        effects.spawn_now(cx, descriptor)
    })
}

fn clone_tree(root: Target, link: &str) -> Fallible<Pending> {
    call::with(|cx, effects| {
        _ = cx.world.linked_named(link, cx.entity).map_err(refusal)?;
        effects.clone_tree(&cx.world, root, link)
    })
}

pub(super) fn register(module: &mut Module) {
    functions! { module:
        "spawn_now" => spawn_now;
        "spawn_now" => |descriptor: &str| spawn_now(descriptor, Map::new());
        "clone_tree" => |root: Entity, link: &str| clone_tree(root.into(), link);
        "clone_tree" => |root: Pending, link: &str| clone_tree(root.into(), link);
    }
}

//! Links and trees. Names are checked at once; a change waits for the end of the pass.

use rankfile::{Entity, EntityCommands, Error, Pending, Target, World};
use rhai::{Array, Dynamic, Module};

use super::refusal;
use super::structure::queue;
use crate::limits;
use crate::{Fallible, call, meter};

pub(super) fn array(entities: impl IntoIterator<Item = Entity>) -> Fallible<Array> {
    let found: Array = entities
        .into_iter()
        .take(limits::items() + 1)
        .map(Dynamic::from)
        .collect();
    meter::spend(found.len() as u64 / 4);
    if found.len() > limits::items() {
        return Err(refusal(format_args!(
            "it would list more than {} entities{}",
            limits::items(),
            limits::advice("max_items")
        )));
    }
    Ok(found)
}

/// Lists what `find` gives.
fn list(find: impl FnOnce(&World) -> Result<Fallible<Array>, Error>) -> Fallible<Array> {
    call::with(|cx, _| find(&cx.world).map_err(refusal)?)
}

fn target(holder: Entity, link: &str) -> Fallible<Dynamic> {
    call::with(|cx, _| {
        let first = cx.world.targets_named(link, holder).map_err(refusal)?.next();
        Ok(first.map_or(Dynamic::UNIT, Dynamic::from))
    })
}

/// Queues a change to an entity, once `link` has proved to be one.
fn change(entity: impl Into<Target>, link: &str, command: impl FnOnce(&mut EntityCommands<'_>)) -> Fallible<()> {
    call::with(|cx, _| cx.world.linked_named(link, cx.entity).map(drop).map_err(refusal))?;
    queue(|commands| command(&mut commands.entity(entity)))
}

fn reorder(target: impl Into<Target>, link: &str, first: &Array) -> Fallible<()> {
    meter::spend(first.len() as u64 / 4);
    let first: Option<Vec<Entity>> = first.iter().map(|holder| holder.read_lock().map(|it| *it)).collect();
    let first = first.ok_or("`reorder` takes an array of entities")?;
    change(target, link, |target| _ = target.reorder_named(link, first))
}

fn register_pair<H, T>(module: &mut Module)
where
    H: Into<Target> + Clone + Send + Sync + 'static,
    T: Into<Target> + Clone + Send + Sync + 'static,
{
    functions! { module:
        "link" => |holder: H, link: &str, target: T| change(holder, link, |it| _ = it.link_named(link, target));
        "unlink" => |holder: H, link: &str, target: T| change(holder, link, |it| _ = it.unlink_named(link, target));
    }
}

/// The changes that can be made to an entity and to a queued spawn alike.
fn register_for<T: Into<Target> + Clone + Send + Sync + 'static>(module: &mut Module) {
    register_pair::<T, Entity>(module);
    register_pair::<T, Pending>(module);
    functions! { module:
        "reorder" => |target: T, link: &str, first: Array| reorder(target, link, &first);
        "despawn_tree" => |root: T, link: &str| change(root, link, |root| root.despawn_tree_named(link));
        "set_tree_enabled" => |root: T, link: &str, enabled: bool| {
            change(root, link, |root| _ = root.set_tree_enabled_named(link, enabled))
        };
    }
}

pub(super) fn register(module: &mut Module) {
    register_for::<Entity>(module);
    register_for::<Pending>(module);
    functions! { module:
        "target" => target;
        "targets" => |holder: Entity, link: &str| list(|world| world.targets_named(link, holder).map(array));
        "linked" => |target: Entity, link: &str| list(|world| world.linked_named(link, target).map(array));
        "linked_in_order" => |target: Entity, link: &str| {
            list(|world| world.linked_in_order_named(link, target).map(array))
        };
        "ancestors" => |entity: Entity, link: &str| list(|world| world.ancestors_named(link, entity).map(array));
        "descendants" => |root: Entity, link: &str| list(|world| world.descendants_named(link, root).map(array));
    }
}

//! Adding and taking away one target, and rearranging a target's holders. To observers, a new set of targets is a
//! replacement. A set is edited where it lies, so that one target costs the same however many there are.

use rustc_hash::FxHashSet;

use super::policy::queue_policy;
use crate::base::name::bare_name;
use crate::change::{self, Timing};
use crate::derived::links::{self, LinkIndex, LinkRules, order};
use crate::registry::{LinkField, linked_to};
use crate::storage::{ColumnId, Store};
use crate::{Entity, Error, Link, Links, ValueError, World};

/// The error for linking an entity that has no value to keep the data of.
pub(super) fn lacks_data(holder: Entity, link: &str) -> Error {
    Error::Value {
        what: format!("cannot link {holder} by `{link}`"),
        cause: ValueError::new("the link has data, and the entity has none yet: insert a whole value first"),
    }
}

#[inline]
pub(crate) fn link<L: Link>(world: &mut World, holder: Entity, target: Entity, timing: Timing) -> Result<(), Error> {
    let slot = world.store().slot_of(holder, "link")?;
    if L::To::IS_MANY
        && let Some(column) = world.store().column_of::<L>()
        && world.store().has(column, slot)
    {
        return add_target(world, holder, column, target, timing);
    }
    let value = linked_to::<L>(world.store().get(holder), target);
    let value = value.ok_or_else(|| lacks_data(holder, &bare_name::<L>()))?;
    change::insert(world, holder, value, timing)
}

/// Adds to the set of targets that a live entity has in a column.
pub(super) fn add_target(
    world: &mut World,
    holder: Entity,
    column: ColumnId,
    target: Entity,
    timing: Timing,
) -> Result<(), Error> {
    let store = world.store();
    let dangles = !store.contains(target);
    if dangles && !timing.allows_dead(store, target) {
        return Err(Error::DeadTarget {
            link: store.info(column).name.as_str(),
            holder: Some(holder),
            target,
        });
    }
    if links::targets(store, column, holder.index()).contains(target) {
        return Ok(());
    }
    if links::index(store, column).is_some_and(|index| index.link().options.acyclic) {
        LinkRules::check_cycle(store, column, holder, target)?;
    }
    world.operation(|world| {
        change::edit_in_place(world, holder, column, |store| {
            let (targets, index) = set_and_index(store, column, holder);
            targets.insert(target);
            index.add(holder.index(), target, !dangles);
            store.watch(target.index());
        });
        if dangles {
            world.with_commands(|_, commands| queue_policy(commands, column, holder, target));
        }
    });
    Ok(())
}

fn set_and_index(store: &mut Store, column: ColumnId, holder: Entity) -> (&mut Links, &mut LinkIndex) {
    let (column, index) = store.column_and_derived::<LinkIndex>(column);
    let targets = index
        .link()
        .rust
        .and_then(|rust| (rust.links_mut)(column, holder.index()));
    (targets.expect("the entity holds a set of targets"), index)
}

/// Takes `target` out of a set of targets, or removes a link that has no other.
pub(crate) fn unlink(world: &mut World, holder: Entity, column: Option<ColumnId>, target: Entity) -> Result<(), Error> {
    let store = world.store();
    let slot = store.slot_of(holder, "unlink")?;
    let Some(column) = column.filter(|&column| links::targets(store, column, slot).contains(target)) else {
        return Ok(());
    };
    if !links::index(store, column).is_some_and(|index| index.link().is_many()) {
        return change::remove_column(world, holder, column);
    }
    change::edit_in_place(world, holder, column, |store| {
        let (targets, index) = set_and_index(store, column, holder);
        targets.remove(target);
        index.withdraw(slot, target);
    });
    Ok(())
}

/// Puts the listed holders of a target first, and the others after them as they were.
pub(crate) fn reorder(
    world: &mut World,
    target: Entity,
    column: ColumnId,
    first: impl IntoIterator<Item = Entity>,
    timing: Timing,
) -> Result<(), Error> {
    let store = world.store();
    store.slot_of(target, "reorder the holders of")?;
    let (mut arranged, mut listed) = (Vec::new(), FxHashSet::default());
    for holder in first {
        if !listed.insert(holder) {
            return Err(Error::Value {
                what: format!("cannot reorder the holders of {target}"),
                cause: ValueError::new(format_args!("{holder} is listed twice")),
            });
        }
        if store.contains(holder) && links::targets(store, column, holder.index()).contains(target) {
            arranged.push(holder);
        } else if timing == Timing::Immediate {
            let link = store.info(column).name.as_str();
            return Err(Error::NotLinked { link, holder, target });
        }
    }
    arranged.extend(order::holders(store, Some(column), target).filter(|holder| !listed.contains(holder)));
    order::arrange(world.store_mut(), column, target, &arranged);
    Ok(())
}

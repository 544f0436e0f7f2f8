//! Changes to local components that reach no state and no observer.

use crate::base::name::bare_name;
use crate::registry::column_for;
use crate::storage::ColumnId;
use crate::{Component, Entity, Error, World};

/// The first change that was refused in this run of a presentation schedule. The queue's errors belong to ticks.
struct Refusal(Option<Error>);

pub(crate) fn install(world: &mut World) {
    world.add_extension(Refusal(None));
}

pub(crate) fn take_refusal(world: &mut World) -> Option<Error> {
    world.extension_mut::<Refusal>().0.take()
}

pub(crate) fn insert<T: Component>(world: &mut World, entity: Entity, value: T) {
    let Some(column) = column_to_change::<T>(world, entity) else {
        return;
    };
    // The old value leaves through `held`, so that its destructor runs when all else is done.
    let mut held = Some(value);
    world.store_mut().rewrite(column, entity.index(), &mut |store| {
        held = held.take().and_then(|new| store.put(column, entity.index(), new));
    });
}

pub(crate) fn remove<T: Component>(world: &mut World, entity: Entity) {
    if let Some(column) = column_to_change::<T>(world, entity)
        && world.store().has(column, entity.index())
    {
        let mut taken = None::<T>;
        world.store_mut().rewrite(column, entity.index(), &mut |store| {
            taken = store.take(column, entity.index());
        });
    }
}

/// `None` if the entity is dead, or the change is refused.
fn column_to_change<T: Component>(world: &mut World, entity: Entity) -> Option<ColumnId> {
    let refusal = match column_for::<T>(world.store_mut()) {
        Ok(column) if !world.store().info(column).is_state() => {
            return world.store().contains(entity).then_some(column);
        }
        Ok(_) => Error::Parameter {
            reason: format!(
                "`LocalCommands` cannot change the `{}` of {entity}, which is state: mark the type `#[component(local)]`, or change it in the simulation",
                bare_name::<T>()
            ),
        },
        Err(error) => error,
    };
    world.extension_mut::<Refusal>().0.get_or_insert(refusal);
    None
}

//! Finding a component by its name, and making one from a value.

use std::sync::Arc;

use super::misfit;
use crate::change::{self, Timing};
use crate::plan::DynamicValue;
use crate::registry::Record;
use crate::registry::listed::{self, ComponentType, Listed};
use crate::storage::{ColumnId, ComponentInfo, Role, Store};
use crate::{Entity, Error, Query, Value, ValueError, World};

/// The size of one component's column. See [`World::component_stats`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ComponentStats {
    /// The component's stable name.
    pub name: &'static str,
    /// How many entities have one.
    pub holders: usize,
    /// What the column has allocated, without what its values own.
    pub bytes: usize,
    /// False for local components, whose values cannot be read by name.
    pub is_state: bool,
}

/// The columns of components, sorted by name.
fn component_columns(store: &Store) -> impl Iterator<Item = ColumnId> {
    store
        .columns_by_name()
        .filter(|&column| store.info(column).role == Role::Component)
}

pub(crate) fn stats(store: &Store) -> Vec<ComponentStats> {
    let stats_of = |column| ComponentStats {
        name: store.info(column).name.as_str(),
        holders: store.column(column).table().count(),
        bytes: store.column(column).heap_bytes(),
        is_state: store.info(column).is_state(),
    };
    component_columns(store).map(stats_of).collect()
}

/// The column of a component, or `None` for a derived one that this world has yet to use.
pub(crate) fn column(store: &Store, name: &str) -> Result<Option<ColumnId>, Error> {
    let column = store.component_called(name);
    if column.is_some() || listed::unregistered_component(store, name)?.is_some() {
        return Ok(column);
    }
    let known = component_columns(store).map(|column| store.info(column).name.as_str());
    Err(Error::unknown(
        "component",
        name,
        known.chain(Listed::<ComponentType>::names()),
    ))
}

/// A component whose values can be had by name.
pub(crate) fn state_info(store: &Store, name: &str) -> Result<Arc<ComponentInfo>, Error> {
    let info = match column(store, name)? {
        Some(column) => store.info(column).clone(),
        None => listed::unregistered_component(store, name)?.expect("the name was just found"),
    };
    if !info.is_state() {
        let cause = ValueError::new("it is local, so it has no fields to read or write by name");
        return Err(misfit("component", name)(cause));
    }
    Ok(info)
}

/// A component made from a value, with defaults for the fields left out.
pub(crate) fn make(world: &World, info: Arc<ComponentInfo>, mut value: Value) -> Result<DynamicValue, Error> {
    let name = info.name.as_str();
    let made = if Record::fills(&info) {
        world
            .descriptor_table()
            .schema(name)?
            .conform(value)
            .map(Record::into_prototype)
    } else {
        if let Some(defaults) = info.state_codec().defaults() {
            defaults.fill(&mut value);
        }
        info.state_codec().prototype(&value)
    };
    Ok(DynamicValue {
        value: made.map_err(misfit("component", name))?.into(),
        info,
        references: None,
    })
}

pub(crate) fn has(store: &Store, entity: Entity, name: &str) -> Result<bool, Error> {
    Ok(column(store, name)?.is_some_and(|column| store.contains(entity) && store.has(column, entity.index())))
}

pub(crate) fn insert(world: &mut World, entity: Entity, name: &str, value: Value, timing: Timing) -> Result<(), Error> {
    world.store().slot_of(entity, "insert into")?;
    let value = make(world, state_info(world.store(), name)?, value)?;
    let column = world.store_mut().register(&value.info)?;
    change::insert_value(world, entity, column, &value, timing)
}

pub(crate) fn remove(world: &mut World, entity: Entity, name: &str) -> Result<(), Error> {
    world.store().slot_of(entity, "remove from")?;
    match column(world.store(), name)? {
        Some(column) => change::remove_column(world, entity, column),
        None => Ok(()),
    }
}

pub(crate) fn find<'w>(world: &'w World, name: &str, value: Value) -> Result<Query<'w, Entity>, Error> {
    let info = state_info(world.store(), name)?;
    let Some(find) = info.find else {
        let cause = ValueError::new("it is not indexed: add `#[component(index)]` to its type");
        return Err(misfit("component", name)(cause));
    };
    let found = find(world.store(), make(world, info, value)?.value.value());
    Ok(Query::shared(world.store()).among(found))
}

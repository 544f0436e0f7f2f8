//! Links for callers that have no Rust types at hand.

use std::collections::BTreeMap;

use super::{edit, policy};
use crate::by_name::{components, misfit};
use crate::change::{self, Timing};
use crate::derived::links;
use crate::plan::DynamicValue;
use crate::registry::Record;
use crate::storage::{ColumnId, Store};
use crate::{Entity, Error, Value, ValueError, World};

/// The column of a link, or `None` for a derived one that this world has yet to use.
pub(crate) fn column(store: &Store, link: &str) -> Result<Option<ColumnId>, Error> {
    let column = components::column(store, link)?;
    let fits = match column {
        Some(column) => store.info(column).is_link(),
        None => components::state_info(store, link)?.is_link(),
    };
    if !fits {
        let fix = "add `#[component(link)]` to its type, or `link = \"remove\"` to its field in a file";
        let cause = ValueError::new(format_args!("it is not a link: {fix}"));
        return Err(misfit("component", link)(cause));
    }
    Ok(column)
}

/// As `column`, for a link that must be ordered.
pub(crate) fn ordered_column(store: &Store, link: &str) -> Result<Option<ColumnId>, Error> {
    let column = column(store, link)?;
    if components::state_info(store, link)?.follow_up.is_none() {
        let cause = ValueError::new("it is not an ordered link: add `#[component(link(ordered))]` to its type");
        return Err(misfit("component", link)(cause));
    }
    Ok(column)
}

/// The links that some entity holds.
pub(crate) fn in_use(store: &Store) -> Vec<&'static str> {
    let held = policy::in_policy_order(store).filter(|&column| !store.column(column).table().is_empty());
    held.map(|column| store.info(column).name.as_str()).collect()
}

pub(crate) fn links_of(store: &Store, holder: Entity) -> Vec<(&'static str, Entity)> {
    let mut all = Vec::new();
    if store.contains(holder) {
        for column in policy::in_policy_order(store) {
            let name = store.info(column).name.as_str();
            all.extend(
                links::targets(store, column, holder.index())
                    .iter()
                    .map(|target| (name, target)),
            );
        }
    }
    all
}

pub(crate) fn link(world: &mut World, holder: Entity, link: &str, target: Entity, timing: Timing) -> Result<(), Error> {
    let slot = world.store().slot_of(holder, "link")?;
    column(world.store(), link)?;
    let info = components::state_info(world.store(), link)?;
    let column = world.store_mut().register(&info)?;
    let kind = *links::index(world.store(), column)
        .expect("it was found to be a link")
        .link();
    let held = world.store().get_any(column, slot);
    let value = match kind.rust {
        Some(rust) if rust.is_many && held.is_some() => return edit::add_target(world, holder, column, target, timing),
        Some(rust) => {
            let value = (rust.linked_to)(held, target).ok_or_else(|| edit::lacks_data(holder, link))?;
            DynamicValue {
                references: None,
                info,
                value: value.into(),
            }
        }
        None => {
            let mut fields = match held.and_then(|held| held.downcast_ref()).map(Record::to_value) {
                Some(Value::Map(fields)) => fields,
                _ => BTreeMap::new(),
            };
            fields.insert(kind.field.into(), target.into());
            components::make(world, info, Value::Map(fields))?
        }
    };
    change::insert_value(world, holder, column, &value, timing)
}

pub(crate) fn reorder(
    world: &mut World,
    target: Entity,
    link: &str,
    first: impl IntoIterator<Item = Entity>,
    timing: Timing,
) -> Result<(), Error> {
    ordered_column(world.store(), link)?;
    let info = components::state_info(world.store(), link)?;
    let column = world.store_mut().register(&info)?;
    edit::reorder(world, target, column, first, timing)
}

//! One field of an entity's component. In a component that is declared in a file it costs that field alone; a Rust
//! component that is written to is rebuilt from its serialised form, but for its `Paged` arrays.

use super::{components, descend, misfit, read_part};
use crate::change::{self, Timing};
use crate::registry::Record;
use crate::registry::field::{MAX_NESTING, nests_within};
use crate::storage::{ColumnId, Store};
use crate::value::Loan;
use crate::{Entity, Error, Value, ValueError, World};

/// Who is writing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Writer {
    /// The owner of the world, who may change its structure.
    Owner,
    /// A running script, which may not.
    Script,
}

/// The column of a component that is state, and that the entity has.
fn held_column(store: &Store, entity: Entity, component: &str, action: &'static str) -> Result<ColumnId, Error> {
    let slot = store.slot_of(entity, action)?;
    if let Some(column) = components::column(store, component)?
        && store.info(column).is_state()
        && store.has(column, slot)
    {
        return Ok(column);
    }
    components::state_info(store, component)?;
    Err(Error::NoMatch {
        entity,
        view: component.into(),
    })
}

fn read_whole(store: &Store, column: ColumnId, entity: Entity) -> Result<Value, Error> {
    let info = store.info(column);
    info.state_codec()
        .read(store.column(column), entity.index())
        .map_err(misfit("component", info.name.as_str()))
}

pub(crate) fn read(store: &Store, entity: Entity, component: &str, path: &str) -> Result<Value, Error> {
    let column = held_column(store, entity, component, "read")?;
    if Record::fills(store.info(column))
        && let Some(record) = store.column(column).get::<Record>(entity.index())
        && let Some(found) = record.get(path)
    {
        return Ok(found);
    }
    let pick = || {
        store
            .info(column)
            .state_codec()
            .pick(store.column(column), entity.index(), path)
    };
    read_part(component, path, pick, || read_whole(store, column, entity))
}

/// A field of a component that is declared in a file.
pub(crate) fn borrow<'w>(world: &'w World, entity: Entity, component: &str, field: &str) -> Option<&'w Value> {
    let (index, _) = world
        .descriptor_table()
        .declared()
        .schemas
        .get(component)?
        .field(field)?;
    let store = world.store();
    if !store.contains(entity) {
        return None;
    }
    store
        .column(store.column_called(component)?)
        .get::<Record>(entity.index())?
        .values
        .get(index)
}

pub(crate) fn write(
    world: &mut World,
    entity: Entity,
    component: &str,
    path: &str,
    value: Value,
    writer: Writer,
) -> Result<(), Error> {
    let column = held_column(world.store(), entity, component, "write to")?;
    let info = world.store().info(column);
    // No observer can name a declared component, so its link can be replaced in the midst of the script pass.
    if writer == Writer::Script && info.is_replaced_whole() && !Record::fills(info) {
        let cause = ValueError::new(if info.is_link() && info.find.is_none() {
            "it is a link, so a script must queue its replacement with `link` or `insert`"
        } else {
            "it is indexed, so a script must queue its replacement with `insert`"
        });
        return Err(misfit("component", component)(cause));
    }
    let (store, descriptors) = world.store_and_descriptors();
    if let Some(schema) = descriptors.declared().schemas.get(component) {
        let record = store
            .get_mut::<Record>(column, entity.index())
            .expect("the entity has the component");
        if let Some((index, field)) = schema.field(path)
            && field.link.is_none()
        {
            record.values[index] = field.accept(value).map_err(misfit("component", component))?;
            return Ok(());
        }
        // For a link, for every other path, and for every mistake, the whole component is rebuilt below.
        if let Some((field, within)) = path.split_once('.')
            && let Some((index, field)) = schema.field(field)
            && let Some(place) = place_within(&mut record.values[index], within, &value)
        {
            *place = field
                .accept_part(within, value)
                .map_err(misfit("component", component))?;
            return Ok(());
        }
    }
    let loan = Loan::open();
    let mut whole = read_whole(world.store(), column, entity)?;
    *descend(&loan, &mut whole, component, path)? = value;
    let rebuilt = components::make(world, world.store().info(column).clone(), whole)?;
    drop(loan);
    change::insert_value(world, entity, column, &rebuilt, Timing::Immediate)
}

/// The place that a path names inside a field's value, if `new` may go there.
pub(super) fn place_within<'v>(field: &'v mut Value, path: &str, new: &Value) -> Option<&'v mut Value> {
    let levels_left = MAX_NESTING.checked_sub(path.split('.').count())?;
    if path.is_empty() || !nests_within(new, levels_left) {
        return None;
    }
    field.get_mut(path)
}

//! Events that files declare. All scripts see the same ones, whatever their order: those of the last finished tick.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::bits::type_key;
use crate::base::stored_name::SENT_EVENTS;
use crate::by_name::misfit;
use crate::error::or_panic;
use crate::registry::Schema;
use crate::state::format::{Parse, SavedSection};
use crate::state::{Kind, Loading};
use crate::storage::{Boxed, ResourceInfo};
use crate::{Error, Value, World};

/// Each event's values, by its name. A world lacks this resource while it would be empty.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Sent {
    last_tick: BTreeMap<String, Vec<Value>>,
    this_tick: BTreeMap<String, Vec<Value>>,
}

pub(crate) fn install(world: &mut World) {
    let info = ResourceInfo {
        type_key: Some(type_key::<Sent>()),
        ..ResourceInfo::state::<Sent>(SENT_EVENTS.intern(), None)
    };
    or_panic(world.store_mut().resources_mut().register(&Arc::new(info)));
}

pub(crate) fn is_declared(world: &World, name: &str) -> bool {
    world.descriptor_table().declared().events.contains_key(name)
}

fn schema<'w>(world: &'w World, name: &str) -> Result<&'w Schema, Error> {
    let events = &world.descriptor_table().declared().events;
    let found = events.get(name);
    found.ok_or_else(|| Error::unknown("event", name, events.keys().copied()))
}

fn conformed(schema: &Schema, value: &Value) -> Result<Value, Error> {
    let record = schema.conform(value.clone());
    Ok(record.map_err(misfit("event", schema.info.name.as_str()))?.to_value())
}

pub(super) fn send(world: &mut World, name: &str, value: &Value) -> Result<(), Error> {
    let value = conformed(schema(world, name)?, value)?;
    let resources = world.store_mut().resources_mut();
    let resource = resources.of_type::<Sent>().expect("every world has a place for it");
    let sent = resources[resource].get_or_insert_with(Sent::default);
    sent.this_tick.entry(name.into()).or_default().push(value);
    Ok(())
}

/// Those that were sent under earlier files get the fields that were added since.
pub(crate) fn of_last_tick(world: &World, name: &str) -> Result<Vec<Value>, Error> {
    let schema = schema(world, name)?;
    let sent = world.store().resources().get::<Sent>();
    let values = sent.and_then(|sent| sent.last_tick.get(name)).into_iter().flatten();
    values.map(|value| conformed(schema, value)).collect()
}

pub(crate) fn count_of_last_tick(world: &World, name: &str) -> Result<usize, Error> {
    schema(world, name)?;
    let sent = world.store().resources().get::<Sent>();
    Ok(sent.and_then(|sent| sent.last_tick.get(name)).map_or(0, Vec::len))
}

/// Reads a save's events through its migrations. `None` if they discard all.
pub(super) fn load(save: &Loading<'_>, section: &SavedSection<'_>) -> Parse<Option<(Arc<ResourceInfo>, Boxed)>> {
    let mut sent: Sent = section.body.clone().value()?;
    for events in [&mut sent.last_tick, &mut sent.this_tick] {
        for (name, mut values) in std::mem::take(events) {
            if let Some(event) = save.follow(Kind::Event, &name) {
                values.iter_mut().try_for_each(|value| event.convert(value))?;
                events.entry(event.name.into()).or_default().extend(values);
            }
        }
    }
    if sent.last_tick.is_empty() && sent.this_tick.is_empty() {
        return Ok(None);
    }
    let resources = save.world.store().resources();
    let resource = resources.of_type::<Sent>().expect("every world has a place for it");
    Ok(Some((resources[resource].info().clone(), Box::new(sent))))
}

#[inline]
pub(crate) fn end_tick(world: &mut World) {
    if world.store().resources().get::<Sent>().is_none() {
        return;
    }
    let resources = world.store_mut().resources_mut();
    let resource = resources.of_type::<Sent>().expect("it has a value");
    let sent = resources[resource].take::<Sent>();
    if let Some(sent) = sent.filter(|sent| !sent.this_tick.is_empty()) {
        resources[resource].set(Sent {
            last_tick: sent.this_tick,
            this_tick: BTreeMap::new(),
        });
    }
}

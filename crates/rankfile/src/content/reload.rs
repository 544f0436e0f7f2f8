//! Changing a world's content. A change is logged under its tick, like an input, so that running that tick again
//! after a restore repeats it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::ContentPart;
use crate::error::or_panic;
use crate::features::scripts::ScriptTypes;
use crate::registry::{Record, Schema};
use crate::state::{Parts, decode_save};
use crate::storage::Store;
use crate::{Content, DescriptorId, Error, Save, ValueError, World};

/// All that happened to the content before one tick.
struct Reload {
    before: Option<Content>,
    after: Content,
}

#[derive(Default)]
pub(super) struct Current {
    content: Option<Content>,
    /// The content that takes over at each tick. Like inputs, it survives a restore.
    reloads: BTreeMap<u64, Reload>,
}

pub(crate) fn content(world: &World) -> Option<&Content> {
    world.extension::<Current>().content.as_ref()
}

pub(crate) fn set_content(world: &mut World, new: Content) -> Result<(), Error> {
    let tick = world.tick();
    let before = match world.extension::<Current>().reloads.get(&tick) {
        Some(earlier_in_this_tick) => earlier_in_this_tick.before.clone(),
        None => content(world).cloned(),
    };
    if let Some(before) = &before {
        check_one_step(world, before, &new)?;
    }
    switch(world, &new)?;
    let reloads = &mut world.extension_mut::<Current>().reloads;
    reloads.split_off(&tick);
    reloads.insert(tick, Reload { before, after: new });
    Ok(())
}

/// Repeats the reload of this tick, if a restore has gone back before it.
pub(crate) fn catch_up_on_reloads(world: &mut World) {
    let Some(reload) = world.extension::<Current>().reloads.get(&world.tick()) else {
        return;
    };
    let due = reload.after.clone();
    if !is_loaded(world, Some(&due))
        && let Err(error) = switch(world, &due)
    {
        world.queue_mut().report(error);
    }
}

/// Loads a save as if `content` were set, and sets it. All or nothing.
pub(crate) fn load_under(world: &mut World, parts: Parts, save: &Save, content: Option<Content>) -> Result<(), Error> {
    let declared = content
        .as_ref()
        .map(|content| content.0.declared.clone())
        .unwrap_or_default();
    let mut snapshot = decode_save(world, parts, save, &declared)?;
    *snapshot.image_mut::<ContentPart>() = content;
    snapshot.restore_into(world, parts)?;
    world.extension_mut::<Current>().reloads.clear();
    world.settle();
    Ok(())
}

fn is_loaded(world: &World, wanted: Option<&Content>) -> bool {
    let address = |content: &Content| Arc::as_ptr(&content.0);
    content(world).map(address) == wanted.map(address)
}

/// Takes on content whose names are known to be free, and whose records are in place.
pub(super) fn adopt(world: &mut World, content: Option<&Content>) {
    if is_loaded(world, content) {
        return;
    }
    let declared = content.map(|content| content.0.declared.clone()).unwrap_or_default();
    let (store, descriptors) = world.store_and_descriptors();
    for schema in declared.schemas.values() {
        let column = or_panic(store.register(&schema.info));
        if schema.info.is_link() || store.info(column).is_link() {
            store.redeclare(column, &schema.info);
        }
    }
    descriptors.declare(declared);
    let scripts = content.iter().flat_map(|content| &content.0.scripts);
    world
        .extension_mut::<ScriptTypes>()
        .set_files(scripts.map(|(&name, file)| (name, file.factory.clone())).collect());
    world.extension_mut::<Current>().content = content.cloned();
}

fn switch(world: &mut World, content: &Content) -> Result<(), Error> {
    let (old, new) = (world.descriptor_table().declared().clone(), &content.0.declared);
    for name in new.descriptors.keys() {
        check_descriptor_name(world.store(), DescriptorId::named(name))?;
    }
    for schema in new.schemas.values() {
        world.store().check_name(&schema.info)?;
    }
    if let Some(name) = content
        .0
        .scripts
        .keys()
        .find(|name| world.extension::<ScriptTypes>().is_registered(name))
    {
        return Err(Error::NameClash {
            name,
            first: "a Rust script",
            second: "a script file",
        });
    }
    let mut grown = Vec::new();
    for (name, old) in old.schemas.iter().filter(|(_, schema)| is_held(world.store(), schema)) {
        let new = compatible(old, new.schemas.get(name)).map_err(refusal(name))?;
        check_new_link(world.store(), old, new).map_err(refusal(name))?;
        if new.fields.len() != old.fields.len() {
            grown.push(new);
        }
    }
    for schema in grown {
        add_new_fields(world.store_mut(), schema);
    }
    adopt(world, Some(content));
    Ok(())
}

fn refusal(component: &str) -> impl FnOnce(String) -> Error {
    move |reason| Error::Value {
        what: format!("cannot reload component `{component}` while entities hold it"),
        cause: ValueError::new(reason),
    }
}

/// A tick may have several reloads, but rollbacks and replays go from `before` to the `last` in one step.
/// That step must leave the same values. It would not if a field was added, and its default then changed.
fn check_one_step(world: &World, before: &Content, last: &Content) -> Result<(), Error> {
    for (name, now) in &world.descriptor_table().declared().schemas {
        let Some(before) = before.0.declared.schemas.get(name) else {
            continue;
        };
        let Some(last) = last.0.declared.schemas.get(name) else {
            continue;
        };
        for field in &now.fields {
            let was_added = before.field(field.name).is_none();
            let default_changes = last
                .field(field.name)
                .is_some_and(|(_, new)| !new.default.same(&field.default));
            if was_added && default_changes && is_held(world.store(), now) {
                let field = field.name;
                let reason =
                    format!("its field `{field}` was just added with another default: run a tick, then reload");
                return Err(refusal(name)(reason));
            }
        }
    }
    Ok(())
}

/// Whether any entity has the component.
fn is_held(store: &Store, schema: &Schema) -> bool {
    store
        .column_named(schema.info.name)
        .is_some_and(|column| !store.column(column).table().is_empty())
}

/// Refuses a name for a descriptor in a file, if code has given it to another.
pub(super) fn check_descriptor_name(store: &Store, id: DescriptorId) -> Result<(), Error> {
    match store
        .column_named(id.column_name())
        .and_then(|column| store.name_owner(column))
    {
        Some(owner) => Err(Error::NameClash {
            name: id.name(),
            first: owner.description,
            second: "a descriptor in a file",
        }),
        None => Ok(()),
    }
}

fn compatible<'s>(old: &Schema, new: Option<&'s Schema>) -> Result<&'s Schema, String> {
    let new = new.ok_or("it is no longer declared: restart to apply this")?;
    for field in &old.fields {
        let name = field.name;
        match new.field(name) {
            None => {
                return Err(format!(
                    "its field `{name}` was removed, and only adding fields is safe: restart to apply this"
                ));
            }
            Some((_, now)) if now.kind != field.kind => {
                return Err(format!(
                    "its field `{name}` changed from `{}` to `{}`: restart to apply this",
                    field.kind.name(),
                    now.kind.name()
                ));
            }
            Some(_) => {}
        }
    }
    Ok(new)
}

/// A field can become a link only while it points at no dead entity.
fn check_new_link(store: &Store, old: &Schema, new: &Schema) -> Result<(), String> {
    let field_of = |schema: &Schema| schema.link().map(|(field, _)| field);
    let Some(field) = field_of(new).filter(|&field| field_of(old) != Some(field)) else {
        return Ok(());
    };
    let column = store.column(store.column_named(old.info.name).expect("entities hold the component"));
    for slot in column.table().slots() {
        if let Some(target) = column.get::<Record>(slot).and_then(|record| record.entity_in(field))
            && !store.contains(target)
        {
            let holder = store.slots().entity(slot);
            return Err(format!(
                "its field `{field}` became a link, but in {holder} it holds the dead {target}: restart to apply this"
            ));
        }
    }
    Ok(())
}

/// Brings every record of a component to a schema that differs only by added fields.
fn add_new_fields(store: &mut Store, schema: &Schema) {
    let column = store
        .column_named(schema.info.name)
        .expect("entities hold the component");
    for slot in store.column(column).table().slots().collect::<Vec<_>>() {
        let record = store.get_mut::<Record>(column, slot).expect("the slot was just listed");
        *record = schema.conform(record.to_value()).expect("fields were only added");
    }
}

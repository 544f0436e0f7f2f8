//! Changing a world's content. A change is logged under its tick, like an input, so that running that tick again
//! after a restore repeats it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{ContentPart, params, space};
use crate::error::or_panic;
use crate::features::scripts::ScriptTypes;
use crate::features::settings;
use crate::plan::Declarations;
use crate::registry::{Record, Schema};
use crate::state::{Parts, decode_save};
use crate::storage::{ComponentInfo, Store};
use crate::{Content, DescriptorId, Error, Save, ValueError, World};

/// All that happened to the content before one tick.
struct Reload {
    before: Option<Content>,
    after: Content,
    /// The parameters that took their default.
    reset: BTreeSet<&'static str>,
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
    let earlier_in_this_tick = world.extension::<Current>().reloads.get(&tick);
    let before = match earlier_in_this_tick {
        Some(earlier) => earlier.before.clone(),
        None => content(world).cloned(),
    };
    let applied = earlier_in_this_tick.filter(|earlier| is_loaded(world, Some(&earlier.after)));
    let reset_earlier = applied.map(|earlier| earlier.reset.clone());
    let mut reset = params::reset_by_reload(world, new.0.declared.params.as_ref());
    if let Some(before) = &before {
        check_one_step(world, before, &new)?;
    }
    switch(world, &new, &reset)?;
    reset.extend(reset_earlier.into_iter().flatten());
    let reloads = &mut world.extension_mut::<Current>().reloads;
    reloads.split_off(&tick);
    reloads.insert(
        tick,
        Reload {
            before,
            after: new,
            reset,
        },
    );
    Ok(())
}

/// Repeats the reload of this tick, if a restore has gone back before it.
pub(crate) fn catch_up_on_reloads(world: &mut World) {
    let Some(reload) = world.extension::<Current>().reloads.get(&world.tick()) else {
        return;
    };
    let (due, reset) = (reload.after.clone(), reload.reset.clone());
    if !is_loaded(world, Some(&due))
        && let Err(error) = switch(world, &due, &reset)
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
    check_resource_names(world.store(), &declared)?;
    let mut snapshot = decode_save(world, parts, save, &declared)?;
    *snapshot.image_mut::<ContentPart>() = content;
    snapshot.restore_into(world, parts)?;
    world.extension_mut::<Current>().reloads.clear();
    space::forget_saved_torus(world);
    conform_state(world, &BTreeSet::new());
    world.settle();
    Ok(())
}

/// Takes on the parameters that a replay has just stored as an input.
pub(crate) fn follow_inputs(world: &mut World) {
    conform_state(world, &BTreeSet::new());
}

/// Brings the parameters, the torus and the declared resources into line with the loaded content.
fn conform_state(world: &mut World, reset: &BTreeSet<&str>) {
    let declared = world.descriptor_table().declared().clone();
    let values = params::carried_over(world, declared.params.as_ref(), reset);
    settings::set_params(world, values);
    space::wrap(world);
    let resources = world.store_mut().resources_mut();
    for schema in declared.resources.values() {
        let resource = or_panic(resources.register(&Record::resource_info(schema.info.name)));
        let old = resources[resource].get::<Record>();
        let record = schema.record(|field| {
            let kept = old.and_then(|old| field.fit(old.get(field.name)?).ok());
            kept.unwrap_or_else(|| field.default.clone())
        });
        resources[resource].set(record);
    }
}

fn check_resource_names(store: &Store, declared: &Declarations) -> Result<(), Error> {
    for schema in declared.resources.values() {
        store.resources().check(&Record::resource_info(schema.info.name))?;
    }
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
        let has_index = |info: &ComponentInfo| info.is_link() || info.lazy_derived.is_some();
        if has_index(&schema.info) || has_index(store.info(column)) {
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

fn switch(world: &mut World, content: &Content, reset: &BTreeSet<&str>) -> Result<(), Error> {
    let (old, new) = (world.descriptor_table().declared().clone(), &content.0.declared);
    for name in new.descriptors.keys() {
        check_descriptor_name(world.store(), DescriptorId::named(name))?;
    }
    for schema in new.schemas.values() {
        world.store().check_name(&schema.info)?;
    }
    check_resource_names(world.store(), new)?;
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
        if let Some(column) = world.store().column_named(old.info.name) {
            let column = world.store().column(column);
            let records = column.table().slots().filter_map(|slot| column.get(slot));
            check_new_constraints(old, new, records).map_err(refusal(name))?;
        }
        if new.fields.len() != old.fields.len() {
            grown.push(new);
        }
    }
    for (name, old) in &old.resources {
        let new = compatible(old, new.resources.get(name)).map_err(resource_refusal(name))?;
        let resources = world.store().resources();
        let record = resources.named(name).and_then(|resource| resources[resource].get());
        check_new_constraints(old, new, record.into_iter()).map_err(resource_refusal(name))?;
    }
    for schema in grown {
        add_new_fields(world.store_mut(), schema);
    }
    if let Some(old) = self::content(world).cloned() {
        space::flatten(world, &old);
    }
    adopt(world, Some(content));
    conform_state(world, reset);
    Ok(())
}

fn refusal(component: &str) -> impl FnOnce(String) -> Error {
    move |reason| Error::Value {
        what: format!("cannot reload component `{component}` while entities hold it"),
        cause: ValueError::new(reason),
    }
}

fn resource_refusal(resource: &str) -> impl FnOnce(String) -> Error {
    move |reason| Error::Value {
        what: format!("cannot reload resource `{resource}`"),
        cause: ValueError::new(reason),
    }
}

/// A tick may have several reloads, but rollbacks and replays go from `before` to the `last` in one step.
/// That step must leave the same values. It would not if a field was added, and its default then changed.
fn check_one_step(world: &World, before: &Content, last: &Content) -> Result<(), Error> {
    let (before, now, last) = (
        &before.0.declared,
        world.descriptor_table().declared(),
        &last.0.declared,
    );
    for (name, now) in now.schemas.iter().filter(|(_, now)| is_held(world.store(), now)) {
        if let Some(before) = before.schemas.get(name) {
            check_added_defaults(Some(before), now, last.schemas.get(name)).map_err(refusal(name))?;
        }
    }
    for (name, now) in &now.resources {
        let (before, last) = (before.resources.get(name), last.resources.get(name));
        check_added_defaults(before, now, last).map_err(resource_refusal(name))?;
    }
    Ok(())
}

fn check_added_defaults(before: Option<&Schema>, now: &Schema, last: Option<&Schema>) -> Result<(), String> {
    for field in &now.fields {
        let name = field.name;
        let was_added = before.and_then(|before| before.field(name)).is_none();
        let last = last.and_then(|last| last.field(name));
        if was_added && last.is_some_and(|(_, new)| !new.default.same(&field.default)) {
            return Err(format!(
                "its field `{name}` was just added with another default: run a tick, then reload"
            ));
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
            Some((_, now)) if now.type_name() != field.type_name() => {
                return Err(format!(
                    "its field `{name}` changed from `{}` to `{}`: restart to apply this",
                    field.type_name(),
                    now.type_name()
                ));
            }
            Some(_) => {}
        }
    }
    Ok(new)
}

/// Bounds and choices can change only if the values that are held still fit.
fn check_new_constraints<'r>(
    old: &Schema,
    new: &Schema,
    records: impl Iterator<Item = &'r Record>,
) -> Result<(), String> {
    let mut changed = Vec::new();
    for (index, field) in old.fields.iter().enumerate() {
        if let Some((_, now)) = new
            .field(field.name)
            .filter(|(_, now)| now.constraints != field.constraints)
        {
            changed.push((index, now));
        }
    }
    if changed.is_empty() {
        return Ok(());
    }
    for record in records {
        for &(index, field) in &changed {
            if let Err(misfit) = field.accept(record.values[index].clone()) {
                return Err(format!(
                    "a present value no longer fits ({misfit}): restart to apply this"
                ));
            }
        }
    }
    Ok(())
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

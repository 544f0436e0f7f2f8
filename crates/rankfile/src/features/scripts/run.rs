//! Attaching, detaching, reaching and running scripts.

use std::any::Any;

use super::array::ScriptEntry;
use super::{Attached, Script, ScriptContext, ScriptTypes, Scripts};
use crate::descriptor::reserve::reserving;
use crate::features::settings;
use crate::plan::RunOrder;
use crate::registry::builtin::DISABLED;
use crate::{Commands, Entity, Error, Rng, ScriptId, Value, World};

pub(crate) fn attach<S: Script>(
    world: &mut World,
    entity: Entity,
    create: impl FnOnce(Entity) -> S,
) -> Result<ScriptId, Error> {
    world.store().slot_of(entity, "attach a script to")?;
    let kind = world.extension_mut::<ScriptTypes>().kind_of::<S>()?;
    Ok(attach_boxed(
        world,
        entity,
        Attached {
            kind,
            script: Box::new(create(entity)),
        },
    ))
}

pub(crate) fn attach_named(world: &mut World, entity: Entity, name: &str) -> Result<ScriptId, Error> {
    world.store().slot_of(entity, "attach a script to")?;
    let script = world.extension::<ScriptTypes>().factory(name)?(entity);
    Ok(attach_boxed(world, entity, script))
}

pub(super) fn attach_boxed(world: &mut World, entity: Entity, script: Attached) -> ScriptId {
    let (store, scripts) = world.store_and_extension::<Scripts>();
    store.watch(entity.index());
    scripts.insert(entity, script, store.has(DISABLED, entity.index()))
}

pub(crate) fn detach(world: &mut World, id: ScriptId) -> Result<(), Error> {
    let Some(mut entry) = world.extension_mut::<Scripts>().remove(id) else {
        return Err(Error::DeadScript { id });
    };
    if entry.started() {
        world.operation(|world| {
            calling_scripts(world, |world, commands| {
                entry
                    .script
                    .stop(&mut ScriptContext::new(world, commands, entry.entity, id));
            });
        });
    }
    Ok(())
}

/// Lends out the queue, and afterwards applies the spawns that were reserved. It must run within an operation.
#[inline]
fn calling_scripts(world: &mut World, body: impl FnOnce(&mut World, &mut Commands)) {
    reserving(world, |world| world.with_commands(body));
}

pub(crate) fn attached_to(world: &World, entity: Entity) -> Vec<ScriptId> {
    if !world.store().contains(entity) {
        return Vec::new();
    }
    world.extension::<Scripts>().all_on(entity.index()).collect()
}

pub(crate) fn get<S: Script>(world: &World, id: ScriptId) -> Option<&S> {
    (world.extension::<Scripts>().get(id)? as &dyn Any).downcast_ref()
}

pub(crate) fn get_mut<S: Script>(world: &mut World, id: ScriptId) -> Option<&mut S> {
    (world.extension_mut::<Scripts>().get_mut(id)? as &mut dyn Any).downcast_mut()
}

/// The name of a script's type, and its fields.
pub(crate) fn value_of(world: &World, id: ScriptId) -> Result<(&'static str, Value), Error> {
    let scripts = world.extension::<Scripts>();
    let script = scripts.get(id).ok_or(Error::DeadScript { id })?;
    let kind = scripts.kind(id.slot).as_str();
    let value = script.value().map_err(|cause| Error::Value {
        what: format!("script `{kind}`"),
        cause,
    })?;
    Ok((kind, value))
}

/// Updates every enabled entity's scripts, then applies what they queued.
pub(crate) fn run_pass(world: &mut World, dt: f32) {
    let entries = world.extension_mut::<Scripts>().lend();
    if entries.is_empty() {
        return world.extension_mut::<Scripts>().give_back(entries);
    }
    world.operation(|world| calling_scripts(world, |world, commands| update_all(world, commands, entries, dt)));
}

/// Runs the scripts that were lent, of which there is at least one, and gives them back even if one panics.
#[inline]
fn update_all(world: &mut World, commands: &mut Commands, entries: Vec<ScriptEntry>, dt: f32) {
    let mut lent = scopeguard::guard((world, entries), |(world, entries)| {
        world.extension_mut::<Scripts>().give_back(entries);
    });
    let (world, entries) = &mut *lent;
    if settings::is_strict(world) {
        return update_strictly(world, commands, entries, dt);
    }
    let mut cx = ScriptContext::of_attached(world, commands, entries[0].entity, entries[0].id_slot);
    for entry in entries {
        if !entry.started() {
            entry.start(&mut cx);
        }
        cx.turn_to(entry.entity, entry.id_slot);
        entry.script.update(&mut cx, dt);
    }
}

/// The pass of a strict world, which ends at the first failure. Only such a world can have a shuffled order.
#[inline(never)]
fn update_strictly(world: &mut World, commands: &mut Commands, entries: &mut [ScriptEntry], dt: f32) {
    let (entity, id_slot) = (entries[0].entity, entries[0].id_slot);
    let mut by_entity: Vec<_> = entries.chunk_by_mut(|a, b| a.entity == b.entity).collect();
    if world.descriptor_table().declared().run == Some(RunOrder::Shuffled) {
        match world.store_mut().resources_mut().get_mut::<Rng>() {
            Some(rng) => shuffle(&mut by_entity, &mut rng.fork()),
            None => return world.queue_mut().report(Error::MissingResource { name: "Rng".into() }),
        }
    }
    let mut cx = ScriptContext::of_attached(world, commands, entity, id_slot);
    for entry in by_entity.into_iter().flatten() {
        if !entry.started() {
            entry.start(&mut cx);
        }
        if !cx.has_failed {
            cx.turn_to(entry.entity, entry.id_slot);
            entry.script.update(&mut cx, dt);
        }
        if cx.has_failed {
            return;
        }
    }
}

/// Fisher and Yates's shuffle. Its draws are part of the replay format.
fn shuffle<T>(items: &mut [T], rng: &mut Rng) {
    for last in (1..items.len()).rev() {
        items.swap(last, rng.below(last as u64 + 1) as usize);
    }
}

/// Runs the `start` of a new script on no entity, and then applies what it queued.
pub(crate) fn start_alone(world: &mut World, name: &str) -> Result<(), Error> {
    let Attached { mut script, .. } = world.extension::<ScriptTypes>().factory(name)?(Entity::nowhere(0));
    world.operation(|world| {
        calling_scripts(world, |world, commands| {
            script.start(&mut ScriptContext::alone(world, commands, false));
        });
    });
    Ok(())
}

/// Runs code on no entity. Its writes by name fail, and its commands are dropped.
pub(crate) fn read_only<R>(world: &mut World, code: impl FnOnce(&mut ScriptContext<'_>) -> R) -> R {
    code(&mut ScriptContext::alone(world, &mut Commands::default(), true))
}

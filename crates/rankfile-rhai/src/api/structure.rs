//! Structural changes. Names are checked at once; the change waits for the end of the pass.

use rankfile::{Commands, Entity, Group, Parent, Pending, ScriptContext, Target, TypeName, World};
use rhai::{Dynamic, Map, Module};

use super::{export, refusal, short_name};
use crate::call::Effects;
use crate::entity_limit::CountedSpawn;
use crate::{Fallible, RhaiScript, call, meter};

pub(super) fn queue(command: impl FnOnce(&mut Commands)) -> Fallible<()> {
    call::with(|_, effects| effects.queue().map(command))
}

fn spawn(descriptor: &str, overrides: Map) -> Fallible<Pending> {
    with_overrides(descriptor, overrides, |_, effects, spawn| effects.spawn(spawn))
}

/// Looks a descriptor up, merges the overrides in, and hands it to `spawn`.
pub(super) fn with_overrides<R>(
    descriptor: &str,
    overrides: Map,
    spawn: impl FnOnce(&mut ScriptContext<'_>, &mut Effects<'_>, CountedSpawn) -> Fallible<R>,
) -> Fallible<R> {
    let overrides = export(&Dynamic::from_map(overrides))?;
    call::with(|cx, effects| {
        let base = cx.world.descriptor(descriptor).map_err(refusal)?;
        let overrides = overrides
            .as_map()
            .into_iter()
            .flatten()
            .map(|(name, value)| (name.as_str(), value.clone()));
        let descriptor = cx.world.overridden(base, overrides).map_err(refusal)?;
        let entities = cx.world.tree_size(base).map_err(refusal)?;
        // A call's limits would mean little if one spawn of a large tree cost no more than that of one entity.
        meter::spend(entities as u64 - 1);
        let ticket = effects.admit(&cx.world, entities)?;
        spawn(cx, effects, CountedSpawn::new(descriptor, ticket))
    })
}

fn known_component(name: &str) -> Fallible<String> {
    call::with(|cx, _| {
        cx.world
            .has_named(cx.entity, name)
            .map(|_| name.into())
            .map_err(refusal)
    })
}

fn insert(target: Target, component: &str, value: &Dynamic) -> Fallible<()> {
    let (component, value) = (known_component(component)?, export(value)?);
    queue(|commands| commands.insert_named(target, component, value))
}

fn attach(target: Target, script: &str) -> Fallible<()> {
    let script = short_name(script)?.to_owned();
    call::with(|cx, effects| {
        let ticket = effects.admit(&cx.world, 1)?;
        effects.queue()?.run_for(target, move |entity, world| {
            drop(ticket);
            world.attach_named(entity, &script).map(drop)
        });
        Ok(())
    })
}

fn detach_named(entity: Entity, world: &mut World, name: &str) -> Result<(), rankfile::Error> {
    for id in world.scripts_of(entity) {
        let matches = match world.script::<RhaiScript>(id) {
            Some(script) => script.stem() == name,
            None => world.script_value(id)?.0 == name,
        };
        if matches {
            world.detach(id)?;
        }
    }
    Ok(())
}

/// The changes that can be made to an entity and to a queued spawn alike.
fn register_for<T: Into<Target> + Clone + Send + Sync + 'static>(module: &mut Module) {
    functions! { module:
        "despawn" => |target: T| queue(|commands| commands.despawn(target));
        "despawn_as" => |target: T, base: &str| call::with(|cx, effects| {
            let base = cx.world.descriptor(base).map_err(refusal)?;
            effects.queue().map(|commands| commands.despawn_built_from(target, base))
        });
        "insert" => |target: T, component: &str, value: Dynamic| insert(target.into(), component, &value);
        "insert" => |target: T, component: &str| insert(target.into(), component, &Dynamic::from_map(Map::new()));
        "remove" => |target: T, component: &str| {
            let component = known_component(component)?;
            queue(|commands| commands.run_for(target, move |entity, world| world.remove_named(entity, &component)))
        };
        "move_to" => |target: T, group: &str| {
            let group = Group::named(short_name(group)?);
            queue(|commands| commands.move_to(target, group))
        };
        "set_enabled" => |target: T, enabled: bool| queue(|commands| commands.set_enabled(target, enabled));
        "set_parent" => |child: T, parent: Entity| queue(|commands| commands.set_parent(child, parent));
        "set_parent" => |child: T, parent: Pending| queue(|commands| commands.set_parent(child, parent));
        "set_parent" => |child: T, (): ()| queue(|commands| commands.remove::<Parent>(child));
        "bind_name" => |target: T, name: &str| {
            let name = TypeName::new(name).map_err(refusal)?;
            queue(|commands| commands.insert(target, name))
        };
        "attach" => |target: T, script: &str| attach(target.into(), script);
        "detach" => |target: T, script: &str| {
            let script = short_name(script)?.to_owned();
            queue(|commands| commands.run_for(target, move |entity, world| detach_named(entity, world, &script)))
        };
    }
}

pub(super) fn register(module: &mut Module) {
    register_for::<Entity>(module);
    register_for::<Pending>(module);
    functions! { module:
        "spawn" => spawn;
        "spawn" => |descriptor: &str| spawn(descriptor, Map::new());
        "detach" => || call::with(|cx, effects| effects.queue().map(|commands| commands.detach(cx.id())));
        "despawn_group" => |group: &str| {
            let group = Group::named(short_name(group)?);
            queue(|commands| commands.despawn_group(group))
        };
        "move_group" => |from: &str, to: &str| {
            let (from, to) = (Group::named(short_name(from)?), Group::named(short_name(to)?));
            queue(|commands| commands.move_group(from, to))
        };
        // A queued spawn's own text would show a number that differs from run to run.
        "to_string" => |_: Pending| "queued spawn";
        "to_debug" => |_: Pending| "queued spawn";
    }
}

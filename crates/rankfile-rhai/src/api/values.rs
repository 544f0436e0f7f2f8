//! What a script reads and writes at once: components, resources, facts about entities, events and the log.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rankfile::{Declared, Entity, Error, Parent, TypeName, Value, World};
use rhai::{Array, Dynamic, Module, NativeCallContext};

use super::{export, import, refusal};
use crate::data::{Size, to_dynamic};
use crate::{Fallible, call, meter};

const NO_ENTITY: &str = "the setup and expressions run on no entity, so they have no `me()`: use `query` or `first`";

fn read<T>(read: impl FnOnce(&World) -> Result<T, Error>) -> Fallible<T> {
    call::with(|cx, _| read(&cx.world).map_err(refusal))
}

fn get(entity: Entity, component: &str, path: &str) -> Fallible<Dynamic> {
    call::with(|cx, _| {
        let value = cx.world.field(entity, component, path);
        import(&cx.world, Declared::Component(component), path, value)
    })
}

fn resource(name: &str, path: &str) -> Fallible<Dynamic> {
    call::with(|cx, _| {
        import(
            &cx.world,
            Declared::Resource(name),
            path,
            cx.world.resource_field(name, path),
        )
    })
}

/// A map that is written to a whole component or resource keeps the fields that it leaves out.
fn with_other_fields(given: BTreeMap<String, Value>, present: Value) -> Value {
    match present {
        Value::Map(mut whole) if given.keys().all(|field| whole.contains_key(field)) => {
            whole.extend(given);
            Value::Map(whole)
        }
        // Another variant of an enum, or a mistake that the world will name.
        _ => Value::Map(given),
    }
}

/// Splits a path into what counts as one value towards the limits, and the rest. That is the first field, or the item
/// of a `Paged` array.
fn split_at_value(path: &str, is_paged: impl Fn(&str) -> bool) -> Option<(&str, &str)> {
    let mut start = 0;
    for step in path.split('.') {
        let end = start + step.len();
        if step.parse::<usize>().is_ok() && is_paged(&format!("{}$len", &path[..start])) {
            return Some((&path[..end], path.get(end + 1..)?));
        }
        start = end + 1;
    }
    path.split_once('.')
}

/// What to write at `path`, given a way to read the present values. `may_be_paged` saves looking for such an array.
fn value_to_write<'w>(
    path: &str,
    value: &Dynamic,
    may_be_paged: impl Fn() -> bool,
    read: impl Fn(&str) -> Result<Cow<'w, Value>, Error>,
) -> Fallible<Value> {
    match export(value)? {
        Value::Map(given) if path.is_empty() => Ok(with_other_fields(given, read("").map_err(refusal)?.into_owned())),
        // Writing part after part must not grow a field past what one value may hold.
        value @ (Value::Map(_) | Value::List(_) | Value::String(_)) => {
            let Some((field, within)) = split_at_value(path, |length| may_be_paged() && read(length).is_ok()) else {
                return Ok(value);
            };
            let whole = read(field).map_err(refusal)?;
            let size = Size::after_replacing(&whole, whole.get(within), &value);
            meter::spend(size.map_err(|unfit| unfit.message("the value"))?.cost());
            Ok(value)
        }
        value => Ok(value),
    }
}

pub(super) fn set(entity: Entity, component: &str, path: &str, value: Dynamic) -> Fallible<()> {
    call::with(|cx, _| {
        let first_field = || path.split('.').next().unwrap_or_default();
        let is_rust = || cx.world.declared_field(entity, component, first_field()).is_none();
        let value = value_to_write(path, &value, is_rust, |field| {
            match cx.world.declared_field(entity, component, field) {
                Some(borrowed) => Ok(Cow::Borrowed(borrowed)),
                None => cx.world.field(entity, component, field).map(Cow::Owned),
            }
        })?;
        cx.world.set_field(entity, component, path, value).map_err(refusal)
    })
}

fn set_resource(name: &str, path: &str, value: Dynamic) -> Fallible<()> {
    call::with(|cx, _| {
        let value = value_to_write(
            path,
            &value,
            || true,
            |field| cx.world.resource_field(name, field).map(Cow::Owned),
        )?;
        cx.world.set_resource_field(name, path, value).map_err(refusal)
    })
}

fn send(event: &str, value: Dynamic) -> Fallible<()> {
    call::with(|cx, effects| {
        effects.count_action()?;
        cx.world.send_named(event, export(&value)?).map_err(refusal)
    })
}

fn or_unit(value: Option<impl Into<Value>>) -> Dynamic {
    to_dynamic(value.map_or(Value::Null, Into::into))
}

pub(super) fn register(module: &mut Module) {
    functions! { module:
        "me" => || call::with(|cx, _| cx.has_entity().then_some(cx.entity).ok_or_else(|| NO_ENTITY.into()));
        "tick" => || read(|world| Ok(world.tick().cast_signed()));
        "log" => |context: NativeCallContext, value: Dynamic| {
            context.call_native_fn::<Dynamic>("to_string", (value,)).map(|text| call::log(&text.to_string()))
        };

        "get" => get;
        "get" => |entity: Entity, component: &str| get(entity, component, "");
        "set" => set;
        "set" => |entity: Entity, component: &str, value: Dynamic| set(entity, component, "", value);
        "resource" => resource;
        "resource" => |name: &str| resource(name, "");
        "set_resource" => set_resource;
        "set_resource" => |name: &str, value: Dynamic| set_resource(name, "", value);
        "send" => send;
        "send" => |event: &str| send(event, Dynamic::from_map(Default::default()));

        "has" => |entity: Entity, component: &str| read(|world| world.has_named(entity, component));
        "is_alive" => |entity: Entity| read(|world| Ok(world.contains(entity)));
        "is_alive" => |(): ()| false;
        "is_enabled" => |entity: Entity| read(|world| Ok(world.is_enabled(entity)));
        "is_a" => |entity: Entity, base: &str| read(|world| Ok(world.is_built_from(entity, world.descriptor(base)?)));
        "group" => |entity: Entity| read(|world| Ok(or_unit(world.group_of(entity).map(|group| group.name()))));
        "parent" => |entity: Entity| read(|world| Ok(or_unit(world.get::<Parent>(entity).map(|parent| parent.0))));
        "type_name" => |entity: Entity| read(|world| Ok(or_unit(world.get::<TypeName>(entity).map(TypeName::as_str))));
        "components" => |entity: Entity| {
            read(|world| Ok(world.components_of(entity).into_iter().map(Dynamic::from).collect::<Array>()))
        };

        "to_string" => |entity: Entity| entity.to_string();
        "to_debug" => |entity: Entity| entity.to_string();
        "print" => |entity: Entity| entity.to_string();
        "debug" => |entity: Entity| entity.to_string();
        "==" => |a: Entity, b: Entity| a == b;
        "!=" => |a: Entity, b: Entity| a != b;
        "<" => |a: Entity, b: Entity| a < b;
        "<=" => |a: Entity, b: Entity| a <= b;
        ">" => |a: Entity, b: Entity| a > b;
        ">=" => |a: Entity, b: Entity| a >= b;
    }
}

//! What a run was told from outside: its parameters, and whether it is strict. Each is a resource, which a world
//! that was told nothing lacks.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::bits::type_key;
use crate::base::stored_name::{PARAMS, STRICT};
use crate::error::or_panic;
use crate::registry::{Field, Record, Schema};
use crate::storage::{ResourceId, ResourceInfo};
use crate::{Error, Value, ValueError, World};

#[derive(Clone, Serialize, Deserialize)]
struct Strict;

/// The places of the settings.
#[derive(Clone, Copy)]
struct Settings {
    params: ResourceId,
    strict: ResourceId,
}

pub(crate) fn install(world: &mut World) {
    let resources = world.store_mut().resources_mut();
    let strict = ResourceInfo {
        type_key: Some(type_key::<Strict>()),
        ..ResourceInfo::state::<Strict>(STRICT.intern(), None)
    };
    let settings = Settings {
        params: or_panic(resources.register(&Record::resource_info(PARAMS.intern()))),
        strict: or_panic(resources.register(&Arc::new(strict))),
    };
    world.add_extension(settings);
}

/// The resources that hold the settings, with or without a value.
pub(crate) fn resources(world: &World) -> [ResourceId; 2] {
    let Settings { params, strict } = *world.extension();
    [params, strict]
}

#[inline]
pub(crate) fn is_strict(world: &World) -> bool {
    world.descriptor_table().declared().run.is_some() || world.store().resources().get::<Strict>().is_some()
}

pub(crate) fn make_strict(world: &mut World) {
    let strict = world.extension::<Settings>().strict;
    world.store_mut().resources_mut()[strict].set(Strict);
}

/// The present values, if the content has parameters.
pub(crate) fn params(world: &World) -> Option<&Record> {
    world.store().resources()[world.extension::<Settings>().params].get()
}

pub(crate) fn set_params(world: &mut World, values: Option<Record>) {
    let params = world.extension::<Settings>().params;
    let slot = &mut world.store_mut().resources_mut()[params];
    match values {
        Some(values) => slot.set(values),
        None if slot.value().is_some() => *slot.value_mut() = None,
        None => {}
    }
}

/// The declaration of a parameter, with its place among the values.
pub(crate) fn declared<'s>(params: Option<&'s Schema>, name: &str) -> Result<(usize, &'s Field), Error> {
    params
        .and_then(|params| params.field(name))
        .ok_or_else(|| unknown(params, name))
}

#[cold]
fn unknown(params: Option<&Schema>, name: &str) -> Error {
    let names: Vec<_> = params.iter().flat_map(|it| &it.fields).map(|it| it.name).collect();
    let reason = match Error::unknown("parameter", name, names.iter().copied()) {
        near @ Error::Unknown { nearest: Some(_), .. } => return near,
        _ if names.is_empty() => "the project has no `[params]`".into(),
        _ => format!("`[params]` has only `{}`", names.join("`, `")),
    };
    Error::Value {
        what: format!("unknown parameter `{}`", name.escape_debug()),
        cause: ValueError::new(reason),
    }
}

pub(crate) fn param<'w>(world: &'w World, name: &str) -> Result<&'w Value, Error> {
    let (index, field) = declared(world.descriptor_table().declared().params.as_ref(), name)?;
    let value = params(world).and_then(|params| params.values.get(index));
    Ok(value.unwrap_or(&field.default))
}

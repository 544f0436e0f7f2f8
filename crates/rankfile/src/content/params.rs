//! Parameters: what a project declares of them, and how their values follow a change of content.

use std::collections::BTreeSet;

use super::{catch_up_on_reloads, space};
use crate::by_name::misfit;
use crate::features::settings;
use crate::registry::{Field, Record, Schema};
use crate::{Error, Value, ValueError, World};

pub(super) fn refusal(param: &Field) -> impl FnOnce(String) -> Error {
    |reason| misfit("parameter", param.name)(ValueError::new(reason))
}

pub(crate) fn set_param(world: &mut World, name: &str, value: Value) -> Result<(), Error> {
    // A reload that is due again came before this call, and must not undo it.
    catch_up_on_reloads(world);
    let declared = world.descriptor_table().declared().clone();
    let (index, param) = settings::declared(declared.params.as_ref(), name)?;
    let value = param.fit(value).map_err(refusal(param))?;
    let mut values = carried_over(world, declared.params.as_ref(), &BTreeSet::new()).expect("it has this parameter");
    values.values[index] = value;
    settings::set_params(world, Some(values));
    space::wrap(world);
    Ok(())
}

/// The parameters to which a reload gives their default: those that are new, whose default was edited, or whose
/// value no longer fits.
pub(super) fn reset_by_reload(world: &World, new: Option<&Schema>) -> BTreeSet<&'static str> {
    let old = world.descriptor_table().declared().params.as_ref();
    let stays = |param: &Field| {
        let before = old.and_then(|old| old.field(param.name));
        before.is_some_and(|(_, before)| before.default.same(&param.default)) && present_value(world, param).is_some()
    };
    let params = new.iter().flat_map(|new| &new.fields);
    params.filter(|param| !stays(param)).map(|param| param.name).collect()
}

/// The world's value for a parameter, if it has one that fits.
fn present_value(world: &World, param: &Field) -> Option<Value> {
    param.fit(settings::params(world)?.get(param.name)?).ok()
}

/// The world's values as `params` declares them, with defaults for the rest and for those to `reset`.
pub(super) fn carried_over(world: &World, params: Option<&Schema>, reset: &BTreeSet<&str>) -> Option<Record> {
    Some(params?.record(|param| {
        let kept = present_value(world, param).filter(|_| !reset.contains(param.name));
        kept.unwrap_or_else(|| param.default.clone())
    }))
}

//! The functions that scripts can call, beyond Rhai's own packages.

/// Registers closures under names.
macro_rules! functions {
    ($module:ident: $($name:expr => $function:expr;)*) => {
        $(rhai::FuncRegistration::new($name).with_purity(true).set_into_module($module, $function);)*
    };
}

mod children;
mod collections;
mod conditions;
mod crowds;
mod distributions;
mod grid;
mod links;
mod numbers;
mod query;
mod run;
mod space;
mod spawning;
mod statistics;
mod structure;
mod turns;
mod values;
mod vectors;
mod walk;

use std::fmt::Display;

use rankfile::{Declared, Entity, Pending, Value, World};
use rhai::{Dynamic, EvalAltResult, Module};

use crate::data::{Size, is_scalar, to_dynamic, to_value};
use crate::limits::NAME_BYTES;
use crate::vector::Vector;
use crate::{Fallible, meter};

pub(crate) use conditions::{check_condition, reader, tested_field};
pub(crate) use query::{FILTER_KEYS, anyone, unknown_filter_key};
pub(crate) use statistics::is_statistic;

pub(crate) fn module() -> Module {
    let mut module = Module::new();
    module
        .set_custom_type::<Entity>("entity")
        .set_custom_type::<Pending>("queued spawn");
    collections::register(&mut module);
    numbers::register(&mut module);
    query::register(&mut module);
    structure::register(&mut module);
    values::register(&mut module);
    register_newer(&mut module);
    module
}

/// The functions that came after the first release. Every new one belongs here: see [`rivals`](crate::rivals).
pub(crate) fn register_newer(module: &mut Module) {
    children::register(module);
    crowds::register(module);
    distributions::register(module);
    grid::register(module);
    links::register(module);
    run::register(module);
    space::register(module);
    spawning::register(module);
    statistics::register(module);
    turns::register(module);
    vectors::register(module);
    walk::register(module);
    query::register_for_lists(module);
}

fn refusal(reason: impl Display) -> Box<EvalAltResult> {
    reason.to_string().into()
}

/// A value on its way into the world.
fn export(value: &Dynamic) -> Fallible<Value> {
    if !is_scalar(value) {
        let mut size = Size::default();
        size.add_plain(value).map_err(|unfit| unfit.message("the value"))?;
        meter::spend(size.cost());
    }
    Ok(to_value(value))
}

/// A value on its way into a script: the part of `owner` at `path`.
#[inline]
fn import(world: &World, owner: Declared<'_>, path: &str, value: Result<Value, rankfile::Error>) -> Fallible<Dynamic> {
    measured(with_vectors(world, owner, path, value.map_err(refusal)?))
}

/// Converts the part of `owner` at `path`. What is declared as a vector becomes one.
#[inline]
fn with_vectors(world: &World, owner: Declared<'_>, path: &str, value: Value) -> Dynamic {
    fn vectors(value: Value) -> Dynamic {
        match (Vector::from_value(&value), value) {
            (Some(vector), _) => Dynamic::from(vector),
            (None, Value::List(items)) => Dynamic::from_array(items.into_iter().map(vectors).collect()),
            (None, other) => to_dynamic(other),
        }
    }
    let holds_vectors = |field: &str| world.holds_vectors(owner, field);
    match value {
        Value::List(_) if path.split('.').next().is_some_and(holds_vectors) => vectors(value),
        Value::Map(fields) if path.is_empty() => {
            let converted = fields.into_iter().map(|(name, value)| match value {
                Value::List(_) if holds_vectors(&name) => (name.into(), vectors(value)),
                other => (name.into(), to_dynamic(other)),
            });
            Dynamic::from_map(converted.collect())
        }
        other => to_dynamic(other),
    }
}

/// Pays for a value that a script is given.
#[inline]
fn measured(value: Dynamic) -> Fallible<Dynamic> {
    if !is_scalar(&value) {
        let mut size = Size::default();
        size.add(&value).map_err(|unfit| unfit.message("the value"))?;
        meter::spend(size.cost());
    }
    Ok(value)
}

/// A name that the world will keep.
fn short_name(name: &str) -> Fallible<&str> {
    if name.is_empty() || name.len() > NAME_BYTES || name.contains(char::is_control) {
        return Err(refusal(format_args!(
            "a name has 1 to {NAME_BYTES} bytes, and no control characters"
        )));
    }
    Ok(name)
}

//! The functions that scripts can call, beyond Rhai's own packages.

/// Registers closures under names.
macro_rules! functions {
    ($module:ident: $($name:expr => $function:expr;)*) => {
        $(rhai::FuncRegistration::new($name).with_purity(true).set_into_module($module, $function);)*
    };
}

mod children;
mod collections;
mod links;
mod numbers;
mod query;
mod run;
mod space;
mod spawning;
mod structure;
mod values;

use std::fmt::Display;

use rankfile::{Entity, Pending, Value};
use rhai::{Dynamic, EvalAltResult, Module};

use crate::data::{Size, is_scalar, to_dynamic, to_value};
use crate::limits::NAME_BYTES;
use crate::{Fallible, meter};

pub(crate) use query::{FILTER_KEYS, unknown_filter_key};

pub(crate) fn module() -> Module {
    let mut module = Module::new();
    module
        .set_custom_type::<Entity>("entity")
        .set_custom_type::<Pending>("queued spawn");
    children::register(&mut module);
    collections::register(&mut module);
    links::register(&mut module);
    numbers::register(&mut module);
    query::register(&mut module);
    space::register(&mut module);
    run::register(&mut module);
    spawning::register(&mut module);
    structure::register(&mut module);
    values::register(&mut module);
    module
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

/// A value on its way into a script.
fn import(value: Result<Value, rankfile::Error>) -> Fallible<Dynamic> {
    let value = to_dynamic(value.map_err(refusal)?);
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

//! Writing one field of many entities in one call.

use rhai::{Array, Dynamic, Module};

use super::query::entities;
use super::refusal;
use super::values::set;
use crate::{Fallible, meter};

fn set_each(crowd: &mut Array, component: &str, path: &str, values: Dynamic) -> Fallible<()> {
    let own = values.read_lock::<Array>();
    if let Some(own) = own.as_ref().filter(|own| own.len() != crowd.len()) {
        let (entities, values) = (crowd.len(), own.len());
        return Err(refusal(format_args!(
            "there are {entities} entities and {values} values: give an array with one for each, or one value for all"
        )));
    }
    for (position, entity) in entities(crowd).enumerate() {
        meter::charge(1)?;
        let value = own.as_ref().map_or(&values, |own| &own[position]);
        set(entity?, component, path, value.clone())?;
    }
    Ok(())
}

pub(super) fn register(module: &mut Module) {
    functions! { module: "set_each" => set_each; }
}

//! Writing to a resource that is declared in a file. It costs the field alone, and keeps the record to its schema.

use super::fields::place_within;
use super::{misfit, resources};
use crate::registry::Record;
use crate::{Error, Value, ValueError, World};

/// Writes to a resource of either kind.
pub(crate) fn write(world: &mut World, name: &str, path: &str, value: Value) -> Result<(), Error> {
    let (store, descriptors) = world.store_and_descriptors();
    let schema = descriptors.declared().resources.get(name);
    let Some((schema, resource)) = schema.zip(store.resources().named(name)) else {
        return resources::write(store, name, path, value);
    };
    let record = store.resources_mut()[resource].get_mut::<Record>();
    let record = record.expect("a declared resource always has a value");
    let refusal = misfit("resource", name);
    if path.is_empty() {
        *record = schema.conform(value).map_err(refusal)?;
        return Ok(());
    }
    if let Some((index, field)) = schema.field(path) {
        record.values[index] = field.accept(value).map_err(refusal)?;
        return Ok(());
    }
    if let Some((field, within)) = path.split_once('.')
        && let Some((index, field)) = schema.field(field)
        && let Some(place) = place_within(&mut record.values[index], within, &value)
    {
        *place = field.accept_part(within, value).map_err(refusal)?;
        return Ok(());
    }
    // Reading a path that leads nowhere names the fault.
    resources::read(store, name, path)?;
    Err(refusal(ValueError::new(
        "the path ends in a dot, or the value nests too deep",
    )))
}

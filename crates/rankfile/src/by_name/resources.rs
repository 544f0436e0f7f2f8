//! Resources by name. Those of the library's own, such as event logs, are out of reach.

use super::{descend, misfit, read_part};
use crate::base::stored_name::is_reserved;
use crate::storage::{ResourceId, Store};
use crate::value::{Loan, recode};
use crate::{Error, Value};

/// The users' resources that are state and have a value, sorted.
pub(crate) fn names(store: &Store) -> Vec<&'static str> {
    let slots = store.resources().in_name_order().map(|(_, slot)| slot);
    let present = slots.filter(|slot| slot.info().is_state() && slot.value().is_some());
    present
        .map(|slot| slot.info().name.as_str())
        .filter(|name| !is_reserved(name))
        .collect()
}

fn read_whole(store: &Store, name: &str) -> Result<(ResourceId, Value), Error> {
    if !is_reserved(name)
        && let Some(resource) = store.resources().named(name)
        && let Some(codec) = &store.resources()[resource].info().codec
        && let Some(value) = store.resources()[resource].value()
    {
        return Ok((resource, codec.read(value).map_err(misfit("resource", name))?));
    }
    Err(Error::unknown("resource", name, names(store)))
}

pub(crate) fn read(store: &Store, name: &str, path: &str) -> Result<Value, Error> {
    let pick = || {
        let slot = &store.resources()[store.resources().named(name).filter(|_| !is_reserved(name))?];
        slot.info().codec.as_ref()?.pick(slot.value()?, path)
    };
    read_part(name, path, pick, || Ok(read_whole(store, name)?.1))
}

pub(crate) fn write(store: &mut Store, name: &str, path: &str, value: Value) -> Result<(), Error> {
    let loan = Loan::open();
    let (resource, mut whole) = read_whole(store, name)?;
    *descend(&loan, &mut whole, name, path)? = value;
    let slot = &mut store.resources_mut()[resource];
    let codec = slot.info().codec.as_ref().expect("the resource was just read");
    let rebuilt = recode(&whole, |decoder| codec.decode(decoder)).map_err(misfit("resource", name))?;
    drop(loan);
    *slot.value_mut() = Some(rebuilt);
    Ok(())
}

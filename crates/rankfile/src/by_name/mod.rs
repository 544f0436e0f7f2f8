//! Components and resources by name, with their fields as [`Value`]s. Scripts, files and the inspector all come
//! through here, and so through the same changes as typed calls.
#![forbid(unsafe_code)]

pub(crate) mod components;
pub(crate) mod declared;
pub(crate) mod declared_resources;
pub(crate) mod fields;
pub(crate) mod reader;
pub(crate) mod resources;

use crate::value::Loan;
use crate::{Error, Value, ValueError};

/// Says whose value was at fault.
pub(crate) fn misfit(kind: &str, name: &str) -> impl FnOnce(ValueError) -> Error {
    move |cause| Error::Value {
        what: format!("{kind} `{name}`"),
        cause,
    }
}

/// The part at a dotted path of a typed value, which is converted `whole` only if the part cannot be picked out.
fn read_part(
    name: &str,
    path: &str,
    pick: impl FnOnce() -> Option<Value>,
    whole: impl FnOnce() -> Result<Value, Error>,
) -> Result<Value, Error> {
    let loan = Loan::open();
    let part = match pick() {
        Some(part) => part,
        None => std::mem::take(descend(&loan, &mut whole()?, name, path)?),
    };
    loan.close(part).map_err(|cause| within(name, cause))
}

fn within(name: &str, cause: ValueError) -> Error {
    Error::Value {
        what: format!("`{name}`"),
        cause,
    }
}

/// The part of `whole` at a dotted path. `whole` was converted during the loan.
fn descend<'v>(loan: &Loan, whole: &'v mut Value, name: &str, path: &str) -> Result<&'v mut Value, Error> {
    loan.fetch_items(whole, path).map_err(|cause| within(name, cause))?;
    if whole.get(path).is_none() {
        let (parent, field) = path.rsplit_once('.').unwrap_or(("", path));
        let known = whole
            .get(parent)
            .and_then(Value::as_map)
            .into_iter()
            .flat_map(|map| map.keys());
        let hint = crate::text::suggestion(field, known.map(String::as_str));
        let cause = ValueError::new(format_args!("there is no field `{}`{hint}", path.escape_debug()));
        return Err(within(name, cause));
    }
    Ok(whole.get_mut(path).expect("the path was just found"))
}

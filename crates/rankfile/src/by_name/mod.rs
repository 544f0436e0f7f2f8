//! Components and resources by name, with their fields as [`Value`]s. Scripts, files and the inspector all come
//! through here, and so through the same changes as typed calls.
#![forbid(unsafe_code)]

pub(crate) mod components;
pub(crate) mod fields;
pub(crate) mod resources;

use crate::{Error, Value, ValueError};

/// Says whose value was at fault.
pub(crate) fn misfit(kind: &str, name: &str) -> impl FnOnce(ValueError) -> Error {
    move |cause| Error::Value {
        what: format!("{kind} `{name}`"),
        cause,
    }
}

/// The part of `whole` at a dotted path.
fn descend<'v>(whole: &'v mut Value, name: &str, path: &str) -> Result<&'v mut Value, Error> {
    if whole.get(path).is_none() {
        let (parent, field) = path.rsplit_once('.').unwrap_or(("", path));
        let known = whole
            .get(parent)
            .and_then(Value::as_map)
            .into_iter()
            .flat_map(|map| map.keys());
        let hint = crate::text::suggestion(field, known.map(String::as_str));
        let cause = ValueError::new(format_args!("there is no field `{}`{hint}", path.escape_debug()));
        return Err(Error::Value {
            what: format!("`{name}`"),
            cause,
        });
    }
    Ok(whole.get_mut(path).expect("the path was just found"))
}

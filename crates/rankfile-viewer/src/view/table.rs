//! Reading a table of `[view]`. Every mistake names the key at fault.

use std::collections::BTreeMap;

use rankfile::Value;
use rankfile::text::suggestion;

pub struct Table<'a>(&'a BTreeMap<String, Value>);

impl<'a> Table<'a> {
    /// A table that may have these keys, and no others.
    pub fn new(value: &'a Value, keys: &[&str]) -> Result<Self, String> {
        let entries = entries(value)?;
        for key in entries.keys() {
            one_of("key", key, keys)?;
        }
        Ok(Self(entries))
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&'a Value) -> Result<T, String>,
    ) -> Result<Option<T>, String> {
        let read = self.0.get(key).map(read).transpose();
        read.map_err(|mistake| format!("`{key}`: {mistake}"))
    }

    pub fn required<T>(&self, key: &str, read: impl FnOnce(&'a Value) -> Result<T, String>) -> Result<T, String> {
        self.optional(key, read)?.ok_or_else(|| format!("`{key}` is missing"))
    }
}

pub fn one_of(what: &str, name: &str, known: &[&str]) -> Result<(), String> {
    if known.contains(&name) {
        return Ok(());
    }
    let mut advice = suggestion(name, known.iter().copied());
    if advice.is_empty() {
        advice = format!(": choose from `{}`", known.join("`, `"));
    }
    Err(format!("unknown {what} `{name}`{advice}"))
}

pub fn entries(value: &Value) -> Result<&BTreeMap<String, Value>, String> {
    value.as_map().ok_or_else(|| format!("expected a table, found {value}"))
}

pub fn text(value: &Value) -> Result<&str, String> {
    value
        .as_str()
        .ok_or_else(|| format!("expected text in quotes, found {value}"))
}

/// A list, or one item that stands for a list of one.
pub fn each<T>(value: &Value, read: impl Fn(&Value) -> Result<T, String>) -> Result<Vec<T>, String> {
    let items = value.as_list().unwrap_or(std::slice::from_ref(value));
    items.iter().map(read).collect()
}

pub fn pair<T>(value: &Value, read: impl Fn(&Value) -> Result<T, String>) -> Result<[T; 2], String> {
    match value.as_list() {
        Some([first, second]) => Ok([read(first)?, read(second)?]),
        _ => Err(format!("expected a list of two, found {value}")),
    }
}

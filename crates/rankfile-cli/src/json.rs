//! Values as JSON.

use rankfile::Value;
use serde_json::Value as Json;

/// What JSON has no form for, such as `inf` or an entity, becomes a string.
pub fn of(value: &Value) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(int) => (*int).into(),
        Value::Float(float) if float.is_finite() => (*float).into(),
        Value::String(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(of).collect(),
        Value::Map(entries) => object(entries.iter().map(|(key, value)| (key.as_str(), value))),
        other => other.to_string().into(),
    }
}

pub fn object<'a>(entries: impl Iterator<Item = (&'a str, &'a Value)>) -> Json {
    entries.map(|(key, value)| (key, of(value))).collect()
}

/// One line. JSON leaves the controls from U+007F up as they are, and some terminals obey those, so they are escaped too.
pub fn text(json: &Json) -> String {
    let mut text = String::new();
    for c in json.to_string().chars() {
        if c.is_control() {
            text += &format!("\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
    }
    text
}

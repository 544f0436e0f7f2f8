//! Values as the cells of a CSV table, in forms that pandas, R and spreadsheets all read.

use rankfile::Value;

use crate::json;

pub fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text_cell(text),
        Value::Float(f64::INFINITY) => "Inf".into(),
        Value::Float(f64::NEG_INFINITY) => "-Inf".into(),
        Value::List(_) | Value::Map(_) => json::text(&json::of(value)),
        other => other.to_string(),
    }
}

/// Text that a spreadsheet would take for a formula gets an apostrophe in front.
pub fn text_cell(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text.into() }
}

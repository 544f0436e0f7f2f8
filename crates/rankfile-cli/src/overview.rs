//! What `describe` shows before the descriptors: the tables that make a project an experiment.

use rankfile::{Content, DeclaredField, Value, World};
use serde_json::Value as Json;

use crate::json;

pub struct Table {
    pub name: &'static str,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub key: String,
    pub text: String,
    pub json: Json,
}

fn entry(key: &str, value: impl Into<Value>) -> Entry {
    let value = value.into();
    Entry {
        key: key.into(),
        text: value.to_string(),
        json: json::of(&value),
    }
}

/// An expression often has double quotes, so it goes in single ones where TOML allows.
fn expression(key: &str, source: &str) -> Entry {
    let mut entry = entry(key, source);
    if !source.contains(|it: char| it == '\'' || it.is_control()) {
        entry.text = format!("'{source}'");
    }
    entry
}

/// A table of the keys that have a value.
fn table<const N: usize>(keys: [(&str, Option<Value>); N]) -> Value {
    let given = keys.into_iter().filter_map(|(key, value)| Some((key.into(), value?)));
    Value::Map(given.collect())
}

fn choices(values: &[&str]) -> Option<Value> {
    (!values.is_empty()).then(|| Value::List(values.iter().map(|&value| value.into()).collect()))
}

/// None for a project that has only components, descriptors and spawns.
pub fn tables(world: &World) -> Vec<Table> {
    let Some(content) = world.content() else {
        return Vec::new();
    };
    let reports = content.report_names().zip(content.report_expressions());
    let view = content.view().and_then(|(_, view)| view.as_map()).into_iter().flatten();
    let all = [
        ("params", params(content)),
        ("run", run(content)),
        ("space", space(world)),
        (
            "report",
            reports.map(|(name, source)| expression(name, source)).collect(),
        ),
        ("component", declared(content, "component")),
        ("resource", declared(content, "resource")),
        ("event", declared(content, "event")),
        ("view", view.map(|(key, value)| entry(key, value.clone())).collect()),
    ];
    let mut tables = Vec::from(all.map(|(name, entries)| Table { name, entries }));
    tables.retain(|table| !table.entries.is_empty());
    if tables.iter().all(|table| table.name == "component") {
        tables.clear();
    }
    tables
}

fn params(content: &Content) -> Vec<Entry> {
    let params = content.params().iter().map(|param| {
        let keys = [
            ("default", Some(param.default.clone())),
            ("min", param.min.clone()),
            ("max", param.max.clone()),
            ("values", choices(&param.values)),
        ];
        entry(param.name, table(keys))
    });
    params.collect()
}

fn run(content: &Content) -> Vec<Entry> {
    let Some(limits) = content.script_limits() else {
        return Vec::new();
    };
    let order = if content.is_shuffled() { "shuffled" } else { "ascending" };
    let mut entries = vec![entry("order", order)];
    entries.extend(content.setup().map(|setup| entry("setup", setup)));
    entries.extend(content.stop_when().map(|source| expression("stop_when", source)));
    for (key, limit) in [
        ("max_operations", limits.operations),
        ("max_changes", limits.changes),
        ("max_items", limits.items),
        ("max_text", limits.text),
    ] {
        entries.extend(limit.map(|limit| entry(key, limit as i64)));
    }
    entries
}

fn space(world: &World) -> Vec<Entry> {
    let Some(space) = world.declared_space() else {
        return Vec::new();
    };
    let size = space
        .size()
        .map(|size| Value::List(size.iter().map(|&side| side.into()).collect()));
    let mut entries = vec![entry("component", space.component())];
    entries.extend(size.map(|size| entry("size", size)));
    entries.push(entry("wrap", space.wraps()));
    entries
}

fn declared(content: &Content, section: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    for declaration in content
        .declarations()
        .filter(|declaration| declaration.section == section)
    {
        if declaration.fields.is_empty() {
            entries.push(entry(declaration.name, table([])));
        }
        for field in declaration.fields {
            entries.push(entry(
                &format!("{}.{}", declaration.name, field.name),
                field_table(field),
            ));
        }
    }
    entries
}

fn field_table(field: DeclaredField) -> Value {
    table([
        ("type", Some(field.type_name.into())),
        ("of", field.of.map(Value::from)),
        ("default", Some(field.default)),
        ("min", field.min),
        ("max", field.max),
        ("values", choices(&field.values)),
    ])
}

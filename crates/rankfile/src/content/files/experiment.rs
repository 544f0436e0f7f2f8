//! The tables that make a project an experiment, as they are written: `[params]`, `[run]`, `[space]`, `[report]` and `[view]`.

use std::collections::BTreeMap;

use super::report::{Place, Quoted};
use super::syntax::{KeyValue, Reader, Reference};
use super::{fields, limits};
use crate::registry::Field;
use crate::{ScriptLimits, Value};

pub const RUN_KEYS: [&str; 7] = [
    "order",
    "setup",
    "stop_when",
    "max_operations",
    "max_changes",
    "max_items",
    "max_text",
];
pub const SPACE_KEYS: [&str; 3] = ["component", "size", "wrap"];

/// The columns that every table of results has.
const TAKEN_COLUMNS: [&str; 2] = ["tick", "seed"];

/// An expression that has yet to be compiled.
pub struct Formula {
    pub text: String,
    pub place: Place,
}

#[derive(Default)]
pub struct RunDraft {
    pub is_shuffled: bool,
    pub setup: Option<Reference>,
    pub stop_when: Option<Formula>,
    pub limits: ScriptLimits,
}

pub struct SpaceDraft {
    pub component: Reference,
    /// Each length, and where the list stands.
    pub size: Option<(Vec<Value>, Place)>,
    pub wraps: bool,
}

#[derive(Default)]
pub struct ExperimentDraft {
    pub params: BTreeMap<&'static str, (Field, Place)>,
    pub run: Option<RunDraft>,
    pub space: Option<SpaceDraft>,
    pub reports: BTreeMap<&'static str, Formula>,
    pub view: Option<(Value, Place)>,
    /// Where each table stands of which a project has only one.
    single: BTreeMap<String, Place>,
}

impl ExperimentDraft {
    pub fn add_section(&mut self, reader: &mut Reader<'_, '_>, section: &KeyValue<'_>) {
        let entries = reader.table(section.item, section.key);
        if !section.item.get_ref().is_table() {
            return;
        }
        match section.key {
            "params" if has_room(reader, section, self.params.len() + entries.len()) => {
                entries.iter().for_each(|entry| self.add_param(reader, entry));
            }
            "report" if has_room(reader, section, self.reports.len() + entries.len()) => {
                entries.iter().for_each(|entry| self.add_report(reader, entry));
            }
            "params" | "report" => {}
            key => {
                let first = *self.single.entry(key.into()).or_insert(section.place);
                if first != section.place {
                    return reader.report.duplicate(section.place, "table", key, first);
                }
                match key {
                    "run" => self.run = Some(run(reader, &entries)),
                    "space" => self.space = space(reader, &entries, section.place),
                    _ => self.view = reader.value(section.item, 0).map(|view| (view, section.place)),
                }
            }
        }
    }

    fn add_param(&mut self, reader: &mut Reader<'_, '_>, entry: &KeyValue<'_>) {
        if !may_be_column(reader, entry, "parameter") {
            return;
        }
        let Some(param) = fields::param(reader, entry) else {
            return;
        };
        match self.params.get(param.name) {
            Some(&(_, first)) => reader.report.duplicate(entry.place, "parameter", param.name, first),
            None => _ = self.params.insert(param.name, (param, entry.place)),
        }
    }

    fn add_report(&mut self, reader: &mut Reader<'_, '_>, entry: &KeyValue<'_>) {
        if !may_be_column(reader, entry, "report") {
            return;
        }
        let Some((name, formula)) = reader.report.name(entry.place, entry.key).zip(formula(reader, entry)) else {
            return;
        };
        match self.reports.get(name.as_str()) {
            Some(first) => reader.report.duplicate(entry.place, "report", entry.key, first.place),
            None => _ = self.reports.insert(name.as_str(), formula),
        }
    }
}

/// Whether the project may have `count` entries in a section. It reports why not.
fn has_room(reader: &mut Reader<'_, '_>, section: &KeyValue<'_>, count: usize) -> bool {
    if count > limits::COLUMNS {
        let message = format_args!(
            "`[{}]` has at most {} entries, in all files",
            section.key,
            limits::COLUMNS
        );
        reader.report.add(section.place, message);
    }
    count <= limits::COLUMNS
}

/// Whether a parameter or a report may have its name. It reports why not.
fn may_be_column(reader: &mut Reader<'_, '_>, entry: &KeyValue<'_>, kind: &str) -> bool {
    let is_taken = TAKEN_COLUMNS.contains(&entry.key);
    if is_taken {
        let message = format_args!(
            "results have a column {} already: rename this {kind}",
            Quoted(entry.key)
        );
        reader.report.add(entry.place, message);
    }
    !is_taken
}

pub fn formula(reader: &mut Reader<'_, '_>, entry: &KeyValue<'_>) -> Option<Formula> {
    let text = entry.item.get_ref().as_str();
    Some(Formula {
        text: reader
            .expect(entry.item, entry.key, "an expression in quotes", text)?
            .into(),
        place: reader.place(entry.item),
    })
}

fn run(reader: &mut Reader<'_, '_>, entries: &[KeyValue<'_>]) -> RunDraft {
    let mut run = RunDraft::default();
    for entry in entries {
        match entry.key {
            "order" => match reader.text(entry) {
                Some(("shuffled", _)) => run.is_shuffled = true,
                Some(("ascending", _)) | None => {}
                Some((other, place)) => {
                    let advice = "expected `ascending` or `shuffled`";
                    reader
                        .report
                        .unknown(place, "order", other, ["ascending", "shuffled"], advice);
                }
            },
            "setup" => run.setup = reader.reference(entry),
            "stop_when" => run.stop_when = formula(reader, entry),
            "max_operations" => run.limits.operations = limit(reader, entry, limits::SCRIPT_OPERATIONS),
            "max_changes" => run.limits.changes = limit(reader, entry, limits::SCRIPT_SIZES),
            "max_items" => run.limits.items = limit(reader, entry, limits::SCRIPT_SIZES),
            "max_text" => run.limits.text = limit(reader, entry, limits::SCRIPT_SIZES),
            _ => reader.unknown_key(entry, &RUN_KEYS),
        }
    }
    run
}

fn limit(reader: &mut Reader<'_, '_>, entry: &KeyValue<'_>, most: u64) -> Option<u64> {
    reader.expect(entry.item, entry.key, "an integer", entry.item.get_ref().as_integer())?;
    let limit = u64::try_from(reader.value(entry.item, 0)?.as_int()?).ok();
    let limit = limit.filter(|limit| (1..=most).contains(limit));
    if limit.is_none() {
        let place = reader.place(entry.item);
        reader
            .report
            .add(place, format_args!("`{}` goes from 1 to {most}", entry.key));
    }
    limit
}

fn space(reader: &mut Reader<'_, '_>, entries: &[KeyValue<'_>], place: Place) -> Option<SpaceDraft> {
    let (mut component, mut size, mut wraps) = (None, None, false);
    for entry in entries {
        let written = entry.item.get_ref();
        match entry.key {
            "component" => component = reader.reference(entry),
            "size" => {
                let expected = "a list of numbers or parameters, like `[\"side\", 50]`";
                let list = reader.expect(entry.item, entry.key, expected, written.as_array());
                if let Some(Value::List(lengths)) = list.and_then(|_| reader.value(entry.item, 0)) {
                    size = Some((lengths, reader.place(entry.item)));
                }
            }
            "wrap" => {
                wraps = reader.expect(entry.item, entry.key, "`true` or `false`", written.as_bool()) == Some(true)
            }
            _ => reader.unknown_key(entry, &SPACE_KEYS),
        }
    }
    let lacks = |key| {
        entries
            .iter()
            .all(|entry| entry.key != key && SPACE_KEYS.contains(&entry.key))
    };
    if lacks("component") {
        let message = "`[space]` needs the component that holds a place, as in `component = \"Position\"`";
        reader.report.add(place, message);
    }
    if wraps && lacks("size") {
        reader
            .report
            .add(place, "a space that wraps needs a size, as in `size = [100, 100]`");
    }
    Some(SpaceDraft {
        component: component?,
        size,
        wraps,
    })
}

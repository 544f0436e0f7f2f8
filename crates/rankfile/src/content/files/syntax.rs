//! From TOML to plain values. A reader reports what it cannot take and goes on with the rest.

use std::collections::BTreeSet;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::node::{Node, Places, Shape};
use super::report::{File, Place, Quoted, Report};
use super::scan::scan;
use super::{foreign, limits};
use crate::registry::FieldType;
use crate::{DescriptorId, Project, Value};

pub type Item<'a> = &'a Spanned<DeValue<'a>>;

/// A key of a table, with its value.
pub struct KeyValue<'a> {
    pub key: &'a str,
    pub place: Place,
    pub item: Item<'a>,
}

/// A name by which a file refers to something, and where it does so.
pub struct Reference {
    pub name: String,
    pub place: Place,
}

/// Reads one file.
pub struct Reader<'r, 'p> {
    pub report: &'r mut Report<'p>,
    file: usize,
    /// How many `children` tables it is within.
    pub level: u8,
}

/// What became of a file.
#[derive(PartialEq, Eq)]
pub enum Parsed {
    /// It was read, with or without mistakes.
    Own,
    /// It belongs to another tool, and was skipped.
    Foreign,
    /// It passes a limit, and was not read.
    TooLarge,
}

/// Parses a file, and hands each entry at its top level to `visit`. It takes its share of `nested_tables_left`.
pub fn parse(
    report: &mut Report<'_>,
    file: usize,
    nested_tables_left: &mut usize,
    mut visit: impl FnMut(&mut Reader<'_, '_>, KeyValue<'_>),
) -> Parsed {
    let File { path, text } = report.files[file];
    let scan = scan(text);
    if let Some(at) = scan.table_cutoff {
        let limit = limits::TABLES_IN_FILE;
        let message = format_args!("by here the file has more than {limit} tables and lists: split it, or nest less");
        report.add(Place::new(file, at..at), message);
        return Parsed::TooLarge;
    }
    let (root, errors) = DeTable::parse_recoverable(&text[..scan.error_cutoff.unwrap_or(text.len())]);
    let root = scopeguard::guard(root.into_inner(), drop_without_recursion);
    let mut reader = Reader { report, file, level: 0 };
    let entries = reader.entries_of(&root);

    if !foreign::is_own(path, &entries) {
        if foreign::has_well_known_name(path) && !(entries.is_empty() && errors.is_empty()) {
            return Parsed::Foreign;
        }
        if errors.is_empty()
            && let Some(first) = entries.iter().min_by_key(|entry| entry.place)
        {
            let message = "this file is skipped as another tool's: it has no `component`, `descriptor` or `spawn`, \
                           and is not made of our `[params]`, `[run]`, `[space]`, `[report]`, `[view]`, `[resource]` and `[event]`";
            reader.report.warn(first.place, message);
            return Parsed::Foreign;
        }
    }
    if scan.nested_tables > *nested_tables_left {
        let message = "with this file, components hold more tables than a project of this size may: \
                       nest less, or use lists of plain values";
        reader.report.add(Place::new(file, 0..0), message);
        return Parsed::TooLarge;
    }
    *nested_tables_left -= scan.nested_tables;

    for error in errors {
        if reader.report.is_full() {
            break;
        }
        let span = error.span().unwrap_or_default();
        let hint = paste_hint(text, span.start);
        reader
            .report
            .add_syntax(Place::new(file, span), format_args!("{}{hint}", error.message()));
    }
    // The report is usually full by now. If it is not, the part that was read must not pass for the whole file.
    if let Some(at) = scan.error_cutoff {
        reader.report.add(
            Place::new(file, at..at),
            "there are too many syntax errors to read past here",
        );
    }
    for entry in entries {
        visit(&mut reader, entry);
    }
    Parsed::Own
}

/// A value of a type, as a command line gives it.
pub fn parse_value(kind: FieldType, text: &str) -> Result<Value, String> {
    if matches!(kind, FieldType::String | FieldType::Enum) {
        return Ok(text.into());
    }
    // Shells and `seq` write numbers such as `.5` and `08`, which TOML refuses.
    if let Ok(int) = text.trim().parse() {
        return Ok(Value::Int(int));
    }
    if let Some(float) = text.trim().parse().ok().filter(|float: &f64| float.is_finite()) {
        return Ok(Value::Float(float));
    }
    let project = Project::from_files([("", text)]);
    let mut report = Report::new(&project);
    let mut reader = Reader {
        report: &mut report,
        file: 0,
        level: 0,
    };
    let value = DeValue::parse(text.trim()).ok().and_then(|item| reader.value(&item, 1));
    value.ok_or_else(|| format!("{} is not a value of the type `{}`", Quoted(text), kind.name()))
}

/// Text that is pasted from a web page or a word processor brings Markdown's fences, and spaces and quotes that
/// look like plain ones.
fn paste_hint(text: &str, error_at: usize) -> String {
    let Some((before, from_error)) = text.split_at_checked(error_at) else {
        return String::new();
    };
    if before.ends_with("```") || before.ends_with("```toml") {
        return "; remove this line, which is Markdown and not TOML".into();
    }
    for found in from_error.chars().take_while(|&c| c != '\n').take(64) {
        let plain = match found {
            '\u{201c}' | '\u{201d}' | '\u{201e}' | '\u{2018}' | '\u{2019}' => "a straight quote",
            '\u{2013}' | '\u{2212}' => "a plain `-`",
            '\u{200b}' | '\u{feff}' => "nothing",
            _ if found.is_whitespace() && !found.is_ascii() => "a plain space",
            _ => continue,
        };
        return format!("; replace U+{:04X} on this line with {plain}", u32::from(found));
    }
    String::new()
}

/// Dotted keys within inline tables nest thousands deep, which would overflow the stack in a plain drop.
fn drop_without_recursion(root: DeTable<'_>) {
    let mut rest = vec![DeValue::Table(root)];
    while let Some(value) = rest.pop() {
        match value {
            DeValue::Table(table) => rest.extend(table.into_iter().map(|(_, value)| value.into_inner())),
            DeValue::Array(items) => rest.extend(items.into_iter().map(Spanned::into_inner)),
            _ => {}
        }
    }
}

impl Reader<'_, '_> {
    pub fn place(&self, item: Item<'_>) -> Place {
        Place::new(self.file, item.span())
    }

    fn entries_of<'a>(&self, table: &'a DeTable<'a>) -> Vec<KeyValue<'a>> {
        let entries = table.iter();
        entries
            .map(|(key, item)| KeyValue {
                key: key.get_ref(),
                place: Place::new(self.file, key.span()),
                item,
            })
            .collect()
    }

    /// Returns `found`. If that is `None`, it reports that the item is not what `key` takes.
    pub fn expect<T>(&mut self, item: Item<'_>, key: &str, expected: &str, found: Option<T>) -> Option<T> {
        if found.is_none() {
            let kind = match item.get_ref() {
                DeValue::String(_) => "a string",
                DeValue::Integer(_) => "an integer",
                DeValue::Float(_) => "a float",
                DeValue::Boolean(_) => "a bool",
                DeValue::Datetime(_) => "a date",
                DeValue::Array(_) => "a list",
                DeValue::Table(_) => "a table",
            };
            self.report.add(
                self.place(item),
                format_args!("{} takes {expected}, but this is {kind}", Quoted(key)),
            );
        }
        found
    }

    pub fn table<'a>(&mut self, item: Item<'a>, key: &str) -> Vec<KeyValue<'a>> {
        let entries = item.get_ref().as_table().map(|table| self.entries_of(table));
        self.expect(item, key, "a table", entries).unwrap_or_default()
    }

    pub fn text<'a>(&mut self, entry: &KeyValue<'a>) -> Option<(&'a str, Place)> {
        let text = self.expect(entry.item, entry.key, "a string", entry.item.get_ref().as_str())?;
        Some((text, self.place(entry.item)))
    }

    pub fn reference(&mut self, entry: &KeyValue<'_>) -> Option<Reference> {
        let (name, place) = self.text(entry)?;
        Some(Reference {
            name: name.into(),
            place,
        })
    }

    /// A list of names, each once.
    pub fn names(&mut self, entry: &KeyValue<'_>) -> Vec<Reference> {
        const EXPECTED: &str = "a list of names, like `[\"A\", \"B\"]`";
        let items = self.expect(entry.item, entry.key, EXPECTED, entry.item.get_ref().as_array());
        let mut names = Vec::new();
        let mut seen = BTreeSet::new();
        for item in items.into_iter().flat_map(|items| items.iter()) {
            match self.expect(item, entry.key, EXPECTED, item.get_ref().as_str()) {
                Some(name) if seen.insert(name) => names.push(Reference {
                    name: name.into(),
                    place: self.place(item),
                }),
                Some(name) => self
                    .report
                    .add(self.place(item), format_args!("{} is listed twice", Quoted(name))),
                None => {}
            }
        }
        names
    }

    pub fn unknown_key(&mut self, entry: &KeyValue<'_>, known: &[&str]) {
        let advice = format_args!("expected one of `{}`", known.join("`, `"));
        self.report
            .unknown(entry.place, "key", entry.key, known.iter().copied(), advice);
    }

    /// A value that lies within `depth` lists and tables.
    pub fn value(&mut self, item: Item<'_>, depth: usize) -> Option<Value> {
        let problem = match item.get_ref() {
            DeValue::String(text) => return Some(Value::String(text.to_string())),
            DeValue::Boolean(flag) => return Some(Value::Bool(*flag)),
            DeValue::Integer(digits) => match i64::from_str_radix(digits.as_str(), digits.radix()) {
                Ok(int) => return Some(Value::Int(int)),
                Err(_) => "this integer does not fit in 64 bits with a sign".into(),
            },
            DeValue::Float(digits) => match digits.as_str().parse::<f64>() {
                // `nan` and `-nan` hash alike, so they must be alike.
                Ok(float) if float.is_nan() => return Some(Value::Float(f64::NAN)),
                Ok(float) if float.is_finite() || digits.as_str().contains("inf") => return Some(Value::Float(float)),
                _ => "this float does not fit in 64 bits".into(),
            },
            DeValue::Datetime(_) => "no field holds a date or a time: put it in quotes to make it a string".into(),
            _ if depth >= limits::NESTING => format!("lists and tables nest more than {} deep here", limits::NESTING),
            DeValue::Array(items) => {
                // Every item is read before the first failure counts, so that each mistake is reported.
                let items: Vec<_> = items.iter().map(|item| self.value(item, depth + 1)).collect();
                return items.into_iter().collect::<Option<_>>().map(Value::List);
            }
            DeValue::Table(table) => {
                let entries = table
                    .iter()
                    .map(|(key, item)| Some((key.get_ref().to_string(), self.value(item, depth + 1)?)));
                let entries: Vec<_> = entries.collect();
                return entries.into_iter().collect::<Option<_>>().map(Value::Map);
            }
        };
        self.report.add(self.place(item), problem);
        None
    }

    /// Like [`value`](Self::value), but it remembers where each part of a table stands.
    pub fn node(&mut self, entry: &KeyValue<'_>, owner: Option<DescriptorId>, depth: usize) -> Option<Node> {
        let shape = match entry.item.get_ref() {
            DeValue::Table(table) if depth < limits::NESTING => {
                let entries = self.entries_of(table).into_iter();
                let nodes = entries.filter_map(|entry| Some((entry.key.into(), self.node(&entry, owner, depth + 1)?)));
                Shape::Table(Arc::new(nodes.collect()))
            }
            _ => Shape::Leaf(Arc::new(self.value(entry.item, depth)?)),
        };
        Some(Node {
            places: Some(Places {
                key: entry.place,
                value: self.place(entry.item),
            }),
            owner,
            level: self.level,
            shape,
        })
    }
}

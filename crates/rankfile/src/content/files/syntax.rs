//! From TOML to plain values. A reader reports what it cannot take and goes on with the rest.

use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::limits;
use super::node::{Node, Places, Shape};
use super::report::{Place, Quoted, Report};
use crate::{DescriptorId, Value};

pub type Item<'a> = &'a Spanned<DeValue<'a>>;

/// A key of a table, with its value.
pub struct Entry<'a> {
    pub key: &'a str,
    pub place: Place,
    pub item: Item<'a>,
}

/// Reads one file.
pub struct Reader<'r, 'p> {
    pub report: &'r mut Report<'p>,
    file: usize,
}

/// Parses a file, and hands each entry at its top level to `visit`.
pub fn parse(report: &mut Report<'_>, file: usize, mut visit: impl FnMut(&mut Reader<'_, '_>, Entry<'_>)) {
    let text = report.files[file].1;
    let cutoff = super::noise::cutoff(text);
    let (root, errors) = DeTable::parse_recoverable(&text[..cutoff.unwrap_or(text.len())]);
    for error in errors {
        if report.is_full() {
            break;
        }
        let span = error.span().unwrap_or_default();
        // Text pasted from a web page brings spaces that look like any other.
        let mut near = text
            .get(span.start..)
            .unwrap_or("")
            .chars()
            .take_while(|&c| c != '\n')
            .take(64);
        let odd = near.find(|c| c.is_whitespace() && !c.is_ascii());
        let hint = odd.map(|odd| format!("; replace U+{:04X} on this line with a plain space", u32::from(odd)));
        report.add_syntax(
            Place::new(file, span),
            format_args!("{}{}", error.message(), hint.unwrap_or_default()),
        );
    }
    // As a rule the report is full by now. Whatever it holds, a part must never pass for the whole.
    if let Some(at) = cutoff {
        report.add(
            Place::new(file, at..at),
            "there are too many syntax errors to read past here",
        );
    }
    let mut reader = Reader { report, file };
    reader
        .entries_of(root.get_ref())
        .into_iter()
        .for_each(|entry| visit(&mut reader, entry));
    // Dotted keys within inline tables nest thousands deep, which a plain drop would recurse through.
    let mut rest = vec![DeValue::Table(root.into_inner())];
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

    fn entries_of<'a>(&self, table: &'a DeTable<'a>) -> Vec<Entry<'a>> {
        let entries = table.iter();
        entries
            .map(|(key, item)| Entry {
                key: key.get_ref(),
                place: Place::new(self.file, key.span()),
                item,
            })
            .collect()
    }

    /// Passes on `found`, and reports the item if that is nothing.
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

    pub fn table<'a>(&mut self, item: Item<'a>, key: &str) -> Vec<Entry<'a>> {
        let entries = item.get_ref().as_table().map(|table| self.entries_of(table));
        self.expect(item, key, "a table", entries).unwrap_or_default()
    }

    pub fn text<'a>(&mut self, entry: &Entry<'a>) -> Option<(&'a str, Place)> {
        let text = self.expect(entry.item, entry.key, "a string", entry.item.get_ref().as_str())?;
        Some((text, self.place(entry.item)))
    }

    /// A list of names, each once.
    pub fn names(&mut self, entry: &Entry<'_>) -> Vec<(String, Place)> {
        const EXPECTED: &str = "a list of names, like `[\"A\", \"B\"]`";
        let items = self.expect(entry.item, entry.key, EXPECTED, entry.item.get_ref().as_array());
        let (mut names, mut seen) = (Vec::new(), std::collections::BTreeSet::new());
        for item in items.into_iter().flat_map(|items| items.iter()) {
            match self.expect(item, entry.key, EXPECTED, item.get_ref().as_str()) {
                Some(name) if seen.insert(name) => names.push((name.to_owned(), self.place(item))),
                Some(name) => self
                    .report
                    .add(self.place(item), format_args!("{} is listed twice", Quoted(name))),
                None => {}
            }
        }
        names
    }

    pub fn unknown_key(&mut self, entry: &Entry<'_>, known: &[&str]) {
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
    pub fn node(&mut self, entry: &Entry<'_>, owner: Option<DescriptorId>, depth: usize) -> Option<Node> {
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
            shape,
        })
    }
}

//! The descriptors that components name, in fields of the type [`DescriptorId`].

use std::collections::{BTreeMap, BTreeSet};

use super::node::{Node, Shape};
use super::report::{Place, Quoted, Report};
use crate::{DescriptorId, Value};

/// What becomes of a name that looks like a misspelling of a known descriptor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Misspelling {
    IsMistake,
    /// For a project that has run already, as one in a replay has.
    IsWarning,
}

/// Adds each of `ids` that a file wrote within `node`, with its place.
pub fn locate(node: &Node, ids: &[DescriptorId], found: &mut BTreeSet<(Place, DescriptorId)>) {
    if !ids.is_empty() {
        let by_name = ids.iter().map(|&id| (id.name(), id)).collect();
        locate_in(node, &by_name, found);
    }
}

fn locate_in(node: &Node, ids: &BTreeMap<&str, DescriptorId>, found: &mut BTreeSet<(Place, DescriptorId)>) {
    let mut note = |text: &str, place: Place| {
        if let Some(&id) = ids.get(text) {
            found.insert((place, id));
        }
    };
    match (&node.shape, node.places) {
        (Shape::Leaf(value), Some(places)) => for_each_text(value, &mut |text| note(text, places.value)),
        (Shape::Leaf(_), None) => {}
        (Shape::Table(entries), _) => {
            for (key, inner) in entries.iter() {
                if let Some(places) = inner.places {
                    note(key, places.key);
                }
            }
            for inner in entries.values() {
                locate_in(inner, ids, found);
            }
        }
    }
}

fn for_each_text(value: &Value, visit: &mut impl FnMut(&str)) {
    match value {
        Value::String(text) => visit(text),
        Value::List(items) => {
            for item in items {
                for_each_text(item, visit);
            }
        }
        Value::Map(entries) => {
            for (key, item) in entries {
                visit(key);
                for_each_text(item, visit);
            }
        }
        _ => {}
    }
}

/// Reports the names that are not among `known`. Code may still define a descriptor after the
/// files are loaded, so only a near miss is a mistake, and any other name a warning.
pub fn check(
    mentions: &BTreeSet<(Place, DescriptorId)>,
    known: &BTreeSet<&str>,
    misspelling: Misspelling,
    report: &mut Report<'_>,
) {
    let unknown = mentions.iter().filter(|(_, id)| !known.contains(id.name()));
    for &(place, id) in unknown.take(super::limits::DIAGNOSTICS) {
        let name = Quoted(id.name());
        match known.iter().find(|known| is_one_slip_apart(id.name(), known)) {
            Some(meant) => {
                let message = format!("unknown descriptor {name}; did you mean {}?", Quoted(meant));
                match misspelling {
                    Misspelling::IsMistake => report.add(place, message),
                    Misspelling::IsWarning => report.warn(place, message),
                }
            }
            None => {
                let hint = report.hint(id.name(), known.iter().copied(), "define it before it is spawned");
                report.warn(place, format_args!("unknown descriptor {name}{hint}"));
            }
        }
    }
}

/// Whether the names differ only in case, or by one letter that is added, changed or swapped with the next.
/// `Wave1` and `Wave2` are a series, not a slip. This decides which projects load, so it must never get stricter.
pub fn is_one_slip_apart(a: &str, b: &str) -> bool {
    if a.len().abs_diff(b.len()) > 1 || a.len().min(b.len()) < 3 {
        return false;
    }
    let same = |(a, b): &(u8, u8)| a.eq_ignore_ascii_case(b);
    let start = a.bytes().zip(b.bytes()).take_while(same).count();
    let (a, b) = (&a.as_bytes()[start..], &b.as_bytes()[start..]);
    let end = a
        .iter()
        .copied()
        .rev()
        .zip(b.iter().copied().rev())
        .take_while(same)
        .count();
    match (&a[..a.len() - end], &b[..b.len() - end]) {
        ([], []) => true,
        ([extra], []) | ([], [extra]) => !extra.is_ascii_digit(),
        ([a], [b]) => !a.is_ascii_digit() && !b.is_ascii_digit(),
        ([a, b], [c, d]) => a.eq_ignore_ascii_case(d) && b.eq_ignore_ascii_case(c) && !a.is_ascii_digit(),
        _ => false,
    }
}

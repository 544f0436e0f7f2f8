//! Reading references such as `"@turret/barrel"`. A component's type says where an entity is due, by asking for one as
//! it is decoded. Any other text stays text.

use std::collections::{BTreeMap, BTreeSet};

use super::node::{Node, Shape};
use super::report::Place;
use crate::Value;
use crate::base::name::Name;
use crate::base::placeholder::{self, MARK};
use crate::plan::{DynamicValue, Reference, SEPARATOR, Start, replace_placeholders};

/// A reference, and where it stands unless code passed it on.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Written {
    pub reference: Reference,
    pub place: Option<Place>,
}

/// Whether any text within a value could be a reference.
pub fn may_hold_one(value: &Value) -> bool {
    match value {
        Value::String(text) => text.starts_with(MARK),
        Value::List(items) => items.iter().any(may_hold_one),
        Value::Map(entries) => entries
            .iter()
            .any(|(key, item)| key.starts_with(MARK) || may_hold_one(item)),
        _ => false,
    }
}

/// Takes a decoded value whose placeholders are numbered by `texts`, and numbers them by what they mean instead: the
/// same text means another entity if it was written at another level of the tree. `node` is what was decoded.
pub fn identify(value: &mut Value, node: &Node, texts: &[String], spawn_names: &BTreeSet<&str>) -> Vec<Written> {
    let (mut found, mut numbers) = (Vec::new(), BTreeMap::new());
    for_each_part(value, node, &mut |part, node| {
        replace_placeholders(part, &mut |number| {
            let reference = parse(texts.get(number)?, node, spawn_names);
            let number = *numbers.entry(reference.clone()).or_insert_with(|| {
                let place = node.places.map(|places| places.value);
                found.push(Written { reference, place });
                found.len() - 1
            });
            Some(placeholder::numbered(number).into())
        });
    });
    found
}

/// Visits the parts of a value, each with the innermost node that wrote it.
fn for_each_part(value: &mut Value, node: &Node, visit: &mut impl FnMut(&mut Value, &Node)) {
    let (Value::Map(entries), Some(written)) = (&mut *value, node.table()) else {
        return visit(value, node);
    };
    for (key, part) in entries {
        match written.get(key) {
            Some(inner) => for_each_part(part, inner, visit),
            None => visit(part, node),
        }
    }
}

fn parse(text: &str, node: &Node, spawn_names: &BTreeSet<&str>) -> Reference {
    let path = &text[MARK.len_utf8()..];
    let mut steps = path.split(SEPARATOR).filter(|_| !path.is_empty()).peekable();
    let is_in_spawn = node.owner.is_none();
    let start = match steps.next_if(|first| is_in_spawn && spawn_names.contains(first)) {
        Some(spawn) => Start::Spawn(Name::new(spawn)),
        None => Start::Above(node.level),
    };
    Reference {
        start,
        path: steps.map(Name::new).collect(),
    }
}

/// Puts a value's references back as they were written.
pub fn spell_out(value: &mut Value, part: &DynamicValue) {
    replace_placeholders(value, &mut |number| {
        Some(part.references().get(number)?.to_string().into())
    });
}

/// As `spell_out`, for the values that a descriptor in code has taken over from a file.
pub fn spell_out_node(node: &mut Node, part: &DynamicValue) {
    if let Shape::Leaf(value) = &mut node.shape {
        replace_placeholders(std::sync::Arc::make_mut(value), &mut |number| {
            let reference = part.references().get(number)?;
            if let Start::Above(levels) = reference.start {
                node.level = levels;
            }
            Some(reference.to_string().into())
        });
    }
    for inner in node.table_mut().into_iter().flat_map(BTreeMap::values_mut) {
        spell_out_node(inner, part);
    }
}

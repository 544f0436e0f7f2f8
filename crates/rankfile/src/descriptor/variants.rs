//! Merging values that hold enums. Tables merge key by key, but a variant must replace another
//! variant whole. Plain data does not show which tables are variants, so the component's type is
//! asked: trial values are decoded, and keys are dropped only if the plain merge would not work.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::Value;
use crate::registry::Record;
use crate::storage::ComponentInfo;

type Table = BTreeMap<String, Value>;

/// A larger table is taken for a map. Its other entries say nothing of one entry's type, so trials leave them out.
const MOST_FIELDS: usize = 64;

/// `base` without the variants that `over` replaces, ready for a plain merge. `None` if there are none.
pub(crate) fn without_replaced_variants(component: &ComponentInfo, base: &Value, over: &Value) -> Option<Value> {
    if Record::fills(component) {
        return None;
    }
    let mut trials = Trials {
        component,
        whole: base,
        path: Vec::new(),
    };
    trials.prune(base, over).map(Value::Map)
}

/// What the component's type makes of a table.
enum Outcome {
    /// It decodes, and encodes again as this.
    Accepted(Value),
    /// Only fields are missing, which a later merge may supply.
    Incomplete,
    Refused,
}

/// Tries tables in place of the one at `path` within `whole`.
struct Trials<'a> {
    component: &'a ComponentInfo,
    whole: &'a Value,
    path: Vec<&'a str>,
}

impl<'a> Trials<'a> {
    /// Works from the inside out, so that the smallest table that settles a clash is the one replaced.
    fn prune(&mut self, base: &'a Value, over: &'a Value) -> Option<Table> {
        let (base, over) = (base.as_map()?, over.as_map()?);
        let mut kept = Cow::Borrowed(base);
        for (key, inner_over) in over {
            let Some(inner_base) = base.get(key) else { continue };
            self.path.push(key);
            if let Some(pruned) = self.prune(inner_base, inner_over) {
                kept.to_mut().insert(key.clone(), Value::Map(pruned));
            }
            self.path.pop();
        }
        match (self.give_way(base, &kept, over), kept) {
            (Some(pruned), _) | (None, Cow::Owned(pruned)) => Some(pruned),
            (None, Cow::Borrowed(_)) => None,
        }
    }

    /// What is left of `kept`, if `over` is another variant than `base`.
    fn give_way(&self, base: &Table, kept: &Table, over: &Table) -> Option<Table> {
        let added: Vec<_> = over.keys().filter(|key| !base.contains_key(*key)).collect();
        let is_other_text = |key: &&String| match (base.get(*key), &over[*key]) {
            (Some(Value::String(old)), Value::String(new)) => old != new,
            _ => false,
        };
        let reworded: Vec<_> = over.keys().filter(is_other_text).collect();
        if added.is_empty() && reworded.is_empty() {
            return None;
        }
        let has_added = |decoded: &Value| {
            let table = decoded.as_map();
            added
                .iter()
                .all(|key| table.is_some_and(|table| table.contains_key(*key)))
        };
        match self.attempt(merged(kept, over)) {
            Outcome::Refused if !self.refuses(base.clone()) => {
                // An empty table is a struct that lacks its fields, but it is no variant at all.
                let is_enum = self.refuses(Table::new());
                let has_new_tag = || reworded.iter().take(MOST_FIELDS).any(|key| self.is_tag(base, key));
                (is_enum || (has_new_tag() && !self.refuses(over.clone()))).then(Table::new)
            }
            // An untagged or flattened enum takes the first variant that fits, and ignores other keys.
            Outcome::Accepted(decoded) if !has_added(&decoded) && kept.len() <= MOST_FIELDS => {
                let without = |key: &String| {
                    let mut rest = kept.clone();
                    rest.remove(key);
                    rest
                };
                let mut candidates = kept.keys().map(without).chain([Table::new()]);
                candidates.find(|rest| match self.attempt(merged(rest, over)) {
                    Outcome::Accepted(decoded) => has_added(&decoded),
                    Outcome::Incomplete | Outcome::Refused => false,
                })
            }
            _ => None,
        }
    }

    /// Whether the text at `key` is the name of a variant, and not free text.
    fn is_tag(&self, table: &Table, key: &str) -> bool {
        let mut renamed = table.clone();
        renamed.insert(key.into(), "$no such variant".into());
        self.refuses(renamed)
    }

    fn refuses(&self, table: Table) -> bool {
        matches!(self.attempt(table), Outcome::Refused)
    }

    fn attempt(&self, table: Table) -> Outcome {
        let part = Value::Map(table);
        match self.decode(embed(self.whole, &self.path, part.clone())) {
            // A neighbour that lacks a field ends the decoding early, so try again with no neighbours.
            Outcome::Incomplete => match self.decode(embed(&Value::Null, &self.path, part)) {
                Outcome::Refused => Outcome::Refused,
                Outcome::Accepted(_) | Outcome::Incomplete => Outcome::Incomplete,
            },
            outcome => outcome,
        }
    }

    fn decode(&self, mut whole: Value) -> Outcome {
        let Some(codec) = &self.component.codec else {
            return Outcome::Refused;
        };
        // `fill` would take an empty table for the whole default.
        let is_empty = whole.as_map().is_some_and(Table::is_empty);
        if !is_empty && let Some(defaults) = codec.defaults() {
            defaults.fill(&mut whole);
        }
        match codec.prototype(&whole).and_then(|made| codec.read_prototype(&*made)) {
            Ok(decoded) => {
                let part = self
                    .path
                    .iter()
                    .try_fold(&decoded, |value, key| value.as_map()?.get(*key));
                Outcome::Accepted(part.cloned().unwrap_or_default())
            }
            Err(error) if error.is_missing_field() => Outcome::Incomplete,
            Err(_) => Outcome::Refused,
        }
    }
}

fn merged(base: &Table, over: &Table) -> Table {
    let mut merged = Value::Map(base.clone());
    merged.merge(Value::Map(over.clone()));
    let Value::Map(table) = merged else {
        unreachable!("two tables merge into a table")
    };
    table
}

/// `whole` with `part` at `path`.
fn embed(whole: &Value, path: &[&str], part: Value) -> Value {
    let Some((&step, rest)) = path.split_first() else {
        return part;
    };
    let mut table = Table::new();
    let mut inner = &Value::Null;
    if let Some(entries) = whole.as_map() {
        inner = entries.get(step).unwrap_or(inner);
        if entries.len() <= MOST_FIELDS {
            let neighbours = entries.iter().filter(|(key, _)| *key != step);
            table.extend(neighbours.map(|(key, value)| (key.clone(), value.clone())));
        }
    }
    table.insert(step.into(), embed(inner, rest, part));
    Value::Map(table)
}

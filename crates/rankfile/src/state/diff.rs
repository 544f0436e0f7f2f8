//! Comparing two states, down to the field.

use std::cmp::Ordering;
use std::fmt;

use super::dump::{DumpedEntity, Item};
use crate::base::stored_name::StoredName;
use crate::value::runs_in;
use crate::{Difference, Dump, Entity, Value};

/// Pairs up the entries of two ascending sequences by key.
fn align<K: Ord, V>(
    left: impl Iterator<Item = (K, V)>,
    right: impl Iterator<Item = (K, V)>,
) -> impl Iterator<Item = (K, Option<V>, Option<V>)> {
    let (mut left, mut right) = (left.peekable(), right.peekable());
    std::iter::from_fn(move || {
        let order = match (left.peek(), right.peek()) {
            (Some(left), Some(right)) => left.0.cmp(&right.0),
            (Some(_), None) => Ordering::Less,
            (None, _) => Ordering::Greater,
        };
        match order {
            Ordering::Less => left.next().map(|(key, value)| (key, Some(value), None)),
            Ordering::Greater => right.next().map(|(key, value)| (key, None, Some(value))),
            Ordering::Equal => left
                .next()
                .zip(right.next())
                .map(|((key, left), (_, right))| (key, Some(left), Some(right))),
        }
    })
}

/// Pairs up two lists of runs, each an item with its count, at every index where either starts a run.
fn align_runs<'v>(
    left: Vec<(usize, &'v Value)>,
    right: Vec<(usize, &'v Value)>,
) -> impl Iterator<Item = (usize, Option<&'v Value>, Option<&'v Value>)> {
    let starts = |runs: Vec<(usize, &'v Value)>| {
        let (mut starts, mut index) = (Vec::new(), 0);
        for (count, item) in runs {
            starts.push((index, Some(item)));
            index += count;
        }
        starts.push((index, None));
        starts.into_iter()
    };
    let mut items = (None, None);
    align(starts(left), starts(right)).map(move |(index, left, right)| {
        items = (left.unwrap_or(items.0), right.unwrap_or(items.1));
        (index, items.0, items.1)
    })
}

struct Differ {
    found: Vec<Difference>,
    entity: Option<Entity>,
}

impl Differ {
    fn items(&mut self, left: &[Item], right: &[Item]) {
        fn keyed(item: &Item) -> (&str, &Value) {
            (&item.name, &item.value)
        }
        for (name, left, right) in align(left.iter().map(keyed), right.iter().map(keyed)) {
            self.values(name, "", left, right);
        }
    }

    fn values(&mut self, name: &str, field: &str, left: Option<&Value>, right: Option<&Value>) {
        let within = |key: &dyn fmt::Display| {
            if field.is_empty() {
                key.to_string()
            } else {
                format!("{field}.{key}")
            }
        };
        match (left, right) {
            (None, None) => {}
            (Some(left), Some(right)) if left.same(right) => {}
            (Some(left), Some(right)) if runs_in(left).is_some() && runs_in(right).is_some() => {
                let [left, right] = [left, right].map(|paged| runs_in(paged).unwrap_or_default());
                for (index, left, right) in align_runs(left, right) {
                    self.values(name, &within(&index), left, right);
                }
            }
            (Some(Value::Map(left)), Some(Value::Map(right))) => {
                for (key, left, right) in align(left.iter(), right.iter()) {
                    self.values(name, &within(key), left, right);
                }
            }
            (Some(Value::List(left)), Some(Value::List(right))) => {
                for (index, left, right) in align(left.iter().enumerate(), right.iter().enumerate()) {
                    self.values(name, &within(&index), left, right);
                }
            }
            _ => self.found.push(Difference {
                entity: self.entity,
                name: name.into(),
                field: field.into(),
                left: left.cloned(),
                right: right.cloned(),
            }),
        }
    }
}

impl Dump {
    /// Where the two states differ: the tick, the entities in ascending order, then the resources.
    /// What decides future handles is listed only if nothing else differs.
    pub fn diff(&self, other: &Self) -> Vec<Difference> {
        let mut differ = Differ {
            found: Vec::new(),
            entity: None,
        };
        let tick = |dump: &Self| Value::of(&dump.tick).unwrap_or_default();
        differ.values(
            &StoredName::Other("tick").to_string(),
            "",
            Some(&tick(self)),
            Some(&tick(other)),
        );
        fn keyed(dumped: &DumpedEntity) -> (Entity, &[Item]) {
            (dumped.entity, &dumped.items)
        }
        for (entity, left, right) in align(self.entities.iter().map(keyed), other.entities.iter().map(keyed)) {
            differ.entity = Some(entity);
            match left.zip(right) {
                Some((left, right)) => differ.items(left, right),
                None => differ.values("", "", left.map(|_| &Value::Null), right.map(|_| &Value::Null)),
            }
        }
        differ.entity = None;
        differ.items(&self.resources, &other.resources);
        if differ.found.is_empty() {
            differ.items(&self.bookkeeping, &other.bookkeeping);
        }
        differ.found
    }
}

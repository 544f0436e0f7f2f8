//! A state as plain values, for people to read and compare. It is an export, never read back.

use std::fmt;
use std::sync::Arc;

use super::Parts;
use super::format::{Parse, Parsed, SAVE};
use crate::base::bits::{BLOCK, ones};
use crate::base::stored_name::{StoredName, unmarked};
use crate::{Entity, Error, Save, Value};

/// A value under its stored name.
#[derive(Clone, Debug)]
pub(super) struct Item {
    pub name: Arc<str>,
    pub value: Value,
}

impl Item {
    fn as_pair(&self) -> (&str, &Value) {
        (&self.name, &self.value)
    }
}

#[derive(Clone, Debug)]
pub(super) struct DumpedEntity {
    pub entity: Entity,
    pub items: Vec<Item>,
}

/// A state in readable form. It needs none of the program's types.
///
/// Displaying it lists the resources, then each entity with its components, in order.
///
/// ```
/// # use rankfile::prelude::*;
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Health { current: u32 }
/// let mut world = World::new();
/// let hero = world.spawn(Health { current: 10 });
/// let before = world.dump()?;
///
/// world.get_mut::<Health>(hero).unwrap().current = 7;
/// let differences = before.diff(&world.dump()?);
/// assert_eq!(differences[0].to_string(), "0v1 Health.current: 10 != 7");
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dump {
    pub(super) tick: u64,
    /// Ascending. Every list of items here is sorted by name.
    pub(super) entities: Vec<DumpedEntity>,
    pub(super) resources: Vec<Item>,
    /// What decides future handles.
    pub(super) bookkeeping: Vec<Item>,
}

impl Dump {
    /// The tick of the state.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The resources, sorted by name. The names of the library's own start with `$`.
    pub fn resources(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.resources.iter().map(Item::as_pair)
    }

    /// The entities, ascending, each with its components, sorted by name. What the library keeps for an entity, such
    /// as its group and its scripts, is among them under a name that starts with `$`.
    pub fn entities(&self) -> impl Iterator<Item = (Entity, impl Iterator<Item = (&str, &Value)>)> {
        let entities = self.entities.iter();
        entities.map(|dumped| (dumped.entity, dumped.items.iter().map(Item::as_pair)))
    }

    pub(crate) fn of(save: &Save, parts: Parts) -> Result<Self, Error> {
        Parsed::of(save)
            .and_then(|parsed| Self::read(&parsed, parts))
            .map_err(|cause| SAVE.refuse(cause))
    }

    pub(super) fn read(parsed: &Parsed<'_>, parts: Parts) -> Parse<Self> {
        let alive = (0..parsed.slots.blocks.len() * BLOCK).filter_map(|slot| parsed.slots.entity(slot));
        let entities = alive
            .map(|entity| DumpedEntity {
                entity,
                items: Vec::new(),
            })
            .collect();
        let mut dump = Self {
            tick: parsed.tick,
            entities,
            resources: Vec::new(),
            bookkeeping: Vec::new(),
        };
        for section in &parsed.columns {
            let name = Arc::from(section.name);
            parsed.each_block(section, |block, word, decoder| {
                for slot in ones(block, word) {
                    dump.add_to_entity(slot, &name, decoder.value()?);
                }
                Ok(())
            })?;
        }
        for section in &parsed.resources {
            dump.resources.push(Item {
                name: section.name.into(),
                value: section.body.clone().value()?,
            });
        }
        for part in parts {
            part.dump(parsed, &mut dump)?;
        }
        for items in dump
            .entities
            .iter_mut()
            .map(|dumped| &mut dumped.items)
            .chain([&mut dump.bookkeeping])
        {
            items.sort_by(|a, b| a.name.cmp(&b.name));
        }
        Ok(dump)
    }

    /// Adds a value to the entity in a live slot.
    pub(crate) fn add_to_entity(&mut self, slot: usize, name: &Arc<str>, value: Value) {
        let position = self.entities.partition_point(|dumped| dumped.entity.index() < slot);
        self.entities[position].items.push(Item {
            name: name.clone(),
            value,
        });
    }

    /// Adds a list that is not shown, and is compared only if nothing else differs.
    pub(crate) fn add_bookkeeping(&mut self, name: &str, list: impl Iterator<Item = Value>) {
        let name = StoredName::Other(name).to_string().into();
        self.bookkeeping.push(Item {
            name,
            value: Value::List(list.collect()),
        });
    }
}

impl fmt::Display for Dump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.entities.len();
        writeln!(
            f,
            "tick {}, {count} {}",
            self.tick,
            if count == 1 { "entity" } else { "entities" }
        )?;
        for Item { name, value } in &self.resources {
            writeln!(f, "resource {} = {value}", name.escape_debug())?;
        }
        for DumpedEntity { entity, items } in &self.entities {
            writeln!(f, "entity {entity}")?;
            items.iter().try_for_each(|item| write_item(f, item))?;
        }
        Ok(())
    }
}

fn write_item(f: &mut fmt::Formatter<'_>, Item { name, value }: &Item) -> fmt::Result {
    let stored = StoredName::parse(name);
    if let Some(noun) = stored.noun_of_items()
        && let Value::List(list) = value
    {
        return list.iter().try_for_each(|item| writeln!(f, "  {noun} {item}"));
    }
    match (stored, value) {
        (StoredName::Ancestor(descriptor), _) => writeln!(f, "  is a {}", descriptor.escape_debug()),
        (_, Value::Null) => writeln!(f, "  {}", unmarked(name).escape_debug()),
        _ => writeln!(f, "  {} = {value}", unmarked(name).escape_debug()),
    }
}

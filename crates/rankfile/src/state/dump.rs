//! A state as plain values, for people to read and compare. It is an export, never read back.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::envelope::SAVE;
use super::parse::{Parse, Parsed};
use super::read_back::SCRIPTS;
use crate::ancestry::ANCESTOR;
use crate::bits::{BLOCK, ones};
use crate::{Entity, Error, Save, Value, World};

/// Named values, sorted by name.
pub(super) type Items = Vec<(Arc<str>, Value)>;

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
    /// Ascending. Beside components, the items are `$group`, `$scripts` and the columns of marks.
    pub(super) entities: Vec<(Entity, Items)>,
    pub(super) resources: Items,
    /// What decides future handles: generations, block keys and script ids.
    pub(super) bookkeeping: Items,
}

impl Dump {
    fn of(parsed: &Parsed<'_>) -> Parse<Self> {
        let slots = 0..parsed.blocks.len() * BLOCK;
        let mut entities: Vec<(Entity, Items)> = slots
            .filter_map(|slot| parsed.entity(slot))
            .map(|entity| (entity, Vec::new()))
            .collect();
        let mut add = |slot: usize, name: &Arc<str>, value| {
            let row = entities.partition_point(|row| row.0.index() < slot);
            entities[row].1.push((name.clone(), value));
        };
        for (name, section) in &parsed.columns {
            let name = Arc::from(*name);
            parsed.each_block(section, |block, word, decoder| {
                ones(block, word).try_for_each(|slot| decoder.value().map(|value| add(slot, &name, value)))
            })?;
        }
        let mut scripts = BTreeMap::<Entity, Vec<Value>>::new();
        parsed.each_script(|script, decoder| {
            let id = format!("{}v{}", script.id, parsed.script_generations[script.id as usize]);
            let fields = [
                ("type", script.kind.into()),
                ("id", id.into()),
                ("started", script.started.into()),
                ("fields", decoder.value()?),
            ];
            scripts
                .entry(script.entity)
                .or_default()
                .push(Value::Map(fields.map(|(name, value)| (name.to_owned(), value)).into()));
            Ok(())
        })?;
        let name = Arc::from(SCRIPTS);
        scripts
            .into_iter()
            .for_each(|(entity, list)| add(entity.index(), &name, Value::List(list)));
        entities.iter_mut().for_each(|row| row.1.sort_by(|a, b| a.0.cmp(&b.0)));

        let resources = parsed
            .resources
            .iter()
            .map(|(name, section)| Ok((Arc::from(*name), section.clone().value()?)));
        Ok(Self {
            tick: parsed.tick,
            entities,
            resources: resources.collect::<Parse<_>>()?,
            bookkeeping: bookkeeping(parsed),
        })
    }
}

fn bookkeeping(parsed: &Parsed<'_>) -> Items {
    let generation = |generation: u32| Value::Int((generation & !crate::entity::DEAD.get()).into());
    let slots = parsed
        .blocks
        .iter()
        .flat_map(|block| block.generations)
        .map(|slot| generation(slot.get()));
    let keys = parsed.keys.iter().map(|key| {
        Value::List(
            key.components
                .iter()
                .chain(&key.cluster)
                .map(|&name| name.into())
                .collect(),
        )
    });
    let block_keys = parsed
        .block_keys
        .iter()
        .map(|key| key.map_or(Value::Null, |key| Value::Int(key as i64)));
    vec![
        ("$block_keys".into(), Value::List(block_keys.collect())),
        ("$keys".into(), Value::List(keys.collect())),
        (
            "$script_generations".into(),
            Value::List(parsed.script_generations.iter().copied().map(generation).collect()),
        ),
        ("$slot_generations".into(), Value::List(slots.collect())),
    ]
}

impl fmt::Display for Dump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "tick {}, {} {}",
            self.tick,
            self.entities.len(),
            if self.entities.len() == 1 { "entity" } else { "entities" }
        )?;
        for (name, value) in &self.resources {
            writeln!(f, "resource {} = {value}", name.escape_debug())?;
        }
        for (entity, items) in &self.entities {
            writeln!(f, "entity {entity}")?;
            for (name, value) in items {
                match (name.strip_prefix(ANCESTOR), name.strip_prefix('$'), value) {
                    (Some(descriptor), ..) => writeln!(f, "  is a {}", descriptor.escape_debug())?,
                    (_, Some("scripts"), Value::List(scripts)) => {
                        scripts.iter().try_for_each(|script| writeln!(f, "  script {script}"))?
                    }
                    (_, builtin, Value::Null) => writeln!(f, "  {}", builtin.unwrap_or(name).escape_debug())?,
                    (_, builtin, value) => writeln!(f, "  {} = {value}", builtin.unwrap_or(name).escape_debug())?,
                }
            }
        }
        Ok(())
    }
}

impl Save {
    /// The save in readable form.
    ///
    /// # Errors
    /// If it is malformed.
    pub fn dump(&self) -> Result<Dump, Error> {
        Parsed::of(self)
            .and_then(|parsed| Dump::of(&parsed))
            .map_err(|cause| SAVE.refuse(cause))
    }
}

impl World {
    /// All state in readable form, as a save would hold it.
    ///
    /// # Errors
    /// If a value's `Serialize` fails, or the state passes the limits of a [`save`](Self::save).
    pub fn dump(&mut self) -> Result<Dump, Error> {
        self.write_state()?.save.dump()
    }
}

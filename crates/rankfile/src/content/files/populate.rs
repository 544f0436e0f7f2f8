//! Starting a run: the spawns, and then the setup. All counts are known before anything is spawned.

use super::limits;
use crate::change::Timing;
use crate::content::run::{self, Expression};
use crate::descriptor::tree::{self, SpawnEntry};
use crate::{Content, Error, Value, World, descriptor};

/// A `[[spawn]]` table.
pub struct Spawn {
    /// Its count is 0 if an expression gives that.
    pub entry: SpawnEntry,
    pub(in crate::content) count: Option<Expression>,
    /// What each one counts towards the limits on spawns.
    pub entities_each: u64,
    pub bytes_each: u64,
    pub hash: u128,
}

pub(crate) fn populate(world: &mut World) -> Result<(), Error> {
    let content = crate::content::content(world).cloned().ok_or(Error::NoContent {})?;
    let entries = counted(world, &content)?;
    spawn_all(world, &entries)?;
    run::set_up(world, &content)
}

fn counted(world: &mut World, content: &Content) -> Result<Vec<SpawnEntry>, Error> {
    let spawns = &content.0.spawns;
    let mut entities: u64 = spawns.iter().map(|it| it.entry.count * it.entities_each).sum();
    let mut bytes: u64 = spawns.iter().map(|it| it.entry.count * it.bytes_each).sum();
    let mut entries = Vec::new();
    for spawn in spawns {
        let mut entry = spawn.entry.clone();
        if let Some(expression) = &spawn.count {
            let value = expression.value(world, content)?;
            entry.count = count(&value).map_err(|reason| expression.failure(content, &reason))?;
            entities += entry.count * spawn.entities_each;
            bytes = bytes.saturating_add(entry.count.saturating_mul(spawn.bytes_each));
            if let Some(reason) = limits::refuse_spawns(entities, bytes) {
                return Err(expression.failure(content, &reason));
            }
        }
        entries.push(entry);
    }
    Ok(entries)
}

fn count(value: &Value) -> Result<u64, String> {
    match value.as_float() {
        Some(count) if (0.0..=limits::SPAWNS as f64).contains(&count) => Ok(count.round() as u64),
        Some(_) => Err(format!("it goes from 0 to {}, but gave {value}", limits::SPAWNS)),
        None => Err(format!("it must give a number, but gave {}", value.kind())),
    }
}

fn spawn_all(world: &mut World, spawns: &[SpawnEntry]) -> Result<(), Error> {
    if spawns.iter().any(|entry| entry.name.is_some()) {
        return tree::spawn_together(world, spawns);
    }
    for entry in spawns {
        // A tree's plan is as large as the tree.
        if entry.count > 0
            || world
                .descriptor_table()
                .named(entry.descriptor.base.name())?
                .children
                .is_empty()
        {
            descriptor::plan_for(world, &entry.descriptor, None)?;
        }
    }
    world.operation(|world| {
        for SpawnEntry { descriptor, count, .. } in spawns {
            for _ in 0..*count {
                descriptor::spawn(world, None, descriptor.clone(), Timing::Immediate)?;
            }
        }
        Ok(())
    })
}

//! Spawning many descriptors as one, so that each can refer to any other, earlier or later.

use scopeguard::ScopeGuard;

use super::{Placed, Surroundings, abandon, allocate, announce, write};
use crate::base::name::Name;
use crate::descriptor::planning::tree_plan_for;
use crate::{Error, Overridden, World};

/// What a `[[spawn]]` table asks for.
#[derive(Clone)]
pub(crate) struct SpawnEntry {
    pub descriptor: Overridden,
    pub count: u64,
    /// If it has one, `count` is 1.
    pub name: Option<Name>,
}

/// The entities get the handles that they would get one by one.
pub(crate) fn spawn_together(world: &mut World, entries: &[SpawnEntry]) -> Result<(), Error> {
    let mut planned = Vec::new();
    for entry in entries.iter().filter(|entry| entry.count > 0) {
        planned.push((entry, tree_plan_for(world, &entry.descriptor)?));
    }
    let (store, descriptors) = world.store_and_descriptors();
    let (plans, columns) = (descriptors.plans(), descriptors.child_columns());
    let (mut entities, mut trees, mut named) = (Vec::new(), Vec::new(), Vec::new());
    for &(entry, plan) in &planned {
        for _ in 0..entry.count {
            let first = entities.len();
            trees.push(Placed { plan, first });
            named.extend(entry.name.map(|name| (name, Placed { plan, first })));
            allocate(store, plans, plan, &mut entities);
        }
    }
    named.sort_unstable_by_key(|&(name, _)| name);

    let mut store = scopeguard::guard(store, |store| abandon(store, &entities));
    let around = Surroundings {
        plans,
        entities: &entities,
        named: &named,
    };
    let descriptors = planned
        .iter()
        .flat_map(|(entry, _)| (0..entry.count).map(|_| entry.descriptor.clone()));
    for (&tree, descriptor) in trees.iter().zip(descriptors) {
        write::tree(&mut store, columns, around, tree, descriptor)?;
    }
    ScopeGuard::into_inner(store);
    world.operation(|world| announce(world, &trees, &entities, None));
    Ok(())
}

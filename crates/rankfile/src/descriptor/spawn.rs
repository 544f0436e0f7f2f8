//! Spawning a descriptor: its shape leads to a plan, and the plan says where each value goes. All checks come first.

use super::shape::Shape;
use super::{Descriptor, planning, tree, write};
use crate::change::{self, Timing};
use crate::plan::{Plan, PlanId};
use crate::storage::{ColumnId, MAX_SLOTS, PendingRows, Places, Store};
use crate::{Entity, Error, Group, World};

/// Builds an entity. `group` overrides the descriptor's own.
#[inline(always)]
pub(crate) fn spawn(
    world: &mut World,
    group: Option<Group>,
    descriptor: impl Descriptor,
    timing: Timing,
) -> Result<Entity, Error> {
    // For a typed descriptor these tests are constants.
    let shape = Shape::of(&descriptor, group);
    if shape.has_children {
        tree::spawn_shaped(world, shape, group, descriptor, timing)
    } else if shape.has_targets {
        spawn_with_links(world, shape, group, descriptor, timing)
    } else {
        spawn_unchecked(world, shape, group, descriptor)
    }
}

#[inline(always)]
fn spawn_with_links(
    world: &mut World,
    shape: Shape,
    group: Option<Group>,
    descriptor: impl Descriptor,
    timing: Timing,
) -> Result<Entity, Error> {
    let plan_id = plan_of_shape(world, shape.key, &descriptor, group)?;
    let plan = &world.descriptor_table().plans()[plan_id];
    if !plan.tree().is_empty() {
        return tree::spawn(world, plan_id, group, descriptor, Some(timing));
    }
    let dangling = write::dangling_links(world.store(), plan.contents(), &descriptor, timing)?;
    if dangling.is_empty() {
        spawn_unchecked(world, shape, group, descriptor)
    } else {
        spawn_dangling(world, group, &mut Some(descriptor), dangling)
    }
}

/// Spawns a descriptor whose values in the `dangling` columns link to dead entities.
#[cold]
fn spawn_dangling(
    world: &mut World,
    group: Option<Group>,
    descriptor: &mut Option<impl Descriptor>,
    dangling: Vec<ColumnId>,
) -> Result<Entity, Error> {
    world.operation(|world| {
        let entity = spawn_slow(world, group, descriptor)?;
        for column in dangling {
            world.report_dangling(entity, column);
        }
        Ok(entity)
    })
}

/// Spawns a descriptor whose links, if any, have been checked.
#[inline(always)]
fn spawn_unchecked(
    world: &mut World,
    shape: Shape,
    group: Option<Group>,
    descriptor: impl Descriptor,
) -> Result<Entity, Error> {
    let (store, descriptors) = world.store_and_descriptors();
    if let Some(plan_id) = descriptors.plans().find(shape.key)
        && let plan = &descriptors.plans()[plan_id]
        && let Some(block) = store.slots().open_block(plan.pool())
    {
        let written = if shape.is_dynamic {
            write_through_kept_places(store, plan, block, descriptor)
        } else {
            write_through_batch(store, plan, block, descriptor)
        };
        return match written {
            Ok(offset) => {
                let entity = store.slots_mut().allocate_one(block, offset);
                if !plan.is_plain(store.interest()) || group.is_some() {
                    change::finish_spawn(world, entity, plan_id, group.as_ref());
                }
                Ok(entity)
            }
            Err(descriptor) => spawn_slow(world, group, &mut Some(descriptor)),
        };
    }
    spawn_slow(world, group, &mut Some(descriptor))
}

/// Writes the values and the ancestry of the block's next entity, and returns its offset. Gives the descriptor back
/// if a column is not ready.
#[inline(always)]
fn write_through_batch<D: Descriptor>(store: &mut Store, plan: &Plan, block: usize, descriptor: D) -> Result<usize, D> {
    let (mut rows, mut places) = (PendingRows::new(store, block), Places::new());
    let mut batch = rows.batch(&mut places);
    write::locate(plan.contents(), &descriptor, &mut batch);
    if !batch.has_room() {
        return Err(descriptor);
    }
    let offset = write::push(plan.contents(), descriptor, &mut batch);
    let (store, slots) = rows.commit();
    write::mark_ancestry(plan.contents(), store, block, slots);
    Ok(offset)
}

/// As `write_through_batch`.
#[inline(always)]
fn write_through_kept_places<D: Descriptor>(
    store: &mut Store,
    plan: &Plan,
    block: usize,
    descriptor: D,
) -> Result<usize, D> {
    let contents = plan.contents();
    let offset = store.slots().free(block).trailing_zeros() as usize;
    let Some(places) = store.kept_places(plan.identity(), block, &contents.steps, &contents.ancestors) else {
        return Err(descriptor);
    };
    places.push(offset, |row| write::write_row(contents, descriptor, row));
    Ok(offset)
}

/// A spawn that needs a plan, a block or a cell first, that has children, or that fails. The descriptor comes
/// wrapped, which makes a copy, so that on the fast path its values can stay in registers.
#[cold]
#[inline(never)]
fn spawn_slow(
    world: &mut World,
    group: Option<Group>,
    descriptor: &mut Option<impl Descriptor>,
) -> Result<Entity, Error> {
    let descriptor = descriptor.take().expect("the caller passes one");
    let plan_id = plan_for(world, &descriptor, group)?;
    if !world.descriptor_table().plans()[plan_id].tree().is_empty() {
        return tree::spawn(world, plan_id, group, descriptor, None);
    }
    let (store, descriptors) = world.store_and_descriptors();
    let plan = &descriptors.plans()[plan_id];
    let entity = change::build(store, plan.pool(), |store, slot| {
        write::write_to_slot(plan.contents(), descriptor, store, slot);
    });
    change::finish_spawn(world, entity, plan_id, group.as_ref());
    Ok(entity)
}

/// The plan of a descriptor, which is made if there is none.
#[inline(always)]
pub(crate) fn plan_for(world: &mut World, descriptor: &impl Descriptor, group: Option<Group>) -> Result<PlanId, Error> {
    plan_of_shape(world, Shape::of(descriptor, group).key, descriptor, group)
}

#[inline(always)]
fn plan_of_shape(
    world: &mut World,
    shape: u64,
    descriptor: &impl Descriptor,
    group: Option<Group>,
) -> Result<PlanId, Error> {
    match world.descriptor_table().plans().find(shape) {
        Some(plan) => Ok(plan),
        None => planning::make_plan(world, descriptor, group, shape),
    }
}

/// Makes room for `additional` entities like `sample`.
pub(crate) fn reserve(world: &mut World, sample: &impl Descriptor, additional: usize) -> Result<(), Error> {
    let plan = plan_for(world, sample, None)?;
    let (store, descriptors) = world.store_and_descriptors();
    store.reserve(
        descriptors.plans()[plan].contents().columns(),
        additional.min(MAX_SLOTS),
    );
    Ok(())
}

/// Spawns each descriptor in turn, and applies what observers queued after the last.
pub(crate) fn spawn_batch<D: Descriptor>(
    world: &mut World,
    mut descriptors: impl Iterator<Item = D>,
) -> Result<Vec<Entity>, Error> {
    world.operation(|world| {
        let count = descriptors.size_hint().0;
        let mut entities = Vec::with_capacity(count);
        let mut next = descriptors.next();
        if let Some(first) = &next
            && count > 1
        {
            reserve(world, first, count)?;
        }
        while let Some(descriptor) = next {
            next = match fill_block(world, descriptor, &mut descriptors, &mut entities) {
                Filled::Until(left_over) => left_over,
                Filled::Nothing(descriptor) => {
                    entities.push(spawn_alone(world, &mut Some(descriptor))?);
                    descriptors.next()
                }
            };
        }
        Ok(entities)
    })
}

#[inline(never)]
fn spawn_alone(world: &mut World, descriptor: &mut Option<impl Descriptor>) -> Result<Entity, Error> {
    spawn(
        world,
        None,
        descriptor.take().expect("the caller passes one"),
        Timing::Immediate,
    )
}

enum Filled<D> {
    /// Some were spawned, and this one was the first left over, if any.
    Until(Option<D>),
    /// This one must be spawned alone: someone has to hear of it, or its block is not ready.
    Nothing(D),
}

/// Spawns `first`, and then more for as long as its block has room and they have its plan.
#[inline(always)]
fn fill_block<D: Descriptor>(
    world: &mut World,
    first: D,
    rest: &mut impl Iterator<Item = D>,
    entities: &mut Vec<Entity>,
) -> Filled<D> {
    let shape = Shape::of(&first, None).key;
    let (store, descriptors) = world.store_and_descriptors();
    let Some(plan) = descriptors.plans().find(shape).map(|plan| &descriptors.plans()[plan]) else {
        return Filled::Nothing(first);
    };
    let Some(block) = store
        .slots()
        .open_block(plan.pool())
        .filter(|_| plan.is_plain(store.interest()))
    else {
        return Filled::Nothing(first);
    };
    // After a panic too, those written so far come to life, as they would have one by one.
    let mut rows = scopeguard::guard(PendingRows::new(store, block), |mut rows| {
        let (store, slots) = rows.commit();
        if slots != 0 {
            store.slots_mut().allocate_all(block, slots, entities);
            write::mark_ancestry(plan.contents(), store, block, slots);
        }
    });
    let mut places = Places::new();
    let mut batch = rows.batch(&mut places);
    write::locate(plan.contents(), &first, &mut batch);
    if !batch.has_room() {
        return Filled::Nothing(first);
    }
    let mut descriptor = first;
    loop {
        write::push(plan.contents(), descriptor, &mut batch);
        match rest.next() {
            Some(next) if batch.has_room() && Shape::of(&next, None).key == shape => descriptor = next,
            left_over => return Filled::Until(left_over),
        }
    }
}

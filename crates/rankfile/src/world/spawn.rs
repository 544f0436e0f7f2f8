//! Making entities. All checks come first, and a spawn that panics midway leaves no entity.

use scopeguard::ScopeGuard;

use super::observers::Signal;
use crate::bits::BLOCK;
use crate::descriptor::Probe;
use crate::error::or_panic;
use crate::storage::{Filling, Places, Role, Store, hook};
use crate::{Descriptor, Entity, Error, Group, Parent, World};

impl World {
    /// Builds an entity, in its descriptor's group or else the default one.
    ///
    /// Entities that are spawned with the same components lie together, so spawn them whole.
    ///
    /// # Panics
    /// Where [`try_spawn`](Self::try_spawn) fails.
    #[inline]
    #[track_caller]
    pub fn spawn(&mut self, descriptor: impl Descriptor) -> Entity {
        or_panic(self.spawn_maybe_in(None, descriptor))
    }

    /// Builds an entity in a group.
    ///
    /// # Panics
    /// Where [`try_spawn`](Self::try_spawn) fails.
    #[inline]
    #[track_caller]
    pub fn spawn_in(&mut self, group: Group, descriptor: impl Descriptor) -> Entity {
        or_panic(self.spawn_maybe_in(Some(group), descriptor))
    }

    /// As [`spawn`](Self::spawn), for a descriptor that may be wrong.
    ///
    /// # Errors
    /// If the descriptor lists a component twice, is abstract or unknown, has a dead parent, or
    /// uses a type whose name another type has.
    ///
    /// # Panics
    /// If the world has used all of its 2^30 slots, as a `Vec` does at the end of its capacity.
    #[inline(always)]
    pub fn try_spawn(&mut self, descriptor: impl Descriptor) -> Result<Entity, Error> {
        self.spawn_maybe_in(None, descriptor)
    }

    /// As [`spawn_in`](Self::spawn_in), for a descriptor that may be wrong.
    ///
    /// # Errors
    /// As for [`try_spawn`](Self::try_spawn).
    #[inline(always)]
    pub fn try_spawn_in(&mut self, group: Group, descriptor: impl Descriptor) -> Result<Entity, Error> {
        self.spawn_maybe_in(Some(group), descriptor)
    }

    #[inline(always)]
    fn spawn_maybe_in(&mut self, group: Option<Group>, descriptor: impl Descriptor) -> Result<Entity, Error> {
        let probe = Probe::of(&descriptor, group);
        if let Some((index, pool)) = self.plans.get(probe.key)
            && probe.parent.is_none_or(|parent| self.contains(parent))
            && let Some(block) = self.store.slots.open_block(pool)
        {
            let plan = &self.plans.all[index];
            let (mut filling, mut places) = (Filling::new(&mut self.store, block), Places::new());
            let mut batch = filling.batch(&mut places);
            plan.locate(&descriptor, &mut batch);
            if batch.has_room() {
                let offset = plan.push(descriptor, &mut batch);
                let (store, slot) = filling.commit();
                let entity = store.slots.allocate_one(block, offset);
                plan.mark_ancestry(store, block, slot);
                if !plan.plain || group.is_some() {
                    self.finish_spawn(entity, index, group.as_ref());
                }
                return Ok(entity);
            }
        }
        // Wrapping makes a copy, so that on the path above the values can stay in registers.
        self.spawn_anywhere(group, &mut Some(descriptor))
    }

    /// A spawn that needs a plan, a block or a cell first, or that fails.
    #[cold]
    #[inline(never)]
    fn spawn_anywhere(
        &mut self,
        group: Option<Group>,
        descriptor: &mut Option<impl Descriptor>,
    ) -> Result<Entity, Error> {
        let descriptor = descriptor.take().expect("the caller passes one");
        let probe = Probe::of(&descriptor, group);
        let index = self.plan_for(&descriptor, group, probe.key)?;
        if let Some(parent) = probe.parent.filter(|&parent| !self.contains(parent)) {
            return Err(Error::DeadParent { parent });
        }
        let plan = &self.plans.all[index];
        let entity = build(&mut self.store, plan.pool, |store, slot| {
            plan.stamp(descriptor, store, slot)
        });
        self.finish_spawn(entity, index, group.as_ref());
        Ok(entity)
    }

    /// Gives a new entity its group and scripts, and announces it.
    #[inline(never)]
    fn finish_spawn(&mut self, entity: Entity, index: usize, group: Option<&Group>) {
        let plan = &self.plans.all[index];
        if let Some(&group) = group.or(plan.group.as_ref()) {
            self.store.set_group(entity.index(), group);
        }
        if plan.eventful {
            self.announce(entity, |world| {
                for position in 0..world.plans.all[index].scripts.len() {
                    let name = world.plans.all[index].scripts[position];
                    or_panic(world.attach_named(entity, name.as_str()));
                }
            });
        }
    }

    #[inline(always)]
    pub(crate) fn plan_for(
        &mut self,
        descriptor: &impl Descriptor,
        group: Option<Group>,
        key: u64,
    ) -> Result<usize, Error> {
        match self.plans.get(key) {
            Some((plan, _)) => Ok(plan),
            None => self.make_plan(descriptor, group, key),
        }
    }

    /// Spawns each descriptor in turn, and applies what observers queued after the last.
    ///
    /// # Panics
    /// Where [`try_spawn`](Self::try_spawn) fails.
    #[track_caller]
    pub fn spawn_batch<D: Descriptor>(&mut self, descriptors: impl IntoIterator<Item = D>) -> Vec<Entity> {
        or_panic(self.operation(|world| {
            let mut descriptors = descriptors.into_iter();
            let count = descriptors.size_hint().0;
            let mut entities = Vec::with_capacity(count);
            let mut next = descriptors.next();
            if let Some(first) = next.as_ref().filter(|_| count > 1) {
                world.reserve(first, count)?;
            }
            while let Some(descriptor) = next {
                next = match world.fill_block(descriptor, &mut descriptors, &mut entities) {
                    Ok(left_over) => left_over,
                    Err(descriptor) => {
                        entities.push(world.spawn_anywhere(None, &mut Some(descriptor))?);
                        descriptors.next()
                    }
                };
            }
            Ok(entities)
        }))
    }

    /// Spawns `first`, and then more for as long as its block has room and they have its plan.
    /// Returns the first one left over; or fails with `first` if anything has to hear of it, or
    /// its block is not ready.
    #[inline(always)]
    fn fill_block<D: Descriptor>(
        &mut self,
        first: D,
        rest: &mut impl Iterator<Item = D>,
        entities: &mut Vec<Entity>,
    ) -> Result<Option<D>, D> {
        let key = Probe::of(&first, None).key;
        let plan = self
            .plans
            .get(key)
            .map(|(plan, _)| &self.plans.all[plan])
            .filter(|plan| plan.plain);
        let Some((plan, block)) = plan.and_then(|plan| Some((plan, self.store.slots.open_block(plan.pool)?))) else {
            return Err(first);
        };
        // After a panic too, those written so far come to life, as they would have one by one.
        let mut filling = scopeguard::guard(Filling::new(&mut self.store, block), |mut filling| {
            let (store, slots) = filling.commit();
            if slots != 0 {
                store.slots.allocate_all(block, slots, entities);
                plan.mark_ancestry(store, block, slots);
            }
        });
        let mut places = Places::new();
        let mut batch = filling.batch(&mut places);
        plan.locate(&first, &mut batch);
        if !batch.has_room() {
            return Err(first);
        }
        let mut descriptor = first;
        loop {
            plan.push(descriptor, &mut batch);
            match rest.next() {
                Some(next) if batch.has_room() && Probe::of(&next, None).key == key => descriptor = next,
                left_over => return Ok(left_over),
            }
        }
    }

    /// Makes room for `additional` entities like `sample`.
    ///
    /// # Errors
    /// If `sample` could not be spawned.
    pub fn reserve(&mut self, sample: &impl Descriptor, additional: usize) -> Result<(), Error> {
        let plan = self.plan_for(sample, None, Probe::of(sample, None).key)?;
        let additional = additional.min(crate::entity::MAX_SLOTS);
        self.store.slots.reserve(additional);
        self.plans.all[plan]
            .columns()
            .for_each(|id| self.store.columns[id].column.reserve(additional));
        Ok(())
    }

    /// Builds a copy of an entity: its components (local ones if they are `Clone`), ancestry,
    /// group, disabled flag and scripts, which start afresh. Children are not copied.
    ///
    /// # Errors
    /// If the entity is dead, or its parent is and its own despawn is still queued.
    pub fn clone_entity(&mut self, original: Entity) -> Result<Entity, Error> {
        let from = self.slot_of(original, "clone")?;
        if let Some(&Parent(parent)) = self.get::<Parent>(original).filter(|parent| !self.contains(parent.0)) {
            return Err(Error::DeadParent { parent });
        }
        let info = |id: usize| (id, self.store.columns[id].info.clone());
        let held: Vec<_> = self.store.held(from).map(info).collect();
        let group = self.store.group_of(from);
        let cluster = self.store.slots.key(from / BLOCK).and_then(|key| key.cluster);
        let placed = if cluster.is_some_and(|name| name.id() == group.id()) {
            group.clustered()
        } else {
            group
        };
        let components = held.iter().filter(|(_, info)| info.role == Role::Component);
        let pool = self.pool_for(components.map(|held| held.0), placed);
        let scripts = self.scripts.copies(from);
        let entity = build(&mut self.store, pool, |store, slot| {
            store.set_group(slot, group);
            for (id, info) in &held {
                info.duplicate
                    .iter()
                    .for_each(|duplicate| duplicate(store, *id, from, slot));
            }
        });
        self.announce(entity, |world| {
            scripts
                .into_iter()
                .for_each(|script| _ = world.attach_boxed(entity, script))
        });
        Ok(entity)
    }

    /// Tells indexes, readers and observers of a new entity, once `attach` has given it its scripts.
    #[inline(always)]
    fn announce(&mut self, entity: Entity, attach: impl FnOnce(&mut Self)) {
        let (store, slot) = (&mut self.store, entity.index());
        let hooks = store.hooks_near(slot);
        if hooks & hook::TRACKED != 0 {
            store.for_each_hooked(slot, hook::TRACKED, |store, id| store.touch(id, slot));
        }
        if hooks & hook::INDEXED != 0 {
            store.index_entity(slot, true);
        }
        attach(self);
        self.operation(|world| world.notify_entity(entity, Signal::Added));
    }
}

/// Takes a slot and fills it, or frees it again if `fill` panics.
#[inline(always)]
fn build(store: &mut Store, pool: usize, fill: impl FnOnce(&mut Store, usize)) -> Entity {
    let entity = store.slots.allocate(pool);
    let mut store = scopeguard::guard(store, |store| store.abandon(entity.index()));
    fill(&mut store, entity.index());
    ScopeGuard::into_inner(store);
    entity
}

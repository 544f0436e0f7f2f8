//! One entity's components. A column without hooks is written directly; any other goes through
//! `insert_hooked` or `remove_hooked`, which keep indexes, readers and observers in step.

use std::any::Any;

use super::observers::Signal;
use crate::bits::{BLOCK, bit, cold};
use crate::component::info_of;
use crate::storage::{Store, hook};
use crate::{Component, Descriptor, Entity, Error, Parent, World, Writable};

impl World {
    /// Makes components known by name, as files and saves need for one that is generic, is not
    /// derived or shares its name. It takes one, a tuple of them, or a typed descriptor. Spawning
    /// or inserting one does it too, and so does a system or an observer that names it.
    ///
    /// # Errors
    /// If a name is invalid, or another type has it.
    pub fn register<D: Descriptor>(&mut self) -> Result<(), Error> {
        D::register_types(self)
    }

    #[inline(always)]
    fn column_of<T: Component>(&mut self) -> Result<usize, Error> {
        #[cold]
        fn register<T: Component>(store: &mut Store) -> Result<usize, Error> {
            store.register(&info_of::<T>()?)
        }
        match self.store.id_of::<T>() {
            Some(id) => Ok(id),
            None => register::<T>(&mut self.store),
        }
    }

    /// An entity's component, if the entity is alive and has one. For many look-ups, make a
    /// query once and use [`Query::get`](crate::Query::get).
    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        self.store
            .stored::<T>()
            .filter(|_| self.contains(entity))?
            .column
            .get(entity.index())
    }

    /// An entity's component, for writing. For a tracked one, use [`query_one`](Self::query_one).
    #[inline]
    pub fn get_mut<T: Writable>(&mut self, entity: Entity) -> Option<&mut T> {
        let id = self.store.id_of::<T>().filter(|_| self.contains(entity))?;
        self.store.columns[id].column.get_mut(entity.index())
    }

    /// Whether the entity is alive and has the component.
    #[inline]
    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.get::<T>(entity).is_some()
    }

    /// Gives an entity a component, in place of any that it has of that type.
    ///
    /// # Errors
    /// If the entity is dead, for a second [`TypeName`](crate::TypeName), and for a [`Parent`]
    /// that is dead or would close a cycle.
    #[inline(always)]
    pub fn insert<T: Component>(&mut self, entity: Entity, value: T) -> Result<(), Error> {
        if self.contains(entity)
            && let Some(fill) = self
                .store
                .shortcut::<T>()
                .and_then(|column| column.vacancy(entity.index()))
        {
            fill(value);
            return Ok(());
        }
        cold();
        self.insert_anywhere(entity, value)
    }

    #[inline(never)]
    fn insert_anywhere<T: Component>(&mut self, entity: Entity, value: T) -> Result<(), Error> {
        let slot = self.slot_of(entity, "insert into")?;
        let id = self.column_of::<T>()?;
        if self.store.make_shortcut::<T>(id) {
            self.store.put(id, slot, value);
            return Ok(());
        }
        let parent = (&value as &dyn Any).downcast_ref::<Parent>().copied();
        // The old value leaves through `value`, so that its destructor runs when all else is done.
        let mut value = Some(value);
        self.insert_hooked(entity, id, parent, &mut |store| {
            value = value.take().and_then(|new| store.put(id, slot, new))
        })
    }

    #[inline(never)]
    pub(super) fn insert_hooked(
        &mut self,
        entity: Entity,
        id: usize,
        parent: Option<Parent>,
        put: &mut dyn FnMut(&mut Store),
    ) -> Result<(), Error> {
        self.guard_type_name(entity, id)?;
        parent.map_or(Ok(()), |Parent(parent)| self.check_parent(entity, parent))?;
        let (slot, hooks) = (entity.index(), self.store.columns[id].hooks);
        let replaces = self.store.has(id, slot);
        let heard = !replaces || hooks & hook::INDEXED != 0;
        self.change(entity, id, heard, replaces, &mut |store| {
            put(store);
            store.touch(id, slot);
        });
        Ok(())
    }

    /// Takes a component off an entity, and returns it if there was one.
    ///
    /// # Errors
    /// If the entity is dead, or the component is its [`TypeName`](crate::TypeName).
    #[inline(always)]
    pub fn remove<T: Component>(&mut self, entity: Entity) -> Result<Option<T>, Error> {
        if self.contains(entity)
            && let Some(value) = self
                .store
                .shortcut::<T>()
                .and_then(|column| column.remove_one_of_several(entity.index()))
        {
            return Ok(Some(value));
        }
        cold();
        self.remove_anywhere(entity)
    }

    #[inline(never)]
    fn remove_anywhere<T: Component>(&mut self, entity: Entity) -> Result<Option<T>, Error> {
        let slot = self.slot_of(entity, "remove from")?;
        let Some(id) = self.store.id_of::<T>() else {
            return Ok(None);
        };
        if self.store.make_shortcut::<T>(id) {
            return Ok(self.store.take(id, slot));
        }
        let mut value = None;
        self.remove_hooked(entity, id, &mut |store| value = store.take(id, slot))?;
        Ok(value)
    }

    #[inline(never)]
    pub(super) fn remove_hooked(
        &mut self,
        entity: Entity,
        id: usize,
        take: &mut dyn FnMut(&mut Store),
    ) -> Result<(), Error> {
        self.guard_type_name(entity, id)?;
        if self.store.has(id, entity.index()) {
            self.change(entity, id, true, false, &mut |store| {
                store.hand_over_slot(id, entity.index());
                take(store);
            });
        }
        Ok(())
    }

    /// Runs a write to one slot of a column between the observers that lose and gain the entity.
    fn change(&mut self, entity: Entity, id: usize, heard: bool, replaces: bool, write: &mut dyn FnMut(&mut Store)) {
        let (slot, hooks) = (entity.index(), self.store.columns[id].hooks);
        let mut write = |store: &mut Store| match hooks & hook::INDEXED {
            0 => write(store),
            _ => store.reindexing(|store| {
                store.index_block(id, slot / BLOCK, bit(slot), false);
                write(store);
                store.index_block(id, slot / BLOCK, bit(slot), true);
            }),
        };
        if !heard || hooks & hook::OBSERVED == 0 {
            return write(&mut self.store);
        }
        self.operation(|world| {
            world.notify_column(entity, id, replaces, Signal::Removed);
            write(&mut world.store);
            world.notify_column(entity, id, replaces, Signal::Added);
        });
    }
}

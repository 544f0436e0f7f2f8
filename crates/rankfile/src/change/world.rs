//! The type `World`, as every layer from here up passes it around. It holds what a change needs by name, and the
//! data of higher layers as *extensions*, whose types it does not know. Its public methods are in `world/`.

use std::any::Any;

use super::EntityHooks;
use super::observers::Observers;
use super::queue::Queue;
use crate::base::Unique;
use crate::base::bits::{IdMap, type_key};
use crate::plan::Descriptors;
use crate::registry::builtin;
use crate::storage::{AnyBox, Store};

/// Entities, their components, and all other state of a simulation.
///
/// | To | Use |
/// |---|---|
/// | make and end entities | [`spawn`](Self::spawn), [`define`](Self::define), [`despawn`](Self::despawn) |
/// | change one | [`get_mut`](Self::get_mut), [`insert`](Self::insert), [`remove`](Self::remove), [`move_to`](Self::move_to) |
/// | visit many | [`query`](Self::query), [`read`](Self::read), [`find`](Self::find) |
/// | react | [`on_add`](Self::on_add), [`observe`](Self::observe), [`attach`](Self::attach) |
/// | capture | [`snapshot`](Self::snapshot), [`checksum`](Self::checksum), [`save`](Self::save) |
pub struct World {
    pub(super) store: Store,
    pub(super) descriptors: Descriptors,
    pub(super) observers: Observers,
    pub(super) queue: Queue,
    hooks: &'static [&'static dyn EntityHooks],
    extensions: Extensions,
    tick: u64,
    id: Unique,
}

/// At most one value of each type.
#[derive(Default)]
struct Extensions {
    by_type: IdMap<u32>,
    list: Vec<AnyBox<dyn Any + Send + Sync>>,
}

const NOT_INSTALLED: &str = "a world is given its extensions when it is made";

impl Extensions {
    #[inline(always)]
    fn position<T: 'static>(&self) -> usize {
        self.by_type.get(type_key::<T>()).expect(NOT_INSTALLED) as usize
    }

    #[inline(always)]
    fn get<T: 'static>(&self) -> &T {
        self.list[self.position::<T>()].downcast().expect(NOT_INSTALLED)
    }

    #[inline(always)]
    fn get_mut<T: 'static>(&mut self) -> &mut T {
        let position = self.position::<T>();
        self.list[position].downcast_mut().expect(NOT_INSTALLED)
    }
}

impl World {
    /// A world with no feature installed.
    pub(crate) fn bare(hooks: &'static [&'static dyn EntityHooks]) -> Self {
        Self {
            store: builtin::new_store(),
            descriptors: Descriptors::default(),
            observers: Observers::default(),
            queue: Queue::default(),
            hooks,
            extensions: Extensions::default(),
            tick: 0,
            id: Unique::new(),
        }
    }

    /// Tells worlds apart.
    #[inline]
    pub(crate) fn id(&self) -> Unique {
        self.id
    }

    /// How many ticks have been completed.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    pub(crate) fn set_tick(&mut self, tick: u64) {
        self.tick = tick;
    }

    #[inline(always)]
    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    #[inline(always)]
    pub(crate) fn store_mut(&mut self) -> &mut Store {
        &mut self.store
    }

    #[inline(always)]
    pub(crate) fn descriptor_table(&self) -> &Descriptors {
        &self.descriptors
    }

    #[inline(always)]
    pub(crate) fn store_and_descriptors(&mut self) -> (&mut Store, &mut Descriptors) {
        (&mut self.store, &mut self.descriptors)
    }

    #[inline]
    pub(crate) fn hooks(&self) -> &'static [&'static dyn EntityHooks] {
        self.hooks
    }

    /// Gives the world a place for a higher layer's data.
    pub(crate) fn add_extension<T: Send + Sync + 'static>(&mut self, value: T) {
        let extensions = &mut self.extensions;
        extensions.by_type.insert(type_key::<T>(), extensions.list.len() as u32);
        extensions.list.push(AnyBox::any(value));
    }

    #[inline(always)]
    pub(crate) fn extension<T: 'static>(&self) -> &T {
        self.extensions.get()
    }

    #[inline(always)]
    pub(crate) fn extension_mut<T: 'static>(&mut self) -> &mut T {
        self.extensions.get_mut()
    }

    #[inline(always)]
    pub(crate) fn store_and_extension<T: 'static>(&mut self) -> (&mut Store, &mut T) {
        (&mut self.store, self.extensions.get_mut())
    }

    /// Returns the unused memory of all but the extensions.
    pub(crate) fn shrink_core(&mut self) {
        self.store.shrink_to_fit();
        self.descriptors.shrink_to_fit();
        self.queue.shrink_to_fit();
    }

    /// Checks that plans are current, and that the interest names every observer and watcher.
    pub(crate) fn check_listeners(&self) {
        self.descriptors.assert_invariants(&self.store);
        self.observers.assert_invariants(&self.store);
        super::hooks::assert_watched(self);
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let entities = self.store.slots().len();
        f.debug_struct("World")
            .field("tick", &self.tick)
            .field("entities", &entities)
            .finish_non_exhaustive()
    }
}

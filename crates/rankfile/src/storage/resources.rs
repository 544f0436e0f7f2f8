//! Single values, each under a stable name. Every write leaves a mark for snapshots.

use std::any::Any;
use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::sync::Arc;

use super::{Boxed, ResourceInfo};
use crate::Error;
use crate::base::bits::{IdMap, type_key};
use crate::base::name::Name;
use crate::base::{Version, id_type};

id_type! {
    /// A resource of one world.
    ResourceId
}

/// The place of one resource, which may have no value.
pub(crate) struct ResourceSlot {
    info: Arc<ResourceInfo>,
    value: UnsafeCell<Option<Boxed>>,
    /// Whether it was borrowed mutably since the last commit.
    changed: UnsafeCell<bool>,
    changed_at: Version,
}

/// A value that is lent for writing, and counts as changed only once it is asked for mutably.
pub(crate) struct Lent<'w, T> {
    value: &'w mut T,
    changed: &'w mut bool,
}

impl<T> Deref for Lent<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> DerefMut for Lent<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        *self.changed = true;
        self.value
    }
}

// SAFETY: the value is `Sync`. `get_unchecked_mut` is the only write through `&self`, and the only access to
// `changed` through it, and demands exclusivity.
unsafe impl Sync for ResourceSlot {}

impl ResourceSlot {
    pub fn info(&self) -> &Arc<ResourceInfo> {
        &self.info
    }

    /// The version of the last change that was committed.
    pub fn changed_at(&self) -> Version {
        self.changed_at
    }

    #[inline]
    pub fn value(&self) -> Option<&(dyn Any + Send + Sync)> {
        // SAFETY: whoever calls `get_unchecked_mut` keeps every other access away meanwhile.
        unsafe { &*self.value.get() }.as_deref()
    }

    #[inline]
    pub fn value_mut(&mut self) -> &mut Option<Boxed> {
        *self.changed.get_mut() = true;
        self.value.get_mut()
    }

    #[inline]
    pub fn get<T: 'static>(&self) -> Option<&T> {
        self.value()?.downcast_ref()
    }

    #[inline]
    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        self.value_mut().as_mut()?.downcast_mut()
    }

    /// Stores a value, in the box of the old one if there is any.
    pub fn set<T: Send + Sync + 'static>(&mut self, value: T) {
        match self.get_mut() {
            Some(old) => *old = value,
            None => *self.value_mut() = Some(Box::new(value)),
        }
    }

    pub fn take<T: 'static>(&mut self) -> Option<T> {
        Some(*self.value_mut().take()?.downcast().ok()?)
    }

    /// The value, which `new` makes if there is none.
    pub fn get_or_insert_with<T: Send + Sync + 'static>(&mut self, new: impl FnOnce() -> T) -> &mut T {
        let value = self.value_mut().get_or_insert_with(|| Box::new(new()));
        value.downcast_mut().expect("a resource is asked only for its own type")
    }

    /// # Safety
    /// Nothing else may read or write the value while the result lives.
    pub unsafe fn get_unchecked_mut<T: 'static>(&self) -> Option<Lent<'_, T>> {
        // SAFETY: the caller's guarantee.
        let (value, changed) = unsafe { (&mut *self.value.get(), &mut *self.changed.get()) };
        let value = value.as_mut()?.downcast_mut()?;
        Some(Lent { value, changed })
    }
}

#[derive(Default)]
pub(crate) struct Resources {
    list: Vec<ResourceSlot>,
    by_type: IdMap<ResourceId>,
    by_name: IdMap<ResourceId>,
    in_name_order: Vec<ResourceId>,
}

impl Resources {
    pub fn ids(&self) -> impl ExactSizeIterator<Item = ResourceId> + use<> {
        (0..self.list.len()).map(ResourceId::at)
    }

    pub fn in_name_order(&self) -> impl Iterator<Item = (ResourceId, &ResourceSlot)> {
        self.in_name_order.iter().map(|&resource| (resource, &self[resource]))
    }

    #[inline]
    pub fn of_type<T: 'static>(&self) -> Option<ResourceId> {
        self.by_type.get(type_key::<T>())
    }

    pub fn named(&self, name: &str) -> Option<ResourceId> {
        self.by_name.get(Name::id_of(name))
    }

    #[inline]
    pub fn get<T: 'static>(&self) -> Option<&T> {
        self[self.of_type::<T>()?].get()
    }

    #[inline]
    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        let resource = self.of_type::<T>()?;
        self[resource].get_mut()
    }

    /// The resource of this name, if there is one, or an error if another type has the name.
    pub fn check(&self, info: &ResourceInfo) -> Result<Option<ResourceId>, Error> {
        let Some(resource) = self.by_name.get(info.name.id()) else {
            return Ok(None);
        };
        let known = &self[resource].info;
        if known.type_id != info.type_id || known.is_state() != info.is_state() {
            return Err(Error::NameClash {
                name: info.name.as_str(),
                first: known.rust_name,
                second: info.rust_name,
            });
        }
        Ok(Some(resource))
    }

    pub fn register(&mut self, info: &Arc<ResourceInfo>) -> Result<ResourceId, Error> {
        if let Some(known) = self.check(info)? {
            return Ok(known);
        }
        let resource = ResourceId::at(self.list.len());
        self.by_name.insert(info.name.id(), resource);
        if let Some(key) = info.type_key
            && self.by_type.get(key).is_none()
        {
            self.by_type.insert(key, resource);
        }
        let rank = self
            .in_name_order
            .partition_point(|&other| self[other].info.name < info.name);
        self.in_name_order.insert(rank, resource);
        self.list.push(ResourceSlot {
            info: info.clone(),
            value: UnsafeCell::new(None),
            changed: UnsafeCell::new(true),
            changed_at: Version::default(),
        });
        Ok(resource)
    }

    pub fn has_scratch(&self) -> bool {
        self.list.iter().any(|slot| slot.info.is_scratch())
    }

    /// Gives each scratch resource that has a value its default.
    pub fn reset_scratch(&mut self) {
        for slot in &mut self.list {
            if let Some(default) = slot.info.scratch_default
                && let Some(value) = slot.value_mut()
            {
                *value = default();
            }
        }
    }

    /// Records that the values borrowed mutably since the last call changed at `version`.
    pub fn commit(&mut self, version: Version) {
        for slot in &mut self.list {
            if std::mem::take(slot.changed.get_mut()) {
                slot.changed_at = version;
            }
        }
    }
}

impl Index<ResourceId> for Resources {
    type Output = ResourceSlot;

    #[inline(always)]
    fn index(&self, resource: ResourceId) -> &ResourceSlot {
        &self.list[resource.index()]
    }
}

impl IndexMut<ResourceId> for Resources {
    #[inline(always)]
    fn index_mut(&mut self, resource: ResourceId) -> &mut ResourceSlot {
        &mut self.list[resource.index()]
    }
}

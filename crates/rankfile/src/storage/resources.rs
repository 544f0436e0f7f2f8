//! Single values, each under a stable name. Every mutable access leaves a mark for snapshots.

use std::any::Any;
use std::cell::UnsafeCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Boxed, ResourceInfo};
use crate::Error;
use crate::bits::{IdMap, type_key};
use crate::name::Name;

pub(crate) struct Single {
    pub info: Arc<ResourceInfo>,
    value: UnsafeCell<Option<Boxed>>,
    changed: AtomicBool,
    /// The epoch in which the last change was sealed.
    pub stamp: u64,
}

// SAFETY: the value is `Sync`, and `get_leased`, the only write through `&self`, demands exclusivity.
unsafe impl Sync for Single {}

impl Single {
    #[inline]
    pub fn value(&self) -> Option<&(dyn Any + Send + Sync)> {
        // SAFETY: whoever calls `get_leased` keeps every other access away meanwhile.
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

    /// # Safety
    /// Nothing else may read or write the value while the result lives.
    #[expect(clippy::mut_from_ref, reason = "the caller guarantees exclusivity")]
    pub unsafe fn get_leased<T: 'static>(&self) -> Option<&mut T> {
        self.changed.store(true, Relaxed);
        // SAFETY: the caller's guarantee.
        unsafe { &mut *self.value.get() }.as_mut()?.downcast_mut()
    }
}

#[derive(Default)]
pub(crate) struct Resources {
    pub all: Vec<Single>,
    /// Indices into `all`, sorted by name.
    pub sorted: Vec<usize>,
    types: IdMap,
    names: IdMap,
}

impl Resources {
    #[inline]
    pub fn id_of<T: 'static>(&self) -> Option<usize> {
        self.types.get(type_key::<T>())
    }

    pub fn id_named(&self, name: &str) -> Option<usize> {
        self.names.get(Name::id_of(name))
    }

    #[inline]
    pub fn get<T: 'static>(&self) -> Option<&T> {
        self.all[self.id_of::<T>()?].get()
    }

    #[inline]
    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        let id = self.id_of::<T>()?;
        self.all[id].get_mut()
    }

    /// The id of a name, if it is known, or an error if another type has it.
    pub fn check(&self, info: &ResourceInfo) -> Result<Option<usize>, Error> {
        let id = self.names.get(info.name.id());
        match id.map(|id| &self.all[id].info) {
            Some(known) if known.type_id != info.type_id || known.codec.is_some() != info.codec.is_some() => {
                Err(Error::NameClash {
                    name: info.name.as_str(),
                    first: known.rust_name,
                    second: info.rust_name,
                })
            }
            _ => Ok(id),
        }
    }

    pub fn register(&mut self, info: &Arc<ResourceInfo>) -> Result<usize, Error> {
        if let Some(id) = self.check(info)? {
            return Ok(id);
        }
        let id = self.all.len();
        self.names.insert(info.name.id(), id);
        if let Some(key) = info.type_key.filter(|&key| self.types.get(key).is_none()) {
            self.types.insert(key, id);
        }
        let rank = self
            .sorted
            .partition_point(|&other| self.all[other].info.name < info.name);
        self.sorted.insert(rank, id);
        self.all.push(Single {
            info: info.clone(),
            value: None.into(),
            changed: true.into(),
            stamp: 0,
        });
        Ok(id)
    }

    /// Stamps the values changed since the last call with `epoch`.
    pub fn seal(&mut self, epoch: u64) {
        for single in &mut self.all {
            if std::mem::take(single.changed.get_mut()) {
                single.stamp = epoch;
            }
        }
    }
}

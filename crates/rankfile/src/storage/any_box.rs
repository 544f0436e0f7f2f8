//! A boxed trait object that is downcast without a virtual call.
//!
//! Invariant: `type_id` is that of the value in the box.

use std::any::{Any, TypeId};
use std::ops::{Deref, DerefMut};

use super::{Derived, LazyDerived};

pub(crate) struct AnyBox<T: ?Sized> {
    type_id: TypeId,
    value: Box<T>,
}

impl AnyBox<dyn Derived> {
    pub fn derived<V: Derived>(value: V) -> Self {
        Self {
            type_id: TypeId::of::<V>(),
            value: Box::new(value),
        }
    }
}

impl AnyBox<dyn LazyDerived> {
    pub fn lazy<V: LazyDerived>(value: V) -> Self {
        Self {
            type_id: TypeId::of::<V>(),
            value: Box::new(value),
        }
    }
}

impl AnyBox<dyn Any + Send + Sync> {
    pub fn any<V: Any + Send + Sync>(value: V) -> Self {
        Self {
            type_id: TypeId::of::<V>(),
            value: Box::new(value),
        }
    }
}

impl<T: ?Sized> AnyBox<T> {
    #[inline(always)]
    pub fn downcast<V: 'static>(&self) -> Option<&V> {
        // SAFETY: by the invariant, the value is a `V`.
        (self.type_id == TypeId::of::<V>()).then(|| unsafe { &*(&raw const *self.value).cast::<V>() })
    }

    #[inline(always)]
    pub fn downcast_mut<V: 'static>(&mut self) -> Option<&mut V> {
        // SAFETY: by the invariant, the value is a `V`.
        (self.type_id == TypeId::of::<V>()).then(|| unsafe { &mut *(&raw mut *self.value).cast::<V>() })
    }
}

impl<T: ?Sized> Deref for AnyBox<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

// A trait object cannot be assigned to, so this cannot change the value's type.
impl<T: ?Sized> DerefMut for AnyBox<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

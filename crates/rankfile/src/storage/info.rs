//! What a world knows of a stored type once the type itself is erased.

use std::any::{Any, TypeId, type_name};
use std::sync::Arc;

use super::codec::{ColumnCodec, HashAsList, Serde};
use super::{
    AnyBox, Audience, BlankBlock, Boxed, Column, ColumnId, Derived, Element, LazyDerived, ResourceCodec, Rules, State,
    Store,
};
use crate::base::bits::Found;
use crate::base::name::Name;

/// What a column is for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Role {
    Component,
    /// The entities built from one descriptor, or from one that extends it.
    Ancestor,
    /// The entities whose change one system has yet to see. These come and go in every tick, so no block lists them.
    UnseenChanges,
    /// The library's own facts about an entity, such as its group.
    Builtin,
}

/// Clones the value in a column from one slot to another.
type Duplicate = Box<dyn Fn(&mut Store, ColumnId, usize, usize) + Send + Sync>;

/// Describes a column.
pub(crate) struct ComponentInfo {
    pub name: Name,
    pub role: Role,
    pub element: Element,
    /// For messages only.
    pub rust_name: &'static str,
    /// Set if the column is the only one of its Rust type, and so can be found by type.
    pub type_key: Option<u64>,
    /// `None` for local data.
    pub codec: Option<Box<dyn ColumnCodec>>,
    /// Set if there is a faster form of copy than the codec's.
    pub blank_block: Option<BlankBlock>,
    pub duplicate: Option<Duplicate>,
    /// The value in a slot.
    pub value_at: fn(&Column, usize) -> Option<&dyn Any>,
    /// Makes each structure that follows the column, empty.
    pub derived: Vec<Box<dyn Fn() -> AnyBox<dyn Derived> + Send + Sync>>,
    /// Makes the structure that catches up with the column, if there is one, from the column's name.
    pub lazy_derived: Option<Box<dyn Fn(Name) -> AnyBox<dyn LazyDerived> + Send + Sync>>,
    /// For an indexed type: the holders of a value.
    pub find: Option<for<'s> fn(&'s Store, &dyn Any) -> Found<'s>>,
    pub rules: Option<Box<dyn Rules>>,
    /// Updates other state after a slot has gained, changed or lost its value. Restores and despawns do not call it.
    pub follow_up: Option<fn(&mut Store, ColumnId, usize)>,
    /// Fits the values of a fragment, which lie by position, to those that the column has already.
    pub adjust_arrivals: Option<fn(&Store, ColumnId, &mut Column)>,
}

impl ComponentInfo {
    pub fn local<T: Send + Sync + 'static>(name: Name, role: Role) -> Self {
        Self {
            name,
            role,
            element: Element::of::<T>(),
            rust_name: type_name::<T>(),
            type_key: None,
            codec: None,
            blank_block: None,
            duplicate: None,
            value_at: |column, slot| Some(column.get::<T>(slot)?),
            derived: Vec::new(),
            lazy_derived: None,
            find: None,
            rules: None,
            follow_up: None,
            adjust_arrivals: None,
        }
    }

    pub fn state<T: State>(name: Name, role: Role, default: Option<fn() -> T>) -> Self {
        let mut info = Self::local::<T>(name, role).cloned_by(T::clone);
        info.codec = Some(Box::new(Serde { default }));
        info
    }

    /// A column of bits only, which is state.
    pub fn marks(name: Name, role: Role) -> Arc<Self> {
        Arc::new(Self::state::<()>(name, role, None))
    }

    pub fn cloned_by<T: 'static>(mut self, clone: fn(&T) -> T) -> Self {
        self.duplicate = Some(Box::new(move |store, column, from, to| {
            if let Some(value) = store.column(column).get(from).map(clone) {
                store.put(column, to, value);
            }
        }));
        self
    }

    pub fn is_state(&self) -> bool {
        self.codec.is_some()
    }

    /// Whether values link to entities. The store lists the columns of such types.
    pub fn is_link(&self) -> bool {
        self.rules.as_ref().is_some_and(|rules| rules.policy_name().is_some())
    }

    /// Whether a new value is a structural change, which observers hear of, and not a mere write.
    pub fn is_replaced_whole(&self) -> bool {
        !self.derived.is_empty()
    }

    /// The codec of a column that is known to be state.
    pub fn state_codec(&self) -> &dyn ColumnCodec {
        self.codec.as_deref().expect("the column is state")
    }

    /// The audience that the type brings along.
    pub(super) fn audience(&self) -> Audience {
        let mut audience = Audience::empty();
        audience.set(Audience::DERIVED, !self.derived.is_empty());
        audience.set(Audience::RULES, self.rules.is_some());
        audience.set(Audience::FOLLOW_UP, self.follow_up.is_some());
        audience.set(Audience::DESTRUCTORS, self.element.needs_drop());
        audience
    }
}

/// Describes a single value: a resource, a system's memory or an event log.
pub(crate) struct ResourceInfo {
    pub name: Name,
    pub type_id: TypeId,
    pub rust_name: &'static str,
    /// Set if the value is the only one of its Rust type, and so can be found by type.
    pub type_key: Option<u64>,
    /// `None` for local data.
    pub codec: Option<Box<dyn ResourceCodec>>,
    pub hash_as_list: Option<HashAsList>,
    /// Set for scratch data, which is not state, but which a simulation may use within a tick.
    pub scratch_default: Option<fn() -> Boxed>,
}

impl ResourceInfo {
    pub fn local<T: 'static>(name: Name) -> Self {
        Self {
            name,
            type_id: TypeId::of::<T>(),
            rust_name: type_name::<T>(),
            type_key: None,
            codec: None,
            hash_as_list: None,
            scratch_default: None,
        }
    }

    pub fn state<T: State>(name: Name, default: Option<fn() -> T>) -> Self {
        Self {
            codec: Some(Box::new(Serde { default })),
            ..Self::local::<T>(name)
        }
    }

    pub fn is_state(&self) -> bool {
        self.codec.is_some()
    }

    pub fn is_scratch(&self) -> bool {
        self.scratch_default.is_some()
    }
}

//! The names of descriptors. Each has a column of marks, which holds the entities built from it or from one that
//! extends it, and a name belongs to one descriptor.

use std::fmt;
use std::marker::PhantomData;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::descriptor_mentions;
use crate::base::bits::type_key;
use crate::base::name::Name;
use crate::base::stored_name::{StoredName, descriptor_of};
use crate::error::checked_name;
use crate::storage::{ColumnId, ComponentInfo, NameOwner, Role, Store};
use crate::{Entity, Error};

/// A descriptor with a name, which [`IsA`](crate::IsA) and `despawn_as` can test for.
/// Derived with [`Descriptor`](crate::Descriptor).
#[diagnostic::on_unimplemented(message = "`{Self}` is not a typed descriptor", note = "add `#[derive(Descriptor)]`")]
pub trait Base: 'static {
    /// The stable name.
    fn name() -> String;
}

/// The type by which the column of the descriptor `B` is found. `B` itself may be a component too.
pub(crate) struct Ancestor<B>(PhantomData<B>);

/// A handle to a descriptor, by name. It means the same in every process, so components may hold it.
///
/// Spawning it needs a world in which the name is defined: by [`World::define`](crate::World::define),
/// [`World::register_descriptor`](crate::World::register_descriptor) or a project's files.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DescriptorId(Name);

impl DescriptorId {
    /// The handle of a typed descriptor.
    pub fn of<B: Base>() -> Self {
        Self(ancestor_name::<B>())
    }

    /// The descriptor's name.
    pub fn name(self) -> &'static str {
        descriptor_of(self.0.as_str())
    }

    pub(crate) fn named(name: &str) -> Self {
        Self(StoredName::Ancestor(name).intern())
    }

    /// The handle whose entities are in a column with the role of an ancestor.
    pub(crate) fn of_column(column: Name) -> Self {
        Self(column)
    }

    #[inline(always)]
    pub(crate) fn column_name(self) -> Name {
        self.0
    }

    pub(crate) fn column_info(self) -> std::sync::Arc<ComponentInfo> {
        ComponentInfo::marks(self.0, Role::Ancestor)
    }

    /// The column of its entities, which is added if the store has none.
    pub(crate) fn register(self, store: &mut Store) -> Result<ColumnId, Error> {
        match store.column_named(self.0) {
            Some(column) => Ok(column),
            None => store.register(&self.column_info()),
        }
    }

    /// Reserves the name for a descriptor that is composed in code.
    pub(crate) fn claim_for_dynamic(self, store: &mut Store) -> Result<ColumnId, Error> {
        self.claim(
            store,
            NameOwner {
                key: 0,
                description: "a dynamic descriptor",
            },
        )
    }

    fn claim(self, store: &mut Store, claimant: NameOwner) -> Result<ColumnId, Error> {
        checked_name(self.name())?;
        let column = self.register(store)?;
        let owner = store.claim_name(column, claimant);
        if owner.key != claimant.key {
            return Err(Error::NameClash {
                name: self.name(),
                first: owner.description,
                second: claimant.description,
            });
        }
        Ok(column)
    }

    /// Whether the entity is alive, and was built from this descriptor or from one that extends it.
    pub(crate) fn built(self, store: &Store, entity: Entity) -> bool {
        store.contains(entity)
            && store
                .column_named(self.0)
                .is_some_and(|column| store.has(column, entity.index()))
    }

    /// The descriptors of an entity, sorted.
    pub(crate) fn all_of(store: &Store, entity: Entity) -> Vec<Self> {
        store.names_at(entity, Role::Ancestor).into_iter().map(Self).collect()
    }

    /// Refuses `action` unless the entity was built from this descriptor.
    pub(crate) fn expect_built(self, store: &Store, entity: Entity, action: &'static str) -> Result<(), Error> {
        store.slot_of(entity, action)?;
        if self.built(store, entity) {
            return Ok(());
        }
        let names: Vec<_> = Self::all_of(store, entity).into_iter().map(Self::name).collect();
        let built_from = if names.is_empty() {
            "a tuple of components".into()
        } else {
            names.join(" + ")
        };
        Err(Error::WrongBase {
            action,
            entity,
            base: self.name(),
            built_from,
        })
    }
}

pub(crate) fn ancestor_name<B: Base>() -> Name {
    Name::of::<Ancestor<B>>(|| StoredName::Ancestor(&B::name()).to_string())
}

/// Reserves a name for its type, and lets the column be found by that.
pub(crate) fn register_base<B: Base>(store: &mut Store) -> Result<ColumnId, Error> {
    let key = type_key::<Ancestor<B>>();
    let column = DescriptorId::of::<B>().claim(
        store,
        NameOwner {
            key,
            description: std::any::type_name::<B>(),
        },
    )?;
    store.alias(key, column);
    Ok(column)
}

impl fmt::Display for DescriptorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}

impl fmt::Debug for DescriptorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DescriptorId").field(&self.name()).finish()
    }
}

impl Serialize for DescriptorId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for DescriptorId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|name| descriptor_mentions::note(Self::named(&name)))
    }
}

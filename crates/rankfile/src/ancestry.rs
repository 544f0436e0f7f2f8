//! The names of descriptors. Each has a column of marks, which holds the entities built from it or
//! from one that extends it, and a name belongs to one descriptor.
#![forbid(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Error;
use crate::bits::type_key;
use crate::name::Name;
use crate::storage::{Info, Role, Store};

/// A descriptor with a name, which [`IsA`](crate::IsA) and `despawn_as` can test for.
/// Derived with [`Descriptor`](crate::Descriptor).
#[diagnostic::on_unimplemented(message = "`{Self}` is not a typed descriptor", note = "add `#[derive(Descriptor)]`")]
pub trait Base: 'static {
    /// The stable name.
    fn name() -> String;
}

/// The type by which the column of the descriptor `B` is found. `B` itself may be a component too.
pub(crate) struct Ancestor<B>(PhantomData<B>);

/// How the column of a descriptor's entities is named.
pub(crate) const ANCESTOR: &str = "$is:";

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

    pub(crate) fn named(name: &str) -> Self {
        Self(Name::new(&format!("{ANCESTOR}{name}")))
    }

    /// The handle whose entities are in a column with the role of an ancestor.
    pub(crate) fn of_column(column: Name) -> Self {
        Self(column)
    }

    /// The descriptor's name.
    pub fn name(self) -> &'static str {
        &self.0.as_str()[ANCESTOR.len()..]
    }

    #[inline(always)]
    pub(crate) fn column(self) -> Name {
        self.0
    }

    pub(crate) fn register(self, store: &mut Store) -> Result<usize, Error> {
        store
            .id_named(self.0)
            .map_or_else(|| store.register(&Info::marks(self.0, Role::Ancestor)), Ok)
    }

    /// Reserves the name for one type, or with a key of zero for a dynamic descriptor.
    pub(crate) fn claim(self, store: &mut Store, key: u64, by: &'static str) -> Result<usize, Error> {
        Name::checked(self.name())?;
        let id = self.register(store)?;
        match *store.columns[id].claimed_by.get_or_insert((key, by)) {
            (first_key, first) if first_key != key => Err(Error::NameClash {
                name: self.name(),
                first,
                second: by,
            }),
            _ => Ok(id),
        }
    }
}

pub(crate) fn ancestor_name<B: Base>() -> Name {
    Name::of::<Ancestor<B>>(|| format!("{ANCESTOR}{}", B::name()))
}

pub(crate) fn register_base<B: Base>(store: &mut Store) -> Result<usize, Error> {
    let id = DescriptorId::of::<B>().claim(store, type_key::<Ancestor<B>>(), std::any::type_name::<B>())?;
    store.alias(type_key::<Ancestor<B>>(), id);
    Ok(id)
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
        String::deserialize(deserializer).map(|name| crate::descriptor_mentions::note(Self::named(&name)))
    }
}

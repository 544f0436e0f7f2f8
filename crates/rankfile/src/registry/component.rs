//! The traits of components. A spec is typed, so no implementation can misdescribe its type.

use std::sync::Arc;

use crate::base::bits::type_key;
use crate::base::name::Name;
use crate::derived::value_index;
use crate::error::checked_name;
use crate::storage::{AnyBox, Cloned, ColumnId, ComponentInfo, Derived, Prototype, Role, Rules, Store};
use crate::{Error, State};

/// A value that an entity can hold, one per type. Derive it.
///
/// | `#[component(..)]` | Meaning |
/// |---|---|
/// | nothing | [`State`], written through `&mut T` |
/// | `name = ".."` | the name in files, saves and checksums, instead of the bare identifier |
/// | `local` | not state: a texture, a sound. Needs only `Send + Sync + 'static` |
/// | `track` | written through [`Mut`](crate::Mut), so systems can filter by [`Changed`](crate::Changed) |
/// | `index` | needs `Ord`; replaced, never mutated; found by [`World::find`](crate::World::find) |
/// | `index(hash)` | the same with a hash table, which finds one value sooner and a range later; needs `Hash` too |
/// | `space(x, y)`, `space(x, y, z)` | these fields are a point; found by [`World::space`](crate::World::space); see [`Spatial`](crate::Spatial) |
/// | `link`, `link(..)` | points at entities, and never at a dead one; replaced, never mutated; see [`Link`](crate::Link) |
///
/// If the type implements `Default`, that fills in the fields which a file or an older save lacks.
///
/// ```
/// # use rankfile::prelude::*;
/// # use serde::{Deserialize, Serialize};
/// #[derive(Component, Clone, Serialize, Deserialize)]
/// struct Health(u32);
///
/// #[derive(Component)]
/// #[component(local)]
/// struct Texture(Vec<u8>);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "add `#[derive(Component)]`; in a descriptor struct, mark a base with `#[extends]`"
)]
pub trait Component: Sized + Send + Sync + 'static {
    /// Whether a value links to an entity, which a spawn must then check.
    #[doc(hidden)]
    const HAS_TARGETS: bool = false;

    /// Says how the type is named and stored.
    fn spec() -> ComponentSpec<Self>;
}

/// A component that is written through `&mut T`: one that is not tracked, indexed or a link.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written through `&mut`",
    note = "write a `#[component(track)]` type through `Mut<{Self}>`",
    note = "replace a `#[component(index)]` or `#[component(link)]` value with `insert`"
)]
pub trait Writable: Component {}

/// A component with `#[component(track)]`.
#[diagnostic::on_unimplemented(message = "changes to `{Self}` are not tracked", note = "add `#[component(track)]`")]
pub trait Tracked: Component {}

/// A component with `#[component(index)]`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not indexed", note = "add `#[component(index)]`")]
pub trait Indexed: Component + Ord + Clone {}

/// What [`Component::spec`] returns. Needed only to implement the trait by hand.
pub struct ComponentSpec<T> {
    name: String,
    info: ComponentInfo,
    /// Keeps a value for cloning, if the type can be cloned.
    prototype: Option<Box<dyn FnOnce(T) -> Arc<dyn Prototype>>>,
}

impl<T: Send + Sync + 'static> ComponentSpec<T> {
    /// A component that is state. `default` fills in fields that a file or an older save lacks.
    pub fn state(name: impl Into<String>, default: Option<fn() -> T>) -> Self
    where
        T: State,
    {
        Self {
            name: name.into(),
            info: ComponentInfo::state(Name::new(""), Role::Component, default),
            prototype: Some(Box::new(|value| Arc::new(Cloned { value, clone: T::clone }))),
        }
    }

    /// A component that is not state.
    pub fn local(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            info: ComponentInfo::local::<T>(Name::new(""), Role::Component),
            prototype: None,
        }
    }

    /// Lets dynamic descriptors and `clone_entity` copy a local component.
    #[must_use]
    pub fn cloned_by(self, clone: Option<fn(&T) -> T>) -> Self {
        let Some(clone) = clone else { return self };
        Self {
            name: self.name,
            info: self.info.cloned_by(clone),
            prototype: Some(Box::new(move |value| Arc::new(Cloned { value, clone }))),
        }
    }

    /// Keeps a sorted index of the values. Only state can be indexed: a world panics at the first use of a local type
    /// that asks for one.
    #[must_use]
    pub fn indexed(self) -> Self
    where
        T: Indexed,
    {
        self.indexed_by(value_index::sorted::<T>)
    }

    /// As [`indexed`](Self::indexed), with a hash table: a value is found sooner, and a range costs a pass over all
    /// distinct values. The results are the same.
    #[must_use]
    pub fn indexed_by_hash(self) -> Self
    where
        T: Indexed + std::hash::Hash,
    {
        self.indexed_by(value_index::hashed::<T>)
    }

    fn indexed_by(mut self, index: fn() -> AnyBox<dyn Derived>) -> Self
    where
        T: Indexed,
    {
        if self.info.find.is_some() {
            return self;
        }
        self.info.find = Some(value_index::find_erased::<T>);
        self.with_derived(index)
    }

    /// Keeps the structure that `new` makes in step with the column.
    pub(crate) fn with_derived(mut self, new: fn() -> AnyBox<dyn Derived>) -> Self {
        self.info.derived.push(Box::new(new));
        self
    }

    pub(crate) fn info_mut(&mut self) -> &mut ComponentInfo {
        &mut self.info
    }

    pub(crate) fn with_rules(mut self, rules: impl Rules + 'static) -> Self {
        self.info.rules = Some(Box::new(rules));
        self
    }
}

impl<T: Copy + Send + Sync + 'static> ComponentSpec<T> {
    /// Lets snapshots copy a block without regard to its holes.
    pub(crate) fn copied_in_one_piece(mut self) -> Self {
        self.info.blank_block = Some(crate::storage::blank_of_copy_type::<T>);
        self
    }
}

impl<T> std::fmt::Debug for ComponentSpec<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ComponentSpec")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

pub(crate) fn info_of<T: Component>() -> Result<Arc<ComponentInfo>, Error> {
    let spec = T::spec();
    let name = checked_name(Name::of::<ComponentSpec<T>>(|| spec.name).as_str())?;
    Ok(Arc::new(ComponentInfo {
        name,
        type_key: Some(type_key::<T>()),
        ..spec.info
    }))
}

/// Keeps a value for cloning, if its type can be cloned.
pub(crate) fn prototype_of<T: Component>(value: T) -> Option<Arc<dyn Prototype>> {
    T::spec().prototype.map(|keep| keep(value))
}

/// The column of `T`, which is added if the store has none.
#[inline(always)]
pub(crate) fn column_for<T: Component>(store: &mut Store) -> Result<ColumnId, Error> {
    #[cold]
    fn register<T: Component>(store: &mut Store) -> Result<ColumnId, Error> {
        store.register(&info_of::<T>()?)
    }
    match store.column_of::<T>() {
        Some(column) => Ok(column),
        None => register::<T>(store),
    }
}

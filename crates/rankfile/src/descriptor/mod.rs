//! Descriptors: what an entity is built with. All four forms reduce to one plan and one spawn.
#![forbid(unsafe_code)]

mod dynamic;
mod overridden;
mod plan;
mod stamp;

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use dynamic::DescriptorBuilder;
pub(crate) use dynamic::{Part, Prepared};
pub use overridden::Overridden;
pub(crate) use plan::{Plan, Plans, Probe};

use crate::bits::type_key;
use crate::name::Name;
use crate::storage::{Info, Role, Store};
use crate::{Component, Error, IsA};

/// Says which components an entity is built with, and holds their values.
///
/// | Form | Written as |
/// |---|---|
/// | generic | a component, a tuple of up to 12 descriptors, or an `Option` of one |
/// | typed | `#[derive(Descriptor)]` on a struct of components |
/// | extending | the same, with `#[extends]` on the fields that are bases |
/// | dynamic | a [`DescriptorId`], from [`World::define`](crate::World::define) or a file |
///
/// Where bases share a component, the later value wins; so `(goblin, Health(1))` overrides.
///
/// ```
/// # use rankfile::prelude::*;
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Health(u32);
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Range(f32);
/// #[derive(Descriptor)]
/// struct Unit { health: Health }
/// #[derive(Descriptor)]
/// struct Archer { #[extends] unit: Unit, range: Range }
///
/// let mut world = World::new();
/// let archer = world.spawn(Archer { unit: Unit { health: Health(10) }, range: Range(4.0) });
/// assert!(world.is_a::<Unit>(archer));
/// ```
///
/// By hand, both methods must name the same values in the same order, or the spawn panics:
///
/// ```
/// # use rankfile::{prelude::*, Base, Outline, Writer};
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Health(u32);
/// struct Crate { sturdy: bool }
///
/// impl Base for Crate {
///     fn name() -> String { "Crate".into() }
/// }
///
/// impl Descriptor for Crate {
///     fn describe(&self, outline: &mut impl Outline) {
///         outline.is_a::<Self>(|outline| outline.component(&Health(0)));
///     }
///     fn write(self, writer: &mut impl Writer) {
///         Health(if self.sturdy { 50 } else { 5 }).write(writer);
///     }
/// }
/// # let mut world = World::new();
/// # let entity = world.spawn(Crate { sturdy: true });
/// # assert_eq!(world.get::<Health>(entity).unwrap().0, 50);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a descriptor",
    note = "a descriptor is a component, a tuple of descriptors, a `#[derive(Descriptor)]` struct or a `DescriptorId`"
)]
pub trait Descriptor: Send + Sync + 'static {
    /// Names the components and bases.
    fn describe(&self, outline: &mut impl Outline);
    /// Hands over the values, by calling `write` on each.
    fn write(self, writer: &mut impl Writer);
}

/// A descriptor with a name, which [`IsA`] and `despawn_as` can test for. Derived with [`Descriptor`].
#[diagnostic::on_unimplemented(message = "`{Self}` is not a typed descriptor", note = "add `#[derive(Descriptor)]`")]
pub trait Base: 'static {
    /// The stable name.
    fn name() -> String;
}

mod sealed {
    use super::{Base, Component, DescriptorId, Part};

    pub trait Outline {
        fn add<T: Component>(&mut self, value: &T);
        fn add_part(&mut self, part: &Part);
        fn add_base<B: Base>(&mut self);
        fn add_dynamic(&mut self, id: DescriptorId);
        /// A component may appear once in each scope.
        fn scope(&mut self, body: impl FnOnce(&mut Self));
    }

    pub trait Writer {
        fn put<T: Component>(&mut self, value: T);
        fn put_part(&mut self, part: &Part);
        fn put_dynamic(&mut self, id: DescriptorId);
    }
}

/// What [`Descriptor::describe`] reports to.
pub trait Outline: sealed::Outline {
    /// The entity has this component. Only the value of a [`Parent`](crate::Parent) is looked at.
    #[inline(always)]
    fn component<T: Component>(&mut self, value: &T) {
        self.add(value);
    }

    /// The entity has all that `base` describes. Later components may override those.
    #[inline(always)]
    fn extends<D: Descriptor>(&mut self, base: &D)
    where
        Self: Sized,
    {
        self.scope(|outline| base.describe(outline));
    }

    /// The entity is a `B`, which `body` describes.
    #[inline(always)]
    fn is_a<B: Base>(&mut self, body: impl FnOnce(&mut Self)) {
        self.add_base::<B>();
        self.scope(body);
    }
}

impl<T: sealed::Outline> Outline for T {}

/// What [`Descriptor::write`] passes on to the components.
pub trait Writer: sealed::Writer {}

impl<T: sealed::Writer> Writer for T {}

#[diagnostic::do_not_recommend]
impl<T: Component> Descriptor for T {
    #[inline(always)]
    fn describe(&self, outline: &mut impl Outline) {
        outline.component(self);
    }

    #[inline(always)]
    fn write(self, writer: &mut impl Writer) {
        writer.put(self);
    }
}

impl<D: Descriptor> Descriptor for Option<D> {
    #[inline(always)]
    fn describe(&self, outline: &mut impl Outline) {
        if let Some(present) = self {
            present.describe(outline);
        }
    }

    #[inline(always)]
    fn write(self, writer: &mut impl Writer) {
        if let Some(present) = self {
            present.write(writer);
        }
    }
}

macro_rules! tuple {
    ($($part:ident $value:ident $at:tt),*) => {
        #[allow(unused_variables)]
        impl<$($part: Descriptor),*> Descriptor for ($($part,)*) {
            #[inline(always)]
            fn describe(&self, outline: &mut impl Outline) {
                $(self.$at.describe(outline);)*
            }

            #[inline(always)]
            fn write(self, writer: &mut impl Writer) {
                $(self.$at.write(writer);)*
            }
        }
    };
}

for_each_tuple!(tuple);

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
        store.id_named(self.0).map_or_else(|| store.register(&Info::marks(self.0, Role::Ancestor)), Ok)
    }

    /// Reserves the name for one type, or with a key of zero for a dynamic descriptor.
    pub(crate) fn claim(self, store: &mut Store, key: u64, by: &'static str) -> Result<usize, Error> {
        Name::checked(self.name())?;
        let id = self.register(store)?;
        match *store.columns[id].claimed_by.get_or_insert((key, by)) {
            (first_key, first) if first_key != key => Err(Error::NameClash { name: self.name(), first, second: by }),
            _ => Ok(id),
        }
    }
}

pub(crate) fn ancestor_name<B: Base>() -> Name {
    Name::of::<IsA<B>>(|| format!("{ANCESTOR}{}", B::name()))
}

pub(crate) fn register_base<B: Base>(store: &mut Store) -> Result<usize, Error> {
    let id = DescriptorId::of::<B>().claim(store, type_key::<IsA<B>>(), std::any::type_name::<B>())?;
    store.alias(type_key::<IsA<B>>(), id);
    Ok(id)
}

impl Descriptor for DescriptorId {
    #[inline(always)]
    fn describe(&self, outline: &mut impl Outline) {
        outline.add_dynamic(*self);
    }

    #[inline(always)]
    fn write(self, writer: &mut impl Writer) {
        writer.put_dynamic(self);
    }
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
        String::deserialize(deserializer).map(|name| Self::named(&name))
    }
}

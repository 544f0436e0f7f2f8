//! Descriptors: what an entity is built with. All four forms reduce to one plan and one spawn.
#![forbid(unsafe_code)]

mod builder;
mod overridden;
mod placement;
mod planning;
pub(crate) mod reserve;
mod shape;
mod spawn;
pub(crate) mod tree;
pub(crate) mod variants;
mod write;

pub use builder::DescriptorBuilder;
pub use overridden::Overridden;
pub(crate) use spawn::{plan_for, reserve, spawn, spawn_batch};

use crate::registry::column_for;
use crate::{Base, Component, DescriptorId, Error, World};

/// Says which components an entity is built with, and holds their values.
///
/// | Form | Written as |
/// |---|---|
/// | generic | a component, a tuple of up to 12 descriptors, or an `Option` of one |
/// | typed | `#[derive(Descriptor)]` on a struct of components |
/// | extending | the same, with `#[extends]` on the fields that are bases |
/// | dynamic | a [`DescriptorId`], from [`World::define`] or a file |
///
/// Where bases share a component, the later value wins; so `(goblin, Health(1))` overrides.
///
/// A field marked `#[child]` is a descriptor of its own, which is spawned as a child under the field's name.
/// See [`World::child`].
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
/// By hand, `describe` and `write_values` must name the same values in the same order, or the spawn panics:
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
///     fn write_values(self, writer: &mut impl Writer) {
///         Health(if self.sturdy { 50 } else { 5 }).write_values(writer);
///     }
///     fn register_types(world: &mut World) -> Result<(), Error> {
///         world.register::<Health>()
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
    /// Hands over the values, by calling `write_values` on each.
    fn write_values(self, writer: &mut impl Writer);

    /// Calls [`World::register`] for each component and base that a value of this type can have.
    /// By default there is none.
    ///
    /// # Errors
    /// Where one of those calls fails.
    fn register_types(world: &mut World) -> Result<(), Error> {
        _ = world;
        Ok(())
    }

    /// Whether this is `None`, which as a child makes no entity.
    #[doc(hidden)]
    #[inline(always)]
    fn is_absent_child(&self) -> bool {
        false
    }
}

mod sealed {
    use super::{Base, Component, Descriptor, DescriptorId};
    use crate::plan::DynamicValue;

    pub trait Outline {
        fn add<T: Component>(&mut self, value: &T);
        fn add_value(&mut self, value: &DynamicValue);
        fn add_base<B: Base>(&mut self);
        fn add_dynamic(&mut self, id: DescriptorId);
        /// A component may appear once in each scope.
        fn scope(&mut self, body: impl FnOnce(&mut Self));
        /// Whatever looks at one entity alone passes over children.
        #[inline(always)]
        fn add_child(&mut self, _name: &'static str, _child: &impl Descriptor) {}
        #[inline(always)]
        fn drop_child(&mut self, _name: &'static str) {}
    }

    pub trait Writer {
        fn put<T: Component>(&mut self, value: T);
        fn put_value(&mut self, value: &DynamicValue);
        fn put_dynamic(&mut self, id: DescriptorId);
        /// Only a plan with a tree expects children.
        fn put_child(&mut self, _name: &'static str, _child: impl Descriptor) {
            panic!("{}", crate::storage::MISMATCH);
        }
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

    /// The entity has this child, in place of any earlier one of that name. `None` adds nothing.
    /// [`Writer::child`] hands over its values.
    #[inline(always)]
    fn child<D: Descriptor>(&mut self, name: &'static str, child: &D) {
        if !child.is_absent_child() {
            self.add_child(name, child);
        }
    }

    /// The entity lacks the child of this name that a base has, if one does.
    #[inline(always)]
    fn remove_child(&mut self, name: &'static str) {
        self.drop_child(name);
    }
}

impl<T: sealed::Outline> Outline for T {}

/// What [`Descriptor::write_values`] passes on to the components.
pub trait Writer: sealed::Writer {
    /// Hands over the values of a child that [`Outline::child`] has named.
    #[inline(always)]
    fn child<D: Descriptor>(&mut self, name: &'static str, child: D) {
        if !child.is_absent_child() {
            self.put_child(name, child);
        }
    }
}

impl<T: sealed::Writer> Writer for T {}

#[diagnostic::do_not_recommend]
impl<T: Component> Descriptor for T {
    #[inline(always)]
    fn describe(&self, outline: &mut impl Outline) {
        outline.component(self);
    }

    #[inline(always)]
    fn write_values(self, writer: &mut impl Writer) {
        writer.put(self);
    }

    fn register_types(world: &mut World) -> Result<(), Error> {
        column_for::<T>(world.store_mut()).map(drop)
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
    fn write_values(self, writer: &mut impl Writer) {
        if let Some(present) = self {
            present.write_values(writer);
        }
    }

    fn register_types(world: &mut World) -> Result<(), Error> {
        D::register_types(world)
    }

    #[inline(always)]
    fn is_absent_child(&self) -> bool {
        self.as_ref().is_none_or(D::is_absent_child)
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
            fn write_values(self, writer: &mut impl Writer) {
                $(self.$at.write_values(writer);)*
            }

            fn register_types(world: &mut World) -> Result<(), Error> {
                $($part::register_types(world)?;)*
                Ok(())
            }
        }
    };
}

for_each_tuple!(tuple);

impl Descriptor for DescriptorId {
    #[inline(always)]
    fn describe(&self, outline: &mut impl Outline) {
        outline.add_dynamic(*self);
    }

    #[inline(always)]
    fn write_values(self, writer: &mut impl Writer) {
        writer.put_dynamic(self);
    }
}

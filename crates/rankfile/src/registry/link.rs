//! The traits of components that link to entities, and how such a type is erased.

use std::any::Any;

use super::{Component, ComponentSpec};
use crate::base::Targets;
use crate::derived::links::{LinkOptions, LinkType, RustLink};
use crate::storage::{Cloned, Store};
use crate::{Entity, Links};

/// A component that points at other entities, and never at a dead one. Derive it with `#[component(link)]`; it cannot
/// be implemented by hand.
///
/// The struct has one field of the type [`Entity`], or [`Links`] for many targets, and any data beside it.
///
/// | `#[component(link(..))]` | Meaning |
/// |---|---|
/// | nothing | when the target dies, the component is removed; from a `Links`, that one target |
/// | `on_dead = despawn` | the holder is despawned after the target |
/// | `on_dead = despawn_first` | the holder is despawned before the target, leaves first |
/// | `acyclic` | a link that would close a cycle is refused |
/// | `ordered` | each target keeps its holders in the order of attachment; see [`OrderedLink`] |
/// | `field = name` | which field is the link, if the struct has several that could be |
///
/// ```
/// # use rankfile::prelude::*;
/// #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
/// #[component(link)]
/// struct Targets(Entity);
///
/// let mut world = World::new();
/// let tank = world.spawn(());
/// let raider = world.spawn(Targets(tank));
/// assert!(world.linked::<Targets>(tank).into_iter().eq([raider]));
///
/// world.despawn(tank)?;
/// assert!(!world.has::<Targets>(raider));
/// # Ok::<(), rankfile::Error>(())
/// ```
#[diagnostic::on_unimplemented(message = "`{Self}` is not a link", note = "add `#[component(link)]`")]
pub trait Link: Component + Clone {
    /// The type of the field that points: [`Entity`] or [`Links`].
    type To: LinkField;

    #[doc(hidden)]
    const OPTIONS: LinkOptions;
    #[doc(hidden)]
    fn link_field(&self) -> &Self::To;
    #[doc(hidden)]
    fn link_field_mut(&mut self) -> &mut Self::To;
    /// `None` if the type has data, and no `Default` for it.
    #[doc(hidden)]
    fn from_link_field(field: Self::To) -> Option<Self>;
}

/// A link with `#[component(link(ordered))]`, whose targets keep their holders in an order. See
/// [`World::linked_in_order`](crate::World::linked_in_order) and [`EntityMut::reorder`](crate::EntityMut::reorder).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an ordered link",
    note = "add `#[component(link(ordered))]`"
)]
pub trait OrderedLink: Link {}

#[diagnostic::on_unimplemented(message = "a link points through an `Entity` or `Links`, and this field is a `{Self}`")]
pub trait LinkField: Sized + 'static {
    const IS_MANY: bool;

    fn only(target: Entity) -> Self;
    fn targets(&self) -> Targets<'_>;
    fn point_at(&mut self, target: Entity);
    fn as_links(&mut self) -> Option<&mut Links>;
}

impl LinkField for Entity {
    const IS_MANY: bool = false;

    #[inline]
    fn only(target: Entity) -> Self {
        target
    }

    #[inline]
    fn targets(&self) -> Targets<'_> {
        Targets::One(Some(*self))
    }

    #[inline]
    fn point_at(&mut self, target: Entity) {
        *self = target;
    }

    fn as_links(&mut self) -> Option<&mut Links> {
        None
    }
}

impl LinkField for Links {
    const IS_MANY: bool = true;

    fn only(target: Entity) -> Self {
        Self::from_iter([target])
    }

    #[inline]
    fn targets(&self) -> Targets<'_> {
        Targets::Many(self)
    }

    fn point_at(&mut self, target: Entity) {
        self.insert(target);
    }

    fn as_links(&mut self) -> Option<&mut Links> {
        Some(self)
    }
}

/// The link that points at `target`, with the data of the one that is `held`.
#[inline]
pub(crate) fn linked_to<L: Link>(held: Option<&L>, target: Entity) -> Option<L> {
    let Some(mut link) = held.cloned() else {
        return L::from_link_field(L::To::only(target));
    };
    link.link_field_mut().point_at(target);
    Some(link)
}

#[inline]
fn targets_of<L: Link>(link: Option<&L>) -> Targets<'_> {
    link.map_or(Targets::NONE, |link| link.link_field().targets())
}

pub(crate) fn link_type<L: Link>() -> LinkType {
    LinkType {
        options: L::OPTIONS,
        field: "",
        read: |value, _| targets_of::<L>(value.downcast_ref()),
        read_at: |column, slot, _| targets_of::<L>(column.get(slot)),
        rust: Some(RustLink {
            column: Store::column_of::<L>,
            is_many: L::To::IS_MANY,
            links_mut: |column, slot| column.get_mut::<L>(slot)?.link_field_mut().as_links(),
            linked_to: |held, target| {
                let value = linked_to::<L>(held.and_then(<dyn Any>::downcast_ref), target)?;
                Some(Box::new(Cloned { value, clone: L::clone }))
            },
        }),
    }
}

/// Makes the spec of a link out of that of a component.
pub fn link_spec<L: Link>(mut spec: ComponentSpec<L>) -> ComponentSpec<L> {
    link_type::<L>().install(spec.info_mut());
    spec
}

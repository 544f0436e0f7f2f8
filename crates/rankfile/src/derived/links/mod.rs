//! What the store keeps for a component that links to entities: who points at whom, and in which order. What happens
//! when a target dies is in `features/links`.

mod by_slot;
mod index;
pub(crate) mod order;
mod rules;
pub(crate) mod walk;

use std::any::Any;

pub(crate) use index::LinkIndex;
pub(crate) use rules::LinkRules;

use crate::base::Targets;
use crate::storage::{AnyBox, Column, ColumnId, ComponentInfo, Prototype, Store};
use crate::{Entity, Links};

/// What becomes of a link when its target dies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnDead {
    /// The link is removed.
    Remove,
    /// The holder is despawned after the target.
    Despawn,
    /// The holder is despawned before the target.
    DespawnFirst,
}

impl OnDead {
    #[cfg(feature = "files")]
    pub(crate) const ALL: [Self; 3] = [Self::Remove, Self::Despawn, Self::DespawnFirst];

    /// As files spell it. The hash of content covers this.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Remove => "remove",
            Self::Despawn => "despawn",
            Self::DespawnFirst => "despawn_first",
        }
    }
}

/// The options of `#[component(link(..))]`.
#[derive(Clone, Copy, Debug)]
pub struct LinkOptions {
    /// The policy for a dead target.
    pub on_dead: OnDead,
    /// Whether a cycle is refused.
    pub acyclic: bool,
    /// Whether the order of attachment is kept.
    pub ordered: bool,
}

/// Makes the value that also links to an entity, from the one that is held, if any. `None` if data is lacking.
type LinkedTo = fn(Option<&dyn Any>, Entity) -> Option<Box<dyn Prototype>>;

/// What is known of a link once its type is erased.
#[derive(Clone, Copy)]
pub(crate) struct LinkType {
    pub options: LinkOptions,
    /// The field with the target, in a component that is declared in a file.
    pub field: &'static str,
    /// The targets in a value, given `field`.
    pub read: for<'v> fn(&'v dyn Any, &str) -> Targets<'v>,
    /// The targets of a slot, given `field`.
    pub read_at: for<'c> fn(&'c Column, usize, &str) -> Targets<'c>,
    /// `None` for a component that is declared in a file.
    pub rust: Option<RustLink>,
}

/// What only a Rust type can do.
#[derive(Clone, Copy)]
pub(crate) struct RustLink {
    pub column: fn(&Store) -> Option<ColumnId>,
    pub is_many: bool,
    /// The targets of a slot, if it holds a link with many.
    pub links_mut: fn(&mut Column, usize) -> Option<&mut Links>,
    pub linked_to: LinkedTo,
}

impl LinkType {
    #[inline]
    pub fn is_many(&self) -> bool {
        self.rust.is_some_and(|rust| rust.is_many)
    }

    #[inline]
    pub fn targets_in<'v>(&self, value: &'v dyn Any) -> Targets<'v> {
        (self.read)(value, self.field)
    }

    #[inline]
    pub fn targets_at<'c>(&self, column: &'c Column, slot: usize) -> Targets<'c> {
        (self.read_at)(column, slot, self.field)
    }

    /// Makes a component a link of this type.
    pub fn install(self, info: &mut ComponentInfo) {
        info.derived
            .push(Box::new(move || AnyBox::derived(LinkIndex::new(self))));
        info.rules = Some(Box::new(LinkRules(self)));
        if self.options.ordered {
            info.follow_up = Some(order::reconcile);
        }
    }
}

/// The index of a column, if it holds links.
#[inline]
pub(crate) fn index(store: &Store, column: ColumnId) -> Option<&LinkIndex> {
    store.derived(column)
}

/// The index of a link type, unless the world has not met it.
#[inline]
pub(crate) fn index_of<L: 'static>(store: &Store) -> Option<&LinkIndex> {
    index(store, store.column_of::<L>()?)
}

/// What the entity in a slot points at through a column: nothing, unless that holds links.
#[inline]
pub(crate) fn targets(store: &Store, column: ColumnId, slot: usize) -> Targets<'_> {
    match index(store, column) {
        Some(index) if index.link().is_many() => index.link().targets_at(store.column(column), slot),
        Some(index) => Targets::One(index.target_of(slot)),
        None => Targets::NONE,
    }
}

/// Whether a link names an entity that has yet to be spawned, as one in a damaged or migrated save may.
pub(crate) fn any_leads_to_the_future(store: &Store) -> bool {
    let columns = store.columns_with_targets().iter();
    let indexes = columns.filter_map(|&column| index(store, column));
    let mut targets = indexes.flat_map(|index| index.all_targets());
    targets.any(|target| !store.contains(target) && !store.slots().has_died(target))
}

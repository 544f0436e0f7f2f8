//! The built-in link, with errors of its own. Format 1 pins its bytes and the order of its commands.

use std::any::Any;

use serde::{Deserialize, Serialize};

use crate::derived::links::{LinkOptions, LinkRules, OnDead};
use crate::derived::value_index;
use crate::registry::{link_spec, link_type};
use crate::storage::{Column, Rules, Store};
use crate::{Component, ComponentSpec, Entity, Error, Indexed, Link, ValueError};

/// Makes an entity the child of another, with which it is despawned. It is a [`Link`] with the options
/// `on_dead = despawn` and `acyclic`.
///
/// ```
/// # use rankfile::prelude::*;
/// let mut world = World::new();
/// let ship = world.spawn(());
/// let turret = world.spawn(Parent(ship));
/// assert!(world.children(ship).into_iter().eq([turret]));
/// assert!(world.insert(ship, Parent(turret)).is_err());
///
/// world.despawn(ship)?;
/// assert!(!world.contains(turret));
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Parent(pub Entity);

impl Component for Parent {
    const HAS_TARGETS: bool = true;

    fn spec() -> ComponentSpec<Self> {
        let mut spec = link_spec(ComponentSpec::state("Parent", None));
        spec.info_mut().find = Some(value_index::find_erased::<Self>);
        spec.with_rules(ParentRules(LinkRules(link_type::<Self>())))
    }
}

impl Indexed for Parent {}

impl Link for Parent {
    type To = Entity;

    const OPTIONS: LinkOptions = LinkOptions {
        on_dead: OnDead::Despawn,
        acyclic: true,
        ordered: false,
    };

    #[inline]
    fn link_field(&self) -> &Entity {
        &self.0
    }

    #[inline]
    fn link_field_mut(&mut self) -> &mut Entity {
        &mut self.0
    }

    #[inline]
    fn from_link_field(parent: Entity) -> Option<Self> {
        Some(Self(parent))
    }
}

struct ParentRules(LinkRules);

impl Rules for ParentRules {
    fn policy_name(&self) -> Option<&'static str> {
        self.0.policy_name()
    }

    fn is_acyclic(&self) -> bool {
        self.0.is_acyclic()
    }

    fn check_insert(&self, store: &Store, child: Entity, value: &dyn Any) -> Result<(), Error> {
        self.0.check_insert(store, child, value).map_err(|error| match error {
            Error::LinkCycle { target, .. } => Error::ParentCycle { child, parent: target },
            other => other,
        })
    }

    fn for_each_target(&self, value: &dyn Any, visit: &mut dyn FnMut(Entity)) {
        if let Some(&Parent(parent)) = value.downcast_ref() {
            visit(parent);
        }
    }

    fn goes_first(&self) -> bool {
        true
    }

    fn dead_target(&self, _: &'static str, parent: Entity) -> Error {
        Error::DeadParent { parent }
    }

    fn refusal_in_descriptors(&self, _: &dyn Any) -> Option<&'static str> {
        Some("it would outlive its `Parent`")
    }

    fn check_loaded(&self, parents: &Column, is_alive: &dyn Fn(Entity) -> bool) -> Result<(), ValueError> {
        self.0.check_loaded(parents, is_alive)
    }
}

//! How a feature takes part in an entity's life, without this layer knowing the feature.

use std::any::Any;

use super::World;
use crate::base::bits::ones;
use crate::plan::{Contents, PlanId};
use crate::storage::{Audience, ColumnId, Store};
use crate::{Entity, Error};

/// Gives a copy whatever a feature kept for the original.
pub(crate) type CopyTo = Box<dyn FnOnce(&mut World, Entity)>;

/// The calls that a feature gets about entities. A world has a fixed list of these, and calls them in its order.
#[allow(unused_variables)]
pub(crate) trait EntityHooks: Sync {
    /// Whether a descriptor with these contents can be spawned.
    fn check_contents(&self, world: &World, contents: &Contents) -> Result<(), Error> {
        Ok(())
    }

    /// An entity has been built by a plan that names scripts. No observer has heard of it yet.
    fn spawned(&self, world: &mut World, entity: Entity, plan: PlanId) {}

    /// An entity is about to be cloned.
    fn copy(&self, world: &World, original: Entity) -> Option<CopyTo> {
        None
    }

    /// An entity has been disabled, or enabled again.
    fn enabled(&self, world: &mut World, entity: Entity, enabled: bool) {}

    /// A command has stored a value in `column` that links to a dead entity. Commands can be queued.
    fn linked_to_dead(&self, world: &mut World, holder: Entity, column: ColumnId) {}

    /// Whether the calls below are needed for an entity. A feature calls `watch` on the store when that begins.
    fn watches(&self, world: &World, entity: Entity) -> bool;

    /// Adds the entities that end ahead of a watched one, in order. They are not asked in turn.
    fn ending_first(&self, world: &World, entity: Entity, ahead: &mut Vec<Entity>) {}

    /// A watched entity is being despawned, and no observer has heard of it yet. Commands can be queued.
    fn before_end(&self, world: &mut World, entity: Entity) {}

    /// The observers have heard of it, and its values are still in place. Commands can be queued.
    fn at_end(&self, world: &mut World, entity: Entity) {}

    /// Commands have been lost: to a panic, to the limit on cascades, or to a snapshot or save made while they waited.
    /// Whatever must not be lost is found anew and queued, through `with_policies`.
    fn settle(&self, world: &mut World) {}
}

/// When a change was asked for, which decides what becomes of a link to a dead entity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timing {
    /// It is an error.
    Immediate,
    /// The target may have been alive when the command was queued, so it counts as dying just afterwards.
    Queued,
}

impl Timing {
    /// Whether a link may be made to an entity that is not alive.
    pub fn allows_dead(self, store: &Store, target: Entity) -> bool {
        // A handle from a future that a restore has undone could come to life under the link.
        self == Self::Queued && store.slots().has_died(target)
    }

    /// Whether a value for a column links to a dead entity, where that is no error.
    pub fn lets_dangle(self, store: &Store, column: ColumnId, value: &dyn Any) -> Result<bool, Error> {
        self.lets_dangle_besides(store, column, value, |_| false)
    }

    /// As `lets_dangle`, where some handles stand for entities that are yet to be spawned.
    #[inline]
    pub fn lets_dangle_besides(
        self,
        store: &Store,
        column: ColumnId,
        value: &dyn Any,
        is_to_come: impl Fn(Entity) -> bool,
    ) -> Result<bool, Error> {
        let Some(rules) = &store.info(column).rules else {
            return Ok(false);
        };
        let mut verdict = Ok(false);
        rules.for_each_target(value, &mut |target| {
            if store.contains(target) || is_to_come(target) || verdict.is_err() {
                return;
            }
            verdict = if self.allows_dead(store, target) {
                Ok(true)
            } else {
                Err(rules.dead_target(store.info(column).name.as_str(), target))
            };
        });
        verdict
    }
}

impl World {
    /// Tells the features of a link for which `Timing::lets_dangle` held.
    pub(crate) fn report_dangling(&mut self, holder: Entity, column: ColumnId) {
        self.operation(|world| {
            for hooks in world.hooks() {
                hooks.linked_to_dead(world, holder, column);
            }
        });
    }

    /// Watches an entity that a restore has brought back, if a feature still has something for it.
    pub(crate) fn watch_again(&mut self, entity: Entity) {
        if self.hooks().iter().any(|hooks| hooks.watches(self, entity)) {
            self.store.watch(entity.index());
        }
    }
}

pub(super) fn assert_watched(world: &World) {
    let slots = world.store.slots();
    for slot in (0..slots.blocks()).flat_map(|block| ones(block, slots.alive(block))) {
        let is_watched = world.store.interest().in_entity(slot).contains(Audience::WATCHERS);
        let entity = slots.entity(slot);
        assert!(
            is_watched || !world.hooks().iter().any(|hooks| hooks.watches(world, entity)),
            "{entity} is unwatched"
        );
    }
}

//! What a component type may demand beyond its Rust type. Every path that stores a value asks here: typed calls,
//! calls by name, spawns, clones, descriptors and loads.

use std::any::Any;

use super::{Column, Store};
use crate::{Entity, Error, ValueError};

/// The demands of one component type. Each `value` is of that type.
#[allow(unused_variables)]
pub(crate) trait Rules: Send + Sync {
    /// Whether `holder`, which is alive, may be given this value.
    fn check_insert(&self, store: &Store, holder: Entity, value: &dyn Any) -> Result<(), Error> {
        Ok(())
    }

    /// Whether `holder`, which is alive, may lose its value.
    fn check_remove(&self, store: &Store, holder: Entity) -> Result<(), Error> {
        Ok(())
    }

    /// If values link to entities: what the policy for a dead target is called.
    fn policy_name(&self) -> Option<&'static str> {
        None
    }

    /// Whether following the links must always end. `check_insert` sees to that for an entity that exists.
    fn is_acyclic(&self) -> bool {
        false
    }

    /// Visits the entities that a value links to, which must be alive. A type that has any sets
    /// `Component::HAS_TARGETS`, without which a spawn does not look at its values.
    fn for_each_target(&self, value: &dyn Any, visit: &mut dyn FnMut(Entity)) {}

    /// Whether its policy for a dead target runs before those of all other links.
    fn goes_first(&self) -> bool {
        false
    }

    /// The error for a link to an entity that is not alive. A caller that knows the holder adds it.
    fn dead_target(&self, link: &'static str, target: Entity) -> Error {
        let holder = None;
        Error::DeadTarget { link, holder, target }
    }

    /// Why a descriptor, which outlives every entity, cannot hold this value.
    fn refusal_in_descriptors(&self, value: &dyn Any) -> Option<&'static str> {
        None
    }

    /// Whether a column that was read from a save could have come about.
    fn check_loaded(&self, column: &Column, is_alive: &dyn Fn(Entity) -> bool) -> Result<(), ValueError> {
        Ok(())
    }
}

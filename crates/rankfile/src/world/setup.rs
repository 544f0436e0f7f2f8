//! What every world is made of, and the calls that concern it as a whole.

use crate::base::threads::Threads;
use crate::change::EntityHooks;
use crate::content::{ContentPart, catch_up_on_reloads};
use crate::descriptor::reserve;
use crate::error::or_panic;
use crate::features::child_names;
use crate::features::drawing::{interpolation, locals};
use crate::features::events::{self, EventsPart};
use crate::features::links::LinkHooks;
use crate::features::scripts::{ScriptHooks, ScriptsPart};
use crate::features::{plugins, settings};
use crate::state::parts::{ColumnsPart, ResourcesPart, SlotsPart};
use crate::state::{self, FragmentParts, Parts};
use crate::{Parent, Rng, TypeName, World};

/// The kinds of state. Format 1 pins the order of slots, scripts and content, whose hashes have no names.
pub(crate) static PARTS: Parts = &[
    &SlotsPart,
    &ColumnsPart,
    &ResourcesPart,
    &EventsPart,
    &ScriptsPart,
    &ContentPart,
    #[cfg(test)]
    &super::tests::toy_part::ScorePart,
];

/// What travels in a fragment.
pub(super) static FRAGMENT_PARTS: FragmentParts = FragmentParts {
    state: PARTS,
    beside_columns: &[&ScriptsPart],
};

/// The features that take part in an entity's life.
static HOOKS: &[&dyn EntityHooks] = &[&ScriptHooks, &LinkHooks];

impl World {
    /// An empty world at tick 0, whose only resource is an [`Rng`] with seed 0.
    pub fn new() -> Self {
        let mut world = Self::bare(HOOKS);
        state::install(&mut world, PARTS);
        reserve::install(&mut world);
        or_panic(world.register::<(Parent, TypeName)>());
        child_names::install(&mut world);
        plugins::install(&mut world);
        locals::install(&mut world);
        settings::install(&mut world);
        events::declared::install(&mut world);
        world.insert_resource(Rng::new(0));
        world
    }

    /// Runs `step` as one tick. [`Schedule::run`](crate::Schedule::run) calls this; so can a
    /// program with no schedule, if it wants ticks counted and reloads replayed.
    pub fn run_tick<R>(&mut self, step: impl FnOnce(&mut Self) -> R) -> R {
        self.settle_after_panic();
        catch_up_on_reloads(self);
        interpolation::before_tick(self);
        let result = step(self);
        events::declared::end_tick(self);
        self.set_tick(self.tick().wrapping_add(1));
        result
    }

    /// Sets how many threads systems and parallel queries may use. With 0, the default, worlds share
    /// a pool of the size of rayon's global one. Results never depend on it.
    /// Without the `parallel` feature it does nothing.
    pub fn set_threads(&mut self, count: usize) {
        self.store_mut().set_threads(Threads::new(count));
    }

    /// Returns unused memory and closes the gaps in every column. It changes no state.
    pub fn shrink_to_fit(&mut self) {
        self.shrink_core();
        for part in PARTS {
            part.shrink_to_fit(self);
        }
    }

    /// Checks the world's internal consistency, for tests and fuzzers. It takes a full pass.
    ///
    /// # Panics
    /// If the library has a bug.
    pub fn assert_invariants(&self) {
        for part in PARTS {
            part.check(self);
        }
        self.check_listeners();
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

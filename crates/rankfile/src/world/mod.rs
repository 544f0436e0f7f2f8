//! The world: a thin front over parts that each own their data. Every structural change, whoever
//! asks for it, goes through `spawn`, `despawn`, `components` or `grouping`.
#![forbid(unsafe_code)]

mod commands;
mod components;
mod despawn;
mod events;
mod grouping;
mod invariants;
mod observers;
mod parent;
mod queries;
mod queue;
mod reflect;
mod resources;
mod roster;
mod spawn;
mod type_name;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

pub use commands::{Commands, Pending, QueuedSpawn, Target};
pub use events::{Event, Listener};
pub(crate) use events::{EventLog, LOG};
pub use observers::{Observer, ObserverContext, ObserverId};
pub use parent::Parent;
pub use reflect::ComponentStats;
pub(crate) use reflect::recode;
pub(crate) use roster::{Presence, Roster};
pub use type_name::TypeName;

use crate::bits::next_epoch;
use crate::descriptor::{Plans, Prepared};
use crate::script::Scripts;
use crate::state::Sums;
use crate::storage::Store;
use crate::threads::Threads;
use crate::{Content, Entity, Error, Rng};

/// Entities, their components, and all other state of a simulation.
///
/// | To | Use |
/// |---|---|
/// | make and end entities | [`spawn`](Self::spawn), [`define`](Self::define), [`despawn`](Self::despawn) |
/// | change one | [`get_mut`](Self::get_mut), [`insert`](Self::insert), [`remove`](Self::remove), [`move_to`](Self::move_to) |
/// | visit many | [`query`](Self::query), [`read`](Self::read), [`find`](Self::find) |
/// | react | [`on_add`](Self::on_add), [`observe`](Self::observe), [`attach`](Self::attach) |
/// | capture | [`snapshot`](Self::snapshot), [`checksum`](Self::checksum), [`save`](Self::save) |
pub struct World {
    pub(crate) store: Store,
    pub(crate) plans: Plans,
    /// The dynamic descriptors defined in code.
    pub(crate) descriptors: BTreeMap<&'static str, Arc<Prepared>>,
    pub(crate) observers: observers::Observers,
    pub(crate) queue: queue::Queue,
    pub(crate) scripts: Scripts,
    pub(crate) content: Option<Content>,
    /// The content that takes over at each tick. Like inputs, it survives a restore.
    pub(crate) reloads: BTreeMap<u64, crate::content::Reload>,
    pub(crate) languages: Vec<crate::content::Compiler>,
    pub(crate) roster: Roster,
    /// Whether a schedule may have an event reader that the restored state lacks.
    lacks_readers: bool,
    pub(crate) sums: Sums,
    pub(crate) migrations: crate::Migrations,
    pub(crate) tick: u64,
    /// Tells worlds apart; never state.
    pub(crate) id: u64,
}

impl World {
    /// An empty world at tick 0, whose only resource is an [`Rng`] with seed 0.
    pub fn new() -> Self {
        let mut world = Self {
            store: Store::new(),
            plans: Plans::default(),
            descriptors: BTreeMap::new(),
            observers: Default::default(),
            queue: Default::default(),
            scripts: Scripts::default(),
            content: None,
            reloads: BTreeMap::new(),
            languages: Vec::new(),
            roster: Roster::default(),
            lacks_readers: false,
            sums: Sums::default(),
            migrations: crate::Migrations::new(),
            tick: 0,
            id: next_epoch(),
        };
        world.insert_resource(Rng::new(0));
        crate::error::or_panic(world.register::<Parent>().and(world.register::<TypeName>()));
        debug_assert_eq!(world.store.id_of::<Parent>(), Some(parent::COLUMN));
        world
    }

    /// How many entities are alive, disabled ones included.
    pub fn len(&self) -> usize {
        self.store.slots.len()
    }

    /// Whether no entity is alive.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.store.slots.contains(entity)
    }

    /// How many ticks have been completed.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Runs `step` as one tick. [`Schedule::run`](crate::Schedule::run) calls this; so can a
    /// program with no schedule, if it wants ticks counted and reloads replayed.
    pub fn run_tick<R>(&mut self, step: impl FnOnce(&mut Self) -> R) -> R {
        self.catch_up_on_reloads();
        let result = step(self);
        self.tick = self.tick.wrapping_add(1);
        result
    }

    /// Sets how many threads systems and parallel queries may use. With 0, the default, worlds share
    /// a pool of the size of rayon's global one. Results never depend on it.
    /// Without the `parallel` feature it does nothing.
    pub fn set_threads(&mut self, count: usize) {
        self.store.threads = Threads::new(count);
    }

    /// Returns unused memory and closes the gaps in every column. It changes no state.
    pub fn shrink_to_fit(&mut self) {
        self.store.shrink_to_fit();
        self.scripts.shrink_to_fit();
        self.plans = Plans::default();
        self.queue.shrink_to_fit();
    }

    /// The slot of a live entity.
    #[inline(always)]
    pub(crate) fn slot_of(&self, entity: Entity, action: &'static str) -> Result<usize, Error> {
        if self.contains(entity) {
            Ok(entity.index())
        } else {
            Err(Error::Dead { action, entity })
        }
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("tick", &self.tick)
            .field("entities", &self.len())
            .finish_non_exhaustive()
    }
}

//! Structural changes, queued. Each kind of command waits in a lane of its own type, so values
//! are aligned and dropped by ordinary means, and a queue that is reused allocates nothing.

mod changes;
mod target;

use std::any::Any;
use std::collections::VecDeque;
use std::fmt;

use rustc_hash::FxHashSet;

pub use changes::QueuedSpawn;
use target::Spawned;
pub use target::{Pending, Target};

use crate::bits::{IdMap, type_key};
use crate::{Error, World};

trait Lane: Any + Send + Sync {
    fn run_next(&mut self, world: &mut World, spawned: &mut Spawned) -> Result<(), Error>;
    fn clear(&mut self);
}

impl<C: FnOnce(&mut World, &mut Spawned) -> Result<(), Error> + Send + Sync + 'static> Lane for VecDeque<C> {
    fn run_next(&mut self, world: &mut World, spawned: &mut Spawned) -> Result<(), Error> {
        self.pop_front().map_or(Ok(()), |command| command(world, spawned))
    }

    fn clear(&mut self) {
        VecDeque::clear(self);
    }
}

/// In place of a lane: the next of the appended queues.
const APPENDED: u32 = u32::MAX;

/// Queues within a queue. They nest to any depth, so they are applied and dropped by loops.
#[derive(Default)]
struct Appended(VecDeque<Commands>);

impl Appended {
    fn clear(&mut self) {
        while let Some(mut queue) = self.0.pop_front() {
            self.0.append(&mut queue.appended.0);
        }
    }
}

impl Drop for Appended {
    fn drop(&mut self) {
        self.clear();
    }
}

/// A queue of structural changes, for wherever there is no `&mut World`.
///
/// Commands apply first in, first out, at [`World::apply`] or at the end of a system's stage.
/// One whose entity is dead by then is skipped. Each method does what its namesake on [`World`] does.
///
/// ```
/// # use rankfile::prelude::*;
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Health(u32);
/// let mut world = World::new();
/// world.spawn(Health(0));
///
/// let mut commands = Commands::new();
/// for (entity, health) in world.read::<(Entity, &Health)>() {
///     if health.0 == 0 {
///         commands.despawn(entity);
///         let heir = commands.spawn(()).id();
///         commands.insert(heir, Health(10));
///     }
/// }
/// world.apply(&mut commands);
/// assert!(world.read::<&Health>().into_iter().map(|health| health.0).eq([10]));
/// ```
#[derive(Default)]
pub struct Commands {
    /// The lane of each command, or `APPENDED`.
    order: Vec<u32>,
    /// How much of `order` has been applied.
    applied: usize,
    appended: Appended,
    lanes: Vec<Box<dyn Lane>>,
    lane_ids: IdMap,
    /// Each queued despawn with the key of its base. It is never iterated.
    despawns: FxHashSet<(Target, u64)>,
    /// The commands that are not despawns, those of appended queues included.
    weight: usize,
    spawned: Spawned,
}

impl Commands {
    /// An empty queue.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many commands wait. An appended queue counts as one.
    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// Whether no command waits.
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub(super) fn weight(&self) -> usize {
        self.weight
    }

    #[inline]
    fn push<C: FnOnce(&mut World, &mut Spawned) -> Result<(), Error> + Send + Sync + 'static>(&mut self, command: C) {
        let index = self.lane_ids.get(type_key::<C>()).unwrap_or_else(|| {
            self.lane_ids.insert(type_key::<C>(), self.lanes.len());
            self.lanes.push(Box::new(VecDeque::<C>::new()));
            self.lanes.len() - 1
        });
        let lane: &mut dyn Any = &mut *self.lanes[index];
        lane.downcast_mut::<VecDeque<C>>()
            .expect("a lane is found by its type")
            .push_back(command);
        self.order.push(index as u32);
        self.weight += 1;
    }

    /// Moves all of `other`'s commands to the end of this queue.
    pub fn append(&mut self, other: &mut Self) {
        if !other.is_empty() {
            self.weight += other.weight + 1;
            self.order.push(APPENDED);
            self.appended.0.push_back(std::mem::take(other));
        }
    }

    /// Drops every command unapplied.
    pub fn clear(&mut self) {
        self.order.clear();
        (self.applied, self.weight) = (0, 0);
        self.spawned.clear();
        // Clearing costs the capacity, which a long chain of single despawns must not pay each time.
        if self.despawns.capacity() > 64 * (self.despawns.len() + 16) && !self.despawns.is_empty() {
            self.despawns = FxHashSet::default();
        }
        self.despawns.clear();
        // Lanes must not outlast `order`, even if a destructor panics.
        let mut lanes = std::mem::take(&mut self.lanes);
        let ids = std::mem::take(&mut self.lane_ids);
        let mut appended = std::mem::take(&mut self.appended);
        lanes.iter_mut().for_each(|lane| lane.clear());
        appended.clear();
        (self.lanes, self.lane_ids, self.appended) = (lanes, ids, appended);
    }

    /// Applies and empties the queue. It must run within an operation.
    pub(super) fn run_on(&mut self, world: &mut World) {
        let mut commands = scopeguard::guard(self, Self::clear);
        let mut entered = Vec::new();
        loop {
            if let Some(inner) = entered.last_mut().unwrap_or(&mut **commands).run_to_appended(world) {
                entered.push(inner);
            } else if entered.pop().is_none() {
                return;
            }
        }
    }

    /// Applies commands up to the next appended queue, and returns that.
    fn run_to_appended(&mut self, world: &mut World) -> Option<Self> {
        for (position, &lane) in self.order.iter().enumerate().skip(self.applied) {
            if lane == APPENDED {
                self.applied = position + 1;
                return self.appended.0.pop_front();
            }
            if let Err(error) = self.lanes[lane as usize].run_next(world, &mut self.spawned) {
                world.queue.report(error);
            }
        }
        None
    }
}

impl fmt::Debug for Commands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands")
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}

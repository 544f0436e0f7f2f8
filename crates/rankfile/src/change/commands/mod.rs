//! Structural changes, queued. Each kind of command waits in a lane of its own type, so values are aligned and
//! dropped by ordinary means, and a queue that is reused allocates nothing.

mod despawns;
mod push;
mod target;

use std::any::Any;
use std::collections::VecDeque;
use std::fmt;

use despawns::Despawns;
pub use push::QueuedSpawn;
use smallvec::{SmallVec, smallvec};
use target::Spawned;
pub use target::{Pending, Target};

use super::World;
use crate::Error;
use crate::base::bits::{IdMap, type_key};

trait Command: FnOnce(&mut World, &mut Spawned) -> Result<(), Error> + Send + Sync + 'static {}

impl<C: FnOnce(&mut World, &mut Spawned) -> Result<(), Error> + Send + Sync + 'static> Command for C {}

trait Lane: Any + Send + Sync {
    fn run_next(&mut self, world: &mut World, spawned: &mut Spawned);
    fn clear(&mut self);
}

impl<C: Command> Lane for VecDeque<C> {
    fn run_next(&mut self, world: &mut World, spawned: &mut Spawned) {
        if let Some(command) = self.pop_front()
            && let Err(error) = command(world, spawned)
        {
            world.queue.report(error);
        }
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
    lanes_by_type: IdMap<u32>,
    despawns: Despawns,
    /// The commands that count towards the limit on cascades, those of appended queues included.
    counted: usize,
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

    pub(super) fn counted(&self) -> usize {
        self.counted
    }

    #[inline]
    fn push<C: FnOnce(&mut World, &mut Spawned) -> Result<(), Error> + Send + Sync + 'static>(&mut self, command: C) {
        let position = self
            .lanes_by_type
            .get(type_key::<C>())
            .unwrap_or_else(|| self.add_lane::<C>());
        let lane: &mut dyn Any = &mut *self.lanes[position as usize];
        lane.downcast_mut::<VecDeque<C>>()
            .expect("a lane is found by its type")
            .push_back(command);
        self.order.push(position);
        self.counted += 1;
    }

    #[cold]
    fn add_lane<C: Command>(&mut self) -> u32 {
        let position = self.lanes.len() as u32;
        self.lanes_by_type.insert(type_key::<C>(), position);
        self.lanes.push(Box::new(VecDeque::<C>::new()));
        position
    }

    /// Moves all of `other`'s commands to the end of this queue.
    pub fn append(&mut self, other: &mut Self) {
        if !other.is_empty() {
            self.despawns.may_revive();
            self.counted += other.counted + 1;
            self.order.push(APPENDED);
            self.appended.0.push_back(std::mem::take(other));
        }
    }

    /// Drops every command unapplied.
    pub fn clear(&mut self) {
        self.order.clear();
        self.applied = 0;
        self.counted = 0;
        self.spawned.clear();
        self.despawns.clear();
        // Lanes must not outlast `order`, even if a destructor panics.
        let mut lanes = std::mem::take(&mut self.lanes);
        let lanes_by_type = std::mem::take(&mut self.lanes_by_type);
        let mut appended = std::mem::take(&mut self.appended);
        for lane in &mut lanes {
            lane.clear();
        }
        appended.clear();
        self.lanes = lanes;
        self.lanes_by_type = lanes_by_type;
        self.appended = appended;
    }

    /// Applies and empties the queue. It must run within an operation.
    pub(crate) fn run_on(&mut self, world: &mut World) {
        let mut commands = scopeguard::guard(self, Self::clear);
        while let Some(appended) = commands.run_to_appended(world) {
            appended.run_nested(world);
        }
    }

    /// Applies an appended queue and those within it, to any depth.
    fn run_nested(self, world: &mut World) {
        let mut unfinished: SmallVec<[Self; 2]> = smallvec![self];
        while let Some(innermost) = unfinished.last_mut() {
            match innermost.run_to_appended(world) {
                Some(appended) => unfinished.push(appended),
                None => drop(unfinished.pop()),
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
            self.lanes[lane as usize].run_next(world, &mut self.spawned);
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

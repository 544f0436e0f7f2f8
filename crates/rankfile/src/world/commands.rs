//! Structural changes, queued. Each kind of command waits in a lane of its own type, so values
//! are aligned and dropped by ordinary means, and a queue that is reused allocates nothing.

use std::any::Any;
use std::collections::VecDeque;
use std::fmt;

use rustc_hash::FxHashSet;

use crate::bits::{IdMap, next_epoch, type_key};
use crate::{
    Base, Component, Descriptor, DescriptorId, Entity, Error, Event, Group, Resource, Script, ScriptId, World,
};

/// An entity whose spawn is queued. Later commands of the same queue can target it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pending {
    batch: u64,
    index: u32,
}

impl fmt::Debug for Pending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pending").field(&self.index).finish()
    }
}

/// What a command acts on: made from an [`Entity`] or a [`Pending`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target(Aim);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Aim {
    Entity(Entity),
    Pending(Pending),
}

impl From<Entity> for Target {
    fn from(entity: Entity) -> Self {
        Self(Aim::Entity(entity))
    }
}

impl From<Pending> for Target {
    fn from(pending: Pending) -> Self {
        Self(Aim::Pending(pending))
    }
}

/// The results of the spawns applied so far.
#[derive(Default)]
struct Spawned {
    /// Names this filling of the queue; zero until it has a spawn.
    batch: u64,
    queued: u32,
    entities: Vec<Option<Entity>>,
}

impl Spawned {
    /// The target's handle, unless it is a spawn that failed.
    fn handle(&self, target: Target) -> Result<Option<Entity>, Error> {
        match target.0 {
            Aim::Entity(entity) => Ok(Some(entity)),
            Aim::Pending(pending) if pending.batch == self.batch => Ok(self.entities[pending.index as usize]),
            Aim::Pending(_) => Err(Error::ForeignPending {}),
        }
    }

    /// The target, if it is alive.
    fn resolve(&self, target: Target, world: &World) -> Result<Option<Entity>, Error> {
        Ok(self.handle(target)?.filter(|&entity| world.contains(entity)))
    }
}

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
        lane.downcast_mut::<VecDeque<C>>().expect("a lane is found by its type").push_back(command);
        self.order.push(index as u32);
        self.weight += 1;
    }

    /// Queues any work on the world. An error is reported like that of any other command.
    #[inline]
    pub fn run(&mut self, work: impl FnOnce(&mut World) -> Result<(), Error> + Send + Sync + 'static) {
        self.push(move |world, _| work(world));
    }

    /// Queues any work on one entity. It is skipped if the entity is dead by then.
    #[inline]
    pub fn run_for(
        &mut self,
        target: impl Into<Target>,
        work: impl FnOnce(Entity, &mut World) -> Result<(), Error> + Send + Sync + 'static,
    ) {
        let target = target.into();
        self.push(move |world, spawned| spawned.resolve(target, world)?.map_or(Ok(()), |entity| work(entity, world)));
    }

    /// Queues a spawn.
    #[inline]
    pub fn spawn(&mut self, descriptor: impl Descriptor) -> QueuedSpawn<'_> {
        self.push_spawn(move |world| world.try_spawn(None, descriptor))
    }

    /// Queues a spawn in a group.
    #[inline]
    pub fn spawn_in(&mut self, group: Group, descriptor: impl Descriptor) -> QueuedSpawn<'_> {
        self.push_spawn(move |world| world.try_spawn(Some(group), descriptor))
    }

    #[inline]
    fn push_spawn(
        &mut self,
        spawn: impl FnOnce(&mut World) -> Result<Entity, Error> + Send + Sync + 'static,
    ) -> QueuedSpawn<'_> {
        self.push(move |world, spawned| {
            let result = spawn(world);
            spawned.entities.push(result.as_ref().ok().copied());
            result.map(drop)
        });
        if self.spawned.batch == 0 {
            self.spawned.batch = next_epoch();
        }
        let pending = Pending { batch: self.spawned.batch, index: self.spawned.queued };
        self.spawned.queued += 1;
        QueuedSpawn { commands: self, pending }
    }

    /// Queues a despawn. Queueing it again takes no more memory.
    pub fn despawn(&mut self, target: impl Into<Target>) {
        self.push_despawn(target.into(), 0, |entity, world| world.despawn(entity));
    }

    /// Queues a despawn that fails unless the entity is a `B`.
    pub fn despawn_as<B: Base>(&mut self, target: impl Into<Target>) {
        self.push_despawn(target.into(), type_key::<B>(), |entity, world| world.despawn_as::<B>(entity));
    }

    /// Queues a despawn that fails unless the entity was built from `base`.
    pub fn despawn_built_from(&mut self, target: impl Into<Target>, base: DescriptorId) {
        self.push_despawn(target.into(), base.column().id(), move |entity, world| {
            world.despawn_built_from(entity, base)
        });
    }

    fn push_despawn(
        &mut self,
        target: Target,
        base: u64,
        despawn: impl FnOnce(Entity, &mut World) -> Result<(), Error> + Send + Sync + 'static,
    ) {
        // A full set grows on `insert` even if it has the key.
        if !self.despawns.contains(&(target, base)) {
            self.despawns.insert((target, base));
            self.run_for(target, despawn);
            self.weight -= 1;
        }
    }

    /// Queues the despawn of whatever is in a group by then.
    pub fn despawn_group(&mut self, group: Group) {
        self.infallible(move |world| world.despawn_group(group));
    }

    /// Queues an insertion.
    #[inline]
    pub fn insert<T: Component>(&mut self, target: impl Into<Target>, value: T) {
        self.run_for(target, move |entity, world| world.insert(entity, value));
    }

    /// Queues a removal.
    #[inline]
    pub fn remove<T: Component>(&mut self, target: impl Into<Target>) {
        self.run_for(target, |entity, world| world.remove::<T>(entity).map(drop));
    }

    /// Queues a move.
    pub fn move_to(&mut self, target: impl Into<Target>, group: Group) {
        self.run_for(target, move |entity, world| world.move_to(entity, group));
    }

    /// Queues a move that fails unless the entity is a `B`.
    pub fn move_as<B: Base>(&mut self, target: impl Into<Target>, group: Group) {
        self.run_for(target, move |entity, world| world.move_as::<B>(entity, group));
    }

    /// Queues a move that fails unless the entity was built from `base`.
    pub fn move_built_from(&mut self, target: impl Into<Target>, base: DescriptorId, group: Group) {
        self.run_for(target, move |entity, world| world.move_built_from(entity, base, group));
    }

    /// Queues the move of whatever is in a group by then.
    pub fn move_group(&mut self, from: Group, to: Group) {
        self.infallible(move |world| world.move_group(from, to));
    }

    /// Queues disabling or enabling an entity.
    pub fn set_enabled(&mut self, target: impl Into<Target>, enabled: bool) {
        self.run_for(target, move |entity, world| world.set_enabled(entity, enabled));
    }

    /// Queues making `child` a child of `parent`, either of which may be a queued spawn.
    /// It is skipped if the child is dead by then.
    pub fn set_parent(&mut self, child: impl Into<Target>, parent: impl Into<Target>) {
        let (child, parent) = (child.into(), parent.into());
        self.push(move |world, spawned| {
            let Some(child) = spawned.resolve(child, world)? else { return Ok(()) };
            spawned.handle(parent)?.map_or(Ok(()), |parent| world.insert(child, crate::Parent(parent)))
        });
    }

    /// Queues attaching a script.
    pub fn attach<S: Script>(
        &mut self,
        target: impl Into<Target>,
        create: impl FnOnce(Entity) -> S + Send + Sync + 'static,
    ) {
        self.run_for(target, move |entity, world| world.attach(entity, create).map(drop));
    }

    /// Queues detaching a script. It is skipped if the script is gone by then.
    pub fn detach(&mut self, id: ScriptId) {
        self.infallible(move |world| _ = world.detach(id));
    }

    /// Queues storing a resource.
    pub fn insert_resource<T: Resource>(&mut self, value: T) {
        self.run(move |world| world.register_resource::<T>().map(|()| world.insert_resource(value)));
    }

    /// Queues sending an event.
    pub fn send<T: Event>(&mut self, event: T) {
        self.infallible(move |world| world.send(event));
    }

    fn infallible(&mut self, work: impl FnOnce(&mut World) + Send + Sync + 'static) {
        self.run(move |world| {
            work(world);
            Ok(())
        });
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
        self.spawned.entities.clear();
        (self.spawned.batch, self.spawned.queued) = (0, 0);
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
        f.debug_struct("Commands").field("len", &self.len()).finish_non_exhaustive()
    }
}

/// A spawn that has just been queued.
#[derive(Debug)]
pub struct QueuedSpawn<'a> {
    commands: &'a mut Commands,
    pending: Pending,
}

impl QueuedSpawn<'_> {
    /// What later commands of the same queue can target.
    pub fn id(&self) -> Pending {
        self.pending
    }

    /// Calls `next` with the handle, right after the spawn applies.
    pub fn then(self, next: impl FnOnce(Entity, &mut World) + Send + Sync + 'static) -> Self {
        self.commands.run_for(self.pending, move |entity, world| {
            next(entity, world);
            Ok(())
        });
        self
    }
}

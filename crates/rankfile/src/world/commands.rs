//! The changes that can be queued, and applying them. Each does what its namesake on the world does.

use crate::base::bits::type_key;
use crate::by_name::components;
use crate::change::{self, Timing};
use crate::{
    Base, Commands, Component, Descriptor, DescriptorId, Entity, Error, Event, Group, Parent, QueuedSpawn, Resource,
    Script, ScriptId, Target, Value, World, descriptor,
};

impl World {
    /// Applies the commands, first in, first out, and then what observers queue in turn.
    ///
    /// A command whose entity is dead by then is skipped. Other failures are kept for
    /// [`take_errors`](Self::take_errors), and the rest still applies. `commands` is left empty.
    pub fn apply(&mut self, commands: &mut Commands) {
        self.settle_after_panic();
        self.run_commands(commands);
    }

    /// The failures of queued work and of scripts since the last call. A schedule calls this
    /// after each tick.
    pub fn take_errors(&mut self) -> Vec<Error> {
        self.queue_mut().take_errors()
    }

    /// Sets how many commands one call may cause through commands that cause commands, before it
    /// is taken to be endless: 10,000,000 by default. Despawns do not count, since they run out.
    pub fn set_cascade_limit(&mut self, limit: usize) {
        self.queue_mut().set_cascade_limit(limit);
    }
}

impl Commands {
    /// Queues a spawn. If its [`Parent`] is dead by then, the entity is spawned and follows it at once.
    #[inline]
    pub fn spawn(&mut self, descriptor: impl Descriptor) -> QueuedSpawn<'_> {
        self.push_spawn(move |world| descriptor::spawn(world, None, descriptor, Timing::Queued))
    }

    /// Queues a spawn in a group.
    #[inline]
    pub fn spawn_in(&mut self, group: Group, descriptor: impl Descriptor) -> QueuedSpawn<'_> {
        self.push_spawn(move |world| descriptor::spawn(world, Some(group), descriptor, Timing::Queued))
    }

    /// Queues a despawn. Queueing it again takes no more memory, unless a spawn or a closure was queued in between.
    #[inline]
    pub fn despawn(&mut self, target: impl Into<Target>) {
        self.push_despawn(target.into(), 0, |entity, world| world.despawn(entity));
    }

    /// Queues a despawn that fails unless the entity is a `B`.
    pub fn despawn_as<B: Base>(&mut self, target: impl Into<Target>) {
        self.push_despawn(target.into(), type_key::<B>(), |entity, world| {
            world.despawn_as::<B>(entity)
        });
    }

    /// Queues a despawn that fails unless the entity was built from `base`.
    pub fn despawn_built_from(&mut self, target: impl Into<Target>, base: DescriptorId) {
        let key = base.column_name().id();
        self.push_despawn(target.into(), key, move |entity, world| {
            world.despawn_built_from(entity, base)
        });
    }

    /// Queues the despawn of whatever is in a group by then.
    pub fn despawn_group(&mut self, group: Group) {
        self.push_infallible(move |world| world.despawn_group(group));
    }

    /// Queues an insertion.
    #[inline]
    pub fn insert<T: Component>(&mut self, target: impl Into<Target>, value: T) {
        self.push_for(target.into(), move |entity, world| {
            change::insert(world, entity, value, Timing::Queued)
        });
    }

    /// Queues an insertion by name.
    pub fn insert_named(&mut self, target: impl Into<Target>, component: impl Into<String>, value: Value) {
        let component = component.into();
        self.push_for(target.into(), move |entity, world| {
            components::insert(world, entity, &component, value, Timing::Queued)
        });
    }

    /// Queues a removal.
    #[inline]
    pub fn remove<T: Component>(&mut self, target: impl Into<Target>) {
        self.push_for(target.into(), |entity, world| world.remove::<T>(entity).map(drop));
    }

    /// Queues a move.
    pub fn move_to(&mut self, target: impl Into<Target>, group: Group) {
        self.push_for(target.into(), move |entity, world| world.move_to(entity, group));
    }

    /// Queues a move that fails unless the entity is a `B`.
    pub fn move_as<B: Base>(&mut self, target: impl Into<Target>, group: Group) {
        self.push_for(target.into(), move |entity, world| world.move_as::<B>(entity, group));
    }

    /// Queues a move that fails unless the entity was built from `base`.
    pub fn move_built_from(&mut self, target: impl Into<Target>, base: DescriptorId, group: Group) {
        self.push_for(target.into(), move |entity, world| {
            world.move_built_from(entity, base, group)
        });
    }

    /// Queues the move of whatever is in a group by then.
    pub fn move_group(&mut self, from: Group, to: Group) {
        self.push_infallible(move |world| world.move_group(from, to));
    }

    /// Queues disabling or enabling an entity.
    pub fn set_enabled(&mut self, target: impl Into<Target>, enabled: bool) {
        self.push_for(target.into(), move |entity, world| world.set_enabled(entity, enabled));
    }

    /// Queues making `child` a child of `parent`, either of which may be a queued spawn.
    /// It is skipped if the child is dead by then. If the parent is, the child follows it.
    pub fn set_parent(&mut self, child: impl Into<Target>, parent: impl Into<Target>) {
        self.push_for_pair(child.into(), parent.into(), |child, parent, world| {
            change::insert(world, child, Parent(parent), Timing::Queued)
        });
    }

    /// Queues storing a resource.
    pub fn insert_resource<T: Resource>(&mut self, value: T) {
        self.run(move |world| world.register_resource::<T>().map(|()| world.insert_resource(value)));
    }

    /// Queues sending an event.
    pub fn send<T: Event>(&mut self, event: T) {
        self.push_infallible(move |world| world.send(event));
    }

    /// Queues attaching a script.
    pub fn attach<S: Script>(
        &mut self,
        target: impl Into<Target>,
        create: impl FnOnce(Entity) -> S + Send + Sync + 'static,
    ) {
        self.push_for(target.into(), move |entity, world| {
            world.attach(entity, create).map(drop)
        });
    }

    /// Queues detaching a script. It is skipped if the script is gone by then.
    pub fn detach(&mut self, id: ScriptId) {
        self.push_infallible(move |world| _ = world.detach(id));
    }
}

//! What commands act on. A queued spawn is known by its position, and only to its own queue.

use std::fmt;

use crate::base::Unique;
use crate::{Entity, Error, World};

/// An entity whose spawn is queued. Later commands of the same queue can target it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pending {
    filling: Unique,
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
pub(super) struct Spawned {
    /// Names this filling of the queue, once it has a spawn.
    filling: Unique,
    queued: u32,
    entities: Vec<Option<Entity>>,
}

impl Spawned {
    /// Names the next spawn to be queued.
    #[inline]
    pub fn promise(&mut self) -> Pending {
        if self.filling == Unique::NONE {
            self.filling = Unique::new();
        }
        self.queued += 1;
        Pending {
            filling: self.filling,
            index: self.queued - 1,
        }
    }

    /// Records the result of the next spawn to apply.
    #[inline]
    pub fn fulfil(&mut self, entity: Option<Entity>) {
        self.entities.push(entity);
    }

    pub fn clear(&mut self) {
        self.entities.clear();
        self.filling = Unique::NONE;
        self.queued = 0;
    }

    /// The target's handle, unless it is a spawn that failed.
    #[inline]
    pub fn handle(&self, target: Target) -> Result<Option<Entity>, Error> {
        match target.0 {
            Aim::Entity(entity) => Ok(Some(entity)),
            Aim::Pending(pending) if pending.filling == self.filling => Ok(self.entities[pending.index as usize]),
            Aim::Pending(_) => Err(Error::ForeignPending {}),
        }
    }

    /// The target, if it is alive.
    #[inline]
    pub fn alive(&self, target: Target, world: &World) -> Result<Option<Entity>, Error> {
        Ok(self.handle(target)?.filter(|&entity| world.store.contains(entity)))
    }
}

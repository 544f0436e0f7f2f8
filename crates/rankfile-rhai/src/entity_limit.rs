//! A bound on what scripts can add to a world, for programs that run other people's projects.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rankfile::{Descriptor, Outline, Overridden, World, Writer};
use rhai::Position;

use crate::{Fallible, meter};

/// Stops a population that grows without end before it fills the memory. See [`Rhai::limit_entities`](crate::Rhai::limit_entities).
///
/// Clones are handles to one limit.
#[derive(Clone, Debug)]
pub struct EntityLimit(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    entities: AtomicUsize,
    was_reached: AtomicBool,
}

thread_local! {
    /// The sum of this thread's [`Ticket`]s: how many entities and scripts are still queued.
    static QUEUED: Arc<AtomicUsize> = Arc::default();
}

/// Travels with a queued spawn or `attach`, and is dropped when that is applied or discarded.
pub(crate) struct Ticket {
    queued: Arc<AtomicUsize>,
    count: usize,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.queued.fetch_sub(self.count, Ordering::Relaxed);
    }
}

impl EntityLimit {
    /// A limit of this many entities.
    pub fn new(entities: usize) -> Self {
        Self(Arc::new(Shared {
            entities: entities.into(),
            was_reached: false.into(),
        }))
    }

    /// Changes the limit.
    pub fn set(&self, entities: usize) {
        self.0.entities.store(entities, Ordering::Relaxed);
    }

    /// Whether the limit has stopped a script.
    pub fn was_reached(&self) -> bool {
        self.0.was_reached.load(Ordering::Relaxed)
    }

    /// Admits a spawn of `count` entities or an `attach`, or ends the running call.
    pub(crate) fn admit(&self, world: &World, count: usize) -> Fallible<Ticket> {
        let queued = QUEUED.with(Arc::clone);
        self.check(world.len() + queued.load(Ordering::Relaxed) + count)
            .map_err(|reason| meter::overrun(reason, Position::NONE))?;
        queued.fetch_add(count, Ordering::Relaxed);
        Ok(Ticket { queued, count })
    }

    /// Whether a world may come to have this many entities.
    pub(crate) fn check(&self, entities: usize) -> Result<(), String> {
        let limit = self.0.entities.load(Ordering::Relaxed);
        if entities > limit {
            self.0.was_reached.store(true, Ordering::Relaxed);
            return Err(format!("it would take the world past its limit of {limit} entities"));
        }
        Ok(())
    }
}

/// A spawn that counts towards the limit for as long as it is queued.
#[derive(Clone)]
pub(crate) struct CountedSpawn {
    descriptor: Overridden,
    /// Shared, so that clones count once.
    _ticket: Arc<Ticket>,
}

impl CountedSpawn {
    pub fn new(descriptor: Overridden, ticket: Ticket) -> Self {
        Self {
            descriptor,
            _ticket: Arc::new(ticket),
        }
    }
}

impl Descriptor for CountedSpawn {
    fn describe(&self, outline: &mut impl Outline) {
        self.descriptor.describe(outline);
    }

    fn write_values(self, writer: &mut impl Writer) {
        self.descriptor.write_values(writer);
    }
}

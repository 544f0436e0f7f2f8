//! Events as parameters. What a system sends joins the log after its wave, in system order.

use std::ops::Deref;
use std::slice;

use super::{Param, ParamBuilder, WorldAccess};
use crate::base::name::Name;
use crate::features::events::{self, EventLog, readers};
use crate::query::Mode;
use crate::storage::ResourceId;
use crate::{Error, Event, Listener, World};

/// A system's way to send events. Later systems see them in the same tick.
#[derive(Debug)]
pub struct EventWriter<'w, T>(&'w mut Vec<T>);

impl<T> EventWriter<'_, T> {
    /// Sends an event. In a parallel pass, use [`Commands::send`](crate::Commands::send).
    #[inline]
    pub fn send(&mut self, event: T) {
        self.0.push(event);
    }
}

impl<T: Event> Param for EventWriter<'_, T> {
    type Kept = Vec<T>;
    type Item<'w> = EventWriter<'w, T>;

    fn bind(builder: &mut ParamBuilder<'_>) -> Result<Vec<T>, Error> {
        builder.writes_state::<Self>(&format!("the events `{}`", T::name()))?;
        let log = events::register::<T>(builder.world)?;
        builder.has_steps = true;
        builder.access.add_resource::<Self>(log, Mode::Write, T::name())?;
        Ok(Vec::new())
    }

    fn fetch<'w>(kept: &'w mut Vec<T>, share: &mut WorldAccess<'w>) -> Self::Item<'w> {
        share.resource::<EventLog<T>>();
        EventWriter(kept)
    }

    fn after(kept: &mut Vec<T>, world: &mut World) -> bool {
        for event in kept.drain(..) {
            world.send(event);
        }
        false
    }

    fn discard(kept: &mut Vec<T>) {
        kept.clear();
    }
}

/// The events that were sent since the system last ran, oldest first, as a slice.
///
/// The system must have a name, under which its place in the log is kept.
///
/// ```
/// # use rankfile::prelude::*;
/// #[derive(Event, Clone, serde::Serialize, serde::Deserialize)]
/// struct Hit { damage: u32 }
///
/// fn tally(hits: EventReader<Hit>, mut total: Memory<u32>) {
///     *total += hits.iter().map(|hit| hit.damage).sum::<u32>();
/// }
///
/// # let (mut world, mut schedule) = (World::new(), Schedule::new());
/// schedule.add(&mut world, tally.named("tally"))?;
/// world.send(Hit { damage: 3 });
/// schedule.run(&mut world)?;
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Debug)]
pub struct EventReader<'w, T>(&'w [T]);

impl<T> Deref for EventReader<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0
    }
}

impl<'w, T> IntoIterator for EventReader<'w, T> {
    type Item = &'w T;
    type IntoIter = slice::Iter<'w, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<'w, T> IntoIterator for &EventReader<'w, T> {
    type Item = &'w T;
    type IntoIter = slice::Iter<'w, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub enum Reading<T> {
    Logged {
        log: ResourceId,
        reader: Name,
    },
    /// For a presentation system.
    Listening(Listener<T>, Vec<T>),
}

impl<T: Event> Param for EventReader<'_, T> {
    type Kept = Reading<T>;
    type Item<'w> = EventReader<'w, T>;

    fn bind(builder: &mut ParamBuilder<'_>) -> Result<Reading<T>, Error> {
        let reader = builder.system_name::<Self>()?;
        let log = readers::declare::<T>(builder.world, reader)?;
        builder.access.add_resource::<Self>(log, Mode::Read, T::name())?;
        builder.has_steps = true;
        Ok(if builder.is_presentation() {
            Reading::Listening(builder.world.listen(), Vec::new())
        } else {
            events::roster(builder.world).enter_reader::<T>(&builder.presence, reader, log);
            readers::review(builder.world);
            Reading::Logged { log, reader }
        })
    }

    fn start(kept: &mut Reading<T>, world: &mut World) {
        match kept {
            Reading::Logged { log, reader } => readers::start::<T>(world, *log, *reader),
            Reading::Listening(listener, unread) => unread.extend(listener.take().into_iter().map(|(_, event)| event)),
        }
    }

    fn stop(kept: &mut Reading<T>, world: &mut World) {
        if let Reading::Logged { log, reader } = *kept {
            readers::stop::<T>(world, log, reader);
        }
    }

    fn fetch<'w>(kept: &'w mut Reading<T>, share: &mut WorldAccess<'w>) -> Self::Item<'w> {
        let log = share.resource::<EventLog<T>>();
        EventReader(match kept {
            Reading::Logged { reader, .. } => log.and_then(|log| log.unread(*reader)).unwrap_or_default(),
            Reading::Listening(_, unread) => unread,
        })
    }

    fn drop_events(kept: &mut Reading<T>, world: &mut World) {
        Self::start(kept, world);
        Self::after(kept, world);
    }

    fn after(kept: &mut Reading<T>, world: &mut World) -> bool {
        match kept {
            Reading::Logged { log, reader } => readers::catch_up::<T>(world, *log, *reader),
            Reading::Listening(_, unread) => unread.clear(),
        }
        false
    }
}

//! Events as parameters. What a system sends joins the log after its wave, in system order.

use std::ops::Deref;
use std::slice;

use super::{Binder, Lease, Param};
use crate::name::{Name, bare_name};
use crate::world::EventLog;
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

    fn bind(binder: &mut Binder<'_>) -> Result<Vec<T>, Error> {
        binder.writes::<Self>(&format!("the events `{}`", T::name()), true)?;
        let log = binder.world.event_log::<T>()?;
        binder.eventful = true;
        binder
            .claim
            .single(log, true, T::name(), bare_name::<Self>())
            .map(|()| Vec::new())
    }

    fn fetch<'w>(kept: &'w mut Vec<T>, lease: &mut Lease<'w>) -> Self::Item<'w> {
        lease.single::<EventLog<T>>();
        EventWriter(kept)
    }

    fn after(kept: &mut Vec<T>, world: &mut World) -> bool {
        kept.drain(..).for_each(|event| world.send(event));
        false
    }

    fn flush(kept: &mut Vec<T>, _: Option<&mut World>) {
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
pub enum Cursor<T> {
    Logged {
        log: usize,
        reader: Name,
    },
    /// For a presentation system.
    Listening(Listener<T>, Vec<T>),
}

impl<T: Event> Param for EventReader<'_, T> {
    type Kept = Cursor<T>;
    type Item<'w> = EventReader<'w, T>;

    fn bind(binder: &mut Binder<'_>) -> Result<Cursor<T>, Error> {
        let reader = binder.system_name::<Self>()?;
        let log = binder.world.declare_reader::<T>(reader)?;
        binder.claim.single(log, false, T::name(), bare_name::<Self>())?;
        binder.eventful = true;
        Ok(if binder.presentation {
            Cursor::Listening(binder.world.listen(), Vec::new())
        } else {
            binder.world.roster.enter_reader::<T>(&binder.presence, reader, log);
            binder.world.review_readers();
            Cursor::Logged { log, reader }
        })
    }

    fn start(kept: &mut Cursor<T>, world: &mut World) {
        match kept {
            Cursor::Logged { log, reader } => world.start_reader::<T>(*log, *reader),
            Cursor::Listening(listener, unread) => unread.extend(listener.take().into_iter().map(|(_, event)| event)),
        }
    }

    fn stop(kept: &mut Cursor<T>, world: &mut World) {
        if let Cursor::Logged { log, reader } = *kept {
            world.stop_reader::<T>(log, reader);
        }
    }

    fn fetch<'w>(kept: &'w mut Cursor<T>, lease: &mut Lease<'w>) -> Self::Item<'w> {
        let log = lease.single::<EventLog<T>>();
        EventReader(match kept {
            Cursor::Logged { reader, .. } => log.and_then(|log| log.unread(*reader)).unwrap_or_default(),
            Cursor::Listening(_, unread) => unread,
        })
    }

    fn after(kept: &mut Cursor<T>, world: &mut World) -> bool {
        match kept {
            Cursor::Logged { log, reader } => world.catch_up::<T>(*log, *reader),
            Cursor::Listening(_, unread) => unread.clear(),
        }
        false
    }
}

//! The world's own queue. It is empty between operations, and is drained by a loop, never by
//! recursion, however long a cascade gets.

use scopeguard::ScopeGuard;

use crate::{Commands, Error, World};

const DEFAULT_CASCADE_LIMIT: usize = 10_000_000;
/// A world that nobody asks for its errors must not grow.
const KEPT_ERRORS: usize = 1000;

pub(crate) struct Queue {
    /// Lent out while observers and scripts run, so that a panic in them discards it.
    pending: Option<Box<Commands>>,
    spare: Option<Box<Commands>>,
    open: bool,
    limit: usize,
    pub(super) last_observer: Option<usize>,
    errors: Vec<Error>,
    errors_lost: u64,
}

impl Default for Queue {
    fn default() -> Self {
        Self {
            pending: None,
            spare: None,
            open: false,
            limit: DEFAULT_CASCADE_LIMIT,
            last_observer: None,
            errors: Vec::new(),
            errors_lost: 0,
        }
    }
}

impl Queue {
    pub fn report(&mut self, error: Error) {
        if self.errors.len() < KEPT_ERRORS {
            self.errors.push(error);
        } else {
            self.errors_lost += 1;
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.spare = None;
        self.pending.take_if(|pending| pending.is_empty());
    }
}

impl World {
    /// Applies the commands, first in, first out, and then what observers queue in turn.
    ///
    /// A command whose entity is dead by then is skipped. Other failures are kept for
    /// [`take_errors`](Self::take_errors), and the rest still applies. `commands` is left empty.
    pub fn apply(&mut self, commands: &mut Commands) {
        if commands.is_empty() {
        } else if self.queue.open {
            self.with_commands(|_, pending| pending.append(commands));
        } else {
            self.operation(|world| commands.run_on(world));
        }
    }

    /// The failures of queued work and of scripts since the last call. A schedule calls this
    /// after each tick.
    pub fn take_errors(&mut self) -> Vec<Error> {
        let mut errors = std::mem::take(&mut self.queue.errors);
        match std::mem::take(&mut self.queue.errors_lost) {
            0 => {}
            count => errors.push(Error::Overflow { count }),
        }
        errors
    }

    /// Sets how many commands one call may cause through commands that cause commands, before it
    /// is taken to be endless: 10,000,000 by default. Despawns do not count, since they run out.
    pub fn set_cascade_limit(&mut self, limit: usize) {
        self.queue.limit = limit;
    }

    /// Runs `change`, and then the queue unless an outer operation will.
    #[inline]
    pub(crate) fn operation<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        let outermost = !std::mem::replace(&mut self.queue.open, true);
        let mut world = scopeguard::guard(self, |world| {
            world.queue.open = !outermost;
            world.queue.pending = None;
        });
        let result = change(&mut world);
        if outermost && world.queue.pending.as_ref().is_some_and(|pending| !pending.is_empty()) {
            world.drain();
        }
        ScopeGuard::into_inner(world).queue.open = !outermost;
        result
    }

    /// Lends out the end of the queue. It must run within an operation.
    #[inline]
    pub(crate) fn with_commands<R>(&mut self, body: impl FnOnce(&mut Self, &mut Commands) -> R) -> R {
        let mut commands = self.queue.pending.take().unwrap_or_default();
        let result = body(self, &mut commands);
        self.queue.pending = Some(commands);
        result
    }

    /// Applies the queue one generation at a time, which is the same order as first in, first out.
    fn drain(&mut self) {
        let (mut caused, mut first) = (0usize, true);
        while let Some(mut batch) = self.queue.pending.take_if(|pending| !pending.is_empty()) {
            self.queue.pending = self.queue.spare.take();
            // The first generation was queued by a finite call, however large.
            caused = caused.saturating_add(if std::mem::take(&mut first) { 0 } else { batch.weight() });
            if caused > self.queue.limit {
                let observer = self.queue.last_observer.and_then(|index| self.observers.name(index));
                let source_name = observer.unwrap_or("a queued closure").into();
                return self.queue.report(Error::Cascade {
                    source_name,
                    limit: self.queue.limit,
                });
            }
            self.queue.last_observer = None;
            batch.run_on(self);
            self.queue.spare = Some(batch);
        }
    }
}

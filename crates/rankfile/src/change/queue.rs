//! The world's own queue. It is empty between operations, and is drained by a loop, never by recursion, however
//! long a cascade gets.

use scopeguard::ScopeGuard;

use super::{Commands, World};
use crate::Error;
use crate::storage::Store;

const DEFAULT_CASCADE_LIMIT: usize = 10_000_000;
/// A world that nobody asks for its errors must not grow.
const KEPT_ERRORS: usize = 1000;

pub(crate) struct Queue {
    /// Lent out while observers and scripts run, so that a panic in them discards it.
    pending: Option<Box<Commands>>,
    spare: Option<Box<Commands>>,
    /// While a stopped cascade winds up: the commands that apply even so.
    policies: Option<Box<Commands>>,
    in_operation: bool,
    /// Whether a panic has discarded commands, and the features have yet to settle.
    has_lost_commands: bool,
    cascade_limit: usize,
    /// The last observer to queue a command, which an endless cascade is blamed on.
    last_observer: Option<usize>,
    errors: Vec<Error>,
    errors_lost: u64,
}

impl Default for Queue {
    fn default() -> Self {
        Self {
            pending: None,
            spare: None,
            policies: None,
            in_operation: false,
            has_lost_commands: false,
            cascade_limit: DEFAULT_CASCADE_LIMIT,
            last_observer: None,
            errors: Vec::new(),
            errors_lost: 0,
        }
    }
}

impl Queue {
    /// Keeps the failure of queued work for `take_errors`.
    pub fn report(&mut self, error: Error) {
        if self.errors.len() < KEPT_ERRORS {
            self.errors.push(error);
        } else {
            self.errors_lost += 1;
        }
    }

    pub fn take_errors(&mut self) -> Vec<Error> {
        let mut errors = std::mem::take(&mut self.errors);
        if self.errors_lost != 0 {
            errors.push(Error::Overflow {
                count: std::mem::take(&mut self.errors_lost),
            });
        }
        errors
    }

    pub fn set_cascade_limit(&mut self, limit: usize) {
        self.cascade_limit = limit;
    }

    #[cold]
    fn discard(&mut self) {
        self.has_lost_commands = true;
        self.policies = None;
        self.pending = None;
    }

    pub(super) fn blame(&mut self, observer: usize) {
        self.last_observer = Some(observer);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.spare = None;
        self.pending.take_if(|pending| pending.is_empty());
    }
}

impl World {
    pub(crate) fn queue_mut(&mut self) -> &mut Queue {
        &mut self.queue
    }

    /// Applies commands: at once, or after those that wait if an operation is under way.
    pub(crate) fn run_commands(&mut self, commands: &mut Commands) {
        if commands.is_empty() {
            return;
        }
        if self.queue.in_operation {
            self.with_commands(|_, pending| pending.append(commands));
        } else {
            self.operation(|world| commands.run_on(world));
        }
    }

    /// Runs `change`, and then whatever it caused to be queued, unless an outer operation will.
    #[inline]
    pub(crate) fn operation<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        let is_nested = std::mem::replace(&mut self.queue.in_operation, true);
        let mut world = scopeguard::guard(self, |world| {
            world.queue.in_operation = is_nested;
            world.queue.discard();
        });
        let result = change(&mut world);
        if !is_nested && world.queue.pending.as_ref().is_some_and(|pending| !pending.is_empty()) {
            world.drain();
        }
        ScopeGuard::into_inner(world).queue.in_operation = is_nested;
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

    /// As `with_commands`, for commands that even a stopped cascade must apply. They must run out by themselves.
    #[inline]
    pub(crate) fn with_policies(&mut self, body: impl FnOnce(&Store, &mut Commands)) {
        let Queue { policies, pending, .. } = &mut self.queue;
        body(
            &self.store,
            policies.as_mut().unwrap_or_else(|| pending.get_or_insert_default()),
        );
    }

    /// Whether the state may lack the effect of commands that wait, or that a panic has discarded.
    pub(crate) fn is_unsettled(&self) -> bool {
        self.queue.in_operation || self.queue.has_lost_commands
    }

    /// Has the features make up for lost commands.
    pub(crate) fn settle(&mut self) {
        self.queue.has_lost_commands = false;
        self.operation(|world| {
            for hooks in world.hooks() {
                hooks.settle(world);
            }
        });
    }

    /// Settles if a panic has discarded commands. That could not be done while it unwound, since users' code runs.
    #[inline]
    pub(crate) fn settle_after_panic(&mut self) {
        if self.queue.has_lost_commands && !self.queue.in_operation {
            self.settle();
        }
    }

    /// After a cascade has been stopped, applies the policies that it lost, and those that follow from them.
    /// Whatever else they cause to be queued is discarded, so this ends.
    #[cold]
    fn wind_up(&mut self) {
        self.queue.policies = Some(Box::default());
        self.settle();
        while let Some(mut generation) = self.queue.policies.take_if(|policies| !policies.is_empty()) {
            self.queue.policies = Some(Box::default());
            generation.run_on(self);
            self.queue.pending = None;
        }
        self.queue.policies = None;
    }

    /// Applies the queue one generation at a time, which is the same order as first in, first out.
    fn drain(&mut self) {
        let (mut caused, mut is_first) = (0usize, true);
        while let Some(mut generation) = self.queue.pending.take_if(|pending| !pending.is_empty()) {
            self.queue.pending = self.queue.spare.take();
            // The first generation was queued by a finite call, however large.
            if !is_first {
                caused = caused.saturating_add(generation.counted());
            }
            if caused > self.queue.cascade_limit {
                let observer = self.queue.last_observer.and_then(|index| self.observers.name(index));
                let source_name = observer.unwrap_or("a queued closure").into();
                self.queue.report(Error::Cascade {
                    source_name,
                    limit: self.queue.cascade_limit,
                });
                drop(generation);
                return self.wind_up();
            }
            is_first = false;
            self.queue.last_observer = None;
            generation.run_on(self);
            self.queue.spare = Some(generation);
        }
    }
}

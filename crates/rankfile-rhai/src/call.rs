//! How registered functions reach the running script's context, and what a call holds back until it ends.

use rankfile::{Commands, Entity, Pending, ScriptContext, Target, World};
use rhai::Position;
use scoped_tls_hkt::{ReborrowMut, scoped_thread_local};

use crate::entity_limit::{CountedSpawn, Ticket};
use crate::limits::{self, LOG_LINES};
use crate::{EntityLimit, Fallible, log, meter};

/// What a call has asked for. Its commands are queued only if it succeeds.
pub(crate) struct Effects<'a> {
    entity_limit: &'a EntityLimit,
    commands: Option<Box<Commands>>,
    /// A copy of each spawn in `commands`.
    spawns: Vec<CountedSpawn>,
    /// The handles from `spawn_now`.
    reserved: Vec<Entity>,
    pub log: Vec<String>,
    actions: u64,
    is_read_only: bool,
}

impl<'a> Effects<'a> {
    pub fn new(entity_limit: &'a EntityLimit) -> Self {
        Self {
            entity_limit,
            commands: None,
            spawns: Vec::new(),
            reserved: Vec::new(),
            log: Vec::new(),
            actions: 0,
            is_read_only: false,
        }
    }

    /// Those of an expression, which can only log.
    pub fn read_only(entity_limit: &'a EntityLimit) -> Self {
        Self {
            is_read_only: true,
            ..Self::new(entity_limit)
        }
    }

    /// Counts a structural change or an event.
    pub fn count_action(&mut self) -> Fallible<()> {
        if self.is_read_only {
            return Err(
                "an expression can only read, so it cannot change entities or send: do that in a script".into(),
            );
        }
        self.actions += 1;
        let limit = limits::current().actions;
        if self.actions > limit {
            let advice = limits::advice("max_changes");
            let reason = format!("it made more than {limit} structural changes and events in one call{advice}");
            return Err(meter::overrun(reason, Position::NONE));
        }
        Ok(())
    }

    /// The queue, for one more command.
    pub fn queue(&mut self) -> Fallible<&mut Commands> {
        self.count_action()?;
        Ok(self.commands.get_or_insert_default())
    }

    /// Makes room for more entities, or for one script.
    pub fn admit(&self, world: &World, count: usize) -> Fallible<Ticket> {
        self.entity_limit.admit(world, count)
    }

    pub fn spawn(&mut self, spawn: CountedSpawn) -> Fallible<Pending> {
        let pending = self.queue()?.spawn(spawn.clone()).id();
        self.spawns.push(spawn);
        Ok(pending)
    }

    pub fn spawn_now(&mut self, cx: &mut ScriptContext<'_>, spawn: CountedSpawn) -> Fallible<Entity> {
        self.count_action()?;
        let entity = cx.spawn_now(spawn);
        self.reserved.push(entity);
        Ok(entity)
    }

    /// The tree may grow before the clone applies, so the limit is asked again then.
    pub fn clone_tree(&mut self, world: &World, root: Target, link: &str) -> Fallible<Pending> {
        let (ticket, limit) = (self.admit(world, 1)?, self.entity_limit.clone());
        let check = move |world: &World, entities| {
            drop(ticket);
            limit.check(world.len() + entities)
        };
        Ok(self.queue()?.entity(root).clone_tree_named(link, check).id())
    }

    /// Withdraws the spawns that a call which has failed made at once.
    pub fn cancel(&mut self, cx: &mut ScriptContext<'_>) {
        for entity in self.reserved.drain(..) {
            cx.cancel_spawn(entity);
        }
    }

    /// Moves the commands of a call that has succeeded to the end of `queue`.
    pub fn commit(&mut self, queue: &mut Commands) {
        let Some(commands) = &mut self.commands else { return };
        if self.spawns.len() < commands.len() {
            return queue.append(commands);
        }
        // The call only spawned. To append a whole queue for that would take more memory than the entities do.
        for spawn in self.spawns.drain(..) {
            queue.spawn(spawn);
        }
    }
}

/// Hides the lifetimes of the context and the effects, which a thread-local cannot name.
trait Lender {
    fn lend(&mut self, borrower: &mut dyn FnMut(&mut ScriptContext<'_>, &mut Effects<'_>));
}

impl Lender for (&mut ScriptContext<'_>, &mut Effects<'_>) {
    fn lend(&mut self, borrower: &mut dyn FnMut(&mut ScriptContext<'_>, &mut Effects<'_>)) {
        let (cx, effects) = self;
        borrower(cx, effects);
    }
}

struct Running<'a>(&'a mut (dyn Lender + 'a));

impl<'a> ReborrowMut<'a> for Running<'_> {
    type Result = Running<'a>;

    fn reborrow_mut(&'a mut self) -> Running<'a> {
        Running(self.0)
    }
}

scoped_thread_local!(static mut RUNNING: for<'a> Running<'a>);

/// Runs `script`, during which [`with`] reaches `cx` and `effects`.
#[inline]
pub(crate) fn enter<R>(cx: &mut ScriptContext<'_>, effects: &mut Effects<'_>, script: impl FnOnce() -> R) -> R {
    RUNNING.set(Running(&mut (cx, effects)), script)
}

/// Hands `body` the context and the effects of the call that is running.
pub(crate) fn with<R>(body: impl FnOnce(&mut ScriptContext<'_>, &mut Effects<'_>) -> Fallible<R>) -> Fallible<R> {
    if !RUNNING.is_set() {
        return Err("a constant is worked out when the file is loaded, so it cannot use the world".into());
    }
    let mut body = Some(body);
    let mut result = None;
    RUNNING.with(|Running(lender)| {
        lender.lend(&mut |cx, effects| {
            if let Some(body) = body.take() {
                result = Some(body(cx, effects));
            }
        });
    });
    result.expect("a context is lent exactly once")
}

pub(crate) fn log(text: &str) {
    _ = with(|_, effects| {
        let lines = &mut effects.log;
        if lines.len() < LOG_LINES {
            lines.push(log::one_line(text));
        } else if lines.len() == LOG_LINES {
            lines.push(format!("(lines after the first {LOG_LINES} of this call are dropped)"));
        }
        Ok(())
    });
}

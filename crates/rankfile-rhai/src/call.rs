//! How registered functions reach the running script's context, and what a call holds back until it ends.

use rankfile::{Commands, ScriptContext};
use rhai::Position;
use scoped_tls_hkt::{ReborrowMut, scoped_thread_local};

use crate::limits::{ACTIONS, LOG_LINES};
use crate::{Fallible, log, meter};

/// What a call has asked for. Its commands are queued only if it succeeds.
#[derive(Default)]
pub(crate) struct Effects {
    pub commands: Option<Box<Commands>>,
    pub log: Vec<String>,
    actions: u32,
}

impl Effects {
    /// Counts a structural change or an event.
    pub fn act(&mut self) -> Fallible<()> {
        self.actions += 1;
        if self.actions > ACTIONS {
            let reason = format!("it made more than {ACTIONS} structural changes and events in one call");
            return Err(meter::overrun(reason, Position::NONE));
        }
        Ok(())
    }

    /// The queue, for one more command.
    pub fn queue(&mut self) -> Fallible<&mut Commands> {
        self.act()?;
        Ok(self.commands.get_or_insert_default())
    }
}

/// Hides the context's own lifetime, which a thread-local cannot name.
trait Context {
    fn lend(&mut self, borrower: &mut dyn FnMut(&mut ScriptContext<'_>));
}

impl Context for ScriptContext<'_> {
    fn lend(&mut self, borrower: &mut dyn FnMut(&mut ScriptContext<'_>)) {
        borrower(self);
    }
}

struct Running<'a>(&'a mut (dyn Context + 'a), &'a mut Effects);

impl<'a> ReborrowMut<'a> for Running<'_> {
    type Result = Running<'a>;

    fn reborrow_mut(&'a mut self) -> Running<'a> {
        Running(self.0, self.1)
    }
}

scoped_thread_local!(static mut RUNNING: for<'a> Running<'a>);

/// Runs `script`, during which [`with`] reaches `cx` and `effects`.
#[inline]
pub(crate) fn enter<R>(cx: &mut ScriptContext<'_>, effects: &mut Effects, script: impl FnOnce() -> R) -> R {
    RUNNING.set(Running(cx, effects), script)
}

pub(crate) fn with<R>(body: impl FnOnce(&mut ScriptContext<'_>, &mut Effects) -> Fallible<R>) -> Fallible<R> {
    if !RUNNING.is_set() {
        return Err("a constant is worked out when the file is loaded, so it cannot use the world".into());
    }
    let (mut body, mut result) = (Some(body), None);
    RUNNING.with(|Running(cx, effects)| cx.lend(&mut |cx| result = body.take().map(|body| body(cx, effects))));
    result.expect("a context is lent exactly once")
}

pub(crate) fn log(text: &str) {
    _ = with(|_, effects| {
        match effects.log.len() {
            ..LOG_LINES => effects.log.push(log::plain(text)),
            LOG_LINES => effects
                .log
                .push(format!("(lines after the first {LOG_LINES} of this call are dropped)")),
            _ => {}
        }
        Ok(())
    });
}

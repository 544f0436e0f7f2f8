//! What a project says of a whole run: its limits, its setup, its reports and its end.

use std::ops::Range;
use std::sync::Arc;

use crate::features::events;
use crate::features::scripts;
use crate::{Content, Diagnostic, Error, ScriptContext, Value, ValueError, World};

/// The limits that a project's `[run]` table sets for scripts. Where it sets none, the language has its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScriptLimits {
    /// `max_operations`: the operations in one call.
    pub operations: Option<u64>,
    /// `max_changes`: the structural changes and events in one call.
    pub changes: Option<u64>,
    /// `max_items`: the items in one value.
    pub items: Option<u64>,
    /// `max_text`: the bytes of text in one value.
    pub text: Option<u64>,
}

pub(super) type Evaluate = Arc<dyn Fn(&mut ScriptContext<'_>) -> Result<Value, String> + Send + Sync>;

/// A compiled expression from a TOML file.
pub(super) struct Expression {
    /// What to call it in an error.
    pub what: String,
    pub path: String,
    pub span: Range<usize>,
    pub text: String,
    pub evaluate: Evaluate,
}

impl Expression {
    /// Changes no state.
    pub fn value(&self, world: &mut World, content: &Content) -> Result<Value, Error> {
        scripts::read_only(world, |cx| (self.evaluate)(cx)).map_err(|reason| self.failure(content, &reason))
    }

    pub fn failure(&self, content: &Content, reason: &str) -> Error {
        Error::Content {
            diagnostics: vec![self.diagnostic(content, reason)],
        }
    }

    pub fn diagnostic(&self, content: &Content, reason: &str) -> Diagnostic {
        let text = content.project().file(&self.path).unwrap_or_default();
        let message = format!("{}: {reason}", self.what);
        Diagnostic::new(&self.path, text, self.span.clone(), message)
    }
}

#[derive(Default)]
pub(super) struct Run {
    /// `None` without a `[run]` table.
    pub limits: Option<ScriptLimits>,
    pub setup: Option<&'static str>,
    pub stop_when: Option<Expression>,
    pub reports: Vec<(&'static str, Expression)>,
}

pub(crate) fn report(world: &mut World) -> Result<Vec<Value>, Error> {
    let Some(content) = super::content(world).cloned() else {
        return Ok(Vec::new());
    };
    let reports = content.0.run.reports.iter();
    reports.map(|(_, report)| report.value(world, &content)).collect()
}

pub(crate) fn should_stop(world: &mut World) -> Result<bool, Error> {
    let Some(content) = super::content(world).cloned() else {
        return Ok(false);
    };
    let Some(stop_when) = &content.0.run.stop_when else {
        return Ok(false);
    };
    match stop_when.value(world, &content)? {
        Value::Bool(answer) => Ok(answer),
        other => {
            let reason = format!("it must give true or false, but gave {}", other.kind());
            Err(stop_when.failure(&content, &reason))
        }
    }
}

/// Runs the setup, if there is one, and fails with the first error that it causes.
#[cfg_attr(not(feature = "files"), allow(dead_code, reason = "only files have a setup"))]
pub(super) fn set_up(world: &mut World, content: &Content) -> Result<(), Error> {
    let Some(name) = content.0.run.setup else {
        return Ok(());
    };
    let earlier = world.queue_mut().take_errors();
    let started = scripts::start_alone(world, name);
    let first = world.queue_mut().take_errors().into_iter().next();
    for error in earlier {
        world.queue_mut().report(error);
    }
    events::declared::end_tick(world);
    let cause = match first {
        None => return started,
        Some(Error::Script { message, .. }) => ValueError::new(message),
        Some(error) => ValueError::new(error),
    };
    Err(Error::Value {
        what: format!("the setup `{name}` failed"),
        cause,
    })
}

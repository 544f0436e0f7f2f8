//! Text that leaves a script. It is one line of bounded length, with no control character but tabs.

use std::fmt;
use std::sync::Arc;

use rankfile::Entity;
use rankfile::text::printable;

use crate::limits::MESSAGE_CHARS;

pub(crate) type Sink = Arc<dyn Fn(&LogLine) + Send + Sync>;

/// What a script logged. It displays as `[tick 3] haunt.rhai on 12v1: boo`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogLine {
    /// The tick during which it was logged.
    pub tick: u64,
    /// The entity whose script logged it. In a setup or an expression it is a dead handle, and is not displayed.
    pub entity: Entity,
    /// The script's file within the project, with control characters escaped.
    pub path: String,
    /// The text, with control characters but tabs escaped, cut off after 1,000 characters.
    pub text: String,
    /// False for a line from a setup or an expression.
    pub has_entity: bool,
}

impl fmt::Display for LogLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[tick {}] {}", self.tick, self.path)?;
        if self.has_entity {
            write!(f, " on {}", self.entity)?;
        }
        write!(f, ": {}", self.text)
    }
}

pub(crate) fn one_line(text: &str) -> String {
    match text.char_indices().nth(MESSAGE_CHARS) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}

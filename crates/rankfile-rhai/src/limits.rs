//! Every limit. They decide which scripts fail, so they are the same in every build and on every target.

use std::cell::Cell;

use rankfile::World;

/// Bytes in one file.
pub const SOURCE_BYTES: usize = 1 << 20;
/// Lines in one file, and characters in one line: Rhai's positions have 16 bits.
pub const SOURCE_EXTENT: usize = 60_000;
/// Functions in one file, closures included.
pub const FUNCTIONS: usize = 1_000;
/// Nesting of blocks and expressions, as Rhai's parser counts it.
pub const SYNTAX_DEPTH: usize = 64;
/// Variables in one function, and constants in one file.
pub const VARIABLES: usize = 256;

/// Calls within calls.
pub const CALL_DEPTH: usize = 16;
/// Blocks and expressions around the calls in progress. Unoptimised, Rhai takes over 10 kB of stack for each.
pub const STACK_LEVELS: usize = 80;
/// Log lines in one call of a hook.
pub const LOG_LINES: usize = 100;
/// Characters kept of a log line or an error message.
pub const MESSAGE_CHARS: usize = 1_000;

/// Arrays and maps within one another.
pub const NESTING: usize = 32;
/// Bytes in the name of a group or a script.
pub const NAME_BYTES: usize = 128;
/// Files that one script imports, directly or not.
pub const IMPORTS: usize = 64;

/// The setup and expressions work on a whole world, so they get this many times the operations and the actions.
const WHOLE_WORLD: u64 = 200;

/// The limits that a project's `[run]` table can set.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Operations in one call of a hook.
    pub operations: u64,
    /// Structural changes and events in one call of a hook.
    pub actions: u64,
    /// Array items and map entries in one value, at all depths together.
    pub items: usize,
    /// Bytes of strings and keys in one value.
    pub text_bytes: usize,
    pub is_strict: bool,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        operations: 500_000,
        actions: 10_000,
        items: 10_000,
        text_bytes: 100_000,
        is_strict: false,
    };

    pub fn of_strict(world: &World) -> Self {
        let set = world.content().and_then(|it| it.script_limits()).unwrap_or_default();
        Self {
            operations: set.operations.unwrap_or(Self::DEFAULT.operations),
            actions: set.changes.unwrap_or(Self::DEFAULT.actions),
            items: set.items.map_or(Self::DEFAULT.items, |items| items as usize),
            text_bytes: set.text.map_or(Self::DEFAULT.text_bytes, |bytes| bytes as usize),
            is_strict: true,
        }
    }

    pub fn for_no_entity(self) -> Self {
        Self {
            operations: self.operations * WHOLE_WORLD,
            actions: self.actions * WHOLE_WORLD,
            ..self
        }
    }
}

thread_local!(static CURRENT: Cell<Limits> = const { Cell::new(Limits::DEFAULT) });

/// Sets the limits of what runs next on this thread.
#[inline]
pub fn apply(limits: Limits) {
    CURRENT.set(limits);
}

#[inline]
pub fn current() -> Limits {
    CURRENT.get()
}

#[inline]
pub fn items() -> usize {
    current().items
}

#[inline]
pub fn text_bytes() -> usize {
    current().text_bytes
}

/// The end of a message about the limit that this key of `[run]` sets. A script can catch and keep a message, so
/// outside a strict world it stays as released.
pub fn advice(key: &str) -> String {
    if current().is_strict {
        format!("; `{key}` in `[run]` raises this limit")
    } else {
        String::new()
    }
}

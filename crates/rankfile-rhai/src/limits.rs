//! Every limit. They decide which scripts fail, so they are the same in every build and on every target.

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

/// Operations in one call of a hook.
pub const OPERATIONS: u64 = 500_000;
/// Calls within calls.
pub const CALL_DEPTH: usize = 16;
/// Blocks and expressions around the calls in progress. Unoptimised, Rhai takes over 10 kB of stack for each.
pub const STACK_LEVELS: usize = 80;
/// Structural changes and events in one call of a hook.
pub const ACTIONS: u32 = 10_000;
/// Log lines in one call of a hook.
pub const LOG_LINES: usize = 100;
/// Characters kept of a log line or an error message.
pub const MESSAGE_CHARS: usize = 1_000;

/// Array items and map entries in one value, at all depths together.
pub const ITEMS: usize = 10_000;
/// Bytes of strings and keys in one value.
pub const TEXT_BYTES: usize = 100_000;
/// Arrays and maps within one another.
pub const NESTING: usize = 32;
/// Bytes in the name of a group or a script.
pub const NAME_BYTES: usize = 128;

//! Counts what one call of a hook spends. Once a call has passed a limit, every further operation fails, so a
//! script cannot catch the error.
//!
//! Rhai's own limits leave gaps: operations inside callbacks go uncounted, assignment grows a map without a
//! check, and nesting is unbounded. So operations are counted here, and every so often, when a function reads
//! a variable, all of its variables are measured.
//!
//! An empty loop reads no variable, so [`code`](crate::code) writes one into the start of each loop and function:
//! its *guard*. A guard's name carries its line, for error messages.

use std::cell::{Cell, RefCell};

use rhai::{Array, Dynamic, EvalAltResult, EvalContext, Position};

use crate::data::Size;
use crate::limits::{self, CALL_DEPTH, STACK_LEVELS};
use crate::{Fallible, interpreter, split_at_first};

/// The start of a guard's name.
const GUARD: &str = "_guard_at_line_";
/// Operations between two measurements of one function's variables.
const MEASURE_INTERVAL: u64 = 64;
const LEVELS: usize = CALL_DEPTH + 2;

struct Meter {
    /// The operations of all calls on this thread.
    spent: Cell<u64>,
    /// What `spent` was when the running call began.
    spent_before: Cell<u64>,
    /// For each depth of calls, what `spent` was when its variables were last measured.
    measured_at: [Cell<u64>; LEVELS],
    /// The line of the last guard passed.
    line: Cell<usize>,
    /// For each depth of calls, how deep in its own blocks and expressions that function calls others.
    stack: Cell<[u8; LEVELS]>,
}

/// A limit that a call has passed.
pub(crate) struct Overrun {
    pub reason: String,
    pub position: Position,
}

thread_local! {
    static METER: Meter = const {
        Meter {
            spent: Cell::new(0),
            spent_before: Cell::new(0),
            measured_at: [const { Cell::new(0) }; LEVELS],
            line: Cell::new(0),
            stack: Cell::new([0; LEVELS]),
        }
    };
    static OVERRUN: RefCell<Option<Overrun>> = const { RefCell::new(None) };
}

/// Begins a call of the function on `line`.
#[inline]
pub(crate) fn begin(line: usize) {
    METER.with(|meter| {
        meter.spent_before.set(meter.spent.get());
        meter.line.set(line);
        meter.stack.set([0; LEVELS]);
    });
}

#[inline]
pub(crate) fn spend(operations: u64) {
    METER.with(|meter| meter.spent.set(meter.spent.get() + operations));
}

/// Whether the running call has no operations left.
#[inline]
pub(crate) fn is_exhausted() -> bool {
    METER.with(|meter| meter.spent.get() - meter.spent_before.get() > limits::current().operations)
}

/// Spends within a native loop that may be long, and fails once the call has no operations left.
#[inline]
pub(crate) fn charge(operations: u64) -> Fallible<()> {
    spend(operations);
    if is_exhausted() {
        return Err(EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into());
    }
    Ok(())
}

/// Ends the call for good, by spending all that it has left. The first reason is the one reported.
#[cold]
pub(crate) fn overrun(reason: String, position: Position) -> Box<EvalAltResult> {
    if !is_exhausted() {
        OVERRUN.set(Some(Overrun { reason, position }));
        spend(limits::current().operations + 1);
    }
    EvalAltResult::ErrorTerminated(Dynamic::UNIT, position).into()
}

/// The limit that the last call passed, if it passed one.
#[inline]
pub(crate) fn take_overrun() -> Option<Overrun> {
    if !is_exhausted() {
        return None;
    }
    Some(OVERRUN.take().unwrap_or_else(|| Overrun {
        reason: format!(
            "it took more than {} operations in one call{}",
            limits::current().operations,
            limits::advice("max_operations")
        ),
        position: Position::NONE,
    }))
}

/// The line of the last guard passed. Rhai drops the position of an overrun on its way out of a function.
pub(crate) fn line() -> usize {
    METER.with(|meter| meter.line.get())
}

/// The statement that starts a loop, or a function whose deepest call lies at the depth given.
pub(crate) fn guard_statement(line: usize, deepest_call: Option<usize>) -> String {
    match deepest_call {
        Some(depth) => format!("{GUARD}{line}_{};", depth.min(STACK_LEVELS + 1)),
        None => format!("{GUARD}{line}_;"),
    }
}

/// Passes the guard of this name, if it is one.
#[inline]
pub(crate) fn pass_guard(name: &str, context: &EvalContext) -> Option<Fallible<()>> {
    let (line, deepest_call) = split_at_first(b'_', name.strip_prefix(GUARD)?)?;
    let line = line.parse().ok()?;
    METER.with(|meter| meter.line.set(line));
    if let Ok(deepest_call) = deepest_call.parse()
        && enter_function(level(context), deepest_call) > STACK_LEVELS
    {
        let reason = format!("its calls, with the code around them, nest more than {STACK_LEVELS} deep");
        return Some(Err(overrun(reason, Position::NONE)));
    }
    Some(measure_variables(context))
}

#[inline]
fn level(context: &EvalContext) -> usize {
    interpreter::depth(context).min(LEVELS - 1)
}

/// Records a function at a depth of calls, and returns how deep the whole stack may now get.
fn enter_function(level: usize, deepest_call: u8) -> usize {
    METER.with(|meter| {
        let mut stack = meter.stack.get();
        stack[level..].fill(0);
        stack[level] = deepest_call;
        meter.stack.set(stack);
        stack.into_iter().map(usize::from).sum()
    })
}

/// In a strict world an array is measured once for as many operations as it has items, so that a loop over a long one
/// takes linear time. `last` and `now` count the operations of the running call.
fn is_due(value: &Dynamic, last: u64, now: u64) -> bool {
    let items = value.read_lock::<Array>().map_or(0, |array| array.len() as u64).max(1);
    last / items != now / items
}

/// Measures the running function's variables, if that is due.
#[inline]
pub(crate) fn measure_variables(context: &EvalContext) -> Fallible<()> {
    let level = level(context);
    let since_last = METER.with(|meter| {
        let last = meter.measured_at[level].get().max(meter.spent_before.get());
        meter.spent.get() - last
    });
    if since_last < MEASURE_INTERVAL {
        return Ok(());
    }
    let variables = context.scope().iter_raw().map(|(name, _, value)| (name, value));
    let elapsed = METER.with(|meter| meter.spent.get() - meter.spent_before.get());
    for (name, value) in variables.chain(context.this_ptr().map(|this| ("this", this))) {
        if limits::current().is_strict && !is_due(value, elapsed - since_last, elapsed) {
            continue;
        }
        let mut size = Size::default();
        if let Err(unfit) = size.add(value) {
            return Err(overrun(unfit.message(&format!("`{name}`")), Position::NONE));
        }
        spend(size.cost());
    }
    METER.with(|meter| meter.measured_at[level].set(meter.spent.get()));
    Ok(())
}

//! What one call has spent. Once it has overrun, every further operation fails, so nothing can catch that.
//!
//! Rhai's own limits leave gaps: operations inside callbacks go uncounted, assignment grows a map without a
//! check, and nesting is unbounded. So operations are counted here, and a function's variables are measured
//! every so often, when one is read. Each loop and function starts by reading a *guard* variable, which
//! [`code`](crate::code) writes into the source and whose name carries the line.

use std::cell::{Cell, RefCell};

use rhai::{Dynamic, EvalAltResult, EvalContext, Position};

use crate::Fallible;
use crate::data::Size;
use crate::limits::{CALL_DEPTH, OPERATIONS, STACK_LEVELS};

/// The start of a guard's name.
const GUARD: &str = "_guard_at_line_";
/// Operations between two measurements of one function's variables.
const AUDIT_INTERVAL: u64 = 64;
const LEVELS: usize = CALL_DEPTH + 2;

struct Meter {
    /// The operations of all calls on this thread; `start` is the count at which this call began.
    spent: Cell<u64>,
    start: Cell<u64>,
    /// For each depth of calls, the count at its last measurement.
    audited: [Cell<u64>; LEVELS],
    line: Cell<usize>,
    /// For each depth of calls, how deep in its own blocks and expressions that function calls others.
    stack: Cell<[u8; LEVELS]>,
}

thread_local! {
    static METER: Meter = const {
        Meter { spent: Cell::new(0), start: Cell::new(0), audited: [const { Cell::new(0) }; LEVELS], line: Cell::new(0), stack: Cell::new([0; LEVELS]) }
    };
    static OVERRUN: RefCell<Option<(String, Position)>> = const { RefCell::new(None) };
}

/// Begins a call of the function on `line`.
#[inline]
pub(crate) fn begin(line: usize) {
    METER.with(|meter| {
        meter.start.set(meter.spent.get());
        meter.line.set(line);
        meter.stack.set([0; LEVELS]);
    });
}

/// Whether the call is over its budget, after spending `operations` more.
#[inline]
pub(crate) fn spend(operations: u64) -> bool {
    METER.with(|meter| {
        meter.spent.set(meter.spent.get() + operations);
        meter.spent.get() - meter.start.get() > OPERATIONS
    })
}

/// Ends the call for good, with a reason.
#[cold]
pub(crate) fn overrun(reason: String, position: Position) -> Box<EvalAltResult> {
    if !spend(0) {
        OVERRUN.set(Some((reason, position)));
        spend(OPERATIONS + 1);
    }
    EvalAltResult::ErrorTerminated(Dynamic::UNIT, position).into()
}

/// Why the call overran, and where, if it did.
#[inline]
pub(crate) fn verdict() -> Option<(String, Position)> {
    let endless = || {
        (
            format!("it took more than {OPERATIONS} operations in one call"),
            Position::NONE,
        )
    };
    spend(0).then(|| OVERRUN.take().unwrap_or_else(endless))
}

/// The line of the last guard passed. Rhai drops the position of an overrun on its way out of a function.
pub(crate) fn line() -> usize {
    METER.with(|meter| meter.line.get())
}

/// The statement that starts a loop, or a function whose deepest call lies at `depth`.
pub(crate) fn guard(line: usize, depth: Option<usize>) -> String {
    format!(
        "{GUARD}{line}_{};",
        depth
            .map(|depth| depth.min(STACK_LEVELS + 1).to_string())
            .unwrap_or_default()
    )
}

/// Passes the guard of this name, if it is one.
#[inline]
pub(crate) fn pass_guard(name: &str, context: &EvalContext) -> Option<Fallible<()>> {
    let (line, depth) = name.strip_prefix(GUARD)?.split_once('_')?;
    METER.with(|meter| {
        meter.line.set(line.parse().ok()?);
        if let Ok(depth) = depth.parse() {
            let (mut stack, level) = (meter.stack.get(), context.call_level().min(LEVELS - 1));
            stack[level..].fill(0);
            stack[level] = depth;
            meter.stack.set(stack);
            if stack.into_iter().map(usize::from).sum::<usize>() > STACK_LEVELS {
                let reason = format!("its calls, with the code around them, nest more than {STACK_LEVELS} deep");
                return Some(Err(overrun(reason, Position::NONE)));
            }
        }
        Some(audit(context))
    })
}

/// Measures the running function's variables, if that is due.
#[inline]
pub(crate) fn audit(context: &EvalContext) -> Fallible<()> {
    let level = context.call_level().min(LEVELS - 1);
    if METER.with(|meter| meter.spent.get() - meter.audited[level].get().max(meter.start.get()) < AUDIT_INTERVAL) {
        return Ok(());
    }
    let variables = context.scope().iter_raw().map(|(name, _, value)| (name, value));
    for (name, value) in variables.chain(context.this_ptr().map(|this| ("this", this))) {
        let mut size = Size::default();
        size.measure(value)
            .map_err(|unfit| overrun(unfit.of(&format!("`{name}`")), Position::NONE))?;
        spend(size.cost());
    }
    METER.with(|meter| meter.audited[level].set(meter.spent.get()));
    Ok(())
}

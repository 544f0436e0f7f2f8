//! Ready-made run conditions that remember. What they remember is state, under their system's name.
#![forbid(unsafe_code)]

use super::function::Callable;
use super::system::sealed::Condition;
use crate::{Event, EventReader, IntoCondition, Memory};

/// A condition whose parameters are no longer in its type.
struct Erased(Box<dyn Callable<bool>>);

impl Condition<()> for Erased {
    fn boxed(self) -> Box<dyn Callable<bool>> {
        self.0
    }
}

pub(super) fn erased<M>(condition: impl IntoCondition<M>) -> impl IntoCondition<()> {
    Erased(condition.boxed())
}

/// A run condition that holds the first time that it is asked, and never again. The system needs a name.
pub fn run_once() -> impl IntoCondition<()> {
    erased(|mut has_run: Memory<bool>| !std::mem::replace(&mut *has_run, true))
}

/// A run condition that holds the first time that it is asked, and then every `turns`-th time. The system needs a name.
///
/// # Panics
/// If `turns` is 0.
#[track_caller]
pub fn every(turns: u64) -> impl IntoCondition<()> {
    assert!(turns != 0, "`every` needs a period of at least 1");
    erased(move |mut to_skip: Memory<u64>| {
        let is_due = *to_skip == 0;
        *to_skip = if is_due { turns - 1 } else { *to_skip - 1 };
        is_due
    })
}

/// A run condition that holds if a `T` was sent since it was last asked. It takes no event from the system's own
/// reader. The system needs a name.
pub fn on_event<T: Event>() -> impl IntoCondition<()> {
    erased(|events: EventReader<T>| !events.is_empty())
}

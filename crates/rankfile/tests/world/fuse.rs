//! A value that knows whether it has been dropped, and a countdown that makes user code panic.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use serde::{Deserialize, Serialize, Serializer};

/// The kinds of user code that the library calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Callback {
    Drop,
    Clone,
    Compare,
    Serialise,
    Deserialise,
    Observer,
    System,
    Script,
}

thread_local! {
    static FUSE: Cell<Option<(Option<Callback>, usize)>> = const { Cell::new(None) };
    /// For each token ever made, whether it is yet to be dropped.
    static LIVE: RefCell<Vec<bool>> = const { RefCell::new(Vec::new()) };
    static DROPPED_TWICE: RefCell<BTreeSet<usize>> = const { RefCell::new(BTreeSet::new()) };
}

/// Panics, once, if the countdown ends at this call.
pub fn burn(callback: Callback) {
    match FUSE.get().filter(|(only, _)| only.is_none_or(|only| only == callback)) {
        Some((_, 0)) => {
            FUSE.set(None);
            resume_unwind(Box::new(callback));
        }
        Some((only, left)) => FUSE.set(Some((only, left - 1))),
        None => {}
    }
}

/// Runs `work`, in which the callback after `spared` others panics. Any other panic is passed on.
pub fn with_fuse<R>(only: Option<Callback>, spared: usize, work: impl FnOnce() -> R) -> Result<R, Callback> {
    FUSE.set(Some((only, spared)));
    let result = catch_unwind(AssertUnwindSafe(work));
    FUSE.set(None);
    result.map_err(|payload| *payload.downcast().unwrap_or_else(|other| resume_unwind(other)))
}

/// How many tokens exist on this thread. It fails if one was ever dropped twice.
pub fn live_tokens() -> usize {
    DROPPED_TWICE.with_borrow(|twice| assert!(twice.is_empty(), "dropped twice: {twice:?}"));
    LIVE.with_borrow(|live| live.iter().filter(|&&live| live).count())
}

#[derive(Debug, Deserialize)]
#[serde(from = "u32")]
pub struct Token {
    id: usize,
    value: u32,
}

impl Token {
    pub fn new(value: u32) -> Self {
        LIVE.with_borrow_mut(|live| {
            live.push(true);
            Self {
                id: live.len() - 1,
                value,
            }
        })
    }

    pub fn get(&self) -> u32 {
        assert!(
            LIVE.with_borrow(|live| live[self.id]),
            "a token was read after its drop"
        );
        self.value
    }
}

impl From<u32> for Token {
    fn from(value: u32) -> Self {
        burn(Callback::Deserialise);
        Self::new(value)
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        burn(Callback::Clone);
        Self::new(self.get())
    }
}

impl Serialize for Token {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        burn(Callback::Serialise);
        serializer.serialize_u32(self.get())
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        if !LIVE.with_borrow_mut(|live| std::mem::take(&mut live[self.id])) {
            DROPPED_TWICE.with_borrow_mut(|twice| twice.insert(self.id));
        }
        burn(Callback::Drop);
    }
}

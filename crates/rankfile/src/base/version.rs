//! Numbers that tell moments and objects apart within one process. None of them is state.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

fn next_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

/// A moment. The default lies before all others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(u64);

impl Version {
    pub const FIRST: Self = Self(0);

    /// A version later than every one made so far.
    pub fn next() -> Self {
        Self(next_number())
    }

    /// Whether a copy made at `since` lacks a change made at this version. `None` stands for no copy at all.
    #[inline]
    pub fn is_after(self, since: Option<Self>) -> bool {
        since.is_none_or(|since| self > since)
    }
}

/// An identity. The default equals no other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Unique(u64);

impl Unique {
    pub const NONE: Self = Self(0);

    pub fn new() -> Self {
        Self(next_number())
    }
}

//! A counter that observers and systems can capture.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Counts calls. Clones share the count. It uses no locked instruction, so it is for rows that run on one thread.
#[derive(Clone, Default)]
pub struct Tally(Arc<AtomicU64>);

impl Tally {
    #[inline]
    pub fn bump(&self) {
        self.0.store(self.get() + 1, Relaxed);
    }

    #[inline]
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

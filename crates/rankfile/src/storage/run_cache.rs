//! Room for the runs of passes that are repeated while the layout stands still. It is never state, and its size is
//! bounded: passes that share an entry take turns, and one whose entry is in use goes without.

use std::any::{Any, TypeId};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};

use super::{AnyBox, LayoutId};

const ENTRIES: usize = 128;

/// A list of runs, whose type is that of the query's cells.
pub(crate) type AnyRuns = AnyBox<dyn Any + Send + Sync>;

/// What the matches of a pass depend on, besides the layout.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PassKey {
    pub types: TypeId,
    pub scope: usize,
}

#[derive(Default)]
pub(crate) struct CacheEntry {
    key: Option<(PassKey, LayoutId)>,
    /// How many passes have had the key, this one included.
    pub passes: usize,
    /// They may be left from an earlier key.
    pub runs: Option<AnyRuns>,
}

#[derive(Default)]
pub(crate) struct RunCache {
    entries: OnceLock<Box<[Mutex<CacheEntry>; ENTRIES]>>,
    /// What the last `check` saw.
    checked: Mutex<Option<(LayoutId, u64)>>,
}

impl RunCache {
    /// Counts a pass, and lends it its entry.
    #[inline]
    pub fn enter(&self, hash: u64, key: PassKey, layout: LayoutId) -> Option<MutexGuard<'_, CacheEntry>> {
        let entries = self
            .entries
            .get_or_init(|| Box::new(std::array::from_fn(|_| Mutex::default())));
        let mut entry = match entries[hash as usize % ENTRIES].try_lock() {
            Ok(entry) => entry,
            // A user's closure panicked, and that only reads the entry.
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return None,
        };
        if entry.key != Some((key, layout)) {
            entry.key = Some((key, layout));
            entry.passes = 0;
        }
        entry.passes = entry.passes.saturating_add(1);
        Some(entry)
    }

    /// Panics if values have come, gone or moved since the last call, as `digest` shows, and the layout has not changed.
    pub fn check(&self, layout: LayoutId, digest: u64) {
        let mut checked = self.checked.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((former_layout, former_digest)) = checked.replace((layout, digest)) {
            assert!(
                former_layout != layout || former_digest == digest,
                "the columns have changed under their cached runs"
            );
        }
    }
}

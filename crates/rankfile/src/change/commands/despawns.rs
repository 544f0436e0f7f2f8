//! The despawns that wait in a queue. Observers that each despawn all the others would fill it with repeats, so a
//! repeat is dropped where it is sure to find its entity dead.

use rustc_hash::FxHashMap;

use super::Target;

#[derive(Default)]
pub(super) struct Despawns {
    /// For each target and base, the value of `revivals` when it was last queued. It is never iterated.
    queued: FxHashMap<(Target, u64), u64>,
    /// How many commands so far could bring a handle to life: spawns, and closures, which may restore.
    revivals: u64,
}

impl Despawns {
    #[inline]
    pub fn may_revive(&mut self) {
        self.revivals += 1;
    }

    /// Notes a despawn, and returns whether it could do what no earlier one has.
    #[inline]
    pub fn is_new(&mut self, target: Target, base: u64) -> bool {
        // A full map grows on `insert` even if it has the key.
        match self.queued.get_mut(&(target, base)) {
            Some(at) => std::mem::replace(at, self.revivals) != self.revivals,
            None => self.queued.insert((target, base), self.revivals).is_none(),
        }
    }

    pub fn clear(&mut self) {
        // Clearing costs the capacity, which a long chain of single despawns must not pay each time.
        if self.queued.capacity() > 64 * (self.queued.len() + 16) && !self.queued.is_empty() {
            self.queued = FxHashMap::default();
        }
        self.queued.clear();
    }
}

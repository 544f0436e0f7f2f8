//! The despawns that wait in a queue. Observers that each despawn all the others would fill it with repeats, so a
//! repeat is dropped where it is sure to find its entity dead.

use rustc_hash::FxHashMap;

use super::Target;

/// The capacity that `clear` keeps for reuse: so much in any case, and so much more for each despawn that was queued.
const ROOM_ALWAYS_KEPT: usize = 1024;
const ROOM_PER_DESPAWN: usize = 64;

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
        let Some(revivals_then) = self.queued.get_mut(&(target, base)) else {
            self.queued.insert((target, base), self.revivals);
            return true;
        };
        let may_have_revived = *revivals_then != self.revivals;
        *revivals_then = self.revivals;
        may_have_revived
    }

    pub fn clear(&mut self) {
        // Clearing costs the capacity, which a long chain of single despawns must not pay each time.
        let room_worth_keeping = ROOM_PER_DESPAWN * self.queued.len() + ROOM_ALWAYS_KEPT;
        if !self.queued.is_empty() && self.queued.capacity() > room_worth_keeping {
            self.queued = FxHashMap::default();
        }
        self.queued.clear();
    }
}

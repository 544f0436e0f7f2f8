//! The slots that a search has found, gathered and sorted with no branch that depends on them.

use super::grid::Entry;

/// How many entries are tested between two checks for room.
const BATCH: usize = 32;
/// Up to this many slots are sorted by counting.
const FEW: usize = 16;

pub(crate) struct Hits {
    latest: [u32; 2 * BATCH],
    count: usize,
    earlier: Vec<u32>,
}

impl Hits {
    #[inline]
    pub fn new() -> Self {
        Self {
            latest: [u32::MAX; 2 * BATCH],
            count: 0,
            earlier: Vec::new(),
        }
    }

    /// Adds the entries whose point passes a test.
    #[inline(always)]
    pub(super) fn add<const D: usize>(&mut self, entries: &[Entry<D>], passes: impl Fn(&[f64; D]) -> bool) {
        for batch in entries.chunks(BATCH) {
            if self.count > BATCH {
                self.make_room();
            }
            let mut count = self.count;
            for entry in batch {
                self.latest[count % (2 * BATCH)] = entry.slot;
                count += usize::from(passes(&entry.point));
            }
            self.count = count;
        }
    }

    #[cold]
    fn make_room(&mut self) {
        self.earlier.extend_from_slice(&self.latest[..self.count]);
        self.count = 0;
    }

    /// All the slots, ascending.
    #[inline]
    pub fn sorted(&mut self) -> &[u32] {
        if !self.earlier.is_empty() {
            self.make_room();
            self.earlier.sort_unstable();
            return &self.earlier;
        }
        if self.count <= FEW {
            self.sort_by_rank::<FEW>();
        } else if self.count <= 2 * FEW {
            self.sort_by_rank::<{ 2 * FEW }>();
        } else {
            self.latest[..self.count].sort_unstable();
        }
        &self.latest[..self.count]
    }

    /// Puts each slot after as many as are lower, of which there are fewer than `N`. The comparisons vectorise.
    #[inline]
    fn sort_by_rank<const N: usize>(&mut self) {
        let slots: [u32; N] = std::array::from_fn(|position| self.latest[position]);
        let mut ranks = [0u32; N];
        for &other in &slots[..self.count] {
            for (rank, &slot) in ranks.iter_mut().zip(&slots) {
                *rank += u32::from(other < slot);
            }
        }
        for (&rank, &slot) in ranks.iter().zip(&slots).take(self.count) {
            self.latest[rank as usize % N] = slot;
        }
    }
}

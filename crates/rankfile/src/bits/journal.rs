//! Which blocks changed, and when. It may name a block that did not change, but never misses one.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{BLOCK, bit, ones};

/// A number above every one given before in this process. It identifies; it is never state.
pub(crate) fn next_epoch() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

/// Bits that several threads may set at once. Bits past those covered are ignored.
#[derive(Default)]
pub struct SharedBits(Vec<AtomicU64>);

impl SharedBits {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn cover(&mut self, words: usize) {
        if self.0.len() < words {
            self.0.resize_with(words, AtomicU64::default);
        }
    }

    /// Whether the bit was newly set. The test keeps the locked instruction off the common path.
    #[inline(always)]
    pub fn set(&self, index: usize) -> bool {
        let word = self
            .0
            .get(index / BLOCK)
            .filter(|word| word.load(Relaxed) & bit(index) == 0);
        word.map(|word| word.fetch_or(bit(index), Relaxed)).is_some()
    }

    #[inline(always)]
    pub fn set_mut(&mut self, index: usize) {
        if let Some(word) = self.0.get_mut(index / BLOCK) {
            *word.get_mut() |= bit(index);
        }
    }

    /// Clears the bits of `mask` in a word, and returns those that were set.
    #[inline]
    pub fn take(&mut self, position: usize, mask: u64) -> u64 {
        let Some(word) = self.0.get_mut(position).map(AtomicU64::get_mut) else {
            return 0;
        };
        let taken = *word & mask;
        *word &= !mask;
        taken
    }

    pub fn words(&self) -> usize {
        self.0.len()
    }
}

#[derive(Default)]
struct Page {
    latest: u64,
    stamps: Option<Box<[u64; BLOCK]>>,
}

/// Off, and so free, until the first snapshot or checksum starts it.
#[derive(Default)]
pub struct Journal {
    marks: SharedBits,
    pages: Vec<Page>,
    on: bool,
}

impl Journal {
    pub const fn new() -> Self {
        Self {
            marks: SharedBits::new(),
            pages: Vec::new(),
            on: false,
        }
    }

    pub fn start(&mut self, pages: usize) {
        self.on = true;
        self.marks.cover(pages);
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.on
    }

    /// Marks a block that may lie past those marked so far.
    #[inline]
    pub fn mark_new(&mut self, block: usize) {
        if self.on {
            self.marks.cover(block / BLOCK + 1);
            self.marks.set_mut(block);
        }
    }

    #[inline(always)]
    pub fn mark(&self, block: usize) {
        self.marks.set(block);
    }

    #[inline(always)]
    pub fn mark_mut(&mut self, block: usize) {
        self.marks.set_mut(block);
    }

    /// Stamps the blocks marked since the last call with `epoch`.
    pub fn seal(&mut self, epoch: u64) {
        self.pages.resize_with(self.marks.words(), Page::default);
        for (position, page) in self.pages.iter_mut().enumerate() {
            let marks = self.marks.take(position, !0);
            if marks != 0 {
                page.latest = epoch;
                let stamps = page.stamps.get_or_insert_with(|| Box::new([0; BLOCK]));
                ones(0, marks).for_each(|block| stamps[block] = epoch);
            }
        }
    }

    pub fn pages(&self) -> usize {
        self.pages.len()
    }

    /// The blocks of a page that were sealed after `epoch`.
    pub fn since(&self, epoch: u64, page: usize) -> u64 {
        match self.pages.get(page) {
            Some(Page {
                latest,
                stamps: Some(stamps),
            }) if *latest > epoch => {
                let changed = stamps
                    .iter()
                    .enumerate()
                    .map(|(i, &stamp)| u64::from(stamp > epoch) << i);
                changed.fold(0, |word, bit| word | bit)
            }
            _ => 0,
        }
    }
}

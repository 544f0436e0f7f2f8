//! Which blocks changed, and when. It may name a block that did not change, but never misses one.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::{BLOCK, bit, ones, word_of};
use crate::base::Version;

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

    /// Sets a bit, and returns whether it was clear.
    #[inline(always)]
    pub fn set(&self, index: usize) -> bool {
        self.set_word(index / BLOCK, bit(index))
    }

    /// Sets the bits of `mask` in a word, and returns whether any was clear.
    #[inline(always)]
    pub fn set_word(&self, position: usize, mask: u64) -> bool {
        let Some(word) = self.0.get(position) else { return false };
        // Testing first keeps the locked instruction off the common path.
        let is_new = word.load(Relaxed) & mask != mask;
        if is_new {
            word.fetch_or(mask, Relaxed);
        }
        is_new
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
        let Some(word) = self.0.get_mut(position) else { return 0 };
        let taken = *word.get_mut() & mask;
        *word.get_mut() &= !mask;
        taken
    }

    pub fn words(&self) -> usize {
        self.0.len()
    }
}

#[derive(Default)]
struct Page {
    latest: Version,
    /// The blocks that changed at `latest`, and the version of the change before that.
    latest_blocks: u64,
    previous: Version,
    changed_at: Option<Box<[Version; BLOCK]>>,
}

impl Page {
    fn changed_since(&self, version: Version) -> u64 {
        match &self.changed_at {
            Some(changed_at) if self.previous > version && self.latest_blocks != !0 => {
                word_of(|block| changed_at[block] > version)
            }
            _ => self.latest_blocks,
        }
    }
}

/// Commits and a follower both take a page's marks. Whoever is first leaves them here for the other.
#[derive(Clone, Copy, Default)]
struct LeftMarks {
    for_commit: u64,
    for_follower: u64,
}

/// Off, and so free, until the first snapshot or checksum starts it, or it gets a follower.
#[derive(Default)]
pub struct Journal {
    /// The blocks changed since the last commit.
    marks: SharedBits,
    pages: Vec<Page>,
    latest: Version,
    on: bool,
    /// By page, if there is a follower.
    left: Option<Mutex<Vec<LeftMarks>>>,
}

impl Journal {
    pub const fn new() -> Self {
        Self {
            marks: SharedBits::new(),
            pages: Vec::new(),
            latest: Version::FIRST,
            on: false,
            left: None,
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
    pub fn mark_page(&self, page: usize, blocks: u64) {
        self.marks.set_word(page, blocks);
    }

    #[inline(always)]
    pub fn mark_mut(&mut self, block: usize) {
        self.marks.set_mut(block);
    }

    /// Records that the blocks marked since the last call changed at `version`.
    pub fn commit(&mut self, version: Version) {
        self.pages.resize_with(self.marks.words(), Page::default);
        if let Some(left) = &mut self.left {
            let left = left.get_mut().unwrap_or_else(PoisonError::into_inner);
            left.resize(self.marks.words(), LeftMarks::default());
            for (left, marks) in left.iter_mut().zip(&mut self.marks.0) {
                left.for_follower |= *marks.get_mut();
                *marks.get_mut() |= std::mem::take(&mut left.for_commit);
            }
        }
        for (position, page) in self.pages.iter_mut().enumerate() {
            let marks = self.marks.take(position, !0);
            if marks == 0 {
                continue;
            }
            self.latest = version;
            page.previous = std::mem::replace(&mut page.latest, version);
            page.latest_blocks = marks;
            let changed_at = page
                .changed_at
                .get_or_insert_with(|| Box::new([Version::default(); BLOCK]));
            for block in ones(0, marks) {
                changed_at[block] = version;
            }
        }
    }

    /// The version of the last change that was committed.
    pub fn latest(&self) -> Version {
        self.latest
    }

    pub fn pages(&self) -> usize {
        self.pages.len()
    }

    /// The blocks of a page whose change was committed after `version`.
    #[inline]
    pub fn changed_in_page(&self, version: Version, page: usize) -> u64 {
        match self.pages.get(page) {
            Some(page) if page.latest > version => page.changed_since(version),
            _ => 0,
        }
    }

    /// The blocks whose change was committed after `version`, ascending.
    pub fn changed_since(&self, version: Version) -> impl Iterator<Item = usize> {
        (0..self.pages()).flat_map(move |page| ones(page, self.changed_in_page(version, page)))
    }

    /// Whether the next commit would name this block, or none is needed.
    pub fn is_marked(&self, block: usize) -> bool {
        let marks = self.marks.0.get(block / BLOCK).map_or(0, |word| word.load(Relaxed));
        !self.on || marks & bit(block) != 0
    }

    /// Whether a mark on this block would be kept, as it must for every block in use.
    pub fn covers(&self, block: usize) -> bool {
        !self.on || block / BLOCK < self.marks.words()
    }
}

/// A follower asks which blocks have changed since it last asked, whatever was committed in between.
impl Journal {
    pub fn add_follower(&mut self, pages: usize) {
        self.start(pages);
        self.left.get_or_insert_default();
    }

    pub fn has_follower(&self) -> bool {
        self.left.is_some()
    }

    /// Lists the blocks marked since the last call in `changed`, ascending. Nobody may be writing the values.
    pub fn catch_up(&self, changed: &mut Vec<usize>) {
        changed.clear();
        let Some(left) = &self.left else { return };
        let mut left = left.lock().unwrap_or_else(PoisonError::into_inner);
        left.resize(self.marks.words(), LeftMarks::default());
        for (page, (left, marks)) in left.iter_mut().zip(&self.marks.0).enumerate() {
            if marks.load(Relaxed) | left.for_follower != 0 {
                let marks = marks.swap(0, Relaxed);
                left.for_commit |= marks;
                changed.extend(ones(page, marks | std::mem::take(&mut left.for_follower)));
            }
        }
    }

    /// The blocks that `catch_up` would list.
    pub fn ahead_of_follower(&self) -> Vec<usize> {
        let Some(left) = &self.left else { return Vec::new() };
        let left = left.lock().unwrap_or_else(PoisonError::into_inner);
        let marked = self.marks.0.iter().enumerate().flat_map(|(page, marks)| {
            let committed = left.get(page).map_or(0, |left| left.for_follower);
            ones(page, marks.load(Relaxed) | committed)
        });
        marked.collect()
    }
}

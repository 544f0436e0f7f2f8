//! Where the last dynamic spawn wrote, so that the next of its kind need not find its columns again. A typed spawn
//! has no use for this, since the compiler unrolls its search.

use std::any::TypeId;

use super::column::Place;
use super::{LayoutId, Row};
use crate::base::Unique;
use crate::base::bits::bit;

/// The places of one plan's columns in one block. They hold for one layout.
pub(super) struct KeptPlaces {
    /// `NONE` while nothing is kept.
    plan: Unique,
    block: usize,
    layout: LayoutId,
    cells: Vec<(TypeId, *mut u8)>,
    /// The presence words of the columns that have `cells`, and then of those that hold only marks.
    words: Vec<*mut u64>,
}

// SAFETY: the pointers lead into the columns that own this, and are used only through `&mut Columns`.
unsafe impl Send for KeptPlaces {}
// SAFETY: as above.
unsafe impl Sync for KeptPlaces {}

impl KeptPlaces {
    pub fn new() -> Self {
        Self {
            plan: Unique::NONE,
            block: 0,
            layout: LayoutId::default(),
            cells: Vec::new(),
            words: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn forget(&mut self) {
        self.plan = Unique::NONE;
    }

    #[inline(always)]
    pub fn are_of(&self, plan: Unique, block: usize, layout: LayoutId) -> bool {
        self.plan == plan && self.block == block && self.layout == layout && plan != Unique::NONE
    }

    pub fn start_anew(&mut self) {
        self.forget();
        self.cells.clear();
        self.words.clear();
    }

    #[inline]
    pub fn add_values(&mut self, place: Place) {
        self.cells.push((place.type_id, place.cell));
        self.words.push(place.word);
    }

    /// The column must hold `()`, which needs no writing.
    #[inline]
    pub fn add_marks(&mut self, place: Place) {
        assert!(
            place.type_id == TypeId::of::<()>(),
            "only a column of marks takes bits without values"
        );
        self.words.push(place.word);
    }

    pub fn keep_for(&mut self, plan: Unique, block: usize) {
        self.plan = plan;
        self.block = block;
    }

    #[inline(always)]
    pub fn keep_at(&mut self, layout: LayoutId) {
        self.layout = layout;
    }

    /// The block and the presence words, if any are kept for this layout.
    pub fn kept_words(&self, layout: LayoutId) -> Option<(usize, &[*mut u64])> {
        (self.plan != Unique::NONE && self.layout == layout).then_some((self.block, &self.words))
    }
}

/// Kept places that are valid, for as long as this borrows the columns.
pub(crate) struct ReadyPlaces<'c>(&'c mut KeptPlaces);

impl<'c> ReadyPlaces<'c> {
    /// # Safety
    /// The layout may have changed only through the places since they were found, and no column may be used during `'c`.
    #[inline(always)]
    pub(super) unsafe fn new(kept: &'c mut KeptPlaces) -> Self {
        Self(kept)
    }

    /// Writes the entity at an offset of the block, and gives it to the columns. If `write` panics, its values leak.
    #[inline(always)]
    pub fn push(self, offset: usize, write: impl FnOnce(&mut Row<'_>)) {
        // SAFETY: the places are valid, by the contract of `new`. Every column with values has just been given one.
        unsafe {
            Row::write(&self.0.cells, offset, write);
            for &word in &self.0.words {
                *word |= bit(offset);
            }
        }
    }
}

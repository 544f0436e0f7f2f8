//! Sets of slots. A word holds the 64 slots of a block, and a page summarises 64 blocks.

mod holders;
mod id_map;
mod journal;
mod table;

pub(crate) use holders::{BlockWord, Found, Holders};
pub(crate) use id_map::{IdMap, mix, type_key};
pub(crate) use journal::{Journal, SharedBits};
pub(crate) use table::{BlockEntry, BlockTable, NO_PAGE, SlotSet};

/// Slots in a block, and blocks in a page.
pub(crate) const BLOCK: usize = 64;

/// The bit of `index` within its word.
#[inline(always)]
pub(crate) const fn bit(index: usize) -> u64 {
    1 << (index % BLOCK)
}

/// The set bits of `word`, ascending, counted from the start of word number `position`.
#[inline(always)]
pub(crate) fn ones(position: usize, mut word: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || (word != 0).then(|| position * BLOCK + pop_lowest(&mut word)))
}

/// Clears the lowest set bit of a word that is not zero, and returns its index.
#[inline(always)]
pub(crate) fn pop_lowest(word: &mut u64) -> usize {
    let index = word.trailing_zeros() as usize;
    *word &= word.wrapping_sub(1);
    index
}

/// The maximal runs of set bits in `word`, ascending.
#[inline(always)]
pub(crate) fn runs(mut word: u64) -> impl Iterator<Item = std::ops::Range<usize>> {
    std::iter::from_fn(move || {
        (word != 0).then(|| {
            let start = word.trailing_zeros() as usize;
            // The carry clears the lowest run and stops just past it.
            let carried = word.wrapping_add(1 << start);
            word &= carried;
            start..carried.trailing_zeros() as usize
        })
    })
}

/// Whether a word has the bit of `index`, and another besides.
#[inline(always)]
pub(crate) fn is_one_of_several(word: u64, index: usize) -> bool {
    // One comparison says that flipping the bit lowers the word, and not to zero.
    (word ^ bit(index)).wrapping_sub(1) < word
}

/// Whether a word is better visited as runs than bit by bit: short runs cost more in branches.
#[inline(always)]
pub(crate) fn has_long_runs(word: u64) -> bool {
    (word & !(word << 1)).count_ones() * 6 <= word.count_ones()
}

/// Marks the path that calls it as rare.
#[cold]
#[inline(always)]
pub(crate) fn cold() {}

/// The word whose bit `i` is `test(i)`.
#[inline]
pub(crate) fn word_of(test: impl Fn(usize) -> bool) -> u64 {
    (0..BLOCK).fold(0, |word, i| word | u64::from(test(i)) << i)
}

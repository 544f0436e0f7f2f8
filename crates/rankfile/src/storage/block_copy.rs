//! One block of a column, as snapshots hold it.
//!
//! Invariant: for each set bit `i` of `word`, `values[i]` is initialised. As in a column, a bit is cleared before its
//! value is dropped and set after it is written.

use std::mem::{MaybeUninit, needs_drop};
use std::slice;
use std::sync::Arc;

use super::column::span;
use super::{Column, ComponentInfo, Original};
use crate::base::bits::{BLOCK, Journal, bit, has_long_runs, ones, runs};

/// A block of values of some type.
pub(crate) trait BlockCopy: Send + Sync {
    /// Becomes equal to an occupied block of a column of its type.
    fn copy_from(&mut self, column: &Column, block: usize);
    /// Makes a block of a column of its type equal to this.
    fn copy_to(&self, column: &mut Column, block: usize);
}

#[repr(C)]
pub(super) struct Values<T> {
    word: u64,
    /// Set only if `T` is `Copy`.
    is_copy: bool,
    values: [MaybeUninit<T>; BLOCK],
}

impl<T: Clone + Send + Sync + 'static> Values<T> {
    fn allocate(is_copy: bool) -> Arc<dyn BlockCopy> {
        // Built in place, since 64 large values may not fit the stack.
        let mut blank = Arc::<Self>::new_uninit();
        let place = Arc::get_mut(&mut blank).expect("it is new").as_mut_ptr();
        // SAFETY: these are the only fields that need initialising, and the word claims no value.
        unsafe {
            (&raw mut (*place).word).write(0);
            (&raw mut (*place).is_copy).write(is_copy);
            blank.assume_init()
        }
    }

    pub fn blank() -> Arc<dyn BlockCopy> {
        Self::allocate(false)
    }
}

/// Makes room for a copy of a block.
pub(crate) type BlankBlock = fn() -> Arc<dyn BlockCopy>;

/// Such a block is copied in one piece, holes and all.
pub(crate) fn blank_of_copy_type<T: Copy + Send + Sync + 'static>() -> Arc<dyn BlockCopy> {
    Values::<T>::allocate(true)
}

impl<T> Values<T> {
    /// Drops the values that are in `mask`.
    fn discard(&mut self, mask: u64) {
        let cleared = self.word & mask;
        self.word &= !mask;
        for index in ones(0, cleared) {
            // SAFETY: the bit was set and is now clear.
            unsafe { self.values[index].assume_init_drop() };
        }
    }
}

impl<T: Clone + Send + Sync + 'static> BlockCopy for Values<T> {
    fn copy_from(&mut self, column: &Column, block: usize) {
        let entry = column.table().get(block);
        let from = column.data::<T>().wrapping_add(entry.value as usize);
        let to = self.values.as_mut_ptr().cast::<T>();
        if !needs_drop::<T>() {
            // SAFETY: the column has the values of its word. Ours need no drop, so all can be written over.
            unsafe { clone_over(from, to, entry.word, self.is_copy) };
            self.word = entry.word;
            return;
        }
        // SAFETY: both have these values.
        unsafe { clone_into(from, to, entry.word & self.word) };
        for index in ones(0, entry.word & !self.word) {
            // SAFETY: the column has this value.
            self.values[index].write(unsafe { &*from.add(index) }.clone());
            self.word |= bit(index);
        }
        self.discard(!entry.word);
    }

    fn copy_to(&self, column: &mut Column, block: usize) {
        // SAFETY: the invariant, and `values` is a whole cell.
        unsafe { column.set_block(block, self.word, self.values.as_ptr().cast::<T>(), self.is_copy) };
    }
}

impl<T> Drop for Values<T> {
    fn drop(&mut self) {
        self.discard(!0);
    }
}

/// Calls `clone_from` on the values of `word`, which lets them keep what they have allocated.
///
/// # Safety
/// Both cells must have those values, and not overlap.
#[inline]
pub(super) unsafe fn clone_into<T: Clone>(from: *const T, to: *mut T, word: u64) {
    for index in ones(0, word) {
        // SAFETY: the caller's guarantee.
        unsafe { (*to.add(index)).clone_from(&*from.add(index)) };
    }
}

/// Writes clones of the values of `word`, and drops nothing.
///
/// # Safety
/// `from` must have those values, and `to` room for them elsewhere. With `is_copy`, `T` must be `Copy`, the word must
/// not be zero, and the holes between those values may be read and written over too.
#[inline]
pub(super) unsafe fn clone_over<T: Clone>(from: *const T, to: *mut T, word: u64, is_copy: bool) {
    // As a function of its own, its slices are known not to overlap, which makes most clones one plain copy.
    #[inline(never)]
    fn write<T: Clone>(from: &[T], to: &mut [MaybeUninit<T>]) {
        for (from, to) in from.iter().zip(to) {
            to.write(from.clone());
        }
    }
    if is_copy && (size_of::<T>() <= 16 || has_long_runs(word)) {
        let span = span(word);
        // SAFETY: the caller's guarantee. This copy is untyped, so the holes may hold anything.
        unsafe {
            to.add(span.start)
                .copy_from_nonoverlapping(from.add(span.start), span.len())
        };
    } else if has_long_runs(word) {
        for run in runs(word) {
            // SAFETY: the caller's guarantee, for a run of set bits.
            unsafe {
                let from = slice::from_raw_parts(from.add(run.start), run.len());
                write(from, slice::from_raw_parts_mut(to.add(run.start).cast(), run.len()));
            }
        }
    } else {
        for index in ones(0, word) {
            // SAFETY: the caller's guarantee.
            unsafe { to.add(index).write((*from.add(index)).clone()) };
        }
    }
}

/// A column of state, as the original of a shelf.
pub(crate) struct StateColumn<'a> {
    pub column: &'a Column,
    pub info: &'a ComponentInfo,
}

impl Original<dyn BlockCopy> for StateColumn<'_> {
    fn journal(&self) -> &Journal {
        self.column.journal()
    }

    fn blocks(&self) -> impl Iterator<Item = usize> {
        self.column.table().entries().map(|(block, _)| block)
    }

    #[inline]
    fn has(&self, block: usize) -> bool {
        self.column.table().word(block) != 0
    }

    fn blank(&self) -> Arc<dyn BlockCopy> {
        match self.info.blank_block {
            Some(blank) => blank(),
            None => self.info.state_codec().blank_block(),
        }
    }

    #[inline]
    fn copy(&self, block: usize, to: &mut (dyn BlockCopy + 'static)) {
        to.copy_from(self.column, block);
    }
}

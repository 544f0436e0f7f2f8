//! One component type's values, in slot order, in one allocation.
//!
//! Invariant: for each set bit `i` in a block's word, element `offset + i` of the buffer is an
//! initialised value of the column's type, and these elements ascend strictly with the slot.
//! A bit is cleared before its value is dropped and set after it is written, so a panic can leak
//! a value but never expose one.

use std::alloc::Layout;
use std::any::TypeId;
use std::marker::PhantomData;
use std::slice;

use super::block_copy::{clone_into, clone_over};
use super::buffer::{Buffer, prefetch};
use super::cells::Cells;
use crate::base::bits::{BLOCK, BlockEntry, BlockTable, Journal, bit, is_one_of_several, ones, runs};

/// From this size on, `shrink_to_fit` trims each cell to the span that it uses.
const LARGE: usize = 256;
/// Offsets have 32 bits. Only a column in nearly every possible block, and mostly gaps, comes near this.
const MAX_CELLS: usize = u32::MAX as usize / BLOCK + 1;

/// What a column must know of its type. Built only from a real `Send + Sync` type.
#[derive(Clone, Copy)]
pub(crate) struct Element {
    id: TypeId,
    layout: Layout,
    drop: Option<unsafe fn(*mut u8)>,
}

impl Element {
    #[inline(always)]
    pub const fn of<T: Send + Sync + 'static>() -> Self {
        unsafe fn drop_one<T>(value: *mut u8) {
            // SAFETY: the caller gives up an initialised `T`.
            unsafe { value.cast::<T>().drop_in_place() }
        }
        let drop = if std::mem::needs_drop::<T>() {
            Some(drop_one::<T> as _)
        } else {
            None
        };
        Self {
            id: TypeId::of::<T>(),
            layout: Layout::new::<T>(),
            drop,
        }
    }

    pub fn id(&self) -> TypeId {
        self.id
    }

    #[inline]
    pub fn needs_drop(&self) -> bool {
        self.drop.is_some()
    }
}

/// A block's presence word, and its cell: 64 elements of one type.
pub(super) struct Place {
    pub type_id: TypeId,
    pub cell: *mut u8,
    pub word: *mut u64,
}

#[repr(C)]
pub struct Column {
    /// Set by `shrink_to_fit`, for large elements only: cells are cut to their used span, and `cells` is empty
    /// until `widen`.
    trimmed: bool,
    element: Element,
    buffer: Buffer,
    /// Each block's word, and the offset of its cell in elements.
    table: BlockTable<u32>,
    journal: Journal,
    cells: Cells,
}

impl Column {
    pub(crate) const fn new(element: Element) -> Self {
        let buffer = Buffer::new(element.layout.align());
        Self {
            table: BlockTable::new(),
            buffer,
            element,
            journal: Journal::new(),
            cells: Cells::new(),
            trimmed: false,
        }
    }

    /// Stands in for the column of a type that a world has not met.
    pub(crate) fn empty() -> &'static Self {
        static EMPTY: Column = Column::new(Element::of::<()>());
        &EMPTY
    }

    #[inline(always)]
    pub(crate) fn table(&self) -> &BlockTable<u32> {
        &self.table
    }

    #[inline(always)]
    pub(crate) fn journal(&self) -> &Journal {
        &self.journal
    }

    pub(super) fn journal_mut(&mut self) -> &mut Journal {
        &mut self.journal
    }

    /// The start of the buffer, to which the table's offsets are added.
    #[inline(always)]
    pub(crate) fn data<T: 'static>(&self) -> *mut T {
        assert!(
            self.element.id == TypeId::of::<T>(),
            "a column was asked for a type that it does not hold"
        );
        self.buffer.start().cast()
    }

    pub(super) fn address(&self) -> usize {
        self.buffer.start().addr()
    }

    #[inline(always)]
    fn find<T: 'static>(&self, slot: usize) -> Option<*mut T> {
        let (data, entry) = (self.data::<T>(), self.table.get(slot / BLOCK));
        (entry.word & bit(slot) != 0).then(|| data.wrapping_add(entry.value as usize + slot % BLOCK))
    }

    #[inline(always)]
    pub(crate) fn get<T: 'static>(&self, slot: usize) -> Option<&T> {
        // SAFETY: the bit is set, so the value is initialised; `&self` keeps it in place.
        self.find(slot).map(|value| unsafe { &*value })
    }

    #[inline(always)]
    pub(crate) fn get_mut<T: 'static>(&mut self, slot: usize) -> Option<&mut T> {
        let value = self.find(slot)?;
        self.journal.mark_mut(slot / BLOCK);
        // SAFETY: as in `get`, and `&mut self` makes the access exclusive.
        Some(unsafe { &mut *value })
    }

    /// A block's values, ascending, as slices of neighbours.
    #[inline]
    pub(crate) fn runs<T: 'static>(&self, block: usize) -> impl Iterator<Item = &[T]> {
        let entry = self.table.get(block);
        let cell = self.data::<T>().wrapping_add(entry.value as usize);
        // SAFETY: every bit of a run is set, so its values are initialised and adjacent.
        runs(entry.word).map(move |run| unsafe { slice::from_raw_parts(cell.add(run.start), run.len()) })
    }

    /// A block's values, ascending.
    #[inline]
    pub(crate) fn values<T: 'static>(&self, block: usize) -> impl Iterator<Item = &T> {
        let entry = self.table.get(block);
        let cell = self.data::<T>().wrapping_add(entry.value as usize);
        // SAFETY: the bit is set, so the value is initialised.
        ones(0, entry.word).map(move |index| unsafe { &*cell.add(index) })
    }

    /// Those of `slots` in a block that have a value, ascending, each with its value.
    #[inline]
    pub(crate) fn values_among<T: 'static>(&self, block: usize, slots: u64) -> impl Iterator<Item = (usize, &T)> {
        ones(block, slots).filter_map(|slot| Some((slot, self.get(slot)?)))
    }

    #[inline(always)]
    pub(super) fn holds<T: 'static>(&self) -> bool {
        self.element.id == TypeId::of::<T>()
    }

    /// The column with its type, if that is `T`.
    #[inline(always)]
    pub(super) fn typed<T: 'static>(&mut self) -> Option<Typed<'_, T>> {
        self.holds::<T>().then_some(Typed(self, PhantomData))
    }

    /// # Safety
    /// The column must hold `T`.
    #[inline(always)]
    pub(super) unsafe fn typed_unchecked<T>(&mut self) -> Typed<'_, T> {
        Typed(self, PhantomData)
    }

    /// Where a block lies, if it has a whole cell in a flat table and the column holds `element`,
    /// or any type for `None`. The block counts as changed.
    #[inline(always)]
    pub(super) fn place(&mut self, block: usize, element: Option<Element>) -> Option<Place> {
        let (type_id, size, is_held) = match element {
            Some(element) => (element.id, element.layout.size(), element.id == self.element.id),
            None => (self.element.id, self.element.layout.size(), true),
        };
        let whole = is_held && (size < LARGE || !self.trimmed);
        let entry = self.table.flat().get(block).filter(|entry| whole && entry.word != 0)?;
        self.journal.mark_mut(block);
        let cell = self.buffer.start().wrapping_add(entry.value as usize * size);
        Some(Place {
            type_id,
            cell,
            word: self.table.flat_word_pointer(block),
        })
    }

    /// Takes a slot out, if it has a value, and leaks that. It changes nothing and returns false if the table is
    /// sparse or the block would be left empty.
    #[inline(always)]
    pub(super) fn try_forget(&mut self, slot: usize, journal_is_on: bool) -> bool {
        let Some(entry) = self.table.flat_mut(slot / BLOCK) else {
            return false;
        };
        if entry.word == bit(slot) {
            return false;
        }
        if journal_is_on && entry.word & bit(slot) != 0 {
            self.journal.mark_mut(slot / BLOCK);
        }
        entry.word &= !bit(slot);
        true
    }

    /// Stores a value and returns the one it replaced.
    #[inline(always)]
    pub(crate) fn insert<T: 'static>(&mut self, slot: usize, value: T) -> Option<T> {
        if size_of::<T>() >= LARGE && self.trimmed && !self.table.contains(slot) {
            self.widen();
        }
        let mut data = self.data::<T>();
        let (offset, present) = match self.table.get_mut(slot / BLOCK) {
            Some(entry) => {
                let present = entry.word & bit(slot) != 0;
                entry.word |= bit(slot);
                self.journal.mark_mut(slot / BLOCK);
                (entry.value, present)
            }
            None => {
                let offset = self.open(slot / BLOCK, bit(slot));
                data = self.buffer.start().cast();
                (offset, false)
            }
        };
        // SAFETY: the block's cell is whole or already holds this slot, so the element is in the
        // buffer; it is initialised if it was present. Nothing can panic since the bit was set.
        unsafe {
            let place = data.add(offset as usize + slot % BLOCK);
            let old = present.then(|| place.read());
            place.write(value);
            old
        }
    }

    /// Gives a block a cell and its first bits, whose values the caller must write at once.
    #[cold]
    fn open(&mut self, block: usize, word: u64) -> u32 {
        self.journal.mark_new(block);
        let mut offset = 0;
        if self.element.layout.size() != 0 {
            // Running out of address space midway would leave the cells ahead of the data.
            let guard = scopeguard::guard((), |()| std::process::abort());
            let former = self.table.flat().get(block).map(|entry| entry.value as usize / BLOCK);
            offset = (self.cells.open(block, former) * BLOCK) as u32;
            assert!(
                self.cells.len() <= MAX_CELLS,
                "a column's offsets no longer fit in 32 bits"
            );
            self.grow(self.cells.len());
            let moves = std::mem::take(&mut self.cells.moves);
            let down = moves.iter().filter(|step| step.to < step.from);
            for step in down.chain(moves.iter().rev().filter(|step| step.to > step.from)) {
                self.relocate(step.block as usize, step.to as usize * BLOCK);
            }
            self.cells.moves = moves;
            scopeguard::ScopeGuard::into_inner(guard);
        }
        self.table.open(block, BlockEntry { word, value: offset });
        offset
    }

    fn grow(&mut self, cells: usize) {
        let bytes = cells.saturating_mul(BLOCK).saturating_mul(self.element.layout.size());
        if bytes > self.buffer.bytes() {
            self.buffer.resize(bytes.max(self.buffer.bytes() * 2));
        }
    }

    /// Moves a block's values to another offset, over no value of another block.
    fn relocate(&mut self, block: usize, offset: usize) {
        let entry = self.table.get_mut(block).expect("only occupied blocks move");
        let (size, span) = (self.element.layout.size(), span(entry.word));
        let from = entry.value as usize + span.start;
        self.buffer
            .shift(from * size, (offset + span.start) * size, span.len() * size);
        entry.value = offset as u32;
    }

    /// Clears bits of a block, and returns its entry with those that were set. Calls `closed` if
    /// none is left. The values stay in place until the next insertion.
    #[inline(always)]
    fn clear(&mut self, block: usize, mask: u64, closed: impl FnOnce()) -> BlockEntry<u32> {
        let Some(entry) = self.table.get_mut(block).filter(|entry| entry.word & mask != 0) else {
            return BlockEntry::default();
        };
        let cleared = BlockEntry {
            word: entry.word & mask,
            value: entry.value,
        };
        entry.word &= !mask;
        if entry.word == 0 {
            self.close(block, cleared.value);
            closed();
        }
        self.journal.mark_mut(block);
        cleared
    }

    #[inline(never)]
    fn close(&mut self, block: usize, offset: u32) {
        self.table.close(block);
        if self.element.layout.size() != 0 && !self.trimmed {
            self.cells.close(offset as usize / BLOCK);
        }
    }

    /// Takes a value out. Calls `closed` if its block has no other.
    #[inline(always)]
    pub(crate) fn remove<T: 'static>(&mut self, slot: usize, closed: impl FnOnce()) -> Option<T> {
        let data = self.data::<T>();
        let cleared = self.clear(slot / BLOCK, bit(slot), closed);
        // SAFETY: the bit was set and is now clear, so the value is initialised and ours.
        (cleared.word != 0).then(|| unsafe { data.add(cleared.value as usize + slot % BLOCK).read() })
    }

    /// Drops the values of a block that are in `mask`. Calls `closed` if none is left.
    #[inline(always)]
    pub(super) fn discard(&mut self, block: usize, mask: u64, closed: impl FnOnce()) {
        let cleared = self.clear(block, mask, closed);
        if self.element.needs_drop() {
            self.drop_cleared(cleared);
        }
    }

    /// As `discard`, but runs no destructor.
    #[inline]
    pub(super) fn leak(&mut self, block: usize, mask: u64, closed: impl FnOnce()) {
        self.clear(block, mask, closed);
    }

    fn drop_cleared(&self, cleared: BlockEntry<u32>) {
        let Some(drop) = self.element.drop else { return };
        for index in ones(0, cleared.word) {
            let at = (cleared.value as usize + index) * self.element.layout.size();
            // SAFETY: both callers pass bits that were set and that nothing will read again.
            unsafe { drop(self.buffer.start().add(at)) };
        }
    }

    /// Adds members to a column of `()`. Returns whether they are the first of their block.
    #[inline(always)]
    pub(super) fn insert_marks(&mut self, block: usize, word: u64) -> bool {
        assert!(self.holds::<()>(), "only a column of marks takes bits without values");
        if let Some(entry) = self.table.get_mut(block) {
            entry.word |= word;
            self.journal.mark_mut(block);
            return false;
        }
        if word != 0 {
            self.journal.mark_new(block);
            self.table.open(block, BlockEntry { word, value: 0 });
        }
        word != 0
    }

    /// Empties a column of `()`.
    pub(super) fn clear_marks(&mut self) {
        // Last first, which is cheapest for a sparse table.
        for page in (0..self.table.pages()).rev() {
            for block in ones(page, self.table.summary(page)) {
                self.leak(block, !0, || ());
            }
        }
    }

    /// Sets the values of `word` that a block lacks, ascending, until `next` fails.
    pub(crate) fn fill<T: 'static, E>(
        &mut self,
        block: usize,
        word: u64,
        mut next: impl FnMut() -> Result<T, E>,
    ) -> Result<(), E> {
        let word = word & !self.table.word(block);
        let mut indices = ones(0, word);
        let Some(first) = indices.next() else { return Ok(()) };
        self.insert(block * BLOCK + first, next()?);
        let data = self.data::<T>();
        let entry = self.table.get_mut(block).expect("a value was just inserted");
        for index in indices {
            let value = next()?;
            // SAFETY: inserting a new value left the cell whole, and this element is vacant.
            unsafe { data.add(entry.value as usize + index).write(value) };
            entry.word |= bit(index);
        }
        Ok(())
    }

    /// Makes a block equal to the same block of `source`.
    pub(crate) fn copy_block<T: Clone + 'static>(&mut self, source: &Self, block: usize) {
        let theirs = source.table.get(block);
        if theirs.word == 0 {
            return self.discard(block, !0, || ());
        }
        // SAFETY: `source` is another column, and has these values.
        unsafe {
            self.set_block(
                block,
                theirs.word,
                source.data::<T>().wrapping_add(theirs.value as usize),
                false,
            )
        };
    }

    /// Gives a block clones of the values of `word`, which is not zero, and no others. It reuses those already there.
    ///
    /// # Safety
    /// For each set bit `i` of `word`, `from.add(i)` must be a value, all in one allocation outside this column.
    /// `is_copy` may be set only if `T` is `Copy`.
    #[inline]
    pub(super) unsafe fn set_block<T: Clone + 'static>(
        &mut self,
        block: usize,
        word: u64,
        from: *const T,
        is_copy: bool,
    ) {
        let had = self.table.word(block);
        if had != word {
            let missing = word & !had;
            // SAFETY: the caller's guarantee.
            let mut values = ones(0, missing).map(|index| unsafe { &*from.add(index) }.clone());
            let filled = self.fill(block, missing, || values.next().ok_or(()));
            debug_assert!(filled.is_ok());
            self.discard(block, !word, || ());
        }
        let both = word & had;
        if both == 0 {
            return;
        }
        self.journal.mark_mut(block);
        let to = self.data::<T>().wrapping_add(self.table.get(block).value as usize);
        // SAFETY: both cells have the values of `word` and no others, and room for all that lies between those.
        unsafe {
            if std::mem::needs_drop::<T>() {
                clone_into(from, to, both);
            } else {
                clone_over(from, to, if is_copy { word } else { both }, is_copy);
            }
        }
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.grow(self.cells.len().saturating_add(additional.div_ceil(BLOCK)));
    }

    /// Closes every gap. A large type also gives up the unused ends of its cells.
    pub(crate) fn shrink_to_fit(&mut self) {
        self.table.shrink_to_fit();
        let size = self.element.layout.size();
        if size == 0 {
            return;
        }
        let entries: Vec<_> = self.table.entries().collect();
        let used: usize = entries.iter().map(|(_, entry)| span(entry.word).len()).sum();
        self.trimmed |= size >= LARGE && used * 2 < entries.len() * BLOCK;
        let mut end = 0usize;
        for &(block, entry) in &entries {
            let span = if self.trimmed { span(entry.word) } else { 0..BLOCK };
            let offset = end.saturating_sub(span.start);
            self.relocate(block, offset);
            end = offset + span.end;
        }
        self.cells = if self.trimmed {
            Cells::new()
        } else {
            Cells::tight(entries.iter().map(|&(block, _)| block))
        };
        self.buffer.resize(end * size);
    }

    /// Gives each block of a trimmed column a whole cell again.
    #[cold]
    fn widen(&mut self) {
        let blocks: Vec<_> = self.table.entries().map(|(block, _)| block).collect();
        self.grow(blocks.len());
        // Removals may have left holes, so some blocks move down and the others up.
        let moves_up = |column: &Self, cell: usize| (column.table.get(blocks[cell]).value as usize) < cell * BLOCK;
        let (up, down): (Vec<_>, Vec<_>) = (0..blocks.len()).partition(|&cell| moves_up(self, cell));
        for cell in down.into_iter().chain(up.into_iter().rev()) {
            self.relocate(blocks[cell], cell * BLOCK);
        }
        self.cells = Cells::tight(blocks.into_iter());
        self.trimmed = false;
    }

    pub(crate) fn assert_invariants(&self) {
        let size = self.element.layout.size();
        if size == 0 {
            return;
        }
        let mut end = 0;
        for (_, entry) in self.table.entries() {
            let span = if self.trimmed { span(entry.word) } else { 0..BLOCK };
            assert!(entry.value as usize + span.start >= end, "cells overlap or descend");
            end = entry.value as usize + span.end;
        }
        assert!(end * size <= self.buffer.bytes(), "a cell lies outside the buffer");
    }

    /// The size of the values themselves.
    pub(crate) fn values_bytes(&self) -> usize {
        self.table.count() * self.element.layout.size()
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.buffer.bytes() + self.table.heap_bytes() + self.cells.heap_bytes()
    }
}

/// A column that is known to hold `T`. Its methods serve the common case, in a flat table, and are
/// `None` for any other.
pub(crate) struct Typed<'a, T>(&'a mut Column, PhantomData<fn(T) -> T>);

impl<T> Typed<'_, T> {
    /// An empty slot in an occupied block, as a function that fills it.
    #[inline(always)]
    pub fn vacancy(self, slot: usize) -> Option<impl FnOnce(T)> {
        let Column {
            table,
            buffer,
            journal,
            trimmed,
            ..
        } = self.0;
        let entry = table
            .flat_mut(slot / BLOCK)
            .filter(|_| size_of::<T>() < LARGE || !*trimmed)?;
        if entry.word == 0 || entry.word & bit(slot) != 0 {
            return None;
        }
        let place = buffer
            .start()
            .cast::<T>()
            .wrapping_add(entry.value as usize + slot % BLOCK);
        let word = entry.word | bit(slot);
        prefetch(place);
        journal.mark_mut(slot / BLOCK);
        Some(move |value| {
            entry.word = word;
            // SAFETY: the cell is whole and the element vacant, and the closure borrows the column.
            unsafe { place.write(value) };
        })
    }

    /// Takes out a value that is not the last of its block.
    #[inline(always)]
    pub fn remove_one_of_several(self, slot: usize) -> Option<T> {
        let Column {
            table, buffer, journal, ..
        } = self.0;
        let entry = table
            .flat_mut(slot / BLOCK)
            .filter(|entry| is_one_of_several(entry.word, slot))?;
        let place = buffer
            .start()
            .cast::<T>()
            .wrapping_add(entry.value as usize + slot % BLOCK);
        entry.word ^= bit(slot);
        journal.mark_mut(slot / BLOCK);
        // SAFETY: the bit was set and is now clear, so the value is initialised and ours.
        Some(unsafe { place.read() })
    }
}

/// From the lowest set bit of a word that is not zero to just past the highest.
#[inline]
pub(super) fn span(word: u64) -> std::ops::Range<usize> {
    word.trailing_zeros() as usize..BLOCK - word.leading_zeros() as usize
}

impl Drop for Column {
    fn drop(&mut self) {
        if self.element.needs_drop() {
            for (_, entry) in self.table.entries() {
                self.drop_cleared(entry);
            }
        }
    }
}

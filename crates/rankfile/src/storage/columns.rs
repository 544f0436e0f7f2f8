//! The list of a world's columns, and the ways to find one: by type, by name, or through a cached pointer.
//!
//! Invariant: an entry of the cache points at a column of this list that holds the entry's type. Only `add` and
//! `shrink_to_fit` can move the list, and both empty the cache first. Every method through which a value could come, go
//! or move gives the columns a new `LayoutId`, which ends the kept places and the cached runs.

use std::any::TypeId;
use std::ops::{Index, IndexMut};
use std::ptr::NonNull;
use std::sync::Arc;

use super::column::Typed;
use super::kept_places::KeptPlaces;
use super::{AnyBox, Column, ComponentInfo, Derived, LazyDerived, PendingWrites, ReadyPlaces};
use crate::Error;
use crate::base::bits::{IdMap, Journal, type_key};
use crate::base::name::Name;
use crate::base::{Unique, id_type};

id_type! {
    /// A column of one world.
    ColumnId
}

/// While this stays the same, so do the presence words and the addresses of all columns, and the derived sets of slots.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub(crate) struct LayoutId(u64);

/// The type or the dynamic descriptor that an ancestor's name belongs to.
#[derive(Clone, Copy)]
pub(crate) struct NameOwner {
    pub key: u64,
    /// For messages only.
    pub description: &'static str,
}

/// What every access reads comes first, and shares a cache line.
#[repr(C, align(128))]
pub(super) struct ColumnSlot {
    pub column: Column,
    pub info: Arc<ComponentInfo>,
    pub derived: Box<[AnyBox<dyn Derived>]>,
    pub lazy_derived: Option<AnyBox<dyn LazyDerived>>,
    pub pending_writes: PendingWrites,
    pub owner: Option<NameOwner>,
}

/// Turns a type's key into a second one, which only a type that may be written in place has.
const IN_PLACE: u64 = 0x9e37_79b9_7f4a_7c15;

/// Types that share an entry of the cache take turns.
const CACHED: usize = 256;

/// Pointers to columns that had no audience, so that an insert or a removal takes a few instructions.
struct ColumnCache([(TypeId, NonNull<Column>); CACHED]);

// SAFETY: the pointers lead into the list beside the cache, and are used only through `&mut Columns`.
unsafe impl Send for ColumnCache {}
// SAFETY: as above.
unsafe impl Sync for ColumnCache {}

/// The type of a vacant entry. Nothing outside this file can ask for it.
enum Vacant {}

impl ColumnCache {
    fn empty() -> Self {
        Self([(TypeId::of::<Vacant>(), NonNull::dangling()); CACHED])
    }
}

pub(super) struct Columns {
    list: Vec<ColumnSlot>,
    by_type: IdMap<ColumnId>,
    by_name: IdMap<ColumnId>,
    in_name_order: Vec<ColumnId>,
    cache: ColumnCache,
    kept: KeptPlaces,
    layout: LayoutId,
}

impl Columns {
    pub fn new() -> Self {
        Self {
            list: Vec::new(),
            by_type: IdMap::default(),
            by_name: IdMap::default(),
            in_name_order: Vec::new(),
            cache: ColumnCache::empty(),
            kept: KeptPlaces::new(),
            layout: LayoutId::default(),
        }
    }

    #[inline(always)]
    pub fn layout(&self) -> LayoutId {
        self.layout
    }

    #[inline(always)]
    fn change_layout(&mut self) {
        self.layout.0 += 1;
    }

    /// A value to write, which leaves the layout as it is.
    #[inline(always)]
    pub fn value_mut<T: 'static>(&mut self, column: ColumnId, slot: usize) -> Option<&mut T> {
        self.slot_mut(column).column.get_mut(slot)
    }

    /// A journal to start or commit, which leaves the layout as it is.
    pub fn journal_mut(&mut self, column: ColumnId) -> &mut Journal {
        // A kept place counts on its block's mark.
        self.kept.forget();
        self.slot_mut(column).column.journal_mut()
    }

    /// A column's pending writes, which are no part of the layout.
    pub fn pending_writes_mut(&mut self, column: ColumnId) -> &mut PendingWrites {
        &mut self.slot_mut(column).pending_writes
    }

    #[inline(always)]
    fn slot_mut(&mut self, column: ColumnId) -> &mut ColumnSlot {
        assert!(column.index() < self.list.len(), "a column belongs to another world");
        // SAFETY: the index was just checked. This borrows one column and not the whole list, so the pointers
        // that a batch holds into other columns stay valid.
        unsafe { &mut *self.list.as_mut_ptr().add(column.index()) }
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = ColumnId> + use<> {
        (0..self.list.len()).map(ColumnId::at)
    }

    pub fn in_name_order(&self) -> &[ColumnId] {
        &self.in_name_order
    }

    #[inline(always)]
    pub fn get_mut(&mut self, column: ColumnId) -> Option<&mut ColumnSlot> {
        if column.index() < self.list.len() {
            Some(&mut self[column])
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn of_type<T: 'static>(&self) -> Option<ColumnId> {
        self.by_type.get(type_key::<T>())
    }

    /// As `of_type`, and as fast, for writing values in place.
    ///
    /// # Panics
    /// If derived data would miss the write.
    #[inline(always)]
    pub fn to_write<T: 'static>(&self) -> Option<ColumnId> {
        let column = self.by_type.get(type_key::<T>() ^ IN_PLACE);
        if column.is_none() {
            self.refuse_writing(type_key::<T>());
        }
        column
    }

    #[cold]
    fn refuse_writing(&self, type_key: u64) {
        if let Some(column) = self.by_type.get(type_key) {
            panic!(
                "`{}` is indexed or a link, so it cannot be written in place: replace it with `insert`, and implement neither `Writable` nor `Tracked`",
                self[column].info.name
            );
        }
    }

    /// The column whose name has this hash.
    #[inline]
    pub fn named(&self, name: u64) -> Option<ColumnId> {
        self.by_name.get(name)
    }

    /// The column of this name, if there is one, or an error if another type has the name.
    pub fn check(&self, info: &ComponentInfo) -> Result<Option<ColumnId>, Error> {
        let Some(column) = self.named(info.name.id()) else {
            return Ok(None);
        };
        let known = &self[column].info;
        if known.element.id() != info.element.id() || known.is_state() != info.is_state() {
            return Err(Error::NameClash {
                name: info.name.as_str(),
                first: known.rust_name,
                second: info.rust_name,
            });
        }
        Ok(Some(column))
    }

    /// Adds a column whose name is free.
    pub fn add(&mut self, info: &Arc<ComponentInfo>) -> ColumnId {
        let column = ColumnId::at(self.list.len());
        let slot = ColumnSlot {
            column: Column::new(info.element),
            info: info.clone(),
            derived: info.derived.iter().map(|new| new()).collect(),
            lazy_derived: None,
            pending_writes: PendingWrites::default(),
            owner: None,
        };
        if self.list.len() == self.list.capacity() {
            self.forget_quiet_columns();
        }
        self.change_layout();
        self.list.push(slot);
        let name_of = |other: ColumnId| -> Name { self.list[other.index()].info.name };
        let rank = self.in_name_order.partition_point(|&other| name_of(other) < info.name);
        self.in_name_order.insert(rank, column);
        self.by_name.insert(info.name.id(), column);
        if let Some(key) = info.type_key {
            self.alias(key, column);
            if !info.is_replaced_whole() {
                self.alias(key ^ IN_PLACE, column);
            }
        }
        column
    }

    /// Lets a column be found by a type.
    pub fn alias(&mut self, type_key: u64, column: ColumnId) {
        if self.by_type.get(type_key).is_none() {
            self.by_type.insert(type_key, column);
        }
    }

    /// Caches the column of `T`, which has no audience.
    #[inline]
    pub fn remember_quiet<T: 'static>(&mut self, column: ColumnId) {
        assert!(
            self[column].column.holds::<T>(),
            "a column was cached for a type that it does not hold"
        );
        // SAFETY: the index was just checked. A pointer that comes from the vector's own stays valid while
        // references to the column come and go.
        let pointer = unsafe { NonNull::new_unchecked(&raw mut (*self.list.as_mut_ptr().add(column.index())).column) };
        self.cache.0[type_key::<T>() as usize % CACHED] = (TypeId::of::<T>(), pointer);
    }

    /// The column of `T`, if it is cached.
    #[inline(always)]
    pub fn quiet<T: 'static>(&mut self) -> Option<Typed<'_, T>> {
        self.change_layout();
        let (type_id, mut pointer) = self.cache.0[type_key::<T>() as usize % CACHED];
        // SAFETY: by the invariant the column is there and holds `T`, and the list is borrowed exclusively.
        (type_id == TypeId::of::<T>()).then(|| unsafe { pointer.as_mut().typed_unchecked() })
    }

    pub fn forget_quiet_columns(&mut self) {
        self.cache = ColumnCache::empty();
    }

    /// The cached columns.
    ///
    /// # Panics
    /// If a cached pointer leads anywhere but to the column of its type.
    pub fn cached(&self) -> impl Iterator<Item = ColumnId> {
        let entries = self
            .cache
            .0
            .iter()
            .filter(|(type_id, _)| *type_id != TypeId::of::<Vacant>());
        entries.map(|&(type_id, pointer)| {
            let column = self
                .ids()
                .find(|&column| std::ptr::eq(&self[column].column, pointer.as_ptr()));
            let column = column.expect("a cached pointer leads to no column");
            assert!(
                self[column].info.element.id() == type_id,
                "a cached pointer leads to another type"
            );
            column
        })
    }

    /// The places in a block of the columns that get `values` and `marks`, unless one is not ready for a batch.
    /// `plan` stands for those two lists.
    #[inline(always)]
    pub fn places(
        &mut self,
        plan: Unique,
        block: usize,
        values: &[ColumnId],
        marks: &[ColumnId],
    ) -> Option<ReadyPlaces<'_>> {
        if !self.kept.are_of(plan, block, self.layout) {
            self.find_places(plan, block, values, marks)?;
        }
        self.change_layout();
        self.kept.keep_at(self.layout);
        // SAFETY: since the places were found, the layout has changed only through them. The result borrows all the
        // columns.
        Some(unsafe { ReadyPlaces::new(&mut self.kept) })
    }

    #[inline(never)]
    fn find_places(&mut self, plan: Unique, block: usize, values: &[ColumnId], marks: &[ColumnId]) -> Option<()> {
        self.kept.start_anew();
        for &column in values {
            let place = self.get_mut(column)?.column.place(block, None)?;
            self.kept.add_values(place);
        }
        for &column in marks {
            let place = self.get_mut(column)?.column.place(block, None)?;
            self.kept.add_marks(place);
        }
        // Lazy derived data takes the journal's marks with no column lent, so each spawn must set them again.
        if values.iter().all(|&column| self[column].lazy_derived.is_none()) {
            self.kept.keep_for(plan, block);
        }
        Some(())
    }

    /// Panics unless each kept place is that of a column in which the block is open and marked as changed.
    pub fn check_kept_places(&self) {
        let Some((block, words)) = self.kept.kept_words(self.layout) else {
            return;
        };
        for &word in words {
            let is_place = |slot: &&ColumnSlot| {
                let entry = slot.column.table().flat().get(block);
                entry.is_some_and(|entry| entry.word != 0 && std::ptr::eq(&entry.word, word))
            };
            let slot = self
                .list
                .iter()
                .find(is_place)
                .expect("a kept place leads to no column");
            assert!(
                slot.column.journal().is_marked(block),
                "a kept place would be written unnoticed"
            );
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.forget_quiet_columns();
        self.change_layout();
        self.list.shrink_to_fit();
        for slot in &mut self.list {
            slot.column.shrink_to_fit();
            for derived in &mut slot.derived {
                derived.shrink_to_fit();
            }
            if let Some(lazy) = &mut slot.lazy_derived {
                lazy.shrink_to_fit();
            }
        }
    }
}

impl Index<ColumnId> for Columns {
    type Output = ColumnSlot;

    #[inline(always)]
    fn index(&self, column: ColumnId) -> &ColumnSlot {
        &self.list[column.index()]
    }
}

impl IndexMut<ColumnId> for Columns {
    #[inline(always)]
    fn index_mut(&mut self, column: ColumnId) -> &mut ColumnSlot {
        self.change_layout();
        self.slot_mut(column)
    }
}

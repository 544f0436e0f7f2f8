//! All of a world's columns, and the dual map. A column holds only live slots, and a block lists
//! exactly the columns that have a value in it, backlogs aside.
#![forbid(unsafe_code)]

use std::sync::Arc;

use scopeguard::ScopeGuard;

use super::groups::Groups;
use super::holdings::Holdings;
use super::shortcuts::Shortcuts;
use super::{Column, Index, Info, Membership, Resources, Role, Touched};
use crate::bits::{BLOCK, IdMap, bit, type_key};
use crate::entity::Slots;
use crate::name::Name;
use crate::threads::Threads;
use crate::{Error, Group};

/// The columns that every world has.
pub(crate) const DISABLED: usize = 0;
pub(crate) const GROUP: usize = 1;

/// Reasons why a change to a column is more than a write.
pub(crate) mod hook {
    pub const INDEXED: u8 = 1;
    pub const TRACKED: u8 = 2;
    pub const OBSERVED: u8 = 4;
    pub const GROUPED: u8 = 8;
    /// Only blocks have this one: a value in them has a destructor.
    pub const DROPS: u8 = 16;
    /// The column is a backlog, which no block lists.
    pub const UNLISTED: u8 = 32;
}

/// What every access reads comes first, and the size is a power of two, so that indexing is a shift.
#[repr(C, align(128))]
pub(crate) struct Stored {
    pub hooks: u8,
    pub column: Column,
    pub info: Arc<Info>,
    pub index: Option<Box<dyn Index>>,
    pub touched: Touched,
    /// For an ancestor: the key and name of the type that owns the descriptor's name.
    pub claimed_by: Option<(u64, &'static str)>,
}

pub struct Store {
    pub(crate) slots: Slots,
    pub(crate) columns: Vec<Stored>,
    /// Column ids, sorted by name.
    pub(crate) sorted: Vec<usize>,
    pub(crate) holdings: Holdings,
    /// The columns that `holdings` leaves out.
    pub(crate) backlogs: Vec<usize>,
    pub(crate) groups: Groups,
    pub(crate) resources: Resources,
    pub(crate) threads: Threads,
    pub(crate) indexes_in_doubt: bool,
    types: IdMap,
    names: IdMap,
    pub(super) shortcuts: Shortcuts,
}

impl Store {
    pub(crate) fn new() -> Self {
        let mut store = Self {
            slots: Slots::default(),
            columns: Vec::new(),
            sorted: Vec::new(),
            holdings: Holdings::default(),
            backlogs: Vec::new(),
            groups: Groups::default(),
            resources: Resources::default(),
            threads: Threads::default(),
            indexes_in_doubt: false,
            types: IdMap::default(),
            names: IdMap::default(),
            shortcuts: Shortcuts::none(),
        };
        store.add(&Info::marks(Name::new("$disabled"), Role::Builtin));
        store.add(&Arc::new(Info::state::<Membership>(
            Name::new("$group"),
            Role::Builtin,
            None,
        )));
        store.hook(GROUP, hook::GROUPED);
        store
    }

    #[inline(always)]
    pub(crate) fn id_of<T: 'static>(&self) -> Option<usize> {
        self.types.get(type_key::<T>())
    }

    #[inline(always)]
    pub(crate) fn stored<T: 'static>(&self) -> Option<&Stored> {
        self.id_of::<T>().map(|id| &self.columns[id])
    }

    #[inline]
    pub(crate) fn id_named(&self, name: Name) -> Option<usize> {
        self.names.get(name.id())
    }

    pub(crate) fn id_of_text(&self, name: &str) -> Option<usize> {
        self.names.get(Name::id_of(name))
    }

    /// The id of a name, if it is known, or an error if another type has it.
    pub(crate) fn check(&self, info: &Info) -> Result<Option<usize>, Error> {
        let id = self.id_named(info.name);
        match id.map(|id| &self.columns[id].info) {
            Some(known) if known.element.id() != info.element.id() || known.is_state() != info.is_state() => {
                Err(Error::NameClash {
                    name: info.name.as_str(),
                    first: known.rust_name,
                    second: info.rust_name,
                })
            }
            _ => Ok(id),
        }
    }

    pub(crate) fn register(&mut self, info: &Arc<Info>) -> Result<usize, Error> {
        Ok(self.check(info)?.unwrap_or_else(|| self.add(info)))
    }

    /// Lets a column be found by a type.
    pub(crate) fn alias(&mut self, key: u64, id: usize) {
        if self.types.get(key).is_none() {
            self.types.insert(key, id);
        }
    }

    fn add(&mut self, info: &Arc<Info>) -> usize {
        // The derive refuses this too. A restore drops local values and tells no index.
        assert!(
            info.is_state() || info.index.is_none(),
            "`{}` is local and has an index, which only state can have: drop one of the two",
            info.name
        );
        let id = self.columns.len();
        let mut column = Column::new(info.element);
        if self.slots.journal.is_on() {
            column.journal.start(0);
        }
        let index = info.index.map(|new| new());
        let hooks = if index.is_some() { hook::INDEXED } else { 0 };
        let rank = self
            .sorted
            .partition_point(|&other| self.columns[other].info.name < info.name);
        self.sorted.insert(rank, id);
        if self.columns.len() == self.columns.capacity() {
            self.shortcuts = Shortcuts::none();
        }
        self.columns.push(Stored {
            column,
            hooks,
            info: info.clone(),
            index,
            touched: Touched::default(),
            claimed_by: None,
        });
        let drops = if info.element.needs_drop() { hook::DROPS } else { 0 };
        let unlisted = if info.role == Role::Backlog { hook::UNLISTED } else { 0 };
        self.holdings.add_column(info.name.id(), hooks | drops | unlisted);
        self.backlogs.extend(Some(id).filter(|_| unlisted != 0));
        self.names.insert(info.name.id(), id);
        if let Some(key) = info.type_key {
            self.alias(key, id);
        }
        id
    }

    pub(crate) fn hook(&mut self, id: usize, hook: u8) {
        self.shortcuts = Shortcuts::none();
        self.columns[id].hooks |= hook;
        self.holdings.hook(
            id,
            hook,
            self.columns[id].column.table().entries().map(|(block, _)| block),
        );
    }

    #[inline(always)]
    pub(crate) fn has(&self, id: usize, slot: usize) -> bool {
        self.columns[id].column.table().contains(slot)
    }

    /// The columns that have a value for a slot.
    pub(crate) fn held(&self, slot: usize) -> impl Iterator<Item = usize> {
        self.holdings
            .of(slot / BLOCK)
            .iter()
            .map(|&id| id as usize)
            .filter(move |&id| self.has(id, slot))
    }

    /// Visits the columns that have a hook, and a value for a slot.
    pub(crate) fn for_each_hooked(&mut self, slot: usize, hook: u8, mut visit: impl FnMut(&mut Self, usize)) {
        let mut position = 0;
        while let Some(&id) = self.holdings.of(slot / BLOCK).get(position) {
            position += 1;
            if self.columns[id as usize].hooks & hook != 0 && self.has(id as usize, slot) {
                visit(self, id as usize);
            }
        }
    }

    /// At least the hooks of all columns in a slot's block.
    #[inline]
    pub(crate) fn hooks_near(&self, slot: usize) -> u8 {
        self.holdings.hooks(slot / BLOCK)
    }

    /// Stores a value for a live slot. The caller sees to the column's hooks.
    #[inline(always)]
    pub(crate) fn put<T: 'static>(&mut self, id: usize, slot: usize, value: T) -> Option<T> {
        if let Some(fill) = self.columns[id].column.typed().and_then(|column| column.vacancy(slot)) {
            fill(value);
            return None;
        }
        self.put_anywhere(id, slot, value)
    }

    #[cold]
    #[inline(never)]
    fn put_anywhere<T: 'static>(&mut self, id: usize, slot: usize, value: T) -> Option<T> {
        self.columns[id]
            .column
            .insert(slot, value, || self.holdings.set(slot / BLOCK, id, true))
    }

    #[inline(always)]
    pub(crate) fn put_marks(&mut self, id: usize, block: usize, word: u64) {
        self.columns[id]
            .column
            .insert_marks(block, word, || self.holdings.set(block, id, true));
    }

    /// Takes a value out. The caller sees to the column's hooks.
    #[inline(always)]
    pub(crate) fn take<T: 'static>(&mut self, id: usize, slot: usize) -> Option<T> {
        self.columns[id]
            .column
            .remove(slot, || self.holdings.set(slot / BLOCK, id, false))
    }

    /// Drops some values of a block. The caller sees to the column's hooks.
    pub(crate) fn discard(&mut self, id: usize, block: usize, mask: u64) {
        self.columns[id]
            .column
            .discard(block, mask, true, || self.holdings.set(block, id, false));
    }

    /// Frees a live slot and drops its values. `hooks` includes those of its columns.
    #[inline(always)]
    pub(crate) fn erase(&mut self, slot: usize, hooks: u8) {
        if hooks & !hook::OBSERVED == 0 && self.forget_values(slot).is_some() {
            return self.slots.release(slot);
        }
        self.erase_anyhow(slot, hooks);
    }

    /// Clears a slot in the columns of its block, up to the first for which that is not enough.
    #[inline(always)]
    fn forget_values(&mut self, slot: usize) -> Option<()> {
        let (columns, journal_is_on) = (self.columns.as_mut_slice(), self.slots.journal.is_on());
        let mut held = self.holdings.of(slot / BLOCK).iter();
        held.try_for_each(|&id| columns[id as usize].column.forget(slot, journal_is_on))
    }

    #[inline(never)]
    fn erase_anyhow(&mut self, slot: usize, hooks: u8) {
        if hooks & hook::INDEXED != 0 {
            self.index_entity(slot, false);
        }
        self.vacate(slot, hooks);
        // If a destructor panics, the other values leak, but none stays behind in the dead slot.
        let mut store = scopeguard::guard(self, |store| store.strip(slot / BLOCK, bit(slot), false));
        store.strip(slot / BLOCK, bit(slot), true);
        ScopeGuard::into_inner(store);
    }

    /// Frees the slot of a spawn that panicked, and runs no user code. It uses up no handle, just as
    /// a spawn through a batch would not.
    #[cold]
    pub(crate) fn abandon(&mut self, slot: usize) {
        self.slots.take_back_generation(slot);
        self.vacate(slot, !0);
        self.strip(slot / BLOCK, bit(slot), false);
    }

    #[inline]
    fn vacate(&mut self, slot: usize, hooks: u8) {
        self.slots.release(slot);
        if hooks & hook::GROUPED != 0 {
            self.set_group(slot, Group::DEFAULT);
        }
        if hooks & hook::TRACKED != 0 {
            // The slot is dead, so its pending writes reach no reader.
            self.for_each_hooked(slot, hook::TRACKED, |store, id| store.hand_over_slot(id, slot));
            for &id in &self.backlogs {
                self.columns[id].column.discard(slot / BLOCK, bit(slot), false, || ());
            }
        }
    }

    /// Removes the slots of `mask` from every column of a block.
    #[inline]
    pub(crate) fn strip(&mut self, block: usize, mask: u64, drop: bool) {
        self.holdings.visit_backwards(block, |id, unlist| {
            self.columns[id].column.discard(block, mask, drop, unlist)
        });
    }

    /// Leaks the values of dead slots, and derives all else anew. It runs no user code.
    pub(crate) fn repair(&mut self) {
        self.holdings.truncate(0);
        self.groups = Groups::default();
        self.indexes_in_doubt = true;
        for id in 0..self.columns.len() {
            self.columns[id].touched.cover(self.slots.blocks());
            let blocks: Vec<_> = self.columns[id]
                .column
                .table()
                .entries()
                .map(|(block, _)| block)
                .collect();
            for block in blocks {
                let column = &mut self.columns[id].column;
                column.discard(block, !self.slots.alive(block), false, || ());
                self.holdings.set(block, id, column.table().word(block) != 0);
                if id == GROUP {
                    self.index_groups(block, true);
                }
            }
        }
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.slots.shrink_to_fit();
        self.columns.iter_mut().for_each(|stored| stored.column.shrink_to_fit());
        self.shortcuts = Shortcuts::none();
        self.columns.shrink_to_fit();
        self.holdings.truncate(self.slots.blocks());
        self.holdings.shrink_to_fit();
        self.groups.shrink_to_fit();
    }
}

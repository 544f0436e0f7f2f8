//! All of a world's slots, columns and resources. A column holds only live slots, and a block lists exactly the
//! columns that have a value in it, those of unseen changes aside.

mod check;
mod derive;
mod erase;
mod restore;
mod tracking;

use std::any::Any;
use std::sync::Arc;

pub use tracking::PendingWrites;

use super::block_columns::BlockColumns;
use super::column::{Place, Typed};
use super::columns::Columns;
use super::{
    Audience, Column, ColumnId, ComponentInfo, Element, Interest, LayoutId, NameOwner, ReadyPlaces, Resources, Role,
    RunCache, Slots,
};
use crate::base::Unique;
use crate::base::bits::{BLOCK, bit};
use crate::base::name::Name;
use crate::base::threads::Threads;
use crate::{Entity, Error};

pub struct Store {
    slots: Slots,
    columns: Columns,
    block_columns: BlockColumns,
    /// The columns of unseen changes, which `block_columns` leaves out.
    unlisted: Vec<ColumnId>,
    /// The columns whose values link to entities, sorted by name.
    with_targets: Vec<ColumnId>,
    interest: Interest,
    /// Whether a panic has left the derived data that runs users' code out of step.
    derived_is_stale: bool,
    /// Whether the journal of any column is on.
    keeps_journals: bool,
    resources: Resources,
    threads: Threads,
    run_cache: RunCache,
}

/// The parts, and the types that the store knows.
impl Store {
    pub(crate) fn new() -> Self {
        Self {
            slots: Slots::default(),
            columns: Columns::new(),
            block_columns: BlockColumns::default(),
            unlisted: Vec::new(),
            with_targets: Vec::new(),
            interest: Interest::new(),
            derived_is_stale: false,
            keeps_journals: false,
            resources: Resources::default(),
            threads: Threads::default(),
            run_cache: RunCache::default(),
        }
    }

    #[inline(always)]
    pub(crate) fn slots(&self) -> &Slots {
        &self.slots
    }

    /// For taking slots. They are freed through `erase`, which also clears the columns.
    #[inline(always)]
    pub(crate) fn slots_mut(&mut self) -> &mut Slots {
        &mut self.slots
    }

    #[inline(always)]
    pub(crate) fn resources(&self) -> &Resources {
        &self.resources
    }

    #[inline(always)]
    pub(crate) fn resources_mut(&mut self) -> &mut Resources {
        &mut self.resources
    }

    #[inline(always)]
    pub(crate) fn interest(&self) -> &Interest {
        &self.interest
    }

    #[inline]
    pub(crate) fn threads(&self) -> &Threads {
        &self.threads
    }

    #[inline(always)]
    pub(crate) fn layout(&self) -> LayoutId {
        self.columns.layout()
    }

    #[inline(always)]
    pub(crate) fn run_cache(&self) -> &RunCache {
        &self.run_cache
    }

    pub(crate) fn set_threads(&mut self, threads: Threads) {
        self.threads = threads;
    }

    #[inline(always)]
    pub(crate) fn column(&self, column: ColumnId) -> &Column {
        &self.columns[column].column
    }

    #[inline(always)]
    pub(crate) fn info(&self, column: ColumnId) -> &Arc<ComponentInfo> {
        &self.columns[column].info
    }

    /// Every column, in the order registered, which must never show.
    pub(crate) fn column_ids(&self) -> impl ExactSizeIterator<Item = ColumnId> + use<> {
        self.columns.ids()
    }

    pub(crate) fn columns_by_name(&self) -> impl Iterator<Item = ColumnId> {
        self.columns.in_name_order().iter().copied()
    }

    #[inline(always)]
    pub(crate) fn column_of<T: 'static>(&self) -> Option<ColumnId> {
        self.columns.of_type::<T>()
    }

    /// As `column_of`, for handing out `&mut T`. Panics if the type has derived data that would miss the write.
    #[inline(always)]
    pub(crate) fn column_to_write<T: 'static>(&self) -> Option<ColumnId> {
        self.columns.to_write::<T>()
    }

    #[inline]
    pub(crate) fn column_named(&self, name: Name) -> Option<ColumnId> {
        self.columns.named(name.id())
    }

    /// As `column_named`, for text that need not be interned.
    pub(crate) fn column_called(&self, name: &str) -> Option<ColumnId> {
        self.columns.named(Name::id_of(name))
    }

    /// As `column_called`, but only for a component, as a user means one.
    pub(crate) fn component_called(&self, name: &str) -> Option<ColumnId> {
        self.column_called(name)
            .filter(|&column| self.info(column).role == Role::Component)
    }

    /// Fails if `register` would.
    pub(crate) fn check_name(&self, info: &ComponentInfo) -> Result<(), Error> {
        self.columns.check(info).map(drop)
    }

    /// The column of a type, which is added if it is new. Fails if another type has its name.
    pub(crate) fn register(&mut self, info: &Arc<ComponentInfo>) -> Result<ColumnId, Error> {
        if let Some(known) = self.columns.check(info)? {
            return Ok(known);
        }
        // The derive refuses this too. A restore drops local values and tells nobody.
        assert!(
            info.is_state() || info.derived.is_empty(),
            "`{}` is local and has an index, which only state can have: drop one of the two",
            info.name
        );
        let column = self.columns.add(info);
        if self.slots.journal().is_on() {
            self.columns.journal_mut(column).start(0);
        }
        self.start_lazy_derived(column);
        self.block_columns.add_column(info.name.id());
        self.interest.add_column(info.audience());
        if info.role == Role::UnseenChanges {
            self.unlisted.push(column);
        }
        if info.rules.is_some() {
            self.list_columns_with_targets();
        }
        Ok(column)
    }

    /// Gives a column another description of the same Rust type, with its rules and its derived data.
    pub(crate) fn redeclare(&mut self, column: ColumnId, info: &Arc<ComponentInfo>) {
        let slot = &mut self.columns[column];
        assert!(slot.info.element.id() == info.element.id(), "a column keeps its type");
        let audience = (self.interest.in_column(column) - slot.info.audience()) | info.audience();
        slot.info = info.clone();
        slot.derived = info.derived.iter().map(|new| new()).collect();
        self.start_lazy_derived(column);
        self.interest.set_in_column(&mut self.columns, column, audience);
        self.list_columns_with_targets();
        let blocks: Vec<_> = self.column(column).table().entries().map(|(block, _)| block).collect();
        for block in blocks {
            self.enter(column, block, !0);
        }
    }

    fn list_columns_with_targets(&mut self) {
        self.with_targets = self
            .columns_by_name()
            .filter(|&column| self.info(column).is_link())
            .collect();
    }

    /// The columns whose values link to entities, sorted by name.
    #[inline]
    pub(crate) fn columns_with_targets(&self) -> &[ColumnId] {
        &self.with_targets
    }

    /// Lets a column be found by a type that it does not hold.
    pub(crate) fn alias(&mut self, type_key: u64, column: ColumnId) {
        self.columns.alias(type_key, column);
    }

    pub(crate) fn name_owner(&self, column: ColumnId) -> Option<NameOwner> {
        self.columns[column].owner
    }

    /// Gives a column's name to `owner` if nobody has it, and returns whoever has it now.
    pub(crate) fn claim_name(&mut self, column: ColumnId, owner: NameOwner) -> NameOwner {
        *self.columns[column].owner.get_or_insert(owner)
    }

    /// Makes room for `additional` entities with these columns.
    pub(crate) fn reserve(&mut self, columns: impl Iterator<Item = ColumnId>, additional: usize) {
        self.slots.reserve(additional);
        for column in columns {
            self.columns[column].column.reserve(additional);
        }
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.slots.shrink_to_fit();
        self.columns.shrink_to_fit();
        self.block_columns.truncate(self.slots.blocks());
        self.block_columns.shrink_to_fit();
        self.interest.shrink_to_fit();
        self.run_cache = RunCache::default();
    }
}

/// Who listens.
impl Store {
    /// Says whether `listeners` hear of the changes to a column.
    pub(crate) fn set_listening(&mut self, column: ColumnId, listeners: Audience, listening: bool) {
        let mut audience = self.interest.in_column(column);
        audience.set(listeners, listening);
        self.interest.set_in_column(&mut self.columns, column, audience);
    }

    /// Says who hears of every entity, and whether anyone hears of moves.
    pub(crate) fn set_general_interest(&mut self, everywhere: Audience, moves: bool) {
        self.interest.set_general(everywhere, moves);
    }

    /// Gives the entity in a slot `Audience::WATCHERS`, until it is despawned.
    #[inline]
    pub(crate) fn watch(&mut self, slot: usize) {
        self.interest.cover(self.slots.blocks());
        self.interest.watch(slot);
    }

    /// From now on a watched slot stays so after a despawn, for the sake of a later entity in it.
    pub(crate) fn keep_watches(&mut self) {
        self.interest.keep_watches();
    }
}

/// Reading.
impl Store {
    #[inline(always)]
    pub(crate) fn contains(&self, entity: Entity) -> bool {
        self.slots.contains(entity)
    }

    /// The slot of a live entity. The error says that `action` cannot be done.
    #[inline(always)]
    pub(crate) fn slot_of(&self, entity: Entity, action: &'static str) -> Result<usize, Error> {
        if self.contains(entity) {
            Ok(entity.index())
        } else {
            Err(Error::Dead { action, entity })
        }
    }

    #[inline(always)]
    pub(crate) fn has(&self, column: ColumnId, slot: usize) -> bool {
        self.column(column).table().contains(slot)
    }

    #[inline(always)]
    pub(crate) fn get<T: 'static>(&self, entity: Entity) -> Option<&T> {
        let column = self.column_of::<T>()?;
        if self.contains(entity) {
            self.column(column).get(entity.index())
        } else {
            None
        }
    }

    /// The value in a slot, without its type.
    pub(crate) fn get_any(&self, column: ColumnId, slot: usize) -> Option<&dyn Any> {
        (self.info(column).value_at)(self.column(column), slot)
    }

    /// The columns that have a value in a block, those of unseen changes aside.
    #[inline]
    pub(crate) fn columns_in(&self, block: usize) -> &[ColumnId] {
        self.block_columns.of(block)
    }

    /// The columns that have a value for a slot, those of unseen changes aside.
    pub(crate) fn columns_at(&self, slot: usize) -> impl Iterator<Item = ColumnId> {
        self.columns_in(slot / BLOCK)
            .iter()
            .copied()
            .filter(move |&column| self.has(column, slot))
    }

    /// The names of a live entity's columns of one role, sorted.
    pub(crate) fn names_at(&self, entity: Entity, role: Role) -> Vec<Name> {
        if !self.contains(entity) {
            return Vec::new();
        }
        let infos = self.columns_at(entity.index()).map(|column| self.info(column));
        let mut names: Vec<_> = infos.filter(|info| info.role == role).map(|info| info.name).collect();
        names.sort_unstable();
        names
    }
}

/// Plain writes to live slots. They tell nobody: the caller sees to the column's audience.
impl Store {
    #[inline(always)]
    pub(crate) fn get_mut<T: 'static>(&mut self, column: ColumnId, slot: usize) -> Option<&mut T> {
        self.columns.value_mut(column, slot)
    }

    /// The column of `T`, if `is_quiet` has found it so and that still holds.
    #[inline(always)]
    pub(crate) fn quiet_column<T: 'static>(&mut self) -> Option<Typed<'_, T>> {
        self.columns.quiet()
    }

    /// Whether the column of `T` has no audience. If so, `quiet_column` finds it from now on.
    #[inline]
    pub(crate) fn is_quiet<T: 'static>(&mut self, column: ColumnId) -> bool {
        let is_quiet = self.interest.in_column(column).is_quiet();
        if is_quiet {
            self.columns.remember_quiet::<T>(column);
        }
        is_quiet
    }

    /// Stores a value, and returns the one that it replaces.
    #[inline(always)]
    pub(crate) fn put<T: 'static>(&mut self, column: ColumnId, slot: usize, value: T) -> Option<T> {
        if let Some(fill) = self.columns[column]
            .column
            .typed()
            .and_then(|typed| typed.vacancy(slot))
        {
            fill(value);
            return None;
        }
        self.put_slow(column, slot, value)
    }

    #[cold]
    #[inline(never)]
    fn put_slow<T: 'static>(&mut self, column: ColumnId, slot: usize, value: T) -> Option<T> {
        let is_first = self.column(column).table().word(slot / BLOCK) == 0;
        let old = self.columns[column].column.insert(slot, value);
        if is_first {
            self.list(slot / BLOCK, column);
        }
        old
    }

    /// Adds `slots` of a block to a column of marks.
    #[inline(always)]
    pub(crate) fn put_marks(&mut self, column: ColumnId, block: usize, slots: u64) {
        if self.columns[column].column.insert_marks(block, slots) {
            self.list(block, column);
        }
    }

    /// Takes a value out.
    #[inline(always)]
    pub(crate) fn take<T: 'static>(&mut self, column: ColumnId, slot: usize) -> Option<T> {
        let unlist = || self.block_columns.unlist(slot / BLOCK, column);
        self.columns[column].column.remove(slot, unlist)
    }

    /// Drops the value in a slot, if there is one.
    pub(crate) fn discard(&mut self, column: ColumnId, slot: usize) {
        self.discard_in_block(column, slot / BLOCK, bit(slot));
    }

    #[inline]
    fn discard_in_block(&mut self, column: ColumnId, block: usize, slots: u64) {
        let unlist = || self.block_columns.unlist(block, column);
        self.columns[column].column.discard(block, slots, unlist);
    }

    /// Notes that a column has a value in a block.
    #[inline(never)]
    fn list(&mut self, block: usize, column: ColumnId) {
        if self.info(column).role == Role::UnseenChanges {
            return self.interest.add_to_block(block, Audience::READERS);
        }
        if self.block_columns.of(block).is_empty() {
            self.interest.reset_block(block);
        }
        self.interest.add_to_block(block, self.interest.in_column(column));
        self.block_columns.list(block, column);
    }

    /// Where a batch writes a column's values of a block; see `Column::place`.
    #[inline(always)]
    pub(super) fn place(&mut self, column: ColumnId, block: usize, element: Option<Element>) -> Option<Place> {
        self.columns.get_mut(column)?.column.place(block, element)
    }

    /// Where a dynamic spawn writes in a block; see `Columns::places`.
    #[inline(always)]
    pub(crate) fn kept_places(
        &mut self,
        plan: Unique,
        block: usize,
        values: &[ColumnId],
        marks: &[ColumnId],
    ) -> Option<ReadyPlaces<'_>> {
        self.columns.places(plan, block, values, marks)
    }

    /// Visits the columns that have a value for a slot, and one of `listeners` in their audience.
    fn for_each_heard(&mut self, slot: usize, listeners: Audience, mut visit: impl FnMut(&mut Self, ColumnId)) {
        let mut position = 0;
        while let Some(&column) = self.columns_in(slot / BLOCK).get(position) {
            position += 1;
            if self.interest.in_column(column).intersects(listeners) && self.has(column, slot) {
                visit(self, column);
            }
        }
    }
}

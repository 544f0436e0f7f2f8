//! The double index: an id leads to a place in a tight array. Removal swaps, and `restore_order` restores
//! the order by entity and attachment before anything can see it.

mod image;
mod order;

use std::mem;

pub(crate) use image::{ScriptBlock, ScriptImage, ScriptsImage};

use super::{AnyScript, ScriptContext};
use crate::base::Version;
use crate::base::bits::{BLOCK, Journal, SlotSet};
use crate::base::name::Name;
use crate::registry::builtin::DISABLED;
use crate::storage::Store;
use crate::{Entity, ScriptId};

const NONE: u32 = u32::MAX;
/// In a generation: the id's slot is vacant. With every other bit set too, it is retired.
pub(crate) const VACANT: u32 = 1 << 31;
/// In a place: it is in `parked`.
const PARKED: u32 = 1 << 31;
const STARTED: u32 = 1;
/// Ranks grow with each attachment. Tests reach the end without two billion of them.
const MAX_RANK: u32 = if cfg!(test) { 7 } else { u32::MAX >> 1 };

/// A script with the name of its type.
pub(crate) struct Attached {
    pub kind: Name,
    pub script: Box<dyn AnyScript>,
}

pub(crate) struct ScriptEntry {
    pub script: Box<dyn AnyScript>,
    pub entity: Entity,
    /// The slot of its id.
    pub id_slot: u32,
    /// A rank that ascends among the entity's scripts, doubled, plus `STARTED`.
    order: u32,
}

impl ScriptEntry {
    #[inline(always)]
    pub fn started(&self) -> bool {
        self.order & STARTED != 0
    }

    #[cold]
    #[inline(never)]
    pub fn start(&mut self, cx: &mut ScriptContext<'_>) {
        self.order |= STARTED;
        cx.turn_to(self.entity, self.id_slot);
        self.script.start(cx);
    }

    #[inline(always)]
    fn key(&self) -> u64 {
        u64::from(self.entity.slot()) << 32 | u64::from(self.order)
    }
}

#[derive(Clone, Copy)]
struct IdRecord {
    generation: u32,
    /// The slot of the entity's next script.
    next: u32,
    /// The slot of the one before; for the first script, that of the last.
    previous: u32,
    kind: Option<Name>,
}

impl IdRecord {
    fn vacant(generation: u32) -> Self {
        Self {
            generation: generation | VACANT,
            next: NONE,
            previous: NONE,
            kind: None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Scripts {
    records: Vec<IdRecord>,
    places: Vec<u32>,
    free: SlotSet,
    /// For each entity slot, the id slot of its first script.
    heads: Vec<u32>,
    active: Vec<ScriptEntry>,
    /// The scripts of disabled entities, in no order.
    parked: Vec<ScriptEntry>,
    /// The places in `active` that may be out of order.
    loose: SlotSet,
    /// Scratch space for `restore_order`: the loose entries, and each stretch with its new start.
    taken: Vec<ScriptEntry>,
    shifts: Vec<(std::ops::Range<usize>, usize)>,
    import: image::Import,
    /// By blocks of ids.
    journal: Journal,
    /// Whether the active scripts have been lent out since the last commit, which then marks them all.
    were_lent: bool,
    /// Whether a script has come, gone or moved since `put_all_in_order`.
    moved: bool,
}

impl Scripts {
    pub fn kind(&self, id_slot: u32) -> Name {
        self.records[id_slot as usize]
            .kind
            .expect("an attached script has a kind")
    }

    pub fn id_at(&self, id_slot: u32) -> ScriptId {
        ScriptId {
            slot: id_slot,
            generation: self.records[id_slot as usize].generation,
        }
    }

    pub fn first_on(&self, entity: usize) -> Option<ScriptId> {
        self.all_on(entity).next()
    }

    pub fn all_on(&self, entity: usize) -> impl Iterator<Item = ScriptId> {
        let link = |id_slot: u32| Some(id_slot).filter(|&id_slot| id_slot != NONE);
        let head = self.heads.get(entity).copied().and_then(link);
        std::iter::successors(head, move |&id_slot| link(self.records[id_slot as usize].next))
            .map(|id_slot| self.id_at(id_slot))
    }

    fn is_attached(&self, id: ScriptId) -> bool {
        id.generation < VACANT
            && self
                .records
                .get(id.slot as usize)
                .is_some_and(|record| record.generation == id.generation)
    }

    /// `None` while the active scripts are lent out.
    fn entry(&self, id_slot: u32) -> Option<&ScriptEntry> {
        let place = self.places[id_slot as usize];
        let entries = if place & PARKED == 0 {
            &self.active
        } else {
            &self.parked
        };
        entries.get((place & !PARKED) as usize)
    }

    fn entry_mut(&mut self, id_slot: u32) -> &mut ScriptEntry {
        let place = self.places[id_slot as usize];
        let entries = if place & PARKED == 0 {
            &mut self.active
        } else {
            &mut self.parked
        };
        &mut entries[(place & !PARKED) as usize]
    }

    #[inline]
    fn mark(&mut self, id_slot: u32) {
        self.journal.mark_new(id_slot as usize / BLOCK);
    }

    pub fn get(&self, id: ScriptId) -> Option<&dyn AnyScript> {
        if self.is_attached(id) {
            Some(&*self.entry(id.slot)?.script)
        } else {
            None
        }
    }

    pub fn get_mut(&mut self, id: ScriptId) -> Option<&mut dyn AnyScript> {
        self.get(id)?;
        self.mark(id.slot);
        Some(&mut *self.entry_mut(id.slot).script)
    }

    /// Clones of an entity's scripts.
    pub fn copies(&self, entity: usize) -> Vec<Attached> {
        let copy = |id| {
            Some(Attached {
                script: self.get(id)?.copy(None),
                kind: self.kind(id.slot),
            })
        };
        self.all_on(entity).filter_map(copy).collect()
    }

    pub fn insert(&mut self, entity: Entity, attached: Attached, parked: bool) -> ScriptId {
        let id_slot = self.free.first().unwrap_or(self.records.len());
        if id_slot == self.records.len() {
            self.records.push(IdRecord::vacant(0));
            self.places.push(NONE);
        }
        self.free.remove(id_slot);
        self.records[id_slot].generation = (self.records[id_slot].generation & !VACANT) + 1;
        let entry = self.link(id_slot as u32, entity, attached, false);
        self.push(entry, parked);
        self.id_at(id_slot as u32)
    }

    /// Enters a script at the end of its entity's list, under an id that is already its own. The caller pushes it.
    fn link(&mut self, id_slot: u32, entity: Entity, attached: Attached, started: bool) -> ScriptEntry {
        if self.heads.len() <= entity.index() {
            self.heads.resize(entity.index() + 1, NONE);
        }
        let head = self.heads[entity.index()];
        let (mut last, mut rank) = (id_slot, 0);
        if head == NONE {
            self.heads[entity.index()] = id_slot;
        } else {
            last = mem::replace(&mut self.records[head as usize].previous, id_slot);
            rank = match self.entry_mut(last).order >> 1 {
                MAX_RANK => self.renumber(head),
                rank => rank + 1,
            };
            self.records[last as usize].next = id_slot;
        }
        let record = &mut self.records[id_slot as usize];
        record.previous = last;
        record.next = NONE;
        record.kind = Some(attached.kind);
        ScriptEntry {
            script: attached.script,
            entity,
            id_slot,
            order: rank << 1 | u32::from(started),
        }
    }

    /// Ranks the scripts of a list from zero, in the order that they have, and returns their number.
    #[cold]
    fn renumber(&mut self, mut id_slot: u32) -> u32 {
        let mut rank = 0;
        while id_slot != NONE {
            self.mark(id_slot);
            let entry = self.entry_mut(id_slot);
            entry.order = rank << 1 | entry.order & STARTED;
            rank += 1;
            id_slot = self.records[id_slot as usize].next;
        }
        rank
    }

    fn unlink(&mut self, id_slot: u32, entity: Entity) {
        let IdRecord { previous, next, .. } = self.records[id_slot as usize];
        let head = self.heads[entity.index()];
        self.records[if next == NONE { head } else { next } as usize].previous = previous;
        if id_slot == head {
            self.heads[entity.index()] = next;
        } else {
            self.records[previous as usize].next = next;
        }
    }

    fn push(&mut self, entry: ScriptEntry, parked: bool) {
        self.mark(entry.id_slot);
        self.place(entry, parked);
    }

    /// As `push`, for an entry that does not count as changed.
    fn place(&mut self, entry: ScriptEntry, parked: bool) {
        self.moved = true;
        if parked {
            self.places[entry.id_slot as usize] = self.parked.len() as u32 | PARKED;
            return self.parked.push(entry);
        }
        if !self.loose.is_empty() || self.active.last().is_some_and(|last| last.key() > entry.key()) {
            self.loose.insert(self.active.len());
        }
        self.places[entry.id_slot as usize] = self.active.len() as u32;
        self.active.push(entry);
    }

    fn swap_out(&mut self, id_slot: u32) -> ScriptEntry {
        self.mark(id_slot);
        self.moved = true;
        let place = self.places[id_slot as usize];
        let (parked, index) = (place & PARKED != 0, (place & !PARKED) as usize);
        let entries = if parked { &mut self.parked } else { &mut self.active };
        let entry = entries.swap_remove(index);
        if let Some(moved) = entries.get(index) {
            self.places[moved.id_slot as usize] = place;
        }
        if !parked {
            self.loose.insert(index);
            self.loose.remove(self.active.len());
        }
        entry
    }

    pub fn remove(&mut self, id: ScriptId) -> Option<ScriptEntry> {
        if !self.is_attached(id) {
            return None;
        }
        let entity = self.entry(id.slot)?.entity;
        self.unlink(id.slot, entity);
        let record = &mut self.records[id.slot as usize];
        record.generation |= VACANT;
        if record.generation != u32::MAX {
            self.free.insert(id.slot as usize);
        }
        Some(self.swap_out(id.slot))
    }

    /// Moves an entity's scripts out of the update's range, or back.
    pub fn set_parked(&mut self, entity: usize, parked: bool) {
        let mut id_slot = self.heads.get(entity).copied().unwrap_or(NONE);
        while id_slot != NONE {
            let entry = self.swap_out(id_slot);
            self.push(entry, parked);
            id_slot = self.records[id_slot as usize].next;
        }
    }

    /// Takes the enabled entities' scripts out for a pass, in order.
    pub fn lend(&mut self) -> Vec<ScriptEntry> {
        self.restore_order();
        self.were_lent = true;
        mem::take(&mut self.active)
    }

    pub fn give_back(&mut self, entries: Vec<ScriptEntry>) {
        self.active = entries;
    }

    /// Puts every entry in order, the parked ones too.
    pub fn put_all_in_order(&mut self) {
        if !mem::take(&mut self.moved) {
            return;
        }
        self.restore_order();
        self.parked.sort_unstable_by_key(ScriptEntry::key);
        for (place, entry) in self.parked.iter().enumerate() {
            self.places[entry.id_slot as usize] = place as u32 | PARKED;
        }
    }

    /// Records that any change since the last call happened at `version`.
    pub fn commit(&mut self, version: Version) {
        self.journal.start(self.records.len().div_ceil(BLOCK * BLOCK));
        if mem::take(&mut self.were_lent) {
            for entry in &self.active {
                self.journal.mark_mut(entry.id_slot as usize / BLOCK);
            }
        }
        self.journal.commit(version);
    }

    pub fn changed_at(&self) -> Version {
        self.journal.latest()
    }

    /// The generation of each id slot.
    pub fn generations(&self) -> impl ExactSizeIterator<Item = u32> {
        self.records.iter().map(|record| record.generation)
    }

    /// After `put_all_in_order`: every script, in an order that depends on state alone.
    pub fn entries(&self) -> impl Iterator<Item = &ScriptEntry> {
        self.active.iter().chain(&self.parked)
    }

    /// Removes every script without stopping it, and hands each to `sink`.
    fn remove_all(&mut self, mut sink: impl FnMut(ScriptEntry)) {
        self.loose.clear();
        for entry in self.active.drain(..).chain(self.parked.drain(..)) {
            self.heads[entry.entity.index()] = NONE;
            self.records[entry.id_slot as usize].generation |= VACANT;
            sink(entry);
        }
    }

    fn list_free_ids(&mut self) {
        self.free.clear();
        for (id_slot, record) in self.records.iter().enumerate() {
            if (VACANT..u32::MAX).contains(&record.generation) {
                self.free.insert(id_slot);
            }
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.taken = Vec::new();
        self.shifts = Vec::new();
        self.import = image::Import::default();
        self.active.shrink_to_fit();
        self.parked.shrink_to_fit();
        self.records.shrink_to_fit();
        self.places.shrink_to_fit();
        self.heads.shrink_to_fit();
    }

    pub fn assert_invariants(&self, store: &Store) {
        for entry in self.entries() {
            assert!(
                self.entry(entry.id_slot)
                    .is_some_and(|found| std::ptr::eq(found, entry)),
                "a script's id leads elsewhere"
            );
            assert!(store.contains(entry.entity), "a dead entity has a script");
            assert_eq!(
                self.places[entry.id_slot as usize] & PARKED == 0,
                !store.has(DISABLED, entry.entity.index()),
                "a script is in the wrong array"
            );
        }
        let listed = (0..self.heads.len()).flat_map(|entity| self.all_on(entity).map(move |id| (entity, id.slot)));
        let listed =
            listed.filter(|&(entity, id_slot)| self.entry(id_slot).is_some_and(|it| it.entity.index() == entity));
        assert_eq!(
            listed.count(),
            self.entries().count(),
            "an entity does not list its script"
        );
        let settled = self
            .active
            .iter()
            .enumerate()
            .filter(|(place, _)| !self.loose.contains(*place));
        assert!(
            settled.map(|(_, entry)| entry.key()).is_sorted(),
            "scripts are out of order"
        );
        assert_eq!(
            self.generations().filter(|&generation| generation < VACANT).count(),
            self.entries().count(),
            "an id has no script"
        );
    }
}

//! The double index: an id leads to a place in a tight array. Removal swaps, and `settle` restores
//! the order by entity and attachment before anything can see it.

mod image;
mod settle;

use std::mem;

pub(crate) use image::{ScriptImage, Stored};

use super::{AnyScript, ScriptContext, ScriptId, ScriptTypes};
use crate::bits::{IdMap, SlotSet, type_key};
use crate::name::Name;
use crate::{Entity, World};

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

pub(crate) struct Entry {
    pub script: Box<dyn AnyScript>,
    pub entity: Entity,
    /// The slot of its id.
    pub slot: u32,
    /// A rank that ascends among the entity's scripts, doubled, plus `STARTED`.
    order: u32,
}

impl Entry {
    #[inline(always)]
    pub fn started(&self) -> bool {
        self.order & STARTED != 0
    }

    #[cold]
    #[inline(never)]
    pub fn start(&mut self, cx: &mut ScriptContext<'_>) {
        self.order |= STARTED;
        cx.turn_to(self.entity, self.slot);
        self.script.start(cx);
    }

    #[inline(always)]
    fn key(&self) -> u64 {
        u64::from(self.entity.slot()) << 32 | u64::from(self.order)
    }
}

#[derive(Clone, Copy)]
struct Record {
    generation: u32,
    /// The slot of the entity's next script.
    next: u32,
    /// The slot of the one before; for the first script, that of the last.
    previous: u32,
    kind: Option<Name>,
}

impl Record {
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
    pub types: ScriptTypes,
    kind_ids: IdMap,
    kinds: Vec<Name>,
    records: Vec<Record>,
    places: Vec<u32>,
    free: SlotSet,
    /// For each entity slot, the id slot of its first script.
    heads: Vec<u32>,
    active: Vec<Entry>,
    /// The scripts of disabled entities, in no order.
    parked: Vec<Entry>,
    /// The places in `active` that may be out of order.
    loose: SlotSet,
    /// Scratch space for `settle`: the loose entries, and each stretch with its new start.
    taken: Vec<Entry>,
    shifts: Vec<(std::ops::Range<usize>, usize)>,
    spares: Vec<Option<Box<dyn AnyScript>>>,
    changed: bool,
    /// The epoch in which the last change was sealed.
    pub stamp: u64,
}

impl Scripts {
    #[inline]
    pub fn kind_of<S: 'static>(&self) -> Option<Name> {
        self.kind_ids.get(type_key::<S>()).map(|index| self.kinds[index])
    }

    pub fn remember_kind<S: 'static>(&mut self, name: Name) {
        self.kind_ids.insert(type_key::<S>(), self.kinds.len());
        self.kinds.push(name);
    }

    pub fn kind(&self, slot: u32) -> Name {
        self.records[slot as usize].kind.expect("an attached script has a kind")
    }

    pub fn id_at(&self, slot: u32) -> ScriptId {
        ScriptId {
            slot,
            generation: self.records[slot as usize].generation,
        }
    }

    #[inline]
    pub fn any_on(&self, entity: usize) -> bool {
        self.heads.get(entity).is_some_and(|&head| head != NONE)
    }

    pub fn first_on(&self, entity: usize) -> Option<ScriptId> {
        self.all_on(entity).next()
    }

    pub fn all_on(&self, entity: usize) -> impl Iterator<Item = ScriptId> {
        let link = |slot: u32| Some(slot).filter(|&slot| slot != NONE);
        let head = self.heads.get(entity).copied().and_then(link);
        std::iter::successors(head, move |&slot| link(self.records[slot as usize].next)).map(|slot| self.id_at(slot))
    }

    fn is_attached(&self, id: ScriptId) -> bool {
        id.generation < VACANT
            && self
                .records
                .get(id.slot as usize)
                .is_some_and(|record| record.generation == id.generation)
    }

    /// `None` while the active scripts are lent out.
    fn entry(&self, slot: u32) -> Option<&Entry> {
        let place = self.places[slot as usize];
        let entries = if place & PARKED == 0 {
            &self.active
        } else {
            &self.parked
        };
        entries.get((place & !PARKED) as usize)
    }

    fn entry_mut(&mut self, slot: u32) -> &mut Entry {
        let place = self.places[slot as usize];
        let entries = if place & PARKED == 0 {
            &mut self.active
        } else {
            &mut self.parked
        };
        &mut entries[(place & !PARKED) as usize]
    }

    pub fn get(&self, id: ScriptId) -> Option<&dyn AnyScript> {
        self.is_attached(id)
            .then(|| self.entry(id.slot))?
            .map(|entry| &*entry.script)
    }

    pub fn get_mut(&mut self, id: ScriptId) -> Option<&mut dyn AnyScript> {
        self.get(id)?;
        self.changed = true;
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
        let slot = self.free.first().unwrap_or(self.records.len());
        if slot == self.records.len() {
            self.records.push(Record::vacant(0));
            self.places.push(NONE);
        }
        self.free.remove(slot);
        self.records[slot].generation = (self.records[slot].generation & !VACANT) + 1;
        self.link(slot as u32, entity, attached, false, parked);
        self.id_at(slot as u32)
    }

    /// Enters a script at the end of its entity's list, under an id that is already its own.
    fn link(&mut self, slot: u32, entity: Entity, attached: Attached, started: bool, parked: bool) {
        if self.heads.len() <= entity.index() {
            self.heads.resize(entity.index() + 1, NONE);
        }
        let head = self.heads[entity.index()];
        let (mut last, mut rank) = (slot, 0);
        if head == NONE {
            self.heads[entity.index()] = slot;
        } else {
            last = mem::replace(&mut self.records[head as usize].previous, slot);
            rank = match self.entry_mut(last).order >> 1 {
                MAX_RANK => self.renumber(head),
                rank => rank + 1,
            };
            self.records[last as usize].next = slot;
        }
        let record = &mut self.records[slot as usize];
        (record.previous, record.next, record.kind) = (last, NONE, Some(attached.kind));
        self.push(
            Entry {
                script: attached.script,
                entity,
                slot,
                order: rank << 1 | u32::from(started),
            },
            parked,
        );
    }

    /// Ranks the scripts of a list from zero, in the order that they have, and returns their number.
    #[cold]
    fn renumber(&mut self, mut slot: u32) -> u32 {
        let mut rank = 0;
        while slot != NONE {
            let entry = self.entry_mut(slot);
            entry.order = rank << 1 | entry.order & STARTED;
            (rank, slot) = (rank + 1, self.records[slot as usize].next);
        }
        rank
    }

    fn unlink(&mut self, slot: u32, entity: Entity) {
        let Record { previous, next, .. } = self.records[slot as usize];
        let head = self.heads[entity.index()];
        self.records[if next == NONE { head } else { next } as usize].previous = previous;
        if slot == head {
            self.heads[entity.index()] = next;
        } else {
            self.records[previous as usize].next = next;
        }
    }

    fn push(&mut self, entry: Entry, parked: bool) {
        self.changed = true;
        if parked {
            self.places[entry.slot as usize] = self.parked.len() as u32 | PARKED;
            return self.parked.push(entry);
        }
        if !self.loose.is_empty() || self.active.last().is_some_and(|last| last.key() > entry.key()) {
            self.loose.insert(self.active.len());
        }
        self.places[entry.slot as usize] = self.active.len() as u32;
        self.active.push(entry);
    }

    fn swap_out(&mut self, slot: u32) -> Entry {
        self.changed = true;
        let place = self.places[slot as usize];
        let (parked, index) = (place & PARKED != 0, (place & !PARKED) as usize);
        let entries = if parked { &mut self.parked } else { &mut self.active };
        let entry = entries.swap_remove(index);
        if let Some(moved) = entries.get(index) {
            self.places[moved.slot as usize] = place;
        }
        if !parked {
            self.loose.insert(index);
            self.loose.remove(self.active.len());
        }
        entry
    }

    pub fn remove(&mut self, id: ScriptId) -> Option<Entry> {
        let entity = self.is_attached(id).then(|| self.entry(id.slot))??.entity;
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
        let mut slot = self.heads.get(entity).copied().unwrap_or(NONE);
        while slot != NONE {
            let entry = self.swap_out(slot);
            self.push(entry, parked);
            slot = self.records[slot as usize].next;
        }
    }

    /// Takes the enabled entities' scripts out for a pass, in order.
    pub fn lend(&mut self) -> Vec<Entry> {
        self.settle();
        self.changed |= !self.active.is_empty();
        mem::take(&mut self.active)
    }

    pub fn give_back(&mut self, entries: Vec<Entry>) {
        self.active = entries;
    }

    /// Stamps a change since the last call with `epoch`, and puts every entry in order.
    pub fn seal(&mut self, epoch: u64) {
        if mem::take(&mut self.changed) {
            self.stamp = epoch;
            self.settle();
            self.parked.sort_unstable_by_key(Entry::key);
            for (place, entry) in self.parked.iter().enumerate() {
                self.places[entry.slot as usize] = place as u32 | PARKED;
            }
        }
    }

    /// The generation of each id slot.
    pub fn generations(&self) -> impl ExactSizeIterator<Item = u32> {
        self.records.iter().map(|record| record.generation)
    }

    /// After `seal`: every script, in an order that depends on state alone.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.active.iter().chain(&self.parked)
    }

    /// Removes every script without stopping it, and hands each to `sink`.
    pub fn forget_all(&mut self, mut sink: impl FnMut(Entry)) {
        self.changed = true;
        self.loose.clear();
        for entry in self.active.drain(..).chain(self.parked.drain(..)) {
            self.heads[entry.entity.index()] = NONE;
            self.records[entry.slot as usize].generation |= VACANT;
            sink(entry);
        }
    }

    pub fn list_free(&mut self) {
        self.free.clear();
        let reusable = |record: &Record| (VACANT..u32::MAX).contains(&record.generation);
        (0..self.records.len())
            .filter(|&slot| reusable(&self.records[slot]))
            .for_each(|slot| self.free.insert(slot));
    }

    pub fn shrink_to_fit(&mut self) {
        (self.taken, self.shifts, self.spares) = Default::default();
        self.active.shrink_to_fit();
        self.parked.shrink_to_fit();
        self.records.shrink_to_fit();
        self.places.shrink_to_fit();
        self.heads.shrink_to_fit();
    }

    pub fn assert_invariants(&self, world: &World) {
        for entry in self.entries() {
            assert!(
                self.entry(entry.slot).is_some_and(|found| std::ptr::eq(found, entry)),
                "a script's id leads elsewhere"
            );
            assert!(world.contains(entry.entity), "a dead entity has a script");
            assert_eq!(
                self.places[entry.slot as usize] & PARKED == 0,
                world.is_enabled(entry.entity),
                "a script is in the wrong array"
            );
        }
        let listed = (0..self.heads.len()).flat_map(|entity| self.all_on(entity).map(move |id| (entity, id.slot)));
        let listed = listed.filter(|&(entity, slot)| self.entry(slot).is_some_and(|it| it.entity.index() == entity));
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

//! A link's holders by target, and its target by holder. It keeps every target watched, so that no other entity's
//! despawn has to look for holders.
//!
//! Invariant: a target with a holder has one entry, which is named either by `by_slot` or by `displaced`.

use std::num::NonZeroU32;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::LinkType;
use super::by_slot::BySlot;
use crate::Entity;
use crate::base::Targets;
use crate::base::bits::{BLOCK, Found, Holders, ones};
use crate::base::name::Name;
use crate::storage::{Column, Derived, Interest};

/// A position in the list of entries, plus one.
type EntryId = NonZeroU32;

struct Entry {
    target: Entity,
    /// Empty if the entry is free.
    holders: Holders,
}

pub(crate) struct LinkIndex {
    link: LinkType,
    /// The name of the column that keeps the order, once it has been spelt.
    pub(super) order_name: OnceLock<Name>,
    entries: Vec<Entry>,
    free: Vec<EntryId>,
    by_slot: BySlot<Option<EntryId>>,
    /// Targets whose slot does not exist, or was still named by links to another generation. It is never iterated.
    displaced: FxHashMap<Entity, EntryId>,
    /// By holder. It is empty for a link with many targets.
    target_of: BySlot<Option<Entity>>,
}

#[inline(always)]
fn position(id: EntryId) -> usize {
    id.get() as usize - 1
}

impl LinkIndex {
    pub(super) fn new(link: LinkType) -> Self {
        Self {
            link,
            order_name: OnceLock::new(),
            entries: Vec::new(),
            free: Vec::new(),
            by_slot: BySlot::default(),
            displaced: FxHashMap::default(),
            target_of: BySlot::default(),
        }
    }

    #[inline(always)]
    pub fn link(&self) -> &LinkType {
        &self.link
    }

    #[inline(always)]
    fn entry_of(&self, target: Entity) -> Option<EntryId> {
        match self.by_slot.get(target.index()) {
            Some(id) if self.entries[position(id)].target == target => Some(id),
            _ if self.displaced.is_empty() => None,
            _ => self.displaced.get(&target).copied(),
        }
    }

    /// The slots that link to an entity, if there are any.
    #[inline]
    pub fn holders(&self, target: Entity) -> Option<&Holders> {
        self.entry_of(target).map(|id| &self.entries[position(id)].holders)
    }

    /// As `holders`, for a query.
    #[inline]
    pub fn found(&self, target: Entity) -> Found<'_> {
        self.holders(target).map_or(Found::NOBODY, Holders::found)
    }

    /// The target of a slot, for a link that has one.
    #[inline(always)]
    pub fn target_of(&self, holder: usize) -> Option<Entity> {
        self.target_of.get(holder)
    }

    /// As `target_of`, for all slots of a block.
    #[inline]
    pub fn targets_in_block(&self, block: usize) -> &[Option<Entity>; BLOCK] {
        self.target_of.block(block).unwrap_or(&[None; BLOCK])
    }

    /// Every entity that has a holder, in an order that must never show.
    pub fn all_targets(&self) -> impl Iterator<Item = Entity> {
        let used = self.entries.iter().filter(|entry| !entry.holders.is_empty());
        used.map(|entry| entry.target)
    }

    /// Notes one link. The caller watches the target. A damaged save may name any slot, and only one that
    /// `slot_exists` is given room.
    #[inline]
    pub fn add(&mut self, holder: usize, target: Entity, slot_exists: bool) {
        let id = match self.entry_of(target) {
            Some(id) => id,
            None => self.add_entry(target, slot_exists),
        };
        self.entries[position(id)].holders.insert(holder);
    }

    #[inline]
    fn add_entry(&mut self, target: Entity, slot_exists: bool) -> EntryId {
        let id = self.free.pop().unwrap_or_else(|| {
            let holders = Holders::default();
            self.entries.push(Entry { target, holders });
            EntryId::new(self.entries.len() as u32).expect("a world has fewer than 2^32 targets")
        });
        self.entries[position(id)].target = target;
        if slot_exists && self.by_slot.get(target.index()).is_none() {
            self.by_slot.set(target.index(), Some(id));
        } else {
            self.displaced.insert(target, id);
        }
        id
    }

    /// Forgets one link.
    #[inline]
    pub fn withdraw(&mut self, holder: usize, target: Entity) {
        let Some(id) = self.entry_of(target) else { return };
        let holders = &mut self.entries[position(id)].holders;
        holders.remove(holder);
        if !holders.is_empty() {
            return;
        }
        if matches!(holders, Holders::Many(_)) {
            *holders = Holders::default();
        }
        self.free.push(id);
        if self.by_slot.get(target.index()) == Some(id) {
            self.by_slot.set(target.index(), None);
        } else {
            self.displaced.remove(&target);
        }
    }

    #[inline(always)]
    fn add_and_watch(&mut self, holder: usize, target: Entity, interest: &mut Interest) {
        self.add(holder, target, interest.covers(target.index()));
        interest.watch(target.index());
    }
}

impl Derived for LinkIndex {
    fn enter(&mut self, column: &Column, block: usize, slots: u64, interest: &mut Interest) {
        for holder in ones(block, slots) {
            match self.link.targets_at(column, holder) {
                Targets::One(None) => {}
                Targets::One(Some(target)) => {
                    self.target_of.set(holder, Some(target));
                    self.add_and_watch(holder, target, interest);
                }
                Targets::Many(links) => {
                    for target in links.iter() {
                        self.add_and_watch(holder, target, interest);
                    }
                }
            }
        }
    }

    fn leave(&mut self, column: &Column, block: usize, slots: u64) {
        for holder in ones(block, slots) {
            if let Some(target) = self.target_of(holder) {
                self.target_of.set(holder, None);
                self.withdraw(holder, target);
            } else if let Targets::Many(links) = self.link.targets_at(column, holder) {
                for target in links.iter() {
                    self.withdraw(holder, target);
                }
            }
        }
    }

    fn clear(&mut self) {
        *self = Self::new(self.link);
    }

    fn check(&self, column: &Column) {
        let mut links = 0;
        for holder in column.table().slots() {
            let targets = self.link.targets_at(column, holder);
            if let Targets::One(target) = targets {
                assert_eq!(self.target_of(holder), target, "slot {holder} has another target");
            }
            links += targets.iter().count();
        }
        let (mut listed, mut used) = (0, 0);
        for target in self.all_targets() {
            used += 1;
            for holder in self.holders(target).expect("a target cannot be found").slots() {
                let targets = self.link.targets_at(column, holder);
                assert!(targets.contains(target), "slot {holder} does not link to {target}");
                listed += 1;
            }
        }
        assert_eq!(listed, links, "the index of a link lacks a holder");
        assert_eq!(used + self.free.len(), self.entries.len(), "an entry is lost");
        assert_eq!(
            used,
            self.by_slot.count() + self.displaced.len(),
            "a free entry is named"
        );
        let singles = if self.link.is_many() { 0 } else { links };
        assert_eq!(self.target_of.count(), singles, "a slot with no link has a target");
    }

    fn shrink_to_fit(&mut self) {
        self.entries.retain(|entry| !entry.holders.is_empty());
        self.entries.shrink_to_fit();
        self.free = Vec::new();
        for (entry, id) in self.entries.iter().zip(1..) {
            let id = EntryId::new(id).expect("ids count from 1");
            match self.displaced.get_mut(&entry.target) {
                Some(known) => *known = id,
                None => self.by_slot.set(entry.target.index(), Some(id)),
            }
        }
        self.by_slot.shrink_to_fit();
        self.displaced.shrink_to_fit();
        self.target_of.shrink_to_fit();
    }
}

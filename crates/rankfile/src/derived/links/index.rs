//! A link's holders by target, and its target by holder. It keeps every target watched, so that no other entity's
//! despawn has to look for holders.
//!
//! Invariant: a target with a holder has one entry, in either `by_slot` or `displaced`, and no other target has any.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::LinkType;
use super::by_slot::BySlot;
use crate::Entity;
use crate::base::Targets;
use crate::base::bits::{BLOCK, Found, Holders, ones};
use crate::base::name::Name;
use crate::storage::{Column, Derived, Interest};

/// It has holders if it has a target.
#[derive(Default)]
struct Entry {
    target: Option<Entity>,
    holders: Holders,
}

pub(crate) struct LinkIndex {
    link: LinkType,
    /// The name of the column that keeps the order, once it has been spelt.
    pub(super) order_name: OnceLock<Name>,
    /// By target.
    by_slot: BySlot<Entry>,
    /// Targets whose slot does not exist, or was still named by links to another generation. Its order must never show.
    displaced: FxHashMap<Entity, Holders>,
    /// By holder. It is empty for a link with many targets.
    target_of: BySlot<Option<Entity>>,
}

impl LinkIndex {
    pub(super) fn new(link: LinkType) -> Self {
        Self {
            link,
            order_name: OnceLock::new(),
            by_slot: BySlot::default(),
            displaced: FxHashMap::default(),
            target_of: BySlot::default(),
        }
    }

    #[inline(always)]
    pub fn link(&self) -> &LinkType {
        &self.link
    }

    /// The slots that link to an entity, if there are any.
    #[inline]
    pub fn holders(&self, target: Entity) -> Option<&Holders> {
        match self.by_slot.get(target.index()) {
            Some(entry) if entry.target == Some(target) => Some(&entry.holders),
            _ if self.displaced.is_empty() => None,
            _ => self.displaced.get(&target),
        }
    }

    /// As `holders`, for a query.
    #[inline]
    pub fn found(&self, target: Entity) -> Found<'_> {
        self.holders(target).map_or(Found::NOBODY, Holders::found)
    }

    /// The target of a slot, for a link that has one.
    #[inline(always)]
    pub fn target_of(&self, holder: usize) -> Option<Entity> {
        *self.target_of.get(holder)?
    }

    /// As `target_of`, for all slots of a block.
    #[inline]
    pub fn targets_in_block(&self, block: usize) -> &[Option<Entity>; BLOCK] {
        self.target_of.block(block).unwrap_or(&[None; BLOCK])
    }

    /// Every entity that has a holder, in an order that must never show.
    pub fn all_targets(&self) -> impl Iterator<Item = Entity> {
        let in_place = self.by_slot.values().filter_map(|entry| entry.target);
        in_place.chain(self.displaced.keys().copied())
    }

    /// Notes one link. The caller watches the target. A damaged save may name any slot, and only one that
    /// `slot_exists` is given room.
    #[inline]
    pub fn add(&mut self, holder: usize, target: Entity, slot_exists: bool) {
        let is_displaced = !self.displaced.is_empty() && self.displaced.contains_key(&target);
        if !is_displaced && (slot_exists || self.by_slot.get(target.index()).is_some()) {
            let entry = self.by_slot.entry(target.index());
            if *entry.target.get_or_insert(target) == target {
                return entry.holders.insert(holder);
            }
        }
        self.add_displaced(holder, target);
    }

    #[cold]
    fn add_displaced(&mut self, holder: usize, target: Entity) {
        self.displaced.entry(target).or_default().insert(holder);
    }

    /// Forgets one link.
    #[inline]
    pub fn withdraw(&mut self, holder: usize, target: Entity) {
        match self.by_slot.get_mut(target.index()) {
            Some(entry) if entry.target == Some(target) => {
                entry.holders.remove(holder);
                if entry.holders.is_empty() {
                    entry.target = None;
                    // A list is kept for the slot's next target, so that a steady game allocates nothing.
                    if matches!(entry.holders, Holders::Many(_)) {
                        entry.holders = Holders::default();
                    }
                }
            }
            _ => self.withdraw_displaced(holder, target),
        }
    }

    #[cold]
    fn withdraw_displaced(&mut self, holder: usize, target: Entity) {
        if let Some(holders) = self.displaced.get_mut(&target) {
            holders.remove(holder);
            if holders.is_empty() {
                self.displaced.remove(&target);
            }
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
                    *self.target_of.entry(holder) = Some(target);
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
            match self.link.targets_at(column, holder) {
                Targets::One(None) => {}
                Targets::One(Some(target)) => {
                    *self.target_of.entry(holder) = None;
                    self.withdraw(holder, target);
                }
                Targets::Many(links) => {
                    for target in links.iter() {
                        self.withdraw(holder, target);
                    }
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
        let mut listed = 0;
        for target in self.all_targets() {
            let holders = self.holders(target).expect("a target cannot be found");
            assert!(!holders.is_empty(), "{target} is kept with no holder");
            for holder in holders.slots() {
                let targets = self.link.targets_at(column, holder);
                assert!(targets.contains(target), "slot {holder} does not link to {target}");
                listed += 1;
            }
        }
        assert_eq!(listed, links, "the index of a link lacks a holder");
        let mut vacant = self.by_slot.values().filter(|entry| entry.target.is_none());
        assert!(
            vacant.all(|entry| entry.holders.is_empty()),
            "a holder has lost its target"
        );
        let singles = if self.link.is_many() { 0 } else { links };
        assert_eq!(
            self.target_of.values().flatten().count(),
            singles,
            "a slot with no link has a target"
        );
    }

    fn shrink_to_fit(&mut self) {
        self.by_slot.shrink_to_fit(|entry| entry.target.is_none());
        self.displaced.shrink_to_fit();
        self.target_of.shrink_to_fit(Option::is_none);
    }
}

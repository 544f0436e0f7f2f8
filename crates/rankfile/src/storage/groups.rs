//! Group membership. The state is a column, in which the default group has no value; each other
//! group's set of slots is derived from it.
#![forbid(unsafe_code)]

use serde::{Deserialize, Serialize};

use super::{GROUP, Store};
use crate::Group;
use crate::bits::{BLOCK, IdMap, SlotSet, bit, is_one_of_several, ones};
use crate::name::Name;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Membership(pub Name);

#[derive(Default)]
pub(crate) struct Groups {
    ids: IdMap,
    sets: Vec<(Name, SlotSet)>,
    /// The sets that the last move left and entered: a guess at the next.
    last_move: [usize; 2],
}

impl Groups {
    #[inline]
    pub fn members(&self, group: Group) -> Option<&SlotSet> {
        self.ids.get(group.id()).map(|index| &self.sets[index].1)
    }

    #[inline(always)]
    fn index(&mut self, id: u64, name: impl FnOnce() -> Name) -> usize {
        self.ids.get(id).unwrap_or_else(|| self.add(name()))
    }

    #[cold]
    fn add(&mut self, name: Name) -> usize {
        self.ids.insert(name.id(), self.sets.len());
        self.sets.push((name, SlotSet::new()));
        self.sets.len() - 1
    }

    #[inline(always)]
    fn set(&mut self, name: Name) -> &mut SlotSet {
        let index = self.index(name.id(), || name);
        &mut self.sets[index].1
    }

    /// The groups with members, other than the default one, in no stated order.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.sets
            .iter()
            .filter(|(_, set)| !set.is_empty())
            .map(|&(name, _)| name)
    }

    pub fn shrink_to_fit(&mut self) {
        self.sets.retain(|(_, set)| !set.is_empty());
        self.sets.shrink_to_fit();
        self.ids = IdMap::default();
        for (index, (name, set)) in self.sets.iter_mut().enumerate() {
            self.ids.insert(name.id(), index);
            set.shrink_to_fit();
        }
    }
}

impl Store {
    #[inline]
    pub(crate) fn group_of(&self, slot: usize) -> Group {
        self.columns[GROUP]
            .column
            .get(slot)
            .map_or(Group::DEFAULT, |&Membership(name)| Group::of(name))
    }

    #[inline(always)]
    pub(crate) fn set_group(&mut self, slot: usize, group: Group) {
        if self.repeat_move(slot, group.id()).is_none() {
            self.move_anyhow(slot, group.id(), group.name());
        }
    }

    /// The common case: a move between the same two groups as the last, which leaves both in the block.
    #[inline(always)]
    fn repeat_move(&mut self, slot: usize, to: u64) -> Option<()> {
        let [(_, left), (new, entered)] = self.groups.sets.get_disjoint_mut(self.groups.last_move).ok()?;
        let left = left
            .flat_mut(slot / BLOCK)
            .filter(|entry| is_one_of_several(entry.word, slot))?;
        let entered = entered
            .flat_mut(slot / BLOCK)
            .filter(|entry| entry.word != 0 && new.id() == to)?;
        let held = self.columns[GROUP].column.get_mut::<Membership>(slot)?;
        (held.0, left.word, entered.word) = (*new, left.word ^ bit(slot), entered.word | bit(slot));
        Some(())
    }

    #[inline(never)]
    fn move_anyhow(&mut self, slot: usize, to: u64, name: &str) {
        let old = if to == Group::DEFAULT.id() {
            self.take(GROUP, slot)
        } else {
            let entered = self.groups.index(to, || Name::new(name));
            self.groups.last_move[1] = entered;
            let (name, set) = &mut self.groups.sets[entered];
            set.insert(slot);
            let new = Membership(*name);
            self.put(GROUP, slot, new).filter(|old| old.0 != new.0)
        };
        if let Some(Membership(old)) = old {
            let left = self.groups.index(old.id(), || old);
            self.groups.last_move[0] = left;
            self.groups.sets[left].1.remove(slot);
        }
    }

    /// Enters or withdraws one block of the membership column in the groups' sets.
    pub(crate) fn index_groups(&mut self, block: usize, enter: bool) {
        let column = &self.columns[GROUP].column;
        for (slot, &Membership(name)) in ones(block, column.table().word(block)).zip(column.values(block)) {
            let set = self.groups.set(name);
            if enter { set.insert(slot) } else { set.remove(slot) }
        }
    }
}

//! Group membership. The state is a column, in which the default group has no value; each other
//! group's set of slots is derived from it.
#![forbid(unsafe_code)]

use serde::{Deserialize, Serialize};

use super::{GROUP, Store};
use crate::Group;
use crate::bits::{IdMap, SlotSet, ones};
use crate::name::Name;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Membership(pub Name);

#[derive(Default)]
pub(crate) struct Groups {
    ids: IdMap,
    sets: Vec<(Name, SlotSet)>,
}

impl Groups {
    #[inline]
    pub fn members(&self, group: Group) -> Option<&SlotSet> {
        self.ids.get(group.id()).map(|index| &self.sets[index].1)
    }

    #[inline(always)]
    fn entry(&mut self, id: u64, name: impl FnOnce() -> Name) -> &mut (Name, SlotSet) {
        let index = self.ids.get(id).unwrap_or_else(|| self.add(name()));
        &mut self.sets[index]
    }

    #[cold]
    fn add(&mut self, name: Name) -> usize {
        self.ids.insert(name.id(), self.sets.len());
        self.sets.push((name, SlotSet::new()));
        self.sets.len() - 1
    }

    #[inline(always)]
    fn set(&mut self, name: Name) -> &mut SlotSet {
        &mut self.entry(name.id(), || name).1
    }

    /// The groups with members, other than the default one, in no stated order.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.sets.iter().filter(|(_, set)| !set.is_empty()).map(|&(name, _)| name)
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
        self.columns[GROUP].column.get(slot).map_or(Group::DEFAULT, |&Membership(name)| Group::of(name))
    }

    #[inline(always)]
    pub(crate) fn set_group(&mut self, slot: usize, group: Group) {
        let old = if group == Group::DEFAULT {
            self.take(GROUP, slot)
        } else {
            let (name, set) = self.groups.entry(group.id(), || Name::new(group.name()));
            set.insert(slot);
            let new = Membership(*name);
            match self.columns[GROUP].column.get_mut(slot) {
                Some(held) => Some(std::mem::replace(held, new)).filter(|old| old.0 != new.0),
                None => self.put(GROUP, slot, new),
            }
        };
        if let Some(Membership(old)) = old {
            self.groups.set(old).remove(slot);
        }
    }

    /// Enters or withdraws one block of the membership column in the groups' sets.
    pub(crate) fn index_groups(&mut self, block: usize, enter: bool) {
        let column = &self.columns[GROUP].column;
        for (slot, &Membership(name)) in ones(block, column.table().word(block)).zip(column.runs(block).flatten()) {
            let set = self.groups.set(name);
            if enter { set.insert(slot) } else { set.remove(slot) }
        }
    }
}

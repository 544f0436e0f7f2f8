//! Group membership. The state is a column, in which the default group has no value; each other group's set of
//! slots is derived from it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::bits::{BLOCK, IdMap, SlotSet, bit, is_one_of_several};
use crate::base::name::Name;
use crate::base::stored_name::StoredName;
use crate::storage::{AnyBox, Column, ColumnId, ComponentInfo, Derived, Interest, Role, Rules, Store};
use crate::{Entity, Group, ValueError};

/// The column of memberships, which every world registers first.
pub(crate) const GROUP: ColumnId = ColumnId::at(0);

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
struct Membership(Name);

pub(crate) fn column_info() -> Arc<ComponentInfo> {
    let mut info = ComponentInfo::state::<Membership>(StoredName::Group.intern(), Role::Builtin, None);
    info.derived.push(Box::new(|| AnyBox::derived(GroupSets::default())));
    info.rules = Some(Box::new(MembershipRules));
    Arc::new(info)
}

struct MembershipRules;

impl Rules for MembershipRules {
    fn check_loaded(&self, column: &Column, _: &dyn Fn(Entity) -> bool) -> Result<(), ValueError> {
        if column
            .table()
            .slots()
            .any(|slot| stored_group(column, slot) == Group::DEFAULT)
        {
            return Err(ValueError::new("the default group is not stored by name"));
        }
        Ok(())
    }
}

struct GroupSet {
    name: Name,
    slots: SlotSet,
}

#[derive(Default)]
struct GroupSets {
    sets: Vec<GroupSet>,
    by_name: IdMap<u32>,
    /// The sets that the last move left and entered: a guess at the next.
    last_left: usize,
    last_entered: usize,
}

impl GroupSets {
    /// Where the set of the group with this hash is. `name` is asked for if the set is new.
    #[inline(always)]
    fn position(&mut self, hash: u64, name: impl FnOnce() -> Name) -> usize {
        self.by_name
            .get(hash)
            .map_or_else(|| self.add(name()), |position| position as usize)
    }

    #[cold]
    fn add(&mut self, name: Name) -> usize {
        self.by_name.insert(name.id(), self.sets.len() as u32);
        self.sets.push(GroupSet {
            name,
            slots: SlotSet::new(),
        });
        self.sets.len() - 1
    }

    #[inline(always)]
    fn slots_mut(&mut self, name: Name) -> &mut SlotSet {
        let position = self.position(name.id(), || name);
        &mut self.sets[position].slots
    }

    /// The common case: a move between the same two groups as the last, which leaves both in the block.
    #[inline(always)]
    fn try_repeat_move(&mut self, column: &mut Column, slot: usize, to: u64) -> bool {
        let Ok([left, entered]) = self.sets.get_disjoint_mut([self.last_left, self.last_entered]) else {
            return false;
        };
        if let Some(from) = left.slots.flat_mut(slot / BLOCK)
            && is_one_of_several(from.word, slot)
            && let Some(into) = entered.slots.flat_mut(slot / BLOCK)
            && into.word != 0
            && entered.name.id() == to
            && let Some(membership) = column.get_mut::<Membership>(slot)
        {
            membership.0 = entered.name;
            from.word ^= bit(slot);
            into.word |= bit(slot);
            return true;
        }
        false
    }
}

impl Derived for GroupSets {
    fn enter(&mut self, column: &Column, block: usize, slots: u64, _: &mut Interest) {
        for (slot, &Membership(name)) in column.values_among(block, slots) {
            let members = self.slots_mut(name);
            debug_assert!(!members.contains(slot), "slot {slot} enters its group twice");
            members.insert(slot);
        }
    }

    fn leave(&mut self, column: &Column, block: usize, slots: u64) {
        for (slot, &Membership(name)) in column.values_among(block, slots) {
            self.slots_mut(name).remove(slot);
        }
    }

    fn clear(&mut self) {
        *self = Self::default();
    }

    fn check(&self, column: &Column) {
        let mut listed = 0;
        for set in &self.sets {
            for slot in set.slots.slots() {
                assert_eq!(
                    stored_group(column, slot),
                    Group::of(set.name),
                    "slot {slot} is in the wrong group's set"
                );
                listed += 1;
            }
        }
        assert_eq!(listed, column.table().count(), "a group's set lacks a member");
    }

    fn shrink_to_fit(&mut self) {
        self.sets.retain(|set| !set.slots.is_empty());
        self.sets.shrink_to_fit();
        self.by_name = IdMap::default();
        for (position, set) in self.sets.iter_mut().enumerate() {
            self.by_name.insert(set.name.id(), position as u32);
            set.slots.shrink_to_fit();
        }
    }
}

#[inline]
fn stored_group(column: &Column, slot: usize) -> Group {
    column
        .get(slot)
        .map_or(Group::DEFAULT, |&Membership(name)| Group::of(name))
}

#[inline]
fn sets(store: &Store) -> &GroupSets {
    store.derived(GROUP).expect("the groups' sets are never stale")
}

#[inline]
pub(crate) fn group_of(store: &Store, slot: usize) -> Group {
    stored_group(store.column(GROUP), slot)
}

/// The members of a group other than the default one.
#[inline]
pub(crate) fn members(store: &Store, group: Group) -> &SlotSet {
    static NOBODY: SlotSet = SlotSet::new();
    let sets = sets(store);
    sets.by_name
        .get(group.id())
        .map_or(&NOBODY, |position| &sets.sets[position as usize].slots)
}

/// The groups with members, other than the default one, in an order that must never show.
pub(crate) fn occupied(store: &Store) -> impl Iterator<Item = Group> {
    sets(store)
        .sets
        .iter()
        .filter(|set| !set.slots.is_empty())
        .map(|set| Group::of(set.name))
}

/// Moves a live slot to a group, and tells nobody.
#[inline(always)]
pub(crate) fn set_group(store: &mut Store, slot: usize, group: Group) {
    let (column, sets) = store.column_and_derived::<GroupSets>(GROUP);
    if !sets.try_repeat_move(column, slot, group.id()) {
        set_group_slow(store, slot, group.id(), group.name());
    }
}

#[inline(never)]
fn set_group_slow(store: &mut Store, slot: usize, to: u64, name: &str) {
    let old = if to == Group::DEFAULT.id() {
        store.take(GROUP, slot)
    } else {
        let (_, sets) = store.column_and_derived::<GroupSets>(GROUP);
        sets.last_entered = sets.position(to, || Name::new(name));
        let entered = &mut sets.sets[sets.last_entered];
        entered.slots.insert(slot);
        let new = Membership(entered.name);
        store.put(GROUP, slot, new).filter(|old| old.0 != new.0)
    };
    if let Some(Membership(old)) = old {
        let (_, sets) = store.column_and_derived::<GroupSets>(GROUP);
        sets.last_left = sets.position(old.id(), || old);
        sets.sets[sets.last_left].slots.remove(slot);
    }
}

//! A check of everything that the parts of a world promise each other.

use crate::bits::BLOCK;
use crate::storage::{GROUP, Role, hook};
use crate::{Entity, Group, World};

impl World {
    /// Checks the world's internal consistency, for tests and fuzzers. It takes a full pass.
    ///
    /// # Panics
    /// If the library has a bug.
    pub fn assert_invariants(&self) {
        let store = &self.store;
        let entities: Vec<Entity> = self.read::<Entity>().include_disabled().into_iter().collect();
        assert_eq!(entities.len(), self.len(), "the count of entities is wrong");
        assert!(entities.is_sorted(), "entities do not ascend");
        store.slots.assert_invariants();

        let mut listed = 0;
        for (id, stored) in store.columns.iter().enumerate() {
            let name = stored.info.name;
            stored.column.assert_invariants();
            for (block, entry) in stored.column.table().entries() {
                assert_eq!(entry.word & !store.slots.alive(block), 0, "`{name}` holds a dead slot");
                if stored.info.role == Role::Backlog {
                    assert_ne!(
                        store.holdings.hooks(block) & hook::TRACKED,
                        0,
                        "block {block} hides a backlog"
                    );
                    continue;
                }
                assert!(
                    store.holdings.of(block).contains(&(id as u32)),
                    "`{name}` is not listed in block {block}"
                );
                listed += 1;
            }
            if let Some(index) = stored.index.as_ref().filter(|_| !store.indexes_in_doubt) {
                assert_eq!(
                    index.holders(),
                    stored.column.table().count(),
                    "the index of `{name}` is out of step"
                );
            }
        }
        let blocks = store.slots.blocks().next_multiple_of(BLOCK);
        assert_eq!(
            (0..blocks).map(|block| store.holdings.of(block).len()).sum::<usize>(),
            listed,
            "a block lists a column that it lacks"
        );

        let mut grouped = 0;
        for group in store.groups.names().map(Group::of) {
            for slot in store
                .groups
                .members(group)
                .into_iter()
                .flat_map(|members| members.slots())
            {
                assert_eq!(store.group_of(slot), group, "slot {slot} is in the wrong group's set");
                grouped += 1;
            }
        }
        assert_eq!(
            grouped,
            store.columns[GROUP].column.table().count(),
            "a group's set lacks a member"
        );
        self.scripts.assert_invariants(self);
    }
}

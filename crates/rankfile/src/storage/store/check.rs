//! A check of everything that the parts of a store promise each other, caches included.

use super::Store;
use crate::base::bits::{BLOCK, mix};
use crate::storage::{Audience, ColumnId, Role};

impl Store {
    pub(crate) fn check_columns(&self) {
        let mut listed = 0;
        for column in self.columns.ids() {
            listed += self.check_column(column);
        }
        assert_eq!(
            self.block_columns.listed(),
            listed,
            "a block lists a column that it lacks"
        );
        self.columns.check_kept_places();
        self.run_cache.check(self.layout(), self.layout_digest());
        for column in self.columns.cached() {
            assert!(
                self.interest.in_column(column).is_quiet(),
                "a column with an audience is cached as quiet"
            );
        }
    }

    /// A hash of where every value lies.
    fn layout_digest(&self) -> u64 {
        let mut digest = 0;
        for column in self.columns.ids().map(|column| self.column(column)) {
            digest = mix(digest, std::ptr::from_ref(column).addr() as u64);
            digest = mix(digest, column.address() as u64);
            for (block, entry) in column.table().entries() {
                digest = [block as u64, entry.word, entry.value.into()]
                    .into_iter()
                    .fold(digest, mix);
            }
        }
        digest
    }

    /// Returns the number of blocks that list the column.
    fn check_column(&self, column: ColumnId) -> usize {
        let slot = &self.columns[column];
        let (name, audience) = (slot.info.name, self.interest.in_column(column));
        slot.column.assert_invariants();
        assert!(
            audience.contains(slot.info.audience()),
            "`{name}` has lost some of its audience"
        );
        assert!(
            slot.pending_writes.readers.is_empty() || audience.contains(Audience::READERS),
            "`{name}` has readers who are not in its audience"
        );
        assert_eq!(
            slot.column.journal().is_on(),
            self.slots.journal().is_on() || slot.column.journal().has_follower(),
            "`{name}` keeps no journal"
        );

        let mut listed = 0;
        for (block, entry) in slot.column.table().entries() {
            let around = self.interest.in_entity(block * BLOCK);
            assert_eq!(entry.word & !self.slots.alive(block), 0, "`{name}` holds a dead slot");
            assert!(
                slot.column.journal().covers(block),
                "the journal of `{name}` misses block {block}"
            );
            assert!(
                slot.pending_writes.covers(block),
                "writes to `{name}` in block {block} go unrecorded"
            );
            assert!(
                around.contains(audience),
                "block {block} lacks the audience of `{name}`"
            );
            if slot.info.role == Role::UnseenChanges {
                assert!(around.contains(Audience::READERS), "block {block} hides unseen changes");
            } else {
                assert!(
                    self.columns_in(block).contains(&column),
                    "`{name}` is not listed in block {block}"
                );
                listed += 1;
            }
        }
        for derived in &slot.derived {
            if !(self.derived_is_stale && derived.runs_user_code()) {
                derived.check(&slot.column);
            }
        }
        if let Some(lazy) = &slot.lazy_derived {
            lazy.check(&slot.column);
        }
        listed
    }
}

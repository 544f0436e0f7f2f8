//! Which entities have begun or ceased to match a filter. It visits only the blocks that a journal names.

use std::marker::PhantomData;
use std::num::NonZeroU32;

use smallvec::SmallVec;

use super::commit_journals;
use crate::base::bits::{BLOCK, bit, ones};
use crate::base::entity::DEAD;
use crate::base::{Unique, Version};
use crate::query::{Access, Fetch, Source};
use crate::registry::builtin::DISABLED;
use crate::storage::{ColumnId, Role, Store};
use crate::{Entity, Error, Filter, World};

/// The entities that matched `F` at the last count, and how they differ from those of the count before.
#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct Census<F> {
    /// The world to which `columns` and the versions belong.
    world: Unique,
    /// The columns that decide whether an entity matches.
    columns: Vec<ColumnId>,
    /// `None` if any block may have changed since the last count.
    counted_at: Option<Version>,
    prepared_at: Version,
    /// The world's, at the last count.
    restore_id: Unique,
    blocks: Vec<Counted>,
    /// Ascending, like `vanished`. A handle is in both if it has passed to an entity of another descriptor.
    pub(crate) appeared: Vec<Entity>,
    pub(crate) vanished: Vec<Entity>,
    filter: PhantomData<fn() -> F>,
}

#[derive(Default)]
struct Counted {
    matches: u64,
    /// `None` until the block has had a match.
    identities: Option<Box<Identities>>,
}

/// Who is in a block. It is true only of the slots that match.
struct Identities {
    /// The hash of the placement key, which stands for the descriptor of an entity made from a tuple.
    key: u64,
    /// The id of each descriptor's name, with its entities.
    ancestry: SmallVec<[(u64, u64); 2]>,
    generations: [NonZeroU32; BLOCK],
}

impl<F: Filter> Census<F> {
    pub(crate) fn new() -> Self {
        const {
            assert!(
                !F::Fetch::READS_CHANGES,
                "`Changed` works only in the type of a system's `Query` parameter"
            );
        }
        Self {
            world: Unique::NONE,
            columns: Vec::new(),
            counted_at: None,
            prepared_at: Version::default(),
            restore_id: Unique::NONE,
            blocks: Vec::new(),
            appeared: Vec::new(),
            vanished: Vec::new(),
            filter: PhantomData,
        }
    }

    /// Registers the filter's types, unless the world is the one that was last seen.
    pub(crate) fn bind(&mut self, world: &mut World) -> Result<(), Error> {
        if self.world != world.id() {
            let mut columns = vec![DISABLED];
            for subject in Access::of::<F::Fetch>().subjects {
                columns.push((subject.register)(world.store_mut())?);
            }
            (self.world, self.columns, self.counted_at) = (world.id(), columns, None);
        }
        Ok(())
    }

    /// The part of a count that needs the store for itself. No entity may change between this and `count`.
    pub(crate) fn prepare(&mut self, store: &mut Store) {
        self.prepared_at = commit_journals(store);
    }

    pub(super) fn counted_at(&self) -> Option<Version> {
        self.counted_at
    }

    /// Fills `appeared` and `vanished`. It reads no component's value.
    pub(crate) fn count(&mut self, store: &Store) {
        self.appeared.clear();
        self.vanished.clear();
        let (slots, since) = (store.slots(), self.counted_at);
        // Otherwise a handle names one entity for good.
        let handles_may_repeat = since.is_none() || self.restore_id != slots.restore_id();
        if self.blocks.len() < slots.blocks() {
            self.blocks.resize_with(slots.blocks(), Counted::default);
        }
        let filter = F::Fetch::state(Source { store, unseen: &[] });
        let disabled = store.column(DISABLED).table();
        let blocks = self.blocks.len();
        for page in 0..blocks.div_ceil(BLOCK) {
            let with_other_entities = since.map_or(!0, |since| slots.journal().changed_in_page(since, page));
            let mut changed = with_other_entities;
            if let Some(since) = since {
                for &column in &self.columns {
                    changed |= store.column(column).journal().changed_in_page(since, page);
                }
            }
            self.warm(store, page, with_other_entities);
            for block in ones(page, changed).take_while(|&block| block < blocks) {
                let matches = F::Fetch::cell(&filter, block).0 & slots.alive(block) & !disabled.word(block);
                let counted = &mut self.blocks[block];
                let mut stayed = counted.matches & matches;
                if stayed != 0
                    && with_other_entities & bit(block) != 0
                    && let Some(known) = &counted.identities
                {
                    stayed &= known.with_same_handle(store, block);
                    if handles_may_repeat {
                        stayed &= known.with_same_descriptors(store, block);
                    }
                }
                if stayed != counted.matches | matches {
                    counted.note_vanished(block, counted.matches & !stayed, &mut self.vanished);
                    counted.note_appeared(store, block, matches & !stayed, &mut self.appeared);
                    counted.matches = matches;
                }
            }
        }
        self.counted_at = Some(self.prepared_at);
        self.restore_id = slots.restore_id();
    }

    /// Reads a number from each cache line that a comparison of these blocks needs. In this short loop the misses overlap.
    fn warm(&self, store: &Store, page: usize, blocks: u64) {
        let mut sum = 0;
        for block in ones(page, blocks).take_while(|&block| block < store.slots().blocks()) {
            if let Some(known) = &self.blocks[block].identities {
                let now = generations_of(store, block);
                for slot in [0, 16, 32, 48, 63] {
                    sum |= known.generations[slot].get() | now[slot].get();
                }
            }
        }
        std::hint::black_box(sum);
    }

    /// Takes a match out of the last count, so that the next one has it appear.
    pub(super) fn forget(&mut self, entity: Entity) {
        self.blocks[entity.index() / BLOCK].matches &= !bit(entity.index());
        self.counted_at = None;
    }
}

impl Counted {
    #[inline]
    fn note_vanished(&self, block: usize, slots: u64, vanished: &mut Vec<Entity>) {
        if let Some(known) = &self.identities {
            for slot in ones(block, slots) {
                vanished.push(Entity::new(slot, known.generations[slot % BLOCK]));
            }
        }
    }

    #[inline]
    fn note_appeared(&mut self, store: &Store, block: usize, slots: u64, appeared: &mut Vec<Entity>) {
        if slots == 0 {
            return;
        }
        let known = self.identities.get_or_insert_with(Identities::blank);
        known.key = key_of(store, block);
        known.ancestry.clear();
        for descriptor in ancestry_of(store, block) {
            known.ancestry.push(descriptor);
        }
        let generations = generations_of(store, block);
        for slot in ones(block, slots) {
            known.generations[slot % BLOCK] = generations[slot % BLOCK];
            appeared.push(Entity::new(slot, generations[slot % BLOCK]));
        }
    }
}

impl Identities {
    fn blank() -> Box<Self> {
        Box::new(Self {
            key: 0,
            ancestry: SmallVec::new(),
            generations: [DEAD; BLOCK],
        })
    }

    #[inline]
    fn with_same_handle(&self, store: &Store, block: usize) -> u64 {
        let now = generations_of(store, block);
        // A byte for each slot, which the compiler vectorises. The product then gathers eight bytes into eight bits.
        let is_same: [u8; BLOCK] = std::array::from_fn(|i| u8::from(self.generations[i] == now[i]));
        let mut word = 0;
        for (position, &bytes) in is_same.as_chunks::<8>().0.iter().enumerate() {
            word |= u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * position);
        }
        word
    }

    fn with_same_descriptors(&self, store: &Store, block: usize) -> u64 {
        if self.key != key_of(store, block) {
            return 0;
        }
        let now: SmallVec<[(u64, u64); 8]> = ancestry_of(store, block).collect();
        let entities = |ancestry: &[(u64, u64)], wanted: u64| {
            let found = ancestry.iter().find(|&&(name, _)| name == wanted);
            found.map_or(0, |&(_, word)| word)
        };
        let mut differ = 0;
        for &(name, _) in self.ancestry.iter().chain(&now) {
            differ |= entities(&self.ancestry, name) ^ entities(&now, name);
        }
        !differ
    }
}

#[inline]
fn generations_of(store: &Store, block: usize) -> &[NonZeroU32; BLOCK] {
    &store.slots().generations().as_chunks().0[block]
}

#[inline]
fn key_of(store: &Store, block: usize) -> u64 {
    store.slots().key(block).map_or(0, |key| key.hash)
}

#[inline]
fn ancestry_of(store: &Store, block: usize) -> impl Iterator<Item = (u64, u64)> {
    let columns = store.columns_in(block).iter().copied();
    columns
        .filter(|&column| store.info(column).role == Role::Ancestor)
        .map(move |column| (store.info(column).name.id(), store.column(column).table().word(block)))
}

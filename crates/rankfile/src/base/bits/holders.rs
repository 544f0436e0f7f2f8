//! The slots that hold one value, and the result of a look-up. Both ascend by block, and hold no zero word.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{SlotSet, bit, ones};
use crate::base::bits::BLOCK;

/// Up to this many blocks, holders are a sorted list.
const LISTED: usize = 32;

/// Some slots of one block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BlockWord {
    pub block: usize,
    pub word: u64,
}

impl BlockWord {
    pub fn of_slot(slot: usize) -> Self {
        Self {
            block: slot / BLOCK,
            word: bit(slot),
        }
    }
}

/// A set of slots that is small when it has few, as most values of an index do.
pub(crate) enum Holders {
    Few(SmallVec<[BlockWord; 2]>),
    Many(Box<SlotSet>),
}

impl Default for Holders {
    fn default() -> Self {
        Self::Few(SmallVec::new())
    }
}

/// Where a block is in a short list, or would be. Counting has no branch to mispredict.
#[inline]
fn rank(list: &[BlockWord], block: usize) -> usize {
    list.iter().filter(|entry| entry.block < block).count()
}

impl Holders {
    #[inline]
    pub fn insert(&mut self, slot: usize) {
        let list = match self {
            Self::Few(list) => list,
            Self::Many(set) => return set.insert(slot),
        };
        let new = BlockWord::of_slot(slot);
        let at = rank(list, new.block);
        match list.get_mut(at) {
            Some(entry) if entry.block == new.block => entry.word |= new.word,
            _ => list.insert(at, new),
        }
        if list.len() > LISTED {
            let mut set = SlotSet::new();
            for entry in list {
                set.insert_word(entry.block, entry.word);
            }
            *self = Self::Many(Box::new(set));
        }
    }

    #[inline]
    pub fn remove(&mut self, slot: usize) {
        let list = match self {
            Self::Few(list) => list,
            Self::Many(set) => return set.remove(slot),
        };
        let at = rank(list, slot / BLOCK);
        if let Some(entry) = list.get_mut(at)
            && entry.block == slot / BLOCK
        {
            entry.word &= !bit(slot);
            if entry.word == 0 {
                list.remove(at);
            }
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Few(list) => list.is_empty(),
            Self::Many(set) => set.is_empty(),
        }
    }

    /// The holders as a result, with nothing copied.
    #[inline]
    pub fn found(&self) -> Found<'_> {
        match self {
            Self::Few(list) => Found::List(list),
            Self::Many(set) => Found::Set(set),
        }
    }

    /// The occupied blocks, ascending.
    pub fn words(&self) -> impl Iterator<Item = BlockWord> {
        let (list, set) = match self {
            Self::Few(list) => (&list[..], None),
            Self::Many(set) => (&[][..], Some(set)),
        };
        list.iter().copied().chain(set.into_iter().flat_map(|set| set.words()))
    }

    /// The lowest slot that is not below `from`.
    #[inline]
    pub fn first_from(&self, from: usize) -> Option<usize> {
        let start = from / BLOCK;
        let first_in = |block: usize, word: u64| {
            let wanted = if block == start { !0 << (from % BLOCK) } else { !0 };
            ones(block, word & wanted).next()
        };
        let set = match self {
            Self::Few(list) => {
                return list[rank(list, start)..]
                    .iter()
                    .find_map(|it| first_in(it.block, it.word));
            }
            Self::Many(set) => set,
        };
        let mut page = set.next_page(start / BLOCK);
        while page < set.pages() {
            let wanted = if page == start / BLOCK {
                !0 << (start % BLOCK)
            } else {
                !0
            };
            let mut blocks = ones(page, set.summary(page) & wanted);
            if let Some(slot) = blocks.find_map(|block| first_in(block, set.word(block))) {
                return Some(slot);
            }
            page = set.next_page(page + 1);
        }
        None
    }

    /// As `slots`, and faster for a short list.
    #[inline]
    pub fn for_each_slot(&self, mut visit: impl FnMut(usize)) {
        match self {
            Self::Few(list) => {
                for entry in list {
                    ones(entry.block, entry.word).for_each(&mut visit);
                }
            }
            Self::Many(set) => set.slots().for_each(visit),
        }
    }

    /// The slots, ascending.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.words().flat_map(|entry| ones(entry.block, entry.word))
    }
}

/// The slots that a look-up found: borrowed from an index where one value was asked for.
#[derive(Clone)]
pub(crate) enum Found<'a> {
    List(&'a [BlockWord]),
    Set(&'a SlotSet),
    United(Arc<[BlockWord]>),
}

impl Found<'_> {
    pub const NOBODY: Self = Self::List(&[]);

    /// Unites words, which may come in any order and name a block several times.
    pub fn unite(words: impl Iterator<Item = BlockWord>) -> Self {
        let mut all: Vec<_> = words.collect();
        all.sort_unstable_by_key(|entry| entry.block);
        all.dedup_by(|next, kept| {
            if next.block == kept.block {
                kept.word |= next.word;
            }
            next.block == kept.block
        });
        if all.is_empty() {
            Self::NOBODY
        } else {
            Self::United(all.into())
        }
    }
}

//! The slots that hold one value, and the result of a look-up. Both ascend.

use std::sync::Arc;

use super::{SlotSet, bit, ones};
use crate::base::bits::BLOCK;

/// Up to this many holders need no allocation.
const INLINE: usize = 3;
/// Up to this many, holders are a sorted list.
const LISTED: usize = 64;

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
    Few { len: u32, slots: [u32; INLINE] },
    Listed(Vec<u32>),
    Many(Box<SlotSet>),
}

impl Default for Holders {
    fn default() -> Self {
        Self::Few {
            len: 0,
            slots: [0; INLINE],
        }
    }
}

/// Where a slot is in a short list, or would be. Counting has no branch to mispredict.
#[inline]
fn rank(list: &[u32], slot: usize) -> usize {
    list.iter().map(|&listed| u32::from(listed < slot as u32)).sum::<u32>() as usize
}

impl Holders {
    #[inline]
    pub fn insert(&mut self, slot: usize) {
        match self {
            Self::Few { len, slots } if (*len as usize) < INLINE => {
                if slots[..*len as usize].contains(&(slot as u32)) {
                    return;
                }
                // Each place keeps the lower of two slots, and the higher is carried on.
                let mut carried = slot as u32;
                for listed in &mut slots[..*len as usize] {
                    (*listed, carried) = (carried.min(*listed), carried.max(*listed));
                }
                slots[*len as usize] = carried;
                *len += 1;
            }
            Self::Listed(list) if list.len() < LISTED => {
                let at = rank(list, slot);
                if list.get(at) != Some(&(slot as u32)) {
                    list.insert(at, slot as u32);
                }
            }
            Self::Many(set) => set.insert(slot),
            Self::Few { .. } | Self::Listed(_) => self.grow_and_insert(slot),
        }
    }

    #[inline(never)]
    fn grow_and_insert(&mut self, slot: usize) {
        if let Self::Few { slots, .. } = self {
            let mut list = Vec::with_capacity(8);
            list.extend(*slots);
            *self = Self::Listed(list);
        } else {
            let mut set = SlotSet::new();
            self.for_each_slot(|slot| set.insert(slot));
            *self = Self::Many(Box::new(set));
        }
        self.insert(slot);
    }

    #[inline]
    pub fn remove(&mut self, slot: usize) {
        match self {
            Self::Few { len, slots } => {
                let mut kept = 0;
                for at in 0..*len as usize {
                    slots[kept] = slots[at];
                    kept += usize::from(slots[at] as usize != slot);
                }
                *len = kept as u32;
            }
            Self::Listed(list) => {
                let at = rank(list, slot);
                if list.get(at) == Some(&(slot as u32)) {
                    list.remove(at);
                }
            }
            Self::Many(set) => set.remove(slot),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Few { len, .. } => *len == 0,
            Self::Listed(list) => list.is_empty(),
            Self::Many(set) => set.is_empty(),
        }
    }

    /// The holders as a list, or else as a set.
    #[inline(always)]
    fn list(&self) -> Result<&[u32], &SlotSet> {
        match self {
            Self::Few { len, slots } => Ok(&slots[..*len as usize]),
            Self::Listed(list) => Ok(list),
            Self::Many(set) => Err(set),
        }
    }

    /// The holders as a result, with nothing copied.
    #[inline]
    pub fn found(&self) -> Found<'_> {
        self.list().map_or_else(Found::Set, Found::List)
    }

    /// The holders by block, ascending. A block may come several times.
    pub fn words(&self) -> impl Iterator<Item = BlockWord> {
        let (list, set) = match self.list() {
            Ok(list) => (list, None),
            Err(set) => (&[][..], Some(set)),
        };
        let listed = list.iter().map(|&slot| BlockWord::of_slot(slot as usize));
        listed.chain(set.into_iter().flat_map(|set| set.words()))
    }

    /// The lowest slot that is not below `from`.
    #[inline]
    pub fn first_from(&self, from: usize) -> Option<usize> {
        let start = from / BLOCK;
        let first_in = |block: usize, word: u64| {
            let wanted = if block == start { !0 << (from % BLOCK) } else { !0 };
            ones(block, word & wanted).next()
        };
        let set = match self.list() {
            Ok(list) => return list.iter().map(|&slot| slot as usize).find(|&slot| slot >= from),
            Err(set) => set,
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
        match self.list() {
            Ok(list) => list.iter().for_each(|&slot| visit(slot as usize)),
            Err(set) => set.slots().for_each(visit),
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
    List(&'a [u32]),
    Set(&'a SlotSet),
    United(Arc<SlotSet>),
}

impl Found<'_> {
    pub const NOBODY: Self = Self::List(&[]);

    /// Unites words, which may come in any order and name a block several times.
    pub fn unite(words: impl Iterator<Item = BlockWord>) -> Self {
        let mut all: Vec<_> = words.collect();
        all.sort_unstable_by_key(|entry| entry.block);
        let mut set = SlotSet::new();
        for BlockWord { block, word } in all {
            set.insert_word(block, word);
        }
        if set.is_empty() {
            Self::NOBODY
        } else {
            Self::United(Arc::new(set))
        }
    }
}

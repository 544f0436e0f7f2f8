//! The one answer to "does anyone listen?". A change that has no audience is a plain write, and skips all else.
//!
//! Invariant: an answer may name too many listeners, but never too few. Whatever keeps an answer also keeps the
//! [`Interest::version`] at which it was given.

use super::ColumnId;
use super::columns::Columns;
use crate::base::Version;
use crate::base::bits::{BLOCK, bit};

bitflags::bitflags! {
    /// Those for whom a change is more than a write.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Audience: u8 {
        /// [`Derived`](super::Derived) data follows the values.
        const DERIVED = 1;
        /// A system filters by `Changed`.
        const READERS = 1 << 1;
        const OBSERVERS = 1 << 2;
        /// The type has [`Rules`](super::Rules).
        const RULES = 1 << 3;
        /// A feature keeps something for this very entity, such as its scripts or the links to it.
        const WATCHERS = 1 << 4;
        /// The values have destructors. Only a despawn needs to know.
        const DESTRUCTORS = 1 << 5;
        /// The type has a `follow_up`.
        const FOLLOW_UP = 1 << 7;
    }
}

impl Audience {
    /// Whether giving or taking a value is a plain write.
    #[inline]
    pub fn is_quiet(self) -> bool {
        (self - Self::DESTRUCTORS).is_empty()
    }
}

#[derive(Clone, Copy, Default)]
struct BlockInterest {
    /// That of the columns that have had a value in the block since it was last empty.
    audience: Audience,
    watched: u64,
}

pub(crate) struct Interest {
    version: Version,
    columns: Vec<Audience>,
    blocks: Vec<BlockInterest>,
    /// Stands for every block past the end of `blocks`.
    later_blocks: BlockInterest,
    /// The audience of every entity, even of one with no component.
    everywhere: Audience,
    moves: bool,
    /// Whether a watch outlasts its entity.
    keeps_watches: bool,
}

impl Interest {
    pub(super) fn new() -> Self {
        Self {
            version: Version::next(),
            columns: Vec::new(),
            blocks: Vec::new(),
            later_blocks: BlockInterest::default(),
            everywhere: Audience::empty(),
            moves: false,
            keeps_watches: false,
        }
    }

    /// Changes whenever the audience of a column, or of all entities, does.
    #[inline(always)]
    pub fn version(&self) -> Version {
        self.version
    }

    /// Who hears of a value that is given, replaced or taken.
    #[inline]
    pub fn in_column(&self, column: ColumnId) -> Audience {
        self.columns[column.index()]
    }

    /// Who hears of the spawn of an entity with these columns.
    pub fn in_spawn(&self, columns: impl Iterator<Item = ColumnId>) -> Audience {
        columns.fold(self.everywhere, |audience, column| audience | self.in_column(column))
    }

    /// Who hears of the end of the entity in a slot.
    #[inline(always)]
    pub fn in_entity(&self, slot: usize) -> Audience {
        let block = self.blocks.get(slot / BLOCK).unwrap_or(&self.later_blocks);
        let watchers = if block.watched & bit(slot) != 0 {
            Audience::WATCHERS
        } else {
            Audience::empty()
        };
        self.everywhere | block.audience | watchers
    }

    /// Whether anyone hears of a move to another group.
    #[inline(always)]
    pub fn in_moves(&self) -> bool {
        self.moves
    }

    /// Gives the entity in a slot `WATCHERS`, until it is despawned.
    #[inline]
    pub fn watch(&mut self, slot: usize) {
        // A damaged save may name any slot, so this must not grow the list.
        match self.blocks.get_mut(slot / BLOCK) {
            Some(block) => block.watched |= bit(slot),
            None if slot < super::MAX_SLOTS => self.later_blocks.watched |= bit(slot),
            None => {}
        }
    }

    /// Whether a slot lies in a block that exists, or once did.
    #[inline]
    pub fn covers(&self, slot: usize) -> bool {
        slot / BLOCK < self.blocks.len()
    }

    pub(super) fn keep_watches(&mut self) {
        self.keeps_watches = true;
    }

    pub(super) fn unwatch(&mut self, slot: usize) {
        if !self.keeps_watches
            && let Some(block) = self.blocks.get_mut(slot / BLOCK)
        {
            block.watched &= !bit(slot);
        }
    }

    /// Gives the first `blocks` blocks entries of their own.
    #[inline]
    pub(super) fn cover(&mut self, blocks: usize) {
        if self.blocks.len() < blocks {
            self.blocks.resize(blocks, self.later_blocks);
        }
    }

    pub(super) fn add_column(&mut self, audience: Audience) {
        self.columns.push(audience);
    }

    /// The only way to change a column's audience, and so the place where earlier answers are withdrawn.
    pub(super) fn set_in_column(&mut self, columns: &mut Columns, column: ColumnId, audience: Audience) {
        if audience == self.in_column(column) {
            return;
        }
        self.version = Version::next();
        columns.forget_quiet_columns();
        self.columns[column.index()] = audience;
        for (block, _) in columns[column].column.table().entries() {
            self.add_to_block(block, audience);
        }
    }

    pub(super) fn set_general(&mut self, everywhere: Audience, moves: bool) {
        self.version = Version::next();
        self.everywhere = everywhere;
        self.moves = moves;
    }

    pub(super) fn add_to_block(&mut self, block: usize, audience: Audience) {
        self.cover(block + 1);
        self.blocks[block].audience |= audience;
    }

    /// Starts afresh for a block that lists no column. It keeps `READERS`, since unseen changes are not listed.
    pub(super) fn reset_block(&mut self, block: usize) {
        if let Some(block) = self.blocks.get_mut(block) {
            block.audience &= Audience::READERS;
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.blocks.shrink_to_fit();
    }
}

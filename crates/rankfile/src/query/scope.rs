//! The part of a query that is chosen at run time. It only ever narrows what the types match.
#![forbid(unsafe_code)]

use std::sync::Arc;

use crate::Group;
use crate::base::bits::{BLOCK, BlockTable, Found, NO_PAGE, SlotSet, bit};
use crate::derived::groups::{self, GROUP};
use crate::registry::builtin::DISABLED;
use crate::storage::{ColumnId, Store};

/// Up to this many groups are each asked about every block. More are first united, at the cost of their members.
const FEW_GROUPS: usize = 8;

/// The slots from `block` on.
fn from_block(list: &[u32], block: usize) -> impl Iterator<Item = usize> {
    let start = list.partition_point(|&slot| (slot as usize) < block * BLOCK);
    list[start..].iter().map(|&slot| slot as usize)
}

#[inline(never)]
fn word_in(list: &[u32], block: usize) -> u64 {
    let slots = from_block(list, block).take_while(|slot| slot / BLOCK == block);
    slots.fold(0, |word, slot| word | bit(slot))
}

#[derive(Clone)]
pub(super) enum Set<'w> {
    Found(Found<'w>),
    Holders(&'w BlockTable<u32>),
    NonHolders(&'w BlockTable<u32>),
    Any(Arc<[Set<'w>]>),
}

impl<'w> Set<'w> {
    #[inline]
    pub fn group(store: &'w Store, group: Group) -> Self {
        if group == Group::DEFAULT {
            return Self::NonHolders(store.column(GROUP).table());
        }
        Self::Found(Found::Set(groups::members(store, group)))
    }

    pub fn groups(store: &'w Store, mut groups: Vec<Group>) -> Self {
        groups.sort_unstable_by_key(|group| group.id());
        groups.dedup();
        if groups.len() <= FEW_GROUPS {
            return Self::Any(groups.into_iter().map(|group| Self::group(store, group)).collect());
        }
        let members = groups.iter().flat_map(|&group| groups::members(store, group).words());
        let named = Self::Found(Found::unite(members));
        if groups.contains(&Group::DEFAULT) {
            Self::Any([named, Self::group(store, Group::DEFAULT)].into())
        } else {
            named
        }
    }

    pub fn holders(store: &'w Store, column: Option<ColumnId>) -> Self {
        column.map_or(Self::Found(Found::NOBODY), |column| {
            Self::Holders(store.column(column).table())
        })
    }

    fn next_page(&self, page: usize) -> usize {
        match self {
            Self::Found(Found::Set(set)) => set.next_page(page),
            Self::Found(Found::United(set)) => set.next_page(page),
            Self::Found(Found::List(list)) => from_block(list, page * BLOCK)
                .next()
                .map_or(NO_PAGE, |slot| slot / BLOCK / BLOCK),
            Self::Holders(table) => table.next_page(page),
            Self::NonHolders(_) => page,
            Self::Any(sets) => sets.iter().map(|set| set.next_page(page)).min().unwrap_or(NO_PAGE),
        }
    }

    fn summary(&self, page: usize) -> u64 {
        match self {
            Self::Found(Found::Set(set)) => set.summary(page),
            Self::Found(Found::United(set)) => set.summary(page),
            Self::Found(Found::List(list)) => {
                let blocks = from_block(list, page * BLOCK).map(|slot| slot / BLOCK);
                blocks
                    .take_while(|block| block / BLOCK == page)
                    .fold(0, |summary, block| summary | bit(block))
            }
            Self::Holders(table) => table.summary(page),
            Self::NonHolders(_) => !0,
            Self::Any(sets) => sets.iter().fold(0, |summary, set| summary | set.summary(page)),
        }
    }

    fn word(&self, block: usize) -> u64 {
        match self {
            Self::Found(Found::Set(set)) => set.word(block),
            Self::Found(Found::United(set)) => set.word(block),
            Self::Found(Found::List(list)) => word_in(list, block),
            Self::Holders(table) => table.word(block),
            Self::NonHolders(table) => !table.word(block),
            Self::Any(sets) => sets.iter().fold(0, |word, set| word | set.word(block)),
        }
    }
}

/// The common cases have fields of their own, and so allocate nothing. All that is owned lies behind one pointer:
/// with more to drop, a query would be kept in memory, and its loops would test the scope again and again.
#[derive(Clone)]
pub(super) struct Scope<'w> {
    disabled: Option<&'w BlockTable<u32>>,
    members: Option<&'w SlotSet>,
    /// If there is one, a walk goes through it, and not through the pages.
    list: Option<&'w [u32]>,
    others: Option<Box<Others<'w>>>,
}

#[derive(Clone, Default)]
struct Others<'w> {
    sets: Vec<Set<'w>>,
}

impl<'w> Others<'w> {
    #[inline(never)]
    fn with(others: Option<Box<Self>>, set: Set<'w>) -> Box<Self> {
        let mut others = others.unwrap_or_default();
        others.sets.push(set);
        others
    }

    #[inline(never)]
    fn word(&self, block: usize) -> u64 {
        self.sets.iter().fold(!0, |word, set| word & set.word(block))
    }
}

impl<'w> Scope<'w> {
    #[inline(always)]
    pub fn new(store: &'w Store) -> Self {
        let disabled = Some(store.column(DISABLED).table()).filter(|table| !table.is_empty());
        Self {
            disabled,
            members: None,
            list: None,
            others: None,
        }
    }

    #[inline(always)]
    pub fn include_disabled(&mut self) {
        self.disabled = None;
    }

    #[inline(always)]
    pub fn narrow(&mut self, set: Set<'w>) {
        match set {
            Set::Found(Found::Set(members)) if self.members.is_none() => self.members = Some(members),
            Set::Found(Found::List(list)) if self.list.is_none() => self.list = Some(list),
            set => self.others = Some(Others::with(self.others.take(), set)),
        }
    }

    #[inline(always)]
    pub fn sets(&self) -> Sets<'_> {
        Sets {
            disabled: self.disabled,
            members: self.members,
            list: self.list,
            others: self.others.as_deref(),
        }
    }
}

/// A scope, borrowed.
#[derive(Clone, Copy)]
pub(super) struct Sets<'a> {
    disabled: Option<&'a BlockTable<u32>>,
    members: Option<&'a SlotSet>,
    pub list: Option<&'a [u32]>,
    others: Option<&'a Others<'a>>,
}

impl<'a> Sets<'a> {
    #[inline(always)]
    fn others(self) -> &'a [Set<'a>] {
        self.others.map_or(&[], |others| &others.sets)
    }

    /// What tells this scope from any other in one layout, unless it is narrowed by more than a group.
    #[inline(always)]
    pub fn key(self) -> Option<usize> {
        let members = self.members.map_or(0, |members| std::ptr::from_ref(members).addr());
        (self.list.is_none() && self.others.is_none()).then_some(members | usize::from(self.disabled.is_some()))
    }

    /// Like `summary`, it leaves the list out.
    #[inline]
    pub fn next_page(self, page: usize) -> usize {
        let next = self.members.map_or(page, |members| members.next_page(page));
        self.others()
            .iter()
            .fold(next, |next, set| next.max(set.next_page(page)))
    }

    #[inline]
    pub fn summary(self, page: usize) -> u64 {
        let summary = self.members.map_or(!0, |members| members.summary(page));
        self.others()
            .iter()
            .fold(summary, |summary, set| summary & set.summary(page))
    }

    #[inline(always)]
    pub fn word(self, block: usize) -> u64 {
        if self.disabled.is_none() & self.members.is_none() & self.list.is_none() & self.others.is_none() {
            return !0;
        }
        self.disabled.map_or(!0, |disabled| !disabled.word(block))
            & self.members.map_or(!0, |members| members.word(block))
            & self.list.map_or(!0, |list| word_in(list, block))
            & self.others.map_or(!0, |others| others.word(block))
    }
}

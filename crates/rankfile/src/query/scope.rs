//! The part of a query that is chosen at run time. It only ever narrows what the types match.
#![forbid(unsafe_code)]

use std::sync::Arc;

use crate::Group;
use crate::bits::{BlockTable, NO_PAGE, SlotSet};
use crate::storage::{DISABLED, GROUP, Store};

static NOBODY: SlotSet = SlotSet::new();

#[derive(Clone)]
pub(super) enum Set<'w> {
    Members(&'w SlotSet),
    Found(Arc<SlotSet>),
    Holders(&'w BlockTable<u32>),
    NonHolders(&'w BlockTable<u32>),
    Any(Arc<[Set<'w>]>),
}

impl<'w> Set<'w> {
    #[inline]
    pub fn group(store: &'w Store, group: Group) -> Self {
        if group == Group::DEFAULT {
            return Self::NonHolders(store.columns[GROUP].column.table());
        }
        Self::Members(store.groups.members(group).unwrap_or(&NOBODY))
    }

    pub fn holders(store: &'w Store, id: Option<usize>) -> Self {
        id.map_or(Self::Members(&NOBODY), |id| Self::Holders(store.columns[id].column.table()))
    }

    fn next_page(&self, page: usize) -> usize {
        match self {
            Self::Members(set) => set.next_page(page),
            Self::Found(set) => set.next_page(page),
            Self::Holders(table) => table.next_page(page),
            Self::NonHolders(_) => page,
            Self::Any(sets) => sets.iter().map(|set| set.next_page(page)).min().unwrap_or(NO_PAGE),
        }
    }

    fn summary(&self, page: usize) -> u64 {
        match self {
            Self::Members(set) => set.summary(page),
            Self::Found(set) => set.summary(page),
            Self::Holders(table) => table.summary(page),
            Self::NonHolders(_) => !0,
            Self::Any(sets) => sets.iter().fold(0, |summary, set| summary | set.summary(page)),
        }
    }

    fn word(&self, block: usize) -> u64 {
        match self {
            Self::Members(set) => set.word(block),
            Self::Found(set) => set.word(block),
            Self::Holders(table) => table.word(block),
            Self::NonHolders(table) => !table.word(block),
            Self::Any(sets) => sets.iter().fold(0, |word, set| word | set.word(block)),
        }
    }
}

/// The common cases have fields of their own, and so allocate nothing.
#[derive(Clone)]
pub(super) struct Scope<'w> {
    /// Whether any other field is in use.
    narrows: bool,
    disabled: Option<&'w BlockTable<u32>>,
    first: Option<Set<'w>>,
    rest: Vec<Set<'w>>,
}

impl<'w> Scope<'w> {
    #[inline(always)]
    pub fn new(store: &'w Store) -> Self {
        let disabled = Some(store.columns[DISABLED].column.table()).filter(|table| !table.is_empty());
        Self { narrows: disabled.is_some(), disabled, first: None, rest: Vec::new() }
    }

    #[inline]
    pub fn include_disabled(&mut self) {
        self.disabled = None;
        self.narrows = self.first.is_some();
    }

    #[inline]
    pub fn narrow(&mut self, set: Set<'w>) {
        self.narrows = true;
        match self.first {
            None => self.first = Some(set),
            Some(_) => self.rest.push(set),
        }
    }

    fn sets(&self) -> impl Iterator<Item = &Set<'w>> {
        self.first.iter().chain(&self.rest)
    }

    #[inline(always)]
    pub fn next_page(&self, page: usize) -> usize {
        if self.narrows { self.sets().fold(page, |next, set| next.max(set.next_page(page))) } else { page }
    }

    #[inline(always)]
    pub fn summary(&self, page: usize) -> u64 {
        if self.narrows { self.sets().fold(!0, |summary, set| summary & set.summary(page)) } else { !0 }
    }

    #[inline(always)]
    pub fn word(&self, block: usize) -> u64 {
        if self.narrows { self.narrowed_word(block) } else { !0 }
    }

    #[inline(never)]
    fn narrowed_word(&self, block: usize) -> u64 {
        let enabled = self.disabled.map_or(!0, |disabled| !disabled.word(block));
        match &self.first {
            None => enabled,
            Some(Set::Members(set)) if self.rest.is_empty() => enabled & set.word(block),
            Some(_) => self.sets().fold(enabled, |word, set| word & set.word(block)),
        }
    }
}

//! The part of a query that is chosen at run time. It only ever narrows what the types match.
#![forbid(unsafe_code)]

use std::sync::Arc;

use crate::Group;
use crate::bits::{BlockTable, NO_PAGE, SlotSet};
use crate::storage::{DISABLED, Found, GROUP, Store};

static NOBODY: SlotSet = SlotSet::new();

#[derive(Clone)]
pub(super) enum Set<'w> {
    Members(&'w SlotSet),
    Found(Found),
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
        id.map_or(Self::Members(&NOBODY), |id| {
            Self::Holders(store.columns[id].column.table())
        })
    }

    fn next_page(&self, page: usize) -> usize {
        match self {
            Self::Members(set) => set.next_page(page),
            Self::Found(found) => found.next_page(page),
            Self::Holders(table) => table.next_page(page),
            Self::NonHolders(_) => page,
            Self::Any(sets) => sets.iter().map(|set| set.next_page(page)).min().unwrap_or(NO_PAGE),
        }
    }

    fn summary(&self, page: usize) -> u64 {
        match self {
            Self::Members(set) => set.summary(page),
            Self::Found(found) => found.summary(page),
            Self::Holders(table) => table.summary(page),
            Self::NonHolders(_) => !0,
            Self::Any(sets) => sets.iter().fold(0, |summary, set| summary | set.summary(page)),
        }
    }

    fn word(&self, block: usize) -> u64 {
        match self {
            Self::Members(set) => set.word(block),
            Self::Found(found) => found.word(block),
            Self::Holders(table) => table.word(block),
            Self::NonHolders(table) => !table.word(block),
            Self::Any(sets) => sets.iter().fold(0, |word, set| word | set.word(block)),
        }
    }
}

/// The common cases have fields of their own, and so allocate nothing.
#[derive(Clone)]
pub(super) struct Scope<'w> {
    disabled: Option<&'w BlockTable<u32>>,
    group: Option<&'w SlotSet>,
    others: Option<Box<Others<'w>>>,
}

#[derive(Clone)]
struct Others<'w> {
    first: Set<'w>,
    rest: Vec<Set<'w>>,
}

impl<'w> Others<'w> {
    fn iter(&self) -> impl Iterator<Item = &Set<'w>> {
        std::iter::once(&self.first).chain(&self.rest)
    }
}

impl<'w> Scope<'w> {
    #[inline(always)]
    pub fn new(store: &'w Store) -> Self {
        let disabled = Some(store.columns[DISABLED].column.table()).filter(|table| !table.is_empty());
        Self {
            disabled,
            group: None,
            others: None,
        }
    }

    #[inline(always)]
    pub fn include_disabled(&mut self) {
        self.disabled = None;
    }

    #[inline]
    pub fn narrow(&mut self, set: Set<'w>) {
        match set {
            Set::Members(members) if self.group.is_none() => self.group = Some(members),
            set => match &mut self.others {
                Some(others) => others.rest.push(set),
                None => {
                    self.others = Some(Box::new(Others {
                        first: set,
                        rest: Vec::new(),
                    }))
                }
            },
        }
    }

    #[inline(always)]
    pub fn sets(&self) -> Sets<'_> {
        Sets {
            disabled: self.disabled,
            group: self.group,
            others: self.others.as_deref(),
        }
    }
}

/// A scope, borrowed.
#[derive(Clone, Copy)]
pub(super) struct Sets<'a> {
    disabled: Option<&'a BlockTable<u32>>,
    group: Option<&'a SlotSet>,
    others: Option<&'a Others<'a>>,
}

impl Sets<'_> {
    #[inline]
    pub fn next_page(self, page: usize) -> usize {
        let next = self.group.map_or(page, |group| group.next_page(page));
        self.others
            .into_iter()
            .flat_map(Others::iter)
            .fold(next, |next, set| next.max(set.next_page(page)))
    }

    #[inline]
    pub fn summary(self, page: usize) -> u64 {
        let summary = self.group.map_or(!0, |group| group.summary(page));
        self.others
            .into_iter()
            .flat_map(Others::iter)
            .fold(summary, |summary, set| summary & set.summary(page))
    }

    #[inline(always)]
    pub fn word(self, block: usize) -> u64 {
        #[inline(never)]
        fn common(sets: &Others<'_>, block: usize) -> u64 {
            sets.iter().fold(!0, |word, set| word & set.word(block))
        }
        if self.disabled.is_none() & self.group.is_none() & self.others.is_none() {
            return !0;
        }
        self.disabled.map_or(!0, |disabled| !disabled.word(block))
            & self.group.map_or(!0, |group| group.word(block))
            & self.others.map_or(!0, |sets| common(sets, block))
    }
}

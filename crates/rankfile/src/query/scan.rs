//! The first half of a pass: listing the matches of a page, without a branch that depends on them.
//!
//! The loops that visit the list then hold nothing but a word and a cell. That leaves them their registers, and
//! lets the compiler vectorise them, which it does not reliably do where it can see how a cell was found.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::Fetch;
use super::walk::{Position, Walker};
use crate::base::bits::{BLOCK, bit, ones, runs};

/// The matches of one block. The word is not zero.
#[derive(Clone, Copy)]
pub(super) struct BlockMatches<C> {
    pub block: usize,
    pub word: u64,
    pub cell: C,
}

/// Lists a walk's matches, up to 64 blocks at a time, and marks those blocks as written.
pub(super) struct Scan<'a, 'w, V: Fetch, F: Fetch> {
    walker: &'a Walker<'a, 'w, V, F>,
    position: Position,
    /// The first block that is left out.
    end: usize,
}

/// Room for what a scan lists at once.
pub(super) struct Listing<C>([MaybeUninit<BlockMatches<C>>; BLOCK]);

impl<C> Listing<C> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([const { MaybeUninit::uninit() }; BLOCK])
    }
}

impl<'a, 'w, V: Fetch, F: Fetch> Scan<'a, 'w, V, F> {
    #[inline(always)]
    pub fn new(walker: &'a Walker<'a, 'w, V, F>, position: Position, end: usize) -> Self {
        Self { walker, position, end }
    }

    /// The next blocks that have matches, ascending. There are none only once the walk has ended.
    #[inline(always)]
    pub fn next<'l>(&mut self, listing: &'l mut Listing<V::Cell>) -> &'l [BlockMatches<V::Cell>] {
        if self.walker.has_ended(&self.position) {
            return &[];
        }
        self.list(listing)
    }

    /// Gives each longest run of matches whose values are neighbours in every column: its first cell and its slots.
    #[inline(always)]
    pub fn whole_runs(mut self, mut visit: impl FnMut(V::Cell, Range<usize>)) {
        let mut listing = Listing::new();
        // The run so far, which the next may continue: its first cell, and its slots.
        let mut open: Option<(V::Cell, Range<usize>)> = None;
        while let listed @ [_, ..] = self.next(&mut listing) {
            for &BlockMatches { block, word, cell } in listed {
                for run in runs(word) {
                    let cell = V::skip(cell, run.start);
                    let slots = block * BLOCK + run.start..block * BLOCK + run.end;
                    if let Some((first, so_far)) = &mut open
                        && so_far.end == slots.start
                        && V::adjoins(V::skip(*first, so_far.len()), cell)
                    {
                        so_far.end = slots.end;
                    } else if let Some((first, ended)) = open.replace((cell, slots)) {
                        visit(first, ended);
                    }
                }
            }
        }
        if let Some((first, last)) = open {
            visit(first, last);
        }
    }

    #[inline(never)]
    fn list<'l>(&mut self, listing: &'l mut Listing<V::Cell>) -> &'l [BlockMatches<V::Cell>] {
        let mut len = 0;
        while len == 0
            && let Some((page, blocks)) = self.walker.next_page(&mut self.position)
            && page * BLOCK < self.end
        {
            let past_end = u64::MAX.unbounded_shl((self.end - page * BLOCK).min(BLOCK) as u32);
            len = self.list_page(page, blocks & !past_end, listing);
        }
        if len == 0 && self.walker.follows_a_list() {
            len = self.list_one_by_one(listing);
        }
        // SAFETY: both ways of listing have written as many entries as they count.
        unsafe { listing.0[..len].assume_init_ref() }
    }

    #[inline(always)]
    fn list_page(&self, page: usize, blocks: u64, listing: &mut Listing<V::Cell>) -> usize {
        let walker = *self.walker;
        let (mut len, mut matched) = (0, blocks);
        for block in ones(page, blocks) {
            let (word, cell) = walker.matches(block);
            // An entry with no match is overwritten by the next.
            listing.0[len % BLOCK].write(BlockMatches { block, word, cell });
            len += usize::from(word != 0);
            matched ^= if word == 0 { bit(block) } else { 0 };
        }
        V::mark_page_written(&walker.view, page, matched);
        len
    }

    #[inline(never)]
    fn list_one_by_one(&mut self, listing: &mut Listing<V::Cell>) -> usize {
        let mut len = 0;
        while len < BLOCK
            && let Some((block, word, cell)) = self.walker.next_block(&mut self.position)
            && block < self.end
        {
            V::mark_written(&self.walker.view, block);
            listing.0[len].write(BlockMatches { block, word, cell });
            len += 1;
        }
        len
    }
}

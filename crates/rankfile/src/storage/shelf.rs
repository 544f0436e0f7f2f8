//! Blocks as snapshots hold them: a tree of counted pointers, so that snapshots share each block, each page of 64
//! blocks and each whole shelf that is the same in them. Whatever is shared is never written to.

use std::sync::Arc;

use smallvec::SmallVec;

use super::buffer::prefetch;
use super::spares::{Spares, is_same, is_unshared};
use crate::base::Version;
use crate::base::bits::{BLOCK, Journal, ones};

type Page<B> = [Option<Arc<B>>; BLOCK];
type Root<B> = Vec<Option<Arc<Page<B>>>>;

pub(crate) struct Shelf<B: ?Sized>(Option<Arc<Root<B>>>);

/// The live data of which a shelf holds copies.
pub(crate) trait Original<B: ?Sized> {
    /// Whether a spare copy of one block would allocate to hold another, so that each needs spares of its own.
    const BLOCKS_ARE_UNLIKE: bool = false;

    fn journal(&self) -> &Journal;
    /// The blocks that exist, ascending.
    fn blocks(&self) -> impl Iterator<Item = usize>;
    fn has(&self, block: usize) -> bool;
    /// Room for a copy.
    fn blank(&self) -> Arc<B>;
    fn copy(&self, block: usize, to: &mut B);
}

/// A later copy of the same data, which equalled it at `version`.
pub(crate) struct Newer<'a, T> {
    pub image: &'a T,
    pub version: Version,
}

impl<T> Clone for Newer<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Newer<'_, T> {}

impl<'a, T> Newer<'a, T> {
    pub fn map<U>(self, part: impl FnOnce(&'a T) -> &'a U) -> Newer<'a, U> {
        Newer {
            image: part(self.image),
            version: self.version,
        }
    }
}

/// Spare roots and pages are empty.
pub(crate) struct ShelfSpares<B: ?Sized> {
    roots: Vec<Arc<Root<B>>>,
    pages: Vec<Arc<Page<B>>>,
    blocks: BlockSpares<B>,
}

struct BlockSpares<B: ?Sized> {
    /// Without it, the first list serves all blocks.
    by_block: bool,
    lists: Vec<Spares<B>>,
}

impl<B: ?Sized> BlockSpares<B> {
    #[inline]
    fn of(&mut self, block: usize) -> &mut Spares<B> {
        let list = if self.by_block { block } else { 0 };
        if self.lists.len() <= list {
            self.lists.resize_with(list + 1, Spares::default);
        }
        &mut self.lists[list]
    }
}

impl<B: ?Sized> Shelf<B> {
    pub const EMPTY: Self = Self(None);

    fn root(&self) -> &[Option<Arc<Page<B>>>] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    pub fn pages(&self) -> usize {
        self.root().len()
    }

    #[inline]
    fn page(&self, page: usize) -> Option<&Arc<Page<B>>> {
        self.root().get(page)?.as_ref()
    }

    #[inline]
    pub fn get(&self, block: usize) -> Option<&B> {
        self.page(block / BLOCK)?[block % BLOCK].as_deref()
    }

    /// The blocks that it holds, ascending.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, &B)> {
        let pages = (0..self.pages()).filter(|&page| self.page(page).is_some());
        let blocks = pages.flat_map(|page| ones(page, !0));
        blocks.filter_map(|block| Some((block, self.get(block)?)))
    }

    /// Adds a block to a shelf that is being built.
    pub fn put(&mut self, block: usize, value: Arc<B>) {
        let mut spares = ShelfSpares::default();
        let root = spares.own_root(&mut self.0, block / BLOCK + 1);
        spares.own_page(&mut root[block / BLOCK])[block % BLOCK] = Some(value);
    }

    pub fn copy_of(original: &impl Original<B>) -> Self {
        let mut shelf = Self::EMPTY;
        for block in original.blocks() {
            let mut copy = original.blank();
            original.copy(block, Arc::get_mut(&mut copy).expect("a blank is new"));
            shelf.put(block, copy);
        }
        shelf
    }

    /// Makes the shelf equal to the original again, as it was at `since`. It shares with `newer` what has not changed
    /// since that, and copies the rest.
    pub fn update<O: Original<B>>(
        &mut self,
        original: &O,
        since: Option<Version>,
        newer: Option<Newer<'_, Self>>,
        spares: &mut ShelfSpares<B>,
    ) {
        let journal = original.journal();
        spares.blocks.by_block = O::BLOCKS_ARE_UNLIKE;
        let Some(since) = since else {
            return *self = Self::copy_of(original);
        };
        if let Some(newer) = newer.filter(|newer| journal.latest() <= newer.version) {
            return spares.share_root(&mut self.0, newer.image.0.as_ref());
        }
        if journal.latest() <= since {
            return;
        }
        let root = spares.own_root(&mut self.0, journal.pages());
        for (page, place) in root.iter_mut().enumerate() {
            let to_copy = journal.changed_in_page(newer.map_or(since, |newer| newer.version), page);
            let newer_page = newer.map(|newer| newer.image.page(page));
            if to_copy == 0 {
                if let Some(newer_page) = newer_page {
                    spares.share_page(page, place, newer_page);
                }
                continue;
            }
            let blocks = spares.own_page(place);
            if let Some(newer_page) = newer_page {
                for index in ones(0, !to_copy) {
                    let block = newer_page.and_then(|blocks| blocks[index].as_ref());
                    if !is_same(&blocks[index], block) {
                        spares.blocks.of(page * BLOCK + index).share(&mut blocks[index], block);
                    }
                }
            }
            copy_blocks(original, page, to_copy, blocks, &mut spares.blocks);
        }
    }
}

/// Copies some blocks of a page. It claims them all first, since a claim waits for every store before it.
fn copy_blocks<B: ?Sized>(
    original: &impl Original<B>,
    page: usize,
    mask: u64,
    blocks: &mut Page<B>,
    spares: &mut BlockSpares<B>,
) {
    for block in ones(0, mask).filter_map(|index| blocks[index].as_ref()) {
        // The counts lie just before the value.
        prefetch(
            Arc::as_ptr(block)
                .cast::<u8>()
                .cast_mut()
                .wrapping_sub(2 * size_of::<usize>()),
        );
    }
    let mut claimed = SmallVec::<[(usize, &mut B); BLOCK]>::new();
    let (mut places, mut next) = (blocks.iter_mut(), page * BLOCK);
    for block in ones(page, mask) {
        let place = places.nth(block - next).expect("the blocks ascend within the page");
        next = block + 1;
        if original.has(block) {
            claimed.push((block, spares.of(block).own(place, || original.blank())));
        } else {
            spares.of(block).share(place, None);
        }
    }
    for (block, copy) in &mut claimed {
        original.copy(*block, copy);
    }
}

impl<B: ?Sized> ShelfSpares<B> {
    /// Gives `place` a root of its own, with the same content and at least so many pages.
    fn own_root<'p>(&mut self, place: &'p mut Option<Arc<Root<B>>>, pages: usize) -> &'p mut Root<B> {
        let root = own(place, &mut self.roots, Vec::new);
        if root.len() < pages {
            root.resize(pages, None);
        }
        root
    }

    /// Gives `place` a page of its own, with the same content.
    fn own_page<'p>(&mut self, place: &'p mut Option<Arc<Page<B>>>) -> &'p mut Page<B> {
        own(place, &mut self.pages, || [const { None }; BLOCK])
    }

    fn share_root(&mut self, place: &mut Option<Arc<Root<B>>>, root: Option<&Arc<Root<B>>>) {
        if !is_same(place, root)
            && let Some(mut old) = std::mem::replace(place, root.cloned())
            && let Some(pages) = Arc::get_mut(&mut old)
        {
            for (number, mut page) in pages.drain(..).enumerate() {
                self.share_page(number, &mut page, None);
            }
            self.roots.push(old);
        }
    }

    #[inline]
    fn share_page(&mut self, number: usize, place: &mut Option<Arc<Page<B>>>, page: Option<&Arc<Page<B>>>) {
        if !is_same(place, page)
            && let Some(mut old) = std::mem::replace(place, page.cloned())
            && let Some(blocks) = Arc::get_mut(&mut old)
        {
            for (block, place) in (number * BLOCK..).zip(blocks) {
                self.blocks.of(block).share(place, None);
            }
            self.pages.push(old);
        }
    }
}

/// As `Arc::make_mut`, but into an empty spare if there is one.
fn own<'p, T: Clone>(place: &'p mut Option<Arc<T>>, spares: &mut Vec<Arc<T>>, empty: impl FnOnce() -> T) -> &'p mut T {
    let shared = place.take_if(|value| !is_unshared(value));
    let own = place.get_or_insert_with(|| spares.pop().unwrap_or_else(|| Arc::new(empty())));
    let own = Arc::get_mut(own).expect("the value is unshared");
    if let Some(shared) = shared {
        own.clone_from(&shared);
    }
    own
}

impl<B: ?Sized> Clone for Shelf<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<B: ?Sized> Default for Shelf<B> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<B: ?Sized> Default for ShelfSpares<B> {
    fn default() -> Self {
        Self {
            roots: Vec::new(),
            pages: Vec::new(),
            blocks: BlockSpares {
                by_block: false,
                lists: Vec::new(),
            },
        }
    }
}

//! An array whose copies share the pages that neither has written to.

mod loan;
mod runs;
mod shared;

use std::fmt;
use std::ops::{Index, IndexMut};

pub(crate) use loan::Loan;
pub(crate) use runs::runs_in;
use shared::Shared;

// Checksums and saves depend on both numbers, so they are fixed, and the same for every type of item.
/// The items in a page.
const PAGE: usize = 1024;
/// The pages in a chapter. Chapters keep short the lists of pages that a write must copy.
const CHAPTER: usize = 64;

/// An array for large state that changes in few places at a time, such as a tile map.
///
/// Use it as a field of a resource or a component, where a `Vec` would be copied by every snapshot and hashed by every
/// checksum. Its items lie in pages of 1,024. A clone shares them all, and the first write to a shared page copies
/// that page. Each page remembers its hash. So a write costs one page, and what never changes is hashed once.
///
/// ```
/// # use rankfile::{Paged, prelude::*};
/// # use serde::{Deserialize, Serialize};
/// #[derive(Resource, Clone, Serialize, Deserialize)]
/// struct Map { tiles: Paged<u16> }
///
/// let mut world = World::new();
/// world.insert_resource(Map { tiles: Paged::repeat(0, 1024 * 1024) });
/// let before = world.snapshot();
///
/// world.resource_mut::<Map>()?.tiles[5000] = 7;
/// world.restore(&before)?;
/// assert_eq!(world.resource::<Map>()?.tiles[5000], 0);
/// # Ok::<(), rankfile::Error>(())
/// ```
///
/// Its length is fixed: collect a new one to change it. A save holds runs of equal items once, and a saved `Vec` loads
/// as a `Paged`.
pub struct Paged<T> {
    len: usize,
    /// Every page and every chapter is full, but for the last.
    chapters: Shared<Shared<Shared<T>>>,
}

impl<T> Paged<T> {
    /// The number of items.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// An item, or `None` past the end.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        let page = index / PAGE;
        let chapter = self.chapters.items().get(page / CHAPTER)?;
        chapter.items().get(page % CHAPTER)?.items().get(index % PAGE)
    }

    /// The items, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.chapters
            .items()
            .iter()
            .flat_map(Shared::items)
            .flat_map(Shared::items)
    }

    fn of_pages(pages: impl Iterator<Item = Shared<T>>) -> Self {
        let mut len = 0;
        let chapters = Shared::chunks(pages.inspect(|page| len += page.items().len()), CHAPTER).collect();
        Self { len, chapters }
    }
}

impl<T: Clone> Paged<T> {
    /// An array of `len` clones of `item`. Its pages share their memory until they are written to.
    pub fn repeat(item: T, len: usize) -> Self {
        let page = |len| Shared::from_iter(std::iter::repeat_n(&item, len).cloned());
        let last = (!len.is_multiple_of(PAGE)).then(|| page(len % PAGE));
        Self::of_pages(std::iter::repeat_n(page(PAGE.min(len)), len / PAGE).chain(last))
    }

    /// An item for writing, or `None` past the end. Its page counts as changed.
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        if index >= self.len {
            return None;
        }
        let page = index / PAGE;
        let chapter = &mut self.chapters.items_mut()[page / CHAPTER];
        Some(&mut chapter.items_mut()[page % CHAPTER].items_mut()[index % PAGE])
    }

    /// The items for writing, in order. Each page that it reaches counts as changed.
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> {
        let pages = self.chapters.items_mut().iter_mut().flat_map(Shared::items_mut);
        pages.flat_map(Shared::items_mut)
    }
}

#[cold]
#[track_caller]
fn past_the_end(index: usize, len: usize) -> ! {
    panic!("the index {index} lies past the end of a `Paged` of {len} items")
}

impl<T> Index<usize> for Paged<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        match self.get(index) {
            Some(item) => item,
            None => past_the_end(index, self.len),
        }
    }
}

impl<T: Clone> IndexMut<usize> for Paged<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        let len = self.len;
        match self.get_mut(index) {
            Some(item) => item,
            None => past_the_end(index, len),
        }
    }
}

impl<T> FromIterator<T> for Paged<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::of_pages(Shared::chunks(items.into_iter(), PAGE))
    }
}

impl<T> From<Vec<T>> for Paged<T> {
    fn from(items: Vec<T>) -> Self {
        Self::from_iter(items)
    }
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self::from_iter([])
    }
}

impl<T> Clone for Paged<T> {
    fn clone(&self) -> Self {
        Self {
            len: self.len,
            chapters: self.chapters.clone(),
        }
    }
}

impl<T: PartialEq> PartialEq for Paged<T> {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && self.iter().eq(other.iter())
    }
}

impl<T: Eq> Eq for Paged<T> {}

impl<T: fmt::Debug> fmt::Debug for Paged<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

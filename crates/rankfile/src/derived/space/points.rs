//! The points of one column, in a few grids. Each point that is somewhere has just one live entry.
//!
//! When most blocks have changed, all go into one new grid. Otherwise a point that has moved is struck out, and goes
//! into a small grid, which swallows those before it that are not much larger. So a write between every two searches
//! costs logarithmic time.

use std::array::from_fn;

use super::grid::{CROWD, Entry, Grid};
use super::hits::Hits;
use super::metric::{Bounds, Probe, Size, direct_distance_squared, reach, subsets};
use super::nearest::Nearest;
use super::{PointReader, resized};
use crate::base::bits::{BLOCK, bit, ones};
use crate::storage::Column;

/// Each grid is built at least this many times smaller than the one before it.
const GROWTH: usize = 8;
/// So few changed blocks are never worth a new grid of everything.
const FEW_BLOCKS: usize = 2;

/// Where a slot's entry lies. The point is repeated, so that a block is compared without visiting the grids.
#[derive(Clone, Copy)]
struct Home<const D: usize> {
    point: [f64; D],
    grid: u32,
    position: u32,
}

type BlockHomes<const D: usize> = Box<[Option<Home<D>>; BLOCK]>;

pub(crate) struct Points<const D: usize> {
    pub size: Size<D>,
    /// Largest first. None is empty.
    grids: Vec<Grid<D>>,
    /// How many entries have been struck out.
    struck: usize,
    /// By block. Empty until a change to some blocks needs it.
    homes: Vec<Option<BlockHomes<D>>>,
    /// How many blocks the column had when all was last built.
    blocks: usize,
    /// The entries that wait for a grid.
    unsorted: Vec<Entry<D>>,
}

/// Keeping up with the column.
impl<const D: usize> Points<D> {
    pub fn new(size: Size<D>, column: &Column, reader: &PointReader) -> Self {
        let mut points = Self {
            size,
            grids: Vec::new(),
            struck: 0,
            homes: Vec::new(),
            blocks: 0,
            unsorted: Vec::new(),
        };
        points.rebuild(column, reader);
        points
    }

    /// Visits the points of a block that are somewhere, wrapped.
    #[inline]
    fn read(size: Size<D>, column: &Column, reader: &PointReader, block: usize, mut visit: impl FnMut(Entry<D>)) {
        let (word, mut points) = (column.table().word(block), [[0.0; 3]; BLOCK]);
        (reader.read)(column, block, word, &mut points);
        for slot in ones(block, word) {
            if let Some(point) = size.place(from_fn(|axis| points[slot % BLOCK][axis])) {
                let slot = slot as u32;
                visit(Entry { point, slot });
            }
        }
    }

    fn rebuild(&mut self, column: &Column, reader: &PointReader) {
        self.blocks = 0;
        for (block, _) in column.table().entries() {
            Self::read(self.size, column, reader, block, |entry| self.unsorted.push(entry));
            self.blocks += 1;
        }
        self.struck = 0;
        self.homes.clear();
        self.grids.truncate(1);
        let spare = self.grids.pop();
        self.add_grid(spare);
    }

    /// Sorts the entries that wait into a last grid, in the memory of `spare`.
    fn add_grid(&mut self, spare: Option<Grid<D>>) {
        if !self.unsorted.is_empty() {
            let mut grid = spare.unwrap_or_default();
            grid.build(&mut self.unsorted);
            self.grids.push(grid);
        }
    }

    /// Takes in what has changed in some blocks.
    pub fn update(&mut self, column: &Column, reader: &PointReader, changed: &[usize]) {
        if changed.len() > FEW_BLOCKS.max(self.blocks / 2) {
            return self.rebuild(column, reader);
        }
        if self.homes.is_empty() {
            self.find_homes(0);
        }
        for &block in changed {
            self.compare(column, reader, block);
        }
        let entries: usize = self.grids.iter().map(|grid| grid.entries.len()).sum();
        if self.struck * 2 > entries {
            self.unsorted.clear();
            return self.rebuild(column, reader);
        }
        if self.unsorted.is_empty() {
            return;
        }
        let mut spare = None;
        while let Some(last) = self
            .grids
            .pop_if(|last| last.entries.len() < CROWD.max(self.unsorted.len() * GROWTH))
        {
            let waiting = self.unsorted.len();
            self.unsorted.extend(last.entries.iter().filter(|it| it.is_live()));
            self.struck -= last.entries.len() - (self.unsorted.len() - waiting);
            spare = Some(last);
        }
        self.add_grid(spare);
        self.find_homes(self.grids.len() - 1);
    }

    /// Strikes out the entries of a block that are out of date, and has their successors wait.
    fn compare(&mut self, column: &Column, reader: &PointReader, block: usize) {
        let mut homes = self.homes.get_mut(block).and_then(Option::as_mut);
        let mut unchanged = 0;
        Self::read(self.size, column, reader, block, |entry| {
            let slot = entry.slot as usize;
            let home = homes.as_ref().and_then(|homes| homes[slot % BLOCK].as_ref());
            if home.is_some_and(|home| home.point == entry.point) {
                unchanged |= bit(slot);
            } else {
                self.unsorted.push(entry);
            }
        });
        for offset in ones(0, !unchanged) {
            if let Some(home) = homes.as_mut().and_then(|homes| homes[offset].take()) {
                self.grids[home.grid as usize].entries[home.position as usize].point = [f64::NAN; D];
                self.struck += 1;
            }
        }
    }

    /// Notes where the entries lie, in the grids from `first` on. Those have none that is struck out.
    fn find_homes(&mut self, first: usize) {
        for (number, grid) in self.grids.iter().enumerate().skip(first) {
            for (position, entry) in grid.entries.iter().enumerate() {
                let slot = entry.slot as usize;
                if self.homes.len() <= slot / BLOCK {
                    self.homes.resize_with(slot / BLOCK + 1, || None);
                }
                let homes = self.homes[slot / BLOCK].get_or_insert_with(|| Box::new([None; BLOCK]));
                homes[slot % BLOCK] = Some(Home {
                    point: entry.point,
                    grid: number as u32,
                    position: position as u32,
                });
            }
        }
    }

    /// Panics unless the live entries are the column's points, in all blocks but the `changed` ones, which ascend.
    pub fn check(&self, column: &Column, reader: &PointReader, changed: &[usize]) {
        let (mut listed, mut expected) = (Vec::new(), Vec::new());
        let entries = || self.grids.iter().flat_map(|grid| &grid.entries);
        listed.extend(entries().filter(|it| it.is_live()).map(|it| (it.slot, it.point)));
        assert_eq!(
            entries().count() - listed.len(),
            self.struck,
            "a spatial index miscounts"
        );
        listed.sort_unstable_by_key(|&(slot, _)| slot);
        for (block, _) in column.table().entries() {
            Self::read(self.size, column, reader, block, |it| {
                expected.push((it.slot, it.point))
            });
        }
        for points in [&mut listed, &mut expected] {
            points.retain(|&(slot, _)| changed.binary_search(&(slot as usize / BLOCK)).is_err());
        }
        assert!(listed == expected, "a spatial index has missed a change");
    }
}

/// Searching.
impl<const D: usize> Points<D> {
    #[inline(always)]
    fn gather(&self, bounds: &Bounds<D>, hits: &mut Hits, passes: impl Fn(&[f64; D]) -> bool + Copy) {
        for grid in &self.grids {
            grid.scan(grid.root(), bounds, hits, passes);
        }
    }

    pub fn within(&self, centre: [f64; D], radius: f64, hits: &mut Hits) {
        let Some(centre) = self.size.place(centre).filter(|_| radius >= 0.0) else {
            return;
        };
        let limit = radius * radius;
        let reach = reach(limit, 0.0);
        let axes = Probe::axes_in_reach(self.size, centre, reach);
        if axes == 0 {
            let bounds = Probe::new(self.size, centre, 0).bounds([reach; D]);
            return self.gather(&bounds, hits, |point| direct_distance_squared(&centre, point) <= limit);
        }
        for crossed in subsets(axes) {
            let probe = Probe::new(self.size, centre, crossed);
            self.gather(&probe.bounds([reach; D]), hits, |point| {
                probe.distance_squared(point) <= limit
            });
        }
    }

    pub fn in_box(&self, min: [f64; D], max: [f64; D], hits: &mut Hits, keep: impl Fn([f64; 3]) -> bool) {
        self.size.for_each_piece(Bounds { min, max }, |piece| {
            self.gather(&piece, hits, |point| piece.contains(point) && keep(resized(point)));
        });
    }

    pub fn nearest(&self, centre: [f64; D], nearest: &mut Nearest<'_>) {
        let Some(centre) = self.size.place(centre) else {
            return;
        };
        let search = |nearest: &mut Nearest<'_>, crossed| {
            let probe = Probe::new(self.size, centre, crossed);
            for grid in &self.grids {
                nearest.search(grid, grid.root(), &probe);
            }
        };
        search(nearest, 0);
        if !self.size.is_plane() {
            let axes = Probe::axes_in_reach(self.size, centre, reach(nearest.limit, 0.0));
            for crossed in subsets(axes).skip(1) {
                search(nearest, crossed);
            }
        }
    }
}

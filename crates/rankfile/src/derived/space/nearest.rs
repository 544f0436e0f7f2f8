//! The search for the nearest points. It widens a box of cells around the centre, until no cell outside could hold a
//! better point than those found.

use std::array::from_fn;

use smallvec::SmallVec;

use super::grid::{Cells, Entry, Grid, Node, Piece};
use super::metric::{Probe, direct_distance_squared, lies_within, reach};

/// A squared distance above a slot, so that both are compared at once. The bits of floats that are not negative
/// ascend with them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(u128);

impl Candidate {
    #[inline]
    fn new(distance_squared: f64, slot: u32) -> Self {
        Self(u128::from(distance_squared.to_bits()) << 64 | u128::from(slot))
    }

    #[inline]
    fn distance_squared(self) -> f64 {
        f64::from_bits((self.0 >> 64) as u64)
    }
}

/// The best points so far, among those that a filter accepts.
pub(crate) struct Nearest<'a> {
    wanted: usize,
    /// No point is wanted whose squared distance is greater.
    pub(super) limit: f64,
    /// Once there are as many as wanted, a heap with the worst on top.
    best: SmallVec<[Candidate; 8]>,
    accepts: Option<&'a dyn Fn(usize) -> bool>,
}

/// Keeping the best.
impl<'a> Nearest<'a> {
    #[inline]
    pub fn new(wanted: usize, radius: f64, accepts: Option<&'a dyn Fn(usize) -> bool>) -> Self {
        let wants_any = wanted > 0 && radius >= 0.0;
        Self {
            wanted,
            limit: if wants_any { radius * radius } else { -1.0 },
            best: SmallVec::new(),
            accepts,
        }
    }

    /// The slots, nearest first.
    #[inline]
    pub fn slots(&mut self) -> impl Iterator<Item = usize> {
        self.best.sort_unstable_by(|a, b| b.cmp(a));
        self.best.iter().rev().map(|candidate| candidate.0 as u32 as usize)
    }

    /// Considers a point within the limit. Returns false if enough better ones are known.
    #[inline(always)]
    fn offer(&mut self, candidate: Candidate) -> bool {
        let is_full = self.best.len() == self.wanted;
        if is_full && self.best[0] < candidate {
            return false;
        }
        if self
            .accepts
            .is_some_and(|accepts| !accepts(candidate.0 as u32 as usize))
        {
            return true;
        }
        if is_full {
            sink(&mut self.best, 0, candidate);
        } else {
            self.best.push(candidate);
            if self.best.len() < self.wanted {
                return true;
            }
            for position in (0..self.wanted / 2).rev() {
                let candidate = self.best[position];
                sink(&mut self.best, position, candidate);
            }
        }
        self.limit = self.best[0].distance_squared();
        true
    }
}

/// Puts a candidate in the place of another in a heap. `BinaryHeap` would allocate for each search.
#[inline(always)]
fn sink(heap: &mut [Candidate], mut position: usize, candidate: Candidate) {
    while 2 * position + 1 < heap.len() {
        let left = 2 * position + 1;
        let worse = left + usize::from(heap.get(left + 1).is_some_and(|right| *right > heap[left]));
        if heap[worse] < candidate {
            break;
        }
        heap[position] = heap[worse];
        position = worse;
    }
    heap[position] = candidate;
}

/// Searching.
impl Nearest<'_> {
    pub(super) fn search<const D: usize>(&mut self, grid: &Grid<D>, node: &Node<D>, probe: &Probe<D>) {
        let gaps = probe.gaps(&node.bounds);
        if gaps.iter().sum::<f64>() > self.limit {
            return;
        }
        if node.is_one_point() {
            return self.search_one_point(grid, node, probe);
        }
        let home = node.cell(&probe.image);
        let mut seen = Cells {
            first: home,
            last: home,
        };
        if let Some(crowd) = grid.crowd_in(node, home) {
            self.search(grid, crowd, probe);
        } else {
            // Most searches end with the cells that are this near.
            let near = node.spacing;
            seen = node.cells(&probe.bounds([near; D]));
            self.search_cells(grid, node, probe, seen);
            if lies_within(self.limit, near) {
                return;
            }
        }
        self.widen(grid, node, probe, seen);
    }

    /// Searches the cells that could matter, beyond those that have been `seen`.
    fn widen<const D: usize>(&mut self, grid: &Grid<D>, node: &Node<D>, probe: &Probe<D>, mut seen: Cells<D>) {
        let gaps = probe.gaps(&node.bounds);
        let spent: [f64; D] = from_fn(|axis| (0..D).filter(|&other| other != axis).map(|other| gaps[other]).sum());
        loop {
            let needed = node.cells(&probe.bounds(spent.map(|spent| reach(self.limit, spent))));
            // What is needed only shrinks, so the cells outside it can be forgotten.
            seen.first = from_fn(|axis| seen.first[axis].max(needed.first[axis]));
            seen.last = from_fn(|axis| seen.last[axis].min(needed.last[axis]));
            for axis in 0..D {
                // Steps grow, so that empty space is soon crossed.
                let step = (seen.last[axis] - seen.first[axis]) / 4 + if axis == 0 { 3 } else { 1 };
                if seen.first[axis] > needed.first[axis] {
                    let mut side = seen;
                    side.last[axis] = seen.first[axis] - 1;
                    side.first[axis] = seen.first[axis].saturating_sub(step).max(needed.first[axis]);
                    seen.first[axis] = side.first[axis];
                    self.search_side(grid, node, probe, side);
                }
                if seen.last[axis] < needed.last[axis] {
                    let mut side = seen;
                    side.first[axis] = seen.last[axis] + 1;
                    side.last[axis] = (seen.last[axis] + step).min(needed.last[axis]);
                    seen.last[axis] = side.last[axis];
                    self.search_side(grid, node, probe, side);
                }
            }
            if seen.first == needed.first && seen.last == needed.last {
                return;
            }
        }
    }

    #[inline(never)]
    fn search_side<const D: usize>(&mut self, grid: &Grid<D>, node: &Node<D>, probe: &Probe<D>, side: Cells<D>) {
        self.search_cells(grid, node, probe, side);
    }

    #[inline(always)]
    fn search_cells<const D: usize>(&mut self, grid: &Grid<D>, node: &Node<D>, probe: &Probe<D>, cells: Cells<D>) {
        grid.for_each_piece(
            node,
            cells,
            #[inline(always)]
            |piece| match piece {
                Piece::Crowd(child) => self.search(grid, child, probe),
                Piece::Entries(entries) if probe.is_on_plane => {
                    self.offer_all(entries, |point| direct_distance_squared(&probe.image, point));
                }
                Piece::Entries(entries) => self.offer_all(entries, |point| probe.distance_squared(point)),
            },
        );
    }

    #[inline(always)]
    fn offer_all<const D: usize>(&mut self, entries: &[Entry<D>], distance_squared: impl Fn(&[f64; D]) -> f64) {
        for entry in entries {
            let distance_squared = distance_squared(&entry.point);
            if distance_squared <= self.limit {
                self.offer(Candidate::new(distance_squared, entry.slot));
            }
        }
    }

    /// The entries ascend by slot, so after one that is not good enough, none is.
    #[inline(never)]
    fn search_one_point<const D: usize>(&mut self, grid: &Grid<D>, node: &Node<D>, probe: &Probe<D>) {
        let distance_squared = probe.distance_squared(&node.bounds.min);
        if distance_squared <= self.limit {
            for entry in &grid.entries[node.span.clone()] {
                if entry.is_live() && !self.offer(Candidate::new(distance_squared, entry.slot)) {
                    break;
                }
            }
        }
    }
}

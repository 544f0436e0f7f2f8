//! The search for the nearest points. It widens a box of cells around the centre, until no cell outside could hold a
//! better point than those found.

use std::array::from_fn;
use std::collections::BinaryHeap;

use super::grid::{Cells, Grid, Node, Piece};
use super::metric::{Probe, reach};

/// Ordered by distance, then slot. The bits of floats that are not negative ascend with them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    distance_bits: u64,
    slot: u32,
}

/// The best points so far, among those that a filter accepts.
pub(crate) struct Nearest<'a> {
    wanted: usize,
    /// No point is wanted whose squared distance is greater.
    pub(super) limit: f64,
    best: BinaryHeap<Candidate>,
    accepts: &'a dyn Fn(usize) -> bool,
}

impl<'a> Nearest<'a> {
    pub fn new(wanted: usize, radius: f64, accepts: &'a dyn Fn(usize) -> bool) -> Self {
        let wants_any = wanted > 0 && radius >= 0.0;
        Self {
            wanted,
            limit: if wants_any { radius * radius } else { -1.0 },
            best: BinaryHeap::new(),
            accepts,
        }
    }

    /// The slots, nearest first.
    pub fn into_slots(self) -> impl Iterator<Item = usize> {
        self.best.into_sorted_vec().into_iter().map(|it| it.slot as usize)
    }

    /// Considers a point within the limit. Returns false if enough better ones are known.
    fn offer(&mut self, distance_squared: f64, slot: u32) -> bool {
        let candidate = Candidate {
            distance_bits: distance_squared.to_bits(),
            slot,
        };
        let is_full = self.best.len() == self.wanted;
        if is_full && self.best.peek().is_some_and(|worst| *worst < candidate) {
            return false;
        }
        if !(self.accepts)(slot as usize) {
            return true;
        }
        if !is_full {
            self.best.push(candidate);
        } else if let Some(mut worst) = self.best.peek_mut() {
            *worst = candidate;
        }
        if self.best.len() == self.wanted
            && let Some(worst) = self.best.peek()
        {
            self.limit = f64::from_bits(worst.distance_bits);
        }
        true
    }

    pub(super) fn search<const D: usize>(&mut self, grid: &Grid<D>, node: &Node<D>, probe: &Probe<D>) {
        let gaps = probe.gaps(&node.bounds);
        if gaps.iter().sum::<f64>() > self.limit {
            return;
        }
        if node.is_one_point() {
            return self.search_one_point(grid, node, probe);
        }
        let spent: [f64; D] = from_fn(|axis| (0..D).filter(|&other| other != axis).map(|other| gaps[other]).sum());
        let home = node.cell(&probe.image);
        let mut seen = Cells {
            first: home,
            last: home,
        };
        self.search_cells(grid, node, probe, seen);
        loop {
            let needed = node.cells(&probe.bounds(spent.map(|spent| reach(self.limit, spent))));
            // What is needed only shrinks, so the cells outside it can be forgotten.
            seen.first = from_fn(|axis| seen.first[axis].max(needed.first[axis]));
            seen.last = from_fn(|axis| seen.last[axis].min(needed.last[axis]));
            if seen.first == needed.first && seen.last == needed.last {
                return;
            }
            for axis in 0..D {
                // Steps grow, so that empty space is soon crossed.
                let step = 2 + (seen.last[axis] - seen.first[axis]) / 4;
                let step = if axis == 0 { step } else { step - 1 };
                if seen.first[axis] > needed.first[axis] {
                    let mut side = seen;
                    side.last[axis] = seen.first[axis] - 1;
                    side.first[axis] = seen.first[axis].saturating_sub(step).max(needed.first[axis]);
                    seen.first[axis] = side.first[axis];
                    self.search_cells(grid, node, probe, side);
                }
                if seen.last[axis] < needed.last[axis] {
                    let mut side = seen;
                    side.first[axis] = seen.last[axis] + 1;
                    side.last[axis] = (seen.last[axis] + step).min(needed.last[axis]);
                    seen.last[axis] = side.last[axis];
                    self.search_cells(grid, node, probe, side);
                }
            }
        }
    }

    fn search_cells<const D: usize>(&mut self, grid: &Grid<D>, node: &Node<D>, probe: &Probe<D>, cells: Cells<D>) {
        grid.for_each_piece(node, cells, |piece| match piece {
            Piece::Crowd(child) => self.search(grid, child, probe),
            Piece::Entries(entries) => {
                for entry in entries {
                    let distance_squared = probe.distance_squared(&entry.point);
                    if distance_squared <= self.limit {
                        self.offer(distance_squared, entry.slot);
                    }
                }
            }
        });
    }

    /// The entries ascend by slot, so after one that is not good enough, none is.
    fn search_one_point<const D: usize>(&mut self, grid: &Grid<D>, node: &Node<D>, probe: &Probe<D>) {
        let distance_squared = probe.distance_squared(&node.bounds.min);
        if distance_squared <= self.limit {
            for entry in &grid.entries[node.span.clone()] {
                if entry.is_live() && !self.offer(distance_squared, entry.slot) {
                    break;
                }
            }
        }
    }
}

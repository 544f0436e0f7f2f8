//! The battlefield, and the grid that says who is near. A search looks at a bounded number of
//! units however they crowd, so a tick's cost is linear in the armies.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use crate::units::{Position, Side};

/// The most units that a battle can have.
pub const MAX_UNITS: u32 = 4_000_000;

/// How far the field reaches on each side of the front, in paces.
const DEPTH: f32 = 16.0;
/// Units of both armies for each pace of the front.
const DENSITY: f32 = 24.0;
/// The side of a cell, in paces. A unit sees its own cell and the eight around it.
const CELL_SIZE: f32 = 4.0;
const COLUMNS: usize = (2.0 * DEPTH / CELL_SIZE) as usize;
/// The most units that a search looks at in one cell.
const SEEN_PER_CELL: usize = 4;

#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct Field {
    pub units: u32,
}

impl Field {
    /// The length of the front.
    pub fn length(&self) -> f32 {
        self.units.min(MAX_UNITS) as f32 / DENSITY
    }

    /// The `x` of an army's rear. Armies too small to fill the field start closer.
    pub fn rear(&self, side: Side) -> f32 {
        let depth = (self.units as f32).min(DEPTH);
        if side == Side::Red { -depth } else { depth }
    }
}

/// The units, sorted by side and cell.
///
/// [`survey`] rebuilds it before anything reads it, so nothing in it outlasts a tick, and saves and
/// checksums can skip it. Its vectors keep their capacity.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Grid {
    #[serde(skip)]
    rows: usize,
    /// Bucket `b` is `units[bounds[b]..bounds[b + 1]]`.
    #[serde(skip)]
    bounds: Vec<u32>,
    #[serde(skip)]
    units: Vec<(Entity, Position)>,
}

#[derive(Clone, Copy)]
struct Cell {
    row: usize,
    column: usize,
}

impl Grid {
    fn cell(&self, at: Position) -> Cell {
        Cell {
            row: ((at.y / CELL_SIZE) as usize).min(self.rows - 1),
            column: (((at.x + DEPTH) / CELL_SIZE) as usize).min(COLUMNS - 1),
        }
    }

    /// A bucket holds the units of one side in one cell.
    fn bucket(&self, side: Side, cell: Cell) -> usize {
        (side as usize * self.rows + cell.row) * COLUMNS + cell.column
    }

    /// The cell and its neighbours, row by row.
    fn cells_around(&self, middle: Cell) -> impl Iterator<Item = Cell> {
        let around = |middle: usize, count: usize| middle.saturating_sub(1)..(middle + 2).min(count);
        around(middle.row, self.rows)
            .flat_map(move |row| around(middle.column, COLUMNS).map(move |column| Cell { row, column }))
    }

    /// Some units of `side` from each cell around `at`. In a crowd, `luck` decides which.
    pub fn near(&self, side: Side, at: Position, luck: u32) -> impl Iterator<Item = (Entity, Position)> {
        self.cells_around(self.cell(at)).flat_map(move |cell| {
            let bucket = self.bucket(side, cell);
            let crowd = &self.units[self.bounds[bucket] as usize..self.bounds[bucket + 1] as usize];
            let first = if crowd.len() > SEEN_PER_CELL {
                luck as usize % (crowd.len() - SEEN_PER_CELL + 1)
            } else {
                0
            };
            crowd[first..].iter().take(SEEN_PER_CELL).copied()
        })
    }
}

/// Rebuilds the grid by a counting sort. Queries ascend, so each bucket's order is always the same.
pub fn survey(mut grid: ResMut<Grid>, field: Res<Field>, units: Query<(Entity, &Position, &Side)>) {
    let grid = &mut *grid;
    grid.rows = (field.length() / CELL_SIZE) as usize + 1;
    grid.bounds.clear();
    grid.bounds.resize(Side::BOTH.len() * grid.rows * COLUMNS + 1, 0);
    for (_, &at, &side) in &units {
        let bucket = grid.bucket(side, grid.cell(at));
        grid.bounds[bucket] += 1;
    }

    let mut total = 0;
    for bound in &mut grid.bounds {
        total += *bound;
        *bound = total;
    }

    // Each bound starts at its bucket's end, and has moved to its start once the bucket is full.
    for (unit, &at, &side) in &units {
        // There is no blank `Entity` to grow the vector with, so the first unit serves until it is overwritten.
        if grid.units.len() < total as usize {
            grid.units.resize(total as usize, (unit, at));
        }
        let bucket = grid.bucket(side, grid.cell(at));
        grid.bounds[bucket] -= 1;
        grid.units[grid.bounds[bucket] as usize] = (unit, at);
    }
}

//! The project's space as a grid. A cell is a unit square or cube, is named by its lowest corner, and holds every
//! entity whose position lies in it. There is no table of cells: the index by place answers everything.

use std::array::from_fn;

use rankfile::{DeclaredSpace, Entity, Space, World};
use rhai::{Array, Dynamic, Module};

use super::links::array;
use super::numbers::draw;
use super::query::{Selection, entity_in};
use super::refusal;
use super::space::{Places, declared, others, size, with_places};
use crate::vector::Vector;
use crate::{Fallible, call, limits, meter};

pub(super) type Cell = [f64; 3];

/// The most cells in a grid. Floats hold their numbers exactly.
const MOST_CELLS: f64 = 1e15;

/// Which cells are within reach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// Moore's: steps may be diagonal.
    Square,
    /// Von Neumann's: each step is along one axis.
    Diamond,
}

/// On many processors `f64::floor` is a call into a library.
#[inline]
fn floor(x: f64) -> f64 {
    if x.abs() < MOST_CELLS {
        let whole = x as i64 as f64;
        return if whole > x { whole - 1.0 } else { whole };
    }
    x.floor()
}

pub(super) fn cell_at(places: &Places<'_>, point: [f64; 3]) -> Cell {
    places.space.wrap(point).map(floor)
}

/// The cell of a place that a script gave.
fn cell_of(places: &Places<'_>, place: &Dynamic) -> Fallible<Cell> {
    if places.space.size().iter().any(|&length| floor(length) != length) {
        return Err("a space that wraps has cells only if its `size` is of whole numbers".into());
    }
    Ok(cell_at(places, places.point(place)?))
}

/// The corners of the square of cells around one.
fn corners(cell: Cell, reach: f64) -> (Cell, Cell) {
    (cell.map(|it| it - reach), cell.map(|it| (it + reach + 1.0).next_down()))
}

pub(super) fn in_cell(places: &Places<'_>, cell: Cell, filter: Option<&Dynamic>) -> Fallible<Vec<Entity>> {
    let (min, max) = corners(cell, 0.0);
    places.search(filter, |space| space.in_box(min, max))
}

/// The cells within reach of one, but not that one.
pub(super) struct Neighbourhood {
    shape: Shape,
    pub centre: Cell,
    reach: f64,
    /// Infinite where the space does not wrap.
    size: [f64; 3],
}

impl Neighbourhood {
    pub fn new(places: &Places<'_>, shape: Shape, centre: &Dynamic, reach: i64) -> Fallible<Self> {
        if reach < 0 {
            return Err("a reach is a number of cells, 0 or more".into());
        }
        let size = places.space.size();
        Ok(Self {
            shape,
            centre: cell_of(places, centre)?,
            reach: reach as f64,
            size: from_fn(|axis| size.get(axis).copied().unwrap_or(f64::INFINITY)),
        })
    }

    /// `point` is wrapped.
    #[inline]
    fn contains(&self, point: [f64; 3]) -> bool {
        let [x, y, z] = from_fn(|axis| {
            let direct = (floor(point[axis]) - self.centre[axis]).abs();
            let around = self.size[axis] - direct;
            if around < direct { around } else { direct }
        });
        let is_in_reach = match self.shape {
            Shape::Square => x <= self.reach && y <= self.reach && z <= self.reach,
            Shape::Diamond => x + y + z <= self.reach,
        };
        is_in_reach && x + y + z > 0.0
    }

    pub fn search(&self, space: &Space<'_>) -> impl ExactSizeIterator<Item = Entity> + use<'_> {
        let (min, max) = corners(self.centre, self.reach);
        space.in_region(min, max, |point| self.contains(point))
    }

    /// Those of its cells that lie in the space, row by row.
    pub fn cells(&self, places: &Places<'_>, space: DeclaredSpace) -> Fallible<Vec<Cell>> {
        let (cell, reach) = (self.centre, self.reach);
        // On each axis, the first cell and the number of them. None comes twice, however small the torus is.
        let mut spans = [(0.0, 1.0); 3];
        for (axis, span) in spans.iter_mut().enumerate().take(places.dimensions()) {
            let (first, end) = (cell[axis] - reach, cell[axis] + reach + 1.0);
            *span = match space.size().map(|size| size[axis].ceil()) {
                Some(length) if space.wraps() && end - first > length => (0.0, length),
                Some(length) if !space.wraps() => (first.max(0.0), (end.min(length) - first.max(0.0)).max(0.0)),
                _ => (first, end - first),
            };
        }
        let square = Grid::of_sides(places.vector(spans.map(|(_, length)| length)));
        let square = square.filter(|it| it.cells <= limits::items() as u64 + 1);
        let square = square.ok_or_else(too_many_cells)?;
        meter::spend(square.cells / 4);
        let mut cells = Vec::with_capacity(square.cells as usize);
        let along = |axis: usize| (0..square.sides[axis]).map(move |step| spans[axis].0 + step as f64);
        for z in along(2) {
            for y in along(1) {
                let row = along(0).map(|x| cell_at(places, [x, y, z]));
                cells.extend(row.filter(|&other| self.contains(other)));
            }
        }
        Ok(cells)
    }
}

fn neighbours(shape: Shape, centre: &Dynamic, reach: i64, filter: Option<&Dynamic>) -> Fallible<Array> {
    with_places(None, |places| {
        let around = Neighbourhood::new(places, shape, centre, reach)?;
        array(places.search(filter, |space| around.search(space))?)
    })
}

/// Given an array of entities, it gives an array of shares.
fn neighbour_share(shape: Shape, centre: &Dynamic, reach: i64, filter: &Dynamic) -> Fallible<Dynamic> {
    with_places(None, |places| {
        let selection = Selection::new(places.world, filter)?;
        let share_around = |centre| -> Fallible<Dynamic> {
            let around = Neighbourhood::new(places, shape, centre, reach)?;
            let (mut all, mut matching) = (0_u32, 0_u32);
            for entity in around.search(&places.space) {
                all += 1;
                matching += u32::from(selection.matches(entity)?);
            }
            meter::spend(u64::from(all) / 16);
            Ok((f64::from(matching) / f64::from(all.max(1))).into())
        };
        let crowd = centre.read_lock::<Array>();
        match crowd
            .as_deref()
            .filter(|items| items.iter().all(|it| entity_in(it).is_some()))
        {
            Some(crowd) => {
                let shares = crowd
                    .iter()
                    .map(|entity| meter::charge(1).and_then(|()| share_around(entity)));
                shares.collect::<Fallible<Array>>().map(Dynamic::from_array)
            }
            None => share_around(centre),
        }
    })
}

fn occupants(place: &Dynamic, filter: Option<&Dynamic>) -> Fallible<Array> {
    with_places(None, |places| {
        let cell = cell_of(places, place)?;
        array(others(place, in_cell(places, cell, filter)?))
    })
}

fn is_empty_cell(place: &Dynamic, filter: Option<&Dynamic>) -> Fallible<bool> {
    with_places(None, |places| {
        let cell = cell_of(places, place)?;
        Ok(in_cell(places, cell, filter)?.is_empty())
    })
}

fn too_many_cells() -> Box<rhai::EvalAltResult> {
    let most = limits::items();
    refusal(format_args!(
        "it would list more than {most} cells: ask for fewer, or raise `max_items` in `[run]`"
    ))
}

fn cells_around(shape: Shape, centre: &Dynamic, reach: i64) -> Fallible<Array> {
    with_places(None, |places| {
        let cells = Neighbourhood::new(places, shape, centre, reach)?.cells(places, declared(places.world)?)?;
        Ok(cells.into_iter().map(|it| Dynamic::from(places.vector(it))).collect())
    })
}

/// Cells that are numbered row by row.
struct Grid {
    dimensions: usize,
    sides: [u64; 3],
    cells: u64,
}

impl Grid {
    /// `None` unless the sides are whole numbers, and the cells not too many.
    fn of_sides(size: Vector) -> Option<Self> {
        let lengths = size.coordinates();
        let cells: f64 = lengths.iter().product();
        (lengths.iter().all(|it| it.fract() == 0.0) && cells <= MOST_CELLS).then(|| Self {
            dimensions: lengths.len(),
            sides: from_fn(|axis| lengths.get(axis).map_or(1, |&it| it as u64)),
            cells: cells as u64,
        })
    }

    fn of(world: &World) -> Fallible<Self> {
        let grid = Self::of_sides(size(world)?);
        Ok(grid.ok_or("a grid needs a `size` of whole numbers in `[space]`, and has at most 1e15 cells")?)
    }

    fn cell(&self, number: u64) -> Vector {
        let [width, height, _] = self.sides;
        let cell = [number % width, number / width % height, number / width / height];
        Vector::new(cell.map(|it| it as f64), self.dimensions)
    }

    fn number(&self, cell: Cell) -> u64 {
        let ([x, y, z], [width, height, _]) = (cell.map(|it| it as u64), self.sides);
        (z * height + y) * width + x
    }

    fn random_cell(&self) -> Fallible<Vector> {
        draw(|rng| self.cell(rng.below(self.cells)))
    }

    /// The numbers of the cells that hold a match, ascending.
    fn occupied(&self, filter: Option<&Dynamic>) -> Fallible<Vec<u64>> {
        with_places(None, |places| {
            let max = self.sides.map(|side| (side as f64).next_down());
            let mut numbers = Vec::new();
            for entity in places.search(filter, |space| space.in_box([0.0; 3], max))? {
                numbers.push(self.number(cell_at(places, places.point_of(entity)?)));
            }
            meter::spend(numbers.len() as u64 / 4);
            numbers.sort_unstable();
            numbers.dedup();
            Ok(numbers)
        })
    }
}

fn grid() -> Fallible<Grid> {
    call::with(|cx, _| Grid::of(&cx.world))
}

fn empty_cells(filter: Option<&Dynamic>) -> Fallible<Array> {
    let grid = grid()?;
    let occupied = grid.occupied(filter)?;
    if grid.cells - occupied.len() as u64 > limits::items() as u64 {
        return Err(too_many_cells());
    }
    meter::spend(grid.cells / 4);
    let empty = (0..grid.cells).filter(|number| occupied.binary_search(number).is_err());
    Ok(empty.map(|number| Dynamic::from(grid.cell(number))).collect())
}

/// Guessing is quick unless nearly all cells are taken. It ends when it has cost about as much as a list of them would.
fn random_empty_cell(filter: Option<&Dynamic>) -> Fallible<Dynamic> {
    let grid = grid()?;
    for _ in 0..grid.cells / 4 {
        let cell = grid.random_cell()?;
        meter::spend(1);
        if with_places(None, |places| in_cell(places, cell.point(), filter))?.is_empty() {
            return Ok(Dynamic::from(cell));
        }
    }
    let occupied = grid.occupied(filter)?;
    let empty = grid.cells - occupied.len() as u64;
    if empty == 0 {
        return Ok(Dynamic::UNIT);
    }
    let mut number = draw(|rng| rng.below(empty))?;
    for taken in occupied {
        if taken <= number {
            number += 1;
        }
    }
    Ok(Dynamic::from(grid.cell(number)))
}

pub(super) fn register(module: &mut Module) {
    type Any = Dynamic;
    for (name, shape) in [("neighbours", Shape::Square), ("neighbours4", Shape::Diamond)] {
        functions! { module:
            name => move |centre: Any| neighbours(shape, &centre, 1, None);
            name => move |centre: Any, reach: i64| neighbours(shape, &centre, reach, None);
            name => move |centre: Any, filter: Any| neighbours(shape, &centre, 1, Some(&filter));
            name => move |centre: Any, reach: i64, filter: Any| neighbours(shape, &centre, reach, Some(&filter));
        }
    }
    for (name, shape) in [("neighbour_share", Shape::Square), ("neighbour_share4", Shape::Diamond)] {
        functions! { module:
            name => move |centre: Any, filter: Any| neighbour_share(shape, &centre, 1, &filter);
            name => move |centre: Any, reach: i64, filter: Any| neighbour_share(shape, &centre, reach, &filter);
        }
    }
    for (name, shape) in [("cells_around", Shape::Square), ("cells_around4", Shape::Diamond)] {
        functions! { module:
            name => move |centre: Any| cells_around(shape, &centre, 1);
            name => move |centre: Any, reach: i64| cells_around(shape, &centre, reach);
        }
    }
    functions! { module:
        "occupants" => |place: Any| occupants(&place, None);
        "occupants" => |place: Any, filter: Any| occupants(&place, Some(&filter));
        "is_empty_cell" => |place: Any| is_empty_cell(&place, None);
        "is_empty_cell" => |place: Any, filter: Any| is_empty_cell(&place, Some(&filter));
        "empty_cells" => || empty_cells(None);
        "empty_cells" => |filter: Any| empty_cells(Some(&filter));
        "random_cell" => || grid()?.random_cell();
        "random_empty_cell" => || random_empty_cell(None);
        "random_empty_cell" => |filter: Any| random_empty_cell(Some(&filter));
    }
}

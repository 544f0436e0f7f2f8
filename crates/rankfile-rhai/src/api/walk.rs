//! One step of a random walk on the grid, which some entities may attract and others repel.

use rankfile::{DeclaredSpace, Entity, Rng, World};
use rhai::{Dynamic, Module};

use super::grid::{Cell, Neighbourhood, Shape, cell_at, in_cell};
use super::query::Selection;
use super::refusal;
use super::space::{Places, declared, write_position};
use crate::vector::Vector;
use crate::{Fallible, call, meter};

struct Walk<'a> {
    shape: Shape,
    walker: Entity,
    seek: &'a Dynamic,
    avoid: &'a Dynamic,
}

/// What a walker chooses from.
struct Goals {
    /// The best cells to step to.
    cells: Vec<Cell>,
    /// Those that it seeks in the cells around, or in its own if it cannot leave that.
    sought: Vec<(Entity, Cell)>,
    dimensions: usize,
}

/// Those that match, each with its cell. The filter `()` matches none.
fn matching(places: &Places<'_>, entities: &[Entity], filter: &Dynamic) -> Fallible<Vec<(Entity, Cell)>> {
    let mut found = Vec::new();
    if !filter.is_unit() {
        let selection = Selection::new(places.world, filter)?;
        meter::spend(entities.len() as u64 / 16);
        for &entity in entities {
            if selection.matches(entity)? {
                found.push((entity, cell_at(places, places.point_of(entity)?)));
            }
        }
    }
    Ok(found)
}

fn holds(found: &[(Entity, Cell)], cell: &Cell) -> bool {
    found.iter().any(|(_, held_in)| held_in == cell)
}

impl Walk<'_> {
    fn goals(&self, world: &World, space: DeclaredSpace) -> Fallible<Goals> {
        let places = &Places::of(world, Some(space.component()))?;
        let place = Dynamic::from(self.walker);
        let around = Neighbourhood::new(places, self.shape, &place, 1)?;
        let neighbours: Vec<_> = around.search(&places.space).collect();
        let avoided = matching(places, &neighbours, self.avoid)?;
        let mut sought = matching(places, &neighbours, self.seek)?;
        let mut cells = around.cells(places, space)?;
        cells.retain(|cell| !holds(&avoided, cell));
        if cells.iter().any(|cell| holds(&sought, cell)) {
            cells.retain(|cell| holds(&sought, cell));
        } else if cells.is_empty() {
            let mut here = in_cell(places, around.centre, None)?;
            here.retain(|&entity| entity != self.walker);
            sought = matching(places, &here, self.seek)?;
        }
        Ok(Goals {
            cells,
            sought,
            dimensions: places.dimensions(),
        })
    }
}

fn walk(shape: Shape, walker: Entity, seek: &Dynamic, avoid: &Dynamic) -> Fallible<Dynamic> {
    let walk = Walk {
        shape,
        walker,
        seek,
        avoid,
    };
    call::with(|cx, _| {
        let space = declared(&cx.world)?;
        let mut goals = walk.goals(&cx.world, space)?;
        let rng = cx.world.resource_mut::<Rng>().map_err(refusal)?;
        let goal = rng.pick(&goals.cells);
        goals.sought.retain(|(_, cell)| goal.is_none_or(|goal| cell == goal));
        let met = rng.pick(&goals.sought);
        if let Some(&goal) = goal {
            write_position(
                &mut cx.world,
                walker,
                space.component(),
                Vector::new(goal, goals.dimensions),
            )?;
        }
        Ok(met.map_or(Dynamic::UNIT, |&(entity, _)| Dynamic::from(entity)))
    })
}

pub(super) fn register(module: &mut Module) {
    for (name, shape) in [("walk", Shape::Square), ("walk4", Shape::Diamond)] {
        functions! { module:
            name => move |walker: Entity| walk(shape, walker, &Dynamic::UNIT, &Dynamic::UNIT);
            name => move |walker: Entity, seek: Dynamic| walk(shape, walker, &seek, &Dynamic::UNIT);
            name => move |walker: Entity, seek: Dynamic, avoid: Dynamic| walk(shape, walker, &seek, &avoid);
        }
    }
}

//! What a view shows of a world at one tick, as shapes in the space's units. The window and the PNG both draw this.

use std::collections::BTreeMap;

use rankfile::{Entity, Value, World};
use vello_cpu::kurbo::{Affine, Point, Rect, Vec2};

use crate::springs::Springs;
use crate::view::{Color, Ends, Field, Layer, Shape, View, number};

pub struct Scene {
    pub background: Color,
    /// Never empty, and finite.
    pub bounds: Rect,
    /// From the bottom to the top.
    pub marks: Vec<Mark>,
}

pub struct Mark {
    pub entity: Entity,
    pub color: Color,
    pub figure: Figure,
    pub width: f64,
}

#[derive(Clone, Copy)]
pub enum Figure {
    Square(Point),
    Disc(Point),
    /// With a heading of length one.
    Arrow(Point, Vec2),
    Line(Point, Point),
}

/// The entities of a layer, and their colours.
type Members = Vec<(Entity, Color)>;

/// Where entities are.
struct Places {
    points: BTreeMap<Entity, Point>,
    /// Whether the points are the middles of a grid's cells.
    on_grid: bool,
}

impl Scene {
    pub fn of(view: &View, world: &World, springs: &mut Springs) -> Result<Self, String> {
        Self::build(view, world, springs).map_err(|mistake| format!("[view]: {mistake}"))
    }

    fn build(view: &View, world: &World, springs: &mut Springs) -> Result<Self, String> {
        let members = view.layers.iter().map(|layer| members(layer, world));
        let members = members.collect::<Result<Vec<_>, _>>()?;
        let (places, size) = match &view.position {
            Some(position) => (positions(view, position, world)?, size(view, world)?),
            None => (network(view, &members, world, springs)?, None),
        };
        let bounds = size.unwrap_or_else(|| around(&places));
        let usual_width = if places.on_grid {
            0.8
        } else {
            let share = bounds.area() / places.points.len().max(1) as f64;
            (0.35 * share.sqrt()).min(bounds.size().max_side() / 40.0)
        };
        let mut marks = Vec::new();
        for (layer, members) in view.layers.iter().zip(members) {
            let width = match (&layer.size, &layer.shape) {
                (Some(size), _) => size.now(world)?.max(0.0),
                (None, Shape::Cell) => 1.0,
                (None, Shape::Edge(_)) => usual_width / 12.0,
                (None, Shape::Arrow { .. }) if !places.on_grid => usual_width * 1.3,
                (None, _) => usual_width,
            };
            for (entity, color) in members {
                figures(&layer.shape, world, entity, &places, |figure| {
                    marks.push(Mark {
                        entity,
                        color,
                        figure,
                        width,
                    });
                })?;
            }
        }
        Ok(Self {
            background: view.background,
            bounds,
            marks,
        })
    }

    /// From the space to the largest part of `frame` that has its shape, with y turned upwards, and the scale of that.
    pub fn fit(&self, frame: Rect) -> (Affine, f64) {
        let scale = (frame.width() / self.bounds.width()).min(frame.height() / self.bounds.height());
        let transform = Affine::translate(-self.bounds.center().to_vec2())
            .then_scale_non_uniform(scale, -scale)
            .then_translate(frame.center().to_vec2());
        (transform, scale)
    }

    /// The topmost entity at a point, or else the nearest within `reach` of it.
    pub fn pick(&self, point: Point, reach: f64) -> Option<Entity> {
        let gaps = self.marks.iter().rev().filter_map(|mark| {
            let gap = mark.figure.centre()?.distance(point) - mark.width / 2.0;
            (gap <= reach).then_some((gap.max(0.0), mark.entity))
        });
        gaps.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, entity)| entity)
    }
}

impl Figure {
    pub fn centre(self) -> Option<Point> {
        match self {
            Self::Square(centre) | Self::Disc(centre) | Self::Arrow(centre, _) => Some(centre),
            Self::Line(..) => None,
        }
    }
}

/// The corners of an arrow.
pub fn triangle(centre: Point, heading: Vec2, length: f64) -> [Point; 3] {
    let (ahead, aside) = (heading * length / 2.0, heading.turn_90() * length * 0.3);
    [centre + ahead, centre - ahead - aside, centre - ahead + aside]
}

fn members(layer: &Layer, world: &World) -> Result<Members, String> {
    let mut members = Vec::new();
    for entity in world.read::<Entity>() {
        if layer.with.iter().all(|kind| kind.includes(world, entity))
            && !layer.without.iter().any(|kind| kind.includes(world, entity))
            && let Some(color) = layer.coloring.of(world, entity)?
        {
            members.push((entity, color));
        }
    }
    Ok(members)
}

fn figures(
    shape: &Shape,
    world: &World,
    entity: Entity,
    places: &Places,
    mut add: impl FnMut(Figure),
) -> Result<(), String> {
    let place = |entity| places.points.get(&entity).copied();
    match (shape, place(entity)) {
        (Shape::Edge(ends), _) => {
            for [from, to] in edges(ends, world, entity)? {
                if let (Some(from), Some(to)) = (place(from), place(to)) {
                    add(Figure::Line(from, to));
                }
            }
        }
        (_, None) => {}
        (Shape::Cell, Some(point)) => add(Figure::Square(middle_of_cell(point))),
        (Shape::Point, Some(point)) => add(Figure::Disc(point)),
        (Shape::Arrow { heading }, Some(point)) => {
            let direction = |value: &Value| vector(value).or_else(|| number(value).map(Vec2::from_angle));
            match heading.of(world, entity, "a vector or an angle", direction)? {
                Some(heading) if heading.normalize().is_finite() => add(Figure::Arrow(point, heading.normalize())),
                _ => add(Figure::Disc(point)),
            }
        }
    }
    Ok(())
}

fn edges(ends: &Ends, world: &World, entity: Entity) -> Result<Vec<[Entity; 2]>, String> {
    match ends {
        Ends::Link(link) => {
            let targets = world.targets_named(link, entity).map_err(|error| error.to_string())?;
            Ok(targets.map(|target| [entity, target]).collect())
        }
        Ends::Fields([from, to]) => {
            let entity_or_nothing = |value: &Value| match value {
                Value::Null => Some(None),
                value => value.as_entity().map(Some),
            };
            let end = |field: &Field| field.of(world, entity, "an entity", entity_or_nothing);
            match (end(from)?.flatten(), end(to)?.flatten()) {
                (Some(from), Some(to)) => Ok(vec![[from, to]]),
                _ => Ok(Vec::new()),
            }
        }
    }
}

fn coordinates(value: &Value) -> Option<[&Value; 2]> {
    match value {
        Value::List(items) => Some([items.first()?, items.get(1)?]),
        value => Some([value.get("x")?, value.get("y")?]),
    }
}

fn vector(value: &Value) -> Option<Vec2> {
    let [x, y] = coordinates(value)?;
    Some(Vec2::new(number(x)?, number(y)?))
}

fn middle_of_cell(point: Point) -> Point {
    point.floor() + Vec2::new(0.5, 0.5)
}

fn positions(view: &View, position: &Field, world: &World) -> Result<Places, String> {
    let mut points = Vec::new();
    let mut all_ints = true;
    for entity in world.read::<Entity>() {
        let read = |value: &Value| Some((vector(value)?, matches!(coordinates(value)?[0], Value::Int(_))));
        if let Some((point, is_int)) = position.of(world, entity, "a point with `x` and `y`", read)?
            && point.is_finite()
        {
            all_ints &= is_int;
            points.push((entity, point.to_point()));
        }
    }
    let on_grid = all_ints || view.layers.iter().any(|layer| matches!(layer.shape, Shape::Cell));
    for (_, point) in &mut points {
        if on_grid && *point == point.floor() {
            *point = middle_of_cell(*point);
        }
    }
    Ok(Places {
        points: points.into_iter().collect(),
        on_grid,
    })
}

/// The nodes are the entities at the ends of edges, and those of the other layers.
fn network(view: &View, members: &[Members], world: &World, springs: &mut Springs) -> Result<Places, String> {
    let (mut nodes, mut all_edges) = (Vec::new(), Vec::new());
    for (layer, members) in view.layers.iter().zip(members) {
        for &(entity, _) in members {
            match &layer.shape {
                Shape::Edge(ends) => all_edges.extend(edges(ends, world, entity)?),
                _ => nodes.push(entity),
            }
        }
    }
    all_edges.retain(|ends| ends.iter().all(|&end| world.is_enabled(end)));
    nodes.extend(all_edges.as_flattened());
    nodes.sort();
    nodes.dedup();
    Ok(Places {
        points: springs.arrange(&nodes, all_edges).clone(),
        on_grid: false,
    })
}

fn size(view: &View, world: &World) -> Result<Option<Rect>, String> {
    let size = match &view.size {
        Some([width, height]) => Some([width.now(world)?, height.now(world)?]),
        None => world
            .declared_space()
            .and_then(|space| space.size()?.first_chunk().copied()),
    };
    match size {
        None => Ok(None),
        Some([width, height]) if width > 0.0 && height > 0.0 && (width * height).is_finite() => {
            Ok(Some(Rect::new(0.0, 0.0, width, height)))
        }
        Some([width, height]) => Err(format!("the size is {width} by {height}: make both above 0")),
    }
}

/// Bounds that hold every place, with a margin.
fn around(places: &Places) -> Rect {
    let spots = places.points.values().map(|&point| Rect::from_points(point, point));
    let tight = spots.reduce(|a, b| a.union(b)).unwrap_or_default();
    let side = tight.size().max_side();
    let margin = if places.on_grid || side == 0.0 {
        0.5
    } else {
        side / 30.0
    };
    let bounds = tight.inflate(margin, margin);
    if bounds.area().is_normal() {
        bounds
    } else {
        Rect::new(0.0, 0.0, 1.0, 1.0)
    }
}

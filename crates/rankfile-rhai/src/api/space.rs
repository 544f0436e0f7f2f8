//! Positions, and finding entities by place. What a search costs follows from its result, and never from the layout of
//! the index.

use rankfile::{Declared, DeclaredSpace, Entity, ScriptWorld, Space, Value, World};
use rhai::{Array, Dynamic, Module};

use super::links::array;
use super::numbers::{draw, number};
use super::query::{Selection, entities, entity_in};
use super::refusal;
use crate::vector::{AXES, Vector};
use crate::{Fallible, call, limits, meter};

pub(super) fn declared(world: &World) -> Fallible<DeclaredSpace> {
    let advice = "the project has no space: add a `[space]` table that names the component with the positions";
    Ok(world.declared_space().ok_or(advice)?)
}

/// The holders of a component that is indexed by place.
pub(super) struct Places<'a> {
    pub world: &'a World,
    pub space: Space<'a>,
    component: &'a str,
}

impl<'a> Places<'a> {
    /// Without a name, the component is that of the project's `[space]`.
    pub fn of(world: &'a World, component: Option<&'a str>) -> Fallible<Self> {
        let component = match component {
            Some(component) => component,
            None => declared(world)?.component(),
        };
        Ok(Self {
            world,
            space: world.space_named(component).map_err(refusal)?,
            component,
        })
    }

    pub fn dimensions(&self) -> usize {
        self.space.size().len()
    }

    pub fn vector(&self, point: [f64; 3]) -> Vector {
        Vector::new(point, self.dimensions())
    }

    pub fn point_of(&self, entity: Entity) -> Fallible<[f64; 3]> {
        let component = self.component;
        let point = self.space.point_of(entity);
        point.ok_or_else(|| refusal(format_args!("{entity} is nowhere: it is dead, or has no `{component}`")))
    }

    /// The point of an entity, a vector or an array of coordinates.
    pub fn point(&self, place: &Dynamic) -> Fallible<[f64; 3]> {
        if let Some(entity) = entity_in(place) {
            return self.point_of(entity);
        }
        let given = match place.read_lock::<Array>() {
            Some(coordinates) => Vector::from_coordinates(coordinates.iter().map(number)),
            None => place.read_lock().map(|vector| *vector),
        };
        let (component, axes) = (self.component, self.dimensions());
        let fitting = given.filter(|vector| vector.coordinates().len() == axes);
        fitting.map(Vector::point).ok_or_else(|| {
            refusal(format_args!(
                "a place in `{component}` is an entity, a `vec{axes}` or an array of {axes} numbers"
            ))
        })
    }

    /// Keeps those of a search's results that match a filter, if there is one.
    pub fn search<I: Iterator<Item = Entity>>(
        &self,
        filter: Option<&Dynamic>,
        find: impl FnOnce(&Space<'_>) -> I,
    ) -> Fallible<Vec<Entity>> {
        let Some(filter) = filter else {
            return Ok(find(&self.space).collect());
        };
        let selection = Selection::new(self.world, filter)?;
        selection.passing(find(&self.space.among(selection.query())))
    }
}

pub(super) fn with_places<R>(component: Option<&str>, body: impl FnOnce(&Places<'_>) -> Fallible<R>) -> Fallible<R> {
    call::with(|cx, _| body(&Places::of(&cx.world, component)?))
}

/// A search around an entity leaves that entity out.
pub(super) fn others(centre: &Dynamic, found: Vec<Entity>) -> impl Iterator<Item = Entity> {
    let own = entity_in(centre);
    found.into_iter().filter(move |&entity| Some(entity) != own)
}

fn within(component: Option<&str>, centre: &Dynamic, radius: &Dynamic, filter: Option<&Dynamic>) -> Fallible<Array> {
    let radius = number(radius).ok_or("a radius is a number")?;
    with_places(component, |places| {
        let point = places.point(centre)?;
        array(others(
            centre,
            places.search(filter, |space| space.within(point, radius))?,
        ))
    })
}

fn nearest(component: Option<&str>, centre: &Dynamic, count: i64, filter: Option<&Dynamic>) -> Fallible<Array> {
    let count = u64::try_from(count).map_err(|_| "`nearest` takes a count that is not negative")?;
    let count = count.min(limits::items() as u64 + 1) as usize;
    with_places(component, |places| {
        let point = places.point(centre)?;
        // The index knows nothing of values, so a filter by value may need a wider search.
        let mut asked = count + 1;
        loop {
            let mut has_more = false;
            let found = places.search(filter, |space| {
                let found = space.nearest(point, asked);
                has_more = found.len() == asked;
                found
            })?;
            if found.len() > count || !has_more {
                return array(others(centre, found).take(count));
            }
            meter::spend(asked as u64 / 4);
            asked *= 4;
        }
    })
}

fn in_box(component: Option<&str>, min: &Dynamic, max: &Dynamic, filter: Option<&Dynamic>) -> Fallible<Array> {
    with_places(component, |places| {
        let (min, max) = (places.point(min)?, places.point(max)?);
        array(places.search(filter, |space| space.in_box(min, max))?)
    })
}

fn offset(component: Option<&str>, from: &Dynamic, to: &Dynamic) -> Fallible<Vector> {
    with_places(component, |places| {
        Ok(places.vector(places.space.offset(places.point(from)?, places.point(to)?)))
    })
}

fn sum_offsets(from: Dynamic, targets: Array) -> Fallible<Vector> {
    with_places(None, |places| {
        let (from, mut sum) = (places.point(&from)?, places.vector([0.0; 3]));
        for target in entities(&targets) {
            let offset = places.space.offset(from, places.point_of(target?)?);
            sum = sum.zip(places.vector(offset), |sum, offset| sum + offset)?;
        }
        Ok(sum)
    })
}

/// The point at which an entity may be put: wrapped round a torus, and within any other space that has a size.
fn admitted(places: &Places<'_>, space: DeclaredSpace, place: &Dynamic) -> Fallible<Vector> {
    let given = places.vector(places.point(place)?);
    if !given.coordinates().iter().all(|it| it.is_finite()) {
        return Err(refusal(format_args!("{given} is no position: it must be finite")));
    }
    let wrapped = places.vector(places.space.wrap(given.point()));
    let size = space.size().unwrap_or_default();
    let mut axes = wrapped.coordinates().iter().zip(size);
    if !axes.all(|(coordinate, &length)| (0.0..length).contains(coordinate)) {
        return Err(refusal(format_args!(
            "{given} lies outside the space, whose size is {size:?}: keep within it, or set `wrap = true`"
        )));
    }
    Ok(wrapped)
}

fn set_position(entity: Entity, place: Dynamic) -> Fallible<()> {
    call::with(|cx, _| {
        let space = declared(&cx.world)?;
        let component = space.component();
        let position = admitted(&Places::of(&cx.world, Some(component))?, space, &place)?;
        write_position(&mut cx.world, entity, component, position)
    })
}

/// `position` lies in the space.
pub(super) fn write_position(
    world: &mut ScriptWorld<'_>,
    entity: Entity,
    component: &str,
    position: Vector,
) -> Fallible<()> {
    let present = world.field(entity, component, "").map_err(refusal)?;
    if present.get("x").is_some() && present.get("y").is_some() {
        let moved = write_axes(world, entity, component, &present, position);
        if moved.is_err() {
            world.set_field(entity, component, "", present).map_err(refusal)?;
        }
        return moved;
    }
    let mut fields = present.as_map().into_iter().flatten();
    let vector = fields.find(|(field, value)| {
        world.holds_vectors(Declared::Component(component), field) && Vector::from_value(value).is_some()
    });
    let (field, _) = vector.ok_or_else(|| other_axes(component))?;
    world
        .set_field(entity, component, field, position.to_value())
        .map_err(refusal)
}

/// Writes the fields `x`, `y` and `z` in turn. It may fail after some of them.
fn write_axes(
    world: &mut ScriptWorld<'_>,
    entity: Entity,
    component: &str,
    present: &Value,
    mut position: Vector,
) -> Fallible<()> {
    for (axis, coordinate) in AXES.into_iter().zip(position.coordinates_mut()) {
        let value = if let Some(Value::Int(_)) = present.get(axis) {
            *coordinate = coordinate.floor();
            Value::Int(*coordinate as i64)
        } else {
            Value::Float(*coordinate)
        };
        world.set_field(entity, component, axis, value).map_err(refusal)?;
    }
    // A Rust component may take its point from other fields, such as `x` and `z`.
    if world.declared_field(entity, component, "x").is_none() {
        let places = Places::of(world, Some(component))?;
        let miss = places.vector(places.space.offset(places.point_of(entity)?, position.point()));
        if miss.length() > f64::from(f32::EPSILON) * (1.0 + position.length()) {
            return Err(other_axes(component));
        }
    }
    Ok(())
}

fn other_axes(component: &str) -> Box<rhai::EvalAltResult> {
    refusal(format_args!(
        "`{component}` has no fields `x` and `y` that give its place: write it with `set`"
    ))
}

/// The size of the project's space.
pub(super) fn size(world: &World) -> Fallible<Vector> {
    let space = declared(world)?;
    let size = space.size().unwrap_or_default().iter().map(|&length| Some(length));
    Ok(Vector::from_coordinates(size).ok_or("the space has no size: add `size = [100, 100]` to `[space]`")?)
}

fn random_point() -> Fallible<Vector> {
    let mut point = call::with(|cx, _| size(&cx.world))?;
    draw(|rng| {
        for length in point.coordinates_mut() {
            *length = (*length * rng.next_f64()).min(length.next_down());
        }
        point
    })
}

pub(super) fn register(module: &mut Module) {
    type Any = Dynamic;
    functions! { module:
        "position" => |entity: Entity| with_places(None, |places| Ok(places.vector(places.point_of(entity)?)));
        "set_position" => set_position;
        "random_point" => random_point;
        "distance" => |from: Any, to: Any| offset(None, &from, &to).map(Vector::length);
        "sum_offsets" => sum_offsets;

        "within" => |centre: Any, radius: Any| within(None, &centre, &radius, None);
        "within" => |centre: Any, radius: Any, filter: Any| within(None, &centre, &radius, Some(&filter));
        "nearest" => |centre: Any, count: i64| nearest(None, &centre, count, None);
        "nearest" => |centre: Any, count: i64, filter: Any| nearest(None, &centre, count, Some(&filter));
        "in_box" => |min: Any, max: Any| in_box(None, &min, &max, None);
        "in_box" => |min: Any, max: Any, filter: Any| in_box(None, &min, &max, Some(&filter));
        "offset" => |from: Any, to: Any| offset(None, &from, &to);

        "within" => |of: &str, centre: Any, radius: Any| within(Some(of), &centre, &radius, None);
        "within" => |of: &str, centre: Any, radius: Any, filter: Any| within(Some(of), &centre, &radius, Some(&filter));
        "nearest" => |of: &str, centre: Any, count: i64| nearest(Some(of), &centre, count, None);
        "nearest" => |of: &str, centre: Any, count: i64, filter: Any| nearest(Some(of), &centre, count, Some(&filter));
        "in_box" => |of: &str, min: Any, max: Any| in_box(Some(of), &min, &max, None);
        "in_box" => |of: &str, min: Any, max: Any, filter: Any| in_box(Some(of), &min, &max, Some(&filter));
        "offset" => |of: &str, from: Any, to: Any| offset(Some(of), &from, &to);
    }
}

//! Finding entities by place. What a search costs follows from its result, and never from the layout of the index.

use rankfile::{Entity, Space};
use rhai::{Array, Dynamic, Map, Module};

use super::links::array;
use super::query::select;
use super::refusal;
use crate::limits;
use crate::{Fallible, call};

fn number(value: &Dynamic) -> Option<f64> {
    value.as_float().or_else(|_| value.as_int().map(|it| it as f64)).ok()
}

/// An entity's point, or an array of coordinates.
fn point(space: &Space<'_>, component: &str, place: &Dynamic) -> Fallible<[f64; 3]> {
    if let Some(entity) = place.read_lock::<Entity>().map(|it| *it) {
        let point = space.point_of(entity);
        return point.ok_or_else(|| refusal(format_args!("{entity} is nowhere: it is dead, or has no `{component}`")));
    }
    let axes = space.size().len();
    let misfit = || {
        refusal(format_args!(
            "a place in `{component}` is an entity, or an array of {axes} numbers"
        ))
    };
    let given = place
        .as_array_ref()
        .ok()
        .filter(|it| it.len() == axes)
        .ok_or_else(misfit)?;
    let mut point = [0.0; 3];
    for (coordinate, value) in point.iter_mut().zip(given.iter()) {
        *coordinate = number(value).ok_or_else(misfit)?;
    }
    Ok(point)
}

/// Hands over the space of a component, with the entities that a filter matches.
fn search<R>(component: &str, filter: &Dynamic, find: impl FnOnce(&Space<'_>) -> Fallible<R>) -> Fallible<R> {
    select(filter, |world, query| {
        find(&world.space_named(component).map_err(refusal)?.among(&query))
    })
}

/// A search around an entity leaves that entity out.
fn others(centre: &Dynamic, found: impl Iterator<Item = Entity>) -> impl Iterator<Item = Entity> {
    let own = centre.read_lock::<Entity>().map(|it| *it);
    found.filter(move |&entity| Some(entity) != own)
}

fn within(component: &str, centre: Dynamic, radius: Dynamic, filter: Dynamic) -> Fallible<Array> {
    let radius = number(&radius).ok_or("a radius is a number")?;
    search(component, &filter, |space| {
        array(others(&centre, space.within(point(space, component, &centre)?, radius)))
    })
}

fn nearest(component: &str, centre: Dynamic, count: i64, filter: Dynamic) -> Fallible<Array> {
    let count = u64::try_from(count).map_err(|_| "`nearest` takes a count that is not negative")?;
    let count = count.min(limits::items() as u64 + 1) as usize;
    search(component, &filter, |space| {
        let found = space.nearest(point(space, component, &centre)?, count + 1);
        array(others(&centre, found).take(count))
    })
}

fn in_box(component: &str, min: Dynamic, max: Dynamic, filter: Dynamic) -> Fallible<Array> {
    search(component, &filter, |space| {
        array(space.in_box(point(space, component, &min)?, point(space, component, &max)?))
    })
}

fn offset(component: &str, from: Dynamic, to: Dynamic) -> Fallible<Array> {
    call::with(|cx, _| {
        let space = cx.world.space_named(component).map_err(refusal)?;
        let offset = space.offset(point(&space, component, &from)?, point(&space, component, &to)?);
        Ok(offset[..space.size().len()].iter().map(|&it| it.into()).collect())
    })
}

pub(super) fn register(module: &mut Module) {
    let all = || Dynamic::from_map(Map::new());
    functions! { module:
        "within" => within;
        "within" => move |component: &str, centre: Dynamic, radius: Dynamic| within(component, centre, radius, all());
        "nearest" => nearest;
        "nearest" => move |component: &str, centre: Dynamic, count: i64| nearest(component, centre, count, all());
        "in_box" => in_box;
        "in_box" => move |component: &str, min: Dynamic, max: Dynamic| in_box(component, min, max, all());
        "offset" => offset;
    }
}

//! Finding entities. Results ascend, like every iteration.

use rankfile::text::suggestion;
use rankfile::{Entity, Group, Query, TypeName, World};
use rhai::{Array, Dynamic, ImmutableString, Module};

use super::{export, refusal, short_name};
use crate::limits;
use crate::{Fallible, call, meter};

pub(crate) const FILTER_KEYS: [&str; 10] = [
    "with",
    "without",
    "group",
    "is_a",
    "name",
    "base_name",
    "parent",
    "index",
    "linked",
    "disabled",
];

const LINKED_TAKES: &str = "`linked` takes links and their targets, like `#{ Aim: me() }`";

pub(crate) fn unknown_filter_key(key: &str) -> String {
    format!("a filter has no key `{key}`{}", suggestion(key, FILTER_KEYS))
}

fn text(key: &str, value: &Dynamic) -> Fallible<ImmutableString> {
    value
        .clone()
        .into_immutable_string()
        .map_err(|_| refusal(format_args!("`{key}` takes a name in quotes")))
}

/// One name, or an array of them.
fn names(key: &str, value: &Dynamic) -> Fallible<Vec<ImmutableString>> {
    match value.as_array_ref() {
        Ok(items) => items.iter().map(|item| text(key, item)).collect(),
        Err(_) => Ok(vec![text(key, value)?]),
    }
}

/// Applies one entry of a filter.
fn narrow<'w>(
    world: &World,
    me: Entity,
    mut query: Query<'w, Entity>,
    key: &str,
    value: &Dynamic,
) -> Fallible<Query<'w, Entity>> {
    let type_name = || TypeName::new(&text(key, value)?).map_err(refusal);
    Ok(match key {
        "with" | "without" => {
            for name in names(key, value)? {
                // A query takes an unknown name for a component that nobody has, which would hide a typo.
                world.has_named(me, &name).map_err(refusal)?;
                meter::spend(1);
                query = if key == "with" {
                    query.with_named(&name)
                } else {
                    query.without_named(&name)
                };
            }
            query
        }
        "group" => {
            let names = names(key, value)?;
            meter::spend(names.len() as u64);
            query.in_groups(
                names
                    .iter()
                    .map(|name| short_name(name).map(Group::named))
                    .collect::<Fallible<Vec<_>>>()?,
            )
        }
        "is_a" => query.built_from(world.descriptor(&text(key, value)?).map_err(refusal)?),
        "name" => query.find(&type_name()?),
        "base_name" => query.find_derived(&type_name()?),
        "parent" => query.find(&rankfile::Parent(*value.read_lock().ok_or("`parent` takes an entity")?)),
        "linked" => {
            let links = value.as_map_ref().map_err(|_| LINKED_TAKES)?;
            for (link, target) in links.iter() {
                let target = *target.read_lock().ok_or(LINKED_TAKES)?;
                meter::spend(1);
                query = query.linked_named(link, target).map_err(refusal)?;
            }
            query
        }
        "disabled" if value.as_bool().map_err(|_| "`disabled` takes true or false")? => query.include_disabled(),
        "disabled" | "index" => query,
        _ => return Err(refusal(unknown_filter_key(key))),
    })
}

/// Hands over what a filter matches. It is a component's name, an array of them, or a map with [`FILTER_KEYS`].
pub(super) fn select<R>(
    filter: &Dynamic,
    finish: impl FnOnce(&World, Query<'_, Entity>) -> Fallible<R>,
) -> Fallible<R> {
    call::with(|cx, _| {
        let (world, me) = (&*cx.world, cx.entity);
        let Ok(filter) = filter.as_map_ref() else {
            return finish(world, narrow(world, me, world.read(), "with", filter)?);
        };
        let mut query = match filter.get("index") {
            Some(index) => find_indexed(world, index)?,
            None => world.read(),
        };
        for (key, value) in filter.iter() {
            query = narrow(world, me, query, key, value)?;
        }
        finish(world, query)
    })
}

fn find_indexed<'w>(world: &'w World, index: &Dynamic) -> Fallible<Query<'w, Entity>> {
    if let Ok(index) = index.as_map_ref()
        && index.len() == 1
        && let Some((component, value)) = index.first_key_value()
    {
        return world.find_named(component, export(value)?).map_err(refusal);
    }
    Err("`index` takes one component and its value, like `#{ Owner: 7 }`".into())
}

fn list(query: Query<'_, Entity>) -> Fallible<Array> {
    let found: Array = query.into_iter().take(limits::items() + 1).map(Dynamic::from).collect();
    meter::spend(found.len() as u64 / 4);
    if found.len() > limits::items() {
        return Err(refusal(format_args!(
            "more than {} entities match: narrow the filter, or use `count`{}",
            limits::items(),
            limits::advice("max_items")
        )));
    }
    Ok(found)
}

pub(super) fn register(module: &mut Module) {
    functions! { module:
        "query" => |filter: Dynamic| select(&filter, |_, query| list(query));
        "first" => |filter: Dynamic| select(&filter, |_, query| Ok(query.into_iter().next().map_or(Dynamic::UNIT, Dynamic::from)));
        "count" => |filter: Dynamic| select(&filter, |_, query| {
            let count = query.count();
            meter::spend(count as u64 / 64);
            Ok(count as i64)
        });
        "children" => |parent: Entity| call::with(|cx, _| list(cx.world.children(parent)));
    }
}

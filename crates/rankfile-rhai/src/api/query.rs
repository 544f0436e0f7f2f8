//! Finding entities. Results ascend, like every iteration.

use rankfile::text::suggestion;
use rankfile::{Entity, Group, Query, TypeName, Value, World};
use rhai::{Array, Dynamic, ImmutableString, Module};

use super::conditions::{Condition, reader, tested_field};
use super::links::array;
use super::{export, refusal, short_name};
use crate::{Fallible, call, limits, meter};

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
    match value.read_lock::<Array>() {
        Some(items) => items.iter().map(|item| text(key, item)).collect(),
        None => Ok(vec![text(key, value)?]),
    }
}

/// For a call whose answer does not matter, only whether it knows a name.
pub(crate) fn anyone() -> Entity {
    Entity::from_bits(1).expect("these are the bits of the first handle")
}

/// A query takes an unknown name for a component that nobody has, which would hide a typo.
fn check_component(world: &World, name: &str) -> Fallible<()> {
    world.has_named(anyone(), name).map_err(refusal)?;
    meter::spend(1);
    Ok(())
}

/// Applies one entry of a filter.
fn narrow<'w>(world: &World, mut query: Query<'w, Entity>, key: &str, value: &Dynamic) -> Fallible<Query<'w, Entity>> {
    let type_name = || TypeName::new(&text(key, value)?).map_err(refusal);
    Ok(match key {
        "with" | "without" => {
            for name in names(key, value)? {
                check_component(world, &name)?;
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

/// What a filter matches: the entities of a query, less those that fail a test of their values.
pub(super) struct Selection<'a> {
    query: Query<'a, Entity>,
    conditions: Vec<Condition<'a>>,
}

impl<'a> Selection<'a> {
    /// A filter is a component's name, an array of them, or a map with [`FILTER_KEYS`] and tests of fields.
    pub fn new(world: &'a World, filter: &Dynamic) -> Fallible<Self> {
        let mut conditions = Vec::new();
        if let Some(component) = filter.read_lock::<ImmutableString>() {
            check_component(world, &component)?;
            let query = world.read().with_named(&component);
            return Ok(Self { query, conditions });
        }
        let Ok(filter) = filter.as_map_ref() else {
            let query = narrow(world, world.read(), "with", filter)?;
            return Ok(Self { query, conditions });
        };
        let mut query = match filter.get("index") {
            Some(index) => find_indexed(world, index)?,
            None => world.read(),
        };
        for (key, value) in filter.iter() {
            if tested_field(key).is_some() {
                conditions.push(Condition::new(world, key, value)?);
            } else {
                query = narrow(world, query, key, value)?;
            }
        }
        Ok(Self { query, conditions })
    }

    /// It leaves the tests of values out.
    pub fn query(&self) -> &Query<'a, Entity> {
        &self.query
    }

    pub fn conditions(&self) -> &[Condition<'a>] {
        &self.conditions
    }

    pub fn with_component(mut self, component: &str) -> Self {
        self.query = self.query.with_named(component);
        self
    }

    /// Whether any entity, even a dead one, is in the query and passes the tests of values.
    #[inline]
    pub fn matches(&self, entity: Entity) -> Fallible<bool> {
        Ok(self.query.contains(entity) && self.passes(entity)?)
    }

    /// Whether an entity of the query passes the tests of values.
    #[inline]
    fn passes(&self, entity: Entity) -> Fallible<bool> {
        for condition in &self.conditions {
            if !condition.holds(entity)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Those of the query's entities that pass the tests of values too.
    pub fn passing(&self, candidates: impl Iterator<Item = Entity>) -> Fallible<Vec<Entity>> {
        let mut passing = Vec::new();
        let mut tested = 0;
        for entity in candidates {
            tested += self.conditions.len() as u64;
            if self.passes(entity)? {
                passing.push(entity);
            }
        }
        meter::spend(tested / 64);
        Ok(passing)
    }

    /// The query, less the entities that have no value to test.
    pub fn candidates(&self) -> Query<'a, Entity> {
        let mut query = self.query.clone();
        for condition in &self.conditions {
            query = query.with_named(condition.component());
        }
        query
    }

    /// Visits the matches, ascending, for as long as `visit` says to go on.
    pub fn visit(&self, mut visit: impl FnMut(Entity) -> Fallible<bool>) -> Fallible<()> {
        let mut tested = 0;
        for entity in self.candidates() {
            tested += self.conditions.len() as u64;
            if self.passes(entity)? && !visit(entity)? {
                break;
            }
        }
        meter::spend(tested / 64);
        Ok(())
    }
}

pub(super) fn select<R>(filter: &Dynamic, finish: impl FnOnce(&World, Selection<'_>) -> Fallible<R>) -> Fallible<R> {
    call::with(|cx, _| finish(&cx.world, Selection::new(&cx.world, filter)?))
}

#[inline]
pub(super) fn entity_in(value: &Dynamic) -> Option<Entity> {
    value.read_lock().map(|entity| *entity)
}

/// The entities in an array.
pub(super) fn entities(listed: &Array) -> impl Iterator<Item = Fallible<Entity>> {
    meter::spend(listed.len() as u64 / 16);
    let items = listed.iter();
    items.map(|item| Ok(entity_in(item).ok_or("the array must hold only entities")?))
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

fn list(query: impl IntoIterator<Item = Entity>) -> Fallible<Array> {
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

fn query(filter: Dynamic) -> Fallible<Array> {
    let mut found = Vec::new();
    select(&filter, |_, selection| {
        selection.visit(|entity| {
            found.push(entity);
            Ok(found.len() <= limits::items())
        })
    })?;
    list(found)
}

fn first(filter: Dynamic) -> Fallible<Dynamic> {
    let mut first = Dynamic::UNIT;
    select(&filter, |_, selection| {
        selection.visit(|entity| {
            first = Dynamic::from(entity);
            Ok(false)
        })
    })?;
    Ok(first)
}

fn count(filter: Dynamic) -> Fallible<i64> {
    select(&filter, |_, selection| {
        let mut count = 0;
        if selection.conditions.is_empty() {
            count = selection.query.count();
        } else {
            selection.visit(|_| {
                count += 1;
                Ok(true)
            })?;
        }
        meter::spend(count as u64 / 64);
        Ok(count as i64)
    })
}

/// Visits those of the listed entities that match, in their order.
fn among(listed: &Array, filter: &Dynamic, mut visit: impl FnMut(Entity)) -> Fallible<()> {
    select(filter, |_, selection| {
        for entity in entities(listed) {
            let entity = entity?;
            if selection.matches(entity)? {
                visit(entity);
            }
        }
        Ok(())
    })
}

/// Those in a field's list of entities that match, in their order.
fn listed(holder: Entity, field: &str, filter: Dynamic) -> Fallible<Array> {
    select(&filter, |world, selection| {
        let list = reader(world, field).and_then(|reader| reader.get(holder));
        let list = list.map_err(refusal)?;
        let list = list.ok_or_else(|| refusal(format_args!("{holder} is dead, or has no `{field}`")))?;
        let misfit = || refusal(format_args!("`{field}` is not a list of entities: read it with `get`"));
        let Value::List(items) = &*list else {
            return Err(misfit());
        };
        meter::spend(items.len() as u64 / 16);
        let mut found = Vec::new();
        for item in items {
            match *item {
                Value::Entity(entity) if selection.matches(entity)? => {
                    found.push(entity);
                }
                Value::Entity(_) | Value::Null => {}
                _ => return Err(misfit()),
            }
        }
        array(found)
    })
}

pub(super) fn register(module: &mut Module) {
    functions! { module:
        "query" => query;
        "first" => first;
        "count" => count;
        "children" => |parent: Entity| call::with(|cx, _| list(cx.world.children(parent)));
    }
}

pub(super) fn register_for_lists(module: &mut Module) {
    functions! { module:
        "listed" => listed;
        "query" => |listed: &mut Array, filter: Dynamic| {
            let mut found = Array::new();
            among(listed, &filter, |entity| found.push(Dynamic::from(entity))).map(|()| found)
        };
        "count" => |listed: &mut Array, filter: Dynamic| {
            let mut count = 0_i64;
            among(listed, &filter, |_| count += 1).map(|()| count)
        };
    }
}

//! Names that a script spells out, and that nothing in the world has.

use std::any::TypeId;

use rankfile::{Entity, Error, KnownNames};
use rhai::{Expr, Position};

use super::calls::{Argument, type_of};
use crate::api::{FILTER_KEYS, anyone, check_condition, is_statistic, reader, tested_field, unknown_filter_key};
use crate::failure::advise_author;

#[derive(Clone, Copy)]
struct Name<'a> {
    text: &'a str,
    at: Position,
}

fn name(argument: Argument<'_>) -> Option<Name<'_>> {
    match argument? {
        Expr::StringConstant(text, at) => Some(Name { text, at: *at }),
        _ => None,
    }
}

/// The entries of a map that is written out.
fn entries(argument: Argument<'_>) -> Vec<(Name<'_>, Argument<'_>)> {
    let Some(Expr::Map(map, _)) = argument else {
        return Vec::new();
    };
    let (entries, _) = &**map;
    entries
        .iter()
        .map(|(key, value)| {
            (
                Name {
                    text: key.as_str(),
                    at: key.pos,
                },
                Some(value),
            )
        })
        .collect()
}

pub(super) struct NameChecker<'w> {
    known: KnownNames<'w>,
    pub warnings: Vec<(Position, String)>,
}

impl<'w> NameChecker<'w> {
    pub fn new(known: KnownNames<'w>) -> Self {
        Self {
            known,
            warnings: Vec::new(),
        }
    }

    pub fn check_call(&mut self, function: &str, arguments: &[Argument<'_>]) {
        let known = self.known;
        match (function, arguments) {
            // Maps and strings have these three methods too.
            ("get" | "remove", &[receiver, component]) | ("set", &[receiver, component, _])
                if !self.is_about_component(receiver, component) => {}
            ("get" | "set" | "set_each" | "has" | "insert" | "remove", &[_, component, ref rest @ ..]) => {
                self.component(name(component), rest.first().copied().flatten());
            }
            ("spawn" | "spawn_now", &[descriptor, ref overrides @ ..]) => {
                self.descriptor(descriptor);
                self.components_with_values(overrides.first().copied().flatten());
            }
            (
                "link" | "unlink" | "target" | "targets" | "linked" | "linked_in_order" | "reorder" | "ancestors"
                | "descendants" | "despawn_tree" | "clone_tree" | "set_tree_enabled",
                &[_, link, ..],
            ) => self.link(name(link)),
            ("is_a" | "despawn_as", &[_, descriptor]) => self.descriptor(descriptor),
            ("attach", &[_, script]) => self.look_up(name(script), |name| known.script(name)),
            ("send", &[event, ..]) => self.look_up(name(event), |name| known.event(name)),
            ("param", &[param]) => self.look_up(name(param), |name| known.world().param(name).map(drop)),
            ("events" | "count_events", &[event]) => {
                self.look_up(name(event), |name| known.world().count_declared_events(name).map(drop))
            }
            ("resource" | "set_resource", &[resource, ..]) => {
                self.look_up(name(resource), |name| known.world().resource_field(name, "").map(drop));
            }
            ("query" | "first" | "count" | "in_random_order" | "empty_cells" | "random_empty_cell", &[filter])
            | ("query" | "count" | "occupants" | "is_empty_cell", &[_, filter])
            | ("neighbours" | "neighbours4" | "neighbour_share" | "neighbour_share4", &[_, .., filter]) => {
                self.filter(filter)
            }
            ("walk" | "walk4", &[_, ref filters @ ..]) => filters.iter().for_each(|&filter| self.filter(filter)),
            ("listed", &[_, field, filter]) => {
                self.look_up(name(field), |field| reader(known.world(), field).map(drop));
                self.filter(filter);
            }
            ("within" | "nearest" | "in_box" | "offset", &[first, ref rest @ ..]) => {
                let component = name(first);
                self.look_up(component, |name| known.world().space_named(name).map(drop));
                if let (Some(_), &[_, _, filter]) | (None, &[_, filter] | &[_, _, filter]) = (component, rest) {
                    self.filter(filter);
                }
            }
            (_, &[ref among @ .., field]) if is_statistic(function) => {
                self.look_up(name(field), |field| reader(known.world(), field).map(drop));
                if let &[filter] = among {
                    self.filter(filter);
                }
            }
            _ => {}
        }
    }

    fn look_up(&mut self, name: Option<Name<'_>>, find: impl FnOnce(&str) -> Result<(), Error>) {
        if let Some(name) = name
            && let Err(error) = find(name.text)
        {
            self.warnings.push((name.at, advise_author(&error.to_string())));
        }
    }

    fn is_about_component(&self, receiver: Argument<'_>, component: Argument<'_>) -> bool {
        if let Some(id) = type_of(receiver) {
            return id == TypeId::of::<Entity>();
        }
        name(component).is_some_and(|name| match self.known.component(name.text) {
            Err(Error::Unknown { nearest, .. }) => nearest.is_some() && name.text.starts_with(char::is_uppercase),
            _ => true,
        })
    }

    fn descriptor(&mut self, descriptor: Argument<'_>) {
        let world = self.known.world();
        self.look_up(name(descriptor), |name| world.descriptor(name).map(drop));
    }

    fn link(&mut self, link: Option<Name<'_>>) {
        let world = self.known.world();
        self.look_up(link, |name| world.linked_named(name, anyone()).map(drop));
    }

    /// `fields` is a path, or a map of values.
    fn component(&mut self, component: Option<Name<'_>>, fields: Argument<'_>) {
        let known = self.known;
        self.look_up(component, |name| known.component(name));
        let Some(component) = component else { return };
        let path = name(fields).filter(|path| !path.text.is_empty());
        self.look_up(path, |path| {
            known.field(component.text, path.split('.').next().unwrap_or(path))
        });
        for (field, _) in entries(fields) {
            self.look_up(Some(field), |field| known.field(component.text, field));
        }
    }

    fn components_with_values(&mut self, map: Argument<'_>) {
        for (component, value) in entries(map) {
            self.component(Some(component), value);
        }
    }

    /// One name, or an array of them.
    fn components(&mut self, names: Argument<'_>) {
        if let Some(Expr::Array(items, _)) = names {
            for item in items {
                self.component(name(Some(item)), None);
            }
        } else {
            self.component(name(names), None);
        }
    }

    fn filter(&mut self, filter: Argument<'_>) {
        self.components(filter);
        for (key, value) in entries(filter) {
            match key.text {
                "with" | "without" => self.components(value),
                "is_a" => self.descriptor(value),
                "index" => self.components_with_values(value),
                "linked" => {
                    for (link, _) in entries(value) {
                        self.link(Some(link));
                    }
                }
                test if tested_field(test).is_some() => {
                    let (world, wanted) = (self.known.world(), name(value).map(|name| name.text));
                    self.look_up(Some(key), |test| check_condition(world, test, wanted));
                }
                other if !FILTER_KEYS.contains(&other) => self.warnings.push((key.at, unknown_filter_key(other))),
                _ => {}
            }
        }
    }
}

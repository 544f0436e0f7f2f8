//! Resolved descriptors for people and tools, with the source of every value.

use std::fmt;
use std::sync::Arc;

use super::mentions::Misspelling;
use super::node::Node;
use super::report::Place;
use super::resolve::Resolved;
use crate::{DescriptorId, Error, Group, Project, Value, World};

/// Turns a place in a file into a line.
struct FileLines {
    path: String,
    /// Where each line after the first starts.
    starts: Vec<u32>,
}

/// A descriptor of a project, with all that it inherits. See [`World::describe`].
#[derive(Clone)]
pub struct Description {
    name: &'static str,
    place: Place,
    is_child: bool,
    resolved: Arc<Resolved>,
    files: Arc<[FileLines]>,
}

/// One value of a resolved descriptor, and where it came from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Origin {
    /// The component's name.
    pub component: &'static str,
    /// The keys that lead to the value; none if it is the whole component.
    pub field: Vec<String>,
    /// The value: anything but a table with entries.
    pub value: Value,
    /// The descriptor that set it, or `None` for a default.
    pub descriptor: Option<DescriptorId>,
    /// The file and the line, or `None` for a default and for what code set.
    pub source: Option<(String, usize)>,
}

pub(crate) fn describe(world: &World, project: &Project) -> Result<Vec<Description>, Error> {
    let descriptors = super::resolve_project(world, project, Misspelling::IsMistake)?.descriptors;
    let lines_of = |(path, text): (&str, &str)| FileLines {
        path: path.into(),
        starts: text.match_indices('\n').map(|(at, _)| at as u32 + 1).collect(),
    };
    let files: Arc<[FileLines]> = project.files().map(lines_of).collect();
    Ok(descriptors
        .into_iter()
        .map(|(name, resolved)| Description {
            name,
            place: resolved.place.expect("a file defines it"),
            is_child: false,
            resolved,
            files: files.clone(),
        })
        .collect())
}

impl Description {
    /// The descriptor's name, or the child's.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The file and the line that define it. For a child that code supplies, they are those of its parent.
    pub fn source(&self) -> (&str, usize) {
        self.locate(self.place)
    }

    /// Whether it can only be extended.
    pub fn is_abstract(&self) -> bool {
        self.resolved.is_abstract
    }

    /// All that it extends, directly or not, by name. For a child, that includes its descriptor.
    pub fn ancestors(&self) -> impl Iterator<Item = DescriptorId> {
        self.resolved
            .ancestors
            .iter()
            .copied()
            .filter(|ancestor| self.is_child || ancestor.name() != self.name)
    }

    /// The group that it or a base names.
    pub fn group(&self) -> Option<Group> {
        self.resolved.group
    }

    /// Its scripts, in the order in which they are attached.
    pub fn scripts(&self) -> impl Iterator<Item = &'static str> {
        self.resolved.scripts.iter().map(|script| script.as_str())
    }

    /// Its components by name, with defaults filled in. A local component's value is null, and a reference is
    /// its text.
    pub fn components(&self) -> impl Iterator<Item = (&'static str, Value)> {
        self.resolved
            .components
            .iter()
            .map(|(&name, merged)| (name, merged.value()))
    }

    /// Its children, by name, which is the order in which they are spawned.
    pub fn children(&self) -> impl Iterator<Item = Self> {
        self.resolved.children.iter().map(|(name, child)| Self {
            name: name.as_str(),
            place: child.place.unwrap_or(self.place),
            is_child: true,
            resolved: child.resolved.clone(),
            files: self.files.clone(),
        })
    }

    /// Those of its components that are links, by name, each with its policy for a dead target as a file spells it.
    pub fn links(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let components = self.resolved.components.iter();
        components.filter_map(|(&name, merged)| Some((name, merged.info.rules.as_ref()?.policy_name()?)))
    }

    /// Every value of every component, with its source.
    pub fn origins(&self) -> Vec<Origin> {
        let mut origins = Vec::new();
        for (&name, merged) in &self.resolved.components {
            self.trace(name, Vec::new(), merged.value(), Some(&merged.node), &mut origins);
        }
        origins
    }

    /// Lists the values within `value`, which lies at `field`. `node` is what was written for it, if anything was.
    fn trace(
        &self,
        component: &'static str,
        field: Vec<String>,
        value: Value,
        node: Option<&Node>,
        all: &mut Vec<Origin>,
    ) {
        match value {
            Value::Map(entries) if !entries.is_empty() => {
                for (key, value) in entries {
                    let inner = node.and_then(|node| node.table().map_or(Some(node), |table| table.get(&key)));
                    self.trace(component, [&field[..], &[key]].concat(), value, inner, all);
                }
            }
            value => {
                let source = node.and_then(|node| node.places).map(|places| self.locate(places.key));
                let source = source.map(|(path, line)| (path.into(), line));
                all.push(Origin {
                    component,
                    field,
                    value,
                    descriptor: node.and_then(|node| node.owner),
                    source,
                });
            }
        }
    }

    fn locate(&self, place: Place) -> (&str, usize) {
        let FileLines { path, starts } = &self.files[place.file as usize];
        (path, starts.partition_point(|&start| start <= place.start) + 1)
    }
}

impl fmt::Debug for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Description").field(&self.name).finish()
    }
}

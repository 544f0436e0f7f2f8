//! Checking that references make no cycle of an acyclic link. Only the branches that hold such links are expanded.

use std::collections::BTreeMap;

use super::{Components, Resolved, Resolver};
use crate::base::name::Name;
use crate::content::files::limits::UNIT;
use crate::content::files::references::Written;
use crate::content::files::report::{Place, Quoted};
use crate::plan::{Edge, Start, acyclic_targets, find_cycle};

/// What an entity or a link of the graph counts towards the limit on resolved bytes.
const WEIGHT: u64 = 4 * UNIT;

/// The references that acyclic links lead to, each with its link's name.
pub(super) fn acyclic_links(components: &Components) -> impl Iterator<Item = (Name, &Written)> {
    let built = components.values().filter_map(|merged| merged.built.get());
    let parts = built.filter_map(|built| Some((built.part.as_ref().ok()?, &built.references)));
    parts.flat_map(|(part, written)| {
        let targets = acyclic_targets(part).into_iter();
        targets.map(|number| (part.info.name, &written[number]))
    })
}

/// Entities, numbered as they are met, and the links between them.
pub(super) struct Graph {
    parent_link: Name,
    /// By the parent's number and the child's name. A spawn's name has no parent.
    numbers: BTreeMap<(Option<usize>, Name), usize>,
    entities: usize,
    edges: Vec<Edge>,
    /// For each edge, unless it leads from a child to its parent.
    written: Vec<Option<Written>>,
    /// Work since it was last charged.
    steps: u64,
}

impl Graph {
    fn new_entity(&mut self) -> usize {
        self.entities += 1;
        self.entities - 1
    }

    fn named(&mut self, parent: Option<usize>, name: Name) -> usize {
        self.steps += 1;
        if let Some(&known) = self.numbers.get(&(parent, name)) {
            return known;
        }
        let entity = self.new_entity();
        self.numbers.insert((parent, name), entity);
        if let Some(parent) = parent {
            self.link(self.parent_link, entity, parent, None);
        }
        entity
    }

    fn link(&mut self, link: Name, holder: usize, target: usize, written: Option<Written>) {
        self.steps += 1;
        self.edges.push(Edge { link, holder, target });
        self.written.push(written);
    }

    /// Adds the links of the last entity of `line`, whose others are its ancestors, and those of its descendants.
    /// It stops once it has taken `most_steps`.
    fn add(&mut self, line: &mut Vec<usize>, components: &Components, tree: &Resolved, most_steps: u64) {
        let holder = line[line.len() - 1];
        for (link, written) in acyclic_links(components) {
            let start = match written.reference.start {
                Start::Above(levels) => line[line.len() - 1 - usize::from(levels)],
                Start::Spawn(name) => self.named(None, name),
            };
            let path = written.reference.path.iter();
            let target = path.fold(start, |parent, &name| self.named(Some(parent), name));
            self.link(link, holder, target, Some(written.clone()));
        }
        for (&name, child) in &tree.children {
            self.steps += 1;
            if child.resolved.has_acyclic_links && self.steps <= most_steps {
                line.push(self.named(Some(holder), name));
                self.add(line, &child.resolved.components, &child.resolved, most_steps);
                line.pop();
            }
        }
    }
}

impl Resolver<'_, '_> {
    pub(super) fn new_graph(&self) -> Graph {
        let parent = self.world.descriptor_table().child_columns().parent;
        Graph {
            parent_link: self.world.store().info(parent).name,
            numbers: BTreeMap::new(),
            entities: 0,
            edges: Vec::new(),
            written: Vec::new(),
            steps: 0,
        }
    }

    /// Adds a tree whose root has `components`, and the name of a spawn if it is one with a name.
    pub(super) fn add_to_graph(
        &mut self,
        graph: &mut Graph,
        name: Option<Name>,
        components: &Components,
        tree: &Resolved,
        place: Place,
    ) -> Option<()> {
        let root = match name {
            Some(name) => graph.named(None, name),
            None => graph.new_entity(),
        };
        graph.add(
            &mut vec![root],
            components,
            tree,
            super::limits::RESOLVED_BYTES / WEIGHT,
        );
        self.charge(WEIGHT * std::mem::take(&mut graph.steps), place)
    }

    pub(super) fn report_cycle(&mut self, graph: &Graph, within: &str, fallback: Place) {
        let Some(cycle) = find_cycle(&graph.edges) else { return };
        let written = cycle.iter().filter_map(|&edge| graph.written[edge].as_ref());
        let last = written
            .max_by_key(|written| written.place)
            .expect("a tree has no cycle of its own");
        let (link, text) = (graph.edges[cycle[0]].link, last.reference.to_string());
        self.report.add(
            last.place.unwrap_or(fallback),
            format_args!(
                "{} closes a cycle of the acyclic link `{link}` {within}: remove one link",
                Quoted(&text)
            ),
        );
    }
}

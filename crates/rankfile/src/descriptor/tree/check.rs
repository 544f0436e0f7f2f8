//! What is checked before a tree takes any slot: that its references lead somewhere, and that its links are alive.

use std::any::Any;

use super::write::Cursor;
use crate::change::Timing;
use crate::descriptor::{Descriptor, sealed};
use crate::plan::{DynamicValue, OVERRIDDEN, Reference, Start, TreeNode, node_above, node_below, reference_of};
use crate::plan::{Edge, PlanId, Plans, acyclic_targets, find_cycle};
use crate::storage::{ColumnId, Store};
use crate::{Base, Component, DescriptorId, Error, ValueError, World};

/// Checks the references that lie in a tree's plans. Files are checked when they are compiled, but code may since have
/// removed a child, or combined two descriptors. `edges` are the acyclic links of any values that are not in the plans.
pub(super) fn planned_references(world: &World, nodes: &[TreeNode], mut edges: Vec<Edge>) -> Result<(), Error> {
    for (position, node) in nodes.iter().enumerate() {
        let contents = world.descriptor_table().plans()[node.plan].contents();
        for (step, value) in contents.dynamic_values() {
            if contents.steps[step] != OVERRIDDEN {
                references(nodes, position, value, &mut edges)?;
            }
        }
    }
    find_cycle(&edges).map_or(Ok(()), |cycle| {
        Err(Error::Value {
            what: format!("component `{}`", edges[cycle[0]].link),
            cause: ValueError::new("it is an acyclic link, and its references make a cycle: replace one of the values"),
        })
    })
}

/// Checks that the references in one value lead somewhere, and adds the acyclic links among them to `edges`.
fn references(nodes: &[TreeNode], holder: usize, value: &DynamicValue, edges: &mut Vec<Edge>) -> Result<(), Error> {
    let follow = |reference: &Reference| match reference.start {
        Start::Above(levels) => node_below(nodes, node_above(nodes, holder, levels)?, &reference.path),
        Start::Spawn(_) => None,
    };
    if let Some(reference) = value.find_reference(|reference| follow(reference).is_none()) {
        return Err(value.unresolved(reference));
    }
    let link = value.info.name;
    for number in acyclic_targets(value) {
        edges.extend(follow(&value.references()[number]).map(|target| Edge { link, holder, target }));
    }
    Ok(())
}

/// Checks the values that a descriptor hands over; see `tree::check`.
pub(super) fn values(
    world: &World,
    plan: PlanId,
    descriptor: &impl Descriptor,
    timing: Timing,
) -> Result<Vec<(usize, ColumnId)>, Error> {
    let plans = world.descriptor_table().plans();
    let nodes = plans[plan].tree();
    let mut checker = Checker {
        store: world.store(),
        plans,
        nodes,
        timing,
        cursor: Cursor::at(plans, nodes, 0),
        edges: Vec::new(),
        dangling: Ok(Vec::new()),
    };
    descriptor.describe(&mut checker);
    if !checker.edges.is_empty() {
        planned_references(world, nodes, checker.edges)?;
    }
    checker.dangling
}

struct Checker<'a> {
    store: &'a Store,
    plans: &'a Plans,
    nodes: &'a [TreeNode],
    timing: Timing,
    cursor: Cursor<'a>,
    edges: Vec<Edge>,
    dangling: Result<Vec<(usize, ColumnId)>, Error>,
}

impl Checker<'_> {
    fn check_links(&mut self, column: ColumnId, value: &dyn Any, references: &[Reference]) {
        let is_to_come = |target| reference_of(target, references).is_some();
        let verdict = self.timing.lets_dangle_besides(self.store, column, value, is_to_come);
        match (verdict, &mut self.dangling) {
            (Ok(true), Ok(dangling)) => dangling.push((self.cursor.node, column)),
            (Err(error), Ok(_)) => self.dangling = Err(error),
            _ => {}
        }
    }
}

impl sealed::Outline for Checker<'_> {
    #[inline]
    fn add<T: Component>(&mut self, value: &T) {
        if let Some(column) = self.cursor.next_column()
            && T::HAS_TARGETS
        {
            self.check_links(column, value, &[]);
        }
    }

    fn add_value(&mut self, value: &DynamicValue) {
        let Some(column) = self.cursor.next_column() else {
            return;
        };
        if let Err(error) = references(self.nodes, self.cursor.node, value, &mut self.edges) {
            self.dangling = Err(error);
        }
        self.check_links(column, value.value.value(), value.references());
    }

    fn add_base<B: Base>(&mut self) {}

    /// Its values were checked with the plan.
    fn add_dynamic(&mut self, _id: DescriptorId) {
        for _ in &self.cursor.next_dynamic().values {
            self.cursor.next_column();
        }
    }

    fn scope(&mut self, body: impl FnOnce(&mut Self)) {
        body(self);
    }

    fn add_child(&mut self, _name: &'static str, child: &impl Descriptor) {
        if let Some(node) = self.cursor.next_child() {
            let parent = std::mem::replace(&mut self.cursor, Cursor::at(self.plans, self.nodes, node));
            child.describe(self);
            self.cursor = parent;
        }
    }
}

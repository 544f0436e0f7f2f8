//! What is checked before a tree takes any slot: that its references lead somewhere, and that its links are alive.

use std::any::Any;

use super::write::Cursor;
use super::{Placed, Surroundings};
use crate::change::Timing;
use crate::descriptor::{Descriptor, sealed};
use crate::plan::{DynamicValue, OVERRIDDEN, Reference, Start, TreeNode, node_above, node_below, reference_of};
use crate::storage::{ColumnId, Store};
use crate::{Base, Component, DescriptorId, Error, World};

/// Checks the references that lie in a tree's plans. A descriptor in code may have removed the child that one names.
pub(super) fn planned_references(world: &World, nodes: &[TreeNode]) -> Result<(), Error> {
    for (position, node) in nodes.iter().enumerate() {
        let contents = world.descriptor_table().plans()[node.plan].contents();
        for (step, value) in contents.dynamic_values() {
            let leads_nowhere = |reference: &Reference| match reference.start {
                Start::Above(levels) => node_above(nodes, position, levels)
                    .and_then(|start| node_below(nodes, start, &reference.path))
                    .is_none(),
                Start::Spawn(_) => true,
            };
            if contents.steps[step] != OVERRIDDEN
                && let Some(reference) = value.find_reference(leads_nowhere)
            {
                return Err(value.unresolved(reference));
            }
        }
    }
    Ok(())
}

/// Checks the values that a descriptor hands over; see `tree::check`.
pub(super) fn values(
    world: &World,
    tree: Placed,
    descriptor: &impl Descriptor,
    timing: Timing,
) -> Result<Vec<(usize, ColumnId)>, Error> {
    let plans = world.descriptor_table().plans();
    let mut checker = Checker {
        store: world.store(),
        around: Surroundings {
            plans,
            entities: &[],
            named: &[],
        },
        tree,
        timing,
        cursor: Cursor::at(plans, plans[tree.plan].tree(), 0),
        dangling: Ok(Vec::new()),
    };
    descriptor.describe(&mut checker);
    checker.dangling
}

struct Checker<'a> {
    store: &'a Store,
    around: Surroundings<'a>,
    tree: Placed,
    timing: Timing,
    cursor: Cursor<'a>,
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
        let leads_nowhere =
            |reference: &Reference| self.around.follow(self.tree, self.cursor.node, reference).is_none();
        if let Some(reference) = value.find_reference(leads_nowhere) {
            self.dangling = Err(value.unresolved(reference));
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
            let plans = self.around.plans;
            let parent = std::mem::replace(&mut self.cursor, Cursor::at(plans, plans[self.tree.plan].tree(), node));
            child.describe(self);
            self.cursor = parent;
        }
    }
}

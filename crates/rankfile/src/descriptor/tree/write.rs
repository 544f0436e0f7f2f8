//! Writing the values of a tree whose entities have their slots, with real handles in place of references.

use std::slice;
use std::sync::Arc;

use super::{Placed, Surroundings};
use crate::base::bits::{BLOCK, bit};
use crate::descriptor::write::mark_ancestry;
use crate::descriptor::{Descriptor, sealed};
use crate::plan::{ChildColumns, DynamicDescriptor, DynamicValue, OVERRIDDEN, Plans, TreeNode};
use crate::storage::{ColumnId, MISMATCH, Store};
use crate::{Component, DescriptorId, Error};

/// What is left of one node's plan, on the way through its descriptor.
pub(super) struct Cursor<'a> {
    pub node: usize,
    steps: slice::Iter<'a, ColumnId>,
    dynamics: slice::Iter<'a, Arc<DynamicDescriptor>>,
    children: slice::Iter<'a, Option<usize>>,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn at(plans: &'a Plans, nodes: &'a [TreeNode], node: usize) -> Self {
        let contents = plans[nodes[node].plan].contents();
        let own_steps = contents.steps.len() - usize::from(node != 0);
        Self {
            node,
            steps: contents.steps[..own_steps].iter(),
            dynamics: contents.dynamics.iter(),
            children: nodes[node].handed_over.iter(),
        }
    }

    /// The column of the next value, unless that is overridden.
    #[inline(always)]
    pub fn next_column(&mut self) -> Option<ColumnId> {
        let &step = self.steps.next().expect(MISMATCH);
        (step != OVERRIDDEN).then_some(step)
    }

    #[inline(always)]
    pub fn next_dynamic(&mut self) -> &'a DynamicDescriptor {
        self.dynamics.next().expect(MISMATCH)
    }

    /// The node of the next child, unless that is replaced or removed.
    #[inline(always)]
    pub fn next_child(&mut self) -> Option<usize> {
        *self.children.next().expect(MISMATCH)
    }

    #[inline(always)]
    fn assert_finished(&self) {
        assert!(self.steps.len() == 0 && self.children.len() == 0, "{MISMATCH}");
    }
}

#[inline(always)]
pub(super) fn tree(
    store: &mut Store,
    columns: &ChildColumns,
    around: Surroundings<'_>,
    tree: Placed,
    descriptor: impl Descriptor,
) -> Result<(), Error> {
    let nodes = around.plans[tree.plan].tree();
    let mut writer = TreeWriter {
        store,
        around,
        tree,
        nodes,
        cursor: Cursor::at(around.plans, nodes, 0),
        slot: around.entities[tree.first].index(),
        error: None,
    };
    descriptor.write_values(&mut writer);
    writer.cursor.assert_finished();
    writer.write_planned(columns)
}

struct TreeWriter<'a> {
    store: &'a mut Store,
    around: Surroundings<'a>,
    tree: Placed,
    nodes: &'a [TreeNode],
    cursor: Cursor<'a>,
    /// The slot of the cursor's node.
    slot: usize,
    /// A writer's methods cannot fail, so the first failure waits here.
    error: Option<Error>,
}

impl<'a> TreeWriter<'a> {
    /// Returns the cursor that it leaves.
    #[inline(always)]
    fn turn_to(&mut self, cursor: Cursor<'a>) -> Cursor<'a> {
        self.slot = self.around.entities[self.tree.first + cursor.node].index();
        std::mem::replace(&mut self.cursor, cursor)
    }

    /// Writes all that no descriptor hands over: dynamic children, ancestry, parents and names.
    fn write_planned(mut self, columns: &ChildColumns) -> Result<(), Error> {
        let Surroundings { plans, entities, .. } = self.around;
        let entities = &entities[self.tree.first..];
        for (position, node) in self.nodes.iter().enumerate() {
            let slot = entities[position].index();
            if node.is_dynamic {
                self.turn_to(Cursor::at(plans, self.nodes, position));
                self.put_next_dynamic();
            }
            mark_ancestry(plans[node.plan].contents(), self.store, slot / BLOCK, bit(slot));
            if let Some((parent, name)) = node.parent {
                (columns.put)(columns, self.store, slot, entities[parent], name);
            }
        }
        self.error.map_or(Ok(()), Err)
    }

    #[inline]
    fn put_next_dynamic(&mut self) {
        for value in &self.cursor.next_dynamic().values {
            sealed::Writer::put_value(self, value);
        }
    }

    #[inline(never)]
    fn put_with_references(&mut self, column: ColumnId, value: &DynamicValue) {
        let (around, tree, node) = (self.around, self.tree, self.cursor.node);
        match value.with_entities(|reference| Some(around.entities[around.follow(tree, node, reference)?])) {
            Ok(made) => made.put(self.store, column, self.slot),
            Err(error) => _ = self.error.get_or_insert(error),
        }
    }
}

impl sealed::Writer for TreeWriter<'_> {
    #[inline(always)]
    fn put<T: Component>(&mut self, value: T) {
        if let Some(column) = self.cursor.next_column() {
            self.store.put(column, self.slot, value);
        }
    }

    #[inline]
    fn put_value(&mut self, value: &DynamicValue) {
        match self.cursor.next_column() {
            Some(column) if value.references.is_some() => self.put_with_references(column, value),
            Some(column) => value.value.put(self.store, column, self.slot),
            None => {}
        }
    }

    #[inline]
    fn put_dynamic(&mut self, _id: DescriptorId) {
        self.put_next_dynamic();
    }

    #[inline]
    fn put_child(&mut self, _name: &'static str, child: impl Descriptor) {
        if let Some(node) = self.cursor.next_child() {
            let parent = self.turn_to(Cursor::at(self.around.plans, self.nodes, node));
            child.write_values(self);
            self.turn_to(parent).assert_finished();
        }
    }
}

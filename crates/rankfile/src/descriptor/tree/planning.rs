//! From a descriptor's contents to the nodes of its tree. Each node gets an ordinary plan.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::check;
use crate::base::name::Name;
use crate::descriptor::planning::{check_contents, contents_of_dynamic};
use crate::plan::{Child, Contents, DynamicDescriptor, Extent, Plan, PlanId, TreeNode};
use crate::{Error, Group, World};

/// Whether a spawn has to know more than one entity's columns.
pub(in crate::descriptor) fn is_tree(contents: &Contents) -> bool {
    !contents.children.is_empty() || contents.has_references
}

/// Makes and keeps the plan of a tree. `name` is the descriptor's, for errors.
pub(in crate::descriptor) fn keep_tree(
    world: &mut World,
    name: &'static str,
    mut contents: Contents,
    group: Option<Group>,
    shape: u64,
) -> Result<PlanId, Error> {
    if let Some(reason) = extent_of(&contents).refusal() {
        return Err(Error::Descriptor { name, reason });
    }
    let children = std::mem::take(&mut contents.children);
    let plans_before = world.descriptor_table().plans().len();
    let mut tree = TreeBuilder {
        world,
        name,
        nodes: Vec::new(),
        dynamic_plans: BTreeMap::new(),
    };
    let built = tree.keep_plan(contents, group).and_then(|root| {
        tree.add_node(root, None, false, children)?;
        check::planned_references(tree.world, &tree.nodes, Vec::new())?;
        Ok(root)
    });
    let plans = tree.world.store_and_descriptors().1.plans_mut();
    match built {
        Ok(root) => plans.add_tree(shape, root, tree.nodes),
        Err(_) => plans.truncate(plans_before),
    }
    built
}

/// Where the last word on each name stands in the list, unless that removes the child.
fn surviving(children: &[(Name, Child)]) -> BTreeMap<Name, usize> {
    let mut last = BTreeMap::new();
    for (position, (name, child)) in children.iter().enumerate() {
        match child {
            Child::Removed => last.remove(name),
            _ => last.insert(*name, position),
        };
    }
    last
}

fn extent_of(contents: &Contents) -> Extent {
    let children = surviving(&contents.children).into_values();
    Extent::above(children.map(|position| match &contents.children[position].1 {
        Child::Typed(contents) => extent_of(contents),
        Child::Dynamic(descriptor) => descriptor.extent,
        Child::Removed => unreachable!("a removed child does not survive"),
    }))
}

struct TreeBuilder<'w> {
    world: &'w mut World,
    name: &'static str,
    nodes: Vec<TreeNode>,
    /// A descriptor that appears many times in the tree has one plan.
    dynamic_plans: BTreeMap<*const DynamicDescriptor, PlanId>,
}

impl TreeBuilder<'_> {
    fn keep_plan(&mut self, contents: Contents, group: Option<Group>) -> Result<PlanId, Error> {
        check_contents(self.world, &contents)?;
        let (store, descriptors) = self.world.store_and_descriptors();
        Ok(descriptors.plans_mut().add_node(Plan::new(store, contents, group)))
    }

    fn keep_child_plan(&mut self, name: Name, mut contents: Contents) -> Result<PlanId, Error> {
        let parent = self.world.descriptor_table().child_columns().parent;
        if contents.steps.contains(&parent) {
            return Err(Error::Descriptor {
                name: self.name,
                reason: format!("its child `{name}` gets a `Parent` from its place in the tree: leave that out"),
            });
        }
        contents.steps.push(parent);
        self.keep_plan(contents, None)
    }

    /// Adds a node and its descendants, and returns its position.
    fn add_node(
        &mut self,
        plan: PlanId,
        parent: Option<(usize, Name)>,
        is_dynamic: bool,
        mut children: Vec<(Name, Child)>,
    ) -> Result<usize, Error> {
        let node = self.nodes.len();
        self.nodes.push(TreeNode {
            plan,
            parent,
            children: Vec::new(),
            handed_over: Vec::new(),
            is_dynamic,
        });
        let is_typed = |position: &usize| matches!(children[*position].1, Child::Typed(_));
        let typed: Vec<_> = (0..children.len()).filter(is_typed).collect();
        let mut placed = vec![None; children.len()];
        for (name, position) in surviving(&children) {
            let child = std::mem::replace(&mut children[position].1, Child::Removed);
            let child = self.add_child(node, name, child)?;
            self.nodes[node].children.push((name, child));
            placed[position] = Some(child);
        }
        self.nodes[node].handed_over = typed.into_iter().map(|position| placed[position]).collect();
        Ok(node)
    }

    fn add_child(&mut self, parent: usize, name: Name, child: Child) -> Result<usize, Error> {
        match child {
            Child::Typed(mut contents) => {
                let children = std::mem::take(&mut contents.children);
                let plan = self.keep_child_plan(name, contents)?;
                self.add_node(plan, Some((parent, name)), false, children)
            }
            Child::Dynamic(descriptor) => {
                let plan = self.dynamic_plan(name, &descriptor)?;
                self.add_node(plan, Some((parent, name)), true, descriptor.listed_children().collect())
            }
            Child::Removed => unreachable!("a removed child does not survive"),
        }
    }

    fn dynamic_plan(&mut self, name: Name, descriptor: &Arc<DynamicDescriptor>) -> Result<PlanId, Error> {
        if let Some(&known) = self.dynamic_plans.get(&Arc::as_ptr(descriptor)) {
            return Ok(known);
        }
        let mut contents = contents_of_dynamic(self.world, descriptor)?;
        contents.children = Vec::new();
        let plan = self.keep_child_plan(name, contents)?;
        self.dynamic_plans.insert(Arc::as_ptr(descriptor), plan);
        Ok(plan)
    }
}

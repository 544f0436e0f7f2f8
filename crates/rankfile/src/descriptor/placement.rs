//! Where a descriptor's entities will be placed, for a caller that has only a shared world and so can make no plan.
//! The answer is the same with a plan and without.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Descriptor, sealed};
use crate::base::name::Name;
use crate::plan::{DynamicDescriptor, DynamicValue, PlanId};
use crate::registry::info_of;
use crate::storage::{ComponentInfo, PlacementKey};
use crate::{Base, Component, DescriptorId, Group, World};

/// Visits the key of each entity, in the order in which they are spawned.
#[cold]
pub(super) fn for_each_key(
    world: &World,
    descriptor: &impl Descriptor,
    group: Option<Group>,
    shape: u64,
    visit: &mut dyn FnMut(&Arc<PlacementKey>),
) {
    let plans = world.descriptor_table().plans();
    let key_of = |plan: PlanId| world.store().slots().pool_key(plans[plan].pool());
    if let Some(plan) = plans.find(shape) {
        return visit(key_of(plan));
    }
    if let Some(plan) = plans.find_tree(shape) {
        return plans[plan].tree().iter().for_each(|node| visit(key_of(node.plan)));
    }
    let mut reader = KeyReader::new(world);
    descriptor.describe(&mut reader);
    reader.group = group.or(reader.group);
    reader.visit_keys(visit);
}

/// It passes over a descriptor's mistakes, which are reported when the spawn applies.
struct KeyReader<'w> {
    world: &'w World,
    components: Vec<Name>,
    group: Option<Group>,
    children: BTreeMap<&'static str, Self>,
}

impl<'w> KeyReader<'w> {
    fn new(world: &'w World) -> Self {
        Self {
            world,
            components: Vec::new(),
            group: None,
            children: BTreeMap::new(),
        }
    }

    fn note(&mut self, info: &ComponentInfo) {
        if info.is_state() {
            self.components.push(info.name);
        }
    }

    fn note_dynamic(&mut self, descriptor: &DynamicDescriptor) {
        for value in &descriptor.values {
            self.note(&value.info);
        }
        self.group = descriptor.group.or(self.group);
        for (name, child) in &descriptor.children {
            self.new_child(name.as_str()).note_dynamic(child);
        }
    }

    fn new_child(&mut self, name: &'static str) -> &mut Self {
        let (world, mut child) = (self.world, Self::new(self.world));
        child.note(world.store().info(world.descriptor_table().child_columns().parent));
        self.children.entry(name).insert_entry(child).into_mut()
    }

    fn visit_keys(self, visit: &mut dyn FnMut(&Arc<PlacementKey>)) {
        let cluster = self.group.filter(|group| group.is_clustered());
        let cluster = cluster.map(|group| Name::new(group.name()));
        visit(&Arc::new(PlacementKey::new(self.components, cluster)));
        for child in self.children.into_values() {
            child.visit_keys(visit);
        }
    }
}

impl sealed::Outline for KeyReader<'_> {
    fn add<T: Component>(&mut self, _value: &T) {
        if let Ok(info) = info_of::<T>() {
            self.note(&info);
        }
    }

    fn add_value(&mut self, value: &DynamicValue) {
        self.note(&value.info);
    }

    fn add_base<B: Base>(&mut self) {}

    fn add_dynamic(&mut self, id: DescriptorId) {
        let table = self.world.descriptor_table();
        if let Ok(descriptor) = table.named(id.name()).and_then(|named| table.renewed(named)) {
            self.note_dynamic(&descriptor);
        }
    }

    fn scope(&mut self, body: impl FnOnce(&mut Self)) {
        body(self);
    }

    fn add_child(&mut self, name: &'static str, child: &impl Descriptor) {
        child.describe(self.new_child(name));
    }

    fn drop_child(&mut self, name: &'static str) {
        self.children.remove(name);
    }
}

//! Making a plan: checks a descriptor, registers its types and lists its contents.

use std::sync::Arc;

use super::{Descriptor, sealed, tree};
use crate::base::name::{Name, bare_name};
use crate::plan::{Child, Contents, DynamicDescriptor, DynamicValue, Plan, PlanId, checked_step};
use crate::registry::{column_for, register_base};
use crate::storage::ColumnId;
use crate::{Base, Component, DescriptorId, Error, Group, ValueError, World};

/// What becomes of the descriptor that is being looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Spawned,
    Extended,
}

/// The plan of a tree, or else a new one, which is kept.
#[cold]
pub(super) fn make_plan(
    world: &mut World,
    descriptor: &impl Descriptor,
    group: Option<Group>,
    shape: u64,
) -> Result<PlanId, Error> {
    if let Some(plan) = world.descriptor_table().plans().find_tree(shape) {
        return Ok(plan);
    }
    let contents = contents_of(world, descriptor, Use::Spawned)?;
    if tree::is_tree(&contents) {
        return tree::keep_tree(world, name_of(descriptor), contents, group, shape);
    }
    keep_plan(world, contents, group, shape)
}

/// A plan that has a tree, if only of one entity.
#[cfg(feature = "files")]
pub(super) fn tree_plan_for(world: &mut World, descriptor: &crate::Overridden) -> Result<PlanId, Error> {
    // Under a key of its own, so that other spawns of a plain descriptor keep their quick path.
    let shape = !super::shape::Shape::of(descriptor, None).key;
    if let Some(plan) = world.descriptor_table().plans().find_tree(shape) {
        return Ok(plan);
    }
    let contents = contents_of(world, descriptor, Use::Spawned)?;
    tree::keep_tree(world, descriptor.base.name(), contents, None, shape)
}

fn name_of<D>(_: &D) -> &'static str {
    Name::new(&bare_name::<D>()).as_str()
}

fn keep_plan(world: &mut World, contents: Contents, group: Option<Group>, shape: u64) -> Result<PlanId, Error> {
    check_contents(world, &contents)?;
    let (store, descriptors) = world.store_and_descriptors();
    Ok(descriptors.plans_mut().add(shape, Plan::new(store, contents, group)))
}

/// Asks every feature whether it can supply what a descriptor names.
pub(super) fn check_contents(world: &World, contents: &Contents) -> Result<(), Error> {
    world
        .hooks()
        .iter()
        .try_for_each(|hooks| hooks.check_contents(world, contents))
}

pub(super) fn contents_of<D: Descriptor>(world: &mut World, descriptor: &D, usage: Use) -> Result<Contents, Error> {
    let mut builder = PlanBuilder {
        world,
        contents: Contents::default(),
        in_scope: Vec::new(),
        usage,
        descriptor_name: bare_name::<D>,
        error: None,
    };
    descriptor.describe(&mut builder);
    match builder.error {
        Some(error) => Err(error),
        None => Ok(builder.contents),
    }
}

pub(super) fn contents_of_dynamic(world: &mut World, descriptor: &Arc<DynamicDescriptor>) -> Result<Contents, Error> {
    let mut contents = Contents::default();
    add_dynamic(world, &mut contents, descriptor)?;
    Ok(contents)
}

fn add_dynamic(world: &mut World, contents: &mut Contents, descriptor: &Arc<DynamicDescriptor>) -> Result<(), Error> {
    let descriptor = world.descriptor_table().renewed(descriptor)?;
    let store = world.store_mut();
    contents.dynamic_starts.push(contents.steps.len());
    for value in &descriptor.values {
        contents.steps.push(store.register(&value.info)?);
        contents.has_references |= value.references.is_some();
    }
    for ancestor in &descriptor.ancestors {
        contents.ancestors.push(ancestor.register(store)?);
    }
    for script in &descriptor.scripts {
        if !contents.scripts.contains(script) {
            contents.scripts.push(*script);
        }
    }
    contents.children.extend(descriptor.listed_children());
    contents.group = descriptor.group.or(contents.group);
    contents.dynamics.push(descriptor);
    Ok(())
}

struct PlanBuilder<'w> {
    world: &'w mut World,
    contents: Contents,
    /// The columns named directly in the current scope.
    in_scope: Vec<ColumnId>,
    usage: Use,
    descriptor_name: fn() -> String,
    /// The first mistake. An outline's methods cannot fail, so it waits here.
    error: Option<Error>,
}

impl PlanBuilder<'_> {
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<(), Error>) {
        if self.error.is_none() {
            self.error = step(self).err();
        }
    }

    fn add_column(&mut self, column: ColumnId) -> Result<(), Error> {
        if self.in_scope.contains(&column) {
            let component = self.world.store().info(column).name.as_str();
            return Err(Error::DuplicateComponent {
                component,
                descriptor: (self.descriptor_name)(),
            });
        }
        self.in_scope.push(column);
        self.contents.steps.push(column);
        Ok(())
    }

    fn add_descriptor(&mut self, id: DescriptorId) -> Result<(), Error> {
        let descriptor = self.world.descriptor_table().named(id.name())?.clone();
        if descriptor.is_abstract && self.usage == Use::Spawned {
            let reason = "it is abstract, so it can be extended but not spawned".into();
            return Err(Error::Descriptor {
                name: id.name(),
                reason,
            });
        }
        add_dynamic(self.world, &mut self.contents, &descriptor)
    }
}

impl sealed::Outline for PlanBuilder<'_> {
    fn add<T: Component>(&mut self, _value: &T) {
        self.attempt(|builder| {
            let column = column_for::<T>(builder.world.store_mut())?;
            builder.add_column(column)
        });
    }

    fn add_value(&mut self, value: &DynamicValue) {
        self.attempt(|builder| {
            if builder.world.descriptor_table().renewed_value(value)?.is_some() {
                let cause = ValueError::new("a reload has changed its fields: make the override again");
                return Err(Error::Value {
                    what: format!("component `{}`", value.info.name),
                    cause,
                });
            }
            let column = builder.world.store_mut().register(&value.info)?;
            builder.contents.has_references |= value.references.is_some();
            builder.add_column(column)
        });
    }

    fn add_base<B: Base>(&mut self) {
        self.attempt(|builder| {
            let name = DescriptorId::of::<B>().name();
            if builder
                .world
                .descriptor_table()
                .declared()
                .descriptors
                .contains_key(name)
            {
                let second = std::any::type_name::<B>();
                return Err(Error::NameClash {
                    name,
                    first: "a descriptor in a file",
                    second,
                });
            }
            builder
                .contents
                .ancestors
                .push(register_base::<B>(builder.world.store_mut())?);
            Ok(())
        });
    }

    fn add_dynamic(&mut self, id: DescriptorId) {
        self.attempt(|builder| builder.add_descriptor(id));
    }

    fn scope(&mut self, body: impl FnOnce(&mut Self)) {
        let outer_columns = std::mem::take(&mut self.in_scope);
        let outer_usage = std::mem::replace(&mut self.usage, Use::Extended);
        body(self);
        self.in_scope = outer_columns;
        self.usage = outer_usage;
    }

    fn add_child(&mut self, name: &'static str, child: &impl Descriptor) {
        self.attempt(|builder| {
            let name = checked_step(name)?;
            let contents = contents_of(builder.world, child, Use::Spawned)?;
            builder.contents.children.push((name, Child::Typed(contents)));
            Ok(())
        });
    }

    fn drop_child(&mut self, name: &'static str) {
        self.contents.children.push((Name::new(name), Child::Removed));
    }
}

//! Plans: all that a spawn needs to know, worked out once per shape of descriptor. A plan is a
//! cache, dropped whenever something that it depends on changes.

use std::any::Any;
use std::collections::BTreeSet;

use std::sync::Arc;

use super::{Part, Prepared, sealed};
use crate::ancestry::{Ancestor, register_base};
use crate::bits::{IdMap, mix, type_key};
use crate::component::info_of;
use crate::entity::Key;
use crate::name::{Name, bare_name};
use crate::record::Record;
use crate::storage::hook;
use crate::{Base, Component, Descriptor, DescriptorId, Entity, Error, Group, Parent, World};

/// A value that a later one overrides.
pub(super) const SKIP: u32 = u32::MAX;

/// Finds a descriptor's plan key, which for a typed one folds to a constant, and its parent.
pub(crate) struct Probe {
    pub key: u64,
    pub parent: Option<Entity>,
}

impl Probe {
    #[inline(always)]
    pub fn of(descriptor: &impl Descriptor, group: Option<Group>) -> Self {
        let mut probe = Self { key: 1, parent: None };
        descriptor.describe(&mut probe);
        if let Some(group) = group {
            probe.key = mix(probe.key, if group.is_clustered() { group.id() } else { 2 });
        }
        probe
    }
}

impl sealed::Outline for Probe {
    #[inline(always)]
    fn add<T: Component>(&mut self, value: &T) {
        self.key = mix(self.key, type_key::<T>());
        if let Some(&Parent(parent)) = (value as &dyn Any).downcast_ref() {
            self.parent = Some(parent);
        }
    }

    fn add_part(&mut self, part: &Part) {
        self.key = mix(self.key, part.info.name.id());
        if let Some(record) = part.value.value().downcast_ref::<Record>() {
            self.key = mix(self.key, record.layout());
        }
        self.parent = part.parent().or(self.parent);
    }

    #[inline(always)]
    fn add_base<B: Base>(&mut self) {
        self.key = mix(self.key, type_key::<Ancestor<B>>());
    }

    #[inline(always)]
    fn add_dynamic(&mut self, id: DescriptorId) {
        self.key = mix(self.key, id.column().id());
    }

    #[inline(always)]
    fn scope(&mut self, body: impl FnOnce(&mut Self)) {
        self.key = mix(self.key, 3);
        body(self);
        self.key = mix(self.key, 4);
    }
}

/// What every spawn reads comes first, and so shares a cache line.
#[derive(Default)]
#[repr(C, align(64))]
pub(crate) struct Plan {
    /// The column of each value, in the order written.
    pub steps: Vec<u32>,
    pub pool: usize,
    /// Whether the spawn ends with the values and the ancestry: no group, and not `eventful`.
    pub plain: bool,
    /// Whether indexes, readers, observers or scripts have to hear of the spawn.
    pub eventful: bool,
    pub ancestors: Vec<usize>,
    pub dynamics: Vec<Arc<Prepared>>,
    pub group: Option<Group>,
    pub scripts: Vec<Name>,
}

impl Plan {
    /// The columns that get a value.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.steps
            .iter()
            .filter(|&&step| step != SKIP)
            .map(|&step| step as usize)
    }
}

#[derive(Default)]
pub(crate) struct Plans {
    /// With each plan's pool, which a spawn so has one load sooner.
    ids: IdMap<u32>,
    pub all: Vec<Plan>,
}

impl Plans {
    /// The index of a key's plan, and its pool.
    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<(usize, usize)> {
        self.ids.get_with(key).map(|(plan, pool)| (plan, pool as usize))
    }
}

/// Checks a descriptor, registers its types and lists its parts.
pub(super) struct Survey<'w> {
    world: &'w mut World,
    pub plan: Plan,
    /// The columns named directly in the current scope.
    direct: Vec<u32>,
    /// Whether the descriptor is spawned as it stands, rather than extended.
    spawning: bool,
    describing: fn() -> String,
    error: Option<Error>,
}

impl<'w> Survey<'w> {
    pub fn of<D: Descriptor>(world: &'w mut World, descriptor: &D, spawning: bool) -> Result<Plan, Error> {
        let mut survey = Self {
            world,
            plan: Plan::default(),
            direct: Vec::new(),
            spawning,
            describing: bare_name::<D>,
            error: None,
        };
        descriptor.describe(&mut survey);
        survey.error.map_or(Ok(survey.plan), Err)
    }

    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<(), Error>) {
        if self.error.is_none() {
            self.error = step(self).err();
        }
    }

    fn add_column(&mut self, id: usize) -> Result<(), Error> {
        if self.direct.contains(&(id as u32)) {
            let component = self.world.store.columns[id].info.name.as_str();
            return Err(Error::DuplicateComponent {
                component,
                descriptor: (self.describing)(),
            });
        }
        self.direct.push(id as u32);
        self.plan.steps.push(id as u32);
        Ok(())
    }

    fn add_prepared(&mut self, id: DescriptorId) -> Result<(), Error> {
        let prepared = self.world.renewed(self.world.prepared(id)?)?;
        if prepared.is_abstract && self.spawning {
            let reason = "it is abstract, so it can be extended but not spawned".into();
            return Err(Error::Descriptor {
                name: id.name(),
                reason,
            });
        }
        for part in &prepared.parts {
            self.plan.steps.push(self.world.store.register(&part.info)? as u32);
        }
        for ancestor in &prepared.ancestors {
            self.plan.ancestors.push(ancestor.register(&mut self.world.store)?);
        }
        for script in &prepared.scripts {
            if !self.plan.scripts.contains(script) {
                self.plan.scripts.push(*script);
            }
        }
        self.plan.group = prepared.group.or(self.plan.group);
        self.plan.dynamics.push(prepared);
        Ok(())
    }
}

impl sealed::Outline for Survey<'_> {
    fn add<T: Component>(&mut self, _value: &T) {
        self.attempt(|survey| {
            let id = survey.world.store.register(&info_of::<T>()?)?;
            survey.add_column(id)
        });
    }

    fn add_part(&mut self, part: &Part) {
        self.attempt(|survey| {
            if survey.world.renewed_part(part)?.is_some() {
                let cause = crate::ValueError::new("a reload has changed its fields: make the override again");
                return Err(Error::Value {
                    what: format!("component `{}`", part.info.name),
                    cause,
                });
            }
            survey
                .world
                .store
                .register(&part.info)
                .and_then(|id| survey.add_column(id))
        });
    }

    fn add_base<B: Base>(&mut self) {
        self.attempt(|survey| {
            let name = DescriptorId::of::<B>().name();
            if survey
                .world
                .content
                .as_ref()
                .is_some_and(|content| content.0.descriptors.contains_key(name))
            {
                return Err(Error::NameClash {
                    name,
                    first: "a descriptor in a file",
                    second: std::any::type_name::<B>(),
                });
            }
            register_base::<B>(&mut survey.world.store).map(|id| survey.plan.ancestors.push(id))
        });
    }

    fn add_dynamic(&mut self, id: DescriptorId) {
        self.attempt(|survey| survey.add_prepared(id));
    }

    fn scope(&mut self, body: impl FnOnce(&mut Self)) {
        let outer = (
            std::mem::take(&mut self.direct),
            std::mem::replace(&mut self.spawning, false),
        );
        body(self);
        (self.direct, self.spawning) = outer;
    }
}

impl World {
    /// Makes and keeps the plan for a key that has none.
    #[cold]
    pub(crate) fn make_plan(
        &mut self,
        descriptor: &impl Descriptor,
        group: Option<Group>,
        key: u64,
    ) -> Result<usize, Error> {
        let plan = Survey::of(self, descriptor, true)?;
        self.keep_plan(plan, group, key)
    }

    fn keep_plan(&mut self, mut plan: Plan, group: Option<Group>, key: u64) -> Result<usize, Error> {
        plan.scripts
            .iter()
            .try_for_each(|name| self.script_factory(name.as_str()).map(drop))?;
        let mut seen = BTreeSet::new();
        plan.steps
            .iter_mut()
            .rev()
            .filter(|step| !seen.insert(**step))
            .for_each(|step| *step = SKIP);
        plan.ancestors.sort_unstable();
        plan.ancestors.dedup();
        plan.pool = self.pool_for(plan.columns(), group.or(plan.group).unwrap_or_default());
        let hooked = plan
            .columns()
            .chain(plan.ancestors.iter().copied())
            .any(|id| self.store.columns[id].hooks & !hook::GROUPED != 0);
        plan.eventful = hooked || !plan.scripts.is_empty() || self.observers.watch_anything();
        plan.plain = !plan.eventful && plan.group.is_none();
        self.plans.ids.insert_with(key, self.plans.all.len(), plan.pool as u32);
        self.plans.all.push(plan);
        Ok(self.plans.all.len() - 1)
    }

    /// Where entities with these components are placed.
    pub(crate) fn pool_for(&mut self, columns: impl Iterator<Item = usize>, group: Group) -> usize {
        let infos = columns.map(|id| &self.store.columns[id].info);
        let names = infos.filter(|info| info.is_state()).map(|info| info.name).collect();
        let key = Key::new(names, group.is_clustered().then(|| Name::new(group.name())));
        self.store.slots.pool(&Arc::new(key))
    }
}

//! Plans, each worked out once. A plan depends on the loaded files, with which `Descriptors` drops it, and on who
//! listens, for which it keeps the version of the answer.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::{Child, DynamicDescriptor, DynamicValue, TreeNode};
use crate::Group;
use crate::base::bits::IdMap;
use crate::base::name::Name;
use crate::base::{Unique, Version, id_type};
use crate::storage::{Audience, ColumnId, Interest, PlacementKey, PoolId, Store};

id_type! {
    /// A plan of one world.
    PlanId
}

/// In place of a column: a later value overrides this one.
pub(crate) const OVERRIDDEN: ColumnId = ColumnId::at(u32::MAX as usize);

/// What a descriptor is made of.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Contents {
    /// The column of each value, in the order written.
    pub steps: Vec<ColumnId>,
    pub ancestors: Vec<ColumnId>,
    /// The dynamic descriptors among it, in the order written.
    pub dynamics: Vec<Arc<DynamicDescriptor>>,
    pub group: Option<Group>,
    pub scripts: Vec<Name>,
    /// The step at which each of `dynamics` starts.
    pub dynamic_starts: Vec<usize>,
    /// In the order written. A plan has its tree instead.
    pub children: Vec<(Name, Child)>,
    pub has_references: bool,
}

impl Contents {
    /// The columns that get a value.
    pub fn columns(&self) -> impl Iterator<Item = ColumnId> {
        self.steps.iter().copied().filter(|&step| step != OVERRIDDEN)
    }

    /// The values of the dynamic descriptors, each with its step.
    pub fn dynamic_values(&self) -> impl Iterator<Item = (usize, &DynamicValue)> {
        let dynamics = self.dynamic_starts.iter().zip(&self.dynamics);
        dynamics.flat_map(|(&start, dynamic)| (start..).zip(&dynamic.values))
    }
}

/// What every spawn reads comes first, and so shares a cache line.
#[repr(C, align(64))]
pub(crate) struct Plan {
    pool: PoolId,
    audience: Audience,
    /// Equal to `judged_at` if a spawn then ended with the values and the ancestry.
    plain_at: Version,
    contents: Contents,
    /// The version of the interest from which `audience` was taken.
    judged_at: Version,
    tree: Box<[TreeNode]>,
    /// Unlike its `PlanId`, this is never given to another plan.
    identity: Unique,
}

impl Plan {
    /// `group` is the one that the spawn names, if any.
    pub fn new(store: &mut Store, mut contents: Contents, group: Option<Group>) -> Self {
        let mut seen = BTreeSet::new();
        for step in contents.steps.iter_mut().rev() {
            let overridden = !seen.insert(*step);
            if overridden {
                *step = OVERRIDDEN;
            }
        }
        contents.ancestors.sort_unstable();
        contents.ancestors.dedup();
        let pool = pool_for(store, contents.columns(), group.or(contents.group).unwrap_or_default());
        let never = Version::default();
        Self {
            pool,
            audience: Audience::all(),
            plain_at: never,
            contents,
            judged_at: never,
            tree: Box::default(),
            identity: Unique::new(),
        }
    }

    /// The entities of a descriptor with children or references, itself first. Empty for any other.
    #[inline(always)]
    pub fn tree(&self) -> &[TreeNode] {
        &self.tree
    }

    #[inline(always)]
    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    #[inline(always)]
    pub fn identity(&self) -> Unique {
        self.identity
    }

    #[inline(always)]
    pub fn pool(&self) -> PoolId {
        self.pool
    }

    /// Whether a spawn is known to end with the values and the ancestry: it has no group, script or audience.
    #[inline(always)]
    pub fn is_plain(&self, interest: &Interest) -> bool {
        self.plain_at == interest.version()
    }

    /// Who hears of a spawn.
    #[inline]
    pub fn audience(&mut self, interest: &Interest) -> Audience {
        if self.judged_at != interest.version() {
            self.judge(interest);
        }
        self.audience
    }

    #[cold]
    fn judge(&mut self, interest: &Interest) {
        self.audience = self.present_audience(interest);
        self.judged_at = interest.version();
        if self.audience.is_quiet() && self.contents.group.is_none() && self.contents.scripts.is_empty() {
            self.plain_at = self.judged_at;
        }
    }

    fn present_audience(&self, interest: &Interest) -> Audience {
        interest.in_spawn(self.contents.columns().chain(self.contents.ancestors.iter().copied()))
    }

    fn check(&self, store: &Store) {
        let present = self.present_audience(store.interest());
        let is_current = self.judged_at == store.interest().version();
        assert!(
            !is_current || self.audience == present,
            "a plan is wrong about its audience"
        );
        assert!(
            !self.is_plain(store.interest()) || present.is_quiet(),
            "a plan with an audience counts as plain"
        );
        let placed_by = &store.slots().pool_key(self.pool).components;
        let columns = placement_key(store, self.contents.columns(), Group::DEFAULT).components;
        assert!(*placed_by == columns, "a plan places its entities with others");
    }
}

pub(crate) fn placement_key(store: &Store, columns: impl Iterator<Item = ColumnId>, group: Group) -> PlacementKey {
    let infos = columns.map(|column| store.info(column));
    let names = infos.filter(|info| info.is_state()).map(|info| info.name).collect();
    PlacementKey::new(names, group.is_clustered().then(|| Name::new(group.name())))
}

/// Where entities with these components are placed.
pub(crate) fn pool_for(store: &mut Store, columns: impl Iterator<Item = ColumnId>, group: Group) -> PoolId {
    let key = Arc::new(placement_key(store, columns, group));
    store.slots_mut().pool(&key)
}

#[derive(Default)]
pub(crate) struct Plans {
    by_shape: IdMap<PlanId>,
    trees_by_shape: IdMap<PlanId>,
    list: Vec<Plan>,
}

impl Plans {
    /// It finds no plan that has a tree.
    #[inline(always)]
    pub fn find(&self, shape: u64) -> Option<PlanId> {
        self.by_shape.get(shape)
    }

    /// Keeps the plan of a shape that has none.
    pub fn add(&mut self, shape: u64, plan: Plan) -> PlanId {
        let id = PlanId::at(self.list.len());
        self.by_shape.insert(shape, id);
        self.list.push(plan);
        id
    }

    #[inline]
    pub fn find_tree(&self, shape: u64) -> Option<PlanId> {
        self.trees_by_shape.get(shape)
    }

    /// Keeps a plan that only a tree leads to.
    pub fn add_node(&mut self, plan: Plan) -> PlanId {
        self.list.push(plan);
        PlanId::at(self.list.len() - 1)
    }

    pub fn add_tree(&mut self, shape: u64, root: PlanId, nodes: Vec<TreeNode>) {
        self[root].tree = nodes.into();
        self.trees_by_shape.insert(shape, root);
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Drops the nodes of a tree that was refused.
    pub fn truncate(&mut self, len: usize) {
        self.list.truncate(len);
    }

    /// Panics unless each plan is what would be worked out now. `is_current` judges a dynamic descriptor.
    pub(super) fn check(&self, store: &Store, is_current: impl Fn(&DynamicDescriptor) -> bool) {
        for plan in &self.list {
            plan.check(store);
            assert!(
                plan.contents.dynamics.iter().all(|dynamic| is_current(dynamic)),
                "a plan has outlived its files"
            );
        }
    }
}

impl Index<PlanId> for Plans {
    type Output = Plan;

    #[inline(always)]
    fn index(&self, plan: PlanId) -> &Plan {
        &self.list[plan.index()]
    }
}

impl IndexMut<PlanId> for Plans {
    #[inline(always)]
    fn index_mut(&mut self, plan: PlanId) -> &mut Plan {
        &mut self.list[plan.index()]
    }
}

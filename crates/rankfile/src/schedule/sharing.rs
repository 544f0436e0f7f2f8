//! Lets several systems use one world at once. A system's access has no conflict within itself, a team has none
//! between its members, and a `WorldAccess` hands out each part of an access once.

use std::any::TypeId;
use std::slice;
use std::sync::Arc;

use super::access::{ParamAccess, Reach, SystemAccess};
use crate::base::threads::Threads;
use crate::query::{Mode, UnseenChanges};
use crate::storage::Lent;
use crate::{Filter, Query, View, World};

/// Accesses that can all be used at once.
#[derive(Default)]
pub(crate) struct Team(Vec<Arc<SystemAccess>>);

impl Team {
    /// Adds an access, which must conflict with none in the team.
    pub fn join(&mut self, access: Arc<SystemAccess>) {
        assert!(
            self.0.iter().all(|member| member.conflict(&access).is_none()),
            "a team's members conflict"
        );
        self.0.push(access);
    }

    /// The world's threads, and each member's share of the world, in the order in which they joined.
    #[inline]
    pub fn share<'w>(
        &'w self,
        world: &'w mut World,
    ) -> (&'w Threads, impl ExactSizeIterator<Item = WorldAccess<'w>> + Send) {
        world.store_mut().refresh_derived();
        let world = &*world;
        let shares = self.0.iter().map(move |access| WorldAccess {
            world,
            params: access.params().iter(),
        });
        (world.store().threads(), shares)
    }
}

/// The right to use one system's access. Its methods must be called in the order of the system's parameters.
#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct WorldAccess<'w> {
    world: &'w World,
    params: slice::Iter<'w, ParamAccess>,
}

const MISMATCH: &str = "a system asked for something that it did not declare";

impl<'w> WorldAccess<'w> {
    #[inline]
    fn next(&mut self) -> &'w Reach {
        &self.params.next().expect(MISMATCH).reach
    }

    #[inline]
    pub(crate) fn query<V: View, F: Filter>(&mut self, unseen: &'w [UnseenChanges]) -> Query<'w, V, F> {
        let wanted = TypeId::of::<(V::Fetch, F::Fetch)>();
        assert!(
            matches!(self.next(), Reach::Query { fetch, .. } if *fetch == wanted),
            "{MISMATCH}"
        );
        // SAFETY: the view was checked when declared, and its parameter is now used up. It conflicts with no other in
        // the team, which borrows the world exclusively and has refreshed the derived data.
        unsafe { Query::for_system(self.world.store(), unseen) }
    }

    #[inline]
    pub(crate) fn resource<T: 'static>(&mut self) -> Option<&'w T> {
        let &Reach::Resource { resource, .. } = self.next() else {
            panic!("{MISMATCH}")
        };
        self.world.store().resources()[resource].get()
    }

    #[inline]
    pub(crate) fn resource_mut<T: 'static>(&mut self) -> Option<Lent<'w, T>> {
        let &Reach::Resource {
            resource,
            mode: Mode::Write,
            ..
        } = self.next()
        else {
            panic!("{MISMATCH}")
        };
        // SAFETY: the parameter is now used up, and no other in the team reaches this value.
        unsafe { self.world.store().resources()[resource].get_unchecked_mut() }
    }

    /// The world, of which the caller may read the slots and the descriptors, and reserve handles.
    #[inline]
    pub(super) fn handles(&mut self) -> &'w World {
        assert!(matches!(self.next(), Reach::Handles), "{MISMATCH}");
        self.world
    }

    #[inline]
    pub(super) fn tick(&self) -> u64 {
        self.world.tick()
    }

    #[inline]
    pub(crate) fn world(&mut self) -> &'w World {
        assert!(matches!(self.next(), Reach::World), "{MISMATCH}");
        self.world
    }
}

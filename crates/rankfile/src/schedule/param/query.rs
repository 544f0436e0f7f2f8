//! A query as a parameter. Each of its `Changed` filters has a backlog, which a run empties.

use std::any::TypeId;
use std::sync::Arc;

use super::{BACKLOG, Binder, Lease, Param};
use crate::name::Name;
use crate::query::Access;
use crate::storage::{Info, Role};
use crate::{Error, Filter, Query, View, World};

#[derive(Default)]
#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct Backlogs {
    by_type: Vec<(TypeId, usize)>,
    /// The tracked column of each.
    tracked: Vec<usize>,
}

impl<V: View + 'static, F: Filter> Param for Query<'_, V, F> {
    type Kept = Backlogs;
    type Item<'w> = Query<'w, V, F>;

    fn bind(binder: &mut Binder<'_>) -> Result<Backlogs, Error> {
        let access = Access::of::<(V::Fetch, F::Fetch)>();
        let mut backlogs = Backlogs::default();
        for subject in &access.subjects {
            let id = (subject.register)(&mut binder.world.store)?;
            let info = binder.world.store.columns[id].info.clone();
            binder.locals.extend(Some(info.name).filter(|_| !info.is_state()));
            if access
                .borrows
                .iter()
                .any(|borrow| borrow.0.id == subject.id && borrow.1)
            {
                binder.writes::<Self>(&format!("the component `{}`", info.name), info.is_state())?;
            }
            if access.changed.iter().any(|changed| changed.id == subject.id) {
                let system = binder.system_name::<Self>()?;
                binder.keeps(system, &format!("the changes to `{}`", info.name));
                let backlog = match binder.presentation || !info.is_state() {
                    true => Arc::new(Info::local::<()>(
                        Name::new(&format!("$seen:{system}:{}", info.name)),
                        Role::Backlog,
                    )),
                    false => Info::marks(Name::new(&format!("{BACKLOG}{system}:{}", info.name)), Role::Backlog),
                };
                backlogs
                    .by_type
                    .push((subject.id, binder.world.store.register(&backlog)?));
                backlogs.tracked.push(id);
                binder.eventful = true;
            }
        }
        binder.claim.query::<V, F>().map(|()| backlogs)
    }

    fn start(kept: &mut Backlogs, world: &mut World) {
        for (&id, &(_, backlog)) in kept.tracked.iter().zip(&kept.by_type) {
            if world.store.add_reader(id, backlog) {
                world.plans = Default::default();
            }
        }
    }

    fn stop(kept: &mut Backlogs, world: &mut World) {
        kept.tracked
            .iter()
            .zip(&kept.by_type)
            .for_each(|(&id, &(_, backlog))| world.store.remove_reader(id, backlog));
    }

    #[inline(always)]
    fn fetch<'w>(kept: &'w mut Backlogs, lease: &mut Lease<'w>) -> Self::Item<'w> {
        lease.query(&kept.by_type)
    }

    fn after(kept: &mut Backlogs, world: &mut World) -> bool {
        kept.by_type
            .iter()
            .for_each(|&(_, backlog)| world.store.clear_backlog(backlog));
        false
    }
}

//! A query as a parameter. Each of its `Changed` filters has a column of unseen changes, which a run empties.

use std::sync::Arc;

use super::{Param, ParamBuilder, WorldAccess};
use crate::base::stored_name::StoredName;
use crate::query::{Access, Mode, UnseenChanges};
use crate::storage::{ColumnId, ComponentInfo, Role};
use crate::{Error, Filter, Query, View, World};

impl<V: View + 'static, F: Filter> Param for Query<'_, V, F> {
    type Kept = Vec<UnseenChanges>;
    type Item<'w> = Query<'w, V, F>;

    fn bind(builder: &mut ParamBuilder<'_>) -> Result<Self::Kept, Error> {
        let (access, mut kept) = (Access::of::<(V::Fetch, F::Fetch)>(), Vec::new());
        for subject in &access.subjects {
            let tracked = (subject.register)(builder.world.store_mut())?;
            let info = builder.world.store().info(tracked).clone();
            let is_written = access
                .borrows
                .iter()
                .any(|it| it.subject.id == subject.id && it.mode == Mode::Write);
            let mode = if is_written { Mode::Write } else { Mode::Read };
            builder.names::<Self>("component", info.name, info.is_state(), mode)?;
            if access.changed.iter().any(|changed| changed.id == subject.id) {
                let unseen = unseen_column::<Self>(builder, &info)?;
                kept.push(UnseenChanges {
                    component: subject.id,
                    tracked,
                    unseen,
                });
            }
        }
        builder.access.add_query::<V, F>()?;
        Ok(kept)
    }

    fn start(kept: &mut Self::Kept, world: &mut World) {
        for changes in kept {
            world.store_mut().add_reader(changes.tracked, changes.unseen);
        }
    }

    fn stop(kept: &mut Self::Kept, world: &mut World) {
        for changes in kept {
            world.store_mut().remove_reader(changes.tracked, changes.unseen);
        }
    }

    #[inline(always)]
    fn fetch<'w>(kept: &'w mut Self::Kept, share: &mut WorldAccess<'w>) -> Self::Item<'w> {
        share.query(kept)
    }

    fn after(kept: &mut Self::Kept, world: &mut World) -> bool {
        for changes in kept {
            world.store_mut().clear_unseen(changes.unseen);
        }
        false
    }
}

/// Registers the column of the changes to a component that this system has yet to see.
fn unseen_column<P>(builder: &mut ParamBuilder<'_>, component: &ComponentInfo) -> Result<ColumnId, Error> {
    let system = builder.system_name::<P>()?;
    builder.keeps(system, &format!("the changes to `{}`", component.name));
    builder.has_steps = true;
    let name = StoredName::UnseenChanges {
        system: system.as_str(),
        component: component.name.as_str(),
    };
    let info = if builder.is_presentation() || !component.is_state() {
        Arc::new(ComponentInfo::local::<()>(name.intern_local(), Role::UnseenChanges))
    } else {
        ComponentInfo::marks(name.intern(), Role::UnseenChanges)
    };
    builder.world.store_mut().register(&info)
}

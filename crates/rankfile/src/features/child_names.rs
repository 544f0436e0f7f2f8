//! The names that descriptors give to children. An entity keeps its name for life, under whichever parent.

use std::sync::Arc;

use crate::base::stored_name::StoredName;
use crate::error::or_panic;
use crate::plan::{ChildColumns, ChildName};
use crate::registry::column_for;
use crate::storage::{ComponentInfo, Role};
use crate::{Entity, Parent, World};

/// Tells the layer that spawns trees how to make an entity a child.
pub(crate) fn install(world: &mut World) {
    let (store, descriptors) = world.store_and_descriptors();
    let names = ComponentInfo::state::<ChildName>(StoredName::ChildName.intern(), Role::Builtin, None);
    descriptors.set_child_columns(ChildColumns {
        parent: or_panic(column_for::<Parent>(store)),
        name: or_panic(store.register(&Arc::new(names))),
        put: |columns, store, slot, parent, name| {
            store.put(columns.parent, slot, Parent(parent));
            store.put(columns.name, slot, ChildName(name));
        },
    });
}

pub(crate) fn name_of(world: &World, entity: Entity) -> Option<&'static str> {
    let names = world.store().column(world.descriptor_table().child_columns().name);
    let &ChildName(name) = names.get(entity.index()).filter(|_| world.store().contains(entity))?;
    Some(name.as_str())
}

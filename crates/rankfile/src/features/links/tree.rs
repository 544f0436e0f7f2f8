//! Changes to an entity together with all that lies below it by one link.

use crate::change;
use crate::derived::links::walk;
use crate::storage::ColumnId;
use crate::{Entity, Error, World};

pub(crate) fn despawn(world: &mut World, root: Entity, column: Option<ColumnId>) -> Result<(), Error> {
    world.store().slot_of(root, "despawn")?;
    let mut tree = walk::leaves_first(world.store(), column, root);
    tree.push(root);
    change::despawn_in_order(world, tree)
}

pub(crate) fn set_enabled(
    world: &mut World,
    root: Entity,
    column: Option<ColumnId>,
    enabled: bool,
) -> Result<(), Error> {
    change::set_enabled(world, root, enabled)?;
    let below: Vec<_> = walk::descendants(world.store(), column, root).collect();
    for entity in below {
        change::set_enabled(world, entity, enabled)?;
    }
    Ok(())
}

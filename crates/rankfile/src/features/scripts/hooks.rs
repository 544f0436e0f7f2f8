//! Scripts in an entity's life: they come with its descriptor, rest while it is disabled, and stop before it ends.

use super::run::{attach_boxed, attach_named, detach};
use super::{ScriptTypes, Scripts};
use crate::change::{CopyTo, EntityHooks};
use crate::error::or_panic;
use crate::plan::{Contents, PlanId};
use crate::{Entity, Error, World};

pub(crate) struct ScriptHooks;

impl EntityHooks for ScriptHooks {
    fn check_contents(&self, world: &World, contents: &Contents) -> Result<(), Error> {
        for name in &contents.scripts {
            world.extension::<ScriptTypes>().factory(name.as_str())?;
        }
        Ok(())
    }

    fn spawned(&self, world: &mut World, entity: Entity, plan: PlanId) {
        let mut position = 0;
        while let Some(&name) = world.descriptor_table().plans()[plan].contents().scripts.get(position) {
            or_panic(attach_named(world, entity, name.as_str()));
            position += 1;
        }
    }

    fn copy(&self, world: &World, original: Entity) -> Option<CopyTo> {
        let scripts = world.extension::<Scripts>().copies(original.index());
        if scripts.is_empty() {
            return None;
        }
        Some(Box::new(move |world, copy| {
            for script in scripts {
                attach_boxed(world, copy, script);
            }
        }))
    }

    fn enabled(&self, world: &mut World, entity: Entity, enabled: bool) {
        world.extension_mut::<Scripts>().set_parked(entity.index(), !enabled);
    }

    fn watches(&self, world: &World, entity: Entity) -> bool {
        world.extension::<Scripts>().first_on(entity.index()).is_some()
    }

    fn before_end(&self, world: &mut World, entity: Entity) {
        while let Some(id) = world.extension::<Scripts>().first_on(entity.index()) {
            or_panic(detach(world, id));
        }
    }
}

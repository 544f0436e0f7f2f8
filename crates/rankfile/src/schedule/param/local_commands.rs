//! The structural changes that a presentation system may make. They reach no state and no observer.

use super::{Param, ParamBuilder, WorldAccess};
use crate::features::drawing::locals;
use crate::{Commands, Component, Entity, Error, World};

/// A presentation system's way to insert and remove `local` components, at the end of its stage.
///
/// A change to a dead entity is skipped. One to a component that is state is refused, and the schedule's `run` reports
/// the first such. No observer hears of these changes, since an observer may change the state.
///
/// ```
/// # use rankfile::{prelude::*, LocalCommands};
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Ship;
/// #[derive(Component)]
/// #[component(local)]
/// struct Sprite(&'static str);
///
/// fn dress(bare: Query<Entity, (Ship, Without<Sprite>)>, mut commands: LocalCommands) {
///     for ship in bare {
///         commands.insert(ship, Sprite("ship.png"));
///     }
/// }
///
/// let mut world = World::new();
/// let ship = world.spawn(Ship);
/// Schedule::presentation().add(&mut world, dress)?.run(&mut world)?;
/// assert!(world.has::<Sprite>(ship));
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Debug)]
pub struct LocalCommands<'w>(&'w mut Commands);

impl LocalCommands<'_> {
    /// Queues giving an entity a local component, in place of any that it has of the type.
    pub fn insert<T: Component>(&mut self, entity: Entity, value: T) {
        self.0
            .push_infallible(move |world| locals::insert(world, entity, value));
    }

    /// Queues taking a local component off an entity, if it has one.
    pub fn remove<T: Component>(&mut self, entity: Entity) {
        self.0.push_infallible(move |world| locals::remove::<T>(world, entity));
    }
}

impl Param for LocalCommands<'_> {
    type Kept = Commands;
    type Item<'w> = LocalCommands<'w>;

    fn bind(builder: &mut ParamBuilder<'_>) -> Result<Commands, Error> {
        builder.only_in_presentation::<Self>("take `&mut Commands`")?;
        builder.writes_local::<Self>("local components")?;
        builder.has_steps = true;
        Ok(Commands::new())
    }

    fn fetch<'w>(kept: &'w mut Commands, _: &mut WorldAccess<'w>) -> Self::Item<'w> {
        LocalCommands(kept)
    }

    fn after(kept: &mut Commands, _: &mut World) -> bool {
        !kept.is_empty()
    }

    fn apply(kept: &mut Commands, world: &mut World) {
        world.apply(kept);
    }

    fn discard(kept: &mut Commands) {
        kept.clear();
    }
}

//! System parameters. Each declares its access when it is bound, and keeps whatever it must
//! remember in the world, under its system's name.
#![forbid(unsafe_code)]

mod builder;
mod drawing;
mod events;
mod local_commands;
mod query;
mod space;
mod spawner;
mod tick;
mod values;

pub use builder::ParamBuilder;
pub use drawing::{Appeared, Vanished};
pub use events::{EventReader, EventWriter};
pub use local_commands::LocalCommands;
pub use spawner::Spawner;
pub use tick::Tick;
pub use values::{Memory, Res, ResMut};

use super::sharing::WorldAccess;
use crate::{Commands, Error, World};

/// A type that a system can take.
///
/// | Parameter | Gives |
/// |---|---|
/// | [`Query<V, F>`](crate::Query) | entities |
/// | [`Space<P>`](crate::Space) | entities by place |
/// | [`Appeared<F>`], [`Vanished<F>`], [`Interpolated<T>`](crate::Interpolated), [`LocalCommands`] | what a presentation system draws with |
/// | [`Res<T>`], [`ResMut<T>`], or an `Option` of either | a resource |
/// | `&mut` [`Commands`] | structural changes, applied at the end of the stage |
/// | [`Spawner`] | spawns whose handle is known at once |
/// | [`EventReader<T>`], [`EventWriter<T>`] | events |
/// | [`Memory<T>`] | a value of the system's own |
/// | [`Tick`] | the number of the tick |
/// | `&World` | everything, for reading |
/// | a tuple of parameters, or a struct that derives `SystemParam` | all of them |
///
/// A derived struct has one lifetime. The references in its queries' views are written `&'static`:
///
/// ```
/// # use rankfile::{SystemParam, Tick, prelude::*};
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Gun { ready_at: u64 }
/// #[derive(SystemParam)]
/// struct Armoury<'w> {
///     guns: Query<'w, &'static mut Gun>,
///     tick: Tick,
/// }
///
/// fn reload(Armoury { guns, tick }: Armoury) {
///     guns.for_each(|gun| gun.ready_at = *tick + 30);
/// }
/// # Schedule::new().add(&mut World::new(), reload)?;
/// # Ok::<(), rankfile::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system parameter",
    note = "a system takes `Query`, `Res`, `ResMut`, `&mut Commands`, `Spawner`, `EventReader`, `EventWriter`, `Memory`, `Tick`, `&World` or a struct that derives `SystemParam`, or else only `&mut World`"
)]
pub trait SystemParam: Param {}

impl<P: Param> SystemParam for P {}

/// Tuples and `#[derive(SystemParam)]` forward every method.
#[allow(unused_variables, clippy::missing_errors_doc)]
#[doc(hidden)]
pub trait Param {
    type Kept: Send + Sync + 'static;
    type Item<'w>;

    /// Registers types and declares access. It changes no state.
    fn bind(builder: &mut ParamBuilder<'_>) -> Result<Self::Kept, Error>;
    /// Creates the parameter's state in the world, unless it is there.
    fn start(kept: &mut Self::Kept, world: &mut World) {}
    /// Removes that state.
    fn stop(kept: &mut Self::Kept, world: &mut World) {}
    fn before(kept: &mut Self::Kept, world: &mut World) -> Result<(), Error> {
        Self::start(kept, world);
        Ok(())
    }
    fn fetch<'w>(kept: &'w mut Self::Kept, share: &mut WorldAccess<'w>) -> Self::Item<'w>;
    /// Drops the events that wait for a system which does not run this time.
    fn drop_events(kept: &mut Self::Kept, world: &mut World) {}
    /// Runs after the system's wave. Returns whether commands wait.
    fn after(kept: &mut Self::Kept, world: &mut World) -> bool {
        false
    }
    /// Applies the commands, at the end of the stage.
    fn apply(kept: &mut Self::Kept, world: &mut World) {}
    /// Drops all that waits, after a panic.
    fn discard(kept: &mut Self::Kept) {}
}

impl Param for &mut Commands {
    type Kept = Commands;
    type Item<'w> = &'w mut Commands;

    fn bind(builder: &mut ParamBuilder<'_>) -> Result<Commands, Error> {
        builder.has_steps = true;
        builder.writes_state::<Self>("the world")?;
        Ok(Commands::new())
    }

    #[inline]
    fn fetch<'w>(kept: &'w mut Commands, _: &mut WorldAccess<'w>) -> Self::Item<'w> {
        kept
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

impl Param for &World {
    type Kept = ();
    type Item<'w> = &'w World;

    fn bind(builder: &mut ParamBuilder<'_>) -> Result<(), Error> {
        builder.access.add_world()
    }

    fn fetch<'w>((): &'w mut (), share: &mut WorldAccess<'w>) -> Self::Item<'w> {
        share.world()
    }
}

macro_rules! tuple {
    ($($part:ident $value:ident $at:tt),*) => {
        #[allow(unused_variables, unused_mut, clippy::unused_unit)]
        impl<$($part: Param),*> Param for ($($part,)*) {
            type Kept = ($($part::Kept,)*);
            type Item<'w> = ($($part::Item<'w>,)*);

            fn bind(builder: &mut ParamBuilder<'_>) -> Result<Self::Kept, Error> {
                Ok(($($part::bind(builder)?,)*))
            }

            fn start(kept: &mut Self::Kept, world: &mut World) {
                $($part::start(&mut kept.$at, world);)*
            }

            fn stop(kept: &mut Self::Kept, world: &mut World) {
                $($part::stop(&mut kept.$at, world);)*
            }

            fn before(kept: &mut Self::Kept, world: &mut World) -> Result<(), Error> {
                $($part::before(&mut kept.$at, world)?;)*
                Ok(())
            }

            #[inline(always)]
            fn fetch<'w>(kept: &'w mut Self::Kept, share: &mut WorldAccess<'w>) -> Self::Item<'w> {
                ($($part::fetch(&mut kept.$at, share),)*)
            }

            fn drop_events(kept: &mut Self::Kept, world: &mut World) {
                $($part::drop_events(&mut kept.$at, world);)*
            }

            fn after(kept: &mut Self::Kept, world: &mut World) -> bool {
                false $(| $part::after(&mut kept.$at, world))*
            }

            fn apply(kept: &mut Self::Kept, world: &mut World) {
                $($part::apply(&mut kept.$at, world);)*
            }

            fn discard(kept: &mut Self::Kept) {
                $($part::discard(&mut kept.$at);)*
            }
        }
    };
}

for_each_tuple!(tuple);

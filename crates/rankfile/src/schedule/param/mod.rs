//! System parameters. Each declares its access when it is bound, and keeps whatever it must
//! remember in the world, under its system's name.
#![forbid(unsafe_code)]

mod events;
mod query;
mod values;

pub use events::{EventReader, EventWriter};
pub use values::{Memory, Res, ResMut};

use super::lease::{Claim, Lease};
use crate::name::{Name, bare_name};
use crate::world::Presence;
use crate::{Commands, Error, Resource, World};

/// How a reader's backlog column and a system's memory are named. Saves hold these names.
pub(crate) const BACKLOG: &str = "$changed:";
pub(crate) const MEMORY: &str = "$memory:";

/// A type that a system can take.
///
/// | Parameter | Gives |
/// |---|---|
/// | [`Query<V, F>`](crate::Query) | entities |
/// | [`Res<T>`], [`ResMut<T>`], or an `Option` of either | a resource |
/// | `&mut` [`Commands`] | structural changes, applied at the end of the stage |
/// | [`EventReader<T>`], [`EventWriter<T>`] | events |
/// | [`Memory<T>`] | a value of the system's own |
/// | `&World` | everything, for reading |
/// | a tuple of parameters | all of them |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system parameter",
    note = "a system takes `Query`, `Res`, `ResMut`, `&mut Commands`, `EventReader`, `EventWriter`, `Memory` or `&World`, or else only `&mut World`"
)]
pub trait SystemParam: Param {}

impl<P: Param> SystemParam for P {}

/// What a parameter declares itself to.
#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct Binder<'a> {
    pub(super) world: &'a mut World,
    pub(super) claim: Claim,
    pub(super) name: Option<Name>,
    pub(super) presence: Presence,
    pub(super) presentation: bool,
    /// A run condition, which may only read.
    pub(super) condition: bool,
    /// The local data that is named.
    pub(super) locals: Vec<Name>,
    /// Whether any parameter does something before or after a run.
    pub(super) eventful: bool,
}

fn refusal(reason: String) -> Error {
    Error::Parameter { reason }
}

impl Binder<'_> {
    /// The name under which a parameter of type `P` keeps its state.
    fn system_name<P>(&self) -> Result<Name, Error> {
        self.writes::<P>("its own state", false)?;
        let reason = || {
            format!(
                "`{}` keeps state under the system's name: add it as `system.named(\"..\")`",
                bare_name::<P>()
            )
        };
        self.name.ok_or_else(|| refusal(reason()))
    }

    /// Enters in the world's roster that the system keeps `data` under its name.
    fn keeps(&self, system: Name, data: &str) {
        let side = if self.presentation { " in presentation" } else { "" };
        self.world.roster.enter(&self.presence, system, format!("{data}{side}"));
    }

    fn writes<P>(&self, data: &str, is_state: bool) -> Result<(), Error> {
        let who = match self {
            Self { condition: true, .. } => "a run condition may only read",
            Self { presentation: true, .. } if is_state => "a presentation system may write only local data",
            _ => return Ok(()),
        };
        Err(refusal(format!("`{}` writes {data}, but {who}", bare_name::<P>())))
    }

    fn resource<T: Resource, P>(&mut self, writes: bool) -> Result<usize, Error> {
        let id = self.world.resource_id::<T>()?;
        let info = &self.world.store.resources.all[id].info;
        let (name, is_state) = (info.name, info.codec.is_some());
        self.locals.extend(Some(name).filter(|_| !is_state));
        if writes {
            self.writes::<P>(&format!("the resource `{name}`"), is_state)?;
        }
        self.claim
            .single(id, writes, name.to_string(), bare_name::<P>())
            .map(|()| id)
    }
}

#[allow(unused_variables)]
pub trait Param {
    type Kept: Send + Sync + 'static;
    type Item<'w>;

    /// Registers types and claims access. It changes no state.
    fn bind(binder: &mut Binder<'_>) -> Result<Self::Kept, Error>;
    /// Creates the parameter's state in the world, unless it is there.
    fn start(kept: &mut Self::Kept, world: &mut World) {}
    /// Removes that state.
    fn stop(kept: &mut Self::Kept, world: &mut World) {}
    fn before(kept: &mut Self::Kept, world: &mut World) -> Result<(), Error> {
        Self::start(kept, world);
        Ok(())
    }
    fn fetch<'w>(kept: &'w mut Self::Kept, lease: &mut Lease<'w>) -> Self::Item<'w>;
    /// Runs after the system's wave. Returns whether commands wait.
    fn after(kept: &mut Self::Kept, world: &mut World) -> bool {
        false
    }
    /// Applies the commands at the end of the stage; with no world, drops all that waits.
    fn flush(kept: &mut Self::Kept, world: Option<&mut World>) {}
}

impl Param for &mut Commands {
    type Kept = Commands;
    type Item<'w> = &'w mut Commands;

    fn bind(binder: &mut Binder<'_>) -> Result<Commands, Error> {
        binder.eventful = true;
        binder.writes::<Self>("the world", true).map(|()| Commands::new())
    }

    #[inline]
    fn fetch<'w>(kept: &'w mut Commands, _: &mut Lease<'w>) -> Self::Item<'w> {
        kept
    }

    fn after(kept: &mut Commands, _: &mut World) -> bool {
        !kept.is_empty()
    }

    fn flush(kept: &mut Commands, world: Option<&mut World>) {
        match world {
            Some(world) => world.apply(kept),
            None => kept.clear(),
        }
    }
}

impl Param for &World {
    type Kept = ();
    type Item<'w> = &'w World;

    fn bind(binder: &mut Binder<'_>) -> Result<(), Error> {
        binder.claim.world()
    }

    fn fetch<'w>((): &'w mut (), lease: &mut Lease<'w>) -> Self::Item<'w> {
        lease.world()
    }
}

macro_rules! tuple {
    ($($part:ident $value:ident $at:tt),*) => {
        #[allow(unused_variables, unused_mut, clippy::unused_unit)]
        impl<$($part: Param),*> Param for ($($part,)*) {
            type Kept = ($($part::Kept,)*);
            type Item<'w> = ($($part::Item<'w>,)*);

            fn bind(binder: &mut Binder<'_>) -> Result<Self::Kept, Error> {
                Ok(($($part::bind(binder)?,)*))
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
            fn fetch<'w>(kept: &'w mut Self::Kept, lease: &mut Lease<'w>) -> Self::Item<'w> {
                ($($part::fetch(&mut kept.$at, lease),)*)
            }

            fn after(kept: &mut Self::Kept, world: &mut World) -> bool {
                false $(| $part::after(&mut kept.$at, world))*
            }

            fn flush(kept: &mut Self::Kept, mut world: Option<&mut World>) {
                $($part::flush(&mut kept.$at, world.as_deref_mut());)*
            }
        }
    };
}

for_each_tuple!(tuple);

//! System parameters. Each declares its access when it is bound, and keeps whatever it must
//! remember in the world, under its system's name.

use std::any::TypeId;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::{fmt, slice};

use crate::name::{Name, bare_name};
use crate::query::{Access, Claim, Lease};
use crate::storage::{Info, ResourceInfo, Role};
use crate::world::EventLog;
use crate::{Commands, Error, Event, Filter, Listener, Query, Resource, State, View, World};

/// How a reader's backlog column and a system's memory are named. Saves hold these names.
pub(crate) const BACKLOG: &str = "$changed:";
pub(crate) const MEMORY: &str = "$memory:";

/// A type that a system can take.
///
/// | Parameter | Gives |
/// |---|---|
/// | [`Query<V, F>`] | entities |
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
pub struct Binder<'a> {
    pub(super) world: &'a mut World,
    pub(super) claim: Claim,
    pub(super) name: Option<Name>,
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
        let reason =
            || format!("`{}` keeps state under the system's name: add it as `system.named(\"..\")`", bare_name::<P>());
        self.name.ok_or_else(|| refusal(reason()))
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
        self.claim.single(id, writes, name.to_string(), bare_name::<P>()).map(|()| id)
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

#[derive(Default)]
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
            if access.borrows.iter().any(|borrow| borrow.0.id == subject.id && borrow.1) {
                binder.writes::<Self>(&format!("the component `{}`", info.name), info.is_state())?;
            }
            if access.changed.iter().any(|changed| changed.id == subject.id) {
                let system = binder.system_name::<Self>()?;
                let backlog = match binder.presentation || !info.is_state() {
                    true => {
                        Arc::new(Info::local::<()>(Name::new(&format!("$seen:{system}:{}", info.name)), Role::Backlog))
                    }
                    false => Info::marks(Name::new(&format!("{BACKLOG}{system}:{}", info.name)), Role::Backlog),
                };
                backlogs.by_type.push((subject.id, binder.world.store.register(&backlog)?));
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
        kept.tracked.iter().zip(&kept.by_type).for_each(|(&id, &(_, backlog))| world.store.remove_reader(id, backlog));
    }

    #[inline(always)]
    fn fetch<'w>(kept: &'w mut Backlogs, lease: &mut Lease<'w>) -> Self::Item<'w> {
        lease.query(&kept.by_type)
    }

    fn after(kept: &mut Backlogs, world: &mut World) -> bool {
        kept.by_type.iter().for_each(|&(_, backlog)| world.store.clear_column(backlog));
        false
    }
}

macro_rules! pointers {
    ($($(#[$doc:meta])* $name:ident($($mut:tt)?);)*) => {$(
        $(#[$doc])*
        pub struct $name<'w, T>(&'w $($mut)? T);

        impl<T> Deref for $name<'_, T> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                self.0
            }
        }

        $(impl<T> DerefMut for $name<'_, T> {
            #[inline]
            fn deref_mut(&$mut self) -> &$mut T {
                self.0
            }
        })?

        impl<T: fmt::Debug> fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

pointers! {
    /// A system's access to a resource. If the resource is missing, the system is skipped with an error.
    Res();
    /// A system's access to a resource, for writing.
    ResMut(mut);
    /// A value that one system keeps between runs. It is state, starts as `T::default()`, and is
    /// stored under the system's name, which must be given with [`named`](crate::IntoSystem::named).
    Memory(mut);
}

macro_rules! resource_params {
    ($($name:ident $writes:literal $get:ident;)*) => {$(
        impl<T: Resource> Param for Option<$name<'_, T>> {
            type Kept = ();
            type Item<'w> = Option<$name<'w, T>>;

            fn bind(binder: &mut Binder<'_>) -> Result<(), Error> {
                binder.resource::<T, Self>($writes).map(drop)
            }

            #[inline]
            fn fetch<'w>((): &'w mut (), lease: &mut Lease<'w>) -> Self::Item<'w> {
                lease.$get().map($name)
            }
        }

        impl<T: Resource> Param for $name<'_, T> {
            type Kept = ();
            type Item<'w> = $name<'w, T>;

            fn bind(binder: &mut Binder<'_>) -> Result<(), Error> {
                binder.eventful = true;
                binder.resource::<T, Self>($writes).map(drop)
            }

            fn before((): &mut (), world: &mut World) -> Result<(), Error> {
                world.resource::<T>().map(drop)
            }

            #[inline]
            fn fetch<'w>((): &'w mut (), lease: &mut Lease<'w>) -> Self::Item<'w> {
                $name(lease.$get().expect("the resource was there before the wave"))
            }
        }
    )*};
}

resource_params! {
    Res false single;
    ResMut true single_mut;
}

impl<T: State + Default> Param for Memory<'_, T> {
    type Kept = usize;
    type Item<'w> = Memory<'w, T>;

    fn bind(binder: &mut Binder<'_>) -> Result<usize, Error> {
        let system = binder.system_name::<Self>()?;
        // A second `Memory` in one system is told from the first by its position.
        let earlier = binder
            .claim
            .singles()
            .filter(|&id| binder.world.store.resources.all[id].info.name.as_str().contains("memory:"));
        let suffix = Some(earlier.count())
            .filter(|&count| count != 0)
            .map(|count| format!("#{}", count + 1))
            .unwrap_or_default();
        let info = match binder.presentation {
            true => ResourceInfo::local::<T>(Name::new(&format!("$local-memory:{system}{suffix}"))),
            false => ResourceInfo::state(Name::new(&format!("{MEMORY}{system}{suffix}")), Some(T::default)),
        };
        let id = binder.world.store.resources.register(&Arc::new(info))?;
        binder.eventful = true;
        binder.claim.single(id, true, format!("the memory of {system}"), bare_name::<Self>()).map(|()| id)
    }

    fn start(&mut id: &mut usize, world: &mut World) {
        let single = &mut world.store.resources.all[id];
        if single.value().is_none() {
            *single.value_mut() = Some(Box::new(T::default()));
        }
    }

    fn stop(&mut id: &mut usize, world: &mut World) {
        *world.store.resources.all[id].value_mut() = None;
    }

    fn fetch<'w>(_: &'w mut usize, lease: &mut Lease<'w>) -> Self::Item<'w> {
        Memory(lease.single_mut().expect("the memory was started before the wave"))
    }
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

/// A system's way to send events. Later systems see them in the same tick.
#[derive(Debug)]
pub struct EventWriter<'w, T>(&'w mut Vec<T>);

impl<T> EventWriter<'_, T> {
    /// Sends an event. In a parallel pass, use [`Commands::send`].
    #[inline]
    pub fn send(&mut self, event: T) {
        self.0.push(event);
    }
}

impl<T: Event> Param for EventWriter<'_, T> {
    type Kept = Vec<T>;
    type Item<'w> = EventWriter<'w, T>;

    fn bind(binder: &mut Binder<'_>) -> Result<Vec<T>, Error> {
        binder.writes::<Self>(&format!("the events `{}`", T::name()), true)?;
        let log = binder.world.event_log::<T>()?;
        binder.eventful = true;
        binder.claim.single(log, true, T::name(), bare_name::<Self>()).map(|()| Vec::new())
    }

    fn fetch<'w>(kept: &'w mut Vec<T>, lease: &mut Lease<'w>) -> Self::Item<'w> {
        lease.single::<EventLog<T>>();
        EventWriter(kept)
    }

    fn after(kept: &mut Vec<T>, world: &mut World) -> bool {
        kept.drain(..).for_each(|event| world.send(event));
        false
    }

    fn flush(kept: &mut Vec<T>, _: Option<&mut World>) {
        kept.clear();
    }
}

/// The events that were sent since the system last ran, oldest first, as a slice.
///
/// The system must have a name, under which its place in the log is kept.
///
/// ```
/// # use rankfile::prelude::*;
/// #[derive(Event, Clone, serde::Serialize, serde::Deserialize)]
/// struct Hit { damage: u32 }
///
/// fn tally(hits: EventReader<Hit>, mut total: Memory<u32>) {
///     *total += hits.iter().map(|hit| hit.damage).sum::<u32>();
/// }
///
/// # let (mut world, mut schedule) = (World::new(), Schedule::new());
/// schedule.add(&mut world, tally.named("tally"))?;
/// world.send(Hit { damage: 3 });
/// schedule.run(&mut world)?;
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Debug)]
pub struct EventReader<'w, T>(&'w [T]);

impl<T> Deref for EventReader<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0
    }
}

impl<'w, T> IntoIterator for EventReader<'w, T> {
    type Item = &'w T;
    type IntoIter = slice::Iter<'w, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

pub enum Cursor<T> {
    Logged {
        log: usize,
        reader: Name,
    },
    /// For a presentation system.
    Listening(Listener<T>, Vec<T>),
}

impl<T: Event> Param for EventReader<'_, T> {
    type Kept = Cursor<T>;
    type Item<'w> = EventReader<'w, T>;

    fn bind(binder: &mut Binder<'_>) -> Result<Cursor<T>, Error> {
        let reader = binder.system_name::<Self>()?;
        let log = binder.world.declare_reader::<T>(reader)?;
        binder.claim.single(log, false, T::name(), bare_name::<Self>())?;
        binder.eventful = true;
        Ok(if binder.presentation {
            Cursor::Listening(binder.world.listen(), Vec::new())
        } else {
            Cursor::Logged { log, reader }
        })
    }

    fn start(kept: &mut Cursor<T>, world: &mut World) {
        match kept {
            Cursor::Logged { log, reader } => world.start_reader::<T>(*log, *reader),
            Cursor::Listening(listener, unread) => unread.extend(listener.take().into_iter().map(|(_, event)| event)),
        }
    }

    fn stop(kept: &mut Cursor<T>, world: &mut World) {
        if let Cursor::Logged { log, reader } = *kept {
            world.stop_reader::<T>(log, reader);
        }
    }

    fn fetch<'w>(kept: &'w mut Cursor<T>, lease: &mut Lease<'w>) -> Self::Item<'w> {
        let log = lease.single::<EventLog<T>>();
        EventReader(match kept {
            Cursor::Logged { reader, .. } => log.and_then(|log| log.unread(*reader)).unwrap_or_default(),
            Cursor::Listening(_, unread) => unread,
        })
    }

    fn after(kept: &mut Cursor<T>, world: &mut World) -> bool {
        match kept {
            Cursor::Logged { log, reader } => world.catch_up::<T>(*log, *reader),
            Cursor::Listening(_, unread) => unread.clear(),
        }
        false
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

//! Turns functions into systems, and ties a system to one world's ids.
#![forbid(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use super::lease::{Claim, Lease, Team};
use super::param::{Binder, Param};
use crate::name::{Name, bare_name};
use crate::world::Presence;
use crate::{Error, SystemParam, World};

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// What a system may return: `()`, or `Result<(), E>` for any error type.
#[diagnostic::on_unimplemented(message = "a system returns `()` or `Result<(), E>`, not `{Self}`")]
pub trait SystemResult: sealed::Outcome {}

impl<R: sealed::Outcome> SystemResult for R {}

mod sealed {
    use super::Failure;

    pub trait Outcome: 'static {
        fn failure(self) -> Option<Failure>;
    }

    impl Outcome for () {
        #[inline(always)]
        fn failure(self) -> Option<Failure> {
            None
        }
    }

    impl<E: Into<Failure> + 'static> Outcome for Result<(), E> {
        fn failure(self) -> Option<Failure> {
            self.err().map(Into::into)
        }
    }

    pub trait Condition<M> {
        fn boxed(self) -> Box<dyn super::Callable<bool>>;
    }
}

/// A function with its parameters' state.
pub trait Callable<R>: Send + Sync {
    fn bind(&mut self, binder: &mut Binder<'_>) -> Result<(), Error>;
    fn start(&mut self, world: &mut World);
    fn stop(&mut self, world: &mut World);
    fn before(&mut self, world: &mut World) -> Result<(), Error>;
    fn call(&mut self, lease: Lease<'_>) -> R;
    fn after(&mut self, world: &mut World) -> bool;
    fn flush(&mut self, world: Option<&mut World>);
}

struct Function<F, P: Param> {
    function: F,
    kept: Option<P::Kept>,
    params: PhantomData<fn(P)>,
}

impl<F, P: Param> Function<F, P> {
    fn boxed<R>(function: F) -> Box<dyn Callable<R>>
    where
        F: for<'w> Fn(P::Item<'w>) -> R + Send + Sync + 'static,
        P: 'static,
    {
        Box::new(Self {
            function,
            kept: None,
            params: PhantomData,
        })
    }

    #[inline(always)]
    fn kept(&mut self) -> &mut P::Kept {
        self.kept.as_mut().expect("a system is bound before it is used")
    }
}

impl<R, P: Param, F: for<'w> Fn(P::Item<'w>) -> R + Send + Sync> Callable<R> for Function<F, P> {
    fn bind(&mut self, binder: &mut Binder<'_>) -> Result<(), Error> {
        P::bind(binder).map(|kept| self.kept = Some(kept))
    }

    fn start(&mut self, world: &mut World) {
        P::start(self.kept(), world);
    }

    fn stop(&mut self, world: &mut World) {
        P::stop(self.kept(), world);
    }

    fn before(&mut self, world: &mut World) -> Result<(), Error> {
        P::before(self.kept(), world)
    }

    fn call(&mut self, lease: Lease<'_>) -> R {
        let kept = self.kept.as_mut().expect("a system is bound before it is used");
        (self.function)(P::fetch(kept, &mut { lease }))
    }

    fn after(&mut self, world: &mut World) -> bool {
        P::after(self.kept(), world)
    }

    fn flush(&mut self, world: Option<&mut World>) {
        P::flush(self.kept(), world);
    }
}

enum Body {
    Shared(Box<dyn Callable<Option<Failure>>>),
    Exclusive(Box<dyn Fn(&mut World) -> Option<Failure> + Send + Sync>),
}

/// A system with its name and run conditions, ready for [`Schedule::add`](crate::Schedule::add).
#[must_use = "a system runs only once it is added to a schedule"]
pub struct System {
    body: Body,
    pub(super) name: Option<String>,
    function_name: String,
    conditions: Vec<Box<dyn Callable<bool>>>,
}

impl System {
    fn new<F>(body: Body) -> Self {
        let path = std::any::type_name::<F>();
        let function_name = match path.strip_suffix("::{{closure}}") {
            Some(outer) => {
                format!(
                    "closure in {}",
                    outer
                        .trim_end_matches("::{{closure}}")
                        .rsplit("::")
                        .next()
                        .unwrap_or(outer)
                )
            }
            None => bare_name::<F>(),
        };
        Self {
            body,
            name: None,
            function_name,
            conditions: Vec::new(),
        }
    }

    pub(super) fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.function_name)
    }

    pub(super) fn failure(&self, cause: impl Into<Failure>) -> Error {
        Error::System {
            system: self.label().into(),
            cause: cause.into().into(),
        }
    }
}

impl fmt::Debug for System {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("System").field(&self.label()).finish()
    }
}

/// A function that can be a system: one whose parameters are all [`SystemParam`]s, or an exclusive
/// one that takes only `&mut World`. It is `Fn`, since what a system remembers lives in the world.
///
/// `M` only tells the implementations apart, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "a system is a `Fn` of up to 12 parameters such as `Query`, `Res` and `&mut Commands`, or of `&mut World` alone",
    note = "it returns `()` or a `Result`; to remember something between runs, take a `Memory<T>` instead of capturing it"
)]
pub trait IntoSystem<M>: Sized {
    /// The system.
    fn into_system(self) -> System;

    /// Gives the system a name, unique in its schedule. One with [`Memory`](crate::Memory), an
    /// [`EventReader`](crate::EventReader) or a [`Changed`](crate::Changed) filter needs one, and
    /// saves know its state by it.
    fn named(self, name: &str) -> System {
        System {
            name: Some(name.into()),
            ..self.into_system()
        }
    }

    /// Runs the system only if `condition`, a function of read-only parameters, holds at its turn.
    /// Its readers miss nothing meanwhile.
    fn run_if<C>(self, condition: impl IntoCondition<C>) -> System {
        let mut system = self.into_system();
        system.conditions.push(condition.boxed());
        system
    }
}

/// A function of read-only [`SystemParam`]s that returns `bool`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a run condition: a function of system parameters that returns `bool`"
)]
pub trait IntoCondition<M>: sealed::Condition<M> {}

impl<M, F: sealed::Condition<M>> IntoCondition<M> for F {}

impl IntoSystem<()> for System {
    fn into_system(self) -> System {
        self
    }
}

impl<R: SystemResult, F: Fn(&mut World) -> R + Send + Sync + 'static> IntoSystem<(World, R)> for F {
    fn into_system(self) -> System {
        System::new::<F>(Body::Exclusive(Box::new(move |world| self(world).failure())))
    }
}

macro_rules! tuple {
    ($($part:ident $value:ident $at:tt),*) => {
        // The first `Fn` bound lets the compiler infer the parameters; the second is the one called.
        impl<Func, R: SystemResult, $($part: SystemParam + 'static),*> IntoSystem<fn($($part),*) -> R> for Func
        where
            Func: Fn($($part),*) -> R + for<'w> Fn($($part::Item<'w>),*) -> R + Send + Sync + 'static,
        {
            fn into_system(self) -> System {
                #[allow(clippy::too_many_arguments)]
                #[inline(always)]
                fn call<R, $($part),*>(function: &impl Fn($($part),*) -> R, $($value: $part),*) -> R {
                    function($($value),*)
                }
                System::new::<Func>(Body::Shared(Function::<_, ($($part,)*)>::boxed(move |($($value,)*)| call(&self, $($value),*).failure())))
            }
        }

        impl<Func, $($part: SystemParam + 'static),*> sealed::Condition<fn($($part),*)> for Func
        where
            Func: Fn($($part),*) -> bool + for<'w> Fn($($part::Item<'w>),*) -> bool + Send + Sync + 'static,
        {
            fn boxed(self) -> Box<dyn Callable<bool>> {
                #[allow(clippy::too_many_arguments)]
                fn call<$($part),*>(function: &impl Fn($($part),*) -> bool, $($value: $part),*) -> bool {
                    function($($value),*)
                }
                Function::<_, ($($part,)*)>::boxed(move |($($value,)*)| call(&self, $($value),*))
            }
        }
    };
}

for_each_tuple!(tuple);

/// The script pass as an exclusive system named `scripts`: it calls [`World::run_scripts`].
pub fn script_pass(dt: f32) -> System {
    (move |world: &mut World| world.run_scripts(dt)).named("scripts")
}

/// A system in a schedule.
pub(super) struct Bound {
    pub system: System,
    pub claim: Arc<Claim>,
    /// One for each run condition.
    conditions: Vec<(Arc<Claim>, Team)>,
    pub locals: Vec<Name>,
    presence: Presence,
    eventful: bool,
    /// Whether it runs in the current wave.
    pub due: bool,
    pub cost: Duration,
    failure: Option<Failure>,
}

impl Bound {
    pub fn new(system: System) -> Self {
        let cost = Duration::ZERO;
        Self {
            system,
            claim: Arc::default(),
            conditions: Vec::new(),
            locals: Vec::new(),
            presence: Presence::default(),
            eventful: false,
            due: false,
            cost,
            failure: None,
        }
    }

    pub fn is_exclusive(&self) -> bool {
        matches!(self.system.body, Body::Exclusive(_))
    }

    pub fn bind(&mut self, world: &mut World, presentation: bool) -> Result<(), Error> {
        self.try_bind(world, presentation)
            .map_err(|error| self.system.failure(error))
    }

    fn try_bind(&mut self, world: &mut World, presentation: bool) -> Result<(), Error> {
        let name = self.system.name.as_deref().map(Name::checked).transpose()?;
        let mut binder = Binder {
            world,
            claim: Claim::default(),
            name,
            presence: self.presence.clone(),
            presentation,
            condition: false,
            locals: Vec::new(),
            eventful: false,
        };
        match &mut self.system.body {
            Body::Shared(function) => function.bind(&mut binder)?,
            Body::Exclusive(_) if presentation => {
                let reason = "`&mut World` can write state, but a presentation system may write only local data".into();
                return Err(Error::Parameter { reason });
            }
            Body::Exclusive(_) => {}
        }
        (self.claim, self.eventful) = (Arc::new(std::mem::take(&mut binder.claim)), binder.eventful);
        binder.condition = true;
        self.conditions.clear();
        for condition in &mut self.system.conditions {
            condition.bind(&mut binder)?;
            let (claim, mut team) = (Arc::new(std::mem::take(&mut binder.claim)), Team::default());
            team.join(claim.clone());
            self.conditions.push((claim, team));
        }
        self.locals = binder.locals;
        Ok(())
    }

    fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.conditions
            .iter()
            .map(|condition| &*condition.0)
            .chain([&*self.claim])
    }

    /// The name of some data through which one of the two could tell whether the other ran first.
    pub fn conflict(&self, other: &Self) -> Option<String> {
        // A backlog is emptied whole, so even a write to an entity that its filters exclude counts.
        let feeds = |writer: &Self, reader: &Self| {
            let written = |id| {
                writer
                    .claim
                    .borrows()
                    .any(|(subject, writes)| writes && subject.id == id)
            };
            reader
                .claim
                .changed()
                .find(|changed| written(changed.id))
                .map(|changed| (changed.name)())
        };
        let direct = self
            .claims()
            .find_map(|ours| other.claims().find_map(|theirs| ours.conflict(theirs)));
        direct.or_else(|| feeds(self, other)).or_else(|| feeds(other, self))
    }

    fn function(&mut self) -> Option<&mut dyn Callable<Option<Failure>>> {
        match &mut self.system.body {
            Body::Shared(function) => Some(&mut **function),
            Body::Exclusive(_) => None,
        }
    }

    pub fn start(&mut self, world: &mut World) {
        self.function().into_iter().for_each(|function| function.start(world));
    }

    pub fn stop(&mut self, world: &mut World) {
        self.function().into_iter().for_each(|function| function.stop(world));
    }

    /// Decides whether the system runs in this wave, and readies its parameters.
    #[inline]
    pub fn prepare(&mut self, world: &mut World) -> bool {
        self.due = !self.eventful && self.conditions.is_empty() || {
            let due = self.check(world);
            due.unwrap_or_else(|error| {
                self.failure = Some(error.into());
                false
            })
        };
        self.due
    }

    fn check(&mut self, world: &mut World) -> Result<bool, Error> {
        for (condition, (_, team)) in self.system.conditions.iter_mut().zip(&self.conditions) {
            condition.before(world)?;
            if !team.leases(world).1.all(|lease| condition.call(lease)) {
                return Ok(false);
            }
        }
        self.function()
            .map_or(Ok(()), |function| function.before(world))
            .map(|()| true)
    }

    #[inline]
    pub fn run(&mut self, lease: Lease<'_>) {
        if let Some(failure) = self.function().and_then(|function| function.call(lease)) {
            self.failure = Some(failure);
        }
    }

    pub fn run_exclusive(&mut self, world: &mut World) {
        if let Body::Exclusive(function) = &self.system.body {
            self.failure = function(world);
        }
    }

    /// Ends the system's wave. Returns whether commands or a failure wait for `finish`.
    #[inline]
    pub fn conclude(&mut self, world: &mut World) -> bool {
        let waiting = self.due && self.eventful && self.function().is_some_and(|function| function.after(world));
        waiting || self.failure.is_some()
    }

    /// Ends the system's stage.
    pub fn finish(&mut self, world: &mut World) -> Option<Error> {
        self.function()
            .into_iter()
            .for_each(|function| function.flush(Some(world)));
        self.failure.take().map(|failure| self.system.failure(failure))
    }

    /// Forgets a run that was cut short.
    pub fn discard(&mut self) {
        self.function().into_iter().for_each(|function| function.flush(None));
        self.failure = None;
    }
}

//! Turns functions into systems.
#![forbid(unsafe_code)]

use std::fmt;

use super::function::{Callable, Function};
use super::nested::Nested;
use crate::base::name::bare_name;
use crate::{Error, SystemParam, World};

pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// What a system may return: `()`, or `Result<(), E>` for any error type.
#[diagnostic::on_unimplemented(message = "a system returns `()` or `Result<(), E>`, not `{Self}`")]
pub trait SystemResult: sealed::Outcome {}

impl<R: sealed::Outcome> SystemResult for R {}

pub(super) mod sealed {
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

pub(super) enum Body {
    Shared(Box<dyn Callable<Option<Failure>>>),
    Exclusive(Box<dyn Fn(&mut World) -> Option<Failure> + Send + Sync>),
    Nested(Box<Nested>),
    /// The systems of a tuple. A schedule takes them out, and keeps the rest as their *gate*.
    Tuple(Vec<System>),
}

/// A system with its name and run conditions, ready for [`Schedule::add`](crate::Schedule::add).
#[must_use = "a system runs only once it is added to a schedule"]
pub struct System {
    pub(super) body: Body,
    pub(super) name: Option<String>,
    function_name: String,
    pub(super) conditions: Vec<Box<dyn Callable<bool>>>,
    pub(super) drops_missed_events: bool,
}

impl System {
    /// Makes the system's event readers drop what waits for them whenever a run condition skips it, where they
    /// would otherwise keep it for its next run. On a tuple, it holds for each of the systems.
    ///
    /// Use it for events that go stale, such as the shots that were ordered while the game was paused.
    pub fn drop_missed_events(mut self) -> Self {
        self.drops_missed_events = true;
        self
    }

    fn of_function<F>(body: Body) -> Self {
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
        Self::new(function_name, body)
    }

    fn of_tuple(systems: Vec<System>) -> Self {
        let labels: Vec<_> = systems.iter().map(Self::label).collect();
        Self::new(format!("({})", labels.join(", ")), Body::Tuple(systems))
    }

    pub(super) fn new(function_name: String, body: Body) -> Self {
        Self {
            body,
            name: None,
            function_name,
            conditions: Vec::new(),
            drops_missed_events: false,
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
/// A tuple of systems is one too. They run in its order, and its run conditions are asked once for all of them.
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
    /// [`EventReader`](crate::EventReader) or a [`Changed`](crate::Changed) filter, in itself or in a run
    /// condition, needs one, and saves know its state by it.
    fn named(self, name: &str) -> System {
        System {
            name: Some(name.into()),
            ..self.into_system()
        }
    }

    /// Runs the system only if `condition`, a function of read-only parameters, holds at its turn.
    /// Its readers miss nothing meanwhile. Several conditions are asked in the order given, until one fails.
    fn run_if<C>(self, condition: impl IntoCondition<C>) -> System {
        let mut system = self.into_system();
        system.conditions.push(condition.boxed());
        system
    }
}

/// A function of read-only [`SystemParam`]s that returns `bool`. It may have [`Memory`](crate::Memory) and readers of
/// its own, as [`run_once`](crate::run_once), [`every`](crate::every) and [`on_event`](crate::on_event) do.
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
        System::of_function::<F>(Body::Exclusive(Box::new(move |world| self(world).failure())))
    }
}

macro_rules! tuple {
    ($($part:ident $value:ident $at:tt),*) => {
        // The first `Fn` bound lets the compiler infer the parameters; the second is the one called. That is on
        // `&Func`, since two bounds on a type that is known only as `impl Fn` are ambiguous.
        impl<Func, R: SystemResult, $($part: SystemParam + 'static),*> IntoSystem<fn($($part),*) -> R> for Func
        where
            Func: Fn($($part),*) -> R + Send + Sync + 'static,
            for<'f, 'w> &'f Func: Fn($($part::Item<'w>),*) -> R,
        {
            fn into_system(self) -> System {
                #[allow(clippy::too_many_arguments)]
                #[inline(always)]
                fn call<R, $($part),*>(function: impl Fn($($part),*) -> R, $($value: $part),*) -> R {
                    function($($value),*)
                }
                System::of_function::<Func>(Body::Shared(Function::<_, ($($part,)*)>::boxed(move |($($value,)*)| call(&self, $($value),*).failure())))
            }
        }

        impl<Func, $($part: SystemParam + 'static),*> sealed::Condition<fn($($part),*)> for Func
        where
            Func: Fn($($part),*) -> bool + Send + Sync + 'static,
            for<'f, 'w> &'f Func: Fn($($part::Item<'w>),*) -> bool,
        {
            fn boxed(self) -> Box<dyn Callable<bool>> {
                #[allow(clippy::too_many_arguments)]
                fn call<$($part),*>(function: impl Fn($($part),*) -> bool, $($value: $part),*) -> bool {
                    function($($value),*)
                }
                Function::<_, ($($part,)*)>::boxed(move |($($value,)*)| call(&self, $($value),*))
            }
        }
    };
}

for_each_tuple!(tuple);

macro_rules! systems {
    ($($part:ident $marker:ident $at:tt),*) => {
        #[allow(non_camel_case_types)]
        #[diagnostic::do_not_recommend]
        impl<$($marker, $part: IntoSystem<$marker>),*> IntoSystem<(System, ($($marker,)*))> for ($($part,)*) {
            fn into_system(self) -> System {
                System::of_tuple(vec![$(self.$at.into_system()),*])
            }
        }
    };
}

for_each_tuple!(systems);

/// The script pass as an exclusive system named `scripts`: it calls [`World::run_scripts`].
pub fn script_pass(dt: f32) -> System {
    (move |world: &mut World| world.run_scripts(dt)).named("scripts")
}

//! Turns functions into systems.
#![forbid(unsafe_code)]

use std::fmt;

use super::function::{Callable, Function};
use crate::base::name::bare_name;
use crate::{Error, SystemParam, World};

pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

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

pub(super) enum Body {
    Shared(Box<dyn Callable<Option<Failure>>>),
    Exclusive(Box<dyn Fn(&mut World) -> Option<Failure> + Send + Sync>),
}

/// A system with its name and run conditions, ready for [`Schedule::add`](crate::Schedule::add).
#[must_use = "a system runs only once it is added to a schedule"]
pub struct System {
    pub(super) body: Body,
    pub(super) name: Option<String>,
    function_name: String,
    pub(super) conditions: Vec<Box<dyn Callable<bool>>>,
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

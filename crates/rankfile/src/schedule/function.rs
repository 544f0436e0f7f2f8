//! A function together with what its parameters keep between runs, behind one trait object.
#![forbid(unsafe_code)]

use std::marker::PhantomData;

use super::param::{Param, ParamBuilder};
use super::sharing::WorldAccess;
use crate::{Error, World};

/// All methods but `call` are those of [`Param`].
pub trait Callable<R>: Send + Sync {
    fn bind(&mut self, builder: &mut ParamBuilder<'_>) -> Result<(), Error>;
    fn start(&mut self, world: &mut World);
    fn stop(&mut self, world: &mut World);
    fn before(&mut self, world: &mut World) -> Result<(), Error>;
    fn call(&mut self, share: WorldAccess<'_>) -> R;
    fn drop_events(&mut self, world: &mut World);
    fn after(&mut self, world: &mut World) -> bool;
    fn apply(&mut self, world: &mut World);
    fn discard(&mut self);
}

pub(super) struct Function<F, P: Param> {
    function: F,
    kept: Option<P::Kept>,
    params: PhantomData<fn(P)>,
}

impl<F, P: Param> Function<F, P> {
    pub fn boxed<R>(function: F) -> Box<dyn Callable<R>>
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
    fn bind(&mut self, builder: &mut ParamBuilder<'_>) -> Result<(), Error> {
        self.kept = Some(P::bind(builder)?);
        Ok(())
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

    fn call(&mut self, share: WorldAccess<'_>) -> R {
        let kept = self.kept.as_mut().expect("a system is bound before it is used");
        // Moving it lets its lifetime shrink to that of `kept`.
        let mut share = share;
        (self.function)(P::fetch(kept, &mut share))
    }

    fn drop_events(&mut self, world: &mut World) {
        P::drop_events(self.kept(), world);
    }

    fn after(&mut self, world: &mut World) -> bool {
        P::after(self.kept(), world)
    }

    fn apply(&mut self, world: &mut World) {
        P::apply(self.kept(), world);
    }

    fn discard(&mut self) {
        P::discard(self.kept());
    }
}

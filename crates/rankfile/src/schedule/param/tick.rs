//! The tick's number as a parameter. No system of a wave can change it, so it conflicts with nothing.

use std::ops::Deref;

use super::{Param, ParamBuilder, WorldAccess};
use crate::Error;

/// A system's view of [`World::tick`](crate::World::tick): the number of the tick that is running, counted from 0.
/// Read it as `*tick`.
#[derive(Clone, Copy, Debug)]
pub struct Tick(u64);

impl Deref for Tick {
    type Target = u64;

    #[inline]
    fn deref(&self) -> &u64 {
        &self.0
    }
}

impl Param for Tick {
    type Kept = ();
    type Item<'w> = Tick;

    fn bind(_: &mut ParamBuilder<'_>) -> Result<(), Error> {
        Ok(())
    }

    #[inline]
    fn fetch<'w>((): &'w mut (), share: &mut WorldAccess<'w>) -> Tick {
        Tick(share.tick())
    }
}

//! The parameters with which a presentation system follows the world: who came, who went, and what moved.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::slice;

use super::{Param, ParamBuilder, WorldAccess};
use crate::features::drawing::Census;
use crate::features::drawing::interpolation::{self, TickStart};
use crate::query::Mode;
use crate::{Component, Entity, Error, Filter, Interpolated, World};

macro_rules! differences {
    ($($(#[$doc:meta])* $name:ident $list:ident;)*) => {$(
        $(#[$doc])*
        pub struct $name<'w, F>(&'w [Entity], PhantomData<fn() -> F>);

        impl<F> Deref for $name<'_, F> {
            type Target = [Entity];

            fn deref(&self) -> &[Entity] {
                self.0
            }
        }

        impl<'w, F> IntoIterator for $name<'w, F> {
            type Item = Entity;
            type IntoIter = std::iter::Copied<slice::Iter<'w, Entity>>;

            fn into_iter(self) -> Self::IntoIter {
                self.0.iter().copied()
            }
        }

        impl<F> fmt::Debug for $name<'_, F> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl<F: Filter> Param for $name<'_, F> {
            type Kept = Census<F>;
            type Item<'w> = $name<'w, F>;

            fn bind(builder: &mut ParamBuilder<'_>) -> Result<Census<F>, Error> {
                builder.only_in_presentation::<Self>("use an observer")?;
                builder.has_steps = true;
                let mut census = Census::new();
                census.bind(builder.world)?;
                builder.access.add_query::<(), F>()?;
                Ok(census)
            }

            fn before(census: &mut Census<F>, world: &mut World) -> Result<(), Error> {
                census.prepare(world.store_mut());
                Ok(())
            }

            // Counting only now keeps the difference for later if another parameter makes the system skip its turn.
            fn fetch<'w>(census: &'w mut Census<F>, share: &mut WorldAccess<'w>) -> Self::Item<'w> {
                census.count(share.query::<(), F>(&[]).store());
                $name(&census.$list, PhantomData)
            }
        }
    )*};
}

differences! {
    /// In a presentation system, the entities that match the filter `F` and did not when it last ran, as an ascending
    /// slice. At its first run, that is all that match.
    ///
    /// Only the two moments count, whatever ticks, restores and loads lay between. A handle that has passed to an
    /// entity of another descriptor is also in [`Vanished`], so deal with that list first.
    ///
    /// ```
    /// # use rankfile::{prelude::*, Appeared, Vanished};
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Ship;
    /// fn announce(lost: Vanished<Ship>, launched: Appeared<Ship>) {
    ///     println!("{} lost, {} launched", lost.len(), launched.len());
    /// }
    ///
    /// # let mut world = World::new();
    /// Schedule::presentation().add(&mut world, announce)?.run(&mut world)?;
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    Appeared appeared;
    /// In a presentation system, the entities that matched the filter `F` when it last ran and do no more, as an
    /// ascending slice. They may be dead, disabled or changed. See [`Appeared`].
    Vanished vanished;
}

impl<T: Component + Clone> Param for Interpolated<'_, T> {
    type Kept = ();
    type Item<'w> = Interpolated<'w, T>;

    fn bind(builder: &mut ParamBuilder<'_>) -> Result<(), Error> {
        builder.only_in_presentation::<Self>("keep the last value in a component")?;
        let copies = interpolation::keep::<T>(builder.world)?;
        builder.access.add_query::<(Entity, &T), ()>()?;
        builder
            .access
            .add_resource::<Self>(copies, Mode::Read, "the last tick's values".into())
    }

    fn fetch<'w>((): &'w mut (), share: &mut WorldAccess<'w>) -> Self::Item<'w> {
        let present = share.query(&[]);
        Interpolated::new(present, share.resource::<TickStart>()).expect("binding made the world keep the values")
    }
}

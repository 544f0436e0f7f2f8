//! A space as a parameter. It has the access of a query that reads its component in every entity.

use super::{Param, ParamBuilder, WorldAccess};
use crate::query::Mode;
use crate::registry::column_for;
use crate::{Component, Error, Space, Spatial};

impl<P: Spatial + Component> Param for Space<'_, P> {
    type Kept = ();
    type Item<'w> = Space<'w, P>;

    fn bind(builder: &mut ParamBuilder<'_>) -> Result<(), Error> {
        let column = column_for::<P>(builder.world.store_mut())?;
        let info = builder.world.store().info(column).clone();
        builder.world.space_named(info.name.as_str())?;
        builder.names::<Self>("component", info.name, info.is_state(), Mode::Read)?;
        builder.access.add_query_as::<&P, (), Self>()
    }

    fn fetch<'w>((): &'w mut (), share: &mut WorldAccess<'w>) -> Self::Item<'w> {
        Space::of_type(share.query::<&P, ()>(&[]).store())
    }
}

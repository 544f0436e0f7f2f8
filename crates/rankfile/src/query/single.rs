//! The item of a query that matches one entity.

use crate::base::name::bare_name;
use crate::{Error, Filter, Query, View};

impl<'w, V: View, F: Filter> Query<'w, V, F> {
    /// The item of the only entity that matches, such as the player or the ball.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Ball { speed: f32 }
    /// let mut world = World::new();
    /// world.spawn(Ball { speed: 1.0 });
    /// world.query::<&mut Ball>().single()?.speed *= 2.0;
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    ///
    /// # Errors
    /// If none matches, or several do.
    pub fn single(self) -> Result<V::Item<'w>, Error> {
        match self.count() {
            1 => Ok(self.into_iter().next().expect("it was just counted")),
            count => Err(Error::NotSingle {
                query: bare_name::<Self>(),
                count,
            }),
        }
    }
}

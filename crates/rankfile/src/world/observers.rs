//! Installing observers.

use std::panic::Location;
use std::sync::Arc;

use crate::base::name::bare_name;
use crate::change::{self, Signal, Signals, install_observer};
use crate::{Entity, Group, Item, ObserverContext, ObserverId, ReadView, World};

/// Watches a view for several events. For one, [`World::on_add`] and its kin take a closure.
///
/// Overwriting a value fires nothing, except that an indexed one fires `removed`, then `added`.
/// Restoring, loading and dropping the world fire nothing either.
///
/// ```
/// # use rankfile::{prelude::*, Item};
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Lamp;
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Broken;
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Lit;
/// struct Lighting;
///
/// impl Observer for Lighting {
///     type View = (With<Lamp>, Without<Broken>);
///
///     fn added(&self, lamp: Entity, _: Item<Self::View>, cx: &mut ObserverContext) {
///         cx.commands.insert(lamp, Lit);
///     }
///     fn removed(&self, lamp: Entity, _: Item<Self::View>, cx: &mut ObserverContext) {
///         cx.commands.remove::<Lit>(lamp);
///     }
/// }
///
/// let mut world = World::new();
/// world.observe(Lighting);
/// let lamp = world.spawn(Lamp);
/// assert!(world.has::<Lit>(lamp));
/// world.insert(lamp, Broken)?;
/// assert!(!world.has::<Lit>(lamp));
/// # Ok::<(), rankfile::Error>(())
/// ```
#[allow(unused_variables)]
pub trait Observer: Send + Sync + 'static {
    /// The entities to watch, disabled ones included. References in it are written `&'static T`.
    type View: ReadView;

    /// Runs once, on installation, before `added` runs for the entities that match already.
    fn ready(&self, cx: &mut ObserverContext<'_>) {}

    /// The entity has started to match.
    fn added(&self, entity: Entity, item: Item<'_, Self::View>, cx: &mut ObserverContext<'_>) {}

    /// The entity is about to stop matching.
    fn removed(&self, entity: Entity, item: Item<'_, Self::View>, cx: &mut ObserverContext<'_>) {}

    /// The entity matches, and has changed group.
    fn moved(&self, entity: Entity, item: Item<'_, Self::View>, from: Group, to: Group, cx: &mut ObserverContext<'_>) {}
}

impl World {
    /// Installs an observer: runs its `ready`, then `added` for what matches already.
    ///
    /// # Panics
    /// If a type in its view has a name that another type has; so do the `on_` methods.
    #[track_caller]
    pub fn observe<O: Observer>(&mut self, observer: O) -> ObserverId {
        let name = format!(
            "the observer `{}` installed at {}",
            bare_name::<O>(),
            Location::caller()
        );
        let observer = Arc::new(observer);
        let ready = |cx: &mut ObserverContext<'_>| observer.ready(cx);
        let observer = observer.clone();
        install_observer::<O::View>(
            self,
            name,
            Signals::all(),
            ready,
            move |entity, item, signal, cx| match *signal {
                Signal::Added => observer.added(entity, item, cx),
                Signal::Removed => observer.removed(entity, item, cx),
                Signal::Moved { from, to } => observer.moved(entity, item, from, to, cx),
            },
        )
    }

    /// Calls `added` when an entity starts to match `V`, and now for those that match already.
    #[track_caller]
    pub fn on_add<V: ReadView + 'static>(
        &mut self,
        added: impl Fn(Entity, V::Item<'_>, &mut ObserverContext<'_>) + Send + Sync + 'static,
    ) -> ObserverId {
        let name = closure_name::<V>("on_add");
        install_observer::<V>(self, name, Signals::ADDED, no_ready, move |entity, item, _, cx| {
            added(entity, item, cx)
        })
    }

    /// Calls `removed` when an entity is about to stop matching `V`.
    #[track_caller]
    pub fn on_remove<V: ReadView + 'static>(
        &mut self,
        removed: impl Fn(Entity, V::Item<'_>, &mut ObserverContext<'_>) + Send + Sync + 'static,
    ) -> ObserverId {
        let name = closure_name::<V>("on_remove");
        install_observer::<V>(self, name, Signals::REMOVED, no_ready, move |entity, item, _, cx| {
            removed(entity, item, cx);
        })
    }

    /// Calls `moved`, with the old and the new group, when an entity that matches `V` changes group.
    #[track_caller]
    pub fn on_move<V: ReadView + 'static>(
        &mut self,
        moved: impl Fn(Entity, V::Item<'_>, Group, Group, &mut ObserverContext<'_>) + Send + Sync + 'static,
    ) -> ObserverId {
        let name = closure_name::<V>("on_move");
        install_observer::<V>(self, name, Signals::MOVED, no_ready, move |entity, item, signal, cx| {
            if let Signal::Moved { from, to } = *signal {
                moved(entity, item, from, to, cx);
            }
        })
    }

    /// Uninstalls an observer, without calling it. Returns whether it was installed in this world.
    pub fn remove_observer(&mut self, id: ObserverId) -> bool {
        change::remove_observer(self, id)
    }
}

fn no_ready(_: &mut ObserverContext<'_>) {}

#[track_caller]
fn closure_name<V>(method: &str) -> String {
    format!(
        "the observer `{method}::<{}>` installed at {}",
        bare_name::<V>(),
        Location::caller()
    )
}

//! Observers. Each sees one `added` and then one `removed` for every stretch in which an entity
//! matches its view, and they run in the order installed.

use std::panic::Location;

use crate::error::or_panic;
use crate::name::bare_name;
use crate::query::{Fetch, Term};
use crate::storage::hook;
use crate::{Commands, Entity, Group, Item, ReadView, View, World};

/// What an observer may use: it reads the world, and writes through commands.
#[derive(Debug)]
#[non_exhaustive]
pub struct ObserverContext<'w> {
    /// The world, with the entity and all of its values in place.
    pub world: &'w World,
    /// The end of the current queue, applied before the call that caused this one returns.
    pub commands: &'w mut Commands,
}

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

/// Names an installed observer, for [`World::remove_observer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObserverId {
    world: u64,
    index: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum Signal {
    Added,
    Removed,
    Moved { from: Group, to: Group },
}

const ADDED: u8 = 1;
const REMOVED: u8 = 2;
const MOVED: u8 = 4;

impl Signal {
    #[inline(always)]
    fn flag(&self) -> u8 {
        match self {
            Self::Added => ADDED,
            Self::Removed => REMOVED,
            Self::Moved { .. } => MOVED,
        }
    }
}

struct Installed {
    call: Box<dyn Fn(Entity, &Signal, &mut ObserverContext<'_>) + Send + Sync>,
    signals: u8,
    term: Term<usize>,
    name: String,
}

#[derive(Default)]
pub(crate) struct Observers {
    all: Vec<Option<Installed>>,
    /// For each column, the observers that mention it, ascending.
    by_column: Vec<Vec<usize>>,
    /// The observers that match an entity with no components.
    anywhere: Vec<usize>,
    signals: u8,
    scratch: Vec<usize>,
}

impl Observers {
    #[inline]
    pub fn watch_anything(&self) -> bool {
        !self.anywhere.is_empty()
    }

    #[inline]
    pub fn watch_moves(&self) -> bool {
        self.signals & MOVED != 0
    }

    pub fn name(&self, index: usize) -> Option<&str> {
        self.all[index].as_ref().map(|observer| &*observer.name)
    }

    fn of_column(&self, id: usize) -> &[usize] {
        self.by_column.get(id).map_or(&[], Vec::as_slice)
    }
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
        let observer = std::sync::Arc::new(observer);
        let ready = observer.clone();
        self.install::<O::View>(
            name,
            ADDED | REMOVED | MOVED,
            |cx| ready.ready(cx),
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
        self.install::<V>(
            closure_name::<V>("on_add"),
            ADDED,
            |_| {},
            move |entity, item, _, cx| added(entity, item, cx),
        )
    }

    /// Calls `removed` when an entity is about to stop matching `V`.
    #[track_caller]
    pub fn on_remove<V: ReadView + 'static>(
        &mut self,
        removed: impl Fn(Entity, V::Item<'_>, &mut ObserverContext<'_>) + Send + Sync + 'static,
    ) -> ObserverId {
        self.install::<V>(
            closure_name::<V>("on_remove"),
            REMOVED,
            |_| {},
            move |entity, item, _, cx| removed(entity, item, cx),
        )
    }

    /// Calls `moved`, with the old and the new group, when an entity that matches `V` changes group.
    #[track_caller]
    pub fn on_move<V: ReadView + 'static>(
        &mut self,
        moved: impl Fn(Entity, V::Item<'_>, Group, Group, &mut ObserverContext<'_>) + Send + Sync + 'static,
    ) -> ObserverId {
        self.install::<V>(
            closure_name::<V>("on_move"),
            MOVED,
            |_| {},
            move |entity, item, signal, cx| {
                if let Signal::Moved { from, to } = *signal {
                    moved(entity, item, from, to, cx);
                }
            },
        )
    }

    /// Uninstalls an observer, without calling it. Returns whether it was installed in this world.
    pub fn remove_observer(&mut self, id: ObserverId) -> bool {
        if id.world != self.id {
            return false;
        }
        let observers = &mut self.observers;
        let removed = observers.all[id.index].take();
        observers.anywhere.retain(|&index| index != id.index);
        observers.signals = observers
            .all
            .iter()
            .flatten()
            .fold(0, |signals, observer| signals | observer.signals);
        for (column, list) in observers.by_column.iter_mut().enumerate() {
            list.retain(|&index| index != id.index);
            if list.is_empty() {
                self.store.columns[column].hooks &= !hook::OBSERVED;
            }
        }
        removed.is_some()
    }

    #[track_caller]
    fn install<V: ReadView + 'static>(
        &mut self,
        name: String,
        signals: u8,
        ready: impl FnOnce(&mut ObserverContext<'_>),
        call: impl Fn(Entity, V::Item<'_>, &Signal, &mut ObserverContext<'_>) + Send + Sync + 'static,
    ) -> ObserverId {
        let term = or_panic(<V as View>::Fetch::term().try_map(&mut |subject| (subject.register)(&mut self.store)));
        let call = Box::new(move |entity: Entity, signal: &Signal, cx: &mut ObserverContext<'_>| {
            if let Some(item) = cx.world.read::<V>().include_disabled().get(entity) {
                call(entity, item, signal, cx);
            }
        });
        let index = self.enlist(Installed {
            call,
            signals,
            term,
            name,
        });
        self.operation(|world| {
            world.with_commands(|world, commands| ready(&mut ObserverContext { world, commands }));
            if signals & ADDED != 0 {
                let matching: Vec<_> = world
                    .read::<(Entity, V)>()
                    .include_disabled()
                    .into_iter()
                    .map(|found| found.0)
                    .collect();
                matching
                    .into_iter()
                    .for_each(|entity| world.call_observers([index], entity, Signal::Added));
            }
        });
        ObserverId { world: self.id, index }
    }

    fn enlist(&mut self, installed: Installed) -> usize {
        let observers = &mut self.observers;
        let index = observers.all.len();
        observers.by_column.resize_with(self.store.columns.len(), Vec::new);
        for id in installed.term.subjects() {
            self.store.hook(id, hook::OBSERVED);
            if observers.by_column[id].last() != Some(&index) {
                observers.by_column[id].push(index);
            }
        }
        if installed.term.matches(&|_| false) {
            observers.anywhere.push(index);
        }
        observers.signals |= installed.signals;
        observers.all.push(Some(installed));
        self.plans = Default::default();
        index
    }

    /// Calls some observers in turn: those that want the signal, if the entity matches their view.
    #[inline(always)]
    fn call_observers(&mut self, indices: impl IntoIterator<Item = usize>, entity: Entity, signal: Signal) {
        self.with_commands(|world, commands| {
            for index in indices {
                let Some(observer) = &world.observers.all[index] else {
                    continue;
                };
                if observer.signals & signal.flag() != 0 {
                    let queued = commands.len();
                    (observer.call)(entity, &signal, &mut ObserverContext { world, commands });
                    if commands.len() != queued {
                        world.queue.last_observer = Some(index);
                    }
                }
            }
        });
    }

    /// Calls every observer that the entity matches. It must run within an operation.
    #[inline(always)]
    pub(super) fn notify_entity(&mut self, entity: Entity, signal: Signal) {
        if self.observers.signals & signal.flag() == 0 {
        } else if self.observers.all.len() <= 4 {
            // Asking a few observers is quicker than finding out which to ask.
            self.call_observers(0..self.observers.all.len(), entity, signal);
        } else {
            self.notify_among_many(entity, signal);
        }
    }

    #[inline(never)]
    fn notify_among_many(&mut self, entity: Entity, signal: Signal) {
        let mut found = std::mem::take(&mut self.observers.scratch);
        found.clear();
        found.extend(&self.observers.anywhere);
        for &id in self.store.holdings.of(entity.index() / crate::bits::BLOCK) {
            found.extend(self.observers.of_column(id as usize));
        }
        found.sort_unstable();
        found.dedup();
        self.call_observers(found.iter().copied(), entity, signal);
        self.observers.scratch = found;
    }

    /// Calls the observers of a column that the entity matches now, and would not match if it had
    /// lacked or had that component. If the change `replaces` a value, that second test is waived.
    pub(super) fn notify_column(&mut self, entity: Entity, id: usize, replaces: bool, signal: Signal) {
        for position in 0..self.observers.of_column(id).len() {
            let index = self.observers.of_column(id)[position];
            let flipped = |&other: &usize| self.store.has(other, entity.index()) != (other == id);
            if self.observers.all[index]
                .as_ref()
                .is_some_and(|observer| replaces || !observer.term.matches(&flipped))
            {
                self.call_observers([index], entity, signal);
            }
        }
    }
}

#[track_caller]
fn closure_name<V>(method: &str) -> String {
    format!(
        "the observer `{method}::<{}>` installed at {}",
        bare_name::<V>(),
        Location::caller()
    )
}

//! Calling observers. Each sees one `added` and then one `removed` for every stretch in which an entity matches its
//! view, and they run in the order installed.

use super::components::Change;
use super::{Commands, World};
use crate::base::Unique;
use crate::base::bits::BLOCK;
use crate::error::or_panic;
use crate::query::{Fetch, Term};
use crate::storage::{Audience, ColumnId, Store};
use crate::{Entity, Group, Query, ReadView, View};

/// Up to this many observers, asking each is quicker than finding out which to ask.
const FEW: usize = 4;

/// What an observer may use: it reads the world, and writes through commands.
#[derive(Debug)]
#[non_exhaustive]
pub struct ObserverContext<'w> {
    /// The world, with the entity and all of its values in place.
    pub world: &'w World,
    /// The end of the current queue, applied before the call that caused this one returns.
    pub commands: &'w mut Commands,
}

/// Names an installed observer, for [`World::remove_observer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObserverId {
    world: Unique,
    index: usize,
}

/// What has happened to an entity.
#[derive(Clone, Copy)]
pub(crate) enum Signal {
    Added,
    Removed,
    Moved { from: Group, to: Group },
}

bitflags::bitflags! {
    /// The signals that an observer wants.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Signals: u8 {
        const ADDED = 1;
        const REMOVED = 1 << 1;
        const MOVED = 1 << 2;
    }
}

impl Signals {
    #[inline(always)]
    fn want(self, signal: &Signal) -> bool {
        self.contains(match signal {
            Signal::Added => Self::ADDED,
            Signal::Removed => Self::REMOVED,
            Signal::Moved { .. } => Self::MOVED,
        })
    }
}

struct Installed {
    /// Does nothing unless the entity matches the view.
    call: Box<dyn Fn(Entity, &Signal, &mut ObserverContext<'_>) + Send + Sync>,
    signals: Signals,
    term: Term<ColumnId>,
    name: String,
}

impl Installed {
    fn matches_bare_entities(&self) -> bool {
        self.term.matches(&|_| false)
    }
}

#[derive(Default)]
pub(super) struct Observers {
    /// In the order installed. One that was removed leaves a gap.
    all: Vec<Option<Installed>>,
    /// For each column, the observers that mention it, ascending.
    by_column: Vec<Vec<usize>>,
    /// The observers that match an entity with no components.
    everywhere: Vec<usize>,
    /// What any of them wants.
    signals: Signals,
    scratch: Vec<usize>,
}

impl Observers {
    pub fn name(&self, index: usize) -> Option<&str> {
        self.all[index].as_ref().map(|observer| &*observer.name)
    }

    fn of_column(&self, column: ColumnId) -> &[usize] {
        self.by_column.get(column.index()).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, store: &mut Store, observer: Installed) -> usize {
        let index = self.all.len();
        self.by_column.resize_with(store.column_ids().len(), Vec::new);
        for column in observer.term.subjects() {
            store.set_listening(column, Audience::OBSERVERS, true);
            if self.of_column(column).last() != Some(&index) {
                self.by_column[column.index()].push(index);
            }
        }
        if observer.matches_bare_entities() {
            self.everywhere.push(index);
        }
        self.signals |= observer.signals;
        self.all.push(Some(observer));
        self.declare_general_interest(store);
        index
    }

    fn remove(&mut self, store: &mut Store, index: usize) -> Option<Installed> {
        let observer = self.all[index].take()?;
        for column in observer.term.subjects() {
            let others = &mut self.by_column[column.index()];
            others.retain(|&other| other != index);
            store.set_listening(column, Audience::OBSERVERS, !others.is_empty());
        }
        self.everywhere.retain(|&other| other != index);
        self.signals = self.all.iter().flatten().map(|observer| observer.signals).collect();
        self.declare_general_interest(store);
        Some(observer)
    }

    fn declare_general_interest(&self, store: &mut Store) {
        let everywhere = if self.everywhere.is_empty() {
            Audience::empty()
        } else {
            Audience::OBSERVERS
        };
        store.set_general_interest(everywhere, self.signals.contains(Signals::MOVED));
    }

    pub fn assert_invariants(&self, store: &Store) {
        let interest = store.interest();
        for observer in self.all.iter().flatten() {
            let hears = |audience: Audience| audience.contains(Audience::OBSERVERS);
            let hears_columns = observer
                .term
                .subjects()
                .into_iter()
                .all(|column| hears(interest.in_column(column)));
            let hears_all = !observer.matches_bare_entities() || hears(interest.in_spawn(std::iter::empty()));
            let hears_moves = !observer.signals.contains(Signals::MOVED) || interest.in_moves();
            assert!(
                hears_columns && hears_all && hears_moves,
                "the interest leaves out {}",
                observer.name
            );
        }
    }
}

/// Installs an observer: runs `ready`, then tells it of what matches already.
#[track_caller]
pub(crate) fn install_observer<V: ReadView + 'static>(
    world: &mut World,
    name: String,
    signals: Signals,
    ready: impl FnOnce(&mut ObserverContext<'_>),
    call: impl Fn(Entity, V::Item<'_>, &Signal, &mut ObserverContext<'_>) + Send + Sync + 'static,
) -> ObserverId {
    let term = or_panic(<V as View>::Fetch::term().try_map(&mut |subject| (subject.register)(&mut world.store)));
    let call = Box::new(move |entity: Entity, signal: &Signal, cx: &mut ObserverContext<'_>| {
        if let Some(item) = Query::<V>::shared(&cx.world.store).include_disabled().get(entity) {
            call(entity, item, signal, cx);
        }
    });
    let index = world.observers.add(
        &mut world.store,
        Installed {
            call,
            signals,
            term,
            name,
        },
    );
    world.operation(|world| {
        world.with_commands(|world, commands| ready(&mut ObserverContext { world, commands }));
        if signals.contains(Signals::ADDED) {
            let matching = Query::<(Entity, V)>::shared(&world.store).include_disabled();
            for entity in matching.into_iter().map(|(entity, _)| entity).collect::<Vec<_>>() {
                call_observers(world, [index], entity, Signal::Added);
            }
        }
    });
    ObserverId {
        world: world.id(),
        index,
    }
}

/// Returns whether the observer was installed in this world.
pub(crate) fn remove_observer(world: &mut World, id: ObserverId) -> bool {
    id.world == world.id() && world.observers.remove(&mut world.store, id.index).is_some()
}

/// Calls some observers in turn: those that want the signal, if the entity matches their view.
#[inline(always)]
fn call_observers(world: &mut World, indices: impl IntoIterator<Item = usize>, entity: Entity, signal: Signal) {
    world.with_commands(|world, commands| {
        for index in indices {
            if let Some(observer) = &world.observers.all[index]
                && observer.signals.want(&signal)
            {
                let queued = commands.len();
                (observer.call)(entity, &signal, &mut ObserverContext { world, commands });
                if commands.len() != queued {
                    world.queue.blame(index);
                }
            }
        }
    });
}

/// Calls every observer that the entity matches. It must run within an operation.
#[inline(always)]
pub(super) fn notify_entity(world: &mut World, entity: Entity, signal: Signal) {
    if !world.observers.signals.want(&signal) {
        return;
    }
    match world.observers.all.len() {
        count @ ..=FEW => call_observers(world, 0..count, entity, signal),
        _ => notify_among_many(world, entity, signal),
    }
}

#[inline(never)]
fn notify_among_many(world: &mut World, entity: Entity, signal: Signal) {
    let mut candidates = std::mem::take(&mut world.observers.scratch);
    candidates.clear();
    candidates.extend(&world.observers.everywhere);
    for &column in world.store.columns_in(entity.index() / BLOCK) {
        candidates.extend(world.observers.of_column(column));
    }
    candidates.sort_unstable();
    candidates.dedup();
    call_observers(world, candidates.iter().copied(), entity, signal);
    world.observers.scratch = candidates;
}

/// Calls the observers of a column that the entity matches now, and does not match on the other side of `change`.
/// For a replacement, it calls all that the entity matches.
pub(super) fn notify_column(world: &mut World, entity: Entity, column: ColumnId, change: Change, signal: Signal) {
    for position in 0..world.observers.of_column(column).len() {
        let index = world.observers.of_column(column)[position];
        let Some(observer) = &world.observers.all[index] else {
            continue;
        };
        if !observer.signals.want(&signal) {
            continue;
        }
        // The other side of the change differs from this one in `column` alone.
        let has_on_other_side = |&asked: &ColumnId| {
            let has_now = world.store.has(asked, entity.index());
            if asked == column { !has_now } else { has_now }
        };
        if change == Change::Replace || !observer.term.matches(&has_on_other_side) {
            call_observers(world, [index], entity, signal);
        }
    }
}

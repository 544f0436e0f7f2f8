//! Following links up to targets and down to holders. Each walk meets an entity once, ends in a cycle too, takes time
//! in proportion to what it has yielded, and keeps its path on the heap.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{LinkIndex, index, targets};
use crate::Entity;
use crate::base::TargetIter;
use crate::storage::{ColumnId, Store};

/// The entities that can be reached from one by following a link: depth first, each one's targets ascending.
pub(crate) struct Ancestors<'s> {
    store: &'s Store,
    column: Option<ColumnId>,
    next: TargetIter<'s>,
    suspended: Vec<TargetIter<'s>>,
    /// `None` where no entity can be met twice. It is never iterated.
    seen: Option<FxHashSet<Entity>>,
    /// A damaged save can lead to a cycle even of an acyclic link.
    steps_left: usize,
}

pub(crate) fn ancestors(store: &Store, column: Option<ColumnId>, start: Entity) -> Ancestors<'_> {
    let column = column.filter(|_| store.contains(start));
    let link = column.and_then(|column| index(store, column)).map(LinkIndex::link);
    let may_repeat = link.is_some_and(|link| link.is_many() || !link.options.acyclic);
    Ancestors {
        store,
        column,
        next: column.map_or(TargetIter::One(None), |column| {
            targets(store, column, start.index()).iter()
        }),
        suspended: Vec::new(),
        seen: may_repeat.then(|| FxHashSet::from_iter([start])),
        steps_left: store.slots().len(),
    }
}

impl Iterator for Ancestors<'_> {
    type Item = Entity;

    fn next(&mut self) -> Option<Entity> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        loop {
            let Some(target) = self.next.next() else {
                self.next = self.suspended.pop()?;
                continue;
            };
            if !self.store.contains(target) || self.seen.as_mut().is_some_and(|seen| !seen.insert(target)) {
                continue;
            }
            let above = targets(self.store, self.column?, target.index()).iter();
            if let rest @ TargetIter::Many(_) = std::mem::replace(&mut self.next, above) {
                self.suspended.push(rest);
            }
            return Some(target);
        }
    }
}

/// An entity whose holders are being visited.
struct Level {
    target: Entity,
    /// Which of the walk's links is in turn.
    link: usize,
    /// The lowest slot that has not been tried.
    from: usize,
}

/// A walk down from a root, depth first: link by link, and holders ascending.
struct Descent<'s> {
    store: &'s Store,
    links: SmallVec<[&'s LinkIndex; 2]>,
    root: Entity,
    path: SmallVec<[Level; 4]>,
    /// `None` where each entity has one target, so that only the root can be met twice. It is never iterated.
    seen: Option<FxHashSet<Entity>>,
}

enum Step {
    Down(Entity),
    /// All that lies below the entity has been visited.
    Up(Entity),
}

impl<'s> Descent<'s> {
    fn new(store: &'s Store, columns: impl IntoIterator<Item = ColumnId>, root: Entity) -> Self {
        let links: SmallVec<_> = columns.into_iter().filter_map(|column| index(store, column)).collect();
        let may_repeat = links.len() > 1 || links.iter().any(|index: &&LinkIndex| index.link().is_many());
        let mut descent = Self {
            store,
            links,
            root,
            path: SmallVec::new(),
            seen: may_repeat.then(FxHashSet::default),
        };
        if store.contains(root) {
            descent.enter(root);
        }
        descent
    }

    fn enter(&mut self, target: Entity) {
        self.path.push(Level {
            target,
            link: 0,
            from: 0,
        });
    }
}

impl Iterator for Descent<'_> {
    type Item = Step;

    #[inline]
    fn next(&mut self) -> Option<Step> {
        loop {
            let level = self.path.last_mut()?;
            let Some(index) = self.links.get(level.link) else {
                return self.path.pop().map(|level| Step::Up(level.target));
            };
            let Some(slot) = index.holders(level.target).and_then(|all| all.first_from(level.from)) else {
                level.link += 1;
                level.from = 0;
                continue;
            };
            level.from = slot + 1;
            let holder = self.store.slots().entity(slot);
            if holder != self.root && self.seen.as_mut().is_none_or(|seen| seen.insert(holder)) {
                self.enter(holder);
                return Some(Step::Down(holder));
            }
        }
    }
}

/// All that lies below `root`, each entity before its holders.
pub(crate) fn descendants(store: &Store, column: Option<ColumnId>, root: Entity) -> impl Iterator<Item = Entity> {
    Descent::new(store, column, root).filter_map(|step| match step {
        Step::Down(entity) => Some(entity),
        Step::Up(_) => None,
    })
}

/// All that lies below `root` through any of `columns`, each entity after its holders.
pub(crate) fn leaves_first(store: &Store, columns: impl IntoIterator<Item = ColumnId>, root: Entity) -> Vec<Entity> {
    let left = Descent::new(store, columns, root).filter_map(|step| match step {
        Step::Up(entity) if entity != root => Some(entity),
        _ => None,
    });
    left.collect()
}

/// Whether `entity` is `root` or one of its descendants.
///
/// It walks up from the one and down from the other in turn, and so costs the smaller of the two, whichever way a chain
/// is built.
#[inline]
pub(crate) fn is_within(store: &Store, column: ColumnId, entity: Entity, root: Entity) -> bool {
    if entity == root {
        return true;
    }
    if index(store, column).is_none_or(|index| index.holders(root).is_none()) {
        return false;
    }
    let mut both_ways = ancestors(store, Some(column), entity).zip(descendants(store, Some(column), root));
    both_ways.any(|(above, below)| above == root || below == entity)
}

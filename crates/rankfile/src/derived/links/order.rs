//! The order in which a target got the holders of an `ordered` link. The state is a column beside the link's, which
//! gives each holder a rank for each of its targets; the lists by target are derived from that.
//!
//! Invariant: between changes, a slot has a rank for exactly the targets of its link, and shares none with another slot.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Entity;
use crate::base::name::Name;
use crate::base::stored_name::StoredName;
use crate::error::or_panic;
use crate::storage::{AnyBox, Column, ColumnId, ComponentInfo, Derived, Interest, Role, Store};

/// A holder's targets, ascending, each with the holder's rank there.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
struct Ranks(Vec<(Entity, u64)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Seat {
    target: Entity,
    rank: u64,
    holder: usize,
}

#[derive(Default)]
struct Seats(BTreeSet<Seat>);

fn seats_in(column: &Column, block: usize, slots: u64) -> impl Iterator<Item = Seat> {
    column
        .values_among(block, slots)
        .flat_map(|(holder, Ranks(ranks))| ranks.iter().map(move |&(target, rank)| Seat { target, rank, holder }))
}

impl Seats {
    /// A target's seats from a rank on, in order.
    fn starting_at(&self, target: Entity, rank: u64) -> impl DoubleEndedIterator<Item = &Seat> {
        let seat = |rank, holder| Seat { target, rank, holder };
        self.0.range(seat(rank, 0)..=seat(u64::MAX, usize::MAX))
    }

    fn is_shared(&self, seat: Seat) -> bool {
        let mut equals = self
            .starting_at(seat.target, seat.rank)
            .take_while(|other| other.rank == seat.rank);
        equals.any(|other| other.holder != seat.holder)
    }

    fn next_rank(&self, target: Entity) -> u64 {
        let last = self.starting_at(target, 0).next_back();
        last.map_or(0, |last| last.rank.saturating_add(1))
    }
}

impl Derived for Seats {
    fn enter(&mut self, column: &Column, block: usize, slots: u64, _: &mut Interest) {
        self.0.extend(seats_in(column, block, slots));
    }

    fn leave(&mut self, column: &Column, block: usize, slots: u64) {
        for seat in seats_in(column, block, slots) {
            self.0.remove(&seat);
        }
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    fn check(&self, column: &Column) {
        let blocks = column.table().entries();
        let stored = blocks.flat_map(|(block, entry)| seats_in(column, block, entry.word));
        assert_eq!(self.0, stored.collect(), "the order of a link is out of step");
    }
}

/// Describes the column that keeps the order of the link with this name.
pub(crate) fn column_info(link: &str) -> Arc<ComponentInfo> {
    let mut info = ComponentInfo::state::<Ranks>(name_for(link), Role::Builtin, None);
    info.derived.push(Box::new(|| AnyBox::derived(Seats::default())));
    info.adjust_arrivals = Some(seat_arrivals_last);
    Arc::new(info)
}

/// Ranks the holders of a fragment after those that each target has already, in the order that they had.
fn seat_arrivals_last(store: &Store, column: ColumnId, arrivals: &mut Column) {
    let taken = store.derived::<Seats>(column).expect("ranks are always indexed");
    let mut seats = Vec::new();
    for holder in arrivals.table().slots().collect::<Vec<_>>() {
        if let Some(Ranks(ranks)) = arrivals.get_mut(holder) {
            seats.extend(ranks.drain(..).map(|(target, rank)| Seat { target, rank, holder }));
        }
    }
    seats.sort_unstable();
    for row in seats.chunk_by(|a, b| a.target == b.target) {
        let first = taken.next_rank(row[0].target);
        for (seat, offset) in row.iter().zip(0..) {
            if let Some(Ranks(ranks)) = arrivals.get_mut(seat.holder) {
                ranks.push((seat.target, first.saturating_add(offset)));
            }
        }
    }
}

fn name_for(link: &str) -> Name {
    StoredName::LinkOrder(link).intern()
}

/// The column of ranks for a link's column, if the world has met it.
fn ranks_column(store: &Store, link: ColumnId) -> Option<ColumnId> {
    let name = store.info(link).name;
    let known = super::index(store, link)?
        .order_name
        .get_or_init(|| name_for(name.as_str()));
    store.column_named(*known)
}

fn ranks_at(store: &Store, column: ColumnId, slot: usize) -> &[(Entity, u64)] {
    store.column(column).get(slot).map_or(&[], |Ranks(ranks)| ranks)
}

fn set_ranks(store: &mut Store, column: ColumnId, slot: usize, mut ranks: Vec<(Entity, u64)>) {
    if ranks == ranks_at(store, column, slot) && !(ranks.is_empty() && store.has(column, slot)) {
        return;
    }
    store.rewrite(column, slot, &mut |store| {
        if ranks.is_empty() {
            store.discard(column, slot);
        } else {
            store.put(column, slot, Ranks(std::mem::take(&mut ranks)));
        }
    });
}

/// Brings a slot's ranks in line with its link. It keeps its place with a target that it had, and comes last with a
/// new one. So does a clone, which arrives with the rank of its original.
pub(crate) fn reconcile(store: &mut Store, link: ColumnId, holder: usize) {
    let column = match ranks_column(store, link) {
        Some(column) => column,
        None => or_panic(store.register(&column_info(store.info(link).name.as_str()))),
    };
    let seats = store.derived::<Seats>(column).expect("ranks are always indexed");
    let mut held = ranks_at(store, column, holder).to_vec();
    held.sort_unstable();
    let rank_for = |target| match held.binary_search_by_key(&target, |&(target, _)| target) {
        Ok(at)
            if !seats.is_shared(Seat {
                target,
                rank: held[at].1,
                holder,
            }) =>
        {
            held[at].1
        }
        _ => seats.next_rank(target),
    };
    let targets = super::targets(store, link, holder).iter();
    let ranks = targets.map(|target| (target, rank_for(target))).collect();
    set_ranks(store, column, holder, ranks);
}

/// Reconciles every slot, since a save may date from before the link was ordered.
pub(crate) fn reconcile_all(store: &mut Store, link: ColumnId) {
    let ranked = ranks_column(store, link)
        .into_iter()
        .flat_map(|column| store.column(column).table().slots());
    let slots: Vec<_> = ranked.chain(store.column(link).table().slots()).collect();
    for slot in slots {
        reconcile(store, link, slot);
    }
}

/// The holders of a target, in order.
pub(crate) fn holders(
    store: &Store,
    link: Option<ColumnId>,
    target: Entity,
) -> impl DoubleEndedIterator<Item = Entity> {
    let seats = link.and_then(|link| store.derived::<Seats>(ranks_column(store, link)?));
    let in_order = seats.into_iter().flat_map(move |seats| seats.starting_at(target, 0));
    in_order.map(|seat| store.slots().entity(seat.holder))
}

/// Ranks all holders of a target anew, as listed.
pub(crate) fn arrange(store: &mut Store, link: ColumnId, target: Entity, holders: &[Entity]) {
    let Some(column) = ranks_column(store, link) else {
        return;
    };
    for (holder, rank) in holders.iter().zip(0..) {
        let held = ranks_at(store, column, holder.index()).iter();
        let ranks = held.map(|&(other, old)| (other, if other == target { rank } else { old }));
        let ranks = ranks.collect();
        set_ranks(store, column, holder.index(), ranks);
    }
}

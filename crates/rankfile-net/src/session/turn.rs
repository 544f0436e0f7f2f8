//! What a tick brings besides inputs, as game logic sees it.

use rankfile::{Resource, ResourceSpec, State};
use serde::{Deserialize, Serialize};

/// The resource that holds the orders, joins, leaves and missing inputs of the tick being run. `O` is the type of orders.
///
/// A session inserts it. To run the same systems without one, insert it yourself before each tick:
///
/// ```
/// # use rankfile_net::{Change, Turn};
/// let turn = Turn::new().with_change(0, Change::Joined).with_order(0, "build a farm".to_string());
/// assert_eq!(turn.orders().count(), 1);
/// rankfile::World::new().insert_resource(turn);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn<O = ()> {
    pub(super) seats: Vec<Standing>,
    pub(super) changes: Vec<(usize, Change)>,
    pub(super) orders: Vec<(usize, O)>,
}

/// What has become of a seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Change {
    /// A new player has taken it.
    Joined,
    /// Its player was cut off, and may return.
    Dropped,
    /// Its player is back.
    Returned,
    /// Its player has left, or has been away for too long. The seat is free.
    Left,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Standing {
    Free,
    Away,
    Missing,
    Present,
}

impl<O: State> Resource for Turn<O> {
    fn spec() -> ResourceSpec<Self> {
        // Free of the order type's name, so that renaming that type leaves replays playable.
        ResourceSpec::state("RelayTurn", Some(Self::new))
    }
}

impl<O> Default for Turn<O> {
    fn default() -> Self {
        Self::new()
    }
}

impl<O> Turn<O> {
    /// A turn in which nothing happens.
    pub fn new() -> Self {
        Self {
            seats: Vec::new(),
            changes: Vec::new(),
            orders: Vec::new(),
        }
    }

    /// The turn that follows this one in play with no relay, where the first `players` seats are taken. Those who are
    /// new there have joined or returned, and all others have left. It has no orders.
    ///
    /// ```
    /// # use rankfile_net::{Change, Turn};
    /// let first = Turn::<()>::new().next_with(2);
    /// assert!(first.changes().eq([(0, Change::Joined), (1, Change::Joined)]));
    /// assert!(first.next_with(1).changes().eq([(1, Change::Left)]));
    /// ```
    #[must_use]
    pub fn next_with(&self, players: usize) -> Self {
        let mut next = Self::new();
        next.seats = vec![Standing::Present; players];
        for seat in 0..players.max(self.seats.len()) {
            let changes = changes_between(self.standing(seat), next.standing(seat), false);
            next.changes.extend(changes.into_iter().map(|change| (seat, change)));
        }
        next
    }

    /// Adds an order, after those of that seat.
    #[must_use]
    pub fn with_order(mut self, seat: usize, order: O) -> Self {
        insert_by_seat(&mut self.orders, seat, order);
        self
    }

    /// Adds a change, after those of that seat.
    #[must_use]
    pub fn with_change(mut self, seat: usize, change: Change) -> Self {
        insert_by_seat(&mut self.changes, seat, change);
        self
    }

    /// This tick's orders with their seats: by seat, then in the order given.
    pub fn orders(&self) -> impl Iterator<Item = (usize, &O)> {
        self.orders.iter().map(|(seat, order)| (*seat, order))
    }

    /// This tick's joins and leaves, by seat. Handle them before the orders, which may be a newcomer's.
    pub fn changes(&self) -> impl Iterator<Item = (usize, Change)> {
        self.changes.iter().copied()
    }

    /// Whether a player's input did not reach the relay in time for this tick, so that `Inputs` holds a stand-in.
    pub fn is_missing(&self, seat: usize) -> bool {
        self.standing(seat) == Standing::Missing
    }

    pub(super) fn standing(&self, seat: usize) -> Standing {
        self.seats.get(seat).copied().unwrap_or(Standing::Free)
    }
}

fn insert_by_seat<T>(list: &mut Vec<(usize, T)>, seat: usize, value: T) {
    list.insert(list.partition_point(|(other, _)| *other <= seat), (seat, value));
}

/// Taken from the standings and not from the relay, so that a game sees each seat go through a whole story, even in a
/// room that was opened from the state of an earlier one.
pub(super) fn changes_between(mut before: Standing, after: Standing, is_new: bool) -> Vec<Change> {
    let mut changes = Vec::new();
    if before != Standing::Free && (is_new || after == Standing::Free) {
        changes.push(Change::Left);
        before = Standing::Free;
    }
    if after == Standing::Free {
        return changes;
    }
    if before == Standing::Free {
        changes.push(Change::Joined);
    }
    match (before == Standing::Away, after == Standing::Away) {
        (false, true) => changes.push(Change::Dropped),
        (true, false) => changes.push(Change::Returned),
        _ => {}
    }
    changes
}

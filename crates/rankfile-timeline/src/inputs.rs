//! Inputs as game logic sees them. A predicted input looks like any other, since a system that
//! could tell would compute something different on each machine.

use rankfile::{Resource, ResourceSpec, State};
use serde::{Deserialize, Serialize};

/// What one player does in one tick of a ggrs match. Implemented for every type that qualifies.
///
/// Every value must serialise to the same size, of at most 256 bytes. Numbers, `bool`s, enums
/// without fields, and arrays and structs of these do; `Option` does not.
pub trait Input: State + Copy + PartialEq + Default {}

impl<T: State + Copy + PartialEq + Default> Input for T {}

/// The resource that holds every player's input for the tick being run.
///
/// A session inserts it. To run the same systems without one, insert it yourself:
///
/// ```
/// # use rankfile_timeline::Inputs;
/// let mut world = rankfile::World::new();
/// world.insert_resource(Inputs::new([1u8, 4]));
/// assert_eq!(world.resource::<Inputs<u8>>()?.get(1), 4);
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs<I> {
    /// `None` for a player who has left.
    players: Vec<Option<I>>,
}

impl<I: State + Default> Resource for Inputs<I> {
    fn spec() -> ResourceSpec<Self> {
        // Free of the input type's name, so that renaming that type leaves replays playable.
        ResourceSpec::state("PlayerInputs", Some(Self::default))
    }
}

impl<I: State + Default> Inputs<I> {
    /// One input per player, from player 0 up.
    pub fn new(inputs: impl IntoIterator<Item = I>) -> Self {
        Self::with_leavers(inputs.into_iter().map(Some))
    }

    /// As [`new`](Self::new), with `None` for a player who has left.
    pub fn with_leavers(inputs: impl IntoIterator<Item = Option<I>>) -> Self {
        Self {
            players: inputs.into_iter().collect(),
        }
    }

    /// The number of players, with those who have left.
    pub fn players(&self) -> usize {
        self.players.len()
    }

    /// A player's input. It is the default if the player has left, or never existed.
    pub fn get(&self, player: usize) -> I {
        self.players.get(player).cloned().flatten().unwrap_or_default()
    }

    /// Whether a player's machine dropped out of the match before this tick. In a relay's match, it is true of every
    /// seat in which nobody plays just now.
    pub fn has_left(&self, player: usize) -> bool {
        matches!(self.players.get(player), Some(None))
    }
}

//! The states whose checksums are compared, kept for as long as the relay may ask for one or find fault with it.

use std::collections::BTreeMap;
use std::time::Duration;

use rankfile::{Checksum, Snapshot, World};
use rankfile_timeline::SnapshotRing;

use crate::Settings;

/// Longer than a room waits for the last vote.
const KEPT_FOR: Duration = Duration::from_secs(8);

pub(super) struct Checkpoints {
    every: u64,
    len: usize,
    states: SnapshotRing,
    /// Those that have yet to be reported. A tick that runs again replaces its own.
    unreported: BTreeMap<u64, Checksum>,
    /// The ticks that the program has asked for, each with its checksum once it has been reached.
    wanted: BTreeMap<u64, Option<Checksum>>,
}

impl Checkpoints {
    pub fn new(settings: &Settings) -> Self {
        let every = u64::from(settings.game.check_every);
        let span = settings.game.ticks_in(KEPT_FOR) + settings.max_prediction as u64;
        let len = (span / every + 3) as usize;
        Self {
            every,
            len,
            states: SnapshotRing::new(len, every),
            unreported: BTreeMap::new(),
            wanted: BTreeMap::new(),
        }
    }

    /// Forgets all states but the world's present one.
    pub fn restart(&mut self, world: &mut World) {
        self.states = SnapshotRing::new(self.len, self.every);
        self.states.store(world);
        self.unreported.clear();
        self.note_if_wanted(world);
    }

    /// Call it after each tick.
    pub fn note(&mut self, world: &mut World) {
        if world.tick().is_multiple_of(self.every) {
            self.states.store(world);
            self.unreported.insert(world.tick(), world.checksum());
        }
        self.note_if_wanted(world);
    }

    fn note_if_wanted(&mut self, world: &mut World) {
        if let Some(checksum) = self.wanted.get_mut(&world.tick()) {
            *checksum = Some(world.checksum());
        }
    }

    /// Forgets what was worked out on guesses that are taken back.
    pub fn forget_after(&mut self, tick: u64) {
        self.unreported.split_off(&(tick + 1));
        for (_, checksum) in self.wanted.range_mut(tick + 1..) {
            *checksum = None;
        }
    }

    pub fn take_confirmed(&mut self, confirmed: u64) -> impl Iterator<Item = (u64, Checksum)> {
        self.unreported.extract_if(..=confirmed, |_, _| true)
    }

    pub fn state(&self, tick: u64) -> Option<&Snapshot> {
        self.states.get(tick)
    }

    pub fn want(&mut self, tick: u64) {
        self.wanted.entry(tick).or_default();
    }

    pub fn wanted(&self, tick: u64) -> Option<Checksum> {
        *self.wanted.get(&tick)?
    }
}

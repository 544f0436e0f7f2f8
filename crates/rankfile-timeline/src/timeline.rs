//! A world's recent ticks. The state of tick `n` is the one before its inputs apply, and all that a tick gives out waits
//! here until the tick is confirmed.

use std::collections::{BTreeSet, VecDeque};
use std::fmt;

use rankfile::{Checksum, Event, Recorder, Replay, Resource, Schedule, Snapshot, State, World};

use crate::feed::{Feed, Tentative};
use crate::{Confirmed, Error, Predicted, SnapshotRing, confirmed, predicted};

/// Counts since the start of a session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The times that the world was taken back.
    pub rollbacks: u64,
    /// The ticks that were run again.
    pub rerun_ticks: u64,
    /// The ticks that were run again with other inputs than before.
    pub mispredictions: u64,
}

/// Runs a world's ticks, takes back those that ran on a wrong guess, and releases what is final.
///
/// In each step a session [rewinds](Self::rewind) if it must. For each tick it then [keeps](Self::keep) the state if the
/// tick is a guess, gives the [inputs](Self::input) and [runs](Self::run) it. Last it calls [`confirm`](Self::confirm).
/// Pass the same world to every call.
pub struct Timeline {
    content: Option<Checksum>,
    /// The next tick to run.
    tick: u64,
    confirmed: u64,
    kept: SnapshotRing,
    /// The unconfirmed ticks whose kept state no rollback has outdated.
    rewindable: BTreeSet<u64>,
    /// The inputs of the coming tick.
    given_inputs: Vec<Checksum>,
    /// What each unconfirmed tick last ran with, from `confirmed` up.
    used_inputs: VecDeque<Vec<Checksum>>,
    failures: Tentative<rankfile::Error>,
    feeds: Vec<Box<dyn Feed>>,
    /// The ticks before this one give out nothing.
    muted_before: u64,
    recorder: Option<Recorder>,
    stats: Stats,
}

impl Timeline {
    /// Starts at the world's present state, which counts as confirmed. It can go back by up to `depth` ticks.
    pub fn new(world: &World, depth: usize) -> Self {
        Self {
            content: content_of(world),
            tick: world.tick(),
            confirmed: world.tick(),
            kept: SnapshotRing::new(depth + 1, 1),
            rewindable: BTreeSet::new(),
            given_inputs: Vec::new(),
            used_inputs: VecDeque::new(),
            failures: Tentative::new(),
            feeds: Vec::new(),
            muted_before: 0,
            recorder: None,
            stats: Stats::default(),
        }
    }

    /// As [`new`](Self::new), and records the match for [`replay`](Self::replay).
    ///
    /// # Errors
    /// Where [`Recorder::new`] fails.
    pub fn recording(world: &mut World, depth: usize) -> Result<Self, Error> {
        Ok(Self {
            recorder: Some(Recorder::new(world)?),
            ..Self::new(world, depth)
        })
    }

    /// Checks that the world is where this timeline left it. Other changes would take a checksum to see.
    ///
    /// # Errors
    /// If it was run, restored or reloaded from outside.
    pub fn check_untouched(&self, world: &World) -> Result<(), Error> {
        let (found, expected) = (world.tick(), self.tick);
        if found != expected {
            return Err(Error::Moved { found, expected });
        }
        if content_of(world) != self.content {
            return Err(Error::Reloaded {});
        }
        Ok(())
    }

    /// Keeps the present state, so that the coming tick can be taken back.
    pub fn keep(&mut self, world: &mut World) {
        self.kept.store(world);
        self.rewindable.insert(self.tick);
    }

    /// The state that was last kept at `tick`, if that is within the depth.
    #[doc(hidden)]
    pub fn kept(&self, tick: u64) -> Option<&Snapshot> {
        self.kept.get(tick)
    }

    /// Stores a resource in the world as an input of the coming tick.
    ///
    /// # Errors
    /// Where [`Recorder::input`] fails.
    pub fn input<T: Resource + State>(&mut self, world: &mut World, value: T) -> Result<(), Error> {
        let checksum = Checksum::of(&value);
        match &mut self.recorder {
            Some(recorder) => recorder.input(world, value)?,
            None => world.insert_resource(value),
        }
        self.given_inputs.push(checksum);
        Ok(())
    }

    /// Runs one tick. What fails within it is held back for [`confirm`](Self::confirm).
    ///
    /// # Errors
    /// If no tick has run.
    pub fn run(&mut self, world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
        let inputs = std::mem::take(&mut self.given_inputs);
        let result = match &mut self.recorder {
            Some(recorder) => recorder.run(world, schedule),
            None => schedule.run(world),
        };
        if world.tick() != self.tick + 1 {
            result?;
            return Err(Error::NoTick {});
        }
        match self.used_inputs.get_mut((self.tick - self.confirmed) as usize) {
            Some(before) => {
                self.stats.rerun_ticks += 1;
                self.stats.mispredictions += u64::from(*before != inputs);
                *before = inputs;
            }
            None => self.used_inputs.push_back(inputs),
        }
        if self.tick < self.muted_before {
            for feed in &mut self.feeds {
                feed.rewind(self.tick);
            }
        } else {
            self.failures.extend(result.err().map(|error| (self.tick, error)));
        }
        self.tick += 1;
        Ok(())
    }

    /// From now on, the ticks before `tick` give out no event and no failure. It is for ticks that were confirmed once,
    /// and run again after a load.
    #[doc(hidden)]
    pub fn mute_before(&mut self, tick: u64) {
        self.muted_before = tick;
    }

    /// Takes the world back to the state that was kept before `tick` ran.
    ///
    /// # Errors
    /// If that tick is confirmed, has yet to come or was not kept, and where [`World::restore`] fails.
    pub fn rewind(&mut self, world: &mut World, tick: u64) -> Result<(), Error> {
        self.go_back(world, tick)?;
        self.stats.rollbacks += 1;
        Ok(())
    }

    fn go_back(&mut self, world: &mut World, tick: u64) -> Result<(), Error> {
        let state = self.kept.get(tick).filter(|_| self.rewindable.contains(&tick));
        world.restore(state.ok_or(Error::NotKept { tick })?)?;
        self.tick = tick;
        self.rewindable.retain(|&kept| kept <= tick);
        self.given_inputs.clear();
        self.failures.rewind(tick);
        for feed in &mut self.feeds {
            feed.rewind(tick);
        }
        Ok(())
    }

    /// Ends a step: makes final the ticks before `tick` that have run, and delivers to the listeners. Returns the
    /// failures of the ticks that have so become final. Call it also when no more is confirmed, for the predicted events.
    pub fn confirm(&mut self, tick: u64) -> Vec<rankfile::Error> {
        let tick = tick.clamp(self.confirmed, self.tick);
        self.used_inputs.drain(..(tick - self.confirmed) as usize);
        self.confirmed = tick;
        self.rewindable.retain(|&kept| kept >= tick);
        self.feeds.retain_mut(|feed| feed.confirm(tick));
        self.failures.take_before(tick).map(|(_, error)| error).collect()
    }

    /// Starts anew at the world's present state, as after a load, and keeps the listeners. The unconfirmed ticks count
    /// as taken back, and a recording begins again.
    ///
    /// # Errors
    /// Where [`Recorder::new`] fails. Nothing has changed.
    pub fn restart(&mut self, world: &mut World) -> Result<(), Error> {
        if self.recorder.is_some() {
            self.recorder = Some(Recorder::new(world)?);
        }
        self.feeds.retain_mut(|feed| {
            feed.rewind(self.confirmed);
            feed.confirm(u64::MAX)
        });
        self.content = content_of(world);
        (self.tick, self.confirmed) = (world.tick(), world.tick());
        self.rewindable.clear();
        self.given_inputs.clear();
        self.used_inputs.clear();
        self.failures = Tentative::new();
        Ok(())
    }

    /// Does what [`abandon`](Self::abandon) does, and takes the world back to the confirmed tick.
    ///
    /// # Errors
    /// Where [`rewind`](Self::rewind) fails.
    pub fn end(&mut self, world: &mut World) -> Result<(), Error> {
        self.abandon();
        if self.tick > self.confirmed {
            self.go_back(world, self.confirmed)?;
        }
        Ok(())
    }

    /// Ends all listening, and cancels the predicted events that have no verdict. Dropping the timeline does so too.
    pub fn abandon(&mut self) {
        self.feeds.clear();
    }

    /// Starts to collect one type of event. Each arrives once, when its tick is confirmed.
    ///
    /// # Panics
    /// Where [`World::listen`] does.
    #[track_caller]
    pub fn listen<T: Event>(&mut self, world: &mut World) -> Confirmed<T> {
        let (feed, confirmed) = confirmed::listen(world);
        self.feeds.push(feed);
        confirmed
    }

    /// Starts to collect one type of event. Each arrives at the end of the step that first sends it, and once more with
    /// its verdict.
    ///
    /// # Panics
    /// Where [`World::listen`] does.
    #[track_caller]
    pub fn predict<T: Event>(&mut self, world: &mut World) -> Predicted<T> {
        let (feed, predicted) = predicted::listen(world);
        self.feeds.push(feed);
        predicted
    }

    /// The next tick to run.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The ticks before this one are final.
    pub fn confirmed_tick(&self) -> u64 {
        self.confirmed
    }

    /// The confirmed ticks so far, if it is [recording](Self::recording).
    pub fn replay(&self) -> Option<Replay> {
        let recorder = self.recorder.as_ref()?;
        Some(recorder.replay_until(self.confirmed))
    }

    /// How much has been rolled back.
    pub fn stats(&self) -> Stats {
        self.stats
    }
}

fn content_of(world: &World) -> Option<Checksum> {
    world.content().map(|content| content.hash())
}

impl fmt::Debug for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timeline")
            .field("tick", &self.tick)
            .field("confirmed_tick", &self.confirmed)
            .finish_non_exhaustive()
    }
}

//! Runs the relay's ticks on a timeline, and guesses past them.

use std::collections::{BTreeMap, VecDeque};

use rankfile::{Checksum, Schedule, State, World};
use rankfile_timeline::{Inputs, Timeline};

use super::checkpoints::Checkpoints;
use super::frame::Frame;
use crate::wire::Tick;
use crate::{Error, Settings, Turn};

pub(super) struct Simulation<I, O> {
    pub timeline: Timeline,
    pub checkpoints: Checkpoints,
    pub guess: fn(&I) -> I,
    pub backlog: Backlog,
    /// What this client has sent for the ticks that are not confirmed.
    pub own_inputs: BTreeMap<u64, I>,
    /// One for each tick from the confirmed one up to the world's.
    guesses: VecDeque<Guess<I, O>>,
    seats: usize,
    max_prediction: u64,
}

struct Guess<I, O> {
    before: Frame<I, O>,
    checksum: Checksum,
}

/// The ticks that have been received and not yet confirmed, with no gap.
#[derive(Default)]
pub(super) struct Backlog {
    /// Each with the size of its message.
    ticks: VecDeque<(Tick, usize)>,
    bytes: usize,
    next: u64,
}

impl Backlog {
    pub fn starting_at(next: u64) -> Self {
        Self {
            next,
            ..Self::default()
        }
    }

    pub fn push(&mut self, tick: Tick, size: usize) -> Result<(), Error> {
        if tick.number != self.next {
            return Err(Error::Garbled {
                what: "a tick out of order",
            });
        }
        self.ticks.push_back((tick, size));
        self.bytes += size;
        self.next += 1;
        Ok(())
    }

    fn pop(&mut self) -> Option<Tick> {
        let (tick, size) = self.ticks.pop_front()?;
        self.bytes -= size;
        Some(tick)
    }

    pub fn len(&self) -> u64 {
        self.ticks.len() as u64
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The first tick that has not been received.
    pub fn next_tick(&self) -> u64 {
        self.next
    }
}

/// Explains that the world has `Inputs` or a `Turn` of a type other than `T`.
fn other_type<T>(kind: &str) -> impl FnOnce(rankfile::Error) -> Error {
    move |error| match error {
        rankfile::Error::NameClash { first, .. } => Error::usage(format!(
            "the session's {kind} type is `{}`, but the world uses `{first}`: name the same types in `Session::<Input, Order>`",
            std::any::type_name::<T>()
        )),
        other => other.into(),
    }
}

impl<I: State + Default, O: State> Simulation<I, O> {
    pub fn new(world: &mut World, settings: &Settings) -> Result<Self, Error> {
        world
            .register_resource::<Inputs<I>>()
            .map_err(other_type::<I>("input"))?;
        world.register_resource::<Turn<O>>().map_err(other_type::<O>("order"))?;
        world.insert_resource(Inputs::<I>::with_leavers(vec![None; settings.game.seats]));
        // A world that was loaded from an earlier match keeps its turn, so that the players of that match leave.
        if world.resource::<Turn<O>>().is_err() {
            world.insert_resource(Turn::<O>::new());
        }
        let timeline = if settings.record {
            Timeline::recording(world, settings.max_prediction)?
        } else {
            Timeline::new(world, settings.max_prediction)
        };
        Ok(Self {
            timeline,
            checkpoints: Checkpoints::new(settings),
            guess: I::clone,
            backlog: Backlog::default(),
            own_inputs: BTreeMap::new(),
            guesses: VecDeque::new(),
            seats: settings.game.seats,
            max_prediction: settings.max_prediction as u64,
        })
    }

    pub fn confirmed_tick(&self) -> u64 {
        self.timeline.tick() - self.guesses.len() as u64
    }

    /// Takes the world back to the confirmed tick.
    pub fn drop_guesses(&mut self, world: &mut World) -> Result<(), Error> {
        if !self.guesses.is_empty() {
            let confirmed = self.confirmed_tick();
            self.timeline.rewind(world, confirmed)?;
            self.checkpoints.forget_after(confirmed);
            self.guesses.clear();
        }
        Ok(())
    }

    /// Goes on from a state that has just been loaded.
    pub fn restart(&mut self, world: &mut World) -> Result<(), Error> {
        let confirmed = self.confirmed_tick();
        self.timeline.restart(world)?;
        self.guesses.clear();
        self.checkpoints.forget_after(confirmed.min(world.tick()));
        self.checkpoints.restart(world);
        Ok(())
    }

    /// Runs the ticks received while `has_time`, and then guesses up to `target`. The world never ends at an earlier
    /// tick than it began. Up to `early` ticks that were received before they are due are left to wait.
    pub fn step(
        &mut self,
        (world, schedule): (&mut World, &mut Schedule),
        seat: Option<usize>,
        (target, early): (u64, u64),
        mut has_time: impl FnMut() -> bool,
    ) -> Result<(), Error> {
        let reached = self.timeline.tick();
        let target = target.max(reached);
        while let (Some(guess), Some((tick, _))) = (self.guesses.front(), self.backlog.ticks.front()) {
            if guess.before.confirm_next(tick, self.seats, self.guess).checksum() == guess.checksum {
                self.guesses.pop_front();
                self.backlog.pop();
            } else {
                self.drop_guesses(world)?;
            }
        }
        while (self.timeline.tick() < target || self.backlog.len() > early)
            && (self.timeline.tick() <= reached || has_time())
            && let Some(tick) = self.backlog.pop()
        {
            let frame = Frame::last_of(world).confirm_next(&tick, self.seats, self.guess);
            self.run(frame, world, schedule)?;
        }
        let confirmed = self.confirmed_tick();
        self.own_inputs = self.own_inputs.split_off(&confirmed);

        let end = target.min(confirmed + self.max_prediction);
        while self.backlog.ticks.is_empty() && self.timeline.tick() < end {
            let before = Frame::last_of(world);
            let own = seat.map(|seat| (seat, self.own_inputs.get(&self.timeline.tick())));
            let frame = before.guess_next(own, self.seats, self.guess);
            let checksum = frame.checksum();
            self.timeline.keep(world);
            self.run(frame, world, schedule)?;
            self.guesses.push_back(Guess { before, checksum });
        }
        Ok(())
    }

    fn run(&mut self, frame: Frame<I, O>, world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
        frame.give(&mut self.timeline, world)?;
        self.timeline.run(world, schedule)?;
        self.checkpoints.note(world);
        Ok(())
    }
}

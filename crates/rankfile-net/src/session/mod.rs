//! The client: one world in step with one room.

mod checkpoints;
mod download;
mod error;
mod frame;
mod link;
mod notice;
mod orders;
mod pace;
mod payload;
mod replies;
mod settings;
mod simulation;
mod transport;
mod turn;
mod upload;

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use rankfile::{Checksum, Event, Replay, Schedule, Snapshot, State, World};
use rankfile_timeline::{Confirmed, Predicted, Stats};

use crate::wire::{self, Request};
use crate::{Member, Token};
use download::{Download, Wait};
pub use error::Error;
use link::Link;
pub use notice::{Notice, Status};
use orders::Orders;
use pace::Pace;
pub use settings::Settings;
use simulation::Simulation;
pub use transport::Transport;
pub use turn::{Change, Turn};
use upload::Upload;

/// How long one call may spend on past ticks: half the time since the call before, within these bounds.
const LEAST_CATCH_UP: Duration = Duration::from_millis(10);
const MOST_CATCH_UP: Duration = Duration::from_millis(100);
const MOST_TICKS_PER_CALL: usize = 256;
/// A client that is further behind than this is catching up, and sends no input.
const BEHIND: Duration = Duration::from_millis(250);
const STALLED_AFTER: Duration = Duration::from_millis(600);

/// Runs a world in step with a room of a relay. `I` is the type of inputs, and `O` that of orders.
///
/// Call [`advance`](Self::advance) once a frame in place of `Schedule::run`, and pass the same world to every call.
/// Dropping it leaves the room.
pub struct Session<I, O = ()> {
    /// Its token is kept up to date.
    settings: Settings,
    clock: Arc<dyn Fn() -> Duration + Send + Sync>,
    link: Link,
    phase: Phase,
    status: Status,
    simulation: Simulation<I, O>,
    pace: Pace,
    orders: Orders,
    upload: Option<Upload>,
    seat: Option<usize>,
    roster: Vec<Member>,
    /// The match that the relay last named, and the one to which the world's state belongs.
    room_match: Option<u64>,
    state_of: Option<u64>,
    /// False from a desync, from falling too far behind or from being told to load, until the next load.
    is_state_usable: bool,
    /// Whether the relay may have restarted, so that an empty room is to be left to those who have a match's state.
    gives_way: bool,
    wait: Wait,
    desynced: Option<Desynced>,
    /// The last tick that was confirmed before a load took the world back.
    heard_until: u64,
    advanced_at: Duration,
    has_used_input: bool,
    notices: Vec<Notice>,
}

enum Phase {
    Connecting,
    Loading(Option<Download>),
    InStep,
    Ended(Option<Error>),
}

struct Desynced {
    tick: u64,
    state: Snapshot,
}

impl<I: State + Default, O: State> Session<I, O> {
    /// Begins to join the room at `url`, such as `ws://127.0.0.1:7000/lobby`, and returns at once.
    ///
    /// Set the world up as for a new game first. If the room is empty, this world's state opens it. Otherwise the room's
    /// state replaces it.
    ///
    /// # Errors
    /// If the URL names no room or a setting is out of range, and where a recording cannot begin.
    #[cfg(feature = "websocket")]
    pub fn join(world: &mut World, url: &str, settings: Settings) -> Result<Self, Error> {
        Self::join_over(world, crate::websocket::WebSocket::new(url)?, settings)
    }

    /// As `join`, over a transport of your own.
    ///
    /// # Errors
    /// If a setting is out of range, and where a recording cannot begin.
    pub fn join_over(world: &mut World, transport: impl Transport, mut settings: Settings) -> Result<Self, Error> {
        settings.check()?;
        settings.game.content = world.content().map(|content| content.hash().into());
        let clock = settings.clock.clone().unwrap_or_else(|| {
            let start = web_time::Instant::now();
            Arc::new(move || start.elapsed())
        });
        let now = clock();
        Ok(Self {
            link: Link::new(Box::new(transport), &settings),
            phase: Phase::Connecting,
            status: Status::Connecting,
            simulation: Simulation::new(world, &settings)?,
            pace: Pace::new(settings.game.tick_rate, now),
            orders: Orders::default(),
            upload: None,
            seat: None,
            roster: Vec::new(),
            room_match: None,
            state_of: None,
            is_state_usable: true,
            gives_way: false,
            wait: Wait::default(),
            desynced: None,
            heard_until: 0,
            advanced_at: now,
            has_used_input: false,
            notices: Vec::new(),
            clock,
            settings,
        })
    }

    /// Says how to guess a player's input from that of the tick before. By default it is repeated.
    ///
    /// The guess also stands in for an input that was late, so it is part of the simulation: every client must set the
    /// same function, before the first call of [`advance`](Self::advance).
    #[must_use]
    pub fn with_guess(mut self, guess: fn(&I) -> I) -> Self {
        self.simulation.guess = guess;
        self
    }

    /// Talks to the relay, and runs the ticks that are due by the room's clock: none, one or many. It never waits.
    /// A spectator's `input` is ignored.
    ///
    /// # Errors
    /// [`Error::Unsendable`] leaves all as it was. Any other error ends the session, and later calls return it again.
    pub fn advance(&mut self, world: &mut World, schedule: &mut Schedule, input: &I) -> Result<Vec<Notice>, Error> {
        self.has_used_input = false;
        if let Phase::Ended(error) = &self.phase {
            return error.clone().map_or(Ok(Vec::new()), Err);
        }
        let bytes = payload::encode(input, wire::MAX_INPUT_BYTES)?;
        match self.try_advance(world, schedule, (input, bytes)) {
            Ok(()) => Ok(std::mem::take(&mut self.notices)),
            Err(error) => {
                self.link.shut();
                self.simulation.timeline.abandon();
                (self.phase, self.status) = (Phase::Ended(Some(error.clone())), Status::Ended);
                Err(error)
            }
        }
    }

    fn try_advance(&mut self, world: &mut World, schedule: &mut Schedule, input: (&I, Bytes)) -> Result<(), Error> {
        self.simulation.timeline.check_untouched(world)?;
        let pause = (self.clock)().saturating_sub(self.advanced_at);
        self.talk(world, (self.clock)())?;
        if matches!(self.phase, Phase::Loading(_)) {
            self.wait.add(pause)?;
        }
        // A load may have taken long.
        let now = (self.clock)();
        if !matches!(self.phase, Phase::Connecting) && self.pace.take_ping(now) {
            self.link.send(&Request::Ping {
                sent_at: now.as_micros() as u64,
                round_trip_ms: self
                    .ping()
                    .map_or(0, |ping| ping.as_millis().min(u16::MAX.into()) as u16),
            });
        }
        if matches!(self.phase, Phase::InStep) {
            let deadline = now + (pause / 2).clamp(LEAST_CATCH_UP, MOST_CATCH_UP);
            if self.is_behind() {
                self.run_ticks(world, schedule, deadline)?;
            }
            if !self.is_behind() {
                if self.seat.is_some() {
                    self.send_inputs_and_orders(input, (self.clock)());
                }
                self.run_ticks(world, schedule, deadline)?;
            }
        }
        self.upload.take_if(|upload| !upload.send(&mut self.link, now));
        let failures = self.simulation.timeline.confirm(self.simulation.confirmed_tick());
        self.notices.extend(failures.into_iter().map(Notice::Failed));
        self.status = self.work_out_status(now);
        self.advanced_at = (self.clock)();
        Ok(())
    }

    fn is_behind(&self) -> bool {
        let usual = self.settings.max_prediction.max(self.settings.input_delay) as u64 + 2;
        self.simulation.backlog.len() > usual + self.settings.game.ticks_in(BEHIND)
    }

    /// Where one call covers several ticks, the later ones get the guess, so that a key press can count once.
    fn send_inputs_and_orders(&mut self, (input, mut bytes): (&I, Bytes), now: Duration) {
        let limit = self.simulation.backlog.next_tick() + wire::max_lead(self.settings.game.tick_rate);
        let mut input = input.clone();
        for tick in self.pace.step(now, limit) {
            if std::mem::replace(&mut self.has_used_input, true) {
                let guessed = (self.simulation.guess)(&input);
                if let Ok(encoded) = payload::encode(&guessed, wire::MAX_INPUT_BYTES) {
                    (input, bytes) = (guessed, encoded);
                }
            }
            let bytes = bytes.clone();
            self.link.send(&Request::Input { tick, bytes });
            self.simulation.own_inputs.insert(tick, input.clone());
        }
        while self.pace.has_sent_input()
            && let Some(order) = self.orders.next_to_send()
        {
            self.link.send(&order);
        }
    }

    /// The tick that the world should be at. Without inputs there is none, and each tick runs when it arrives.
    fn due_tick(&self) -> Option<u64> {
        let due = self.pace.next_input().saturating_sub(self.settings.input_delay as u64);
        self.pace.has_sent_input().then_some(due)
    }

    fn run_ticks(&mut self, world: &mut World, schedule: &mut Schedule, deadline: Duration) -> Result<(), Error> {
        // On a line that is quicker than the delay, ticks arrive early. Running them at once would make motion uneven.
        let (target, early) = match self.due_tick() {
            Some(tick) => (tick, self.settings.input_delay as u64),
            None => (0, 0),
        };
        let mut ticks = 0;
        let has_time = || {
            ticks += 1;
            ticks < MOST_TICKS_PER_CALL && (self.clock)() < deadline
        };
        self.simulation
            .step((world, schedule), self.seat, (target, early), has_time)?;
        let confirmed = self.simulation.confirmed_tick();
        for (tick, checksum) in self.simulation.checkpoints.take_confirmed(confirmed) {
            let checksum = checksum.into();
            self.link.send(&Request::Checksum { tick, checksum });
        }
        Ok(())
    }

    fn work_out_status(&self, now: Duration) -> Status {
        match &self.phase {
            Phase::Connecting if self.room_match.is_none() => Status::Connecting,
            Phase::Connecting => Status::Reconnecting,
            Phase::Loading(download) => Status::Loading {
                received: download.as_ref().map_or(0, Download::received),
                total: download.as_ref().map_or(0, |download| download.total),
            },
            Phase::InStep if self.is_behind() => Status::CatchingUp {
                ticks: self.simulation.backlog.len(),
            },
            Phase::InStep if self.link.silence(now) > STALLED_AFTER => Status::Stalled,
            Phase::InStep => Status::Running,
            Phase::Ended(_) => Status::Ended,
        }
    }

    /// Whether the last call of [`advance`](Self::advance) sent its input. Keep a single key press set until it has.
    pub fn has_used_input(&self) -> bool {
        self.has_used_input
    }

    /// Gives an order. It runs once, on the same tick everywhere, after this client's earlier ones. While the session is
    /// not connected, it waits.
    ///
    /// # Errors
    /// If it takes more than 64 KiB, too many are waiting, or the session is a spectator's or has ended.
    pub fn order(&mut self, order: &O) -> Result<(), Error> {
        if self.settings.is_spectator || self.status == Status::Ended {
            return Err(Error::usage(
                "cannot give an order: only a player can, during a session",
            ));
        }
        self.orders.push(payload::encode(order, wire::MAX_ORDER_BYTES)?)
    }

    /// How many of this client's orders are not yet known to have run. Leaving discards them.
    pub fn pending_orders(&self) -> usize {
        self.orders.len()
    }

    /// Gives up the seat, and takes the world back to the confirmed tick. It may wait half a second for the relay to hear.
    ///
    /// The [`Turn`] is emptied of its orders and changes, so that they do not happen again if you run the world on.
    ///
    /// # Errors
    /// If the world was run or restored from outside.
    pub fn leave(&mut self, world: &mut World) -> Result<(), Error> {
        self.link.send(&Request::Leave);
        self.link.shut();
        (self.phase, self.status) = (Phase::Ended(None), Status::Ended);
        self.simulation.timeline.abandon();
        self.simulation.timeline.check_untouched(world)?;
        self.simulation.drop_guesses(world)?;
        if let Ok(turn) = world.resource_mut::<Turn<O>>() {
            turn.changes.clear();
            turn.orders.clear();
        }
        Ok(())
    }

    /// What the session is doing, as of the last call of [`advance`](Self::advance).
    pub fn status(&self) -> Status {
        self.status
    }

    /// This client's seat, once the relay has let it in. A spectator has none.
    pub fn seat(&self) -> Option<usize> {
        self.seat
    }

    /// The key to this client's seat. Store it to return with [`Settings::token`] after a crash or a reload of the page.
    pub fn token(&self) -> Option<Token> {
        self.settings.token
    }

    /// Who is in the room: the players by seat, then the spectators.
    pub fn roster(&self) -> &[Member] {
        &self.roster
    }

    /// The round trip to the relay. It includes the wait for the next call of [`advance`](Self::advance).
    pub fn ping(&self) -> Option<Duration> {
        self.pace.round_trip()
    }

    /// How far the present lies into the next tick, from 0 to 1, for drawing in between. It is 1 for a spectator, and
    /// while the world waits for a tick to arrive.
    pub fn fraction(&self) -> f32 {
        match self.due_tick().map(|due| self.simulation.timeline.tick().cmp(&due)) {
            Some(Ordering::Equal) => self.pace.fraction(),
            Some(Ordering::Greater) => 0.0,
            Some(Ordering::Less) | None => 1.0,
        }
    }

    /// The ticks before this one are final.
    pub fn confirmed_tick(&self) -> u64 {
        self.simulation.confirmed_tick()
    }

    /// Has the session note the world's checksum when it reaches `tick`, for [`checksum`](Self::checksum).
    pub fn keep_checksum(&mut self, tick: u64) {
        self.simulation.checkpoints.want(tick);
    }

    /// The checksum of the confirmed state at a tick that was named to [`keep_checksum`](Self::keep_checksum) in time.
    /// `None` until the tick is confirmed, and for good if this client loaded a later state without reaching it.
    pub fn checksum(&self, tick: u64) -> Option<Checksum> {
        self.simulation
            .checkpoints
            .wanted(tick)
            .filter(|_| tick <= self.confirmed_tick())
    }

    /// Starts to collect one type of event. Each arrives once, when its tick is confirmed. Those of ticks that a load
    /// passes over never arrive.
    ///
    /// # Panics
    /// Where [`World::listen`] does.
    #[track_caller]
    pub fn listen<T: Event>(&mut self, world: &mut World) -> Confirmed<T> {
        self.simulation.timeline.listen(world)
    }

    /// Starts to collect one type of event. Each arrives as soon as its tick has run, and once more with its verdict.
    ///
    /// # Panics
    /// Where [`World::listen`] does.
    #[track_caller]
    pub fn predict<T: Event>(&mut self, world: &mut World) -> Predicted<T> {
        self.simulation.timeline.predict(world)
    }

    /// The confirmed ticks since the start or the last [load](Notice::Loaded), if [`Settings::record`] is on.
    pub fn replay(&self) -> Option<Replay> {
        self.simulation.timeline.replay()
    }

    /// How much has been rolled back.
    pub fn stats(&self) -> Stats {
        self.simulation.timeline.stats()
    }
}

/// After a panic the seat is kept, as after any crash.
impl<I, O> Drop for Session<I, O> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.link.send(&Request::Leave);
        }
        self.link.shut();
    }
}

impl<I, O> fmt::Debug for Session<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("status", &self.status)
            .field("seat", &self.seat)
            .field("timeline", &self.simulation.timeline)
            .finish_non_exhaustive()
    }
}

/// An error's text, cut to fit a message.
fn shortened(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(1024));
    text
}

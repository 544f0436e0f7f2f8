//! A match: the rules, and what feeds them input. It knows nothing of windows.

use std::time::Duration;

use anyhow::{Result, bail};
use rankfile::{FixedTimestep, prelude::*};
use rankfile_net::{Inputs, Notice, Predicted, Session, Settings, Status};
use rankfile_timeline::Timeline;

use crate::rules::combat::Blast;
use crate::rules::tanks::{Fired, Input, Seat, is_player};
use crate::rules::{self, MAX_TANKS, Setup, TICKS_PER_SECOND};

/// The length of a tick.
pub const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICKS_PER_SECOND);
/// A room takes only clients of one build.
const BUILD: &str = concat!("convoy ", env!("CARGO_PKG_VERSION"));

/// A match, as one player has it.
pub struct Game {
    /// Only [`advance`](Self::advance) may change its state.
    pub world: World,
    /// The rules.
    pub schedule: Schedule,
    /// Cannon shots, each as soon as it is guessed.
    pub shots: Predicted<Fired>,
    /// Explosions, likewise.
    pub blasts: Predicted<Blast>,
    driver: Driver,
    /// Only the first desync is written out, since later ones would fill the disk with its likes.
    has_desynced: bool,
}

/// What decides when ticks run.
enum Driver {
    Alone(Box<Timeline>, FixedTimestep),
    Room(Box<Session<Input>>),
}

impl Game {
    /// A match of one player among bots.
    pub fn alone(setup: Setup) -> Result<Self> {
        let (mut world, schedule) = rules::start(setup)?;
        let mut timeline = Timeline::new(&world, 0);
        Ok(Self {
            shots: timeline.predict(&mut world),
            blasts: timeline.predict(&mut world),
            driver: Driver::Alone(Box::new(timeline), FixedTimestep::new(TICK)),
            has_desynced: false,
            world,
            schedule,
        })
    }

    /// Begins to join a relay's room. The `setup` and the `secret` of whoever opens it hold for all.
    pub fn join(setup: Setup, url: &str, name: &str, secret: &str) -> Result<Self> {
        let (mut world, schedule) = rules::start(setup)?;
        let settings = Settings::new(BUILD).name(name).secret(secret);
        let settings = settings.seats(MAX_TANKS.into()).tick_rate(TICKS_PER_SECOND as u32);
        let guess = |last: &Input| Input { start: false, ..*last };
        let mut session = Session::join(&mut world, url, settings)?.with_guess(guess);
        Ok(Self {
            shots: session.predict(&mut world),
            blasts: session.predict(&mut world),
            driver: Driver::Room(Box::new(session)),
            has_desynced: false,
            world,
            schedule,
        })
    }

    /// Runs the ticks that are due: by the room's clock, or when alone by the time `elapsed`.
    /// Returns what there is to tell the player.
    ///
    /// A tap can begin and end between two ticks, so `fire` and `start` stay set in `input` until a tick has used them.
    pub fn advance(&mut self, input: &mut Input, elapsed: Duration) -> Result<Vec<String>> {
        let (world, schedule) = (&mut self.world, &mut self.schedule);
        match &mut self.driver {
            Driver::Alone(timeline, clock) => {
                for _ in 0..clock.advance(elapsed) {
                    timeline.input(world, Inputs::new([*input]))?;
                    timeline.run(world, schedule)?;
                    (input.fire, input.start) = (false, false);
                }
                match timeline.confirm(world.tick()).into_iter().next() {
                    Some(failure) => bail!(failure),
                    None => Ok(Vec::new()),
                }
            }
            Driver::Room(session) => {
                let notices = session.advance(world, schedule, input)?;
                if session.has_used_input() || session.status() != Status::Running {
                    (input.fire, input.start) = (false, false);
                }
                let news = notices.into_iter().map(|it| tell(it, &mut self.has_desynced));
                news.filter_map(Result::transpose).collect()
            }
        }
    }

    /// The connection, unless the player is alone.
    pub fn session(&self) -> Option<&Session<Input>> {
        match &self.driver {
            Driver::Alone(..) => None,
            Driver::Room(session) => Some(session),
        }
    }

    /// Has the session, if there is one, note the checksum of a tick.
    pub fn keep_checksum(&mut self, tick: u64) {
        if let Driver::Room(session) = &mut self.driver {
            session.keep_checksum(tick);
        }
    }

    /// The player's seat, once the relay has given one.
    pub fn seat(&self) -> Option<Seat> {
        let seat = self.session().map_or(Some(0), Session::seat)?;
        Some(Seat(seat as u8))
    }

    /// Whether the player's input drives the seat by now, in place of a bot's.
    pub fn is_playing(&self) -> bool {
        let is_seated = self.seat().is_some_and(|seat| is_player(&self.world, seat));
        is_seated && self.status() == Status::Running
    }

    /// What the connection is doing. A match without one is always running.
    pub fn status(&self) -> Status {
        self.session().map_or(Status::Running, Session::status)
    }

    /// How far the present lies into the next tick, for drawing in between.
    pub fn fraction(&self) -> f32 {
        match &self.driver {
            Driver::Alone(_, clock) => clock.fraction(),
            Driver::Room(session) => session.fraction(),
        }
    }
}

/// The words for a notice, if the player should hear of it.
fn tell(notice: Notice, has_desynced: &mut bool) -> Result<Option<String>> {
    Ok(match notice {
        Notice::Disconnected { cause, .. } => Some(format!("cut off: {cause}")),
        Notice::SeatLost { .. } => Some("your seat is gone, so you join as a newcomer".into()),
        Notice::Desync { tick, .. } if *has_desynced => {
            Some(format!("out of step again at tick {tick}, and put right"))
        }
        Notice::Desync { tick, ours, theirs, .. } => {
            *has_desynced = true;
            let [our_file, their_file] = ["ours", "theirs"].map(|whose| format!("desync-{tick}-{whose}.save"));
            let advice = match ours.write(&our_file).and(theirs.write(&their_file)) {
                Ok(()) => format!("see `rankfile diff {our_file} {their_file}`"),
                Err(error) => error.to_string(),
            };
            Some(format!("out of step at tick {tick}, and put right: {advice}"))
        }
        Notice::Failed(failure) => bail!(failure),
        _ => None,
    })
}

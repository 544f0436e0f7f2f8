//! A match, driven from one machine, from two, or from a replay. The window and the headless loop
//! both go through here.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Result, bail};
use rankfile::{Error, Listener, Playback, Project, Recorder, Replay, Schedule, World};
use rankfile_ggrs::{Confirmed, Inputs, Notice, Seat, Session, Settings, Status, UdpSocket};

use crate::sim::{self, Flash, Input, SEATS};

/// This machine's side of a match between two.
#[derive(Debug)]
pub struct Online {
    /// Bound to this machine's address.
    pub socket: UdpSocket,
    /// The other machine.
    pub peer: SocketAddr,
    /// This machine's seat: 0 or 1.
    pub seat: usize,
    /// How long the other may be silent before the match ends.
    pub timeout: Duration,
}

/// Something to tell the player. The match goes on.
#[derive(Debug)]
pub enum Report {
    /// A change in the connection.
    News(String),
    /// A script or a system failed in one tick, or the machines are out of step.
    Fault(String),
}

enum Driver {
    Local {
        recorder: Recorder,
        /// The world was changed by hand since the last tick.
        edited: bool,
        flashes: Listener<Flash>,
    },
    Online {
        session: Box<Session<Input>>,
        seat: usize,
        flashes: Confirmed<Flash>,
    },
    Replay {
        playback: Playback,
        flashes: Listener<Flash>,
    },
}

/// A world, its schedule and whatever feeds it input.
pub struct Game {
    /// Change it only in a local match, and then call [`note_edit`](Self::note_edit).
    pub world: World,
    /// The rules.
    pub schedule: Schedule,
    driver: Driver,
}

impl Game {
    /// A match on this machine. With `rival`, a script plays seat 1.
    pub fn local(project: &Project, seed: u64, rival: bool) -> Result<Self> {
        let (mut world, schedule) = sim::start(project, seed, rival)?;
        let driver = Driver::Local {
            recorder: Recorder::new(&mut world)?,
            edited: false,
            flashes: world.listen(),
        };
        Ok(Self {
            world,
            schedule,
            driver,
        })
    }

    /// A match against another machine, which must have the same project and seed, and the other seat.
    pub fn online(project: &Project, seed: u64, online: Online) -> Result<Self> {
        let Online {
            socket,
            peer,
            seat,
            timeout,
        } = online;
        let (mut world, schedule) = sim::start(project, seed, false)?;
        let seats = [0, 1].map(|each| if each == seat { Seat::Local } else { Seat::Remote(peer) });
        let settings = Settings::new()
            .tick_rate(sim::TICKS_PER_SECOND as usize)
            .timeout(timeout)
            .record(true);
        let mut session = Box::new(Session::peer_to_peer(&mut world, seats, socket, settings)?);
        let flashes = session.listen(&mut world);
        Ok(Self {
            world,
            schedule,
            driver: Driver::Online { session, seat, flashes },
        })
    }

    /// A recorded match, at its start.
    pub fn replaying(replay: Replay) -> Result<Self> {
        let (mut world, schedule) = sim::blank()?;
        let driver = Driver::Replay {
            playback: Playback::new(&mut world, replay)?,
            flashes: world.listen(),
        };
        Ok(Self {
            world,
            schedule,
            driver,
        })
    }

    /// Runs the next tick, if it can. Only the inputs of seats that are played here are used.
    ///
    /// An error ends the match: the peer is lost or out of step, or the replay has diverged.
    pub fn tick(&mut self, inputs: [Input; 2]) -> Result<Vec<Report>> {
        let Self {
            world,
            schedule,
            driver,
        } = self;
        let outcome = match driver {
            Driver::Local { recorder, edited, .. } => {
                // A replay cannot hold an edit, nor a scrub to before its start: the recording begins anew.
                if std::mem::take(edited) {
                    *recorder = Recorder::new(world)?;
                }
                let mut outcome = record_tick(recorder, world, schedule, inputs);
                if matches!(outcome, Err(Error::OutsideReplay { .. })) {
                    *recorder = Recorder::new(world)?;
                    outcome = record_tick(recorder, world, schedule, inputs);
                }
                outcome
            }
            Driver::Replay { playback, .. } => playback.step(world, schedule).map(drop),
            Driver::Online { session, seat, .. } => {
                let notices = session.advance(world, schedule, &[inputs[*seat]])?;
                let mut reports = Vec::new();
                for notice in notices {
                    if let Notice::Disconnected(peer) = notice {
                        session.end(world)?;
                        bail!("lost the player at {peer}: the match is over");
                    }
                    if let Some(report) = report(notice, *seat) {
                        reports.push(report);
                    }
                }
                return Ok(reports);
            }
        };
        match outcome {
            Ok(()) => Ok(Vec::new()),
            Err(error @ Error::Tick { .. }) => Ok(vec![Report::Fault(error.to_string())]),
            Err(error) => Err(error.into()),
        }
    }

    /// The flashes since the last call. Online, only those of ticks that cannot be taken back.
    pub fn flashes(&self) -> Vec<Flash> {
        let with_ticks = match &self.driver {
            Driver::Local { flashes, .. } | Driver::Replay { flashes, .. } => flashes.take(),
            Driver::Online { flashes, .. } => flashes.take(),
        };
        with_ticks.into_iter().map(|(_, flash)| flash).collect()
    }

    /// Takes on edited files in a local match. On an error, the old ones stay.
    pub fn reload(&mut self, project: &Project) -> Result<()> {
        if !self.is_local() {
            bail!("only a local match can reload its files");
        }
        let content = self.world.compile(project)?;
        Ok(self.world.set_content(content)?)
    }

    /// Says that the world was changed by hand. The recording starts again from there.
    pub fn note_edit(&mut self) {
        if let Driver::Local { edited, .. } = &mut self.driver {
            *edited = true;
        }
    }

    /// Moves a replay to the nearest tick that it covers. Other matches stay where they are.
    pub fn seek(&mut self, tick: u64) -> Result<()> {
        if let Driver::Replay { playback, flashes } = &mut self.driver {
            let ticks = playback.replay().ticks();
            playback.seek(&mut self.world, &mut self.schedule, tick.clamp(ticks.start, ticks.end))?;
            flashes.take();
        }
        Ok(())
    }

    /// The match up to the [confirmed tick](Self::confirmed_tick).
    pub fn recording(&self) -> Replay {
        match &self.driver {
            Driver::Local { recorder, .. } => recorder.replay_until(self.world.tick()),
            Driver::Online { session, .. } => session.replay().expect("every session is recorded"),
            Driver::Replay { playback, .. } => playback.replay().clone(),
        }
    }

    /// The ticks before this one will not be taken back by a late input.
    pub fn confirmed_tick(&self) -> u64 {
        self.session().map_or(self.world.tick(), Session::confirmed_tick)
    }

    /// Whether every input comes from this machine, so that edits and reloads are safe.
    pub fn is_local(&self) -> bool {
        matches!(self.driver, Driver::Local { .. })
    }

    /// The session of a match between machines.
    pub fn session(&self) -> Option<&Session<Input>> {
        if let Driver::Online { session, .. } = &self.driver {
            Some(session)
        } else {
            None
        }
    }

    /// Whether the other machine has yet to answer.
    pub fn is_connecting(&self) -> bool {
        self.session()
            .is_some_and(|session| session.status() == Status::Connecting)
    }

    /// The tick at which a replay ends.
    pub fn last_tick(&self) -> Option<u64> {
        if let Driver::Replay { playback, .. } = &self.driver {
            Some(playback.replay().ticks().end)
        } else {
            None
        }
    }
}

fn record_tick(
    recorder: &mut Recorder,
    world: &mut World,
    schedule: &mut Schedule,
    inputs: [Input; 2],
) -> Result<(), Error> {
    recorder.input(world, Inputs::new(inputs))?;
    recorder.run(world, schedule)
}

/// What to tell the player of a notice, if anything. For a desync it also writes the save.
fn report(notice: Notice, seat: usize) -> Option<Report> {
    Some(match notice {
        Notice::Connected(peer) => Report::News(format!("connected to {peer}")),
        Notice::Interrupted(peer) => Report::News(format!("{peer} has fallen silent")),
        Notice::Resumed(peer) => Report::News(format!("{peer} is back")),
        Notice::Failed(error) => Report::Fault(error.to_string()),
        Notice::Desync { tick, save, .. } => {
            let path = format!("desync-{tick}-{}.save", SEATS[seat].to_lowercase());
            let advice = match save.write(&path) {
                Ok(()) => format!("compare {path} with the other's, using `rankfile diff`"),
                Err(error) => error.to_string(),
            };
            Report::Fault(format!("the machines are out of step at tick {tick}: {advice}"))
        }
        _ => return None,
    })
}

//! A match: the rules, and the session that feeds them input. It knows nothing of windows or clocks.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Result, bail};
use rankfile::{Playback, prelude::*};
use rankfile_ggrs::{Notice, Predicted, Seat as Machine, Session, Settings, Status, UdpSocket};

use crate::rules::combat::Blast;
use crate::rules::tanks::{Fired, Input, Seat};
use crate::rules::{self, Setup, TICKS_PER_SECOND};

/// This machine's side of a match between two.
pub struct Online {
    /// Bound to this machine's address.
    pub socket: UdpSocket,
    /// The other machine.
    pub peer: SocketAddr,
    /// This machine's seat: 0 or 1.
    pub seat: Seat,
    /// The ticks until a key takes effect. With fewer, more guesses go wrong.
    pub input_delay: usize,
    /// Keeps the inputs, for [`Game::world_at`].
    pub record: bool,
}

/// A match, as one player has it.
pub struct Game {
    /// Only [`tick`](Self::tick) may change its state.
    pub world: World,
    /// The rules.
    pub schedule: Schedule,
    /// Tells of the connection, and of rollbacks.
    pub session: Session<Input>,
    /// The player's seat.
    pub seat: Seat,
    /// The seats below this one are players', and the rest bots'.
    pub players: u8,
    /// Cannon shots, each as soon as it is guessed.
    pub shots: Predicted<Fired>,
    /// Explosions, likewise.
    pub blasts: Predicted<Blast>,
}

impl Game {
    /// A match of one player among bots, or with `online` of two.
    pub fn new(setup: Setup, online: Option<Online>) -> Result<Self> {
        let (mut world, schedule) = rules::start(setup)?;
        let settings = Settings::new().tick_rate(TICKS_PER_SECOND as usize);
        let (seat, players, mut session) = match online {
            None => (Seat(0), 1, Session::local(&mut world, 1, settings)?),
            Some(online) => {
                let mut machines = [Machine::Local, Machine::Remote(online.peer)];
                machines.rotate_left(online.seat.0.into());
                let settings = settings.input_delay(online.input_delay).record(online.record);
                let settings = settings.timeout(Duration::from_secs(5));
                let session = Session::peer_to_peer(&mut world, machines, online.socket, settings)?;
                (online.seat, 2, session)
            }
        };
        Ok(Self {
            shots: session.predict(&mut world),
            blasts: session.predict(&mut world),
            world,
            schedule,
            session,
            seat,
            players,
        })
    }

    /// Runs the next tick if it can, after correcting any wrong guess. Returns what there is to tell the player.
    pub fn tick(&mut self, input: Input) -> Result<Option<String>> {
        let mut news = None;
        for notice in self.session.advance(&mut self.world, &mut self.schedule, &[input])? {
            match notice {
                Notice::Connected(peer) | Notice::Resumed(peer) => news = Some(format!("connected to {peer}")),
                Notice::Interrupted(peer) => news = Some(format!("{peer} has fallen silent")),
                Notice::Disconnected(peer) => news = Some(format!("{peer} has left, and a bot takes over")),
                Notice::Desync { tick, .. } => bail!("the machines are out of step at tick {tick}"),
                Notice::Failed(error) => bail!(error),
                _ => {}
            }
        }
        Ok(news)
    }

    /// Whether the last call of `tick` ran one, and so used its input.
    pub fn is_running(&self) -> bool {
        self.session.status() == Status::Running
    }

    /// Whether the other machine has yet to answer.
    pub fn is_connecting(&self) -> bool {
        self.players > 1 && self.session.status() == Status::Connecting
    }

    /// The world of a tick that is confirmed, played again from the recording.
    pub fn world_at(&self, tick: u64) -> Result<World> {
        let Some(replay) = self.session.replay() else {
            bail!("the match was not recorded");
        };
        let (mut world, mut schedule) = rules::start(*self.world.resource()?)?;
        Playback::new(&mut world, replay)?.seek(&mut world, &mut schedule, tick)?;
        Ok(world)
    }
}

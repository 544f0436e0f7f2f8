//! ggrs's three kinds of session behind one front.

use std::fmt::Debug;
use std::hash::Hash;
use std::net::SocketAddr;
use std::time::Duration;

use ggrs::{
    DesyncDetection, Frame, GgrsError, GgrsEvent, GgrsRequest, NonBlockingSocket, P2PSession, PlayerType,
    SessionBuilder, SpectatorSession, SyncTestSession,
};

use crate::wire::{Config, Wire};
use crate::{Error, Input, Settings};

/// How a socket names a peer. Implemented for every type that qualifies.
pub trait Address: Clone + Eq + Hash + Debug + Send + Sync + 'static {}

impl<T: Clone + Eq + Hash + Debug + Send + Sync + 'static> Address for T {}

/// Who takes part in a match. Players are numbered from 0 in the order listed, passing over spectators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Seat<A = SocketAddr> {
    /// A player at this machine.
    Local,
    /// A player at another machine. Several may share one.
    Remote(A),
    /// A machine that watches through this one. The match waits for it to connect.
    Spectator(A),
}

/// The session drops peers itself, at moments that ggrs can cope with, so ggrs's own timer must never fire.
const NEVER: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

pub(crate) enum Link<I: Input, A: Address> {
    Peers(Box<P2PSession<Config<I, A>>>),
    Host(Box<SpectatorSession<Config<I, A>>>),
    Test(Box<SyncTestSession<Config<I, A>>>),
}

fn builder<I: Input, A: Address>(players: usize, settings: &Settings) -> Result<SessionBuilder<Config<I, A>>, Error> {
    settings.check(players)?;
    crate::wire::check(&I::default())?;
    let builder = SessionBuilder::new()
        .with_num_players(players)
        .and_then(|it| it.with_fps(settings.tick_rate));
    Ok(builder
        .map_err(Error::usage)?
        .with_input_delay(settings.input_delay)
        .with_max_prediction_window(settings.max_prediction)
        .with_disconnect_notify_delay((settings.timeout / 4).min(NEVER))
        .with_disconnect_timeout(NEVER))
}

impl<I: Input, A: Address> Link<I, A> {
    pub fn peers(
        seats: &[Seat<A>],
        socket: impl NonBlockingSocket<A> + 'static,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let (spectators, players): (Vec<_>, Vec<_>) = seats.iter().partition(|seat| matches!(seat, Seat::Spectator(_)));
        // Detection is turned off by withholding checksums: when off, ggrs asserts that no peer has it on.
        let interval = u32::from(settings.check_every.max(1));
        let mut builder =
            builder(players.len(), settings)?.with_desync_detection_mode(DesyncDetection::On { interval });
        if !seats.contains(&Seat::Local) {
            return Err(Error::usage(
                "no seat is `Seat::Local`: to watch a match, use `Session::spectate`",
            ));
        }
        for (handle, seat) in players.into_iter().chain(spectators).enumerate() {
            let player = match seat {
                Seat::Local => PlayerType::Local,
                Seat::Remote(address) => PlayerType::Remote(address.clone()),
                Seat::Spectator(address) if seats.contains(&Seat::Remote(address.clone())) => {
                    return Err(Error::usage(format!(
                        "{address:?} is both a player and a spectator: remove one seat"
                    )));
                }
                Seat::Spectator(address) => PlayerType::Spectator(address.clone()),
            };
            builder = builder.add_player(player, handle).map_err(Error::usage)?;
        }
        Ok(Self::Peers(Box::new(
            builder.start_p2p_session(socket).map_err(Error::usage)?,
        )))
    }

    pub fn host(
        players: usize,
        host: A,
        socket: impl NonBlockingSocket<A> + 'static,
        settings: &Settings,
    ) -> Result<Self, Error> {
        // A spectator predicts nothing, but keeps twice its window of old inputs to decode new ones
        // against, and the host may refer to one 128 frames back.
        let builder = builder(players, settings)?
            .with_max_prediction_window(64)
            .with_catchup_speed(8);
        Ok(Self::Host(Box::new(
            builder.map_err(Error::usage)?.start_spectator_session(host, socket),
        )))
    }

    pub fn test(players: usize, settings: &Settings) -> Result<Self, Error> {
        let distance = settings.max_prediction;
        let builder = builder(players, settings)?
            .with_max_prediction_window(distance + 1)
            .with_check_distance(distance);
        Ok(Self::Test(Box::new(
            builder.start_synctest_session().map_err(Error::usage)?,
        )))
    }

    pub fn poll(&mut self) {
        match self {
            Self::Peers(session) => session.poll_remote_clients(),
            Self::Host(session) => session.poll_remote_clients(),
            Self::Test(_) => {}
        }
    }

    pub fn events(&mut self) -> Vec<GgrsEvent<Config<I, A>>> {
        match self {
            Self::Peers(session) => session.events().collect(),
            Self::Host(session) => session.events().collect(),
            Self::Test(_) => Vec::new(),
        }
    }

    /// Returns the requests, and the frame that is confirmed once they are carried out.
    pub fn advance(
        &mut self,
        mut inputs: impl Iterator<Item = (usize, Wire<I>)>,
    ) -> Result<(Vec<GgrsRequest<Config<I, A>>>, Frame), GgrsError> {
        Ok(match self {
            Self::Peers(session) => {
                inputs.try_for_each(|(player, input)| session.add_local_input(player, input))?;
                (
                    session.advance_frame()?,
                    session.current_frame().min(session.confirmed_frame() + 1),
                )
            }
            Self::Host(session) => (session.advance_frame()?, session.current_frame() + 1),
            Self::Test(session) => {
                inputs.try_for_each(|(player, input)| session.add_local_input(player, input))?;
                (
                    session.advance_frame()?,
                    (session.current_frame() - session.check_distance() as Frame).max(0),
                )
            }
        })
    }

    pub fn disconnect(&mut self, peer: &A) {
        if let Self::Peers(session) = self {
            for handle in session.handles_by_address(peer.clone()) {
                // It fails only for a player who is disconnected already.
                _ = session.disconnect_player(handle);
            }
        }
    }

    pub fn ping(&self, player: usize) -> Option<Duration> {
        let stats = match self {
            Self::Peers(session) => session.network_stats(player).ok()?,
            Self::Host(session) => session.network_stats().ok()?,
            Self::Test(_) => return None,
        };
        Some(Duration::from_millis(stats.ping.try_into().ok()?))
    }
}

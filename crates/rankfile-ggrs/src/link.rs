//! ggrs's three kinds of session behind one front.

use std::fmt::Debug;
use std::hash::Hash;
use std::net::SocketAddr;
use std::time::Duration;

use ggrs::{
    DesyncDetection, Frame, GgrsError, GgrsEvent, GgrsRequest, NonBlockingSocket, P2PSession, PlayerType,
    SessionBuilder, SessionState, SyncTestSession,
};

use crate::spectator::Spectator;
use crate::transport::Transport;
use crate::wire::{Config, WireInput};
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

/// The session notices silent peers and drops them itself, so ggrs's own timers must never fire.
const NEVER: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

pub(crate) enum Link<I: Input, A: Address> {
    Player(Box<P2PSession<Config<I, A>>>, Transport<A>),
    Spectator(Box<Spectator<I, A>>, Transport<A>),
    SyncTest(Box<SyncTestSession<Config<I, A>>>),
}

/// What the world must do to move on.
pub(crate) struct Step<I: Input, A: Address> {
    pub requests: Vec<GgrsRequest<Config<I, A>>>,
    /// Once the requests are carried out, the frames before this one are confirmed.
    pub confirmed: Frame,
}

fn builder<I: Input, A: Address>(players: usize, settings: &Settings) -> Result<SessionBuilder<Config<I, A>>, Error> {
    settings.check(players)?;
    crate::wire::check(&I::default())?;
    let builder = SessionBuilder::new().with_num_players(players).map_err(Error::usage)?;
    let builder = builder.with_fps(settings.tick_rate).map_err(Error::usage)?;
    Ok(builder
        .with_input_delay(settings.input_delay)
        .with_max_prediction_window(settings.max_prediction)
        .with_disconnect_notify_delay(NEVER)
        .with_disconnect_timeout(NEVER))
}

impl<I: Input, A: Address> Link<I, A> {
    pub fn player(
        seats: &[Seat<A>],
        socket: impl NonBlockingSocket<A> + 'static,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let (spectators, players): (Vec<_>, Vec<_>) = seats.iter().partition(|seat| matches!(seat, Seat::Spectator(_)));
        // With detection off, ggrs asserts that no peer has it on. So it is always on, and gets no
        // checksums if `check_every` is 0.
        let interval = u32::from(settings.check_every.max(1));
        let mut builder =
            builder(players.len(), settings)?.with_desync_detection_mode(DesyncDetection::On { interval });
        if !seats.contains(&Seat::Local) {
            return Err(Error::usage(
                "no seat is `Seat::Local`: to watch a match, use `Session::spectate`",
            ));
        }
        let mut transport = Transport::new(socket);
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
            if let Seat::Remote(peer) | Seat::Spectator(peer) = seat {
                transport.add_peer(peer);
            }
        }
        let session = builder.start_p2p_session(transport.mailbox()).map_err(Error::usage)?;
        Ok(Self::Player(Box::new(session), transport))
    }

    pub fn spectator(
        players: usize,
        host: A,
        socket: impl NonBlockingSocket<A> + 'static,
        settings: &Settings,
    ) -> Result<Self, Error> {
        // A spectator predicts nothing. But ggrs keeps twice this window of old inputs, to decode new
        // ones against, and a message that is sent again may refer far back.
        let builder = builder(players, settings)?.with_max_prediction_window(64);
        let mut transport = Transport::new(socket);
        transport.add_peer(&host);
        let session = builder.start_spectator_session(host, transport.mailbox());
        Ok(Self::Spectator(Box::new(Spectator::new(session)), transport))
    }

    pub fn sync_test(players: usize, settings: &Settings) -> Result<Self, Error> {
        let distance = settings.max_prediction;
        let builder = builder(players, settings)?
            .with_max_prediction_window(distance + 1)
            .with_check_distance(distance);
        let session = builder.start_synctest_session().map_err(Error::usage)?;
        Ok(Self::SyncTest(Box::new(session)))
    }

    pub fn transport(&self) -> Option<&Transport<A>> {
        match self {
            Self::Player(_, transport) | Self::Spectator(_, transport) => Some(transport),
            Self::SyncTest(_) => None,
        }
    }

    /// Exchanges messages with the peers.
    pub fn poll(&mut self) {
        match self {
            Self::Player(session, transport) => {
                for received in transport.receive() {
                    transport.deliver(received.peer, received.message);
                }
                session.poll_remote_clients();
                transport.send();
            }
            Self::Spectator(spectator, transport) => {
                spectator.poll(transport);
                transport.send();
            }
            Self::SyncTest(_) => {}
        }
    }

    pub fn events(&mut self) -> Vec<GgrsEvent<Config<I, A>>> {
        match self {
            Self::Player(session, _) => session.events().collect(),
            Self::Spectator(spectator, _) => spectator.session.events().collect(),
            Self::SyncTest(_) => Vec::new(),
        }
    }

    /// Moves on by at least one frame, with each local player's input. If it fails, it has not used them.
    pub fn advance(&mut self, inputs: impl Iterator<Item = (usize, WireInput<I>)>) -> Result<Step<I, A>, GgrsError> {
        match self {
            Self::Player(session, transport) => {
                // In a stall ggrs would send these inputs, and ignore all later ones for the same frame.
                if is_at_prediction_limit(session) {
                    return Err(GgrsError::PredictionThreshold);
                }
                for (player, input) in inputs {
                    session.add_local_input(player, input)?;
                }
                let requests = session.advance_frame()?;
                transport.send();
                let confirmed = session.current_frame().min(session.confirmed_frame() + 1);
                Ok(Step { requests, confirmed })
            }
            Self::Spectator(spectator, _) => {
                let requests = spectator.next_frames()?;
                Ok(Step {
                    requests,
                    confirmed: spectator.next_frame(),
                })
            }
            Self::SyncTest(session) => {
                for (player, input) in inputs {
                    session.add_local_input(player, input)?;
                }
                let requests = session.advance_frame()?;
                let confirmed = (session.current_frame() - session.check_distance() as Frame).max(0);
                Ok(Step { requests, confirmed })
            }
        }
    }

    pub fn disconnect(&mut self, peer: &A) {
        if let Self::Player(session, transport) = self {
            transport.remove_peer(peer);
            for handle in session.handles_by_address(peer.clone()) {
                // It fails only for a player who is disconnected already.
                _ = session.disconnect_player(handle);
            }
        }
    }

    pub fn close(self) {
        if let Self::Player(_, transport) = self {
            transport.close();
        }
    }

    pub fn ping(&self, player: usize) -> Option<Duration> {
        let stats = match self {
            Self::Player(session, _) => session.network_stats(player).ok()?,
            Self::Spectator(spectator, _) => spectator.session.network_stats().ok()?,
            Self::SyncTest(_) => return None,
        };
        Some(Duration::from_millis(stats.ping.try_into().ok()?))
    }
}

/// The test by which ggrs decides to run no new frame.
fn is_at_prediction_limit<C: ggrs::Config>(session: &P2PSession<C>) -> bool {
    let predicted = session.current_frame() - session.confirmed_frame().max(0);
    session.current_state() == SessionState::Running && predicted >= session.max_prediction() as Frame
}

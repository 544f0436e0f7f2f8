//! The session: when ticks run, when they wait, and what becomes of a peer that falls silent.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use ggrs::{GgrsError, GgrsEvent, NonBlockingSocket};
use rankfile::{Event, Replay, Schedule, World};
use web_time::Instant;

use crate::frames::{Frames, Role};
use crate::link::{Link, Step};
use crate::transport::Transport;
use crate::{Address, Confirmed, Error, Input, Notice, Predicted, Seat, Settings, Stats, Status};

/// A session that is ahead runs this many ticks for each that it sits out, which shows less than one long pause.
const TICKS_PER_YIELD: u32 = 3;

/// A match on one machine: it runs a world's ticks, and takes them back when a guess at a remote
/// input proves wrong.
///
/// Build the world and the schedule first, the same way on every machine. From then on let only
/// [`advance`](Self::advance) change the world's state.
pub struct Session<I: Input, A: Address = SocketAddr> {
    /// `None` once the match has ended, which closes the socket.
    link: Option<Link<I, A>>,
    frames: Frames,
    local_players: Vec<usize>,
    /// The machines that supply inputs, each once.
    input_sources: Vec<A>,
    /// The machines that have connected, and have not been dropped.
    peers: Vec<Peer<A>>,
    timeout: Duration,
    /// How many more ticks to run before the last of the ticks to sit out.
    yield_countdown: u32,
    status: Status,
    failure: Option<Error>,
}

struct Peer<A> {
    address: A,
    /// When its present silence was noticed. Counting from here keeps a pause of this machine from dropping it.
    interrupted_at: Option<Instant>,
}

impl<I: Input> Session<I> {
    /// Starts a test on one machine, with every player local. Each tick is run again after a rollback,
    /// and [`advance`](Self::advance) fails with [`Error::NotDeterministic`] if the state then differs.
    ///
    /// It never mispredicts, so it misses some mistakes that [`Verify`](rankfile::Verify) finds.
    ///
    /// # Errors
    /// If a setting is out of range, or the input type cannot be sent.
    pub fn sync_test(world: &mut World, players: usize, settings: Settings) -> Result<Self, Error> {
        let link = Link::sync_test(players, &settings)?;
        let frames = Frames::new::<I>(world, Role::SyncTest, players, &settings)?;
        Ok(Self::new(link, frames, (0..players).collect(), Vec::new(), &settings))
    }
}

impl<I: Input, A: Address> Session<I, A> {
    /// Starts a match between machines. Each lists the same players in the same order.
    ///
    /// # Errors
    /// If a setting is out of range, no seat is local, or the input type cannot be sent.
    pub fn peer_to_peer(
        world: &mut World,
        seats: impl IntoIterator<Item = Seat<A>>,
        socket: impl NonBlockingSocket<A> + 'static,
        settings: Settings,
    ) -> Result<Self, Error> {
        let mut seats: Vec<_> = seats.into_iter().collect();
        let link = Link::player(&seats, socket, &settings)?;
        seats.retain(|seat| !matches!(seat, Seat::Spectator(_)));
        let frames = Frames::new::<I>(world, Role::Player, seats.len(), &settings)?;
        let mut local_players = Vec::new();
        let mut input_sources = Vec::new();
        for (player, seat) in seats.into_iter().enumerate() {
            match seat {
                Seat::Local => local_players.push(player),
                Seat::Remote(peer) if !input_sources.contains(&peer) => input_sources.push(peer),
                _ => {}
            }
        }
        Ok(Self::new(link, frames, local_players, input_sources, &settings))
    }

    /// Starts to watch a match through a `host` that lists this machine as a [`Seat::Spectator`].
    /// A spectator runs only confirmed ticks, and several per call when it lags.
    ///
    /// # Errors
    /// If a setting is out of range, or the input type cannot be sent.
    pub fn spectate(
        world: &mut World,
        players: usize,
        host: A,
        socket: impl NonBlockingSocket<A> + 'static,
        settings: Settings,
    ) -> Result<Self, Error> {
        let link = Link::spectator(players, host.clone(), socket, &settings)?;
        let frames = Frames::new::<I>(world, Role::Spectator, players, &settings)?;
        Ok(Self::new(link, frames, Vec::new(), vec![host], &settings))
    }

    fn new(
        link: Link<I, A>,
        frames: Frames,
        local_players: Vec<usize>,
        input_sources: Vec<A>,
        settings: &Settings,
    ) -> Self {
        Self {
            link: Some(link),
            frames,
            local_players,
            input_sources,
            peers: Vec::new(),
            timeout: settings.timeout,
            yield_countdown: 0,
            status: Status::Connecting,
            failure: None,
        }
    }

    /// Exchanges messages, corrects wrong guesses and, if it can, runs the next tick. It never
    /// blocks. Call it at the tick rate, with one input for each [local player](Self::local_players).
    ///
    /// The inputs are used if the [status](Self::status) is then [`Running`](Status::Running), and
    /// otherwise ignored. So keep a single key press set until it is.
    ///
    /// # Errors
    /// If the inputs are the wrong number or size, or the world was run or reloaded from outside,
    /// nothing has changed. Any other error ends the match, and every later call returns it again.
    /// Those calls still resend lost messages, which lets a peer learn of a mismatch too.
    pub fn advance(
        &mut self,
        world: &mut World,
        schedule: &mut Schedule,
        inputs: &[I],
    ) -> Result<Vec<Notice<A>>, Error> {
        if let Some(failure) = self.failure.clone() {
            self.keep_alive();
            return Err(failure);
        }
        if self.link.is_none() {
            return Ok(Vec::new());
        }
        self.check_inputs(inputs)?;
        self.frames.timeline.check_untouched(world)?;

        let result = self.play(world, schedule, inputs);
        if let Err(error) = &result {
            self.status = Status::Ended;
            self.failure = Some(error.clone());
            self.frames.timeline.abandon();
        }
        result
    }

    /// Exchanges messages without running a tick. It never blocks.
    ///
    /// A session talks only when it is called. During a loading screen or a pause, call this several
    /// times a second, and the other machines will wait for this one instead of dropping it.
    pub fn keep_alive(&mut self) {
        if let Some(link) = &mut self.link {
            link.poll();
        }
    }

    /// Does what [`keep_alive`](Self::keep_alive) does, and returns whether it is safe to leave: whether
    /// each peer has received all of this machine's inputs, or has been silent for the [timeout](Settings::timeout).
    ///
    /// Call it in each frame until it returns true, and then [`end`](Self::end). The others can then
    /// confirm the last tick of the match too.
    #[must_use = "leaving before this is true may lose the last inputs"]
    pub fn flush_inputs(&mut self) -> bool {
        self.keep_alive();
        self.transport()
            .is_none_or(|transport| transport.is_flushed(self.timeout))
    }

    fn transport(&self) -> Option<&Transport<A>> {
        self.link.as_ref()?.transport()
    }

    fn check_inputs(&self, inputs: &[I]) -> Result<(), Error> {
        let (given, due) = (inputs.len(), self.local_players.len());
        if given != due {
            return Err(Error::usage(format!(
                "got {given} inputs instead of {due}: pass one for each local player"
            )));
        }
        inputs.iter().try_for_each(crate::wire::check)
    }

    /// The part of [`advance`](Self::advance) in which an error ends the match.
    fn play(&mut self, world: &mut World, schedule: &mut Schedule, inputs: &[I]) -> Result<Vec<Notice<A>>, Error> {
        let mut notices = Vec::new();
        let was_stalled = self.status == Status::Stalled;
        self.keep_alive();
        self.status = if self.take_turn_to_yield() {
            Status::Yielding
        } else {
            self.run_ticks(world, schedule, inputs, &mut notices)?
        };
        if self.status == Status::Connecting
            && let Some(transport) = self.transport()
        {
            transport.check_sends(self.timeout)?;
        }

        let mut lost = self.handle_events(&mut notices);
        lost.extend(self.watch_for_silence(&mut notices));
        for peer in lost {
            self.drop_peer(peer, world, &mut notices)?;
        }
        if self.status == Status::Stalled && !was_stalled {
            notices.push(Notice::Stalled);
        }
        Ok(notices)
    }

    /// Counts the tick that the last call ran, and returns whether to sit this call out.
    fn take_turn_to_yield(&mut self) -> bool {
        if self.yield_countdown == 0 || self.status != Status::Running {
            return false;
        }
        self.yield_countdown -= 1;
        self.yield_countdown.is_multiple_of(TICKS_PER_YIELD)
    }

    fn run_ticks(
        &mut self,
        world: &mut World,
        schedule: &mut Schedule,
        inputs: &[I],
        notices: &mut Vec<Notice<A>>,
    ) -> Result<Status, Error> {
        let Some(link) = &mut self.link else {
            return Ok(Status::Ended);
        };
        let wire_inputs = inputs.iter().map(|&input| self.frames.wire_input(input));
        match link.advance(self.local_players.iter().copied().zip(wire_inputs)) {
            Ok(Step { requests, confirmed }) => {
                self.frames.apply(requests, confirmed, world, schedule)?;
                self.frames.confirm(confirmed, world, notices)?;
                Ok(Status::Running)
            }
            Err(GgrsError::NotSynchronized) => Ok(Status::Connecting),
            Err(GgrsError::PredictionThreshold) => Ok(Status::Stalled),
            Err(GgrsError::SpectatorTooFarBehind) => Err(Error::LeftBehind {}),
            Err(other) => Err(Error::usage(other)),
        }
    }

    /// Returns the peers that ggrs has disconnected.
    fn handle_events(&mut self, notices: &mut Vec<Notice<A>>) -> Vec<A> {
        let mut lost = Vec::new();
        for event in self.link.as_mut().map(Link::events).unwrap_or_default() {
            match event {
                GgrsEvent::Synchronized { addr } => {
                    self.peers.push(Peer {
                        address: addr.clone(),
                        interrupted_at: None,
                    });
                    notices.push(Notice::Connected(addr));
                }
                GgrsEvent::Disconnected { addr } => lost.push(addr),
                GgrsEvent::WaitRecommendation { skip_frames } => {
                    self.yield_countdown = skip_frames.saturating_mul(TICKS_PER_YIELD);
                    notices.push(Notice::Ahead { ticks: skip_frames });
                }
                GgrsEvent::DesyncDetected { frame, .. } => self.frames.note_desync(frame),
                GgrsEvent::Synchronizing { .. }
                | GgrsEvent::NetworkInterrupted { .. }
                | GgrsEvent::NetworkResumed { .. } => {}
            }
        }
        lost
    }

    /// Tells of peers that fall silent or come back, and returns those whose time is up.
    fn watch_for_silence(&mut self, notices: &mut Vec<Notice<A>>) -> Vec<A> {
        let mut lost = Vec::new();
        let transport = self.link.as_ref().and_then(Link::transport);
        let notice_after = self.timeout / 4;
        // ggrs panics if a player goes when there is nothing to roll back. In a stall there always is.
        let can_drop_players = matches!(self.status, Status::Stalled | Status::Connecting);
        for peer in &mut self.peers {
            let Some(heard_at) = transport.and_then(|transport| transport.heard_at(&peer.address)) else {
                continue;
            };
            let Some(interrupted_at) = peer.interrupted_at else {
                if heard_at.elapsed() > notice_after {
                    peer.interrupted_at = Some(Instant::now());
                    notices.push(Notice::Interrupted(peer.address.clone()));
                }
                continue;
            };
            let can_drop = can_drop_players || !self.input_sources.contains(&peer.address);
            if heard_at >= interrupted_at {
                peer.interrupted_at = None;
                notices.push(Notice::Resumed(peer.address.clone()));
            } else if can_drop && interrupted_at.elapsed() >= self.timeout - notice_after {
                lost.push(peer.address.clone());
            }
        }
        lost
    }

    fn drop_peer(&mut self, address: A, world: &mut World, notices: &mut Vec<Notice<A>>) -> Result<(), Error> {
        let Some(position) = self.peers.iter().position(|peer| peer.address == address) else {
            return Ok(());
        };
        self.peers.remove(position);
        // Two survivors may hold different amounts of the lost player's input, which ggrs cannot reconcile.
        let is_last_player = self.input_sources.len() == 1 && !self.local_players.is_empty();
        let can_go_on = is_last_player && self.status == Status::Stalled;
        if self.input_sources.contains(&address) && !can_go_on {
            self.end(world)?;
        } else if let Some(link) = &mut self.link {
            link.disconnect(&address);
        }
        notices.push(Notice::Disconnected(address));
        Ok(())
    }

    /// Leaves the match: closes the socket, and takes the world back to the
    /// [confirmed tick](Self::confirmed_tick), where the replay ends. The peers see a timeout.
    ///
    /// Inputs that a peer may lack are sent one last time. To be sure that they arrive, wait for
    /// [`flush_inputs`](Self::flush_inputs) first.
    ///
    /// # Errors
    /// Where [`World::restore`] fails.
    pub fn end(&mut self, world: &mut World) -> Result<(), Error> {
        if let Some(link) = self.link.take() {
            link.close();
        }
        self.status = Status::Ended;
        // A failure may have cut a rollback short, and left no state to go back to.
        if self.failure.is_none() {
            self.frames.timeline.end(world)?;
        }
        Ok(())
    }

    /// Starts to collect one type of event for sounds and particles. Each arrives once, when its
    /// tick is confirmed; those of ticks that were taken back never do.
    ///
    /// # Panics
    /// Where [`World::listen`] does.
    #[track_caller]
    pub fn listen<T: Event>(&mut self, world: &mut World) -> Confirmed<T> {
        self.frames.timeline.listen(world)
    }

    /// Starts to collect one type of event for effects that must be prompt. Each arrives once, from the
    /// [`advance`](Self::advance) that first sends it, and is later confirmed or cancelled once.
    ///
    /// # Panics
    /// Where [`World::listen`] does.
    #[track_caller]
    pub fn predict<T: Event>(&mut self, world: &mut World) -> Predicted<T> {
        self.frames.timeline.predict(world)
    }

    /// The confirmed ticks so far, if [`Settings::record`] is on. It can be taken at any time, also
    /// after a peer has dropped or the match has failed.
    pub fn replay(&self) -> Option<Replay> {
        self.frames.timeline.replay()
    }

    /// What the last [`advance`](Self::advance) did.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The ticks before this one ran with every player's real input, and will not be taken back.
    pub fn confirmed_tick(&self) -> u64 {
        self.frames.timeline.confirmed_tick()
    }

    /// The numbers of the players at this machine, ascending.
    pub fn local_players(&self) -> &[usize] {
        &self.local_players
    }

    /// The round trip to a remote player's machine, or from a spectator to its host. It is known
    /// after about a second.
    pub fn ping(&self, player: usize) -> Option<Duration> {
        self.link.as_ref()?.ping(player)
    }

    /// How much has been rolled back.
    pub fn stats(&self) -> Stats {
        self.frames.timeline.stats()
    }
}

impl<I: Input, A: Address> fmt::Debug for Session<I, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("status", &self.status)
            .field("confirmed_tick", &self.confirmed_tick())
            .finish_non_exhaustive()
    }
}

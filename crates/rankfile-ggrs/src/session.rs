//! The session: when ticks run, when they wait, and what becomes of a peer that falls silent.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use ggrs::{GgrsError, GgrsEvent, NonBlockingSocket};
use rankfile::{Event, Replay, Schedule, World};
use web_time::Instant;

use crate::link::Link;
use crate::timeline::{Role, Timeline};
use crate::{Address, Confirmed, Error, Input, Notice, Seat, Settings, Stats, Status};

/// A session that is ahead sits out one call in this many, which shows less than one long pause.
const YIELD_EVERY: u32 = 4;

/// A match on one machine: it runs a world's ticks, and takes them back when a guess at a remote
/// input proves wrong.
///
/// Build the world and the schedule first, the same way on every machine. From then on let only
/// [`advance`](Self::advance) change the world's state.
pub struct Session<I: Input, A: Address = SocketAddr> {
    /// `None` once the match has ended, which closes the socket.
    link: Option<Link<I, A>>,
    timeline: Timeline<I>,
    local: Vec<usize>,
    /// The machines that supply inputs, each once.
    sources: Vec<A>,
    /// The interrupted peers, and since when.
    silent: Vec<(A, Instant)>,
    dropped: Vec<A>,
    /// How long an interruption may last.
    grace: Duration,
    /// The calls over which the ticks to sit out are spread.
    slowed: u32,
    status: Status,
    failure: Option<Error>,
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
        let link = Link::test(players, &settings)?;
        let timeline = Timeline::new(world, Role::Tester, players, &settings)?;
        Ok(Self::new(link, timeline, (0..players).collect(), Vec::new(), &settings))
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
        let link = Link::peers(&seats, socket, &settings)?;
        seats.retain(|seat| !matches!(seat, Seat::Spectator(_)));
        let timeline = Timeline::new(world, Role::Player, seats.len(), &settings)?;
        let (mut local, mut sources) = (Vec::new(), Vec::new());
        for (player, seat) in seats.into_iter().enumerate() {
            match seat {
                Seat::Local => local.push(player),
                Seat::Remote(peer) if !sources.contains(&peer) => sources.push(peer),
                _ => {}
            }
        }
        Ok(Self::new(link, timeline, local, sources, &settings))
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
        let link = Link::host(players, host.clone(), socket, &settings)?;
        let timeline = Timeline::new(world, Role::Spectator, players, &settings)?;
        Ok(Self::new(link, timeline, Vec::new(), vec![host], &settings))
    }

    fn new(link: Link<I, A>, timeline: Timeline<I>, local: Vec<usize>, sources: Vec<A>, settings: &Settings) -> Self {
        Self {
            link: Some(link),
            timeline,
            local,
            sources,
            silent: Vec::new(),
            dropped: Vec::new(),
            grace: settings.timeout - settings.timeout / 4,
            slowed: 0,
            status: Status::Connecting,
            failure: None,
        }
    }

    /// Exchanges messages, corrects wrong guesses and, if it can, runs the next tick. It never
    /// blocks. Call it at the tick rate, with one input for each [local player](Self::local_players).
    ///
    /// A call that runs no new tick may ignore its inputs, so keep a single key press set until
    /// the [status](Self::status) is [`Running`](Status::Running).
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
        let mut notices = Vec::new();
        if let Some(failure) = &self.failure {
            self.link.iter_mut().for_each(Link::poll);
            return Err(failure.clone());
        }
        if self.link.is_none() {
            return Ok(notices);
        }
        let (given, due) = (inputs.len(), self.local.len());
        if given != due {
            return Err(Error::usage(format!(
                "got {given} inputs instead of {due}: pass one for each local player"
            )));
        }
        inputs.iter().try_for_each(crate::wire::check)?;
        self.timeline.check_untouched(world)?;

        let before = self.status;
        self.step(world, schedule, inputs, &mut notices)
            .and_then(|()| self.attend(world, &mut notices))
            .inspect_err(|error| (self.status, self.failure) = (Status::Ended, Some(error.clone())))?;
        if self.status == Status::Stalled && before != Status::Stalled {
            notices.push(Notice::Stalled);
        }
        Ok(notices)
    }

    fn step(
        &mut self,
        world: &mut World,
        schedule: &mut Schedule,
        inputs: &[I],
        notices: &mut Vec<Notice<A>>,
    ) -> Result<(), Error> {
        let Self {
            link: Some(link),
            timeline,
            ..
        } = self
        else {
            return Ok(());
        };
        if self.slowed > 0 && self.status == Status::Running {
            self.slowed -= 1;
            if self.slowed.is_multiple_of(YIELD_EVERY - 1) {
                link.poll();
                self.status = Status::Yielding;
                return Ok(());
            }
        }
        let wires = self
            .local
            .iter()
            .zip(inputs)
            .map(|(&player, &input)| (player, timeline.wire(input)));
        self.status = match link.advance(wires) {
            Ok((requests, confirmed)) => {
                let before = timeline.frame;
                timeline.apply(requests, confirmed, world, schedule)?;
                timeline.confirm(confirmed, notices)?;
                // At the prediction limit ggrs returns no error, and just leaves out the new frame.
                if timeline.frame > before {
                    Status::Running
                } else {
                    Status::Stalled
                }
            }
            Err(GgrsError::NotSynchronized) => Status::Connecting,
            Err(GgrsError::PredictionThreshold) => Status::Stalled,
            Err(GgrsError::SpectatorTooFarBehind) => return Err(Error::LeftBehind {}),
            Err(other) => return Err(Error::usage(other)),
        };
        Ok(())
    }

    /// Handles ggrs's events, and drops the peers whose time is up.
    fn attend(&mut self, world: &mut World, notices: &mut Vec<Notice<A>>) -> Result<(), Error> {
        let mut lost = Vec::new();
        for event in self.link.as_mut().map(Link::events).unwrap_or_default() {
            match event {
                GgrsEvent::Synchronizing { .. } => {}
                GgrsEvent::Synchronized { addr } => notices.push(Notice::Connected(addr)),
                GgrsEvent::NetworkInterrupted { addr, .. } => {
                    self.silent.push((addr.clone(), Instant::now()));
                    notices.push(Notice::Interrupted(addr));
                }
                GgrsEvent::NetworkResumed { addr } => {
                    self.silent.retain(|entry| entry.0 != addr);
                    notices.push(Notice::Resumed(addr));
                }
                GgrsEvent::Disconnected { addr } => lost.push(addr),
                GgrsEvent::WaitRecommendation { skip_frames } => {
                    self.slowed = skip_frames.saturating_mul(YIELD_EVERY - 1);
                    notices.push(Notice::Ahead { ticks: skip_frames });
                }
                GgrsEvent::DesyncDetected { frame, .. } => self.timeline.suspect(frame),
            }
        }
        // ggrs panics if a player goes when there is nothing to roll back. In a stall there always is.
        let waiting = matches!(self.status, Status::Stalled | Status::Connecting);
        let overdue =
            |(peer, since): &&(A, Instant)| since.elapsed() >= self.grace && (waiting || !self.sources.contains(peer));
        lost.extend(self.silent.iter().filter(overdue).map(|entry| entry.0.clone()));
        lost.into_iter()
            .try_for_each(|peer| self.drop_peer(peer, world, notices))
    }

    fn drop_peer(&mut self, peer: A, world: &mut World, notices: &mut Vec<Notice<A>>) -> Result<(), Error> {
        if self.dropped.contains(&peer) {
            return Ok(());
        }
        self.silent.retain(|entry| entry.0 != peer);
        self.dropped.push(peer.clone());
        // Two survivors may hold different amounts of the lost player's input, which ggrs cannot reconcile.
        let can_go_on = self.sources.len() == 1 && !self.local.is_empty() && self.status == Status::Stalled;
        if self.sources.contains(&peer) && !can_go_on {
            self.end(world)?;
        } else if let Some(link) = &mut self.link {
            link.disconnect(&peer);
        }
        notices.push(Notice::Disconnected(peer));
        Ok(())
    }

    /// Leaves the match: closes the socket, and takes the world back to the
    /// [confirmed tick](Self::confirmed_tick), where the replay ends. The peers see a timeout.
    ///
    /// # Errors
    /// Where [`World::restore`] fails.
    pub fn end(&mut self, world: &mut World) -> Result<(), Error> {
        (self.link, self.status) = (None, Status::Ended);
        // A failure may have cut a rollback short, and left no state to go back to.
        if self.failure.is_none() && self.timeline.frame > self.timeline.confirmed {
            self.timeline.rewind(self.timeline.confirmed, world)?;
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
        let (feed, confirmed) = crate::confirmed::listen(world);
        self.timeline.feeds.push(feed);
        confirmed
    }

    /// The confirmed ticks so far, if [`Settings::record`] is on. It can be taken at any time, also
    /// after a peer has dropped or the match has failed.
    pub fn replay(&self) -> Option<Replay> {
        self.timeline.replay()
    }

    /// What the last [`advance`](Self::advance) did.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The ticks before this one ran with every player's real input, and will not be taken back.
    pub fn confirmed_tick(&self) -> u64 {
        self.timeline.tick(self.timeline.confirmed)
    }

    /// The numbers of the players at this machine, ascending.
    pub fn local_players(&self) -> &[usize] {
        &self.local
    }

    /// The round trip to a remote player's machine, or from a spectator to its host. It is known
    /// after about a second.
    pub fn ping(&self, player: usize) -> Option<Duration> {
        self.link.as_ref()?.ping(player)
    }

    /// How much has been rolled back.
    pub fn stats(&self) -> Stats {
        self.timeline.stats
    }
}

impl<I: Input, A: Address> fmt::Debug for Session<I, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("Session");
        out.field("status", &self.status)
            .field("confirmed_tick", &self.confirmed_tick())
            .finish_non_exhaustive()
    }
}

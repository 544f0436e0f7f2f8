//! Several machines on one in-memory network, taking turns.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rankfile::{Schedule, World};
use rankfile_ggrs::{Address, Error, Notice, Seat, Session, Settings, Status};

use crate::game::{game, keys, straight};
use crate::network::{Network, Socket};

/// Settings under which no pause of the test's process drops a peer.
pub fn patient() -> Settings {
    Settings::new().timeout(Duration::MAX)
}

/// Repeats `done` until it holds. The limit only turns a hang into a failure.
pub fn until(mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < Duration::from_secs(300), "the match is stuck");
    }
}

pub struct Machine<A: Address = usize> {
    pub world: World,
    pub schedule: Schedule,
    pub session: Session<u8, A>,
    pub notices: Vec<Notice<A>>,
    pub error: Option<Error>,
}

impl<A: Address> Machine<A> {
    pub fn new(
        (mut world, schedule): (World, Schedule),
        start: impl FnOnce(&mut World) -> Result<Session<u8, A>, Error>,
    ) -> Self {
        let session = start(&mut world).unwrap();
        Self {
            world,
            schedule,
            session,
            notices: Vec::new(),
            error: None,
        }
    }

    pub fn step(&mut self, seed: u64) {
        let players = self.session.local_players().iter();
        let inputs: Vec<_> = players.map(|&player| keys(seed, player, self.world.tick())).collect();
        match self.session.advance(&mut self.world, &mut self.schedule, &inputs) {
            Ok(notices) => self.notices.extend(notices),
            Err(error) => self.error = Some(error),
        }
    }

    #[track_caller]
    pub fn assert_ends_like_a_straight_run(&mut self, seed: u64, players: usize) {
        let trouble = self
            .notices
            .iter()
            .find(|notice| matches!(notice, Notice::Desync { .. } | Notice::Failed(_)));
        assert!(
            trouble.is_none() && self.error.is_none(),
            "seed {seed}: {trouble:?} {:?}",
            self.error
        );
        self.session.end(&mut self.world).unwrap();
        let (mut expected, _) = straight(seed, players, self.session.confirmed_tick());
        assert_eq!(self.world.checksum(), expected.checksum(), "seed {seed}");
    }
}

pub struct Table {
    pub seed: u64,
    pub network: Arc<Mutex<Network>>,
    pub machines: Vec<Machine>,
    pub loss: f64,
}

impl Table {
    pub fn empty(seed: u64) -> Self {
        Self {
            seed,
            network: Network::new(seed),
            machines: Vec::new(),
            loss: 0.1,
        }
    }

    /// One machine per player.
    pub fn new(seed: u64, players: usize, settings: Settings) -> Self {
        Self::with(seed, players, settings, |_| game(players))
    }

    pub fn with(seed: u64, players: usize, settings: Settings, game: impl Fn(usize) -> (World, Schedule)) -> Self {
        let mut table = Self::empty(seed);
        for me in 0..players {
            let seat = |player| {
                if player == me {
                    Seat::Local
                } else {
                    Seat::Remote(player)
                }
            };
            table.join(game(me), (0..players).map(seat), settings.clone());
        }
        table
    }

    pub fn join(&mut self, game: (World, Schedule), seats: impl IntoIterator<Item = Seat<usize>>, settings: Settings) {
        let socket = Socket(self.machines.len(), self.network.clone());
        self.machines.push(Machine::new(game, |world| {
            Session::peer_to_peer(world, seats, socket, settings)
        }));
    }

    pub fn watch(&mut self, game: (World, Schedule), players: usize, settings: Settings) {
        let socket = Socket(self.machines.len(), self.network.clone());
        self.machines.push(Machine::new(game, |world| {
            Session::spectate(world, players, 0, socket, settings)
        }));
    }

    pub fn step(&mut self) {
        self.machines.iter_mut().for_each(|machine| machine.step(self.seed));
        let nobody = |status| self.machines.iter().all(|machine| machine.session.status() != status);
        let mut network = self.network.lock().unwrap();
        // Each loss in the handshake would cost 200 ms of real time.
        network.loss = if nobody(Status::Connecting) { self.loss } else { 0.0 };
        network.step(nobody(Status::Running));
    }

    pub fn play_until(&mut self, done: impl Fn(&[Machine]) -> bool) {
        until(|| {
            self.step();
            done(&self.machines)
        });
    }

    /// Plays until everyone has confirmed `tick`.
    pub fn play_to(&mut self, tick: u64) {
        self.play_until(|machines| {
            machines
                .iter()
                .for_each(|machine| assert!(machine.error.is_none(), "{:?}", machine.error));
            machines.iter().all(|machine| machine.session.confirmed_tick() >= tick)
        });
    }
}

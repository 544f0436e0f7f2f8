//! Machines that play the test's game on the simulated network.

use std::time::Duration;

use rankfile::Checksum;
use rankfile_net::room::Limits;
use rankfile_net::{Confirmed, Error, Notice, Refusal, Session, Settings, Status};

use crate::game::{Game, Input, Order, Seen, guess};
use crate::network::{Line, Shared, ms};

pub const TICK: Duration = ms(50);
const STEP: Duration = ms(10);

/// 20 ticks a second, so that a test has time for timeouts.
pub fn settings() -> Settings {
    Settings::new("test 1")
        .tick_rate(20)
        .check_every(5)
        .seats(4)
        .input_delay(1)
}

pub fn line(delay: u64) -> Line {
    Line {
        delay: ms(delay),
        ..Line::default()
    }
}

pub struct Machine {
    pub game: Game,
    pub session: Session<Input, Order>,
    pub line: usize,
    pub input: Input,
    pub frame: Duration,
    /// It does nothing until then.
    pub next_frame: Duration,
    pub seen: Confirmed<Seen>,
    pub notices: Vec<Notice>,
    pub error: Option<Error>,
    pub orders_given: usize,
    /// The frames in which it was not running, after the first in which it was.
    pub halts: usize,
    has_run: bool,
}

impl Machine {
    pub fn order(&mut self, text: String) {
        let order = Order {
            author: self.line,
            number: self.orders_given,
            text,
        };
        self.session.order(&order).unwrap();
        self.orders_given += 1;
    }

    pub fn count(&self, is_wanted: fn(&Notice) -> bool) -> usize {
        self.notices.iter().filter(|notice| is_wanted(notice)).count()
    }

    pub fn loads(&self) -> usize {
        self.count(|notice| matches!(notice, Notice::Loaded { .. }))
    }

    pub fn desyncs(&self) -> usize {
        self.count(|notice| matches!(notice, Notice::Desync { .. }))
    }

    #[track_caller]
    pub fn refusal(&self) -> (Refusal, &str) {
        match &self.error {
            Some(Error::Refused { reason, detail, .. }) => (*reason, detail),
            other => panic!("it was not refused: {other:?}"),
        }
    }

    fn advance(&mut self) {
        match self
            .session
            .advance(&mut self.game.world, &mut self.game.schedule, &self.input)
        {
            Ok(notices) => self.notices.extend(notices),
            Err(error) => self.error = Some(error),
        }
        if self.session.has_used_input() {
            self.input = guess(&self.input);
        }
        let is_running = self.session.status() == Status::Running;
        self.halts += usize::from(self.has_run && !is_running);
        self.has_run |= is_running;
    }
}

pub struct Table {
    pub network: Shared,
    pub machines: Vec<Machine>,
    pub tells: bool,
}

impl Table {
    pub fn new(seed: u64, limits: Limits) -> Self {
        Self {
            network: Shared::new(seed, limits),
            machines: Vec::new(),
            tells: true,
        }
    }

    /// With players who are under way. The first is the longest connected.
    pub fn with_players(count: usize) -> Self {
        let mut table = Self::new(0, Limits::default());
        for _ in 0..count {
            table.seat(settings());
        }
        table
    }

    /// Adds a machine, and waits until it is under way.
    pub fn seat(&mut self, settings: Settings) -> usize {
        let index = self.join(settings, line(20));
        self.run_until(|table| table.machines[index].has_run);
        self.run(ms(500));
        index
    }

    pub fn join(&mut self, settings: Settings, line: Line) -> usize {
        self.join_with(Game::new(self.tells), settings, line)
    }

    pub fn join_with(&mut self, mut game: Game, settings: Settings, line: Line) -> usize {
        let (socket, network) = (self.network.add_line(line), self.network.clone());
        let (line, settings) = (socket.line, settings.clock(move || network.lock().now));
        let mut session = Session::join_over(&mut game.world, socket, settings)
            .unwrap()
            .with_guess(guess);
        self.machines.push(Machine {
            seen: session.listen(&mut game.world),
            game,
            session,
            line,
            input: Vec::new(),
            frame: TICK,
            next_frame: self.now(),
            notices: Vec::new(),
            error: None,
            orders_given: 0,
            halts: 0,
            has_run: false,
        });
        self.machines.len() - 1
    }

    pub fn now(&self) -> Duration {
        self.network.lock().now
    }

    pub fn step(&mut self) {
        self.network.lock().pass(STEP);
        let now = self.now();
        for machine in &mut self.machines {
            if now >= machine.next_frame {
                machine.next_frame = now + machine.frame;
                machine.advance();
            }
        }
    }

    pub fn run(&mut self, time: Duration) {
        let end = self.now() + time;
        while self.now() < end {
            self.step();
        }
    }

    #[track_caller]
    pub fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let end = self.now() + Duration::from_secs(100);
        while !is_done(self) {
            let states = || self.machines.iter().map(|machine| (&machine.session, &machine.error));
            assert!(
                self.now() < end,
                "it never happened: {:#?}",
                states().collect::<Vec<_>>()
            );
            self.step();
        }
    }

    pub fn freeze(&mut self, index: usize, time: Duration) {
        self.machines[index].next_frame = self.now() + time;
    }

    /// Cuts a machine off, and keeps it from connecting for a while.
    pub fn unplug(&mut self, index: usize, time: Duration) {
        let (mut network, line) = (self.network.lock(), self.machines[index].line);
        network.cut(line);
        network.lines[line].down_until = network.now + time;
    }

    pub fn leave(&mut self, index: usize) {
        let machine = &mut self.machines[index];
        machine.session.leave(&mut machine.game.world).unwrap();
    }

    /// Runs these machines until all are settled and then to one tick, where they must have one checksum.
    #[track_caller]
    pub fn agree(&mut self, which: &[usize]) -> (u64, Checksum) {
        let all = |table: &Self, holds: &dyn Fn(&Session<Input, Order>) -> bool| {
            which.iter().all(|&index| holds(&table.machines[index].session))
        };
        self.run_until(|table| {
            all(table, &|session| {
                session.status() == Status::Running && session.pending_orders() == 0
            })
        });
        let tick = 10
            + which
                .iter()
                .map(|&index| self.machines[index].game.world.tick())
                .max()
                .unwrap();
        for &index in which {
            self.machines[index].session.keep_checksum(tick);
        }
        self.run_until(|table| all(table, &|session| session.confirmed_tick() >= tick));
        let checksum = self.machines[which[0]].session.checksum(tick).unwrap();
        for &index in which {
            assert_eq!(
                self.machines[index].session.checksum(tick),
                Some(checksum),
                "machine {index}"
            );
        }
        (tick, checksum)
    }
}

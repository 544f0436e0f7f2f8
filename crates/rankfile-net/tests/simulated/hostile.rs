//! A client that breaks the rules costs only itself.

use bytes::Bytes;
use rankfile::Rng;
use rankfile_net::wire::{self, Game, Hello, Reply, Request};
use rankfile_net::{Refusal, Transport};

use crate::network::{Socket, ms};
use crate::table::{Table, line, settings};

/// A client that says what it likes.
struct Raw(Socket);

impl Raw {
    fn connect(table: &Table) -> Self {
        let mut socket = table.network.add_line(line(0));
        socket.connect();
        Self(socket)
    }

    fn greet(table: &mut Table, is_spectator: bool) -> Self {
        let mut raw = Self::connect(table);
        raw.send(&hello(|hello| hello.is_spectator = is_spectator));
        raw
    }

    /// Claims to have loaded the save. Returns its tick too.
    fn in_step(table: &mut Table, is_spectator: bool) -> (Self, u64) {
        let mut raw = Self::greet(table, is_spectator);
        table.run(ms(700));
        let (transfer, tick) = raw.save_offered().unwrap();
        raw.send(&Request::ChunkReceived { transfer });
        raw.send(&Request::Loaded { transfer });
        (raw, tick)
    }

    fn save_offered(&mut self) -> Option<(u64, u64)> {
        self.replies().into_iter().find_map(|reply| match reply {
            Reply::SaveBegins { transfer, tick, .. } => Some((transfer, tick)),
            _ => None,
        })
    }

    fn send(&mut self, request: &Request) {
        self.0.send(wire::encode(request).into());
    }

    fn replies(&mut self) -> Vec<Reply> {
        let messages = std::iter::from_fn(|| self.0.receive().ok()?);
        messages.map(|message| wire::decode(&message).unwrap()).collect()
    }

    fn refusal(&mut self) -> Option<(Refusal, String)> {
        match self.replies().pop()? {
            Reply::Refused { reason, detail } => Some((reason, detail)),
            _ => None,
        }
    }

    #[track_caller]
    fn expect_drop_for(mut self, words: &str, table: &mut Table) {
        table.run(ms(100));
        let refusal = self.refusal();
        let is_right = matches!(&refusal, Some((Refusal::Misbehaved, detail)) if detail.contains(words));
        assert!(is_right, "{refusal:?} for {words:?}");
    }
}

fn hello(change: impl FnOnce(&mut Hello)) -> Request {
    let mut hello = Hello {
        version: wire::VERSION,
        game: Game {
            build: "test 1".into(),
            content: None,
            seats: 32,
            tick_rate: 20,
            check_every: 5,
        },
        secret: String::new(),
        name: String::new(),
        is_spectator: false,
        token: None,
        former_seat: Some(usize::MAX),
        tick: 0,
        match_id: None,
        may_open: true,
    };
    change(&mut hello);
    Request::Hello(hello.into())
}

fn two_players() -> Table {
    let mut table = Table::with_players(0);
    table.tells = false;
    table.seat(settings().seats(32));
    table.seat(settings().seats(32));
    table
}

#[track_caller]
fn are_unharmed(mut table: Table) {
    table.agree(&[0, 1]);
    for machine in &table.machines[..2] {
        assert_eq!((machine.halts, machine.desyncs()), (0, 0));
    }
}

fn input(tick: u64, len: usize) -> Request {
    let bytes = vec![0xff; len].into();
    Request::Input { tick, bytes }
}

fn order(sequence: u64, len: usize) -> Request {
    let bytes = vec![0x81; len].into();
    Request::Order { sequence, bytes }
}

const PING: Request = Request::Ping {
    sent_at: 0,
    round_trip_ms: 0,
};

#[test]
fn a_bad_first_message_is_refused() {
    let mut table = two_players();
    for request in [
        PING,
        hello(|hello| hello.name = "a\u{1b}[2J".into()),
        hello(|hello| hello.name = "a".repeat(65)),
        hello(|hello| hello.game.seats = usize::MAX),
        hello(|hello| hello.game.tick_rate = 0),
        hello(|hello| hello.game.check_every = 0),
        hello(|hello| hello.tick = u64::MAX),
    ] {
        let mut raw = Raw::connect(&table);
        raw.send(&request);
        raw.expect_drop_for("no valid hello", &mut table);
    }
    let mut mute = Raw::connect(&table);
    table.run(ms(5200));
    assert_eq!(mute.refusal().unwrap().0, Refusal::TooSlow);
    are_unharmed(table);
}

#[test]
fn a_newcomer_cannot_speak_before_it_has_the_state() {
    let mut table = two_players();
    let (transfer, bytes) = (99, Bytes::new());
    for request in [
        hello(|_| {}),
        input(1, 1),
        order(0, 1),
        Request::Checksum { tick: 5, checksum: 0 },
        Request::Chunk {
            transfer,
            total: 1,
            bytes,
        },
        Request::CannotSave { transfer, reason: None },
        Request::ChunkReceived { transfer },
        Request::Loaded { transfer },
    ] {
        let mut raw = Raw::greet(&mut table, false);
        raw.send(&request);
        raw.expect_drop_for("out of turn", &mut table);
    }
    are_unharmed(table);
}

#[test]
fn a_player_that_breaks_a_limit_is_dropped() {
    let mut table = two_players();
    let checksum = |tick| Request::Checksum { tick, checksum: 0 };
    let full = |sequence| order(sequence, 1 << 16);
    let cases = [
        (vec![input(1, 1025)], "an input had 1025 bytes"),
        (vec![input(1, 1), input(1, 1)], "an input came out of turn"),
        (vec![input(u64::MAX, 1)], "an input came out of turn"),
        (vec![order(0, 1)], "an order came out of turn"),
        (vec![input(1, 1), order(1, 1)], "an order came out of turn"),
        (vec![input(1, 1), order(0, (1 << 16) + 1)], "an order had 65537 bytes"),
        (vec![input(1, 1), full(0), full(1), full(2)], "too many orders"),
        (vec![order(0, 70_000)], "too large"),
        (vec![checksum(0)], "a checksum came out of turn"),
        (vec![checksum(1_000_000)], "a checksum came out of turn"),
        (vec![PING; 6300], "too often"),
    ];
    for (requests, words) in cases {
        let (mut raw, _) = Raw::in_step(&mut table, false);
        for request in &requests {
            raw.send(request);
        }
        raw.expect_drop_for(words, &mut table);
    }
    for bytes in [vec![], vec![200; 9], [&wire::encode(&PING)[..], &[0]].concat()] {
        let (mut raw, _) = Raw::in_step(&mut table, false);
        raw.0.send(bytes);
        raw.expect_drop_for("malformed", &mut table);
    }
    let (mut spectator, _) = Raw::in_step(&mut table, true);
    spectator.send(&input(1, 1));
    spectator.expect_drop_for("an input or order came out of turn", &mut table);
    are_unharmed(table);
}

#[test]
fn inputs_and_orders_that_do_not_decode_count_for_nothing() {
    let mut table = two_players();
    let (mut raw, _) = Raw::in_step(&mut table, false);
    let tick = table.machines[0].game.world.tick();
    for ahead in 0..10 {
        raw.send(&input(tick + ahead, 1000));
    }
    // Lists within lists, 60,000 deep.
    raw.send(&order(0, 60_000));
    table.run(ms(1000));
    assert_eq!(raw.refusal(), None);
    assert_eq!(table.machines[0].game.log().changes.len(), 3);
    assert_eq!(table.machines[0].game.log().orders, []);
    are_unharmed(table);
}

#[test]
fn a_false_checksum_or_rejection_moves_nobody_else() {
    let mut table = two_players();
    let (mut raw, tick) = Raw::in_step(&mut table, false);
    raw.send(&Request::Checksum {
        tick: tick + 5,
        checksum: 0,
    });
    for _ in 0..2 {
        table.run(ms(1000));
        let (transfer, _) = raw.save_offered().unwrap();
        let reason = "no\nreason".into();
        raw.send(&Request::Rejected { transfer, reason });
    }
    table.run(ms(200));
    assert!(matches!(raw.refusal(), Some((Refusal::NoSave, detail)) if detail.ends_with(r#""no\nreason""#)));
    let newcomer = table.seat(settings().seats(32));
    table.agree(&[0, newcomer]);
    are_unharmed(table);
}

#[test]
fn checksums_that_are_not_owed_count_towards_the_rate() {
    let mut table = two_players();
    let (mut raw, tick) = Raw::in_step(&mut table, false);
    let (tick, checksum) = (tick + 5, 0);
    for _ in 0..6300 {
        raw.send(&Request::Checksum { tick, checksum });
    }
    raw.expect_drop_for("too often", &mut table);
    are_unharmed(table);
}

#[test]
fn a_player_who_reports_no_checksum_does_not_keep_newcomers_out() {
    let mut table = Table::with_players(0);
    table.seat(settings().seats(32));
    let (mut raw, _) = Raw::in_step(&mut table, false);
    for _ in 0..12 {
        raw.send(&PING);
        table.run(ms(1000));
    }
    let start = table.now();
    let newcomer = table.seat(settings().seats(32));
    assert!(table.now() - start < ms(1000));
    table.agree(&[0, newcomer]);
}

#[test]
fn spectators_have_a_limit() {
    let mut table = two_players();
    let mut spectators: Vec<_> = (0..33).map(|_| Raw::greet(&mut table, true)).collect();
    table.run(ms(100));
    let refusals: Vec<_> = spectators.iter_mut().filter_map(Raw::refusal).collect();
    assert!(matches!(refusals[..], [(Refusal::Full, _)]));
    are_unharmed(table);
}

#[test]
fn random_messages_harm_nobody_else() {
    let (mut table, rng) = (two_players(), &mut Rng::new(5));
    for _ in 0..12 {
        let (mut raw, tick) = Raw::in_step(&mut table, rng.chance(0.3));
        for _ in 0..rng.below(5) {
            let mut bytes = vec![rng.below(10) as u8, (tick + rng.below(20)) as u8];
            bytes.extend((0..rng.below(3)).map(|_| rng.below(3) as u8));
            raw.0.send(bytes);
        }
        raw.send(&Request::Leave);
    }
    are_unharmed(table);
}

//! The door, saves on their way, and coming back.

use std::time::Duration;

use rankfile_net::Change::{Dropped, Joined, Left, Returned};
use rankfile_net::room::Limits;
use rankfile_net::wire::Request;
use rankfile_net::{Error, Notice, Presence, Refusal, Session, Status};

use crate::game::{Ballast, Game};
use crate::network::{Line, ms};
use crate::table::{Table, line, settings};

const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// Two players, whose state takes `bytes` more than a newcomer's.
fn heavy_table(bytes: usize, limits: Limits) -> Table {
    let mut table = Table::new(0, limits);
    let mut game = Game::new(true);
    game.world.insert_resource(Ballast("x".repeat(bytes)));
    table.join_with(game, settings(), line(20));
    table.run(ms(500));
    table
}

fn chunks_sent(table: &Table, index: usize) -> usize {
    table.network.lock().lines[index].chunks_sent
}

fn tamper(table: &Table, index: usize, change: impl FnMut(&mut Request) + Send + 'static) {
    table.network.lock().lines[index].tamper = Some(Box::new(change));
}

#[test]
fn the_door_says_why_it_refuses() {
    let mut table = Table::with_players(0);
    let right = || settings().seats(1).secret("sesame");
    table.seat(right());
    let other_build = rankfile_net::Settings::new("test 2").secret("sesame");
    let cases = [
        (right().secret("sesamf"), Refusal::Secret, "secret is wrong"),
        (other_build.clone().secret(""), Refusal::Secret, "secret is wrong"),
        (
            other_build,
            Refusal::Build,
            r#"build "test 1" and this client "test 2""#,
        ),
        (right().seats(2), Refusal::Settings, "`seats` at 1 and this client at 2"),
        (right().tick_rate(30), Refusal::Settings, "`tick_rate`"),
        (right().check_every(1), Refusal::Settings, "`check_every`"),
        (right().token("f00".parse().unwrap()), Refusal::Token, "token"),
        (right(), Refusal::Full, "all 1 seats"),
    ];
    for (settings, reason, words) in cases {
        let index = table.join(settings, line(10));
        table.run(ms(200));
        let refusal = table.machines[index].refusal();
        assert!(refusal.0 == reason && refusal.1.contains(words), "{refusal:?}");
    }
    for reason in [Refusal::Protocol, Refusal::Content] {
        let index = table.join(right().spectate(true), line(10));
        tamper(&table, index, move |request| match request {
            Request::Hello(hello) if reason == Refusal::Protocol => hello.version += 1,
            Request::Hello(hello) => hello.game.content = Some(1),
            _ => {}
        });
        table.run(ms(200));
        assert_eq!(table.machines[index].refusal().0, reason);
    }
    assert_eq!(table.machines[0].halts, 0);
    assert_eq!(table.machines[0].game.log().changes, [(0, Joined)]);
}

#[test]
fn settings_out_of_range_are_refused_at_once() {
    let network = Table::with_players(0).network;
    for (settings, words) in [
        (settings().seats(33), "`seats` is 33: it must be from 1 to 32"),
        (settings().tick_rate(0), "`tick_rate` is 0"),
        (settings().check_every(0), "`check_every` is 0"),
        (settings().name("two\nlines"), r#""two\nlines""#),
    ] {
        let socket = network.add_line(line(0));
        let error = Session::<u8>::join_over(&mut rankfile::World::new(), socket, settings).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn the_roster_tells_who_is_there() {
    let mut table = Table::with_players(0);
    table.seat(settings().name("<b>watcher</b>").spectate(true));
    table.seat(settings().name("Ada"));
    table.seat(settings().name("Bo"));
    table.unplug(2, seconds(20));
    table.run(seconds(3));
    let roster = table.machines[1].session.roster();
    let listed: Vec<_> = roster
        .iter()
        .map(|member| (&*member.name, member.seat, member.presence))
        .collect();
    let expected = [
        ("Ada", Some(0), Presence::Present),
        ("Bo", Some(1), Presence::Away),
        ("<b>watcher</b>", None, Presence::Present),
    ];
    assert_eq!(listed, expected);
    assert_eq!(
        (roster[0].ping, table.machines[1].session.ping()),
        (Some(ms(50)), Some(ms(50)))
    );
    assert_eq!(table.machines[2].session.status(), Status::Reconnecting);
}

#[test]
fn a_save_of_20_mb_arrives_while_the_donor_plays_on() {
    let mut table = heavy_table(20_000_000, Limits::default());
    table.network.lock().lines[0].bytes_per_second = 4_000_000;
    let newcomer = table.join(settings(), line(20));
    table.run(seconds(3));
    let status = table.machines[newcomer].session.status();
    assert!(
        matches!(
            status,
            Status::Loading {
                received: 1..,
                total: 20_000_000..,
                ..
            }
        ),
        "{status}"
    );
    table.agree(&[0, newcomer]);
    assert!(table.now() < seconds(10), "it took {:?}", table.now());
    assert_eq!(
        table.machines[newcomer]
            .game
            .world
            .resource::<Ballast>()
            .unwrap()
            .0
            .len(),
        20_000_000
    );
    let seen = table.machines[0].seen.take();
    let late = seen.iter().filter(|(_, seen)| seen.missing.contains(&0)).count();
    assert!(late <= 3 && table.machines[0].halts == 0, "{late} inputs were late");
}

#[test]
fn a_donor_that_goes_in_mid_transfer_is_replaced() {
    let ways: [fn(&mut Table); 3] = [
        |table| table.leave(0),
        |table| table.unplug(0, seconds(20)),
        |table| table.freeze(0, seconds(60)),
    ];
    for go in ways {
        let mut table = heavy_table(300_000, Limits::default());
        table.seat(settings());
        table.run(seconds(4));
        let before = chunks_sent(&table, 0);
        let newcomer = table.join(settings(), line(20));
        table.run_until(|table| {
            matches!(
                table.machines[newcomer].session.status(),
                Status::Loading { received: 1.., .. }
            )
        });
        assert!((1..19).contains(&(chunks_sent(&table, 0) - before)));
        go(&mut table);
        table.agree(&[1, newcomer]);
        assert_eq!((chunks_sent(&table, 1), table.machines[1].halts), (19, 0));
    }
}

#[test]
fn a_wrong_save_is_rejected_and_the_next_donor_asked() {
    // One is damaged, one is of another tick, and one is sound but not the room's.
    for kind in 0..3 {
        let mut table = Table::with_players(2);
        table.run(seconds(4));
        let (mut other, tick) = (Game::new(true), table.machines[0].session.confirmed_tick());
        let save_at = move |other: &mut Game, tick| {
            while other.world.tick() < tick {
                rankfile::Schedule::new().run(&mut other.world).unwrap();
            }
            other.world.save().unwrap().into_bytes()
        };
        let wrong = match kind {
            0 => vec![1; 100],
            1 => save_at(&mut other, 1),
            _ => save_at(&mut other, tick / 5 * 5),
        };
        tamper(&table, 0, move |request| {
            if let Request::Chunk { total, bytes, .. } = request {
                (*total, *bytes) = (wrong.len() as u64, wrong.clone().into());
            }
        });
        let before = chunks_sent(&table, 0);
        let newcomer = table.seat(settings());
        table.agree(&[0, 1, newcomer]);
        assert_eq!((chunks_sent(&table, 0) - before, chunks_sent(&table, 1)), (1, 1));
        assert_eq!(
            (table.machines[newcomer].loads(), table.machines[newcomer].desyncs()),
            (1, 0)
        );

        // With no other donor, the newcomer is told, and its world is as it was.
        table.leave(1);
        table.leave(newcomer);
        table.run(seconds(4));
        let last = table.join(settings(), line(20));
        let untouched = table.machines[last].game.world.checksum();
        table.run(seconds(2));
        assert_eq!(table.machines[last].refusal().0, Refusal::NoSave);
        assert_eq!(table.machines[last].game.world.checksum(), untouched);
    }
}

#[test]
fn a_save_past_the_limit_is_refused_with_its_size() {
    let mut limits = Limits::default();
    limits.save_bytes = 50_000;
    let mut table = heavy_table(100_000, limits);
    let newcomer = table.join(settings(), line(20));
    table.run(seconds(1));
    let (reason, detail) = table.machines[newcomer].refusal();
    assert!(
        reason == Refusal::NoSave && detail.contains("limit is 50000"),
        "{detail}"
    );
    table.agree(&[0]);
}

#[test]
fn newcomers_share_one_upload_and_a_slow_one_holds_up_nobody() {
    let mut table = heavy_table(300_000, Limits::default());
    let slow = Line {
        bytes_per_second: 40_000,
        ..line(20)
    };
    let slow = table.join(settings(), slow);
    let quick = table.seat(settings());
    assert!(matches!(table.machines[slow].session.status(), Status::Loading { .. }));
    table.agree(&[0, slow, quick]);
    assert_eq!(chunks_sent(&table, 0), 19);
}

#[test]
fn a_client_catches_up_after_a_pause_of_any_length() {
    for (pause, loads, changes) in [
        (3, 1, &[][..]),
        (30, 1, &[(1, Dropped), (1, Returned)]),
        (70, 2, &[(1, Dropped), (1, Left), (1, Joined)]),
    ] {
        let mut table = Table::with_players(2);
        table.machines[1].order(String::new());
        table.freeze(1, seconds(pause));
        table.run(seconds(pause + 2));
        assert!(table.machines[1].session.confirmed_tick() + 2 >= table.machines[0].session.confirmed_tick());
        table.agree(&[0, 1]);
        assert_eq!(table.machines[1].loads(), loads, "after {pause} s");
        assert_eq!(&table.machines[0].game.log().changes[2..], changes);
        assert_eq!(table.machines[0].game.log().orders, [(1, 1, 0)]);
        assert_eq!(table.machines[0].halts, 0);
    }
}

#[test]
fn a_new_process_takes_the_seat_with_its_token() {
    let mut table = Table::with_players(3);
    table.machines[1].order(String::new());
    table.run(ms(500));
    let token = table.machines[1].session.token().unwrap().to_string();
    let heir = table.seat(settings().token(token.parse().unwrap()));
    table.machines[heir].order(String::new());
    table.agree(&[0, 2, heir]);
    assert_eq!(table.machines[1].refusal().0, Refusal::Replaced);
    assert_eq!(table.machines[0].game.log().changes[3..], [(1, Dropped), (1, Returned)]);
    assert_eq!(table.machines[0].game.log().orders, [(1, 1, 0), (1, heir, 0)]);
}

#[test]
fn a_seat_is_kept_for_a_while_and_then_goes_to_another() {
    let mut limits = Limits::default();
    limits.seat_kept = seconds(2);
    let mut table = Table::new(0, limits);
    let (stays, goes) = (table.seat(settings().seats(2)), table.seat(settings().seats(2)));
    table.unplug(goes, seconds(6));
    let early = table.join(settings().seats(2), line(20));
    table.run(seconds(3));
    assert_eq!(table.machines[early].refusal().0, Refusal::Full);
    let late = table.seat(settings().seats(2));
    table.leave(stays);
    table.agree(&[goes, late]);
    assert_eq!(
        (table.machines[goes].session.seat(), table.machines[late].session.seat()),
        (Some(0), Some(1))
    );
    assert_eq!(
        table.machines[goes].count(|notice| matches!(notice, Notice::SeatLost { orders: 0, .. })),
        1
    );
}

#[test]
fn a_room_whose_last_player_leaves_is_opened_anew() {
    let mut table = Table::with_players(2);
    table.leave(0);
    table.agree(&[1]);
    table.leave(1);
    table.run(ms(200));
    assert!(table.network.lock().room.is_empty());
    let next = table.seat(rankfile_net::Settings::new("another game").tick_rate(20));
    assert_eq!(table.machines[next].game.log().changes, [(0, Joined)]);
    assert_eq!(table.machines[next].loads(), 0);
}

#[test]
fn a_newcomer_whose_only_donor_leaves_opens_the_room_itself() {
    let mut table = heavy_table(300_000, Limits::default());
    let newcomer = table.join(settings(), line(20));
    table.run_until(|table| chunks_sent(table, 0) > 0);
    table.leave(0);
    table.agree(&[newcomer]);
    assert!(table.machines[newcomer].game.world.resource::<Ballast>().is_err());
}

#[test]
fn the_clock_stops_while_the_last_player_is_cut_off() {
    let mut table = Table::with_players(1);
    let tick = table.machines[0].session.confirmed_tick();
    table.unplug(0, seconds(20));
    table.run(seconds(20));
    assert!(table.agree(&[0]).0 < tick + 20);
    assert_eq!(table.machines[0].game.log().changes.last(), Some(&(0, Returned)));

    // It does not keep a newcomer waiting for long, and then joins that one's match.
    table.unplug(0, seconds(20));
    let (start, newcomer) = (table.now(), table.seat(settings()));
    assert!((seconds(5)..seconds(7)).contains(&(table.now() - start)));
    table.agree(&[0, newcomer]);

    table.freeze(0, seconds(100));
    table.freeze(newcomer, seconds(100));
    table.run(seconds(66));
    assert!(table.network.lock().room.is_empty());
}

#[test]
fn a_match_outlives_a_restart_of_the_relay() {
    let mut table = Table::with_players(3);
    table.machines[2].order(String::new());
    table.run(ms(500));
    table.network.lock().restart_relay();
    table.run(seconds(2));
    table.agree(&[0, 1, 2]);
    for (seat, machine) in table.machines.iter().enumerate() {
        assert_eq!(machine.session.seat(), Some(seat));
        let changes = machine.game.log().changes.iter().filter(|(of, _)| *of == seat);
        assert_eq!(
            changes.map(|(_, change)| *change).collect::<Vec<_>>(),
            [Joined, Left, Joined]
        );
        assert_eq!(machine.game.log().orders, [(2, 2, 0)]);
    }
}

#[test]
fn a_session_gives_up_on_a_relay_that_cannot_be_reached() {
    let mut table = Table::with_players(0);
    table.join(settings().give_up_after(seconds(10)), line(0));
    table.unplug(0, seconds(100));
    table.run(seconds(10));
    assert_eq!(table.machines[0].session.status(), Status::Connecting);
    table.run(seconds(3));
    assert!(matches!(&table.machines[0].error, Some(Error::Unreachable { cause, .. }) if cause == "the line is down"));
}

//! The door, saves on their way, and coming back.

use std::sync::atomic::Ordering;
use std::time::Duration;

use rankfile_net::Change::{Dropped, Joined, Left, Returned};
use rankfile_net::room::Limits;
use rankfile_net::wire::Request;
use rankfile_net::{Error, Notice, Presence, Refusal, Session, Status, Token};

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
        (right().token("f0".repeat(16).parse().unwrap()), Refusal::Token, "token"),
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
fn a_token_is_32_hex_digits() {
    let text = "000123456789abcdef0123456789abcd";
    assert_eq!(text.parse::<Token>().unwrap().to_string(), text);
    let short = &text[1..];
    for wrong in [
        "",
        "1",
        short,
        &format!("0{text}"),
        &format!("+{short}"),
        &format!("{short}g"),
        &format!("{text} "),
    ] {
        let error = wrong.parse::<Token>().unwrap_err();
        assert!(error.to_string().contains("32 hex digits"), "{wrong}");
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
fn a_newcomer_whose_line_is_too_slow_for_the_save_is_told_after_two_minutes() {
    let mut table = heavy_table(600_000, Limits::default());
    let slow = Line {
        bytes_per_second: 7000,
        ..line(20)
    };
    let slow = table.join(settings(), slow);
    table.run(seconds(119));
    assert!(table.machines[slow].error.is_none());
    table.run(seconds(3));
    let error = &table.machines[slow].error;
    assert!(
        matches!(error, Some(Error::NotLoaded { cause, .. }) if cause.contains("a save of 60")),
        "{error:?}"
    );
    assert_eq!(table.machines[0].halts, 0);
}

#[test]
fn the_checksums_of_a_client_that_catches_up_are_not_too_many() {
    let settings = || settings().tick_rate(240).check_every(1);
    let mut table = Table::with_players(0);
    table.tells = false;
    let (stays, pauses) = (table.seat(settings()), table.seat(settings()));
    table.machines[pauses].frame = ms(10);
    table.freeze(pauses, seconds(40));
    table.run(seconds(42));
    assert!(
        table.machines[pauses].error.is_none(),
        "{:?}",
        table.machines[pauses].error
    );
    table.agree(&[stays, pauses]);
    assert_eq!(table.machines[pauses].loads(), 1);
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
fn a_paused_match_outlasts_spectators_and_the_first_seconds_of_a_newcomer() {
    for (spectates, arrives_after) in [(true, 1), (false, 17)] {
        let mut table = Table::with_players(1);
        table.machines[0].order(String::new());
        table.run(ms(500));
        table.freeze(0, seconds(20));
        table.run(seconds(arrives_after));
        let newcomer = table.seat(settings().spectate(spectates));
        table.agree(&[0, newcomer]);
        assert_eq!(table.machines[newcomer].game.log().orders, [(0, 0, 0)]);
        assert_eq!(table.machines[0].loads(), 0);
    }
}

#[test]
fn times_may_be_endless() {
    let mut limits = Limits::default();
    (limits.timeout, limits.seat_kept) = (Duration::MAX, Duration::MAX);
    let settings = || settings().timeout(Duration::MAX).give_up_after(Duration::MAX);
    let mut table = Table::new(0, limits);
    table.seat(settings());
    table.unplug(0, seconds(3));
    let wrong = table.seat(settings());
    table.machines[wrong].game.glitch_at.store(72, Ordering::Relaxed);
    table.run_until(|table| table.machines.iter().any(|machine| machine.desyncs() > 0));
    table.agree(&[0, wrong]);
}

#[test]
fn after_a_restart_those_without_the_state_leave_the_room_to_a_player() {
    // One has never been let in, one is loading, and one differs. The player is the last to get through.
    for (kind, spectates) in [(0, false), (0, true), (1, false), (1, true), (2, false)] {
        let mut table = heavy_table(100_000, Limits::default());
        table.machines[0].order(String::new());
        let other = table.join(settings().spectate(spectates), line(20));
        let is_loading = |table: &Table| matches!(table.machines[other].session.status(), Status::Loading { .. });
        match kind {
            0 => table.unplug(other, ms(500)),
            1 => table.run_until(is_loading),
            _ => {
                table.agree(&[0, other]);
                let tick = table.machines[other].game.world.tick() + 5;
                table.machines[other].game.glitch_at.store(tick, Ordering::Relaxed);
                table.run_until(is_loading);
            }
        }
        table.network.lock().restart_relay();
        table.unplug(0, seconds(10));
        table.unplug(other, seconds(8));
        table.agree(&[0, other]);
        assert_eq!(table.machines[0].loads(), 0, "the player's state was replaced");
        assert!(table.machines[other].game.world.resource::<Ballast>().is_ok());
    }
}

#[test]
fn after_a_restart_a_player_opens_the_room_at_the_first_attempt() {
    let mut table = heavy_table(10, Limits::default());
    let token = table.machines[0].session.token();
    table.network.lock().lines[0].delay = ms(200);
    table.network.lock().restart_relay();
    // Its first hello has arrived by then, and a second could not have.
    table.run(ms(400));
    let newcomer = table.join(settings(), line(20));
    table.agree(&[0, newcomer]);
    assert_eq!(table.machines[0].loads(), 0);
    assert_ne!(table.machines[0].session.token(), token);
    assert_eq!(
        table.machines[0].count(|notice| matches!(notice, Notice::SeatLost { .. })),
        1
    );
}

#[test]
fn a_client_that_has_given_way_opens_the_room_if_nobody_else_does() {
    let mut table = Table::with_players(0);
    let alone = table.join(settings().give_up_after(seconds(2)), line(20));
    table.unplug(alone, seconds(1));
    table.run(seconds(6));
    assert_eq!(table.machines[alone].session.status(), Status::Connecting);
    table.run(seconds(2));
    assert_eq!(table.machines[alone].game.log().changes, [(0, Joined)]);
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

#[test]
fn other_types_than_the_systems_read_are_named_as_such() {
    let mut world = rankfile::World::new();
    world.register_resource::<rankfile_net::Turn<u8>>().unwrap();
    let joined = rankfile_net::Session::<i8>::join_over(&mut world, Unplugged, settings());
    let error = joined.unwrap_err().to_string();
    assert!(
        error.contains("the session's order type is `()`") && error.contains("Turn<u8>"),
        "{error}"
    );
}

struct Unplugged;

impl rankfile_net::Transport for Unplugged {
    fn connect(&mut self) {}

    fn send(&mut self, _: Vec<u8>) {}

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        Ok(None)
    }

    fn close(&mut self) {}
}

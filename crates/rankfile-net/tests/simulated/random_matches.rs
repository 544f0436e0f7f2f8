//! Matches of 2 to 16 clients in which everything goes wrong at random.

use std::sync::atomic::Ordering;
use std::time::Duration;

use rankfile::Rng;
use rankfile_net::room::Limits;
use rankfile_net::{Change, Notice, Settings, Status};

use crate::game::Game;
use crate::network::{Line, ms};
use crate::table::{Table, line};

/// It watches in lockstep on a sound line, so its replay owes nothing to guesses, rollbacks or loads.
const WITNESS: usize = 0;
/// It is never cut off, so a machine that miscounts is never the majority or the longest connected.
const STEADY: usize = 1;
const TIMEOUT: Duration = ms(1500);
const ROUNDS: u64 = 20;
const ROUND: Duration = ms(200);

/// What has happened in all runs, to show that the runs are no easy ones.
#[derive(Debug, Default)]
struct Totals {
    orders: usize,
    rollbacks: u64,
    loads: usize,
    returns: usize,
    leaves: usize,
    desyncs: usize,
}

fn settings(clients: usize) -> Settings {
    Settings::new("test 1")
        .tick_rate(10)
        .check_every(4)
        .seats(clients)
        .timeout(TIMEOUT)
}

fn join(table: &mut Table, clients: usize, rng: &mut Rng) {
    let is_steady = table.machines.len() == STEADY;
    let settings = settings(clients)
        .input_delay(rng.range(0..3))
        .max_prediction(*rng.pick(&[0, 1, 3, 8]).unwrap())
        .spectate(!is_steady && rng.chance(0.1))
        .record(rng.chance(0.1));
    let line = Line {
        jitter: ms(rng.below(80)),
        ..line(rng.below(120))
    };
    let index = table.join(settings, line);
    table.machines[index].frame = ms(rng.range(70..180));
}

fn meddle(table: &mut Table, index: usize, rng: &mut Rng) {
    let (machine, now) = (&mut table.machines[index], table.network.lock().now);
    if machine.session.status() == Status::Ended {
        return;
    }
    if rng.chance(0.3) {
        machine.input = (0..rng.below(3)).map(|_| rng.below(4) as u8).collect();
    }
    if machine.session.seat().is_some() && rng.chance(0.15) {
        machine.order(String::new());
    }
    let (line, time) = (machine.line, ms(rng.below(2200)));
    match rng.below(100) {
        _ if index == STEADY => {}
        0..2 => table.network.lock().lines[line].stalled_until = now + time,
        2..5 => table.unplug(index, time / 2),
        5 => table.network.lock().swallow(line),
        6 => table.freeze(index, time),
        7 if rng.chance(0.5) => table.leave(index),
        _ => {}
    }
}

fn play(seed: u64, totals: &mut Totals) {
    let rng = &mut Rng::new(seed);
    // Every size comes up, and the small ones, which are quick, most often.
    let clients = 2 + if seed.is_multiple_of(7) {
        seed / 7 % 15
    } else {
        rng.below(3)
    } as usize;
    let mut limits = Limits::default();
    limits.timeout = TIMEOUT;
    let mut table = Table::new(seed, limits);
    table.tells = false;
    table.seat(settings(clients).spectate(true).record(true));
    join(&mut table, clients, rng);
    table.run_until(|table| table.machines[STEADY].session.status() == Status::Running);

    let mut arrivals: Vec<u64> = (1..clients).map(|_| rng.below(ROUNDS / 2)).collect();
    let mut glitched = None;
    for round in 0..ROUNDS {
        for _ in arrivals.extract_if(.., |arrival| *arrival == round) {
            join(&mut table, clients, rng);
        }
        for index in STEADY..table.machines.len() {
            meddle(&mut table, index, rng);
        }
        if round == ROUNDS / 2 && rng.chance(0.3) {
            let index = rng.range(STEADY + 1..table.machines.len());
            let tick = table.machines[WITNESS].game.world.tick() + 5;
            table.machines[index].game.glitch_at.store(tick, Ordering::Relaxed);
            glitched = Some(index);
        }
        table.run(ROUND);
    }
    let stayed = |index: &usize| table.machines[*index].session.status() != Status::Ended;
    let finishers: Vec<usize> = (0..table.machines.len()).filter(stayed).collect();
    table.run_until(|table| {
        let now = table.now();
        let lines_are_free = table.network.lock().lines.iter().all(|line| line.stalled_until < now);
        let is_near = |&index: &usize| {
            let (machine, room) = (&table.machines[index], table.machines[WITNESS].game.world.tick());
            let is_right = machine.game.world.resource::<crate::game::Digest>().unwrap().glitches == 0;
            is_right && machine.session.confirmed_tick() + 5 > room && machine.session.status() == Status::Running
        };
        lines_are_free && finishers.iter().all(is_near)
    });
    let (tick, checksum) = table.agree(&finishers);
    check(&table, (tick, checksum), glitched, totals);
}

fn check(table: &Table, (tick, checksum): (u64, rankfile::Checksum), glitched: Option<usize>, totals: &mut Totals) {
    let mut replayed = Game::new(false);
    let replay = table.machines[WITNESS].session.replay().unwrap();
    assert_eq!(replay.ticks().start, 0);
    assert_eq!(replayed.play(replay, tick), checksum);
    let log = replayed.log();

    for (index, machine) in table.machines.iter().enumerate() {
        assert!(machine.error.is_none(), "machine {index}: {:?}", machine.error);
        let has_left = machine.session.status() == Status::Ended;
        let of_machine = log.orders.iter().filter(|&&(_, author, _)| author == machine.line);
        let run: Vec<usize> = of_machine.map(|&(_, _, number)| number).collect();
        let expected = if has_left { run.len() } else { machine.orders_given };
        assert_eq!(run, Vec::from_iter(0..expected), "the orders of machine {index}");
        assert!(
            machine.desyncs() == 0 || glitched == Some(index),
            "machine {index} differed"
        );
        assert_eq!(machine.count(|notice| matches!(notice, Notice::Failed(_))), 0);
        if let Some(own) = machine.session.replay().filter(|_| !has_left && index != WITNESS) {
            assert_eq!(Game::new(false).play(own, tick), checksum);
        }
        totals.rollbacks += machine.session.stats().rollbacks;
        totals.loads += machine.loads();
        totals.desyncs += machine.desyncs();
    }
    assert_eq!(table.machines[WITNESS].halts, 0, "the room waited for someone");

    let mut last = [Change::Left; 16];
    for &(seat, change) in &log.changes {
        use Change::{Dropped, Joined, Left, Returned};
        let before = std::mem::replace(&mut last[seat], change);
        let follows = matches!(
            (before, change),
            (Left, Joined) | (Joined | Returned, Dropped | Left) | (Dropped, Returned | Left)
        );
        assert!(follows, "seat {seat} went from {before:?} to {change:?}");
        totals.returns += usize::from(change == Returned);
        totals.leaves += usize::from(change == Left);
    }
    totals.orders += log.orders.len();
}

/// `RANKFILE_MATCHES` sets the number of runs.
fn play_share(share: u64) {
    let runs: u64 = std::env::var("RANKFILE_MATCHES").map_or(210, |runs| runs.parse().unwrap());
    let mut totals = Totals::default();
    for seed in (share..runs).step_by(2) {
        println!("seed {seed}");
        play(seed, &mut totals);
    }
    println!("{totals:?}");
    let counts = [totals.orders, totals.loads, totals.returns, totals.rollbacks as usize];
    assert!(counts.iter().all(|&count| count > 50) && totals.leaves > 5 && totals.desyncs > 5);
}

#[test]
fn whoever_finishes_has_the_checksum_of_the_replay_and_each_order_ran_once_with_even_seeds() {
    play_share(0);
}

#[test]
fn whoever_finishes_has_the_checksum_of_the_replay_and_each_order_ran_once_with_odd_seeds() {
    play_share(1);
}

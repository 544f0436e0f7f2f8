//! Spectators that miss more of a match than ggrs can buffer, but less than the timeout.

use rankfile_ggrs::{Notice, Seat, Status};

use crate::game::game;
use crate::table::{Table, patient, until};

fn host_and_spectator(seed: u64) -> Table {
    let mut table = Table::empty(seed);
    table.join(game(1), [Seat::Local, Seat::Spectator(1)], patient());
    table.watch(game(1), 1, patient());
    table
}

fn assert_catches_up(table: &mut Table) {
    let dropped = |notice: &Notice<usize>| matches!(notice, Notice::Disconnected(_));
    assert!(!table.machines[0].notices.iter().any(dropped));
    let missed_until = table.machines[0].world.tick();
    table.play_to(missed_until + 1);
    table.play_until(|machines| machines[1].world.tick() + 30 > machines[0].world.tick());
    for machine in &mut table.machines {
        machine.assert_ends_like_a_straight_run(table.seed, 1);
    }
}

fn catches_up_after_an_outage_of(ticks: u64) {
    let mut table = host_and_spectator(ticks);
    table.play_to(50);
    table.network.lock().unwrap().cut = Some(1);
    for _ in 0..ticks {
        table.step();
    }
    table.network.lock().unwrap().cut = None;
    assert_catches_up(&mut table);
}

#[test]
fn a_spectator_catches_up_after_a_short_outage() {
    catches_up_after_an_outage_of(80);
}

#[test]
fn a_spectator_catches_up_after_a_long_outage() {
    catches_up_after_an_outage_of(1500);
}

#[test]
fn a_spectator_catches_up_after_a_pause_of_its_own() {
    let mut table = host_and_spectator(0);
    table.play_to(50);
    for _ in 0..100 {
        table.machines[0].step(0);
        table.network.lock().unwrap().step(false);
    }
    assert_catches_up(&mut table);
}

#[test]
fn a_spectator_that_connects_later_than_its_host_misses_nothing() {
    let mut late_starts = 0;
    for seed in 0..8 {
        let mut table = host_and_spectator(seed);
        table.loss = 0.0;
        until(|| {
            table.step();
            table.machines[0].session.status() == Status::Running
        });
        late_starts += u32::from(table.machines[1].session.status() == Status::Connecting);
        for _ in 0..100 {
            table.machines[0].step(seed);
        }
        assert_catches_up(&mut table);
    }
    assert!(late_starts > 0);
}

#[test]
fn a_spectator_that_only_keeps_its_link_alive_misses_nothing() {
    let mut table = host_and_spectator(1);
    table.play_to(50);
    for _ in 0..300 {
        table.machines[0].step(1);
        table.machines[1].session.keep_alive();
        table.network.lock().unwrap().step(false);
    }
    assert_catches_up(&mut table);
}

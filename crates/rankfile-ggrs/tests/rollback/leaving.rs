//! Sessions that run no ticks: in a pause, and at the end of a match.

use std::time::{Duration, Instant};

use rankfile_ggrs::{Notice, Settings};

use crate::table::{Table, patient, until};

/// A match whose first machine has confirmed a tick that the second cannot, since its last messages were lost.
fn with_the_last_inputs_lost() -> (Table, u64) {
    let mut table = Table::new(0, 2, patient());
    table.loss = 0.0;
    table.play_to(50);
    for _ in 0..20 {
        table.machines[1].step(0);
        table.network.lock().unwrap().step(false);
    }
    table.network.lock().unwrap().cut = Some(1);
    for _ in 0..20 {
        table.step();
    }
    table.network.lock().unwrap().cut = None;
    let [first, second] = [0, 1].map(|at| table.machines[at].session.confirmed_tick());
    assert!(first > second);
    (table, first)
}

fn assert_the_second_confirms(table: &mut Table, tick: u64) {
    for _ in 0..100 {
        table.step();
    }
    assert!(table.machines[1].session.confirmed_tick() >= tick);
}

#[test]
fn ending_sends_the_last_inputs_again() {
    let (mut table, last_tick) = with_the_last_inputs_lost();
    let leaver = &mut table.machines[0];
    leaver.session.end(&mut leaver.world).unwrap();
    assert_the_second_confirms(&mut table, last_tick);
}

#[test]
fn flushing_lasts_until_the_last_inputs_have_arrived() {
    let (mut table, last_tick) = with_the_last_inputs_lost();
    table.network.lock().unwrap().cut = Some(1);
    assert!(!table.machines[0].session.flush_inputs());
    table.network.lock().unwrap().cut = None;
    until(|| {
        std::thread::sleep(Duration::from_millis(1));
        table.machines[1].session.keep_alive();
        table.network.lock().unwrap().step(false);
        table.machines[0].session.flush_inputs()
    });

    // Whatever the leaver sends from now on is lost.
    table.network.lock().unwrap().cut = Some(0);
    let leaver = &mut table.machines[0];
    leaver.session.end(&mut leaver.world).unwrap();
    assert_the_second_confirms(&mut table, last_tick);
}

#[test]
fn flushing_gives_up_on_a_peer_that_is_gone() {
    let mut table = Table::new(1, 2, Settings::new().timeout(Duration::from_secs(1)));
    table.play_to(50);
    table.machines.pop();
    table.step();
    until(|| {
        std::thread::sleep(Duration::from_millis(2));
        table.machines[0].session.flush_inputs()
    });
}

#[test]
fn a_machine_that_keeps_its_link_alive_outlasts_the_timeout() {
    let timeout = Duration::from_secs(2);
    let mut table = Table::new(2, 2, Settings::new().timeout(timeout));
    table.play_to(50);
    let paused_at = table.machines[1].world.tick();
    let start = Instant::now();
    while start.elapsed() < timeout * 2 {
        std::thread::sleep(Duration::from_millis(2));
        table.machines[0].step(2);
        table.machines[1].session.keep_alive();
        table.network.lock().unwrap().step(false);
    }
    assert_eq!(table.machines[1].world.tick(), paused_at);
    let dropped = |notice: &Notice<usize>| matches!(notice, Notice::Disconnected(_));
    assert!(!table.machines[0].notices.iter().any(dropped));

    table.play_to(150);
    for machine in &mut table.machines {
        machine.assert_ends_like_a_straight_run(2, 2);
    }
}

#[test]
fn flushing_ends_when_only_the_acknowledgements_were_lost() {
    // With a long delay and a short window, the first machine can send more than the second remembers.
    let mut table = Table::new(3, 2, patient().input_delay(16).max_prediction(2));
    table.loss = 0.0;
    table.play_to(50);
    let flush_both = |table: &mut Table| {
        until(|| {
            std::thread::sleep(Duration::from_millis(1));
            table.network.lock().unwrap().step(false);
            [0, 1].map(|at| table.machines[at].session.flush_inputs()) == [true; 2]
        });
    };
    for _ in 0..30 {
        table.machines[1].step(3);
    }
    flush_both(&mut table);

    let before = table.machines[0].world.tick();
    for _ in 0..30 {
        table.machines[0].step(3);
    }
    assert!(table.machines[0].world.tick() > before + 10);
    table.network.lock().unwrap().cut = Some(1);
    for _ in 0..10 {
        table.network.lock().unwrap().step(false);
        table.machines[1].session.keep_alive();
    }
    table.network.lock().unwrap().cut = None;
    flush_both(&mut table);
}

//! Peers that fall silent. These tests wait for real timeouts, and assert nothing about how long they take.

use std::time::Duration;

use rankfile::Playback;
use rankfile_ggrs::{Inputs, Notice, Seat, Settings, Status};

use crate::game::game;
use crate::matches::play_back;
use crate::table::{Machine, Table, patient, until};

fn hasty() -> Settings {
    Settings::new().timeout(Duration::from_secs(1)).record(true)
}

fn drops(machine: &Machine) -> Vec<usize> {
    let dropped = |notice: &Notice<usize>| {
        if let Notice::Disconnected(peer) = notice {
            Some(*peer)
        } else {
            None
        }
    };
    machine.notices.iter().filter_map(dropped).collect()
}

/// Cuts off the last machine, and plays until the first has dropped it.
fn lose_the_last(table: &mut Table) {
    table.machines.pop();
    table.network.lock().unwrap().cut = Some(table.machines.len());
    table.play_until(|machines| {
        std::thread::sleep(Duration::from_millis(2));
        !drops(&machines[0]).is_empty()
    });
}

fn assert_replay_is_whole(machine: &mut Machine, players: usize) {
    machine.session.end(&mut machine.world).unwrap();
    let replay = machine.session.replay().unwrap();
    assert_eq!(replay.ticks(), 0..machine.world.tick());
    assert_eq!(play_back(&replay, players).checksum(), machine.world.checksum());
}

#[test]
fn the_last_machine_plays_on_and_its_replay_is_whole() {
    let mut table = Table::new(0, 2, hasty());
    table.play_to(100);
    lose_the_last(&mut table);
    table.play_to(200);
    let machine = &mut table.machines[0];
    assert_eq!(drops(machine), [1]);
    assert!(
        machine
            .notices
            .iter()
            .any(|notice| matches!(notice, Notice::Interrupted(1)))
    );
    let inputs = machine.world.resource::<Inputs<u8>>().unwrap();
    assert_eq!(
        (inputs.has_left(0), inputs.has_left(1), inputs.get(1)),
        (false, true, 0)
    );
    assert_replay_is_whole(machine, 2);
}

#[test]
fn a_match_of_three_ends_at_the_confirmed_tick_when_one_drops() {
    let mut table = Table::new(1, 3, hasty());
    table.play_to(100);
    lose_the_last(&mut table);
    table.play_until(|machines| machines.iter().all(|machine| machine.session.status() == Status::Ended));
    for machine in &mut table.machines {
        assert_eq!(machine.world.tick(), machine.session.confirmed_tick());
        machine.assert_ends_like_a_straight_run(1, 3);
        assert_replay_is_whole(machine, 3);
    }
}

#[test]
fn a_lost_spectator_does_not_disturb_the_players() {
    let mut table = Table::empty(2);
    table.join(game(2), [Seat::Local, Seat::Remote(1), Seat::Spectator(2)], hasty());
    table.join(game(2), [Seat::Remote(0), Seat::Local], patient());
    table.watch(game(2), 2, patient());
    table.play_to(50);
    lose_the_last(&mut table);
    table.play_to(400);
    assert_eq!(drops(&table.machines[0]), [2]);
    table
        .machines
        .iter_mut()
        .for_each(|machine| machine.assert_ends_like_a_straight_run(2, 2));
}

#[test]
fn a_spectator_ends_when_its_host_is_gone() {
    let mut table = Table::empty(3);
    table.join(game(1), [Seat::Local, Seat::Spectator(1)], patient());
    table.watch(game(1), 1, hasty());
    table.play_to(50);
    table.machines.remove(0);
    table.play_until(|machines| {
        std::thread::sleep(Duration::from_millis(2));
        machines[0].session.status() == Status::Ended
    });
    assert_eq!(drops(&table.machines[0]), [0]);
    assert_replay_is_whole(&mut table.machines[0], 1);
}

#[test]
fn a_peer_that_comes_back_in_time_is_kept() {
    let mut table = Table::new(4, 2, Settings::new().timeout(Duration::from_secs(8)));
    table.play_to(50);
    table.machines[0].notices.clear();
    until(|| {
        std::thread::sleep(Duration::from_millis(2));
        table.machines[0].step(4);
        table.machines[0]
            .notices
            .iter()
            .any(|notice| matches!(notice, Notice::Interrupted(1)))
    });
    table.play_to(150);
    assert!(
        table.machines[0]
            .notices
            .iter()
            .any(|notice| matches!(notice, Notice::Resumed(1)))
    );
    table
        .machines
        .iter_mut()
        .for_each(|machine| machine.assert_ends_like_a_straight_run(4, 2));
}

#[test]
fn a_spectator_sees_a_player_leave_at_the_same_tick_as_its_host() {
    let mut table = Table::empty(5);
    table.join(game(2), [Seat::Local, Seat::Remote(2), Seat::Spectator(1)], hasty());
    table.watch(game(2), 2, patient().record(true));
    table.join(game(2), [Seat::Remote(0), Seat::Local], patient());
    table.play_to(50);
    lose_the_last(&mut table);
    table.play_to(150);
    assert!(table.machines[1].world.resource::<Inputs<u8>>().unwrap().has_left(1));
    let [hosts, spectators] = [0, 1].map(|at| {
        let (mut world, mut schedule) = game(2);
        let mut playback = Playback::new(&mut world, table.machines[at].session.replay().unwrap()).unwrap();
        let next = |_| {
            playback
                .step(&mut world, &mut schedule)
                .unwrap()
                .then(|| world.checksum())
                .unwrap()
        };
        (0..150).map(next).collect::<Vec<_>>()
    });
    assert_eq!(hosts, spectators);
}

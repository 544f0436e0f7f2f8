//! Matches that go well, over a network that does not.

use rankfile::prelude::*;
use rankfile::{Playback, Replay};
use rankfile_ggrs::{Inputs, Notice, Seat, Session, Status};

use crate::game::{Shot, game, straight};
use crate::network::{Network, Socket};
use crate::table::{Table, patient, until};

fn agree_with_a_straight_run(players: usize, seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let mut table = Table::new(seed, players, patient());
        table.play_to(2000);
        // A machine that lags guesses little, and ggrs's timers decide which one does: so count them together.
        let mispredictions: u64 = table
            .machines
            .iter()
            .map(|machine| machine.session.stats().mispredictions)
            .sum();
        assert!(mispredictions >= 100 * players as u64, "seed {seed}: {mispredictions}");
        table
            .machines
            .iter_mut()
            .for_each(|machine| machine.assert_ends_like_a_straight_run(seed, players));
        let network = table.network.lock().unwrap();
        assert!(network.lost >= 200 && network.reordered >= 200);
    }
}

#[test]
fn two_peers_agree_with_a_straight_run() {
    agree_with_a_straight_run(2, 0..20);
}

#[test]
fn four_peers_agree_with_a_straight_run_on_ten_seeds() {
    agree_with_a_straight_run(4, 0..10);
}

#[test]
fn four_peers_agree_with_a_straight_run_on_ten_more_seeds() {
    agree_with_a_straight_run(4, 10..20);
}

#[test]
fn the_ends_of_the_prediction_and_check_ranges_work() {
    for (prediction, every) in [(2, 1), (32, 1), (32, 3), (2, 0)] {
        let mut table = Table::new(1, 2, patient().max_prediction(prediction).check_every(every));
        table.play_to(200);
        table
            .machines
            .iter_mut()
            .for_each(|machine| machine.assert_ends_like_a_straight_run(1, 2));
    }
}

#[test]
fn two_players_share_a_machine() {
    let mut table = Table::empty(2);
    table.join(game(3), [Seat::Local, Seat::Remote(1), Seat::Local], patient());
    table.join(game(3), [Seat::Remote(0), Seat::Local, Seat::Remote(0)], patient());
    assert_eq!(table.machines[0].session.local_players(), [0, 2]);
    table.play_to(200);
    table
        .machines
        .iter_mut()
        .for_each(|machine| machine.assert_ends_like_a_straight_run(2, 3));
}

#[test]
fn a_spectator_sees_the_match_without_rolling_back() {
    let mut table = Table::empty(3);
    table.join(game(2), [Seat::Spectator(2), Seat::Local, Seat::Remote(1)], patient());
    table.join(game(2), [Seat::Remote(0), Seat::Local], patient());
    table.watch(game(2), 2, patient());
    table.play_to(400);
    assert_eq!(table.machines[2].session.stats().rollbacks, 0);
    table
        .machines
        .iter_mut()
        .for_each(|machine| machine.assert_ends_like_a_straight_run(3, 2));
}

#[test]
fn confirmed_events_arrive_once_and_guessed_ones_never() {
    let mut table = Table::new(4, 2, patient());
    let machine = &mut table.machines[0];
    let (confirmed, raw) = (
        machine.session.listen::<Shot>(&mut machine.world),
        machine.world.listen::<Shot>(),
    );
    let mut heard = Vec::new();
    until(|| {
        table.step();
        // The extra turn keeps this machine in the lead, where it has to guess.
        table.machines[0].step(4);
        let tick = table.machines[0].session.confirmed_tick();
        heard.extend(confirmed.take().into_iter().inspect(|event| assert!(event.0 < tick)));
        tick >= 800
    });
    let end = table.machines[0].session.confirmed_tick();
    assert_eq!(heard, straight(4, 2, end).1);
    assert!(
        raw.take().iter().any(|event| event.0 < end && !heard.contains(event)),
        "no shot was mispredicted"
    );
}

#[test]
fn a_failing_system_is_reported_once_and_the_match_goes_on() {
    let mut table = Table::with(5, 2, patient(), |_| {
        let (mut world, mut schedule) = game(2);
        let fail_on_shot = |world: &mut World| -> Result<(), std::fmt::Error> {
            if world.resource::<Inputs<u8>>().unwrap().get(1) == 7 {
                Err(std::fmt::Error)
            } else {
                Ok(())
            }
        };
        schedule.add(&mut world, fail_on_shot).unwrap();
        (world, schedule)
    });
    table.play_to(500);
    let machine = &table.machines[0];
    let failed = machine.notices.iter().filter_map(|notice| match notice {
        Notice::Failed(rankfile::Error::Tick { tick, .. }) => Some(*tick),
        _ => None,
    });
    let shots = straight(5, 2, machine.session.confirmed_tick()).1;
    let expected: Vec<_> = shots
        .iter()
        .filter(|shot| shot.1 == Shot(1))
        .map(|shot| shot.0)
        .collect();
    assert!(!expected.is_empty());
    assert_eq!(failed.collect::<Vec<_>>(), expected);
}

/// Plays a replay from its bytes in a new world.
pub fn play_back(replay: &Replay, players: usize) -> World {
    let (mut world, mut schedule) = game(players);
    let mut playback = Playback::new(&mut world, Replay::from_bytes(&replay.to_bytes()).unwrap()).unwrap();
    while playback.step(&mut world, &mut schedule).unwrap() {}
    world
}

#[test]
fn the_replay_holds_the_confirmed_ticks_and_plays_to_the_same_checksum() {
    let mut table = Table::new(6, 2, patient().record(true));
    table.play_to(300);
    table.play_until(|machines| machines[0].world.tick() > machines[0].session.confirmed_tick());
    for machine in &mut table.machines {
        let replay = machine.session.replay().unwrap();
        assert_eq!(replay.ticks(), 0..machine.session.confirmed_tick());
        assert!(machine.session.stats().mispredictions > 0);
        machine.assert_ends_like_a_straight_run(6, 2);
        assert_eq!(play_back(&replay, 2).checksum(), machine.world.checksum());
    }
}

#[test]
fn a_match_can_start_at_any_tick() {
    let late = || {
        let (mut world, schedule) = game(2);
        (0..33).for_each(|_| world.run_tick(|_| ()));
        (world, schedule)
    };
    let mut table = Table::with(7, 2, patient().record(true), |_| late());
    table.play_to(150);
    let machine = &mut table.machines[0];
    machine.session.end(&mut machine.world).unwrap();
    let replay = machine.session.replay().unwrap();
    assert_eq!(replay.ticks(), 33..machine.world.tick());
    assert_eq!(play_back(&replay, 2).checksum(), machine.world.checksum());
}

#[test]
fn the_world_waits_at_the_prediction_limit_and_then_goes_on() {
    let mut table = Table::new(8, 2, patient());
    table.play_to(50);
    (0..40).for_each(|_| table.machines[0].step(8));
    let machine = &mut table.machines[0];
    assert_eq!(machine.session.status(), Status::Stalled);
    assert_eq!(machine.world.tick(), machine.session.confirmed_tick() + 7);
    assert!(machine.notices.iter().any(|notice| matches!(notice, Notice::Stalled)));
    table.play_to(150);
    table
        .machines
        .iter_mut()
        .for_each(|machine| machine.assert_ends_like_a_straight_run(8, 2));
}

#[test]
fn a_machine_that_runs_ahead_sits_out_the_recommended_ticks() {
    let mut table = Table::new(9, 2, patient().max_prediction(32));
    let (mut owed, mut yielded) = (0, 0);
    until(|| {
        table.machines[1].step(9);
        let fast = &mut table.machines[0];
        for _ in 0..2 {
            fast.notices.clear();
            fast.step(9);
            yielded += u32::from(fast.session.status() == Status::Yielding);
            if let Some(Notice::Ahead { ticks, .. }) = fast.notices.iter().find(|it| matches!(it, Notice::Ahead { .. }))
            {
                (owed, yielded) = (*ticks, 0);
            }
        }
        table.network.lock().unwrap().step(false);
        owed > 0 && yielded == owed
    });
    table
        .machines
        .iter_mut()
        .for_each(|machine| machine.assert_ends_like_a_straight_run(9, 2));
}

#[test]
fn a_negative_zero_corrects_a_predicted_zero() {
    let network = Network::new(0);
    let mut machines = [[Seat::Local, Seat::Remote(1)], [Seat::Remote(0), Seat::Local]].map(|seats| {
        let (mut world, me) = (World::new(), usize::from(seats[1] == Seat::Local));
        let session = Session::peer_to_peer(&mut world, seats, Socket(me, network.clone()), patient().check_every(1));
        (world, Schedule::new(), session.unwrap())
    });
    until(|| {
        for (world, schedule, session) in &mut machines {
            let axis = if world.tick() % 10 < 5 { 0.0f32 } else { -0.0 };
            let notices = session.advance(world, schedule, &[axis]).unwrap();
            assert!(!notices.iter().any(|notice| matches!(notice, Notice::Desync { .. })));
        }
        network.lock().unwrap().step(false);
        machines[0].2.confirmed_tick() >= 100
    });
    assert!(machines[0].2.stats().mispredictions > 0);
}

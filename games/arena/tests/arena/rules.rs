//! The rules, and a local match under reloads, edits and scrubbing.

use arena::sim::{self, Body, Input, Phase, Pilot, Prize, ROUND_TICKS, Round, Spawner};
use arena::{Game, bot};
use rankfile::Verify;
use rankfile::prelude::*;
use rankfile_ggrs::Inputs;

use super::edited;

const IDLE: Input = Input {
    x: 0,
    y: 0,
    dash: false,
};
const DASH: Input = Input { dash: true, ..IDLE };

fn hold(game: &mut Game, inputs: [Input; 2], ticks: u32) {
    for _ in 0..ticks {
        let reports = game.tick(inputs).unwrap();
        assert!(reports.is_empty(), "{reports:?}");
    }
}

fn let_bots_play(game: &mut Game, ticks: u32) {
    for _ in 0..ticks {
        let inputs = [0, 1].map(|seat| bot::play(&game.world, seat));
        hold(game, inputs, 1);
    }
}

/// Two ships with ten points each, nose to nose on an empty field, just after the countdown.
fn face_off() -> Game {
    let mut game = Game::local(&sim::built_in(), 0, false).unwrap();
    game.world.despawn_group(Group::new("scenery"));
    for (body, pilot) in game.world.query::<(&mut Body, &mut Pilot)>() {
        (body.x, pilot.score) = (body.x.signum() * 50.0, 10);
    }
    hold(&mut game, [IDLE; 2], 120);
    game
}

fn assert_replays(game: &mut Game) {
    let mut again = Game::replaying(game.recording()).unwrap();
    again.seek(u64::MAX).unwrap();
    assert_eq!(again.world.checksum(), game.world.checksum());
}

#[test]
fn a_dash_spills_the_other_ships_points_as_loot() {
    let mut game = face_off();
    hold(&mut game, [DASH, IDLE], 10);
    assert_eq!(
        (sim::scores(&game.world), game.world.read::<&Prize>().count()),
        ([10, 6], 4)
    );
    assert_eq!(
        game.flashes().iter().map(|flash| flash.points).collect::<Vec<_>>(),
        [-4]
    );
}

#[test]
fn two_dashes_cancel() {
    let mut game = face_off();
    hold(&mut game, [DASH; 2], 10);
    assert_eq!(sim::scores(&game.world), [10, 10]);
    assert!(
        game.world
            .read::<(&Body, &Pilot)>()
            .iter()
            .all(|(body, pilot)| body.vx * pilot.heading_x < 0.0)
    );
}

#[test]
fn a_mine_hunts_the_leader() {
    let mut game = face_off();
    game.world
        .query::<&mut Pilot>()
        .for_each(|pilot| pilot.score += u32::from(pilot.seat));
    let mine = game.world.spawn(game.world.descriptor("Mine").unwrap());
    game.world.get_mut::<Body>(mine).unwrap().y = 100.0;
    while game.world.contains(mine) && game.world.tick() < 600 {
        hold(&mut game, [IDLE; 2], 1);
    }
    assert_eq!(sim::scores(&game.world), [10, 8]);
}

#[test]
fn the_result_stands_until_a_dash_starts_the_next_round() {
    let mut game = face_off();
    let phase = |game: &Game| game.world.resource::<Round>().unwrap().phase();
    game.world.resource_mut::<Round>().unwrap().ticks = ROUND_TICKS - 1;
    hold(&mut game, [DASH, IDLE], 60);
    hold(&mut game, [IDLE; 2], 120);
    assert_eq!(
        (phase(&game), sim::scores(&game.world)),
        (Phase::Over { can_restart: true }, [10, 10])
    );
    hold(&mut game, [IDLE, DASH], 1);
    assert_eq!(
        (phase(&game), sim::scores(&game.world)),
        (Phase::Countdown(120), [0, 0])
    );
    assert_eq!(
        game.world.len(),
        sim::start(&sim::built_in(), 0, false).unwrap().0.len()
    );
}

#[test]
fn the_scripted_rival_collects_by_itself() {
    let mut game = Game::local(&sim::built_in(), 3, true).unwrap();
    hold(&mut game, [IDLE; 2], 600);
    assert!(sim::scores(&game.world)[1] >= 3);
}

#[test]
fn a_broken_reload_changes_nothing_and_a_good_one_is_replayed() {
    let mut game = Game::local(&sim::built_in(), 0, true).unwrap();
    let_bots_play(&mut game, 150);
    let before = game.world.checksum();
    for (file, old, new) in [
        ("kinds.toml", "worth = 1", "worth = \"one\""),
        ("rival.rhai", "fn start()", "fn start("),
    ] {
        let error = game.reload(&edited(file, old, new)).unwrap_err().to_string();
        assert!(error.contains(file), "{error}");
        assert_eq!(game.world.checksum(), before);
    }
    game.reload(&edited("kinds.toml", "worth = 1 }", "worth = 100 }"))
        .unwrap();
    let_bots_play(&mut game, 250);
    assert!(sim::scores(&game.world).iter().sum::<u32>() >= 100);
    assert_replays(&mut game);
}

#[test]
fn the_recording_stays_playable_across_edits_and_scrubs() {
    let mut game = Game::local(&sim::built_in(), 0, false).unwrap();
    let_bots_play(&mut game, 130);
    let early = game.world.snapshot();
    let_bots_play(&mut game, 20);
    game.world.query::<&mut Pilot>().for_each(|pilot| pilot.score = 50);
    game.note_edit();
    let_bots_play(&mut game, 20);
    assert_eq!(game.recording().ticks(), 150..170);
    assert_replays(&mut game);

    game.world.restore(&early).unwrap();
    let_bots_play(&mut game, 10);
    assert_eq!(game.recording().ticks(), 130..140);
    assert_replays(&mut game);
}

#[test]
fn the_simulation_survives_rollbacks_saves_and_threads() {
    let crowded = || {
        let (mut world, schedule) = sim::start(&sim::built_in(), 5, true)?;
        world.resource_mut::<Round>()?.ticks = 120;
        world
            .query::<&mut Spawner>()
            .for_each(|spawner| (spawner.wait, spawner.every) = (0, 20));
        Ok((world, schedule))
    };
    let mash = |world: &mut World, rng: &mut Rng| {
        let input = |_| Input {
            x: rng.range(-1..2),
            y: rng.range(-1..2),
            dash: rng.chance(0.2),
        };
        world.insert_resource(Inputs::new([0, 1].map(input)));
    };
    Verify::new(crowded).ticks(200).inputs(mash).run().unwrap();
}

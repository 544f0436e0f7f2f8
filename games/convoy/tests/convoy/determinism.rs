//! Equal state has an equal future.

use convoy::rules::combat::Health;
use convoy::rules::rounds::{Score, Stage};
use convoy::rules::tanks::Input;
use convoy::rules::{self, Setup};
use rankfile::{Save, Verify, prelude::*};
use rankfile_net::Inputs;

use crate::{IDLE, Match, START, small};

/// Bots play two seats. The first is random, so that a rollback has something to guess wrong.
fn random_inputs(world: &mut World, rng: &mut Rng) {
    world.insert_resource(Inputs::new([Input {
        drive: rng.range(0..2),
        turn: rng.range(-1..2),
        fire: rng.chance(0.2),
        start: rng.chance(0.3),
    }]));
}

#[test]
fn the_start_of_a_match_passes_verify() {
    let verify = Verify::new(|| rules::start(Setup { side: 64, ..small() }));
    verify.inputs(random_inputs).ticks(20).run().unwrap();
}

#[test]
fn a_fight_passes_verify() {
    let mut game = Match::begun(small());
    let kills = |world: &World| world.resource::<Score>().unwrap().kills.iter().sum::<u32>();
    let mut before = game.world.snapshot();
    while kills(&game.world) == 0 {
        if game.world.tick().is_multiple_of(20) {
            before = game.world.snapshot();
        }
        game.play(&[], 1);
    }
    let setup = || {
        let (mut world, schedule) = rules::start(small())?;
        world.restore(&before)?;
        Ok((world, schedule))
    };
    Verify::new(setup).inputs(random_inputs).ticks(30).run().unwrap();
}

#[test]
fn a_rollback_across_a_rematch_is_exact() {
    let mut game = Match::begun(small());
    game.world.query::<&mut Health>().for_each(|health| health.left = 1);
    while game.stage() == Stage::Play {
        game.play(&[], 30);
    }
    game.play(&[IDLE], 60);
    let (before, checksum) = (game.world.snapshot(), game.world.checksum());
    game.play(&[START], 5);
    assert_eq!(game.stage(), Stage::Play);
    let after = game.world.checksum();

    game.world.restore(&before).unwrap();
    assert_eq!((game.stage(), game.world.checksum()), (Stage::Result, checksum));
    game.play(&[START], 5);
    assert_eq!(game.world.checksum(), after);
}

#[test]
fn the_checksum_depends_on_the_seed_and_not_on_the_threads() {
    let checksum = |seed, threads| {
        let mut game = Match::begun(Setup { seed, ..small() });
        game.world.set_threads(threads);
        game.play(&[], 400);
        game.world.checksum()
    };
    let first = checksum(1, 1);
    assert_eq!(first, checksum(1, 2));
    assert_ne!(first, checksum(2, 1));
}

#[test]
fn a_match_on_the_full_map_goes_on_the_same_after_a_load() {
    let mut game = Match::begun(Setup::default());
    game.play(&[], 300);
    let save = Save::from_bytes(game.world.save().unwrap().into_bytes()).unwrap();
    let (world, schedule) = rules::start(Setup::default()).unwrap();
    let mut loaded = Match { world, schedule };
    loaded.world.load(&save).unwrap();

    game.play(&[], 400);
    loaded.play(&[], 400);
    assert_eq!(loaded.world.checksum(), game.world.checksum());
}

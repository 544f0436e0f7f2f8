//! Equal state has an equal future.

use convoy::{bot, score::Score, tanks::Input};
use rankfile::{Save, Verify, prelude::*};
use rankfile_ggrs::Inputs;

use crate::play;

#[test]
fn a_match_passes_verify() {
    // Bots play three seats. The fourth is random, so that a rollback has something to guess wrong.
    let inputs = |world: &mut World, rng: &mut Rng| {
        let random = Input {
            x: rng.range(0..2),
            y: rng.range(-1..2),
            hold_fire: rng.chance(0.2),
        };
        let inputs = [bot::input(world, 0), bot::input(world, 1), bot::input(world, 2), random];
        world.insert_resource(Inputs::new(inputs));
    };
    Verify::new(|| convoy::start(4, 0))
        .inputs(inputs)
        .ticks(300)
        .run()
        .unwrap();
}

#[test]
fn the_checksum_depends_on_the_seed_and_not_on_the_threads() {
    let checksum = |seed, threads| {
        let (mut world, mut schedule) = convoy::start(8, seed).unwrap();
        world.set_threads(threads);
        play(&mut world, &mut schedule, 800);
        world.checksum()
    };
    assert_eq!(checksum(1, 1), checksum(1, 2));
    assert_ne!(checksum(1, 1), checksum(2, 1));
}

#[test]
fn a_loaded_match_goes_on_like_the_one_that_was_saved() {
    let (mut world, mut schedule) = convoy::start(2, 0).unwrap();
    play(&mut world, &mut schedule, 400);
    let kills = world.resource::<Score>().unwrap().kills;
    let save = Save::from_bytes(world.save().unwrap().as_bytes().to_vec()).unwrap();
    let (mut loaded, mut loaded_schedule) = convoy::game().unwrap();
    loaded.load(&save).unwrap();

    play(&mut world, &mut schedule, 600);
    play(&mut loaded, &mut loaded_schedule, 600);
    assert_eq!(loaded.checksum(), world.checksum());
    assert!(loaded.resource::<Score>().unwrap().kills > kills);
}

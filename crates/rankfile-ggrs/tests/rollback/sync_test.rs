//! The sync test.

use std::sync::atomic::{AtomicU32, Ordering};

use rankfile::World;
use rankfile_ggrs::{Error, Session, Settings};

use crate::game::{Body, Shot, game, straight};
use crate::matches::play_back;
use crate::table::Machine;

#[test]
fn a_deterministic_game_passes_with_its_events_and_replay() {
    let mut machine = Machine::new(game(2), |world| {
        Session::sync_test(world, 2, Settings::new().record(true))
    });
    let shots = machine.session.listen::<Shot>(&mut machine.world);
    (0..200).for_each(|_| machine.step(4));
    assert_eq!(
        (machine.session.stats().rollbacks, machine.session.confirmed_tick()),
        (191, 192)
    );
    machine.assert_ends_like_a_straight_run(4, 2);
    let expected = straight(4, 2, 192).1;
    assert!(!expected.is_empty());
    assert_eq!(shots.take(), expected);
    assert_eq!(
        play_back(&machine.session.replay().unwrap(), 2).checksum(),
        machine.world.checksum()
    );
}

#[test]
fn memory_outside_the_world_fails_and_the_field_is_named() {
    let (mut world, mut schedule) = game(1);
    let runs = AtomicU32::new(0);
    let leak = move |world: &mut World| {
        if world.tick() == 20 {
            let runs = runs.fetch_add(1, Ordering::Relaxed);
            world
                .query::<&mut Body>()
                .into_iter()
                .for_each(|body| body.health += runs);
        }
    };
    schedule.add(&mut world, leak).unwrap();
    let mut machine = Machine::new((world, schedule), |world| Session::sync_test(world, 1, Settings::new()));
    (0..40).for_each(|_| machine.step(0));
    let error = machine.error.unwrap();
    assert!(matches!(error, Error::NotDeterministic { tick: 21, .. }), "{error}");
    assert!(error.to_string().contains("Body.health"), "{error}");
}

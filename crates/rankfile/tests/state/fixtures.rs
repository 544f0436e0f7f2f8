//! Files of each released format. They must open, and mean the same, in every later version.

use rankfile::{Playback, Replay, Save};

use crate::scene::{advance, played, program, record};

const SAVE_1: &[u8] = include_bytes!("fixtures/format-1.save");
const REPLAY_1: &[u8] = include_bytes!("fixtures/format-1.replay");
const AT_TICK_20: &str = "eb01e25a308c1a84c73a4d91eff6bbf3";
const AT_TICK_60: &str = "34242056bc884d7f89faa53a57237f1d";

#[test]
fn a_save_of_format_1_loads_with_the_same_checksum_and_future() {
    let (mut world, mut schedule) = program().unwrap();
    world.load(&Save::from_bytes(SAVE_1.into()).unwrap()).unwrap();
    assert_eq!(world.checksum().to_string(), AT_TICK_20);
    advance(&mut world, &mut schedule, 40);
    assert_eq!(world.checksum().to_string(), AT_TICK_60);
}

#[test]
fn a_replay_of_format_1_plays_to_its_end() {
    let (mut world, mut schedule) = program().unwrap();
    let mut playback = Playback::new(&mut world, Replay::from_bytes(REPLAY_1).unwrap()).unwrap();
    while playback.step(&mut world, &mut schedule).unwrap() {}
    assert_eq!(world.checksum().to_string(), AT_TICK_60);
}

/// When a new format is introduced, this test moves to that format's fixtures.
#[test]
fn the_scene_is_written_as_the_newest_fixtures() {
    let (mut world, mut schedule) = played();
    assert!(world.save().unwrap().as_bytes() == SAVE_1);
    assert!(record(&mut world, &mut schedule, 40).to_bytes() == REPLAY_1);
}

#[test]
fn the_fixture_holds_every_kind_of_state() {
    let dump = Save::from_bytes(SAVE_1.into()).unwrap().dump().unwrap().to_string();
    let kinds = [
        "$events:Died",
        "$memory:mourn",
        "changed:reap:Health",
        "is a Body",
        "group = ",
        "disabled",
        "script ",
        "Parent",
        "Cart.Salt",
    ];
    for kind in kinds {
        assert!(dump.contains(kind), "no {kind} in:\n{dump}");
    }
}

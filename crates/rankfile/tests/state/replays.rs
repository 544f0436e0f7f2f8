//! Recording, playing and seeking.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rankfile::prelude::*;
use rankfile::{Error, Playback, Recorder, Replay};

use crate::scene::{Input, advance, input, played, program, record};

#[test]
fn seeking_reaches_the_state_of_any_tick_in_any_order() {
    let (mut world, mut schedule) = program().unwrap();
    let replay = record(&mut world, &mut schedule, 2_200);
    let folder = tempfile::tempdir().unwrap();
    replay.write(folder.path().join("run")).unwrap();

    let (mut straight, mut straight_schedule) = program().unwrap();
    let mut checksums = vec![straight.checksum()];
    for _ in 0..2_200 {
        advance(&mut straight, &mut straight_schedule, 1);
        checksums.push(straight.checksum());
    }
    let mut playback = Playback::new(&mut world, Replay::read(folder.path().join("run")).unwrap()).unwrap();
    for tick in [100, 3, 64, 2_200, 0, 2_049, 129, 128, 2_199] {
        playback.seek(&mut world, &mut schedule, tick).unwrap();
        assert_eq!(world.checksum(), checksums[tick as usize]);
    }
    let error = playback.seek(&mut world, &mut schedule, 2_201).unwrap_err();
    assert_eq!(
        error.to_string(),
        "tick 2201 lies outside the replay, which runs from 0 to 2200"
    );
}

#[test]
fn a_rollback_rewrites_the_end_of_the_recording() {
    let (mut world, mut schedule) = played();
    let mut recorder = Recorder::new(&mut world).unwrap();
    for _ in 0..10 {
        let before = world.snapshot();
        for _ in 0..3 {
            recorder
                .input(
                    &mut world,
                    Input {
                        spawn: true,
                        damage: 50,
                    },
                )
                .unwrap();
            recorder.run(&mut world, &mut schedule).unwrap();
        }
        world.restore(&before).unwrap();
        recorder.input(&mut world, input(before.tick())).unwrap();
        recorder.run(&mut world, &mut schedule).unwrap();
    }
    let (mut straight, mut straight_schedule) = played();
    assert!(recorder.replay_until(27).to_bytes() == record(&mut straight, &mut straight_schedule, 7).to_bytes());
    assert_eq!(recorder.replay().ticks(), 20..30);
}

#[test]
fn a_changed_program_is_caught_at_the_first_tick_that_differs() {
    let (mut world, mut schedule) = played();
    let replay = record(&mut world, &mut schedule, 10);
    let meddle = |mut rng: ResMut<Rng>| _ = rng.next_u64();
    schedule
        .add(&mut world, meddle.run_if(|world: &World| world.tick() >= 24))
        .unwrap();
    let mut playback = Playback::new(&mut world, replay).unwrap();
    assert!(matches!(
        playback.seek(&mut world, &mut schedule, 30),
        Err(Error::Diverged { tick: 24, .. })
    ));
}

#[test]
fn a_tick_run_past_the_recorder_is_noticed() {
    let (mut world, mut schedule) = played();
    let mut recorder = Recorder::new(&mut world).unwrap();
    advance(&mut world, &mut schedule, 1);
    assert!(matches!(
        recorder.run(&mut world, &mut schedule),
        Err(Error::OutsideReplay { tick: 21, .. })
    ));
}

#[test]
fn a_seek_back_plays_only_a_small_part_of_the_replay_again() {
    static RUNS: AtomicU64 = AtomicU64::new(0);
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    schedule
        .add(&mut world, |_: &mut World| _ = RUNS.fetch_add(1, Relaxed))
        .unwrap();
    advance(&mut world, &mut schedule, 1_000);
    let replay = record(&mut world, &mut schedule, 4_000);
    let mut playback = Playback::new(&mut world, replay).unwrap();
    playback.seek(&mut world, &mut schedule, 5_000).unwrap();
    for tick in (1_000..5_000).rev().step_by(333) {
        RUNS.store(0, Relaxed);
        playback.seek(&mut world, &mut schedule, tick).unwrap();
        assert!(RUNS.load(Relaxed) < 250, "{RUNS:?} ticks were played to reach {tick}");
    }
}

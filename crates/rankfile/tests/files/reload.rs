//! Reloads, also across rollbacks and replays.

use rankfile::prelude::*;
use rankfile::{Checksum, Error, Playback, Project, Recorder, Replay, Value};

use crate::{Adding, compiled, shown, spawn, world};

/// Loads a version of a game, with these fields in `Health` and this number as its script.
fn reload(world: &mut World, fields: &str, step: i64) -> Result<(), Error> {
    let text = format!(
        "component.Health = {{ {fields} }}
        descriptor.Ghost = {{ scripts = ['haunt'], components.Health.now = {step} }}
        spawn = [{{ descriptor = 'Ghost' }}]"
    );
    let project = Project::from_files([("game.toml", text), ("haunt.add", step.to_string())]);
    world.set_content(compiled(world, &project))
}

const FIRST: &str = "now = 'int'";
const GROWN: &str = "now = 'int', max = { type = 'int', default = 50 }";

/// Each tick runs the scripts and spawns a ghost.
fn game() -> (World, Schedule) {
    let (mut world, mut schedule) = (world(), Schedule::new());
    schedule.add(&mut world, script_pass(1.0)).unwrap();
    schedule
        .add(&mut world, |world: &mut World| _ = spawn(world, "Ghost"))
        .unwrap();
    (world, schedule)
}

fn started() -> (World, Schedule, Entity) {
    let (mut world, schedule) = game();
    reload(&mut world, FIRST, 1).unwrap();
    let ghost = spawn(&mut world, "Ghost");
    (world, schedule, ghost)
}

fn run(world: &mut World, schedule: &mut Schedule, ticks: usize) -> Vec<Checksum> {
    (0..ticks)
        .map(|_| schedule.run(world).map(|()| world.checksum()).unwrap())
        .collect()
}

#[test]
fn a_reload_adds_fields_swaps_code_keeps_script_fields_and_spawns_nothing() {
    let (mut world, mut schedule, ghost) = started();
    run(&mut world, &mut schedule, 2);
    reload(&mut world, GROWN, 10).unwrap();
    assert_eq!(world.len(), 3);
    assert_eq!(shown(&world, ghost, "Health"), "{ max = 50, now = 1 }");
    run(&mut world, &mut schedule, 1);
    assert_eq!(world.script::<Adding>(world.scripts_of(ghost)[0]).unwrap().total, 12);
    let later = spawn(&mut world, "Ghost");
    assert_eq!(shown(&world, later, "Health"), "{ max = 50, now = 10 }");
}

#[test]
fn any_other_change_to_a_schema_in_use_is_refused_and_changes_nothing() {
    let (mut world, mut schedule, _) = started();
    reload(&mut world, GROWN, 1).unwrap();
    run(&mut world, &mut schedule, 1);
    let checksum = world.checksum();
    let refusal = |result: Result<(), Error>| result.unwrap_err().to_string();
    assert!(refusal(reload(&mut world, FIRST, 2)).contains("`max` was removed"));
    assert!(refusal(reload(&mut world, "now = 'float', max = 'int', new = 'int'", 2)).contains("`int` to `float`"));
    assert!(refusal(world.set_content(compiled(&world, &Project::default()))).contains("no longer declared"));
    assert_eq!(world.checksum(), checksum);

    world.clear();
    reload(&mut world, "now = 'float'", 2).unwrap();
    let ghost = spawn(&mut world, "Ghost");
    assert_eq!(shown(&world, ghost, "Health"), "{ now = 2.0 }");
}

#[test]
fn a_rollback_across_a_reload_repeats_it_at_its_tick() {
    let (mut world, mut schedule, ghost) = started();
    let (mut snapshots, mut checksums) = (Vec::new(), Vec::new());
    for tick in 0..6 {
        snapshots.push(world.snapshot());
        if tick == 3 {
            reload(&mut world, GROWN, 10).unwrap();
        }
        checksums.extend(run(&mut world, &mut schedule, 1));
    }
    for tick in [1, 5, 3, 0, 4, 2] {
        world.restore(&snapshots[tick]).unwrap();
        assert_eq!(world.field(ghost, "Health", "max").is_ok(), tick > 3);
        assert_eq!(run(&mut world, &mut schedule, 6 - tick), checksums[tick..]);
    }
}

#[test]
fn a_replay_repeats_a_reload_that_fell_within_a_rollback() {
    let (mut world, mut schedule, _) = started();
    let (mut recorder, start) = (Recorder::new(&mut world).unwrap(), world.snapshot());
    (0..2).for_each(|_| recorder.run(&mut world, &mut schedule).unwrap());
    reload(&mut world, GROWN, 10).unwrap();
    recorder.run(&mut world, &mut schedule).unwrap();
    world.restore(&start).unwrap();
    (0..5).for_each(|_| recorder.run(&mut world, &mut schedule).unwrap());

    let (mut again, mut schedule) = game();
    let mut playback = Playback::new(&mut again, Replay::from_bytes(&recorder.replay().to_bytes()).unwrap()).unwrap();
    for tick in [5, 1, 5] {
        playback.seek(&mut again, &mut schedule, tick).unwrap();
        assert_eq!(
            again.content().unwrap().hash() == world.content().unwrap().hash(),
            tick > 2
        );
    }
    assert_eq!(again.checksum(), world.checksum());
}

#[test]
fn two_reloads_before_one_tick_roll_back_exactly() {
    let (mut world, mut schedule, _) = started();
    run(&mut world, &mut schedule, 1);
    let before = world.snapshot();
    reload(&mut world, GROWN, 2).unwrap();
    let other_default = GROWN.replace("50", "60");
    assert!(
        reload(&mut world, &other_default, 3)
            .unwrap_err()
            .to_string()
            .contains("run a tick")
    );
    reload(&mut world, &format!("{GROWN}, more = 'bool'"), 3).unwrap();
    let checksums = run(&mut world, &mut schedule, 2);
    world.restore(&before).unwrap();
    assert_eq!(run(&mut world, &mut schedule, 2), checksums);
    reload(&mut world, &format!("{other_default}, more = 'bool'"), 3).unwrap();
}

#[test]
fn values_made_before_a_reload_never_enter_a_column_in_their_old_shape() {
    let (mut world, _, _) = started();
    let ghost = world.descriptor("Ghost").unwrap();
    let in_code = world.define("Boss").with(ghost).build().unwrap();
    let overridden = |world: &World| {
        world
            .overridden(ghost, [("Health", Value::Map(Default::default()))])
            .unwrap()
    };
    let old = overridden(&world);
    reload(&mut world, GROWN, 2).unwrap();

    let boss = world.spawn(in_code);
    assert_eq!(shown(&world, boss, "Health"), "{ max = 50, now = 1 }");
    world.spawn(overridden(&world));
    assert!(
        world
            .try_spawn(old)
            .unwrap_err()
            .to_string()
            .contains("make the override again")
    );
}

#[test]
fn a_save_opens_under_newer_content() {
    let (mut world, _, ghost) = started();
    let (mut newer, _) = game();
    reload(&mut newer, GROWN, 10).unwrap();
    newer.load(&world.save().unwrap()).unwrap();
    assert_eq!(shown(&newer, ghost, "Health"), "{ max = 50, now = 1 }");
}

#[test]
fn a_replay_gives_the_project_that_it_began_under() {
    let (mut world, mut schedule, _) = started();
    let first = world.content().unwrap().project().clone();
    let mut recorder = Recorder::new(&mut world).unwrap();
    reload(&mut world, GROWN, 10).unwrap();
    recorder.run(&mut world, &mut schedule).unwrap();
    assert!(recorder.replay().project().unwrap().files().eq(first.files()));
}

//! The targets. Each says whether its input was accepted, and panics if a promise was broken.

use std::hint::black_box;

use rankfile::prelude::*;
use rankfile::{Error, Fragment, Playback, Replay, Save};
use toml::de::{DeTable, DeValue};

use crate::file::{FRAGMENT, REPLAY, SAVE, reseal};
use crate::program::{self, game, program};

/// Ends one version of a project, in an input that goes on with a reload.
pub const RELOAD: &str = "\n#reload\n";

/// Larger counts are within the limits, and would only spend the fuzzer's time.
const SPAWNS: u64 = 70;
const TICKS: usize = 8;

/// What a file holds must not reach a terminal as a command.
pub(crate) fn print(text: impl ToString) {
    let text = text.to_string();
    assert!(
        !text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'),
        "{text:?} is not plain text"
    );
}

pub(crate) fn shown<T>(result: Result<T, Error>) -> Option<T> {
    result.map_err(print).ok()
}

/// A world that took a file in is like any other: it saves, has one future, rolls back and empties.
fn exercise(world: &mut World, schedule: &mut Schedule) {
    world.assert_invariants();
    let (start, checksum) = (world.snapshot(), world.checksum());
    let (mut twin, mut twin_schedule) = program();
    world
        .content()
        .into_iter()
        .for_each(|content| twin.set_content(content.clone()).unwrap());
    twin.load(&world.save().unwrap()).unwrap();
    assert_eq!(twin.checksum(), checksum, "a save of it loads as another state");
    for (world, schedule) in [(&mut *world, schedule), (&mut twin, &mut twin_schedule)] {
        world.spawn(());
        (0..2).for_each(|_| _ = shown(schedule.run(world)));
    }
    assert_eq!(twin.checksum(), world.checksum(), "equal states had different futures");
    world.restore(&start).unwrap();
    assert_eq!(world.checksum(), checksum, "a restore gave another state");
    twin.clear();
    twin.assert_invariants();
}

/// Loads a save, whatever its checksum.
pub fn save(data: &[u8]) -> bool {
    shown(Save::from_bytes(data.into()));
    let Some(save) = shown(Save::from_bytes(reseal(SAVE, data))) else {
        return false;
    };
    shown(save.dump()).into_iter().for_each(print);

    let (mut world, mut schedule) = program();
    world.set_content(game()).unwrap();
    world.spawn(world.descriptor("Chest").unwrap());
    let before = world.checksum();
    let is_loaded = shown(world.load(&save)).is_some();
    if is_loaded {
        exercise(&mut world, &mut schedule);
    } else {
        assert_eq!(world.checksum(), before, "a refused save changed the world");
    }
    is_loaded
}

/// Instantiates a fragment, whatever its checksum: with its outside handles dead, and with them kept.
pub fn fragment(data: &[u8]) -> bool {
    shown(Fragment::from_bytes(data.into()));
    let Some(fragment) = shown(Fragment::from_bytes(reseal(FRAGMENT, data))) else {
        return false;
    };
    shown(fragment.dump()).into_iter().for_each(print);

    let (mut world, mut schedule) = program();
    world.set_content(game()).unwrap();
    world.spawn(world.descriptor("Chest").unwrap());
    for keeps_outside in [false, true] {
        let before = world.checksum();
        if shown(world.instantiate_with(&fragment, |old| keeps_outside.then_some(old))).is_none() {
            assert_eq!(world.checksum(), before, "a refused fragment changed the world");
            return false;
        }
    }
    let again = world.extract(world.read::<Entity>().include_disabled()).unwrap();
    Fragment::from_bytes(again.into_bytes()).unwrap();
    exercise(&mut world, &mut schedule);
    true
}

/// Plays a replay, whatever its checksum, and on past ticks that diverge.
pub fn replay(data: &[u8]) -> bool {
    shown(Replay::from_bytes(data));
    let Some(replay) = shown(Replay::from_bytes(&reseal(REPLAY, data))) else {
        return false;
    };
    let (ticks, bytes) = (replay.ticks(), replay.to_bytes());
    assert!(
        Replay::from_bytes(&bytes).unwrap().to_bytes() == bytes,
        "a copy of it is another replay"
    );

    let (mut world, mut schedule) = program();
    let before = world.checksum();
    let Some(mut playback) = shown(Playback::new(&mut world, replay)) else {
        assert_eq!(world.checksum(), before, "a refused replay changed the world");
        return false;
    };
    let start = world.checksum();
    let steps = ticks.clone().take(TICKS);
    let failures = steps
        .filter(|_| shown(playback.step(&mut world, &mut schedule)).is_none())
        .count();
    exercise(&mut world, &mut schedule);
    playback.seek(&mut world, &mut schedule, ticks.start).unwrap();
    assert_eq!(world.checksum(), start, "seeking to the start gave another state");
    failures == 0
}

/// The sum of the written counts of a project that compiles.
fn spawns(project: &rankfile::Project) -> u64 {
    let count = |spawn: &DeValue<'_>| {
        let digits = spawn.get("count")?.get_ref().as_integer()?;
        u64::from_str_radix(digits.as_str(), digits.radix()).ok()
    };
    let in_file = |(_, text)| {
        let root = DeTable::parse(text).ok()?;
        let entries = root.get_ref().get("spawn")?.get_ref().as_array()?;
        Some(
            entries
                .iter()
                .filter_map(|entry| count(entry.get_ref()))
                .fold(0, u64::saturating_add),
        )
    };
    project.files().filter_map(in_file).fold(0, u64::saturating_add)
}

/// Compiles, loads and populates each version of a project in turn.
pub fn project(data: &[u8]) -> bool {
    let (mut world, mut schedule) = program();
    let mut is_loaded = false;
    for project in String::from_utf8_lossy(data)
        .split(RELOAD)
        .take(3)
        .map(program::project)
    {
        let before = world.checksum();
        is_loaded = shown(world.compile(&project).and_then(|content| world.set_content(content))).is_some();
        if !is_loaded {
            assert_eq!(world.checksum(), before, "a refused project changed the world");
            continue;
        }
        let mut largest_tree = 0;
        for description in world.describe(&project).unwrap() {
            black_box((description.source(), description.origins()));
            let id = world.descriptor(description.name()).unwrap();
            let size = world.tree_size(id).unwrap() as u64;
            largest_tree = largest_tree.max(size);
            if !description.is_abstract() && size <= SPAWNS {
                world.spawn(id);
            }
        }
        if spawns(&project) <= SPAWNS && largest_tree <= SPAWNS {
            world.populate().unwrap();
        }
        exercise(&mut world, &mut schedule);
    }
    is_loaded
}

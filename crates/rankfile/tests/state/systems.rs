//! What a save holds for systems: readers, memories and unread changes.

use std::sync::{Arc, Mutex};

use rankfile::prelude::*;
use rankfile::{Kind, Migrations, System, Value};
use serde::{Deserialize, Serialize};

#[derive(Event, Clone, Serialize, Deserialize)]
struct Ping(u32);

/// What systems saw, in order.
type Seen = Arc<Mutex<Vec<u32>>>;

fn program(systems: impl IntoIterator<Item = System>) -> (World, Schedule) {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.set_threads(1);
    systems
        .into_iter()
        .for_each(|system| _ = schedule.add(&mut world, system).unwrap());
    (world, schedule)
}

/// What a new program sees in its first tick, after it has loaded the state of `old`.
fn seen_after_load<const N: usize>(
    old: &mut World,
    migrations: Migrations,
    systems: impl FnOnce(&Seen) -> [System; N],
) -> Vec<u32> {
    let seen = Seen::default();
    let (mut world, mut schedule) = program(systems(&seen));
    world.set_migrations(migrations);
    world.load(&old.save().unwrap()).unwrap();
    schedule.run(&mut world).unwrap();
    seen.lock().unwrap().clone()
}

fn reader(name: &str, seen: &Seen) -> System {
    let seen = seen.clone();
    (move |pings: EventReader<Ping>| seen.lock().unwrap().extend(pings.iter().map(|ping| ping.0))).named(name)
}

/// `prompt` has read the first of two events, and `late` neither.
fn two_readers() -> World {
    let seen = Seen::default();
    let (mut world, mut schedule) = program([reader("prompt", &seen), reader("late", &seen).run_if(|_: &World| false)]);
    world.send(Ping(1));
    schedule.run(&mut world).unwrap();
    world.send(Ping(2));
    world
}

#[test]
fn each_reader_of_an_event_resumes_where_it_was() {
    let readers = |seen: &Seen| [reader("prompt", seen), reader("late", seen)];
    assert_eq!(
        seen_after_load(&mut two_readers(), Migrations::new(), readers),
        [2, 1, 2]
    );
}

#[test]
fn a_renamed_reader_resumes_where_it_was() {
    let migrations = Migrations::new().rename(Kind::System, "prompt", "eager");
    let readers = |seen: &Seen| [reader("eager", seen), reader("late", seen)];
    assert_eq!(seen_after_load(&mut two_readers(), migrations, readers), [2, 1, 2]);
}

#[test]
fn unread_events_are_converted() {
    let migrations = Migrations::new().convert(Kind::Event, "Ping", |value| {
        *value = Value::Int(value.as_int().ok_or("not a number")? * 10);
        Ok(())
    });
    let readers = |seen: &Seen| [reader("prompt", seen), reader("late", seen)];
    assert_eq!(seen_after_load(&mut two_readers(), migrations, readers), [20, 10, 20]);
}

#[test]
fn a_renamed_system_keeps_each_of_its_memories() {
    fn counter(name: &str, seen: &Seen) -> System {
        let seen = seen.clone();
        let count = move |mut ones: Memory<u32>, mut tens: Memory<u32>| {
            (*ones, *tens) = (*ones + 1, *tens + 10);
            seen.lock().unwrap().extend([*ones, *tens]);
        };
        count.named(name)
    }
    // Only a number after `#` tells one memory from another.
    let (mut old, mut schedule) = program([counter("old#a", &Seen::default())]);
    schedule.run(&mut old).unwrap();
    let migrations = Migrations::new().rename(Kind::System, "old#a", "new");
    assert_eq!(
        seen_after_load(&mut old, migrations, |seen| [counter("new", seen)]),
        [2, 20]
    );
}

#[test]
fn unread_changes_follow_a_rename_when_both_names_hold_a_colon() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(track, name = "game:Heat")]
    struct Heat(u32);
    fn watcher(name: &str, seen: &Seen) -> System {
        let seen = seen.clone();
        (move |hot: Query<&Heat, Changed<Heat>>| hot.for_each(|heat| seen.lock().unwrap().push(heat.0))).named(name)
    }
    let (mut old, mut schedule) = program([watcher("game:old", &Seen::default())]);
    old.spawn(Heat(1));
    schedule.run(&mut old).unwrap();
    old.spawn(Heat(2));
    let migrations = Migrations::new().rename(Kind::System, "game:old", "new");
    assert_eq!(
        seen_after_load(&mut old, migrations, |seen| [watcher("new", seen)]),
        [2]
    );
}

//! Systems that keep state under their names: missing readers, shared names and abandoned readers.

use std::cell::RefCell;

use rankfile::prelude::*;
use rankfile::{System, Verify};
use serde::{Deserialize, Serialize};

#[derive(Event, Clone, Serialize, Deserialize)]
struct Knock;

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Heard(usize);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(track)]
struct Ajar;

fn listener() -> System {
    (|knocks: EventReader<Knock>, mut heard: ResMut<Heard>| heard.0 += knocks.len()).named("count")
}

fn quiet_world() -> World {
    let mut world = World::new();
    world.insert_resource(Heard(0));
    world
}

fn schedule_of(world: &mut World, system: System) -> Schedule {
    let mut schedule = Schedule::new();
    schedule.add(world, system).unwrap();
    schedule
}

#[test]
fn a_reader_that_a_save_or_a_snapshot_lacks_hears_the_next_event_once() {
    for by_load in [true, false] {
        let mut world = quiet_world();
        let (save, snapshot, checksum) = (world.save().unwrap(), world.snapshot(), world.checksum());
        let mut schedule = schedule_of(&mut world, listener());
        if by_load {
            world.load(&save)
        } else {
            world.restore(&snapshot)
        }
        .unwrap();
        assert_eq!(world.checksum(), checksum);
        world.send(Knock);
        for _ in 0..2 {
            schedule.run(&mut world).unwrap();
            assert_eq!(world.resource::<Heard>().unwrap().0, 1);
        }
    }
}

#[test]
fn a_load_starts_no_reader_that_is_removed_dropped_or_for_presentation() {
    let mut world = quiet_world();
    let (save, checksum) = (world.save().unwrap(), world.checksum());
    let mut schedule = schedule_of(&mut world, listener());
    drop(schedule_of(&mut world, listener().named("dropped")));
    let mut drawing = Schedule::presentation();
    drawing
        .add(&mut world, (|_: EventReader<Knock>| {}).named("draw"))
        .unwrap();
    world.load(&save).unwrap();
    schedule.remove(&mut world, "count").unwrap();
    world.send(Knock);
    assert_eq!(world.checksum(), checksum);
}

#[test]
fn a_name_that_two_schedules_share_is_named() {
    let kinds: [(fn() -> System, &str); 3] = [
        (listener, "the events `Knock`"),
        (|| (|_: Memory<u8>| {}).named("count"), "a `Memory`"),
        (
            || (|_: Query<Entity, Changed<Ajar>>| {}).named("count"),
            "the changes to `Ajar`",
        ),
    ];
    for (system, data) in kinds {
        let message = format!("two schedules have a system named `count`, and so share {data}");
        let others = RefCell::new(Vec::new());
        let setup = || {
            let mut world = quiet_world();
            others.borrow_mut().push(schedule_of(&mut world, system()));
            let schedule = schedule_of(&mut world, system());
            assert!(schedule.to_string().contains(&message), "{schedule}");
            Ok((world, schedule))
        };
        let error = Verify::new(setup).run().unwrap_err();
        assert!(
            matches!(error, Error::SharedSystemName { system: "count", .. }),
            "{error}"
        );
    }
}

#[test]
fn a_rebuilt_schedule_and_a_presentation_namesake_are_no_mistake() {
    let others = RefCell::new(Vec::new());
    let setup = || {
        let mut world = quiet_world();
        let system = || (|_: Memory<u8>, _: Memory<u8>, _: EventReader<Knock>| {}).named("count");
        drop(schedule_of(&mut world, system()));
        let mut drawing = Schedule::presentation();
        drawing.add(&mut world, system())?;
        others.borrow_mut().push(drawing);
        let schedule = schedule_of(&mut world, system());
        assert!(!schedule.to_string().contains("warning"), "{schedule}");
        Ok((world, schedule))
    };
    Verify::new(setup).ticks(3).run().unwrap();
}

#[test]
fn a_reader_that_no_schedule_runs_is_named_unless_it_was_removed() {
    let verify = |removed: bool| {
        let setup = || {
            let mut world = quiet_world();
            let mut menu = schedule_of(&mut world, listener());
            if removed {
                menu.remove(&mut world, "count")?;
            }
            drop(menu);
            let schedule = schedule_of(&mut world, (|| {}).into_system());
            let warning = "no schedule runs the system `count`, so the events `Knock` pile up";
            assert_eq!(schedule.to_string().contains(warning), !removed, "{schedule}");
            Ok((world, schedule))
        };
        Verify::new(setup).ticks(3).run()
    };
    assert!(matches!(
        verify(false),
        Err(Error::AbandonedReader { system: "count", .. })
    ));
    verify(true).unwrap();
}

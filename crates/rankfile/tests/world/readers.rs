//! Each reader sees each event and each change once.

use rankfile::System;

use crate::common::*;

fn events(name: &str, log: &Log) -> System {
    let log = log.clone();
    (move |pings: EventReader<Ping>| pings.iter().for_each(|ping| log.push(ping.0))).named(name)
}

fn changes(name: &str, log: &Log) -> System {
    let log = log.clone();
    (move |changed: Query<Entity, Changed<Heat>>| changed.for_each(|entity| log.push(entity))).named(name)
}

fn send_tick(mut pings: EventWriter<Ping>, mut next: Memory<u32>) {
    pings.send(Ping(*next));
    *next += 1;
}

fn tenth_tick(world: &World) -> bool {
    world.tick() % 10 == 9
}

#[test]
fn readers_before_after_and_seldom_each_see_every_event_once() -> Result<(), Error> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    let [before, after, seldom] = [(); 3].map(|()| Log::default());
    world.send(Ping(99));
    schedule
        .add(&mut world, events("before", &before))?
        .add(&mut world, send_tick.named("send"))?;
    schedule
        .add(&mut world, events("after", &after))?
        .add(&mut world, events("seldom", &seldom).run_if(tenth_tick))?;
    (0..25).try_for_each(|_| schedule.run(&mut world))?;
    assert_eq!(
        [before, after, seldom].map(|log| shown(log.take())),
        [0..24, 0..25, 0..20].map(shown)
    );
    Ok(())
}

#[test]
fn a_reader_that_runs_once_in_ten_ticks_misses_no_change() -> Result<(), Error> {
    let (mut world, mut schedule, log) = (World::new(), Schedule::new(), Log::default());
    let entities = world.spawn_batch((0..200).map(Heat));
    schedule.add(&mut world, changes("seldom", &log).run_if(tenth_tick))?;
    for tick in 0..20 {
        for entity in [entities[199 - tick * 10], entities[0]] {
            world.query_one::<Mut<Heat>>(entity).unwrap().0 += 1;
        }
        schedule.run(&mut world)?;
    }
    let batch = |start: usize| {
        [0].into_iter()
            .chain((start..start + 100).step_by(10))
            .map(|i| entities[i])
    };
    assert_eq!(shown(log.take()), shown(batch(109).chain(batch(9))));
    Ok(())
}

#[test]
fn an_insertion_or_a_write_is_a_change_and_a_read_is_not() -> Result<(), Error> {
    let (mut world, mut schedule, log) = (World::new(), Schedule::new(), Log::default());
    let old = world.spawn_batch((0..5).map(Heat));
    schedule.add(&mut world, changes("watch", &log))?;
    world.query::<Mut<Heat>>().par_for_each(|mut heat| {
        if heat.0 == 1 {
            heat.0 = 1;
        }
    });
    world.set_field(old[2], "Heat", "", rankfile::Value::Int(0))?;
    world.insert(old[3], Heat(0))?;
    world.despawn(old[3])?;
    world.spawn(Heat(0));
    world.insert(old[4], Heat(0))?;
    world.remove::<Heat>(old[4])?;
    world.clone_entity(old[0])?;
    (0..2).try_for_each(|_| schedule.run(&mut world))?;
    assert_eq!(shown(log.take()), "1v1 2v1 3v2 5v1");
    Ok(())
}

#[test]
fn a_readers_own_writes_count_at_its_next_run() -> Result<(), Error> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    let cool =
        |hot: Query<Mut<Heat>, Changed<Heat>>| hot.into_iter().filter(|it| it.0 > 5).for_each(|mut it| it.0 -= 1);
    schedule.add(&mut world, cool.named("cool"))?;
    let entity = world.spawn(Heat(8));
    let values = [(); 4].map(|()| {
        schedule
            .run(&mut world)
            .map(|()| world.get::<Heat>(entity).unwrap().0)
            .unwrap()
    });
    assert_eq!(values, [7, 6, 5, 5]);
    Ok(())
}

#[test]
fn a_backlog_is_state_and_goes_with_its_system() -> Result<(), Error> {
    let (mut world, mut schedule, log) = (World::new(), Schedule::new(), Log::default());
    let entity = world.spawn(Heat(0));
    let bare = world.checksum();
    schedule
        .add(&mut world, events("events", &log))?
        .add(&mut world, changes("changes", &log))?;
    let quiet = world.checksum();
    world.send(Ping(1));
    let one_unread = world.checksum();
    world.insert(entity, Heat(0))?;
    assert!(quiet != one_unread && one_unread != world.checksum());
    schedule.remove(&mut world, "events")?;
    schedule.remove(&mut world, "changes")?;
    world.send(Ping(2));
    world.insert(entity, Heat(0))?;
    assert_eq!(world.checksum(), bare);
    schedule
        .add(&mut world, events("events", &log))?
        .add(&mut world, changes("changes", &log))?
        .run(&mut world)?;
    assert!(log.take().is_empty());
    Ok(())
}

#[test]
fn a_reader_that_is_newer_than_the_loaded_state_misses_nothing_from_then_on() -> Result<(), Error> {
    let old_save = World::new().save()?;
    let (mut world, mut schedule, [prompt, seldom]) = (World::new(), Schedule::new(), [(); 2].map(|()| Log::default()));
    schedule
        .add(&mut world, send_tick.named("send"))?
        .add(&mut world, events("prompt", &prompt))?;
    schedule.add(&mut world, events("seldom", &seldom).run_if(tenth_tick))?;
    world.load(&old_save)?;
    (0..10).try_for_each(|_| schedule.run(&mut world))?;
    assert_eq!([prompt, seldom].map(|log| shown(log.take())), [0..10, 0..10].map(shown));
    Ok(())
}

#[test]
fn a_listener_gets_copies_with_their_ticks_and_is_not_state() {
    let mut world = World::new();
    let checksum = world.checksum();
    let listener = world.listen::<Ping>();
    world.send(Ping(1));
    assert_eq!(world.checksum(), checksum);
    world.run_tick(|_| {});
    world.send_named("Ping", rankfile::Value::Int(2)).unwrap();
    assert_eq!(
        (listener.take(), listener.take()),
        (vec![(0, Ping(1)), (1, Ping(2))], vec![])
    );
    assert_eq!(
        message(world.send_named("Pong", rankfile::Value::Null)),
        "unknown event `Pong`; did you mean `Ping`?"
    );
}

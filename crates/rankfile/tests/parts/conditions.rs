use rankfile::{Kind, Migrations, Tick, every, on_event, run_once};

use super::*;

fn ticks<const N: usize>(world: &mut World, schedule: &mut Schedule) -> [String; N] {
    std::array::from_fn(|_| tick(world, schedule))
}

#[test]
fn conditions_count_the_times_that_they_are_asked() -> Outcome {
    let (mut world, mut schedule) = start();
    let late = |tick: Tick| *tick >= 2;
    schedule.add(&mut world, say("third").named("third").run_if(every(3)))?;
    schedule.add(&mut world, say("once").named("once").run_if(late).run_if(run_once()))?;
    schedule.add(&mut world, say("both").named("both").run_if(every(2)).run_if(every(2)))?;
    assert_eq!(
        ticks(&mut world, &mut schedule),
        ["third both", "", "once", "third", "both"]
    );
    Ok(())
}

#[test]
#[should_panic = "a period of at least 1"]
fn every_zero_panics() {
    _ = every(0);
}

#[test]
fn a_condition_with_memory_needs_a_name_and_goes_with_its_system() -> Outcome {
    let (mut world, mut schedule) = start();
    let blank = world.checksum();
    assert!(message(schedule.add(&mut world, say("").run_if(run_once()))).contains("in a run condition keeps state"));
    schedule.add(
        &mut world,
        hear.named("hear").run_if(on_event::<Ping>()).run_if(every(2)),
    )?;
    assert!(world.dump()?.to_string().contains("resource $memory:$if2:hear = 0"));
    schedule.remove(&mut world, "hear")?;
    assert_eq!(world.checksum(), blank);
    Ok(())
}

#[test]
fn on_event_leaves_the_events_to_the_system() -> Outcome {
    let (mut world, mut schedule) = start();
    let send = |tick: Tick, mut pings: EventWriter<Ping>| (1..=*tick % 2 * 2).for_each(|n| pings.send(Ping(n as u32)));
    schedule.add(&mut world, send)?;
    schedule.add(
        &mut world,
        (say("got"), hear.named("hear")).named("all").run_if(on_event::<Ping>()),
    )?;
    assert_eq!(ticks(&mut world, &mut schedule), ["", "got 1 2", ""]);
    Ok(())
}

#[test]
fn a_condition_sees_the_changes_of_earlier_systems() -> Outcome {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(track)]
    struct Heat(u32);
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Stove;

    let build = || {
        let (mut world, mut schedule) = start();
        let warm = |heats: Query<Mut<Heat>>, tick: Tick| {
            heats.for_each(|mut heat| {
                if *tick == 2 {
                    heat.0 += 1
                }
            })
        };
        let warmed = |stoves: Query<&Stove, Changed<Heat>>| !stoves.is_empty();
        schedule.add(&mut world, (warm, say("warm").named("warm").run_if(warmed)))?;
        Ok::<_, Error>((world, schedule))
    };
    let (mut saved, (mut world, mut schedule)) = (build()?.0, build()?);
    saved.spawn((Heat(0), Stove));
    world.load(&saved.save()?)?;
    assert_eq!(ticks(&mut world, &mut schedule), ["warm", "", "warm", ""]);
    Ok(())
}

#[test]
fn a_tuple_asks_its_condition_once_at_its_turn() -> Outcome {
    let (mut world, mut schedule) = start();
    let is_silent = |log: Res<Log>| log.0.is_empty();
    let exclusive = |world: &mut World| world.resource_mut::<Log>().map(|log| log.0.push("b".into()));
    let inner = (say("c"), say("d")).named("inner").run_if(every(2));
    schedule.add(&mut world, say("noise").run_if(|tick: Tick| *tick == 1))?;
    schedule.add(
        &mut world,
        (say("a"), exclusive, inner).named("outer").run_if(is_silent),
    )?;
    schedule.add(&mut world, say("z"))?;
    assert_eq!(
        ticks(&mut world, &mut schedule),
        ["a b c d z", "noise z", "a b z", "a b c d z"]
    );
    assert_eq!(schedule.timings().count(), 6);

    schedule.remove(&mut world, "outer")?;
    assert_eq!(tick(&mut world, &mut schedule), "z");
    assert!(!world.dump()?.to_string().contains("$memory"));
    Ok(())
}

#[test]
fn a_system_with_no_conflict_still_waits_for_its_tuples_condition() -> Outcome {
    let (mut world, mut schedule) = start();
    let spawn = |commands: &mut Commands| _ = commands.spawn(());
    schedule.add(&mut world, say("a"))?;
    schedule.add(&mut world, (spawn, spawn).run_if(|log: Res<Log>| !log.0.is_empty()))?;
    schedule.run(&mut world)?;
    assert_eq!(world.len(), 2);

    world.remove_resource::<Log>();
    assert!(matches!(schedule.run(&mut world), Err(Error::Tick { errors, .. }) if errors.len() == 2));
    assert_eq!(world.len(), 2);
    Ok(())
}

#[test]
fn a_tuple_is_added_whole_or_not_at_all() {
    let (mut world, mut schedule) = start();
    let blank = world.checksum();
    assert!(schedule.add(&mut world, (hear.named("hear"), hear)).is_err());
    assert!(
        schedule
            .add(&mut world, (hear.named("hear"), say("").named("hear")))
            .is_err()
    );
    assert_eq!((schedule.timings().count(), world.checksum()), (0, blank));
}

#[test]
fn a_reader_can_drop_what_it_missed() -> Outcome {
    for mut schedule in [Schedule::new(), Schedule::presentation()] {
        let mut world = World::new();
        let heard = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
        let reader = |name: &'static str| {
            let heard = heard.clone();
            (move |pings: EventReader<Ping>| heard.lock().unwrap().push((name, pings.len()))).named(name)
        };
        schedule.add(&mut world, reader("keeps").run_if(every(3)))?;
        schedule.add(
            &mut world,
            (reader("drops"),).named("all").run_if(every(3)).drop_missed_events(),
        )?;
        for _ in 0..4 {
            world.send(Ping(0));
            schedule.run(&mut world)?;
        }
        assert_eq!(
            *heard.lock().unwrap(),
            [("keeps", 1), ("drops", 1), ("keeps", 3), ("drops", 1)]
        );
    }
    Ok(())
}

#[test]
fn a_conditions_state_follows_its_systems_migrations() -> Outcome {
    let counter = |name| {
        let count = |mut count: Memory<u8>, mut log: ResMut<Log>| {
            *count += 1;
            log.0.push(count.to_string());
        };
        count.named(name).run_if(on_event::<Ping>()).run_if(every(2))
    };
    let (mut old, mut schedule) = start();
    schedule.add(&mut old, counter("old"))?;
    old.send(Ping(0));
    assert_eq!(tick(&mut old, &mut schedule), "1");
    old.send(Ping(0));
    let save = old.save()?;

    let (mut new, mut schedule) = start();
    schedule.add(&mut new, counter("new"))?;
    assert!(message(new.load(&save)).contains("$if2:old"));
    let renamed = Migrations::new().rename(Kind::System, "old", "new");
    new.set_migrations(renamed.convert(Kind::System, "new", |count| {
        *count = rankfile::Value::of(&10).unwrap();
        Ok(())
    }));
    new.load(&save)?;
    assert_eq!(tick(&mut new, &mut schedule), "");
    new.send(Ping(0));
    assert_eq!(tick(&mut new, &mut schedule), "11");

    let mut without = World::new();
    without.set_migrations(Migrations::new().discard(Kind::System, "old"));
    without.load(&save)?;

    let (mut ungated, mut schedule) = start();
    schedule.add(
        &mut ungated,
        (|_: Memory<u8>| {}).named("old").run_if(on_event::<Ping>()),
    )?;
    ungated.set_migrations(Migrations::new().discard(Kind::System, "$if2:old"));
    ungated.load(&save)
}

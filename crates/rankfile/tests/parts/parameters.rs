use rankfile::{IntoCondition, SystemParam, Tick};

use super::*;

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
struct Gun(u64);

#[test]
fn the_tick_is_read_beside_a_writer_and_conflicts_with_nothing() -> Outcome {
    let (mut world, mut schedule) = start();
    let gun = world.spawn(Gun(9));
    schedule.add(&mut world, |guns: Query<&mut Gun>, tick: Tick| {
        guns.for_each(|gun| gun.0 = *tick)
    })?;
    schedule.add(&mut world, say("even").run_if(|tick: Tick| tick.is_multiple_of(2)))?;
    assert!(!schedule.to_string().contains("wave 2"));
    for (number, said) in (0..).zip(["even", "", "even"]) {
        assert_eq!(tick(&mut world, &mut schedule), said);
        assert_eq!(world.get::<Gun>(gun).unwrap().0, number);
    }
    Ok(())
}

#[test]
fn single_wants_exactly_one_match() -> Outcome {
    let mut world = World::new();
    assert!(matches!(
        world.read::<&Gun>().single(),
        Err(Error::NotSingle { count: 0, .. })
    ));
    let (first, second) = (world.spawn(Gun(1)), world.spawn(Gun(2)));
    let refusal = message(world.read::<&Gun>().single());
    assert_eq!(refusal, "`Query<&Gun>` must match exactly one entity, but matches 2");
    world.set_enabled(first, false)?;
    world.query::<&mut Gun>().single()?.0 = 7;
    assert_eq!(world.get::<Gun>(second).unwrap().0, 7);
    Ok(())
}

/// It is more public than the types of its fields.
#[derive(SystemParam)]
pub struct Armoury<'w> {
    guns: Query<'w, &'static mut Gun>,
    commands: &'w mut Commands,
    inbox: Inbox<'w, Ping>,
}

#[derive(SystemParam)]
struct Inbox<'w, T: Event>(EventReader<'w, T>, Memory<'w, u64>, Res<'w, Log>);

fn arm(mut armoury: Armoury) {
    let Inbox(pings, count, log) = &mut armoury.inbox;
    **count += (pings.len() + log.0.len()) as u64;
    armoury.guns.for_each(|gun| gun.0 = **count);
    armoury.commands.spawn(Gun(0));
}

#[test]
fn a_derived_parameter_does_all_that_its_fields_do() -> Outcome {
    let (mut world, mut schedule) = start();
    let blank = world.checksum();
    schedule.add(&mut world, arm.named("arm"))?.remove(&mut world, "arm")?;
    assert_eq!(world.checksum(), blank);

    let gated = arm.named("arm").run_if(|tick: Tick| *tick != 1);
    schedule.add(&mut world, gated.drop_missed_events())?;
    for _ in 0..3 {
        world.send(Ping(0));
        schedule.run(&mut world)?;
    }
    assert!(world.read::<&Gun>().iter().map(|gun| gun.0).eq([2, 0]));

    world.remove_resource::<Log>();
    assert!(message(schedule.run(&mut world)).contains("`Log` is missing"));
    let clash = |_: Armoury, _: Query<&Gun>| {};
    assert!(message(schedule.add(&mut world, clash.named("clash"))).contains("conflict over `Gun`"));
    Ok(())
}

#[test]
fn a_function_that_is_known_only_by_its_bound_is_a_system_or_a_condition() -> Outcome {
    fn has_guns(count: usize) -> impl Fn(Query<&Gun>, Tick) -> bool {
        move |guns, _| guns.count() == count
    }
    fn generic(system: impl Fn(ResMut<Log>) + Send + Sync + 'static) -> rankfile::System {
        system.into_system()
    }
    // The bounds that a caller of the first release could spell out.
    fn spelt_out<P: SystemParam + 'static, F>(condition: F) -> impl IntoCondition<fn(P)>
    where
        F: Fn(P) -> bool + for<'w> Fn(P::Item<'w>) -> bool + Send + Sync + 'static,
    {
        condition
    }
    let (mut world, mut schedule) = start();
    let boxed: Box<dyn Fn(ResMut<Log>) + Send + Sync> = Box::new(say("boxed"));
    schedule.add(
        &mut world,
        (say("none").run_if(has_guns(0)), say("one").run_if(has_guns(1))),
    )?;
    schedule.add(
        &mut world,
        (boxed, generic(say("generic")).run_if(spelt_out(|_: Tick| true))),
    )?;
    assert_eq!(tick(&mut world, &mut schedule), "none boxed generic");
    Ok(())
}

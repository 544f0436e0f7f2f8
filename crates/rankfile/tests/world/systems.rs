//! Schedules: their order, their parameters and their errors.

use std::time::Duration;

use rankfile::FixedTimestep;

use crate::common::*;

#[derive(Resource, Default)]
#[resource(local)]
struct Screen(Vec<u32>);

fn double(all: Query<&mut Small>) {
    all.for_each(|small| small.0 *= 2);
}

fn total(all: Query<&Small>, mut score: ResMut<Score>) {
    score.0 = all.iter().map(|small| small.0).sum();
}

fn count(mut runs: Memory<u32>, mut score: ResMut<Score>) {
    *runs += 1;
    score.0 = *runs;
}

fn scored() -> (World, Schedule) {
    let mut world = World::new();
    world.insert_resource(Score(0));
    (world, Schedule::new())
}

fn score_after_tick(world: &mut World, schedule: &mut Schedule) -> u32 {
    schedule.run(world).unwrap();
    world.resource::<Score>().unwrap().0
}

fn refused<M>(mut schedule: Schedule, system: impl IntoSystem<M>) -> String {
    let message = refusal(&mut World::new(), |world| schedule.add(world, system).map(drop));
    assert_eq!(schedule.to_string(), "");
    message
}

#[test]
fn commands_apply_at_the_end_of_the_stage_in_system_order() -> Result<(), Error> {
    let (mut world, mut schedule) = scored();
    schedule.add(&mut world, double)?;
    // This one waits for `double`, and so runs after the next.
    schedule.add(&mut world, |_: Query<&Small>, commands: &mut Commands| {
        _ = commands.spawn(Small(1))
    })?;
    schedule
        .add(&mut world, |commands: &mut Commands| _ = commands.spawn(Small(10)))?
        .add(&mut world, total)?;
    schedule.next_stage().add(&mut world, double)?;
    assert_eq!(score_after_tick(&mut world, &mut schedule), 0);
    assert_eq!(list(world.read::<&Small>()), [&Small(2), &Small(20)]);
    assert_eq!(score_after_tick(&mut world, &mut schedule), 44);
    Ok(())
}

#[test]
fn an_exclusive_system_is_a_stage_of_its_own() -> Result<(), Error> {
    let (mut world, mut schedule) = scored();
    schedule.add(
        &mut world,
        (|commands: &mut Commands| _ = commands.spawn(Small(1))).named("spawn"),
    )?;
    schedule.add(
        &mut world,
        (|world: &mut World| _ = world.spawn(Small(10 * world.len() as u32))).named("alone"),
    )?;
    schedule
        .add(&mut world, double)?
        .add(&mut world, total)?
        .add(&mut world, (|_: Query<&Wide>| {}).named("idle"))?;
    assert_eq!(score_after_tick(&mut world, &mut schedule), 22);
    let expected = "stage 1\n  wave 1\n    spawn\nstage 2\n  wave 1\n    alone (exclusive)\n\
        stage 3\n  wave 1\n    double\n    idle\n  wave 2\n    total (after double, over `Small`)\n";
    assert_eq!(schedule.to_string(), expected);
    Ok(())
}

#[test]
fn a_run_condition_is_tested_at_the_systems_turn() -> Result<(), Error> {
    let (mut world, mut schedule) = scored();
    let entity = world.spawn(Small(1));
    schedule.add(&mut world, count.named("count"))?;
    schedule.add(
        &mut world,
        double
            .run_if(|score: Res<Score>| score.0 != 1)
            .run_if(|world: &World| world.tick() < 3),
    )?;
    let values = [(); 4].map(|()| {
        schedule
            .run(&mut world)
            .map(|()| world.get::<Small>(entity).unwrap().0)
            .unwrap()
    });
    assert_eq!(values, [1, 2, 4, 4]);
    Ok(())
}

#[test]
fn conflicting_parameters_name_the_system_and_both_sides() {
    fn queries(_: Query<&mut Small>, _: Query<&Small, With<Mark>>) {}
    fn resources(_: Res<Score>, _: Option<ResMut<Score>>) {}
    fn whole(_: &World, _: Query<&mut Small>) {}
    fn aliased(_: Query<(&mut Small, &Small)>) {}
    fn disjoint(_: Query<&mut Small, Without<Mark>>, _: Query<&mut Small, Mark>) {}

    assert_eq!(
        refused(Schedule::new(), queries),
        "system `queries`: `Query<&mut Small>` and `Query<&Small, With<Mark>>` conflict over `Small`: \
         one writes what the other reaches. \
         Make queries disjoint with `With` and `Without`, or split the system in two"
    );
    let start = "system `resources`: `Res<Score>` and `Option<ResMut<Score>>` conflict over `Score`";
    assert_eq!(refused(Schedule::new(), resources)[..start.len()], *start);
    assert!(refused(Schedule::new(), whole).starts_with("system `whole`: `&World` and `Query<&mut Small>` conflict"));
    assert!(refused(Schedule::new(), aliased).starts_with("system `aliased`: `(&mut Small, &Small)` writes `Small`"));
    Schedule::new().add(&mut World::new(), disjoint).unwrap();
}

#[test]
fn a_system_that_remembers_needs_a_name_of_its_own() {
    fn events(_: EventReader<Ping>) {}
    fn changes(_: Query<Entity, Changed<Heat>>) {}

    let fix = r#"keeps state under the system's name: add it as `system.named("..")`"#;
    assert_eq!(
        refused(Schedule::new(), count),
        format!("system `count`: `Memory<u32>` {fix}")
    );
    assert_eq!(
        refused(Schedule::new(), events),
        format!("system `events`: `EventReader<Ping>` {fix}")
    );
    assert_eq!(
        refused(Schedule::new(), changes),
        format!("system `changes`: `Query<Entity, Changed<Heat>>` {fix}")
    );

    let (mut world, mut schedule) = scored();
    schedule.add(&mut world, count.named("tally")).unwrap();
    assert_eq!(
        refusal(&mut world, |world| schedule.add(world, events.named("tally")).map(drop)),
        r#"system `tally`: "tally" is not a valid name: another system in the schedule has it, and a name keys a system's state"#
    );
    assert_eq!(
        message(schedule.remove(&mut world, "taly")),
        "unknown system `taly`; did you mean `tally`?"
    );
}

#[test]
fn failures_are_listed_and_the_rest_of_the_tick_runs() -> Result<(), Error> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    let entity = world.spawn(Small(1));
    schedule
        .add(&mut world, total)?
        .add(&mut world, (|| Err::<(), _>("out of fuel")).named("engine"))?;
    schedule.add(&mut world, move |commands: &mut Commands| {
        commands.set_parent(entity, entity)
    })?;
    schedule
        .add(&mut world, |score: Option<Res<Score>>| assert!(score.is_none()))?
        .add(&mut world, double)?;
    assert_eq!(
        message(schedule.run(&mut world)),
        "tick 0: system `total`: the resource `Score` is missing: add it with `World::insert_resource`\n\
         system `engine`: out of fuel\n\
         cannot make 0v1 a child of 0v1: that would make it its own ancestor"
    );
    assert_eq!((world.get(entity), world.tick()), (Some(&Small(2)), 1));
    Ok(())
}

#[test]
fn memory_lives_in_the_world_and_goes_with_its_system() -> Result<(), Error> {
    let ((mut world, mut schedule), (mut other, _)) = (scored(), scored());
    other.register_resource::<Screen>()?;
    let checksum = world.checksum();
    schedule.add(&mut world, count.named("count"))?;
    schedule.remove(&mut world, "count")?;
    assert_eq!(world.checksum(), checksum);

    let two = |mut ones: Memory<u32>, mut tens: Memory<u32>, mut score: ResMut<Score>| {
        (*ones, *tens) = (*ones + 1, *tens + 10);
        score.0 = *ones + *tens;
    };
    schedule.add(&mut world, two.named("two"))?;
    assert_eq!([(); 2].map(|()| score_after_tick(&mut world, &mut schedule)), [11, 22]);
    assert_eq!(score_after_tick(&mut other, &mut schedule), 11);
    assert_eq!(score_after_tick(&mut world, &mut schedule), 33);
    Ok(())
}

#[test]
fn a_presentation_system_or_a_condition_cannot_write_state() {
    let rule = "but a presentation system may write only local data";
    let presenting = Schedule::presentation;
    assert_eq!(
        refused(presenting(), double),
        format!("system `double`: `Query<&mut Small>` writes the component `Small`, {rule}")
    );
    assert_eq!(
        refused(presenting(), total),
        format!("system `total`: `ResMut<Score>` writes the resource `Score`, {rule}")
    );
    assert!(refused(presenting(), |_: Query<Option<Mut<Heat>>>| {}).ends_with(rule));
    assert!(refused(presenting(), |_: &mut Commands| {}).ends_with(rule));
    assert!(refused(presenting(), |_: EventWriter<Ping>| {}).ends_with(rule));
    assert!(refused(presenting(), |_: &mut World| {}).ends_with(rule));
    assert_eq!(
        refused(Schedule::new(), double.run_if(|_: ResMut<Score>| true)),
        "system `double`: `ResMut<Score>` writes the resource `Score`, but a run condition may only read"
    );
}

#[test]
fn presenting_leaves_no_trace_and_sees_restored_values_as_changed() -> Result<(), Error> {
    fn draw(
        heat: Query<&Heat, Changed<Heat>>,
        pings: EventReader<Ping>,
        mut frames: Memory<u32>,
        mut screen: ResMut<Screen>,
    ) {
        *frames += 1;
        screen.0 = list(
            heat.iter()
                .map(|heat| heat.0)
                .chain(pings.iter().map(|ping| ping.0))
                .chain([*frames]),
        );
    }

    let (mut world, mut bare, mut schedule) = (World::new(), World::new(), Schedule::presentation());
    world.insert_resource(Screen::default());
    schedule.add(&mut world, draw.named("draw"))?;
    let mut frame = |world: &mut World| {
        schedule
            .run(world)
            .map(|()| world.resource::<Screen>().unwrap().0.clone())
    };
    let entity = world.spawn(Heat(10));
    bare.spawn(Heat(10));
    world.send(Ping(20));
    assert_eq!(world.checksum(), bare.checksum());
    assert_eq!((frame(&mut world)?, frame(&mut world)?), (vec![10, 20, 1], vec![2]));
    assert_eq!(world.checksum(), bare.checksum());

    let snapshot = world.snapshot();
    world.insert(entity, Heat(11))?;
    assert_eq!(frame(&mut world)?, [11, 3]);
    world.restore(&snapshot)?;
    assert_eq!(frame(&mut world)?, [10, 4]);
    Ok(())
}

#[test]
fn a_fixed_timestep_carries_the_remainder_and_drops_a_backlog() {
    let mut clock = FixedTimestep::new(Duration::from_millis(10)).max_ticks(3);
    assert_eq!(
        [4, 4, 4, 1000, 7].map(|ms| clock.advance(Duration::from_millis(ms))),
        [0, 0, 1, 3, 0]
    );
    assert_eq!(clock.fraction(), 0.9);
    assert_eq!(clock.advance(Duration::MAX), 3);
    assert_eq!(
        panic_message(|| FixedTimestep::new(Duration::ZERO)),
        "a timestep must be longer than zero"
    );
}

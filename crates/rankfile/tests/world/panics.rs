//! What is left after user code panics. The model test injects panics everywhere else.

use crate::common::*;

fn assert_usable(world: &mut World) {
    world.assert_invariants();
    world.read::<&Owned>().for_each(|owned| _ = owned.0.get());
    assert_eq!(world.checksum(), fresh_checksum(world));
    let entity = world.spawn(boss(77));
    assert_eq!(world.get::<Owned>(entity).unwrap().0.get(), 77);
    world.clear();
    assert!(world.is_empty());
    live_tokens();
}

#[test]
fn a_panicking_destructor_drops_nothing_twice() {
    let calls: [fn(&mut World, Entity); 5] = [
        |world, it| world.insert(it, Owned(Token::new(0))).unwrap(),
        |world, it| world.despawn(it).unwrap(),
        |world, _| world.clear(),
        |world, it| world.remove_named(it, "Owned").unwrap(),
        |world, it| {
            let mut commands = Commands::new();
            commands.despawn(it);
            commands.spawn(boss(0));
            world.apply(&mut commands);
        },
    ];
    for call in calls {
        let mut world = World::new();
        let entities = world.spawn_batch((0..3).map(|i| (boss(i), Local(Token::new(i)))));
        assert_eq!(
            with_fuse(Some(Callback::Drop), 0, || call(&mut world, entities[1])),
            Err(Callback::Drop)
        );
        assert_usable(&mut world);
    }
}

#[test]
fn a_snapshot_cut_short_is_refused_until_it_is_taken_again() {
    let mut world = World::new();
    let mut snapshot = world.snapshot();
    world.spawn_batch((0..100).map(boss));
    assert!(with_fuse(Some(Callback::Clone), 70, || world.snapshot_into(&mut snapshot)).is_err());
    let expected = "cannot read the snapshot: it is blank, or a panic interrupted taking it";
    assert_eq!(refusal(&mut world, |world| world.restore(&snapshot)), expected);
    world.snapshot_into(&mut snapshot);
    let checksum = world.checksum();
    assert_usable(&mut world);
    world.restore(&snapshot).unwrap();
    assert_eq!(world.checksum(), checksum);
}

#[test]
fn a_restore_cut_short_can_be_repeated() {
    let mut world = World::new();
    world.spawn_batch((0..100).map(boss));
    let (snapshot, checksum) = (world.snapshot(), world.checksum());
    world.clear();
    assert!(with_fuse(Some(Callback::Clone), 70, || world.restore(&snapshot)).is_err());
    assert_usable(&mut world);
    world.restore(&snapshot).unwrap();
    assert_eq!(world.checksum(), checksum);
}

#[test]
fn a_spawn_cut_short_leaves_no_entity() {
    let mut world = World::new();
    let dynamic = world.define("Tough").with(boss(1)).group(RED).build().unwrap();
    assert!(with_fuse(Some(Callback::Clone), 0, || world.spawn(dynamic)).is_err());
    assert!(world.is_empty() && world.groups().is_empty());
    assert_usable(&mut world);
}

#[test]
fn a_panicking_observer_discards_the_rest_of_the_queue() {
    let (mut world, mut commands) = (World::new(), Commands::new());
    world.on_add::<&Small>(|_, _, cx| {
        cx.commands.spawn(Wide(0));
        burn(Callback::Observer);
    });
    (0..3).for_each(|i| _ = commands.spawn(Small(i)));
    assert!(with_fuse(None, 1, || world.apply(&mut commands)).is_err());
    assert!(commands.is_empty());
    world.spawn(Small(9));
    assert_eq!((world.read::<&Small>().count(), world.read::<&Wide>().count()), (3, 1));
}

#[test]
fn a_panicking_system_loses_its_stage_and_its_tick_on_any_thread_count() {
    for threads in [1, 4] {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.set_threads(threads);
        schedule.set_parallel_threshold(std::time::Duration::ZERO);
        world.insert_resource(Score(0));
        world.spawn_batch((0..1000).map(Small));
        let listener = world.listen::<Ping>();
        let work = |commands: &mut Commands, mut pings: EventWriter<Ping>| {
            commands.spawn(Mark);
            pings.send(Ping(1));
        };
        let fail = |all: Query<&mut Small>, score: Res<Score>| all.par_for_each(|it| assert!(it.0 != 700 + score.0));
        schedule.add(&mut world, work).unwrap().add(&mut world, fail).unwrap();
        assert!(panic_message(|| schedule.run(&mut world)).starts_with("assertion failed"));
        assert_eq!((world.tick(), world.len()), (0, 1000));
        world.insert_resource(Score(1000));
        schedule.run(&mut world).unwrap();
        assert_eq!((world.tick(), world.len(), listener.take().len()), (1, 1001, 1));
        assert_usable(&mut world);
    }
}

#[test]
fn equal_worlds_stay_equal_through_a_panic_in_a_spawn() {
    let calls: [fn(&mut World, DescriptorId); 3] = [
        |world, kind| (0..5).for_each(|_| _ = world.spawn(kind)),
        |world, kind| drop(world.spawn_batch([kind; 5])),
        |world, kind| drop(world.spawn_batch((0..5).map(|_| (drop(Token::new(0).clone()), kind).1))),
    ];
    for (call, spared) in calls
        .into_iter()
        .flat_map(|call| [0, 1, 3].map(|spared| (call, spared)))
    {
        let [warm, cold] = [false, true].map(|forget_plans| {
            let mut world = World::new();
            let kind = world.define("Kind").with(Owned(Token::new(1))).build().unwrap();
            world.spawn(kind);
            if forget_plans {
                world.shrink_to_fit();
            }
            assert!(with_fuse(Some(Callback::Clone), spared, || call(&mut world, kind)).is_err());
            world.assert_invariants();
            (world.len(), world.spawn(kind), world.checksum())
        });
        assert_eq!(warm, cold);
    }
}

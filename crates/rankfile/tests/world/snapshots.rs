//! What snapshots, checksums and saves capture, and what they leave alone.

use std::collections::HashMap;

use crate::common::*;

fn local(world: &World, entity: Entity) -> Option<u32> {
    world.get::<Local>(entity).map(|local| local.0.get())
}

fn loaded(world: &mut World) -> World {
    let mut other = World::new();
    other.reserve(&(Heat(0), Mark, Wide(0), Keyed(0), Small(0)), 0).unwrap();
    other.load(&world.save().unwrap()).unwrap();
    other
}

#[test]
fn the_order_in_which_types_were_first_used_leaves_no_trace() {
    let (mut one, mut other) = (World::new(), World::new());
    one.reserve(&(Small(0), Wide(0), Mark), 0).unwrap();
    other.reserve(&(Heat(0), Mark, Wide(0), Small(0)), 0).unwrap();
    for i in 0..100 {
        let (wide, mark) = ((i % 2 == 0).then_some(Wide(i)), (i % 3 == 0).then_some(Mark));
        assert_eq!(
            one.spawn((Small(i), wide.clone(), mark.clone())),
            other.spawn((mark, wide, Small(i)))
        );
    }
    assert_eq!(
        list(one.read::<(Entity, &Small)>()),
        list(other.read::<(Entity, &Small)>())
    );
    assert_eq!(one.checksum(), other.checksum());
    assert_eq!(one.save().unwrap().as_bytes(), other.save().unwrap().as_bytes());
}

#[test]
fn a_loaded_world_visits_and_spawns_as_the_saved_one_does() {
    let mut world = World::new();
    let shape = |i: u32| (Small(i), (i % 3 < 1).then_some(Mark), (i % 5 < 2).then_some(Wide(i)));
    let entities = world.spawn_batch((0..300).map(shape));
    (0..150).for_each(|i| world.despawn(entities[i * 77 % 300]).unwrap());
    let mut other = loaded(&mut world);
    assert_eq!(
        list(world.read::<(Entity, &Small)>()),
        list(other.read::<(Entity, &Small)>())
    );
    assert_eq!(
        world.spawn_batch((0..400).map(shape)),
        other.spawn_batch((0..400).map(shape))
    );
    assert_eq!(world.checksum(), other.checksum());
}

#[test]
fn a_wrong_prediction_leaves_no_trace() {
    let [mut wrong, mut right] = [(); 2].map(|()| World::new());
    let bullet = [&mut wrong, &mut right].map(|world| world.spawn((Small(1), Mark)))[0];
    let snapshot = wrong.snapshot();
    wrong.despawn(bullet).unwrap();
    wrong.spawn_batch((0..5000).map(unit));
    wrong.insert_resource(Score(2));
    wrong.checksum();
    wrong.restore(&snapshot).unwrap();
    assert!(wrong.has::<Mark>(bullet) && wrong.resource::<Score>().is_err());
    assert_eq!(
        [wrong.spawn(Wide(0)), wrong.spawn(unit(0))],
        [right.spawn(Wide(0)), right.spawn(unit(0))]
    );
    assert_eq!(wrong.checksum(), right.checksum());
}

#[derive(Clone, Serialize, Deserialize)]
struct Age(u32);

impl Script for Age {
    fn update(&mut self, cx: &mut ScriptContext, _: f32) {
        self.0 += 1;
        cx.world.send(Ping(self.0));
    }
}

#[test]
fn resources_scripts_events_memory_and_the_tick_rewind() -> Result<(), Error> {
    fn tally(pings: EventReader<Ping>, mut seen: Memory<u32>, mut rng: ResMut<Rng>, mut score: ResMut<Score>) {
        *seen = pings.iter().fold(*seen, |seen, ping| seen * 10 + ping.0);
        score.0 += *seen * 1000 + rng.below(1000) as u32;
    }

    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.insert_resource(Score(1));
    let entity = world.spawn(());
    world.attach(entity, |_| Age(0))?;
    schedule
        .add(&mut world, tally.named("tally"))?
        .add(&mut world, script_pass(1.0))?;
    let (mut snapshots, mut states) = (Vec::new(), Vec::new());
    let state = |world: &mut World| (world.resource::<Score>().unwrap().0, world.checksum());
    for _ in 0..5 {
        snapshots.push(world.snapshot());
        states.push(state(&mut world));
        schedule.run(&mut world)?;
    }
    for tick in [2, 2, 0, 3, 1] {
        world.restore(&snapshots[tick])?;
        assert_eq!(
            (world.tick(), state(&mut world)),
            (snapshots[tick].tick(), states[tick])
        );
        schedule.run(&mut world)?;
        assert_eq!(state(&mut world), states[tick + 1]);
    }
    Ok(())
}

#[test]
fn every_part_of_the_state_changes_the_checksum() {
    let changes: [fn(&mut World, Entity) -> Result<(), Error>; 12] = [
        |_, _| Ok(()),
        |world, it| world.insert(it, Small(2)),
        |world, it| world.insert(it, Mark),
        |world, it| world.move_to(it, RED),
        |world, it| world.move_to(it, BLUE),
        |world, it| world.set_enabled(it, false),
        |world, it| world.attach(it, |_| Age(0)).map(drop),
        |world, it| world.attach(it, |_| Age(0)).and_then(|id| world.detach(id)),
        |world, it| world.clone_entity(it).and_then(|copy| world.despawn(copy)),
        |world, _| world.resource_mut::<Rng>().map(|rng| _ = rng.next_u64()),
        |world, _| world.run_tick(|_| Ok(())),
        |world, _| world.run_tick(|world| world.run_tick(|_| Ok(()))),
    ];
    let mut sums = list(changes.map(|change| {
        let mut world = World::new();
        let entity = world.spawn((Small(1), Keyed(1)));
        world.checksum();
        change(&mut world, entity).unwrap();
        world.checksum()
    }));
    // The same values, with an ancestry or under another key.
    let (mut typed, mut grown) = (World::new(), World::new());
    typed.spawn(unit(1));
    let entity = grown.spawn(Small(1));
    grown.insert(entity, Keyed(1)).unwrap();
    sums.extend([typed.checksum(), grown.checksum()]);
    sums.sort();
    sums.dedup();
    assert_eq!(sums.len(), 14);
}

#[test]
fn what_is_not_state_leaves_the_checksum_alone() {
    let mut world = World::new();
    let entity = world.spawn(Small(1));
    let checksum = world.checksum();
    world.insert(entity, Local(Token::new(0))).unwrap();
    world.insert(entity, Wide(0)).unwrap();
    world.insert_resource(Score(0));
    world.checksum();
    world.remove::<Wide>(entity).unwrap();
    world.remove_resource::<Score>();
    world.define("Unused").with(boss(0)).build().unwrap();
    world.on_add::<&Heat>(|_, _, _| {});
    world.shrink_to_fit();
    assert_eq!(world.checksum(), checksum);
}

#[test]
fn the_checksum_has_one_nan_and_ignores_the_order_of_maps() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Odd(f32, HashMap<u32, u32>);

    let sum = |float: f32, shift: u32| {
        let mut world = World::new();
        world.spawn(Odd(float, (0..50).map(|key| (key, (key + shift) % 50)).collect()));
        world.checksum()
    };
    assert_eq!(sum(f32::NAN, 0), sum(f32::from_bits(0xffc0_1234), 0));
    assert_ne!(sum(0.0, 0), sum(-0.0, 0));
    assert_ne!(sum(0.0, 0), sum(0.0, 1));
}

#[test]
fn a_local_value_stays_with_an_entity_that_survives() {
    let mut world = World::new();
    let entity = world.spawn((Small(1), Local(Token::new(1))));
    let snapshot = world.snapshot();
    world.insert(entity, Local(Token::new(2))).unwrap();
    for _ in 0..2 {
        world.spawn((Small(2), Local(Token::new(3))));
        world.restore(&snapshot).unwrap();
        assert_eq!((local(&world, entity), live_tokens()), (Some(2), 1));
    }
    world.despawn(entity).unwrap();
    world.restore(&snapshot).unwrap();
    assert_eq!((world.contains(entity), local(&world, entity)), (true, None));
}

#[test]
fn a_local_value_never_passes_to_another_entity_with_its_handle() {
    let mut world = World::new();
    let empty = world.snapshot();
    let first = world.spawn(Small(1));
    let (with_first, saved) = (world.snapshot(), world.save().unwrap());
    let mut stranger = World::new();
    stranger.spawn(Small(1));

    let restores: [&dyn Fn(&mut World, &mut World) -> Result<(), Error>; 3] = [
        &|world, _| world.restore(&with_first),
        &|world, stranger| world.restore(&stranger.snapshot()),
        &|world, _| world.load(&saved),
    ];
    for restore in restores {
        world.restore(&empty).unwrap();
        assert_eq!(world.spawn((Small(1), Local(Token::new(2)))), first);
        restore(&mut world, &mut stranger).unwrap();
        assert_eq!(
            (world.contains(first), local(&world, first), live_tokens()),
            (true, None, 0)
        );
    }
    world.insert(first, Local(Token::new(3))).unwrap();
    world.load(&stranger.save().unwrap()).unwrap();
    assert_eq!(local(&world, first), None);
}

#[test]
fn a_snapshot_crosses_threads_and_can_be_refilled_from_another_world() {
    let (mut one, mut other) = (World::new(), World::new());
    one.spawn_batch((0..100).map(unit));
    other.spawn(Wide(1));
    let mut snapshot = other.snapshot();
    one.snapshot_into(&mut snapshot);
    std::thread::scope(|scope| scope.spawn(|| other.restore(&snapshot.clone())).join().unwrap()).unwrap();
    assert_eq!(other.checksum(), one.checksum());
    assert_eq!(other.find(&Keyed(3)).with::<IsA<Unit>>().count(), 13);
    assert!(refusal(&mut other, |world| world.restore(&Snapshot::default())).contains("it is blank"));
}

#[test]
fn fields_that_swap_places_keep_their_values() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(name = "Range")]
    struct Before {
        low: u32,
        high: u32,
    }
    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[component(name = "Range")]
    struct After {
        high: u32,
        low: u32,
    }

    let (mut old, mut new) = (World::new(), World::new());
    let entity = old.spawn(Before { low: 1, high: 2 });
    new.register::<After>().unwrap();
    new.load(&old.save().unwrap()).unwrap();
    assert_eq!(new.get(entity), Some(&After { low: 1, high: 2 }));
}

//! What views and filters yield, and which accesses are refused.

use crate::common::*;

#[test]
fn every_way_to_iterate_visits_the_same_entities() {
    let mut rng = Rng::new(3);
    // From single bits, through runs of every length, to full blocks.
    for flip in [0.0, 0.02, 0.1, 0.5, 1.0] {
        let mut world = World::new();
        let mut expected = Vec::new();
        let mut keep = true;
        for entity in world.spawn_batch((0..5000).map(Small)) {
            keep ^= rng.chance(flip);
            if keep {
                expected.push(entity.slot())
            } else {
                world.insert(entity, Mark).unwrap()
            }
        }
        let query = || world.read::<&Small>().without::<Mark>();
        let (mut each, mut slices, mut runs) = (Vec::new(), Vec::new(), Vec::new());
        query().for_each(|it| each.push(it.0));
        query().for_each_slice(|slice| slices.extend(slice.iter().map(|it| it.0)));
        query().for_each_run(|run| runs.extend(run.iter().map(|it| it.0)));
        let merged = query().par_reduce(Vec::new, |part, it| part.push(it.0), |a, b| [a, b].concat());
        assert_eq!(
            [list(query().into_iter().map(|it| it.0)), each, slices, runs, merged].each_ref(),
            [&expected; 5]
        );
        let mut rest = query().into_iter();
        rest.nth(69);
        assert_eq!((query().count(), rest.count()), (expected.len(), expected.len() - 70));
    }
}

#[test]
fn a_run_crosses_blocks_and_pages_and_ends_where_any_column_has_a_gap() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..5000).map(|number| (Small(number), Wide(number))));
    world.despawn(entities[4500]).unwrap();
    for &entity in &entities[64..128] {
        world.remove::<Wide>(entity).unwrap();
    }
    let mut runs = Vec::new();
    world.query::<(&mut Small, &Wide)>().for_each_run(|(small, wide)| {
        assert!(small.iter().map(|it| it.0).eq(wide.iter().map(|it| it.0)));
        runs.push((small[0].0, small.len()));
    });
    assert_eq!(runs, [(0, 64), (128, 4372), (4501, 499)]);
    let mut longest = 0;
    world
        .read::<&Small>()
        .for_each_slice(|slice| longest = longest.max(slice.len()));
    assert_eq!(longest, 64);
}

#[test]
fn a_pass_over_a_long_look_up_visits_and_marks_every_holder() {
    let mut world = World::new();
    world.spawn_batch((0..20_000).map(|number| (Small(0), Keyed(number % 100))));
    let before = world.snapshot();
    let wanted = Keyed(0)..Keyed(2);
    world
        .query::<&mut Small>()
        .find_range(wanted.clone())
        .for_each(|small| small.0 += 1);
    world
        .query::<&mut Small>()
        .find_range(wanted)
        .par_for_each(|small| small.0 += 1);
    for (small, keyed) in world.read::<(&Small, &Keyed)>() {
        assert_eq!(small.0, if keyed.0 < 2 { 2 } else { 0 });
    }
    world.restore(&before).unwrap();
    assert!(world.read::<&Small>().into_iter().all(|small| small.0 == 0));
}

#[test]
fn filters_combine() {
    let mut world = World::new();
    let [none, small, wide, both] = [(false, false), (true, false), (false, true), (true, true)]
        .map(|(small, wide)| world.spawn((small.then_some(Small(1)), wide.then_some(Wide(2)))));
    let all = || world.read::<Entity>();
    assert_eq!(list(all().with::<(Small, Wide)>()), [both]);
    assert_eq!(list(all().without::<(Small, Wide)>()), [none, small, wide]);
    assert_eq!(list(all().with::<Or<(Small, Wide)>>()), [small, wide, both]);
    assert_eq!(list(all().without::<Or<(Small, Wide)>>()), [none]);
    assert_eq!(list(all().with::<Or<(Small, Without<Wide>)>>()), [none, small, both]);
    assert_eq!(list(all().with_named("Small").without_named("Wide")), [small]);
    assert_eq!((all().with::<Heat>().count(), all().without::<Heat>().count()), (0, 4));
    assert_eq!(
        (
            all().with_named("$group").count(),
            all().without_named("Nothing").count()
        ),
        (0, 4)
    );
    assert_eq!(
        list(world.read::<Option<(&Small, &Wide)>>()),
        [None, None, None, Some((&Small(1), &Wide(2)))]
    );
}

#[test]
fn a_derived_view_is_the_tuple_of_its_fields() {
    #[derive(View)]
    struct Growing<'a, T: Component> {
        entity: Entity,
        small: &'a mut Small,
        extra: Option<&'a T>,
    }

    let mut world = World::new();
    let (plain, wide) = (world.spawn(Small(1)), world.spawn((Small(1), Wide(5))));
    world
        .query::<Growing<Wide>>()
        .for_each(|it| it.small.0 += it.extra.map_or(0, |wide| wide.0) + it.entity.slot());
    assert_eq!(
        [plain, wide].map(|entity| world.get::<Small>(entity).unwrap().0),
        [1, 70]
    );
}

#[test]
fn a_view_that_could_alias_is_refused() {
    let mut world = World::new();
    let aliased = |view| format!("`{view}` writes `Small` and borrows it a second time: keep only the mutable borrow");
    assert_eq!(
        message(world.try_query::<(&mut Small, &Small)>()),
        aliased("(&mut Small, &Small)")
    );
    assert_eq!(
        message(world.try_query::<(&mut Small, &mut Small)>()),
        aliased("(&mut Small, &mut Small)")
    );
    let nested = aliased("(&Small, Option<(&Wide, &mut Small)>)");
    assert_eq!(
        panic_message(|| world.query::<(&Small, Option<(&Wide, &mut Small)>)>().count()),
        nested
    );
    assert!(matches!(
        world.try_query::<(Mut<Heat>, &Heat)>(),
        Err(Error::Aliased { .. })
    ));
    assert!(matches!(
        world.query_pair::<Entity, (&mut Small, &Small)>(),
        Err(Error::Aliased { .. })
    ));
    assert!(world.try_query::<(&Small, &Small, &mut Wide, With<Wide>)>().is_ok());
}

#[test]
fn two_queries_are_held_at_once_only_if_they_cannot_meet() {
    fn allowed<A: View, B: View>() -> bool {
        World::new().query_pair::<(&mut Small, A), (&Small, B)>().is_ok()
    }
    assert!(allowed::<&Wide, Without<Wide>>());
    assert!(allowed::<IsA<Unit>, Without<IsA<Unit>>>());
    assert!(allowed::<With<(Wide, Mark)>, Without<Or<(Heat, Mark)>>>());
    assert!(!allowed::<Option<&Wide>, Without<Wide>>());
    assert!(!allowed::<Or<(Wide, Mark)>, Without<Wide>>());
    assert!(!allowed::<With<Wide>, Without<(Wide, Mark)>>());
    assert!(!allowed::<IsA<Unit>, IsA<Cargo>>());
    assert_eq!(
        message(World::new().query_pair::<&Small, &mut Small>()),
        "`&Small` and `&mut Small` conflict over `Small`: one writes what the other reaches. \
         Make queries disjoint with `With` and `Without`, or split the system in two"
    );
}

#[test]
fn several_entities_are_borrowed_at_once_only_if_distinct() {
    let mut world = World::new();
    let (one, two, bare) = (world.spawn(Small(1)), world.spawn(Small(2)), world.spawn(()));
    let mut query = world.query::<&mut Small>();
    assert_eq!(
        message(query.get_many_mut([one, two, one])),
        "0v1 is listed twice, and cannot be borrowed twice"
    );
    assert_eq!(
        message(query.get_many_mut([one, bare])),
        "64v1 does not match `&mut Small`"
    );
    let [first, second] = query.get_many_mut([two, one]).unwrap();
    std::mem::swap(first, second);
    assert_eq!(list(world.read::<&Small>()), [&Small(2), &Small(1)]);
}

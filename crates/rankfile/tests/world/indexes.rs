//! Indexed components, and the two that are built in: parents and type names.

use std::ops::Bound::{Excluded, Included};

use crate::common::*;

#[test]
fn a_range_ascends_by_entity_and_takes_filters() {
    let mut world = World::new();
    let entities = world.spawn_batch([5, 3, 9, 3, 4].map(Keyed));
    world.move_to(entities[3], RED).unwrap();
    assert_eq!(shown(world.find_range(Keyed(3)..Keyed(9))), "0v1 1v1 3v1 4v1");
    assert_eq!(
        shown(world.find_range((Excluded(Keyed(3)), Included(Keyed(9))))),
        "0v1 2v1 4v1"
    );
    assert_eq!(shown(world.find(&Keyed(3)).in_group(RED)), "3v1");
    assert!(world.find_range(Keyed(9)..Keyed(3)).is_empty());
    assert!(World::new().find(&Keyed(3)).is_empty());

    world.insert(entities[1], Keyed(9)).unwrap();
    world
        .set_field(entities[0], "Keyed", "", rankfile::Value::Int(9))
        .unwrap();
    world.despawn(entities[2]).unwrap();
    assert_eq!([3, 9].map(|key| shown(world.find(&Keyed(key)))), ["3v1", "0v1 1v1"]);
}

#[test]
fn a_cycle_or_a_dead_parent_is_refused() {
    let mut world = World::new();
    let root = world.spawn(());
    let child = world.spawn(Parent(root));
    let grandchild = world.spawn(Parent(child));
    for (entity, parent) in [(root, grandchild), (child, grandchild), (grandchild, grandchild)] {
        let expected = format!("cannot make {entity} a child of {parent}: that would make it its own ancestor");
        assert_eq!(
            refusal(&mut world, |world| world.insert(entity, Parent(parent))),
            expected
        );
        let value = rankfile::Value::of(&Parent(parent)).unwrap();
        assert_eq!(
            refusal(&mut world, |world| world.insert_named(entity, "Parent", value)),
            expected
        );
    }
    world.despawn(grandchild).unwrap();
    let expected = "cannot use 65v1 as a parent: it has been despawned";
    assert_eq!(
        refusal(&mut world, |world| world.insert(child, Parent(grandchild))),
        expected
    );
    assert_eq!(
        refusal(&mut world, |world| world.try_spawn(Parent(grandchild))),
        expected
    );
}

#[test]
fn descendants_go_level_by_level_disabled_ones_too() {
    let (mut world, log) = (World::new(), Log::default());
    let root = world.spawn(Small(0));
    let [left, right] = [1, 2].map(|i| world.spawn((Small(i), Parent(root))));
    world.spawn((Small(4), Parent(right)));
    world.spawn((Small(3), Parent(left)));
    assert_eq!(list(world.children(root)), [left, right]);
    world.set_enabled(left, false).unwrap();
    let seen = log.clone();
    world.on_remove::<&Small>(move |_, small, _| seen.push(small.0));
    world.despawn(root).unwrap();
    assert_eq!(shown(log.take()), "0 1 2 3 4");
}

#[test]
fn a_child_whose_despawn_is_queued_cannot_be_cloned_into_an_orphan() {
    let (mut world, mut commands) = (World::new(), Commands::new());
    let parent = world.spawn(());
    let child = world.spawn(Parent(parent));
    commands.despawn(parent);
    commands.run_for(child, |child, world| world.clone_entity(child).map(drop));
    world.apply(&mut commands);
    assert!(world.is_empty());
    assert_eq!(
        shown(world.take_errors()),
        "cannot use 0v1 as a parent: it has been despawned"
    );
}

#[test]
fn a_chain_a_million_deep_is_despawned_on_a_small_stack() {
    let chain = || {
        let mut world = World::new();
        let root = world.spawn(());
        (0..1_000_000).fold(root, |parent, _| world.spawn(Parent(parent)));
        world.set_cascade_limit(0);
        world.despawn(root).unwrap();
        assert!(world.is_empty() && world.take_errors().is_empty());
    };
    std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(chain)
        .unwrap()
        .join()
        .unwrap();
}

fn name(text: &str) -> TypeName {
    TypeName::new(text).unwrap()
}

#[test]
fn a_type_name_is_1_to_32_bytes_without_nul() {
    assert_eq!((size_of::<TypeName>(), align_of::<TypeName>()), (32, 32));
    assert_eq!(name(&"é".repeat(16)).as_str(), "é".repeat(16));
    let mut world = World::new();
    for (text, reason) in [
        ("", "a type name cannot be empty"),
        (
            &format!("a{}", "é".repeat(16)),
            "a type name holds at most 32 bytes: shorten it",
        ),
        ("a\0b", "a type name cannot hold a NUL"),
    ] {
        let expected = format!("{text:?} is not a valid name: {reason}");
        assert_eq!(refusal(&mut world, |world| world.spawn_named(text, Small(0))), expected);
    }
}

#[test]
fn a_type_name_is_set_once() {
    let mut world = World::new();
    let entity = world.spawn(());
    world.bind_name(entity, "Car").unwrap();
    let expected = "cannot change the type name `Car` of 0v1: a type name is set once";
    assert_eq!(refusal(&mut world, |world| world.bind_name(entity, "Car")), expected);
    assert_eq!(refusal(&mut world, |world| world.remove::<TypeName>(entity)), expected);
    assert_eq!(
        refusal(&mut world, |world| world.remove_named(entity, "TypeName")),
        expected
    );
    let van = rankfile::Value::of(&name("Van")).unwrap();
    assert_eq!(
        refusal(&mut world, |world| world.set_field(entity, "TypeName", "", van)),
        expected
    );

    let named = world
        .define("A descriptor whose own name is rather long")
        .with(name("Van"))
        .build()
        .unwrap();
    assert_eq!(
        refusal(&mut world, |world| world.spawn_named("Bus", named)),
        r#""Bus" is not a valid name: the descriptor supplies a type name already, and one is set once"#
    );
}

#[test]
fn a_base_name_is_a_plain_prefix() {
    let mut world = World::new();
    let longest = "C".repeat(32);
    let names = ["Carrot", "Car.Red", "Ca", "Car", "Cas", "Car\u{10ffff}", &longest];
    names.iter().for_each(|text| _ = world.spawn_named(text, ()).unwrap());
    assert_eq!(shown(world.find_derived(&name("Car"))), "0v1 1v1 3v1 5v1");
    assert_eq!(shown(world.find_derived(&name("Car."))), "1v1");
    assert_eq!(shown(world.find_derived(&name(&longest))), "6v1");
    assert_eq!(shown(world.find(&name("Car"))), "3v1");
    for (base, derived) in names.iter().flat_map(|base| names.map(|derived| (base, derived))) {
        assert_eq!(name(base).is_base_of(&name(derived)), derived.starts_with(base));
        assert_eq!(name(derived).is_derived_from(&name(base)), derived.starts_with(base));
        assert_eq!(name(base).is_same(&name(derived)), *base == derived);
    }
}

#[test]
fn a_hashed_index_gives_the_results_of_a_sorted_one() {
    #[derive(Component, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
    #[component(index(hash))]
    struct Hashed(u32);

    let (mut world, mut rng) = (World::new(), Rng::new(1));
    let entities = world.spawn_batch((0..6000).map(|_| (Keyed(0), Hashed(0))));
    let mut snapshot = world.snapshot();
    for round in 0..12 {
        for _ in 0..1500 {
            // A few values have holders in most blocks, and most have few.
            let value = if rng.chance(0.5) {
                rng.range(0..3)
            } else {
                rng.range(0..400)
            };
            let entity = *rng.pick(&entities).unwrap();
            _ = (world.insert(entity, Keyed(value)), world.insert(entity, Hashed(value)));
        }
        _ = world.despawn(*rng.pick(&entities).unwrap());
        match round % 4 {
            1 => world.snapshot_into(&mut snapshot),
            3 => world.restore(&snapshot).unwrap(),
            _ => {}
        }
        world.assert_invariants();
        let holders = |test: &dyn Fn(u32) -> bool| {
            list(
                world
                    .read::<(Entity, &Keyed)>()
                    .into_iter()
                    .filter(|(_, key)| test(key.0))
                    .map(|(entity, _)| entity),
            )
        };
        for value in [0, 2, 7, 399, 400] {
            assert_eq!(list(world.find(&Hashed(value))), holders(&|held| held == value));
            assert_eq!(list(world.find(&Keyed(value))), holders(&|held| held == value));
            assert_eq!(
                list(world.find_range(Hashed(1)..Hashed(value))),
                holders(&|held| (1..value).contains(&held))
            );
            assert_eq!(
                list(world.find_range(Keyed(1)..Keyed(value))),
                holders(&|held| (1..value).contains(&held))
            );
        }
    }
}

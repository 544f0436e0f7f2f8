//! Handles, placement and the names of types.

use crate::common::*;

#[test]
fn a_handle_is_slot_then_generation() {
    let entity: Entity = "12v3".parse().unwrap();
    assert_eq!(
        (entity.slot(), entity.generation(), entity.to_bits()),
        (12, 3, 12 << 32 | 3)
    );
    assert_eq!(Entity::from_bits(entity.to_bits()), Some(entity));
    assert!("11v9".parse::<Entity>().unwrap() < entity);
    assert_eq!(size_of::<Option<Entity>>(), 8);
}

#[test]
fn what_is_no_handle_is_refused() {
    assert_eq!([0, 5 << 32, 1 << 31, u64::MAX].map(Entity::from_bits), [None; 4]);
    for text in ["", "12", "1v0", "-1v1", "1v2147483648", "4294967296v1"] {
        let reason = "an entity is written as slot and generation, like `12v3`";
        assert_eq!(
            message(text.parse::<Entity>()),
            format!("{text:?} is not a valid name: {reason}")
        );
    }
}

#[test]
fn a_stale_handle_never_reaches_the_heir_of_its_slot() {
    let mut world = World::new();
    let stale = world.spawn(unit(1));
    world.despawn(stale).unwrap();
    let heir = world.spawn(unit(2));
    assert_eq!(shown([stale, heir]), "0v1 0v2");

    let calls: [(&str, fn(&mut World, Entity) -> Result<(), Error>); 10] = [
        ("despawn", World::despawn),
        ("despawn", World::despawn_as::<Unit>),
        ("insert into", |world, it| world.insert(it, Small(9))),
        ("remove from", |world, it| world.remove::<Small>(it).map(drop)),
        ("move", |world, it| world.move_to(it, RED)),
        ("move", |world, it| world.move_as::<Unit>(it, RED)),
        ("disable", |world, it| world.set_enabled(it, false)),
        ("clone", |world, it| world.clone_entity(it).map(drop)),
        ("read", |world, it| world.field(it, "Small", "").map(drop)),
        ("get", |world, it| {
            world.query::<&mut Small>().get_many_mut([it]).map(drop)
        }),
    ];
    for (action, call) in calls {
        let expected = format!("cannot {action} 0v1: it has been despawned");
        assert_eq!(refusal(&mut world, |world| call(world, stale)), expected);
    }
    assert!(world.get::<Small>(stale).is_none() && world.get_mut::<Small>(stale).is_none());
    assert!(!world.is_a::<Unit>(stale) && !world.is_enabled(stale) && world.group_of(stale).is_none());
    assert!(world.components_of(stale).is_empty() && world.ancestry(stale).is_empty());
    assert_eq!(world.get(heir), Some(&Small(2)));
}

#[test]
fn a_handle_past_the_last_slot_is_dead() {
    let mut world = World::new();
    world.spawn(Small(0));
    let far: Entity = "4000000000v1".parse().unwrap();
    assert!(world.get::<Small>(far).is_none() && world.query_one::<Option<&Small>>(far).is_none());
    assert!(world.components_of(far).is_empty() && world.scripts_of(far).is_empty());
    assert_eq!(
        message(world.despawn(far)),
        "cannot despawn 4000000000v1: it has been despawned"
    );
}

#[test]
fn clearing_reuses_no_handle_and_keeps_resources() {
    let mut world = World::new();
    world.insert_resource(Score(1));
    let before = world.spawn_batch((0..100).map(Small));
    world.clear();
    world.shrink_to_fit();
    world.spawn_batch((0..100).map(Small));
    assert!(before.iter().all(|&entity| !world.contains(entity)));
    assert_eq!(world.resource::<Score>().unwrap(), &Score(1));
}

#[test]
fn the_key_of_a_spawn_is_its_set_of_state_components() {
    let mut world = World::new();
    let spawned = [
        world.spawn((Small(0), Keyed(0))),
        world.spawn(Small(0)),
        world.spawn((Keyed(0), Small(0))),
        world.spawn(unit(0)),
        world.spawn((Small(0), Local(Token::new(0)))),
        world.spawn_in(RED, Small(0)),
        world.spawn_in(RED.clustered(), Small(0)),
        world.spawn_in(BLUE.clustered(), Small(0)),
    ];
    assert_eq!(shown(spawned), "0v1 64v1 1v1 2v1 65v1 66v1 128v1 192v1");
}

#[test]
fn a_block_keeps_its_key_until_it_is_empty() {
    let mut world = World::new();
    let first = world.spawn(Small(0));
    world.insert(first, Wide(0)).unwrap();
    world.remove::<Small>(first).unwrap();
    let (wide, small) = (world.spawn(Wide(0)), world.spawn(Small(0)));
    assert_eq!(shown([wide, small]), "64v1 1v1");
    world.despawn(first).unwrap();
    world.despawn(small).unwrap();
    assert_eq!(shown([world.spawn(Wide(0)), world.spawn(Mark)]), "65v1 0v2");
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Nth<const HIGH: u8, const LOW: u8>(u8);

#[test]
fn hundreds_of_types_fit_on_one_entity() {
    macro_rules! square {
        ($call:ident $row:tt $($high:literal)*) => { $(square!(@ $call $high $row);)* };
        (@ $call:ident $high:literal [$($low:literal)*]) => { $($call!($high, $low);)* };
    }
    let mut world = World::new();
    let entity = world.spawn(());
    macro_rules! insert {
        ($high:literal, $low:literal) => {
            world
                .insert(entity, LocalNth::<$high, $low>($high + $low))
                .unwrap()
        };
    }
    #[derive(Component)]
    #[component(local)]
    struct LocalNth<const HIGH: u8, const LOW: u8>(u8);
    square!(insert [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16] 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    assert_eq!(world.components_of(entity).len(), 272);
    assert_eq!(world.get::<LocalNth<15, 16>>(entity).unwrap().0, 31);
    world.despawn(entity).unwrap();
    assert!(world.component_stats().iter().all(|stats| stats.holders == 0));
}

#[test]
fn thousands_of_descriptors_and_groups_are_ordinary() {
    let mut world = World::new();
    let kinds = list((0..2000).map(|i| {
        let group = Group::named(&format!("bag {i}"));
        let kind = world
            .define(&format!("Kind{i}"))
            .with(Small(i))
            .group(group)
            .build()
            .unwrap();
        (kind, group, world.spawn(kind))
    }));
    for (kind, group, entity) in kinds {
        assert_eq!(list(world.read::<Entity>().built_from(kind)), [entity]);
        assert_eq!(list(world.read::<Entity>().in_group(group)), [entity]);
    }
    world.assert_invariants();
}

#[test]
fn a_type_is_known_by_its_bare_or_given_name() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(name = "Hit points")]
    struct Renamed;
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Holder<T>(T);

    let mut world = World::new();
    let entity = world.spawn((Renamed, Holder(Small(0)), Holder(vec![0u8]), Nth::<1, 2>(0), Mark));
    assert_eq!(
        world.components_of(entity),
        ["Hit points", "Holder<Small>", "Holder<Vec<u8>>", "Mark", "Nth<1, 2>"]
    );
    let borrowing = world.spawn(Holder(std::borrow::Cow::Borrowed("")));
    assert_eq!(world.components_of(borrowing), ["Holder<Cow<str>>"]);
    assert_eq!(
        message(world.has_named(entity, "Mork")),
        "unknown component `Mork`; did you mean `Mark`?"
    );
}

#[test]
fn two_types_cannot_share_a_name() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(name = "Small")]
    struct Impostor(u32);

    let mut world = World::new();
    let entity = world.spawn(Small(0));
    let expected = format!(
        "the name `Small` belongs to {} and cannot also name {}: give one of them another name \
         (a derived type takes `name = \"..\"` in its attribute)",
        std::any::type_name::<Small>(),
        std::any::type_name::<Impostor>()
    );
    assert_eq!(refusal(&mut world, |world| world.insert(entity, Impostor(1))), expected);
    assert_eq!(refusal(&mut world, |world| world.try_spawn(Impostor(1))), expected);
    assert_eq!(world.read::<&Impostor>().count(), 0);

    let mut other = World::new();
    other.spawn(Impostor(1));
    assert_eq!(refusal(&mut world, |world| world.restore(&other.snapshot())), expected);
}

#[test]
fn a_reserved_name_is_refused() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(name = "$group")]
    struct Sly;

    let expected = r#""$group" is not a valid name: names that start with `$` are reserved"#;
    assert_eq!(refusal(&mut World::new(), World::register::<Sly>), expected);
}

#[test]
fn resources_come_and_go() {
    let mut world = World::new();
    let missing = "the resource `Score` is missing: add it with `World::insert_resource`";
    assert_eq!(message(world.resource::<Score>()), missing);
    world.insert_resource(Score(1));
    world.resource_mut::<Score>().unwrap().0 += 1;
    assert_eq!(world.remove_resource(), Some(Score(2)));
    assert_eq!(message(world.resource_mut::<Score>()), missing);
}

#[test]
fn a_batch_despawn_with_a_dead_entity_despawns_none() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..3).map(Small));
    world.despawn(entities[2]).unwrap();
    assert_eq!(
        refusal(&mut world, |world| world.despawn_batch(&entities)),
        message(world.despawn(entities[2]))
    );
    assert_eq!(world.len(), 2);
}

#[test]
fn a_batch_despawn_equals_single_ones_whatever_its_order() {
    let [(mut batched, entities), (mut single, _)] = [(); 2].map(|()| {
        let mut world = World::new();
        let entities = Vec::from_iter((0..200).map(|n| world.spawn_in([RED, BLUE][n % 2], Small(n as u32))));
        (world, entities)
    });
    let doomed = &entities[30..170];
    batched
        .despawn_batch(&Vec::from_iter(doomed.iter().rev().chain(doomed).copied()))
        .unwrap();
    doomed.iter().for_each(|&entity| single.despawn(entity).unwrap());
    batched.assert_invariants();
    assert_eq!((batched.len(), batched.checksum()), (60, single.checksum()));
}

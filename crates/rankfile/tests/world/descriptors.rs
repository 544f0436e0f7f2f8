//! The four forms of descriptor, and what ancestry allows.

use crate::common::*;

fn names(ancestry: Vec<DescriptorId>) -> String {
    shown(ancestry)
}

#[test]
fn the_later_value_of_a_shared_component_wins() {
    let mut world = World::new();
    let dynamic = world.define("Tough").with(boss(1)).with(Wide(9)).build().unwrap();
    let spawned = [
        world.spawn(boss(1)),
        world.spawn((boss(1), Small(7))),
        world.spawn((Small(7), boss(1))),
        world.spawn((dynamic, Small(8))),
        world.spawn((dynamic, unit(5))),
    ];
    assert_eq!(
        spawned.map(|entity| world.get::<Small>(entity).unwrap().0),
        [2, 7, 2, 8, 5]
    );
    assert_eq!(
        spawned.map(|entity| world.get::<Wide>(entity).unwrap().0),
        [1, 1, 1, 9, 9]
    );
}

#[test]
fn an_overridden_value_is_dropped_once() {
    let mut world = World::new();
    world.spawn((boss(1), Owned(Token::new(2))));
    assert_eq!(live_tokens(), 1);
    drop(world);
    assert_eq!(live_tokens(), 0);
}

#[test]
fn a_component_twice_in_a_tuple_is_named() {
    let twice =
        |tuple| format!("`Small` appears twice in `{tuple}`: an entity holds one component of a type, so remove one");
    let mut world = World::new();
    let nested = (Small(1), (Mark, Small(2)));
    assert_eq!(
        refusal(&mut world, |world| world.try_spawn(nested)),
        twice("(Small, (Mark, Small))")
    );
    assert_eq!(
        panic_message(|| world.spawn((Small(1), Small(2)))),
        twice("(Small, Small)")
    );
    let define = |world: &mut World| world.define("Twice").with((Small(1), Small(2))).build();
    assert_eq!(refusal(&mut world, define), twice("(Small, Small)"));
    assert!(world.is_empty() && world.descriptors().is_empty());
}

#[test]
fn ancestry_crosses_the_typed_and_dynamic_line() {
    #[derive(Descriptor)]
    struct Mounted<T: Component> {
        #[extends]
        rider: DescriptorId,
        mount: T,
    }

    let mut world = World::new();
    let elite = world.define("Elite").with(boss(1)).without::<Wide>().build().unwrap();
    let captain = world.define("Captain").with(elite).with(Heat(1)).build().unwrap();
    let entity = world.spawn((
        Mounted {
            rider: captain,
            mount: Mark,
        },
        Large([0; 16]),
    ));
    let plain = world.spawn(unit(1));
    assert_eq!(
        names(world.ancestry(entity)),
        "Boss Captain Cargo Elite Mounted<Mark> Unit"
    );
    assert_eq!(
        world.components_of(entity),
        ["Heat", "Keyed", "Large", "Mark", "Owned", "Small"]
    );
    assert!(world.is_a::<Mounted<Mark>>(entity) && !world.is_a::<Mounted<Wide>>(entity));
    assert!(world.is_built_from(entity, elite) && !world.is_built_from(plain, elite));
    assert_eq!(list(world.read::<Entity>().with::<IsA<Unit>>()), [entity, plain]);
    assert_eq!(list(world.read::<Entity>().with::<IsA<Cargo>>()), [entity]);
}

#[test]
fn a_base_despawns_and_moves_the_whole_entity() {
    let mut world = World::new();
    let entity = world.spawn(boss(1));
    world.insert(entity, Local(Token::new(0))).unwrap();
    world.remove::<Small>(entity).unwrap();
    world.move_as::<Unit>(entity, RED).unwrap();
    assert_eq!(world.read::<(&Wide, &Local)>().in_group(RED).count(), 1);
    world.despawn_as::<Unit>(entity).unwrap();
    assert_eq!((world.len(), live_tokens()), (0, 0));
}

#[test]
fn a_wrong_base_changes_nothing() {
    let mut world = World::new();
    let (typed, tuple) = (world.spawn(unit(1)), world.spawn((Small(1), Keyed(1))));
    let ghost = world.define("Ghost").build().unwrap();
    assert_eq!(
        refusal(&mut world, |world| world.despawn_as::<Boss>(typed)),
        "cannot despawn 0v1 as Boss: it was built from Unit, which does not extend Boss"
    );
    assert_eq!(
        refusal(&mut world, |world| world.move_as::<Unit>(tuple, RED)),
        "cannot move 1v1 as Unit: it was built from a tuple of components, which does not extend Unit"
    );
    assert_eq!(
        refusal(&mut world, |world| world.despawn_built_from(typed, ghost)),
        "cannot despawn 0v1 as Ghost: it was built from Unit, which does not extend Ghost"
    );
}

#[test]
fn a_descriptor_never_changes() {
    let mut world = World::new();
    let bat = world.define("Bat").with(Small(1)).build().unwrap();
    assert_eq!(world.define("Bat").with(Small(1)).build().unwrap(), bat);
    let expected =
        "descriptor `Bat`: it is already defined otherwise, and a descriptor never changes: pick another name";
    assert_eq!(message(world.define("Bat").with(Small(2)).build()), expected);
    assert_eq!(message(world.define("Bat").with(Small(1)).group(RED).build()), expected);
    let entity = world.spawn(bat);
    assert_eq!(
        (world.get(entity), world.group_of(entity)),
        (Some(&Small(1)), Some(Group::DEFAULT))
    );
}

#[test]
fn a_descriptor_that_cannot_work_is_refused() {
    #[derive(Component)]
    #[component(local)]
    struct Unique;

    let mut world = World::new();
    let parent = world.spawn(unit(0));
    assert_eq!(
        message(world.define("").build()),
        r#""" is not a valid name: it is empty"#
    );
    assert_eq!(
        message(world.define("a\nb").build()),
        r#""a\nb" is not a valid name: it holds a control character"#
    );
    assert!(message(world.define(&"n".repeat(1025)).build()).ends_with("it is longer than 1,024 bytes"));
    assert_eq!(
        message(world.define("A").with(Unique).build()),
        "descriptor `A`: each spawn needs a copy of `Unique`: derive `Clone` for it"
    );
    assert_eq!(
        message(world.define("A").with(Parent(parent)).build()),
        "descriptor `A`: it would outlive its `Parent`: give that at each spawn, as `(descriptor, Parent(..))`"
    );
    assert_eq!(
        message(world.define("A").script("haunt").build()),
        "unknown script `haunt`; register or define it first"
    );
    assert!(message(world.define("Unit").build()).contains("cannot also name a dynamic descriptor"));
    assert_eq!(names(world.descriptors()), "Unit");
}

#[test]
fn a_handle_spawns_wherever_its_name_is_defined() {
    let ghost = World::new().define("Ghost").with(Small(1)).build().unwrap();
    let mut world = World::new();
    world.define("Ghoul").build().unwrap();
    let unknown = "unknown descriptor `Ghost`; did you mean `Ghoul`?";
    assert_eq!(refusal(&mut world, |world| world.try_spawn(ghost)), unknown);
    world.define("Ghost").with(Small(2)).group(RED).build().unwrap();
    let spawned = [
        world.spawn(ghost),
        world.spawn_in(BLUE, ghost),
        world.spawn_in(Group::DEFAULT, ghost),
    ];
    assert_eq!(
        spawned.map(|entity| world.group_of(entity).unwrap()),
        [RED, BLUE, Group::DEFAULT]
    );
    assert_eq!(world.get(spawned[0]), Some(&Small(2)));
}

#[test]
fn a_clone_has_all_but_the_children_and_what_cannot_be_cloned() {
    #[derive(Component)]
    #[component(local)]
    struct Unique;

    let mut world = World::new();
    let original = world.spawn_in(RED.clustered(), (unit(3), Local(Token::new(4)), Unique));
    world.spawn(Parent(original));
    world.set_enabled(original, false).unwrap();
    let copy = world.clone_entity(original).unwrap();
    assert_eq!(
        (copy.slot(), world.group_of(copy), world.is_enabled(copy)),
        (1, Some(RED), false)
    );
    assert_eq!(world.components_of(copy), ["Keyed", "Local", "Small"]);
    assert_eq!(
        list(world.find(&Keyed(3)).include_disabled().with::<IsA<Unit>>()),
        [original, copy]
    );
    assert!(world.children(copy).is_empty());
}

#[test]
fn reserving_changes_no_state_and_keeps_values_in_place() {
    let mut world = World::new();
    let first = world.spawn(Small(0));
    let checksum = world.checksum();
    world.reserve(&Small(0), 10_000).unwrap();
    assert_eq!(world.checksum(), checksum);
    let address = std::ptr::from_ref(world.get::<Small>(first).unwrap());
    (0..10_000).for_each(|i| _ = world.spawn(Small(i)));
    assert_eq!(std::ptr::from_ref(world.get::<Small>(first).unwrap()), address);
}

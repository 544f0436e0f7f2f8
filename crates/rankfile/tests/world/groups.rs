//! Groups and the disabled flag.

use crate::common::*;

#[test]
fn a_pooled_entity_keeps_its_handle_its_values_and_their_place() {
    let mut world = World::new();
    let bullet = world.spawn((Small(7), Owned(Token::new(8))));
    let (checksum, address) = (
        world.checksum(),
        std::ptr::from_ref(world.get::<Small>(bullet).unwrap()),
    );
    for group in [RED, Group::DEFAULT, BLUE.clustered(), Group::DEFAULT].repeat(50) {
        world.move_to(bullet, group).unwrap();
        assert_eq!(
            list(world.read::<(Entity, &Small)>().in_group(group)),
            [(bullet, &Small(7))]
        );
        assert_eq!(std::ptr::from_ref(world.get::<Small>(bullet).unwrap()), address);
    }
    assert_eq!((world.checksum(), live_tokens()), (checksum, 1));
}

#[test]
fn several_groups_are_visited_as_one_ascending_sequence() {
    let mut world = World::new();
    let entities = list(
        [RED, BLUE, Group::DEFAULT]
            .repeat(50)
            .into_iter()
            .map(|group| world.spawn_in(group, ())),
    );
    let expected = list(entities.iter().copied().filter(|entity| entity.slot() % 3 != 2));
    assert_eq!(list(world.read::<Entity>().in_groups([BLUE, RED, BLUE])), expected);
    assert!(world.read::<Entity>().in_groups([]).is_empty());
    assert!(world.read::<Entity>().in_group(RED).in_group(BLUE).is_empty());
    assert_eq!(shown(world.groups()), "blue default red");
}

#[test]
fn a_whole_group_moves_and_goes_with_its_disabled_members() {
    let mut world = World::new();
    let [awake, asleep, other] = [RED, RED, Group::DEFAULT].map(|group| world.spawn_in(group, ()));
    world.set_enabled(asleep, false).unwrap();
    world.move_group(RED, Group::named("blue"));
    assert_eq!([awake, asleep].map(|entity| world.group_of(entity)), [Some(BLUE); 2]);
    world.despawn_group(BLUE);
    assert_eq!(list(world.read::<Entity>().include_disabled()), [other]);
    assert_eq!(world.groups(), [Group::DEFAULT]);
}

#[test]
fn a_disabled_entity_is_passed_over_unless_asked_for() {
    let mut world = World::new();
    let entity = world.spawn(Keyed(1));
    world.set_enabled(entity, false).unwrap();
    assert!(world.read::<&Keyed>().is_empty() && world.find(&Keyed(1)).is_empty());
    assert_eq!(world.read::<&Keyed>().get(entity), None);
    assert_eq!(list(world.find(&Keyed(1)).include_disabled()), [entity]);
    assert_eq!((world.get(entity), world.len()), (Some(&Keyed(1)), 1));
    world.despawn(entity).unwrap();
    let heir = world.spawn(Keyed(1));
    assert!(world.is_enabled(heir));
}

#[test]
fn a_handle_held_in_a_component_means_the_same_after_a_load() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Nest(Vec<Group>, DescriptorId);

    let [mut world, mut other] = [(); 2].map(|()| World::new());
    let groups = vec![RED, RED.clustered(), Group::new("$clustered:red"), Group::new("$")];
    let nest = world.spawn(Nest(groups.clone(), DescriptorId::of::<Unit>()));
    other.register::<Nest>().unwrap();
    other.load(&world.save().unwrap()).unwrap();
    let loaded = other.get::<Nest>(nest).unwrap().clone();
    assert_eq!((&loaded.0, loaded.1), (&groups, DescriptorId::of::<Unit>()));
    assert_eq!(
        shown(loaded.0.into_iter().map(|group| other.spawn_in(group, ()))),
        "64v1 128v1 65v1 66v1"
    );
}

#[test]
fn any_number_of_groups_give_their_members_once_and_ascending() {
    let groups = list((0..40).map(|number| Group::named(&format!("squad {number}"))));
    let mut world = World::new();
    for number in 0..9000 {
        world.spawn_in(groups.get(number * 7 % 41).copied().unwrap_or_default(), Small(0));
    }
    for count in [0, 1, 8, 9, 30] {
        for default in [None, Some(Group::DEFAULT)] {
            let wanted = list(
                groups[..count]
                    .iter()
                    .chain(&groups[..count / 2])
                    .copied()
                    .chain(default),
            );
            let all = world.read::<Entity>().into_iter();
            let expected = list(all.filter(|&entity| wanted.contains(&world.group_of(entity).unwrap())));
            let query = world.read::<Entity>().in_groups(wanted);
            assert_eq!(list(&query), expected);
            assert!(
                world
                    .read::<Entity>()
                    .into_iter()
                    .all(|it| query.contains(it) == expected.binary_search(&it).is_ok())
            );
            assert_eq!(query.par_reduce(Vec::new, Vec::push, |a, b| [a, b].concat()), expected);
        }
    }
}

//! The cases in which a write must leave its fast path, or in which that path must find the right block.

use crate::common::*;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Huge([u128; 32]);

fn huge(number: usize) -> Huge {
    Huge([number as u128; 32])
}

#[test]
fn a_spawn_is_found_in_a_block_that_had_lost_all_of_its_component() {
    let mut world = World::new();
    let first = world.spawn(Small(0));
    world.remove::<Small>(first).unwrap();
    world.spawn(Small(1));
    world.assert_invariants();
    assert_eq!(list(world.read::<&Small>()), [&Small(1)]);
}

#[test]
fn a_dynamic_spawn_finds_its_places_again_after_anything_has_moved_them() {
    let disturbances: [fn(&mut World); 5] = [
        |_| (),
        |world| world.reserve(&(Small(0), huge(0)), 10_000).unwrap(),
        |world| world.shrink_to_fit(),
        |world| _ = world.spawn_batch((0..500).map(|_| (huge(0), Mark))),
        |world| {
            for entity in list(world.read::<Entity>()) {
                world.remove::<Small>(entity).unwrap();
            }
        },
    ];
    for disturb in disturbances {
        let mut world = World::new();
        let tank = world.define("Tank").with((Small(7), huge(8))).build().unwrap();
        let mut snapshot = world.snapshot();
        for _ in 0..3 {
            world.spawn(tank);
        }
        disturb(&mut world);
        world.spawn(tank);
        world.snapshot_into(&mut snapshot);
        let last = [world.spawn(tank), world.spawn(tank)];
        world.assert_invariants();
        for entity in last {
            assert_eq!(
                (world.get(entity), world.get(entity)),
                (Some(&Small(7)), Some(&huge(8)))
            );
            assert!(world.read::<Entity>().built_from(tank).contains(entity));
        }
        world.restore(&snapshot).unwrap();
        world.assert_invariants();
    }
}

#[test]
fn a_spawn_or_an_insertion_finds_room_in_a_trimmed_column() {
    fn check<T: Component + Descriptor + PartialEq + std::fmt::Debug>(make: fn(usize) -> T) {
        for by_spawn in [true, false] {
            let mut world = World::new();
            let [_, second] = [0, 1].map(|number| world.spawn(make(number)));
            world.remove::<T>(second).unwrap();
            world.shrink_to_fit();
            if by_spawn {
                // With a plan at hand, the spawn tries its fast path.
                world.reserve(&make(2), 0).unwrap();
                world.spawn(make(2));
            } else {
                world.insert(second, make(2)).unwrap();
            }
            world.assert_invariants();
            assert_eq!(list(world.read::<&T>()), [&make(0), &make(2)]);
        }
    }
    check(huge);
    // The smallest size that is trimmed.
    check(|number| Large([number as u128; 16]));
}

#[test]
fn values_keep_their_holders_when_a_trimmed_column_grows_again() {
    let mut world = World::new();
    let entities = world.spawn_batch([(); 64 * 12]);
    let mut holders = list((0..entities.len()).filter(|slot| slot % 64 < 30));
    holders
        .iter()
        .for_each(|&slot| world.insert(entities[slot], huge(slot)).unwrap());
    world.shrink_to_fit();
    holders.push(entities.len() - 1);
    world
        .insert(entities[entities.len() - 1], huge(entities.len() - 1))
        .unwrap();
    assert!(
        world
            .read::<&Huge>()
            .into_iter()
            .cloned()
            .eq(holders.into_iter().map(huge))
    );
}

#[test]
fn a_removal_among_thousands_takes_its_own_value_and_no_other() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..64 * 70).map(Small));
    let removed = [0, 1, 65, 4097];
    for slot in removed {
        assert_eq!(world.remove(entities[slot as usize]).unwrap(), Some(Small(slot)));
    }
    assert!(
        world
            .read::<&Small>()
            .into_iter()
            .map(|it| it.0)
            .eq((0..64 * 70).filter(|it| !removed.contains(it)))
    );
}

#[test]
fn a_despawn_among_thousands_takes_its_own_values_and_no_others() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..64 * 70).map(Small));
    world.despawn(entities[1]).unwrap();
    world.assert_invariants();
    assert!(
        world
            .read::<&Small>()
            .into_iter()
            .map(|it| it.0)
            .eq((0..64 * 70).filter(|&it| it != 1))
    );
}

#[test]
fn a_run_of_like_moves_takes_each_entity_from_its_own_group() {
    const GREEN: Group = Group::new("green");
    let mut world = World::new();
    let entities = world.spawn_batch([(); 64 * 70]);
    let mut groups = list((0..entities.len()).map(|slot| [RED, RED, RED, BLUE, GREEN][slot % 64 % 5]));
    entities
        .iter()
        .zip(&groups)
        .for_each(|(&entity, &group)| world.move_to(entity, group).unwrap());
    // All come from red, but for slot 4.
    for slot in [0, 1, 2, 4, 5, 65, 4097] {
        world.move_to(entities[slot], BLUE).unwrap();
        groups[slot] = BLUE;
    }
    for group in [RED, BLUE, GREEN] {
        let members = entities.iter().zip(&groups).filter(|it| *it.1 == group).map(|it| *it.0);
        assert!(
            world.read::<Entity>().in_group(group).into_iter().eq(members),
            "{group:?}"
        );
    }
}

#[test]
fn an_insertion_reaches_its_column_after_the_world_has_met_more_types() {
    // Each descriptor is a column, and at some of these counts the list of columns moves.
    for known in 0..40 {
        let mut world = World::new();
        let meet = |world: &mut World, number| {
            let descriptor = world.define(&format!("Kind{number}")).build().unwrap();
            world.spawn(descriptor);
        };
        let [_, entity] = [0, 1].map(|number| world.spawn(Small(number)));
        (0..known).for_each(|number| meet(&mut world, number));
        world.remove::<Small>(entity).unwrap();
        meet(&mut world, known);
        world.spawn_batch((2..1000).map(Small));
        world.insert(entity, Small(1)).unwrap();
        assert!(
            world.read::<&Small>().into_iter().map(|it| it.0).eq(0..1000),
            "after {known} descriptors"
        );
    }
}

#[test]
fn a_despawn_survives_two_destructors_that_would_panic() {
    #[derive(Component)]
    #[component(local)]
    struct Bomb<const N: u8>;
    impl<const N: u8> Drop for Bomb<N> {
        fn drop(&mut self) {
            std::panic::resume_unwind(Box::new("boom"));
        }
    }

    let mut world = World::new();
    let entity = world.spawn((Bomb::<0>, Bomb::<1>));
    assert_eq!(panic_message(|| world.despawn(entity)), "boom");
    world.assert_invariants();
    assert!(world.is_empty());
}

#[test]
fn an_unread_change_does_not_pass_to_the_next_entity_in_its_slot() {
    for removed_first in [false, true] {
        let [written, unwritten] = [true, false].map(|write| {
            let (mut world, mut schedule) = (World::new(), Schedule::new());
            let entities = world.spawn_batch([(); 128]);
            let entity = entities[70];
            world.insert(entity, Heat(0)).unwrap();
            schedule
                .add(&mut world, (|_: Query<Entity, Changed<Heat>>| {}).named("watch"))
                .unwrap();
            if write {
                world.insert(entity, Heat(1)).unwrap();
            }
            if removed_first {
                world.remove::<Heat>(entity).unwrap();
            }
            world.despawn(entity).unwrap();
            assert_eq!(world.spawn(()).slot(), entity.slot());
            world.checksum()
        });
        assert_eq!(written, unwritten, "removed_first = {removed_first}");
    }
}

#[test]
fn a_despawn_clears_an_unread_change_that_came_with_a_restore() -> Result<(), Error> {
    let watch = || (|_: Query<Entity, Changed<Heat>>| {}).named("watch");
    let mut world = World::new();
    Schedule::new().add(&mut world, watch())?;
    let entity = world.spawn_batch([(); 128])[70];
    world.insert(entity, Heat(0))?;
    // Only the backlog now tells that the block ever held a tracked value.
    world.remove::<Heat>(entity)?;
    let (snapshot, save) = (world.snapshot(), world.save()?);
    world.despawn(entity)?;
    let expected = world.checksum();

    let (mut restored, mut loaded) = (World::new(), World::new());
    restored.restore(&snapshot)?;
    Schedule::new().add(&mut loaded, watch())?;
    loaded.load(&save)?;
    world.restore(&World::new().snapshot())?;
    world.shrink_to_fit();
    world.restore(&snapshot)?;
    for mut world in [restored, loaded, world] {
        world.shrink_to_fit();
        world.despawn_batch(&[entity])?;
        world.assert_invariants();
        assert_eq!(world.checksum(), expected);
    }
    Ok(())
}

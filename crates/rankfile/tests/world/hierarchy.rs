//! Children and commands: what a queue does when a parent dies, or an entity comes back, while it waits.

use crate::apply::apply;
use crate::common::*;

#[test]
fn a_child_that_is_freed_before_the_cascade_reaches_it_lives() {
    let ways: [fn(&mut Commands, Entity, Entity); 5] = [
        |commands, rider, other| commands.set_parent(rider, other),
        |commands, rider, other| commands.insert(rider, Parent(other)),
        |commands, rider, other| commands.insert_named(rider, "Parent", other.into()),
        |commands, rider, other| commands.run(move |world| world.insert(rider, Parent(other))),
        |commands, rider, _| commands.remove::<Parent>(rider),
    ];
    for free in ways {
        let mut world = World::new();
        let [apc, other] = [(); 2].map(|()| world.spawn(()));
        let [rider, driver] = [(); 2].map(|()| world.spawn(Parent(apc)));
        apply(&mut world, |commands| {
            commands.despawn(apc);
            free(commands, rider, other);
        });
        assert!(world.contains(rider) && !world.contains(driver));
    }
}

#[test]
fn an_observer_of_the_parent_can_let_its_children_out() {
    let mut world = World::new();
    world.on_remove::<With<Mark>>(|apc, _, cx| {
        for rider in cx.world.children(apc) {
            cx.commands.remove::<Parent>(rider);
        }
    });
    let apc = world.spawn(Mark);
    let rider = world.spawn(Parent(apc));
    world.despawn(apc).unwrap();
    assert!(world.contains(rider));
}

#[test]
fn a_cascade_that_lapses_does_not_swallow_a_later_despawn() {
    let mut world = World::new();
    let apc = world.spawn(());
    let rider = world.spawn(Parent(apc));
    world.on_add::<With<Mark>>(|rider, _, cx| cx.commands.despawn(rider));
    apply(&mut world, |commands| {
        commands.despawn(apc);
        commands.remove::<Parent>(rider);
        commands.insert(rider, Mark);
    });
    assert!(world.is_empty());
}

#[test]
fn a_child_that_is_queued_for_a_parent_that_has_died_meanwhile_follows_it() {
    let ways: [fn(&mut Commands, Entity); 4] = [
        |commands, vehicle| {
            let gun = commands.spawn(Mark).id();
            commands.set_parent(gun, vehicle);
        },
        |commands, vehicle| {
            let gun = commands.spawn(Mark).id();
            commands.insert(gun, Parent(vehicle));
        },
        |commands, vehicle| {
            let gun = commands.spawn(Mark).id();
            commands.insert_named(gun, "Parent", vehicle.into());
        },
        |commands, vehicle| _ = commands.spawn((Mark, Parent(vehicle))),
    ];
    for mount in ways {
        let mut world = World::new();
        world.insert_resource(Score(0));
        world.on_remove::<With<Mark>>(|_, _, cx| cx.commands.insert_resource(Score(1)));
        let vehicle = world.spawn(());
        apply(&mut world, |commands| {
            commands.despawn(vehicle);
            mount(commands, vehicle);
        });
        assert!(world.is_empty());
        assert_eq!(
            world.resource::<Score>().unwrap().0,
            1,
            "the gun existed, and observers saw it go"
        );
    }
}

#[test]
fn a_second_despawn_ends_an_entity_that_has_come_back_since_the_first() {
    let mut world = World::new();
    let empty = world.snapshot();
    let entity = world.spawn(());
    let alive = world.snapshot();
    apply(&mut world, |commands| {
        commands.despawn(entity);
        commands.run(move |world| world.restore(&alive));
        commands.despawn(entity);
    });
    assert!(world.is_empty());

    // After a restore, a spawn gives the same handle again.
    world.restore(&empty).unwrap();
    apply(&mut world, |commands| {
        commands.despawn(entity);
        commands.spawn(());
        commands.despawn(entity);
    });
    assert!(world.is_empty());
}

#[test]
fn a_parent_that_a_restore_brings_back_keeps_its_children_and_still_takes_them_along() {
    let mut world = World::new();
    let parent = world.spawn(());
    let child = world.spawn(Parent(parent));
    let snapshot = world.snapshot();
    apply(&mut world, |commands| {
        commands.despawn(parent);
        commands.run(move |world| world.restore(&snapshot));
    });
    assert!(world.contains(parent) && world.contains(child));
    world.despawn(parent).unwrap();
    assert!(world.is_empty());
}

#[test]
fn a_chain_of_thousands_is_linked_from_either_end_though_each_link_has_a_child() {
    for from_the_top in [true, false] {
        let mut world = World::new();
        let links = world.spawn_batch((0..50_000).map(|_| ()));
        for &link in &links {
            world.spawn(Parent(link));
        }
        let mut pairs = list(links.windows(2));
        if !from_the_top {
            pairs.reverse();
        }
        for pair in pairs {
            world.insert(pair[1], Parent(pair[0])).unwrap();
        }
        let closed = world.insert(links[0], Parent(links[links.len() - 1]));
        assert!(matches!(closed, Err(Error::ParentCycle { .. })));
        world.despawn(links[0]).unwrap();
        assert!(world.is_empty());
    }
}

#[test]
fn a_queued_link_to_a_handle_that_has_yet_to_be_spawned_is_an_error() {
    let mut world = World::new();
    let empty = world.snapshot();
    let unborn = world.spawn(());
    world.restore(&empty).unwrap();

    // The spawn would get this very handle, and be its own parent.
    let mut commands = Commands::new();
    commands.spawn(Parent(unborn));
    world.apply(&mut commands);
    assert!(matches!(world.take_errors()[..], [Error::DeadParent { .. }]));
    assert!(world.is_empty());
}

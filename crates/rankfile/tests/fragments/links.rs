//! Links and named children in fragments.

use std::sync::{Arc, Mutex};

use rankfile::{Kind, Links, Migrations};

use super::*;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(link)]
struct Aims(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(on_dead = despawn_first, acyclic, ordered))]
struct MountedOn(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(ordered))]
struct Allies(Links);

#[test]
fn each_link_to_the_outside_gets_its_policy() {
    let mut source = World::new();
    let [outsider, friend] = [(); 2].map(|()| source.spawn(()));
    let gun = source.spawn(MountedOn(outsider));
    let scout = source.spawn((Aims(outsider), Allies([outsider, friend, gun].into_iter().collect())));
    let fragment = source.extract([friend, gun, scout]).unwrap();

    let mut world = World::new();
    let new = world.instantiate(&fragment).unwrap();
    assert!(!world.contains(new[&gun]) && !world.has::<Aims>(new[&scout]));
    assert!(world.get::<Allies>(new[&scout]).unwrap().0.iter().eq([new[&friend]]));
    assert_eq!(world.linked_in_order::<Allies>(new[&friend]), [new[&scout]]);
    assert!(world.take_errors().is_empty());
    world.assert_invariants();
}

#[test]
fn the_policy_of_parent_runs_first() {
    let mut world = World::new();
    let outsider = world.spawn(());
    let child = world.spawn((Aims(outsider), Parent(outsider)));
    let fragment = world.extract([child]).unwrap();
    let log = Arc::new(Mutex::new(Vec::new()));
    let writer = log.clone();
    world.on_remove::<(&Parent, Option<&Aims>)>(move |_, (_, aims), _| writer.lock().unwrap().push(aims.is_some()));
    world.instantiate(&fragment).unwrap();
    assert_eq!(*log.lock().unwrap(), [true]);
}

#[test]
fn an_ordered_link_keeps_its_order_and_newcomers_come_last() {
    let mut source = World::new();
    let tank = source.spawn(());
    let [a, b, c] = [(); 3].map(|()| source.spawn(MountedOn(tank)));
    source.entity(tank).unwrap().reorder::<MountedOn>([c, a, b]).unwrap();

    let mut world = World::new();
    let new = world.instantiate(&source.extract([tank, a, b, c]).unwrap()).unwrap();
    assert_eq!(
        world.linked_in_order::<MountedOn>(new[&tank]),
        [c, a, b].map(|old| new[&old])
    );

    // The first place falls vacant, and no newcomer may take it.
    let guns = source.extract([a, b, c]).unwrap();
    source.despawn(c).unwrap();
    let new = source.instantiate_with(&guns, Some).unwrap();
    assert_eq!(
        source.linked_in_order::<MountedOn>(tank),
        [a, b, new[&c], new[&a], new[&b]]
    );
    source.assert_invariants();
}

#[test]
fn a_link_may_be_renamed_or_become_ordered_but_not_hide_a_cycle() {
    let mut source = World::new();
    let tank = source.spawn(());
    let guns = [(); 2].map(|()| source.spawn(Aims(tank)));
    let mut world = World::new();
    world.set_migrations(Migrations::new().rename(Kind::Component, "Aims", "MountedOn"));
    let new = world.instantiate(&source.extract(all(&source)).unwrap()).unwrap();
    assert_eq!(
        world.linked_in_order::<MountedOn>(new[&tank]),
        guns.map(|old| new[&old])
    );

    source.insert(tank, Aims(guns[1])).unwrap();
    let error = world.instantiate(&source.extract(all(&source)).unwrap()).unwrap_err();
    assert!(error.to_string().contains("its own ancestor"), "{error}");
}

#[test]
fn a_tree_is_cloned_along_any_link_even_one_with_a_cycle() {
    let mut world = World::new();
    let first = world.spawn(());
    let second = world.spawn(Aims(first));
    world.insert(first, Aims(second)).unwrap();
    let copy = world.entity(first).unwrap().clone_tree::<Aims>().unwrap();
    let &Aims(other) = world.get(copy).unwrap();
    assert_eq!((world.get(other), world.len()), (Some(&Aims(copy)), 4));
    world.entity(first).unwrap().clone_tree_named("Aims").unwrap();
    assert!(world.entity(first).unwrap().clone_tree_named("Health").is_err());
    assert_eq!(world.len(), 6);
}

#[test]
fn children_keep_their_names() {
    #[derive(Descriptor)]
    struct Tank {
        #[child]
        turret: Unit,
    }
    let mut source = World::new();
    let tank = source.spawn(Tank {
        turret: Unit(Health(4)),
    });
    let mut world = World::new();
    world.spawn(());
    let tank = world.instantiate(&source.extract(all(&source)).unwrap()).unwrap()[&tank];
    let copy = world.entity(tank).unwrap().clone_tree::<Parent>().unwrap();
    let [turret, other] = [tank, copy].map(|root| world.entity(root).unwrap().child("turret").unwrap());
    assert!(turret != other && world.is_a::<Unit>(turret) && world.is_a::<Unit>(other));
}

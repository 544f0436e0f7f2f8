use super::*;

#[test]
fn a_clone_keeps_what_points_outside() {
    let (mut world, [tent, _, stranger]) = camp();
    world.insert(tent, Parent(stranger)).unwrap();
    let copy = world.entity(tent).unwrap().clone_tree::<Parent>().unwrap();
    let children: Vec<_> = world.children(copy).include_disabled().into_iter().collect();
    assert_eq!(world.get(copy), Some(&Parent(stranger)));
    assert_eq!(world.get(children[0]), Some(&Knows::all(&[copy, stranger])));
    assert_eq!(chases(&world, children[0])[0].prey, copy);
    assert_eq!(world.len(), 5);
    world.assert_invariants();
}

#[test]
fn a_clone_has_its_local_components_before_observers_hear() {
    #[derive(Component, Clone, Debug, PartialEq)]
    #[component(local)]
    struct Sprite(u8);
    #[derive(Component)]
    #[component(local)]
    struct Socket;

    let mut world = World::new();
    let ship = world.spawn((Sprite(3), Socket));
    world.on_add::<&Sprite>(|entity, sprite, cx| cx.commands.insert(entity, Health(sprite.0.into())));
    world.remove::<Health>(ship).unwrap();
    let copy = world.entity(ship).unwrap().clone_tree::<Parent>().unwrap();
    assert_eq!((world.get(copy), world.get(copy)), (Some(&Sprite(3)), Some(&Health(3))));
    assert!(!world.has::<Socket>(copy));
    world.assert_invariants();
}

#[test]
fn a_queued_clone_can_be_targeted_and_is_skipped_for_the_dead() {
    let (mut world, mut commands) = (World::new(), Commands::new());
    let ship = commands.spawn(Health(1)).id();
    let copy = commands.entity(ship).clone_tree::<Parent>().id();
    commands.despawn(ship);
    let none = commands.entity(ship).clone_tree::<Parent>().id();
    let last = commands.spawn(()).id();
    commands.insert(none, Health(9));
    commands.insert(copy, Health(2));
    commands.insert(last, Health(3));
    world.apply(&mut commands);
    assert!(world.read::<&Health>().into_iter().eq(&[Health(2), Health(3)]));
    assert!(world.take_errors().is_empty());
}

#[test]
fn a_deep_chain_takes_no_stack() {
    const DEPTH: usize = 30_000;
    let clone = || {
        let mut world = World::new();
        let root = world.spawn(());
        (1..DEPTH).fold(root, |parent, _| world.spawn(Parent(parent)));
        let copy = world.entity(root).unwrap().clone_tree::<Parent>().unwrap();
        assert_eq!(world.len(), 2 * DEPTH);
        world.despawn(copy).unwrap();
        assert_eq!(world.len(), DEPTH);
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread.spawn(clone).unwrap().join().unwrap();
}

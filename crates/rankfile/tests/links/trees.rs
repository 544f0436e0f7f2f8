//! Walks and changes to whole trees.

use crate::*;

/// A root with two children, of which the first has one. Children lie in lower slots than their parents.
fn tree(world: &mut World) -> [Entity; 4] {
    let [leaf, left, right, root] = [1, 10, 100, 1000].map(|count| world.spawn(Count(count)));
    for (holder, target) in [(leaf, left), (left, root), (right, root)] {
        world.insert(holder, Targets(target)).unwrap();
    }
    [root, left, leaf, right]
}

/// Adds each parent's count to its children's, and lists each entity visited with the parent that it was given.
fn propagate<L: rankfile::Link<To = Entity>>(world: &mut World) -> Vec<(Entity, Option<Entity>)> {
    let mut visits = Vec::new();
    let counts = world.query::<(Entity, &mut Count)>();
    counts.parents_first::<L>().for_each(|(entity, count), parent| {
        count.0 += parent.as_ref().map_or(0, |(_, above)| above.0);
        visits.push((entity, parent.map(|(parent, _)| parent)));
    });
    visits
}

#[test]
fn walks_go_depth_first_and_through_disabled_entities() -> Result<(), Error> {
    let mut world = World::new();
    let [root, left, leaf, right] = tree(&mut world);
    world.set_enabled(left, false)?;
    assert_eq!(list(world.descendants::<Targets>(root)), [left, leaf, right]);
    assert_eq!(list(world.ancestors::<Targets>(leaf)), [left, root]);
    assert_eq!(
        world
            .ancestors::<OwnedBy>(leaf)
            .chain(world.descendants::<OwnedBy>(root))
            .count(),
        0
    );
    Ok(())
}

#[test]
fn parents_first_brings_ancestors_forward_and_its_writes_are_captured() -> Result<(), Error> {
    let mut world = World::new();
    let [root, left, leaf, right] = tree(&mut world);
    let before = world.snapshot();
    let visits = propagate::<Targets>(&mut world);
    assert_eq!(
        visits,
        [
            (root, None),
            (left, Some(root)),
            (leaf, Some(left)),
            (right, Some(root))
        ]
    );
    assert_eq!(world.get(leaf), Some(&Count(1011)));
    world.restore(&before)?;
    assert_eq!(world.get(leaf), Some(&Count(1)));

    world.set_enabled(left, false)?;
    assert_eq!(
        propagate::<Targets>(&mut world),
        [(leaf, None), (root, None), (right, Some(root))]
    );
    assert_eq!(
        propagate::<OwnedBy>(&mut world),
        [(leaf, None), (right, None), (root, None)]
    );
    Ok(())
}

#[test]
fn parents_first_cuts_a_cycle_and_never_hands_an_item_its_own() -> Result<(), Error> {
    let mut world = World::new();
    let [tail, a, b, own] = [(); 4].map(|()| world.spawn(Count(1)));
    for (holder, target) in [(tail, a), (a, b), (b, a), (own, own)] {
        world.insert(holder, Targets(target))?;
    }
    assert_eq!(
        propagate::<Targets>(&mut world),
        [(b, None), (a, Some(b)), (tail, Some(a)), (own, None)]
    );
    Ok(())
}

#[test]
fn a_tree_is_disabled_and_despawned_as_a_whole_whatever_its_policy() -> Result<(), Error> {
    let mut world = World::new();
    let [root, left, leaf, right] = tree(&mut world);
    world.entity(left)?.set_tree_enabled::<Targets>(false)?;
    assert_eq!(list(world.read::<Entity>()), [right, root]);
    apply(&mut world, |commands| {
        _ = commands.entity(root).set_tree_enabled::<Targets>(true)
    });
    assert_eq!(world.read::<Entity>().count(), 4);

    let despawned = log_despawns(&mut world);
    apply(&mut world, |commands| commands.entity(root).despawn_tree::<Targets>());
    assert_eq!(despawned(), [leaf, left, right, root]);
    Ok(())
}

/// At these sizes recursion would overflow the stack, and quadratic work would not end.
fn large_shapes(size: usize) -> Result<(), Error> {
    let mut world = World::new();
    let chain = world.spawn_batch((0..size).map(|_| Count(1)));
    let (leaf, root) = (chain[0], chain[size - 1]);
    for pair in chain.windows(2) {
        world
            .entity(pair[0])?
            .link::<MountedOn>(pair[1])?
            .link::<Needs>(pair[1])?;
    }
    assert!(world.insert(root, MountedOn(leaf)).is_err());
    assert_eq!(world.ancestors::<Needs>(leaf).count(), size - 1);
    assert_eq!(world.descendants::<MountedOn>(root).count(), size - 1);
    propagate::<MountedOn>(&mut world);
    assert_eq!(world.get(leaf), Some(&Count(size as u32)));
    let save = world.save()?;
    world.load(&save)?;
    world.entity(chain[size / 2])?.despawn_tree::<Needs>()?;
    world.despawn(root)?;
    assert!(world.is_empty());

    let hub = world.spawn(());
    let holders = world.spawn_batch((0..size).map(|_| (Targets(hub), MountedOn(hub))));
    for &holder in &holders {
        world.entity(hub)?.link::<Allies>(holder)?;
    }
    assert_eq!(world.descendants::<Targets>(hub).count(), size);
    world.despawn_batch(&holders[..size / 2])?;
    assert_eq!(world.get::<Allies>(hub).unwrap().0.len(), size / 2);
    world.despawn(hub)?;
    assert!(world.is_empty());
    Ok(())
}

#[test]
fn deep_chains_and_crowded_targets_need_no_stack() -> Result<(), Error> {
    large_shapes(30_000)
}

#[test]
#[ignore = "long"]
fn a_chain_a_million_deep_and_a_target_with_a_million_holders() -> Result<(), Error> {
    large_shapes(1_000_000)
}

//! Ordered links.

use crate::*;

#[test]
fn holders_keep_the_order_of_attachment() -> Result<(), Error> {
    let mut world = World::new();
    let [tank, truck, a, b, c] = spawn(&mut world);
    for gun in [c, a, b] {
        world.insert(gun, MountedOn(tank))?;
    }
    world.insert(c, MountedOn(tank))?;
    assert_eq!(world.linked_in_order::<MountedOn>(tank), [c, a, b]);
    assert_eq!(list(world.linked::<MountedOn>(tank)), [a, b, c]);

    world.entity(a)?.link::<MountedOn>(truck)?.link::<MountedOn>(tank)?;
    let spawned = world.spawn(MountedOn(tank));
    let copy = world.clone_entity(c)?;
    world.despawn(b)?;
    assert_eq!(world.linked_in_order::<MountedOn>(tank), [c, a, spawned, copy]);
    assert_eq!(world.linked_in_order::<MountedOn>(truck), []);
    world.assert_invariants();
    Ok(())
}

#[test]
fn reorder_puts_the_listed_first_or_changes_nothing() -> Result<(), Error> {
    let mut world = World::new();
    let [tank, stranger] = spawn(&mut world);
    let [a, b, c, d] = [(); 4].map(|()| world.spawn(MountedOn(tank)));
    world.entity(tank)?.reorder::<MountedOn>([d, b])?;
    assert_eq!(world.linked_in_order::<MountedOn>(tank), [d, b, a, c]);

    let mut reorder = |first: [Entity; 2]| {
        refusal(&mut world, |world| {
            world.entity(tank)?.reorder::<MountedOn>(first).map(drop)
        })
    };
    assert!(reorder([a, stranger]).ends_with("1v1 does not link to it by `MountedOn`"));
    assert!(reorder([a, a]).ends_with("is listed twice"));

    apply(&mut world, |commands| {
        commands.despawn(a);
        commands.entity(tank).reorder::<MountedOn>([a, c]);
    });
    assert_eq!(world.linked_in_order::<MountedOn>(tank), [c, d, b]);
    Ok(())
}

#[test]
fn each_target_of_a_set_has_an_order_of_its_own() -> Result<(), Error> {
    let mut world = World::new();
    let [wood, ore, a, b] = spawn(&mut world);
    for (holder, target) in [(a, wood), (b, wood), (b, ore), (a, ore)] {
        world.entity(holder)?.link::<Needs>(target)?;
    }
    assert_eq!(
        [wood, ore].map(|it| world.linked_in_order::<Needs>(it)),
        [[a, b], [b, a]]
    );
    world.entity(a)?.unlink::<Needs>(wood)?.link::<Needs>(wood)?;
    world.entity(ore)?.reorder::<Needs>([a])?;
    assert_eq!(
        [wood, ore].map(|it| world.linked_in_order::<Needs>(it)),
        [[b, a], [a, b]]
    );
    Ok(())
}

#[test]
fn the_order_is_state_and_leaves_no_trace_once_unused() -> Result<(), Error> {
    let mut world = World::new();
    let [tank, a, b] = spawn(&mut world);
    let unused = world.checksum();
    world.insert(b, MountedOn(tank))?;
    world.insert(a, MountedOn(tank))?;
    let (snapshot, save, checksum) = (world.snapshot(), world.save()?, world.checksum());

    world.entity(tank)?.reorder::<MountedOn>([a])?;
    assert_ne!(world.checksum(), checksum);
    world.restore(&snapshot)?;
    let (mut loaded, mut restored) = (World::new(), World::new());
    loaded.load(&save)?;
    restored.restore(&snapshot)?;
    for world in [&mut world, &mut loaded, &mut restored] {
        assert_eq!(world.checksum(), checksum);
        assert_eq!(world.linked_in_order::<MountedOn>(tank), [b, a]);
        world.remove::<MountedOn>(a)?;
        world.remove::<MountedOn>(b)?;
        assert_eq!(world.checksum(), unused);
    }
    Ok(())
}

#[test]
fn holders_from_a_fragment_come_last_in_the_order_that_they_had() -> Result<(), Error> {
    let mut world = World::new();
    let [tank, a, b, c] = spawn(&mut world);
    for gun in [b, a, c] {
        world.insert(gun, MountedOn(tank))?;
    }
    let (whole, guns) = (world.extract([tank, a, b])?, world.extract([a, b])?);
    let copies = world.instantiate(&whole)?;
    let [new_tank, new_a, new_b] = [tank, a, b].map(|old| copies[&old]);
    assert_eq!(world.linked_in_order::<MountedOn>(new_tank), [new_b, new_a]);

    world.despawn_batch(&[a, b])?;
    let copies = world.instantiate_with(&guns, Some)?;
    let [new_a, new_b] = [a, b].map(|old| copies[&old]);
    assert_eq!(world.linked_in_order::<MountedOn>(tank), [c, new_b, new_a]);
    world.assert_invariants();
    Ok(())
}

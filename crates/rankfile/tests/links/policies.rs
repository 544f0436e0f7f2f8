//! What becomes of a link when its target dies.

use crate::*;

#[test]
fn policies_run_for_parent_and_then_by_name_with_holders_ascending() -> Result<(), Error> {
    let mut world = World::new();
    let [target, owned_1, owned_2, needy, child, mounted, aiming] = spawn(&mut world);
    world.insert(owned_2, OwnedBy(target))?;
    world.insert(owned_1, OwnedBy(target))?;
    world.entity(needy)?.link::<Needs>(target)?.link::<Needs>(aiming)?;
    world.insert(child, Parent(target))?;
    world.insert(mounted, MountedOn(target))?;
    world.insert(aiming, Targets(target))?;
    let despawned = log_despawns(&mut world);

    world.despawn(target)?;
    assert_eq!(despawned(), [mounted, target, child, needy, owned_1, owned_2]);
    assert!(world.contains(aiming) && !world.has::<Targets>(aiming));
    world.assert_invariants();
    Ok(())
}

#[test]
fn despawn_first_goes_leaves_first_while_each_target_can_be_read() -> Result<(), Error> {
    let mut world = World::new();
    let tank = world.spawn(Count(0));
    let turret = world.spawn((Count(1), MountedOn(tank)));
    let barrel = world.spawn((Count(2), MountedOn(turret)));
    let hatch = world.spawn((Count(3), MountedOn(tank)));
    world.on_remove::<&MountedOn>(|_, mount, cx| assert!(cx.world.has::<Count>(mount.0)));
    let despawned = log_despawns(&mut world);
    world.despawn_batch(&[tank, barrel])?;
    assert_eq!(despawned(), [barrel, turret, hatch, tank]);
    Ok(())
}

#[test]
fn a_holder_that_is_relinked_before_its_turn_stays() -> Result<(), Error> {
    let mut world = World::new();
    let [old, new] = spawn(&mut world);
    let [moved, freed, lost] = [(); 3].map(|()| world.spawn((OwnedBy(old), Targets(old))));
    apply(&mut world, |commands| {
        commands.despawn(old);
        commands.entity(moved).link::<OwnedBy>(new).link::<Targets>(new);
        commands.entity(freed).unlink::<OwnedBy>(old);
    });
    assert_eq!(world.links_of(moved), [("OwnedBy", new), ("Targets", new)]);
    assert!(world.contains(freed) && world.links_of(freed).is_empty() && !world.contains(lost));
    Ok(())
}

#[test]
fn a_queued_link_to_a_dead_entity_acts_as_if_it_died_just_afterwards() -> Result<(), Error> {
    let mut world = World::new();
    let [dead, alive, aiming, allied, mounted] = spawn(&mut world);
    apply(&mut world, |commands| {
        commands.despawn(dead);
        commands.insert(aiming, Targets(dead));
        commands.entity(allied).link::<Allies>(alive).link::<Allies>(dead);
        commands.entity(mounted).link::<MountedOn>(dead);
        commands.spawn(OwnedBy(dead));
    });
    assert_eq!(list(world.read::<Entity>()), [alive, aiming, allied]);
    assert_eq!(world.links_of(aiming), []);
    assert_eq!(world.links_of(allied), [("Allies", alive)]);
    Ok(())
}

#[test]
fn a_new_entity_in_the_slot_of_a_dead_target_has_holders_of_its_own() {
    let mut world = World::new();
    let [old, first, second] = spawn(&mut world);
    world.insert(first, Targets(old)).unwrap();
    apply(&mut world, |commands| {
        commands.despawn(old);
        let new = commands.spawn(()).id();
        commands.entity(second).link::<Targets>(new);
    });
    let new = world.get::<Targets>(second).unwrap().0;
    assert_eq!(new.slot(), old.slot());
    assert_eq!(list(world.linked::<Targets>(new)), [second]);
    assert!(!world.has::<Targets>(first));
    world.despawn(new).unwrap();
    assert!(!world.has::<Targets>(second));
}

#[test]
fn cycles_end_cleanly() -> Result<(), Error> {
    let mut world = World::new();
    let [a, b, c, d, e, own] = spawn(&mut world);
    for (holder, target) in [(a, b), (b, c), (c, a)] {
        world.insert(holder, Chained(target))?;
    }
    world.insert(d, OwnedBy(e))?;
    world.insert(e, OwnedBy(d))?;
    world.entity(own)?.link::<Chained>(own)?.link::<Allies>(own)?;
    assert_eq!(list(world.ancestors::<Chained>(a)), [b, c]);
    assert_eq!(list(world.descendants::<Chained>(a)), [c, b]);
    let despawned = log_despawns(&mut world);
    for entity in [a, d, own] {
        world.despawn(entity)?;
    }
    assert_eq!(despawned(), [b, c, a, d, e, own]);
    world.assert_invariants();
    Ok(())
}

#[test]
fn policies_do_not_count_towards_the_cascade_limit() -> Result<(), Error> {
    let mut world = World::new();
    world.set_cascade_limit(1);
    let root = world.spawn(());
    let mut last = root;
    for _ in 0..20 {
        world.spawn(Targets(last));
        last = world.spawn(OwnedBy(last));
    }
    world.despawn(root)?;
    assert!(world.take_errors().is_empty() && world.read::<&Targets>().is_empty());
    assert_eq!(world.len(), 20);
    Ok(())
}

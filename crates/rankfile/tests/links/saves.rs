//! Links across restores, loads and migrations.

use rankfile::{Kind, Migrations};

use crate::*;

/// Holds what `Targets` and `MountedOn` do, and is no link.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Plain(Entity);

fn world_that_renames(old: &str, new: &str) -> World {
    let mut world = World::new();
    world.set_migrations(Migrations::new().rename(Kind::Component, old, new));
    world
}

#[test]
fn a_target_that_a_restore_brings_back_still_has_its_policies() -> Result<(), Error> {
    let mut world = World::new();
    let target = world.spawn(());
    let holder = world.spawn((Targets(target), Allies(Links::from_iter([target]))));
    let snapshot = world.snapshot();
    for _ in 0..2 {
        world.despawn(target)?;
        assert_eq!(world.links_of(holder), []);
        world.restore(&snapshot)?;
        assert_eq!(list(world.linked::<Allies>(target)), [holder]);
        world.assert_invariants();
    }
    Ok(())
}

#[test]
fn a_save_with_a_cycle_in_an_acyclic_link_is_refused() -> Result<(), Error> {
    let mut old = World::new();
    let [a, b] = spawn(&mut old);
    old.entity(a)?.insert(Plain(b))?.link::<Allies>(b)?;
    old.entity(b)?.insert(Plain(a))?.link::<Allies>(a)?;
    let save = old.save()?;
    for (from, to) in [("Plain", "MountedOn"), ("Plain", "Parent"), ("Allies", "Needs")] {
        let message = refusal(&mut world_that_renames(from, to), |world| world.load(&save));
        assert!(message.contains("an entity is its own ancestor"), "{message}");
    }
    Ok(())
}

#[test]
fn a_save_from_before_a_component_was_a_link_is_mended() -> Result<(), Error> {
    let mut old = World::new();
    let [alive, dead] = spawn(&mut old);
    let [a, b, dangling] = [alive, alive, dead].map(|target| old.spawn(Plain(target)));
    old.despawn(dead)?;

    let mut world = world_that_renames("Plain", "Targets");
    world.load(&old.save()?)?;
    assert!(world.contains(dangling) && !world.has::<Targets>(dangling));

    let mut world = world_that_renames("Plain", "MountedOn");
    world.load(&old.save()?)?;
    assert!(!world.contains(dangling));
    assert_eq!(world.linked_in_order::<MountedOn>(alive), [a, b]);
    world.assert_invariants();
    Ok(())
}

#[test]
fn the_order_follows_a_rename_and_goes_with_the_option() -> Result<(), Error> {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(link(ordered))]
    struct SeatedIn(Entity);

    let mut old = World::new();
    let [tank, a, b] = spawn(&mut old);
    old.insert(b, MountedOn(tank))?;
    old.insert(a, MountedOn(tank))?;

    let mut world = world_that_renames("MountedOn", "SeatedIn");
    world.load(&old.save()?)?;
    assert_eq!(world.linked_in_order::<SeatedIn>(tank), [b, a]);

    let mut world = world_that_renames("MountedOn", "Targets");
    world.load(&old.save()?)?;
    assert!(!world.dump()?.to_string().contains("order"));
    Ok(())
}

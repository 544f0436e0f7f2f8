//! Links for tools.

use crate::*;

#[test]
fn a_tool_can_follow_and_edit_links_without_their_types() -> Result<(), Error> {
    let mut world = World::new();
    let [tank, a, b] = spawn(&mut world);
    assert!(world.link_names().is_empty() && world.linked_named("Allies", tank)?.is_empty());
    world
        .entity(b)?
        .link_named("MountedOn", tank)?
        .link_named("Parent", a)?;
    world.entity(b)?.link_named("Allies", a)?.link_named("Allies", tank)?;
    apply(&mut world, |commands| {
        _ = commands.entity(a).link_named("MountedOn", tank)
    });

    assert_eq!(world.link_names(), ["Parent", "Allies", "MountedOn"]);
    assert_eq!(
        world.links_of(b),
        [("Parent", a), ("Allies", tank), ("Allies", a), ("MountedOn", tank)]
    );
    assert_eq!(list(world.linked_named("MountedOn", tank)?), [a, b]);
    assert_eq!(world.linked_in_order_named("MountedOn", tank)?, [b, a]);
    world.entity(tank)?.reorder_named("MountedOn", [a])?;
    assert_eq!(world.linked_in_order_named("MountedOn", tank)?, [a, b]);
    assert_eq!(list(world.ancestors_named("Parent", b)?), [a]);
    assert_eq!(list(world.descendants_named("Allies", tank)?), [b]);

    world.entity(b)?.unlink_named("Allies", tank)?;
    world.entity(a)?.set_tree_enabled_named("Allies", false)?;
    assert_eq!(list(world.read::<Entity>()), [tank]);
    world.entity(a)?.despawn_tree_named("Allies")?;
    assert_eq!(world.len(), 1);
    Ok(())
}

#[test]
fn a_write_by_name_is_checked_and_indexed() -> Result<(), Error> {
    let mut world = World::new();
    let [first, second, dead] = spawn(&mut world);
    world.despawn(dead)?;
    let dog = world.spawn(Follows {
        distance: 1,
        leader: first,
    });
    refusal(&mut world, |world| {
        world.set_field(dog, "Follows", "leader", Value::Entity(dead))
    });
    world.set_field(dog, "Follows", "leader", second.into())?;
    assert_eq!(list(world.linked::<Follows>(second)), [dog]);

    assert!(refusal(&mut world, |world| world.linked_named("Count", dog).map(drop)).contains("it is not a link"));
    assert!(refusal(&mut world, |world| world.linked_in_order_named("Targets", dog)).contains("not an ordered link"));
    assert!(refusal(&mut world, |world| world.linked_named("Folows", dog).map(drop)).contains("`Follows`?"));
    Ok(())
}

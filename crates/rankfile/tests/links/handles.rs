//! The handles for one entity.

use crate::*;

#[test]
fn calls_chain_and_a_dead_entity_has_no_handle() -> Result<(), Error> {
    let mut world = World::new();
    let [unit, other] = spawn(&mut world);
    let mut handle = world.entity(unit)?;
    handle.insert(Count(1))?.insert(Targets(other))?.remove::<Targets>()?;
    handle.get_mut::<Count>().unwrap().0 += 1;
    assert_eq!((handle.id(), handle.get()), (unit, Some(&Count(2))));
    assert!(!handle.has::<Targets>());
    handle.move_to(Group::new("idle"))?.set_enabled(false)?;
    assert_eq!(world.group_of(unit), Some(Group::new("idle")));
    assert!(!world.is_enabled(unit));

    world.entity(unit)?.despawn()?;
    assert!(matches!(world.entity(unit), Err(Error::Dead { .. })));
    Ok(())
}

#[test]
fn queued_calls_chain_and_are_skipped_once_the_entity_is_dead() {
    let mut world = World::new();
    let [kept, ended] = spawn(&mut world);
    apply(&mut world, |commands| {
        commands
            .entity(kept)
            .insert(Count(1))
            .insert(Targets(kept))
            .remove::<Count>();
        commands.entity(kept).move_to(Group::new("idle")).set_enabled(false);
        commands.entity(ended).despawn();
        commands.entity(ended).insert(Count(1)).link::<Targets>(kept);
    });
    assert_eq!(world.components_of(kept), ["Targets"]);
    assert_eq!(world.group_of(kept), Some(Group::new("idle")));
    assert!(!world.is_enabled(kept) && !world.contains(ended));
}

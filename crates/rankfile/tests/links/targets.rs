//! Making links, and finding their holders.

use crate::*;

#[test]
fn holders_ascend_and_take_a_querys_filters() -> Result<(), Error> {
    let mut world = World::new();
    let [tank, other, a, b, c] = spawn(&mut world);
    for holder in [c, a, b] {
        world.entity(holder)?.insert(Targets(tank))?.insert(Count(0))?;
    }
    assert_eq!(list(world.linked::<Targets>(tank)), [a, b, c]);
    world.entity(b)?.link::<Targets>(other)?;
    world.set_enabled(c, false)?;
    assert_eq!(list(world.linked::<Targets>(tank)), [a]);
    assert_eq!(list(world.linked::<Targets>(tank).include_disabled()), [a, c]);
    assert!(world.linked::<Allies>(tank).is_empty());

    let mut schedule = Schedule::new();
    schedule.add(&mut world, move |mut counts: Query<&mut Count>| {
        counts
            .reborrow()
            .linked::<Targets>(other)
            .for_each(|count| count.0 += 1);
    })?;
    schedule.run(&mut world)?;
    assert_eq!(list(world.read::<&Count>()), [&Count(0), &Count(1)]);
    Ok(())
}

#[test]
fn a_set_gains_and_loses_single_targets_and_observers_hear_of_each() -> Result<(), Error> {
    let mut world = World::new();
    let [holder, a, b] = spawn(&mut world);
    let sizes = Arc::new(Mutex::new(Vec::new()));
    let written = sizes.clone();
    world.on_add::<&Allies>(move |_, allies, _| written.lock().unwrap().push(allies.0.len()));

    world
        .entity(holder)?
        .link::<Allies>(b)?
        .link::<Allies>(a)?
        .link::<Allies>(a)?;
    assert_eq!(list(world.get::<Allies>(holder).unwrap().0.iter()), [a, b]);
    assert_eq!(list(world.linked::<Allies>(a)), [holder]);
    world.entity(holder)?.unlink::<Allies>(a)?.unlink::<Allies>(a)?;
    assert!(world.linked::<Allies>(a).is_empty());
    world.despawn(b)?;
    assert!(world.get::<Allies>(holder).unwrap().0.is_empty());
    assert_eq!(*sizes.lock().unwrap(), [1, 2, 1, 0]);
    world.assert_invariants();
    Ok(())
}

#[test]
fn link_keeps_the_data_beside_the_target() -> Result<(), Error> {
    #[derive(Component, Clone, Default, Serialize, Deserialize)]
    #[component(link(field = members))]
    struct Squad {
        founder: Option<Entity>,
        members: Links,
    }
    let mut world = World::new();
    let [dog, first, second] = spawn(&mut world);
    let message = refusal(&mut world, |world| world.entity(dog)?.link::<Follows>(first).map(drop));
    assert!(message.contains("insert a whole value first"), "{message}");

    world.insert(
        dog,
        Follows {
            distance: 3,
            leader: first,
        },
    )?;
    world.entity(dog)?.link::<Follows>(second)?.unlink::<Follows>(first)?;
    assert_eq!(
        world.get(dog),
        Some(&Follows {
            distance: 3,
            leader: second
        })
    );
    world.entity(dog)?.unlink::<Follows>(second)?.link::<Squad>(first)?;
    assert_eq!(world.links_of(dog), [("Squad", first)]);
    Ok(())
}

#[test]
fn an_immediate_link_to_a_dead_entity_is_an_error() -> Result<(), Error> {
    let mut world = World::new();
    let [holder, alive, dead] = spawn(&mut world);
    world.despawn(dead)?;
    world.entity(holder)?.link::<Allies>(alive)?;
    let messages = [
        refusal(&mut world, |world| world.insert(holder, Targets(dead))),
        refusal(&mut world, |world| world.try_spawn(Targets(dead))),
        refusal(&mut world, |world| {
            world.insert(holder, Allies(Links::from_iter([alive, dead])))
        }),
        refusal(&mut world, |world| world.entity(holder)?.link::<Allies>(dead).map(drop)),
        refusal(&mut world, |world| world.insert_named(holder, "Targets", dead.into())),
    ];
    let expected = [
        ("0v1", "Targets"),
        ("a new entity", "Targets"),
        ("0v1", "Allies"),
        ("0v1", "Allies"),
        ("0v1", "Targets"),
    ];
    let message = |(holder, link)| format!("cannot link {holder} to 2v1 by `{link}`: the target has been despawned");
    assert_eq!(messages, expected.map(message));
    Ok(())
}

#[test]
fn an_acyclic_link_refuses_a_cycle_and_allows_a_diamond() -> Result<(), Error> {
    let mut world = World::new();
    let [a, b, c, d] = spawn(&mut world);
    world.insert(b, MountedOn(a))?;
    world.insert(c, MountedOn(b))?;
    assert_eq!(
        refusal(&mut world, |world| world.insert(a, MountedOn(c))),
        "cannot link 0v1 to 2v1 by `MountedOn`: that would close a cycle, and the link is acyclic"
    );
    refusal(&mut world, |world| world.insert(d, MountedOn(d)));

    world.insert(a, Needs(Links::from_iter([b, c])))?;
    world.entity(b)?.link::<Needs>(d)?;
    world.entity(c)?.link::<Needs>(d)?;
    refusal(&mut world, |world| world.entity(d)?.link::<Needs>(a).map(drop));
    refusal(&mut world, |world| world.entity(c)?.link::<Needs>(a).map(drop));
    assert_eq!(list(world.ancestors::<Needs>(a)), [b, d, c]);
    assert_eq!(list(world.descendants::<Needs>(d)), [b, a, c]);
    Ok(())
}

#[test]
fn parent_is_a_link_and_is_still_indexed() -> Result<(), Error> {
    let mut world = World::new();
    let [ship, boat, gun, oar] = spawn(&mut world);
    world.entity(gun)?.link::<Parent>(ship)?;
    world.insert(oar, Parent(boat))?;
    assert_eq!(list(world.linked::<Parent>(ship)), [gun]);
    assert_eq!(list(world.find(&Parent(boat))), [oar]);
    assert_eq!(list(world.find_range(Parent(boat)..)), [oar]);
    let cycle = world.entity(ship)?.link::<Parent>(gun).map(drop);
    assert!(matches!(cycle, Err(Error::ParentCycle { .. })));
    Ok(())
}

#[test]
fn shrinking_keeps_every_holder() -> Result<(), Error> {
    let mut world = World::new();
    let targets = world.spawn_batch((0..600).map(|_| ()));
    let holders = world.spawn_batch(targets.iter().map(|&target| Targets(target)));
    world.despawn_batch(&holders[..590])?;
    world.shrink_to_fit();
    world.assert_invariants();
    assert_eq!(list(world.linked::<Targets>(targets[595])), [holders[595]]);
    Ok(())
}

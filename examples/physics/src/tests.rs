use super::*;

#[test]
fn it_passes_verify() -> Result<(), Error> {
    main()
}

#[test]
fn bodies_collide_and_go_with_their_entities() -> Result<(), Error> {
    let ((mut world, mut schedule), mut rng) = (setup()?, Rng::new(0));
    let (mut has_touched, mut has_despawned) = (false, false);
    for _ in 0..TICKS {
        let before = world.len();
        play(&mut world, &mut rng);
        schedule.run(&mut world)?;
        let Physics(physics) = world.resource()?;
        assert_eq!(physics.bodies.len(), world.len() + 1, "the ledge alone has no entity");
        has_touched |= physics.contact_pairs().any(|pair| pair.has_any_active_contact());
        has_despawned |= world.len() < before;
    }
    assert!(has_touched && has_despawned);
    Ok(())
}

/// The trap that the manual warns of.
#[test]
fn a_joint_that_is_added_after_the_step_does_not_survive_a_save() {
    let verdict = Verify::new(|| {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        schedule.add_plugin(&mut world, Rapier)?.add_phase("late")?;
        schedule.add_in(&mut world, "late", release)?;
        world.insert_resource(Release(Some(0.0)));
        Ok((world, schedule))
    });
    let verdict = verdict.ticks(4).run();
    assert!(
        matches!(&verdict, Err(Error::Diverged { run, .. }) if run.contains("saved and loaded")),
        "{verdict:?}"
    );
}

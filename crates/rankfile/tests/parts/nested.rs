use rankfile::{System, Tick, Verify};

use super::*;

fn thrice(schedule: Schedule) -> System {
    schedule.nested(|world, run| (0..3).for_each(|_| run(world)))
}

#[test]
fn substeps_apply_their_commands_and_count_no_tick() -> Outcome {
    let ((mut world, mut schedule), mut substep) = (start(), Schedule::new());
    let step = |all: Query<Entity>, tick: Tick, mut log: ResMut<Log>, commands: &mut Commands| {
        log.0.push(format!("{}.{}", *tick, all.count()));
        commands.spawn(());
    };
    substep.add(&mut world, step.named("step"))?;
    schedule.add(&mut world, (say("a"), thrice(substep), say("z")))?;
    assert_eq!(tick(&mut world, &mut schedule), "a 0.0 0.1 0.2 z");
    assert_eq!(tick(&mut world, &mut schedule), "a 1.3 1.4 1.5 z");
    assert!(
        schedule
            .to_string()
            .contains("nested schedule (exclusive)\n      stage 1\n        wave 1\n          step\n")
    );
    Ok(())
}

#[test]
fn errors_reach_the_outer_run_and_stop_no_substep() -> Outcome {
    let ((mut world, mut schedule), mut substep) = (start(), Schedule::new());
    substep.add(&mut world, (|| Err("too deep")).named("dig"))?;
    schedule.add(&mut world, thrice(substep))?;
    assert_eq!(
        message(schedule.run(&mut world)),
        format!("tick 0: {}", ["system `dig`: too deep"; 3].join("\n"))
    );
    assert_eq!(world.tick(), 1);
    Ok(())
}

#[test]
fn nested_state_moves_to_another_world_and_goes_with_its_schedule() -> Outcome {
    let ((mut world, mut schedule), mut substep) = (start(), Schedule::new());
    substep.add(&mut world, hear.named("hear"))?;
    schedule.add(&mut world, thrice(substep).named("physics"))?;
    assert!(message(schedule.add(&mut world, hear.named("hear"))).contains("another system"));

    let mut other = start().0;
    tick(&mut other, &mut schedule);
    other.send(Ping(4));
    assert_eq!(tick(&mut other, &mut schedule), "4");
    schedule.remove(&mut other, "physics")?;
    assert!(!other.dump()?.to_string().contains("$events"));
    Ok(())
}

#[test]
fn what_belongs_between_ticks_is_not_nested() -> Outcome {
    let ((mut world, mut schedule), mut modal) = (start(), Schedule::new());
    modal.add_mode(&mut world, Game::Lobby)?;
    assert!(message(schedule.add(&mut world, thrice(modal))).contains("`Mode<Game>` changes between ticks"));
    assert!(message(schedule.add(&mut world, thrice(Schedule::presentation()))).contains("inside a tick"));
    assert!(
        Schedule::presentation()
            .add(&mut world, thrice(Schedule::new()))
            .is_err()
    );
    Ok(())
}

#[test]
fn verify_looks_inside() {
    #[derive(Resource)]
    #[resource(local)]
    struct Camera;

    let verdict = Verify::new(|| {
        let ((mut world, mut schedule), mut substep) = (start(), Schedule::new());
        substep.add(&mut world, |_: Option<Res<Camera>>| {})?;
        schedule.add(&mut world, thrice(substep))?;
        Ok((world, schedule))
    });
    assert!(matches!(verdict.run(), Err(Error::LocalData { data: "Camera", .. })));
}

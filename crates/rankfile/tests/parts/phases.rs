use rankfile::Phase;

use super::*;

#[test]
fn phases_run_by_declaration_or_beside_another() -> Outcome {
    let (mut world, mut schedule) = start();
    schedule.add_phase("move")?.add_phase("score")?;
    schedule.add_phase(Phase::new("input").before(Phase::MAIN))?;
    schedule.add_phase(Phase::new("collide").after("move"))?;
    schedule.add_phase(Phase::new("bounce").after("collide"))?;
    schedule.add_phase(Phase::new("trail").after("move"))?;
    schedule.add_phase(Phase::new("clamp").after("move").before("collide"))?;
    schedule.add_phase("move")?;
    for phase in ["score", "trail", "move", "input", "clamp", "bounce", "collide"] {
        schedule.add_in(&mut world, phase, say(phase))?;
    }
    schedule
        .add(&mut world, say("a"))?
        .next_stage()
        .add(&mut world, say("b"))?;
    assert_eq!(
        tick(&mut world, &mut schedule),
        "input a b move clamp collide bounce trail score"
    );
    assert!(schedule.to_string().contains("stage 4 (move)"));
    Ok(())
}

#[test]
fn commands_apply_at_the_end_of_a_phase() -> Outcome {
    let count = |all: Query<Entity>, mut log: ResMut<Log>| log.0.push(all.count().to_string());
    let (mut world, mut schedule) = start();
    schedule.add_phase("spawn")?.add_phase("late")?;
    schedule.add_in(&mut world, "late", count)?;
    schedule.add_in(
        &mut world,
        "spawn",
        (|commands: &mut Commands| _ = commands.spawn(()), count),
    )?;
    schedule.add_in(&mut world, "spawn", (|world: &mut World| _ = world.spawn(()), count))?;
    assert_eq!(tick(&mut world, &mut schedule), "0 2 2");
    Ok(())
}

#[test]
fn mistakes_name_both_sides_and_declare_nothing() -> Outcome {
    let (mut world, mut schedule) = start();
    schedule.add_phase("move")?.add_phase("score")?;
    assert_eq!(
        message(schedule.add_in(&mut world, "mvoe", say("").named("walk"))),
        "the system `walk` needs the phase `mvoe`, which the schedule lacks; did you mean `move`?"
    );
    assert_eq!(
        message(schedule.add_phase(Phase::new("ai").before("physics"))),
        "the phase `ai` needs the phase `physics`, which the schedule lacks: declare it first, with `add_phase`"
    );
    for (phase, sides) in [
        (
            Phase::new("ai").after("score").before("move"),
            "`score` would have to run before `move`",
        ),
        (
            Phase::new("move").after("score"),
            "`score` would have to run before `move`",
        ),
        (
            Phase::new("score").before("move"),
            "`score` would have to run before `move`",
        ),
        (Phase::new("ai").after("ai"), "`ai` would have to run before `ai`"),
    ] {
        let refusal = message(schedule.add_phase(phase));
        assert!(refusal.contains(sides), "{refusal}");
    }
    assert!(matches!(schedule.add_phase(""), Err(Error::InvalidName { .. })));
    assert!(schedule.add_in(&mut world, "ai", say("")).is_err());
    Ok(())
}

#[test]
fn a_random_phase_gets_its_place_and_moves_no_other() -> Outcome {
    for seed in 0..20 {
        let (mut rng, (mut world, mut schedule)) = (Rng::new(seed), start());
        schedule.add(&mut world, say("main"))?;
        let mut order = vec!["main".to_owned()];
        for name in (0..20).map(|number| number.to_string()) {
            let mut pick = || (rng.below(2) == 0).then(|| rng.below(order.len() as u64) as usize);
            let (after, before) = (pick(), pick());
            let phase = after
                .iter()
                .fold(Phase::new(&name), |phase, &at| phase.after(&order[at]));
            let phase = before.iter().fold(phase, |phase, &at| phase.before(&order[at]));
            let is_cycle = before.is_some() && after >= before;
            assert_eq!(schedule.add_phase(phase).is_err(), is_cycle);
            if !is_cycle {
                schedule.add_in(&mut world, &name, say(&name))?;
                let ran = tick(&mut world, &mut schedule);
                let at = ran.split(' ').position(|other| other == name).unwrap();
                assert!(after < Some(at) && at <= before.unwrap_or(at));
                order.insert(at, name);
                assert_eq!(ran, order.join(" "));
            }
        }
    }
    Ok(())
}

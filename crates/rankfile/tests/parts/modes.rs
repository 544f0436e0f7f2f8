use rankfile::{EndsWith, Mode, in_mode};

use super::*;

fn set(world: &mut World, mode: Game) {
    world.resource_mut::<Mode<Game>>().unwrap().set(mode);
}

fn census(word: &'static str) -> impl Fn(Query<Entity>, ResMut<Log>) {
    move |all, mut log| log.0.push(format!("{word}:{}", all.include_disabled().count()))
}

fn game() -> Result<(World, Schedule), Error> {
    let (mut world, mut schedule) = start();
    schedule.add(&mut world, census("play").run_if(in_mode(Game::Playing)))?;
    schedule
        .add_mode(&mut world, Game::Lobby)?
        .add_mode(&mut world, Game::Over)?;
    let spawn = |commands: &mut Commands| _ = commands.spawn(EndsWith(Game::Playing));
    schedule.on_enter(&mut world, Game::Playing, (census("enter"), spawn))?;
    schedule.on_exit(&mut world, Game::Playing, census("exit"))?;
    schedule.on_enter(&mut world, Game::Lobby, say("hello"))?;
    schedule.on_exit(&mut world, Game::Lobby, say("bye"))?;
    Ok((world, schedule))
}

#[test]
fn a_change_runs_exit_then_despawns_then_enter_before_all_else() -> Outcome {
    let (mut world, mut schedule) = game()?;
    set(&mut world, Game::Playing);
    assert_eq!(tick(&mut world, &mut schedule), "hello");
    assert_eq!(tick(&mut world, &mut schedule), "bye enter:0 play:1");
    assert_eq!(tick(&mut world, &mut schedule), "play:1");
    assert_eq!(world.resource::<Mode<Game>>()?.entered_at(), 1);

    let (hidden, later) = (world.spawn(EndsWith(Game::Playing)), world.spawn(EndsWith(Game::Over)));
    world.spawn((Parent(hidden), EndsWith(Game::Playing)));
    world.set_enabled(hidden, false)?;
    set(&mut world, Game::Lobby);
    set(&mut world, Game::Playing);
    assert_eq!(tick(&mut world, &mut schedule), "exit:4 enter:1 play:2");
    assert!(world.contains(later));
    Ok(())
}

#[test]
fn modes_of_two_types_are_independent() -> Outcome {
    let (mut world, mut schedule) = game()?;
    schedule
        .add_mode(&mut world, false)?
        .on_enter(&mut world, true, say("paused"))?;
    assert_eq!(tick(&mut world, &mut schedule), "hello");
    world.resource_mut::<Mode<bool>>()?.set(true);
    set(&mut world, Game::Over);
    assert_eq!(tick(&mut world, &mut schedule), "bye paused");
    Ok(())
}

#[test]
fn a_save_from_before_the_mode_starts_in_the_first() -> Outcome {
    let (mut world, mut schedule) = game()?;
    world.load(&start().0.save()?)?;
    assert_eq!(tick(&mut world, &mut schedule), "hello");
    Ok(())
}

#[test]
fn a_diff_names_a_change_that_waits() -> Outcome {
    let mut world = game()?.0;
    let (before, checksum) = (world.dump()?, world.checksum());
    set(&mut world, Game::Over);
    assert_ne!(world.checksum(), checksum);
    assert!(before.diff(&world.dump()?)[0].to_string().contains("Mode<Game>.next"));
    Ok(())
}

#[test]
fn a_mode_that_is_not_there_is_an_error_that_says_how_to_add_it() -> Outcome {
    let (mut world, mut schedule) = start();
    let advice = "`Mode<Game>` has not been added: call `add_mode`";
    assert!(message(schedule.on_enter(&mut world, Game::Lobby, say(""))).contains(advice));
    schedule.add(&mut world, say("").run_if(in_mode(Game::Lobby)))?;
    assert!(message(schedule.run(&mut world)).contains(advice));
    assert!(message(Schedule::presentation().add_mode(&mut world, Game::Lobby)).contains("presentation"));
    Ok(())
}

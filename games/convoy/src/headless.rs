//! A match with no window, in which a bot plays this machine's seat.

use std::io::Write;

use anyhow::Result;
use convoy::rules::rounds::{Score, Stage};
use convoy::rules::trucks::Truck;
use convoy::{Game, bot};
use rankfile::{Mode, prelude::*};

use crate::TICK;

pub fn run(mut game: Game, ticks: u64) -> Result<()> {
    if game.players == 1 {
        for _ in 0..ticks {
            tick(&mut game)?;
        }
        return report(&mut game.world);
    }

    while game.session.confirmed_tick() < ticks {
        if let Err(error) = tick(&mut game) {
            // Go on for a second, so that the other machine learns of the error too.
            for _ in 0..60 {
                _ = tick(&mut game);
                std::thread::sleep(TICK);
            }
            return Err(error);
        }
        std::thread::sleep(TICK);
    }
    while !game.session.flush_inputs() {
        std::thread::sleep(TICK);
    }
    let stats = game.session.stats();
    eprintln!("{} mispredictions, {} rollbacks", stats.mispredictions, stats.rollbacks);
    // Each machine has run on by a different number of ticks.
    report(&mut game.world_at(ticks)?)
}

fn tick(game: &mut Game) -> Result<()> {
    if let Some(news) = game.tick(bot::input(&game.world, game.seat))? {
        eprintln!("{news}");
    }
    // Nothing draws them, and they would pile up.
    game.shots.take();
    game.blasts.take();
    Ok(())
}

fn report(world: &mut World) -> Result<()> {
    let mut out = std::io::stdout();
    let score = world.resource::<Score>()?;
    let outcome = match world.resource::<Mode<Stage>>()?.get() {
        Stage::Result if score.won => format!("won with {} passengers", score.saved),
        Stage::Result => "lost".into(),
        _ => format!("{} trucks left", world.read::<&Truck>().count()),
    };
    let (time, percent) = (crate::minutes(score.ticks), 100.0 * score.progress);
    writeln!(out, "{outcome} after {time} and {percent:.0}% of the road")?;
    writeln!(out, "tick {} checksum {}", world.tick(), world.checksum())?;
    Ok(())
}

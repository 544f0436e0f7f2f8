//! A match with no window, in which a bot plays this machine's seat.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use convoy::rules::rounds::{Score, Stage};
use convoy::rules::trucks::Truck;
use convoy::{Game, TICK, bot};
use rankfile::{Checksum, Mode, prelude::*};
use rankfile_net::Session;

/// How long a host waits for the others to finish, since the relay ends with it.
const LINGER: Duration = Duration::from_secs(5);

pub fn run(mut game: Game, ticks: u64, is_host: bool) -> Result<()> {
    let mut out = std::io::stdout();
    let checksum = if game.session().is_some() {
        play_in_room(&mut game, ticks)?
    } else {
        for _ in 0..ticks {
            advance(&mut game)?;
        }
        writeln!(out, "{}", outcome(&game.world)?)?;
        game.world.checksum()
    };
    writeln!(out, "tick {ticks} checksum {checksum}")?;

    let end = Instant::now() + LINGER;
    while is_host && Instant::now() < end && game.session().is_some_and(|session| session.roster().len() > 1) {
        std::thread::sleep(TICK);
        advance(&mut game)?;
    }
    Ok(())
}

fn advance(game: &mut Game) -> Result<()> {
    let input = game.seat().map(|seat| bot::input(&game.world, seat));
    for news in game.advance(&mut input.unwrap_or_default(), TICK)? {
        eprintln!("{news}");
    }
    // Nothing draws them, and they would pile up.
    game.shots.take();
    game.blasts.take();
    Ok(())
}

fn play_in_room(game: &mut Game, ticks: u64) -> Result<Checksum> {
    let confirmed = |game: &Game| game.session().map_or(0, Session::confirmed_tick);
    game.keep_checksum(ticks);
    let (mut last_tick_at, mut longest_wait) = (None, Duration::ZERO);
    while confirmed(game) < ticks {
        let (before, was_playing) = (confirmed(game), game.is_playing());
        advance(game)?;
        if let Some(seat) = game.seat().filter(|_| game.is_playing() && !was_playing) {
            eprintln!("playing in seat {} from tick {}", seat.0 + 1, game.world.tick());
        }
        if confirmed(game) > before
            && let Some(last) = last_tick_at.replace(Instant::now())
        {
            longest_wait = longest_wait.max(last.elapsed());
        }
        std::thread::sleep(TICK / 2);
    }
    let session = game.session().context("the game is in no room")?;
    let (rollbacks, wait) = (session.stats().rollbacks, longest_wait.as_millis());
    eprintln!("{rollbacks} rollbacks, and the longest wait for a tick was {wait} ms");
    let checksum = session.checksum(ticks);
    checksum.with_context(|| format!("the room was past tick {ticks} when this client got its state: raise --ticks"))
}

fn outcome(world: &World) -> Result<String> {
    let score = world.resource::<Score>()?;
    let outcome = match world.resource::<Mode<Stage>>()?.get() {
        Stage::Result if score.won => format!("won with {} passengers", score.saved),
        Stage::Result => "lost".into(),
        _ => format!("{} trucks left", world.read::<&Truck>().count()),
    };
    let (time, percent) = (crate::minutes(score.ticks), 100.0 * score.progress);
    Ok(format!("{outcome} after {time} and {percent:.0}% of the road"))
}

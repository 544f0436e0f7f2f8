//! A match with no window. The result goes to standard output, and all else to standard error.

use std::io::Write;
use std::time::Instant;

use anyhow::{Result, ensure};
use arena::sim::{self, ROUND_TICKS, SEATS};
use arena::{Game, Report, bot};
use rankfile::FixedTimestep;

use crate::{Play, TICK};

/// The other machine may still lack our last inputs, or the proof of a mismatch, so the session
/// outlives the match by this many ticks.
const LINGER: u32 = 30;
/// The confirmed ticks between two lines of progress.
const PROGRESS: u64 = 300;

pub fn run(mut game: Game, play: &Play, ticks: Option<u64>) -> Result<()> {
    let end = ticks
        .unwrap_or(u64::MAX)
        .min(game.last_tick().or(ticks).unwrap_or(ROUND_TICKS.into()));
    play.write_recording(&game)?;
    // A replay that repeats its match's faults has played right.
    let (mut faults, excused) = (0, game.last_tick().is_some());
    let outcome = match game.session() {
        Some(_) => in_real_time(&mut game, end, &mut faults),
        None => (game.world.tick()..end).try_for_each(|_| tick(&mut game, &mut faults)),
    };
    play.write_recording(&game)?;
    outcome?;

    if let Some(session) = game.session() {
        eprintln!("{} rollbacks", session.stats().rollbacks);
        // Each machine has run on by a different number of ticks; its recording leads back to the last one.
        game = Game::replaying(game.recording())?;
        game.seek(end)?;
    }
    let (tick, checksum, [blue, orange]) = (game.world.tick(), game.world.checksum(), sim::scores(&game.world));
    writeln!(
        std::io::stdout(),
        "tick {tick}: {} {blue}, {} {orange}, checksum {checksum}",
        SEATS[0],
        SEATS[1]
    )?;
    ensure!(
        faults == 0 || excused,
        "the match had faults, {faults} in all; the first is shown above"
    );
    Ok(())
}

fn tick(game: &mut Game, faults: &mut u64) -> Result<()> {
    for report in game.tick([0, 1].map(|seat| bot::play(&game.world, seat)))? {
        match report {
            Report::News(news) => eprintln!("{news}"),
            Report::Fault(error) => {
                *faults += 1;
                if *faults == 1 {
                    eprintln!("{error}");
                }
            }
        }
    }
    // Nothing draws them, and they would pile up.
    game.flashes();
    Ok(())
}

fn in_real_time(game: &mut Game, end: u64, faults: &mut u64) -> Result<()> {
    let (mut clock, mut then, mut lingered) = (FixedTimestep::new(TICK), Instant::now(), 0);
    let mut failure = None;
    while lingered < LINGER {
        std::thread::sleep(TICK / 4);
        let now = Instant::now();
        for _ in 0..clock.advance(now - std::mem::replace(&mut then, now)) {
            let before = game.confirmed_tick();
            let outcome = tick(game, faults);
            let confirmed = game.confirmed_tick();
            if confirmed < end {
                failure = failure.or(outcome.err());
            }
            lingered += u32::from(confirmed >= end || failure.is_some());
            if confirmed / PROGRESS > before / PROGRESS {
                eprintln!("{} ticks confirmed", confirmed / PROGRESS * PROGRESS);
            }
        }
    }
    failure.map_or(Ok(()), Err)
}

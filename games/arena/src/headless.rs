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
const LINGER_TICKS: u32 = 30;
/// The confirmed ticks between two lines of progress.
const PROGRESS_TICKS: u64 = 300;

pub fn run(mut game: Game, play: &Play, ticks: Option<u64>) -> Result<()> {
    let end = match (ticks, game.last_tick()) {
        (Some(ticks), Some(last_tick)) => ticks.min(last_tick),
        (Some(end), None) | (None, Some(end)) => end,
        (None, None) => ROUND_TICKS.into(),
    };
    let is_replay = game.last_tick().is_some();
    play.write_recording(&game)?;
    let mut faults = 0;
    let outcome = if game.session().is_some() {
        in_real_time(&mut game, end, &mut faults)
    } else {
        at_full_speed(&mut game, end, &mut faults)
    };
    play.write_recording(&game)?;
    outcome?;

    if let Some(session) = game.session() {
        eprintln!("{} rollbacks", session.stats().rollbacks);
        // Each machine has run on by a different number of ticks; its recording leads back to the last one.
        game = Game::replaying(game.recording())?;
        game.seek(end)?;
    }
    let tick = game.world.tick();
    let checksum = game.world.checksum();
    let [blue, orange] = sim::scores(&game.world);
    writeln!(
        std::io::stdout(),
        "tick {tick}: {} {blue}, {} {orange}, checksum {checksum}",
        SEATS[0],
        SEATS[1]
    )?;
    // A replay that repeats its match's faults has played right.
    ensure!(
        faults == 0 || is_replay,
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

fn at_full_speed(game: &mut Game, end: u64, faults: &mut u64) -> Result<()> {
    for _ in game.world.tick()..end {
        tick(game, faults)?;
    }
    Ok(())
}

fn in_real_time(game: &mut Game, end: u64, faults: &mut u64) -> Result<()> {
    let mut clock = FixedTimestep::new(TICK);
    let mut last_woken = Instant::now();
    let mut lingered = 0;
    let mut result = Ok(());
    while lingered < LINGER_TICKS {
        std::thread::sleep(TICK / 4);
        let now = Instant::now();
        let ticks_due = clock.advance(now - last_woken);
        last_woken = now;
        for _ in 0..ticks_due {
            let confirmed_before = game.confirmed_tick();
            let outcome = tick(game, faults);
            let confirmed = game.confirmed_tick();
            // Only the first error counts, and none after the end, when the peer is free to leave.
            if confirmed < end && result.is_ok() {
                result = outcome;
            }
            if confirmed >= end || result.is_err() {
                lingered += 1;
            }
            if confirmed / PROGRESS_TICKS > confirmed_before / PROGRESS_TICKS {
                eprintln!("{} ticks confirmed", confirmed / PROGRESS_TICKS * PROGRESS_TICKS);
            }
        }
    }
    result
}

//! How soon a newcomer plays on loopback, from building a world to the first tick that has their input.
//! Run it with `cargo run --release -p convoy --no-default-features --example join_time`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use anyhow::Result;
use convoy::rules::Setup;
use convoy::{Game, TICK, bot};
use rankfile_relay::{Options, Relay};

const PLAYERS: usize = 3;
const NEWCOMERS: usize = 15;

fn main() -> Result<()> {
    let relay = Relay::start("127.0.0.1:0".parse()?, Options::default())?;
    let url = format!("ws://{}/convoy", relay.address());
    let is_over = AtomicBool::new(false);
    let mut times = scope(|threads| {
        let player = || play(&url, |_| is_over.load(Ordering::Relaxed));
        let players = [(); PLAYERS].map(|()| threads.spawn(player));
        sleep(Duration::from_secs(5));
        let times: Result<Vec<_>> = (0..NEWCOMERS).map(|_| play(&url, Game::is_playing)).collect();
        is_over.store(true, Ordering::Relaxed);
        for player in players {
            player.join().expect("a player has panicked")?;
        }
        times
    })?;
    times.sort();
    let [least, median, most] = [0, NEWCOMERS / 2, NEWCOMERS - 1].map(|rank| times[rank].as_millis());
    println!("{NEWCOMERS} newcomers, one after another, to a round of {PLAYERS} players on the full map:");
    println!("  playing after least {least} ms, median {median} ms, most {most} ms; the target is 2000 ms");
    Ok(())
}

/// Joins, and lets a bot play at 60 frames to the second. Returns how long it took to be done.
fn play(url: &str, is_done: impl Fn(&Game) -> bool) -> Result<Duration> {
    let start = Instant::now();
    let mut game = Game::join(Setup::default(), url, "", "")?;
    while !is_done(&game) {
        sleep(TICK);
        let input = game.seat().map(|seat| bot::input(&game.world, seat));
        game.advance(&mut input.unwrap_or_default(), TICK)?;
    }
    Ok(start.elapsed())
}

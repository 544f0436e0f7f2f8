//! Matches through a relay on loopback.

use std::time::{Duration, Instant};

use convoy::rules::tanks::{Input, Seat, is_player};
use convoy::{Game, TICK};
use rankfile_net::Outlook;
use rankfile_relay::{Options, Relay};

use crate::program::Program;
use crate::{IDLE, START, small};

fn relay() -> (Relay, String) {
    let relay = Relay::start("127.0.0.1:0".parse().unwrap(), Options::default()).unwrap();
    let url = format!("ws://{}/test", relay.address());
    (relay, url)
}

fn play_until(games: &mut [Game], inputs: &[Input], mut is_done: impl FnMut(&[Game]) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_done(games) {
        assert!(Instant::now() < deadline);
        for (game, mut input) in games.iter_mut().zip(inputs.iter().copied()) {
            game.advance(&mut input, TICK).unwrap();
        }
        std::thread::sleep(TICK / 4);
    }
}

#[test]
fn a_newcomer_joins_a_round_hears_shots_and_agrees_and_a_bot_takes_over_when_it_leaves() {
    let (_relay, url) = relay();
    let mut games = vec![Game::join(small(), &url, "Ada", "").unwrap()];
    play_until(&mut games, &[START], |games| !games[0].world.is_empty());

    games.push(Game::join(Default::default(), &url, "Bo", "").unwrap());
    let inputs = [Input { fire: true, ..IDLE }, Input { turn: 1, ..IDLE }];
    play_until(&mut games, &inputs, |games| games.iter().all(Game::is_playing));
    assert_eq!(games[1].seat(), Some(Seat(1)));

    let tick = games[0].world.tick().max(games[1].world.tick()) + 90;
    games.iter_mut().for_each(|game| game.keep_checksum(tick));
    let checksum = |game: &Game| game.session().unwrap().checksum(tick);
    play_until(&mut games, &inputs, |games| {
        games.iter().all(|game| checksum(game).is_some())
    });
    assert_eq!(checksum(&games[0]), checksum(&games[1]));
    play_until(&mut games, &inputs, |games| {
        let mut shots = games[1].shots.take().into_iter();
        shots.any(|shot| shot.outlook == Outlook::Confirmed && shot.event.0 == Seat(0))
    });

    games.pop();
    play_until(&mut games, &inputs, |games| !is_player(&games[0].world, Seat(1)));
}

#[test]
fn a_host_plays_in_its_own_room_and_refuses_a_wrong_secret() {
    let mut host = Program::start("--host 127.0.0.1:0 --secret right --headless --ticks 100000");
    let url = host.wait_for("--join ");
    host.wait_for("playing in seat 1");
    let stranger = Program::start(&format!("--join {url} --secret wrong --headless")).finish();
    assert!(!stranger.is_success && stranger.log.contains("secret"), "{stranger:?}");
    Program::start(&format!("--join {url} --secret right --headless --ticks 100000")).wait_for("playing in seat 2");
}

#[cfg(unix)]
#[test]
#[ignore = "takes 25 seconds of real time, and judges waits: `.ci/loopback` runs it"]
fn others_never_stall_while_one_is_killed_one_is_frozen_and_one_joins_late() {
    use std::process::Command;
    use std::thread::sleep;

    let signal = |program: &Program, signal: &str| {
        let command = format!("kill -{signal} {}", program.child.id());
        assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
    };
    let (_relay, url) = relay();
    let start = || Program::start(&format!("--join {url} --headless --ticks 1500"));
    let mut programs = [(); 4].map(|()| start());
    let seat = |line: String| line.split(' ').next().unwrap().to_string();
    let seats = programs.each_mut().map(|it| seat(it.wait_for("playing in seat ")));
    let [killed, mut frozen, first, second] = programs;

    signal(&frozen, "STOP");
    sleep(Duration::from_secs(1));
    signal(&killed, "KILL");
    sleep(Duration::from_secs(1));
    let late = start();
    sleep(Duration::from_secs(8));
    signal(&frozen, "CONT");
    frozen.wait_for("cut off");
    assert_eq!(seat(frozen.wait_for("playing in seat ")), seats[1]);

    let endings = [first, second, frozen, late].map(Program::finish);
    for ending in &endings {
        println!("{ending:?}");
        assert!(ending.is_success && !ending.log.contains("out of step"));
        assert!(ending.last_line.starts_with("tick 1500 checksum "));
        assert_eq!(ending.last_line, endings[0].last_line);
    }
    // Waiting for either of the two would take the relay's timeout of five seconds, or longer.
    let waits = endings.each_ref().map(|ending| {
        let wait = ending.log.split_once("the longest wait for a tick was ").unwrap().1;
        wait.split(' ').next().unwrap().parse::<u64>().unwrap()
    });
    assert!(waits[0] < 1500 && waits[1] < 1500 && waits[2] > 9000, "{waits:?}");
    assert!(!endings[0].log.contains("cut off") && !endings[1].log.contains("cut off"));
}

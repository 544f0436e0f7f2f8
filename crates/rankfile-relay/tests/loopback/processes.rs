//! The program, and clients that are processes of their own.

use std::io::{BufRead, BufReader, Lines};
use std::net::SocketAddr;
use std::process::{Child, ChildStderr, Command, Stdio};

use rankfile_net::{Change, Settings};

use crate::player::{PATIENCE, Player, agree, play_until, settings};

/// It ends with the test, and its lines are those of its standard error.
struct Process {
    child: Child,
    lines: Lines<BufReader<ChildStderr>>,
}

impl Process {
    fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines();
        Self { child, lines }
    }

    fn relay() -> (Self, SocketAddr) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rankfile-relay"));
        let mut relay = Self::start(command.args(["--bind", "127.0.0.1:0", "--timeout", "8"]));
        let address = relay.next_line().rsplit(' ').next().unwrap().parse().unwrap();
        (relay, address)
    }

    fn client(address: SocketAddr) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--ignored", "--nocapture", "--exact", "processes::client"]);
        Self::start(command.env("RELAY", address.to_string()))
    }

    fn next_line(&mut self) -> String {
        self.lines.next().unwrap().unwrap()
    }

    fn signal(&self, name: &str) {
        let command = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The ticks whose checksums are compared. A busy machine gets to use a later one.
const MARKS: u64 = 30;

/// Plays until its relay is gone, and prints a checksum now and then.
#[test]
#[ignore = "another test starts it as a process"]
fn client() {
    let Ok(address) = std::env::var("RELAY") else { return };
    let settings = Settings::new("test").give_up_after(PATIENCE / 4);
    let players = &mut [Player::join(address.parse().unwrap(), "room", settings)];
    play_until(players, |players| players[0].is_playing());
    while players[0].error.is_none() {
        let tick = (players[0].world.tick() + 1).next_multiple_of(MARKS);
        players[0].session.keep_checksum(tick);
        play_until(players, |players| {
            players[0].session.confirmed_tick() >= tick || players[0].error.is_some()
        });
        if let Some(checksum) = players[0].session.checksum(tick) {
            eprintln!("{tick} {checksum}");
        }
    }
}

#[test]
fn one_client_is_killed_one_frozen_and_one_late_while_the_others_play_on() {
    let (_relay, address) = Process::relay();
    let steady = &mut [(); 2].map(|()| Player::join(address, "room", settings()));
    agree(steady);
    for mark in 1..1000 {
        steady[0].session.keep_checksum(mark * MARKS);
    }
    let wait_for =
        |steady: &mut [Player], change| play_until(steady, |players| players[0].story().changes.contains(&change));
    let wait_ticks = |steady: &mut [Player], ticks| {
        let end = steady[0].session.confirmed_tick() + ticks;
        play_until(steady, |players| {
            players.iter().all(|player| player.session.confirmed_tick() >= end)
        });
    };
    let killed = Process::client(address);
    wait_for(steady, (2, Change::Joined));
    let frozen = Process::client(address);
    wait_for(steady, (3, Change::Joined));

    // The others confirm ten seconds of ticks without a word from the one that is frozen.
    frozen.signal("STOP");
    drop(killed);
    wait_ticks(steady, 300);
    let late = Process::client(address);
    wait_ticks(steady, 300);
    frozen.signal("CONT");
    for change in [
        (2, Change::Dropped),
        (3, Change::Dropped),
        (3, Change::Returned),
        (4, Change::Joined),
    ] {
        wait_for(steady, change);
    }

    let after = steady[0].session.confirmed_tick();
    std::thread::scope(|scope| {
        for mut process in [frozen, late] {
            let reading = scope.spawn(move || {
                loop {
                    let line = process.next_line();
                    let (tick, checksum) = line.split_once(' ').unwrap();
                    let tick: u64 = tick.parse().expect(&line);
                    if tick > after {
                        return (tick, checksum.to_string());
                    }
                }
            });
            play_until(steady, |_| reading.is_finished());
            let (tick, checksum) = reading.join().unwrap();
            play_until(steady, |players| players[0].session.confirmed_tick() >= tick);
            assert_eq!(steady[0].session.checksum(tick).unwrap().to_string(), checksum);
        }
    });
    assert!(steady.iter().all(|player| player.disconnections.is_empty()));
}

#[test]
fn the_program_logs_names_as_text_and_stops_cleanly() {
    let (mut relay, address) = Process::relay();
    let settings = Settings::new("a\nERROR \u{1b}[2J")
        .name("b\" seat=9 \u{202e}")
        .secret("sesame");
    let players = &mut [Player::join(address, "c%22%7D", settings)];
    agree(players);
    let token = players[0].session.token().unwrap().to_string();
    relay.signal("TERM");
    assert!(relay.child.wait().unwrap().success());

    let log: Vec<String> = relay.lines.by_ref().map(Result::unwrap).collect();
    let is_logged = |text: &str| log.iter().any(|line| line.contains(text));
    for text in [
        r#"room{name="c\"}"}"#,
        r#"build="a\nERROR \u{1b}[2J""#,
        r#"name="b\" seat=9 \u{202e}""#,
        "shut down",
    ] {
        assert!(is_logged(text), "{text} is not in {log:#?}");
    }
    assert!(!is_logged("sesame") && !is_logged(&token));
}

//! The command line.

use std::net::UdpSocket;
use std::process::{Child, Command, Output, Stdio};

use convoy::rules::Setup;

use crate::Match;

fn convoy(arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_convoy"));
    command.args(arguments.split(' '));
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn last_line(output: &Output) -> &str {
    assert!(output.status.success(), "{output:?}");
    str::from_utf8(&output.stdout).unwrap().lines().last().unwrap()
}

#[test]
fn the_last_line_gives_the_tick_and_the_checksum() {
    let mut game = Match::begun(Setup {
        seed: 7,
        tanks: 2,
        ..Setup::default()
    });
    for _ in 2..250 {
        let input = convoy::bot::input(&game.world, convoy::rules::tanks::Seat(0));
        game.play(&[input], 1);
    }
    let program = convoy("--headless --ticks 250 --seed 7 --players 2 --threads 2");
    let expected = format!("tick 250 checksum {}", game.world.checksum());
    assert_eq!(last_line(&program.wait_with_output().unwrap()), expected);
}

#[test]
fn two_processes_guess_wrong_and_still_agree() {
    let sockets = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let [a, b] = sockets.map(|socket| socket.local_addr().unwrap());
    let programs = [(1, a, b), (2, b, a)].map(|(seat, bind, peer)| {
        convoy(&format!(
            "--headless --ticks 120 --input-delay 0 --seat {seat} --bind {bind} --peer {peer}"
        ))
    });
    let outputs = programs.map(|program| program.wait_with_output().unwrap());
    assert!(last_line(&outputs[0]).starts_with("tick 120 checksum "));
    assert_eq!(last_line(&outputs[0]), last_line(&outputs[1]));
    let never_guessed_wrong = |output: &Output| String::from_utf8_lossy(&output.stderr).contains("\n0 mispredictions");
    assert!(!outputs.iter().all(never_guessed_wrong));
}

#[test]
fn bad_arguments_are_refused_by_name() {
    for (arguments, name) in [
        ("--ticks 1", "--headless"),
        ("--headless --players 0", "--players"),
        ("--headless --players 9", "--players"),
        ("--headless --bind 127.0.0.1:0", "--peer"),
        ("--headless --bind 127.0.0.1:0 --peer 127.0.0.1:0 --seat 1", "--peer"),
    ] {
        let output = convoy(arguments).wait_with_output().unwrap();
        assert!(!output.status.success());
        assert!(String::from_utf8(output.stderr).unwrap().contains(name));
    }
}

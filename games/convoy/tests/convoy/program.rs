//! The command line.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStderr, Command, Stdio};

use convoy::rules::Setup;

use crate::Match;

/// The real program. It is killed if a test fails.
pub struct Program {
    pub child: Child,
    log: BufReader<ChildStderr>,
}

/// What a program that has ended has left unread.
#[derive(Debug)]
pub struct Ending {
    pub is_success: bool,
    pub last_line: String,
    pub log: String,
}

impl Program {
    pub fn start(arguments: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_convoy"));
        command.args(arguments.split(' '));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let log = BufReader::new(child.stderr.take().unwrap());
        Self { child, log }
    }

    /// Waits for a line of the log that has `words`, and returns what follows them.
    pub fn wait_for(&mut self, words: &str) -> String {
        let mut seen = Vec::new();
        for line in (&mut self.log).lines().map(Result::unwrap) {
            if let Some((_, rest)) = line.split_once(words) {
                return rest.into();
            }
            seen.push(line);
        }
        panic!("the program ended without {words:?}: {seen:?}");
    }

    pub fn finish(mut self) -> Ending {
        let mut log = String::new();
        self.log.read_to_string(&mut log).unwrap();
        let lines = BufReader::new(self.child.stdout.take().unwrap()).lines();
        Ending {
            last_line: lines.map(Result::unwrap).last().unwrap_or_default(),
            is_success: self.child.wait().unwrap().success(),
            log,
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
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
    let ending = Program::start("--headless --ticks 250 --seed 7 --players 2 --threads 2").finish();
    assert!(ending.is_success, "{ending:?}");
    assert_eq!(ending.last_line, format!("tick 250 checksum {}", game.world.checksum()));
}

#[test]
fn bad_arguments_are_refused_by_name() {
    for (arguments, name) in [
        ("--ticks 1", "--headless"),
        ("--headless --players 0", "--players"),
        ("--headless --players 9", "--players"),
        ("--headless --name Ada", "--join"),
        ("--headless --host --join ws://127.0.0.1:0/room", "--host"),
        ("--headless --host nowhere", "--host"),
        ("--headless --join 127.0.0.1:0", "cannot join"),
    ] {
        let ending = Program::start(arguments).finish();
        assert!(!ending.is_success && ending.log.contains(name), "{ending:?}");
    }
}

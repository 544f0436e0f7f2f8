//! The command line.

use std::process::{Command, Output};

use crate::play;

fn convoy(arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_convoy"))
        .args(arguments.split(' '))
        .output()
        .unwrap()
}

#[test]
fn the_last_line_gives_the_tick_and_the_checksum() {
    let (mut world, mut schedule) = convoy::start(3, 7).unwrap();
    play(&mut world, &mut schedule, 250);
    let expected = format!("tick 250 checksum {}", world.checksum());

    let output = convoy("--headless --ticks 250 --seed 7 --players 3 --threads 2");
    assert!(output.status.success());
    assert_eq!(
        String::from_utf8(output.stdout).unwrap().lines().last(),
        Some(&*expected)
    );
}

#[test]
fn bad_arguments_are_refused_by_name() {
    for (arguments, name) in [
        ("--ticks 1", "--headless"),
        ("--headless --players 0", "--players"),
        ("--headless --players 9", "--players"),
    ] {
        let output = convoy(arguments);
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8(output.stderr).unwrap().contains(name));
    }
}

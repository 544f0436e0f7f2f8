//! Runs the program as CI does.

use std::process::{Command, Output};

fn bench(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_rankfile-bench"))
        .args(arguments)
        .output()
        .expect("the program starts")
}

#[test]
fn all_libraries_compute_the_same_values() {
    let Output { status, stdout, stderr } = bench(&["--check"]);
    assert!(
        status.success(),
        "{}{}",
        String::from_utf8_lossy(&stdout),
        String::from_utf8_lossy(&stderr)
    );
}

#[test]
fn a_filter_that_matches_nothing_fails() {
    assert!(!bench(&["--check", "no-such-row"]).status.success());
}

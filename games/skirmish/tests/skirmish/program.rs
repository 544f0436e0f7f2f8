//! The options and the output of the real binary.

use std::fs;
use std::process::{Command, Output};

use tempfile::TempDir;

/// A folder to run the program in.
struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn output(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skirmish"));
        command
            .current_dir(&self.0)
            .args(arguments.split_whitespace())
            .output()
            .unwrap()
    }

    /// What a successful run prints, without the line that tells the time.
    fn run(&self, arguments: &str) -> Vec<String> {
        let output = self.output(arguments);
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{arguments}");
        assert!(output.status.success(), "{arguments}");
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(text.contains(" ms per tick"), "{text}");
        text.lines()
            .filter(|line| !line.starts_with("time:"))
            .map(String::from)
            .collect()
    }

    #[track_caller]
    fn fails(&self, arguments: &str, code: i32, complaint: &str) {
        let output = self.output(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(code), "{arguments}: {message}");
        assert!(
            message.starts_with("error: ") && message.contains(complaint),
            "{arguments}: {message}"
        );
        assert!(output.stdout.is_empty(), "{arguments}");
    }

    fn read(&self, file: &str) -> Vec<u8> {
        fs::read(self.0.path().join(file)).unwrap()
    }

    fn write(&self, file: &str, bytes: &[u8]) {
        fs::write(self.0.path().join(file), bytes).unwrap();
    }
}

#[test]
fn the_last_line_gives_the_tick_and_the_checksum() {
    for (entities, ticks) in [(0, 30), (1, 30), (2, 30), (100, 0), (100, 30)] {
        let lines = Sandbox::new().run(&format!("--entities {entities} --ticks {ticks}"));
        let hex = lines
            .last()
            .unwrap()
            .strip_prefix(&format!("tick {ticks} checksum "))
            .unwrap();
        assert!(
            hex.len() == 32 && hex.chars().all(|digit| digit.is_ascii_hexdigit()),
            "{hex}"
        );
    }
}

#[test]
fn the_seed_decides_the_outcome() {
    let run = |seed| Sandbox::new().run(&format!("--entities 200 --ticks 80 --seed {seed}"));
    let (first, again, other) = (run(5), run(5), run(6));
    assert_eq!(first, again);
    assert_ne!(first[..2], other[..2]);
}

#[test]
fn the_thread_count_changes_nothing() {
    let run = |threads| Sandbox::new().run(&format!("--entities 1500 --ticks 60 --threads {threads}"));
    let serial = run(1);
    for threads in [0, 2, 8] {
        assert_eq!(run(threads), serial, "{threads} threads");
    }
}

#[test]
fn a_save_goes_on_in_another_process_as_if_never_stopped() {
    let sandbox = Sandbox::new();
    let straight = sandbox.run("--entities 300 --ticks 200");
    // At 55, a wave of reinforcements is half gathered.
    for stop in [0, 55, 100] {
        let saved = sandbox.run(&format!("--entities 300 --ticks {stop} --save battle"));
        assert_eq!(sandbox.run("--load battle --ticks 0"), saved);
        assert_eq!(
            sandbox.run(&format!("--load battle --ticks {} --save battle", 200 - stop)),
            straight
        );
    }
}

#[test]
fn a_replay_ends_where_its_recording_did() {
    let sandbox = Sandbox::new();
    let recorded = sandbox.run("--entities 300 --ticks 75 --seed 3 --record first");
    assert_eq!(recorded, sandbox.run("--entities 300 --ticks 75 --seed 3"));
    assert_eq!(sandbox.run("--replay first --threads 3 --save battle"), recorded);

    let resumed = sandbox.run("--load battle --ticks 20 --record second");
    assert_eq!(sandbox.run("--replay second"), resumed);
}

#[test]
fn verifying_passes_and_leaves_the_outcome_alone() {
    let sandbox = Sandbox::new();
    for start in [
        "--entities 150 --ticks 65",
        "--load battle --ticks 12",
        "--entities 0 --ticks 0",
    ] {
        let mut verified = sandbox.run(&format!("{start} --verify"));
        assert!(verified.remove(verified.len() - 2).starts_with("verified"));
        assert_eq!(verified, sandbox.run(&format!("{start} --save battle")));
    }
}

#[test]
fn a_damaged_or_foreign_file_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("--entities 50 --ticks 20 --save battle --record film");
    for (option, file, kind) in [("--load", "battle", "save"), ("--replay", "film", "replay")] {
        let whole = sandbox.read(file);
        let mut flipped = whole.clone();
        flipped[whole.len() / 2] ^= 1;
        for bytes in [&whole[..whole.len() / 2], &flipped, b"", b"some other program's file"] {
            sandbox.write("bad", bytes);
            sandbox.fails(&format!("{option} bad --save battle"), 1, kind);
        }
        sandbox.fails(&format!("{option} missing"), 1, "missing");
        assert_eq!(sandbox.read(file), whole);
    }
    sandbox.fails("--load film", 1, "save");
    sandbox.fails("--replay battle", 1, "replay");
}

#[test]
fn a_save_with_no_battle_in_it_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("empty", rankfile::World::new().save().unwrap().as_bytes());
    sandbox.fails("--load empty", 1, "holds no battle");
}

#[test]
fn a_file_that_cannot_be_written_is_reported_before_the_battle() {
    let sandbox = Sandbox::new();
    sandbox.fails("--entities 2 --save nowhere/battle", 2, "nowhere");
    sandbox.fails("--entities 2 --record nowhere/film", 2, "nowhere");
    sandbox.fails("--entities 2 --save .", 2, "folder");
    sandbox.fails("--entities 2 --save same --record ./same", 1, "a file each");
}

#[test]
fn bad_arguments_are_named() {
    let sandbox = Sandbox::new();
    sandbox.fails("--entities 4000001", 2, "4000000");
    sandbox.fails("--entities many", 2, "--entities");
    sandbox.fails("--ticks=-1", 2, "--ticks");
    sandbox.fails("--threads 100000", 2, "--threads");
    sandbox.fails("--load battle --seed 1", 2, "cannot be used with");
    sandbox.fails("--replay film --ticks 5", 2, "cannot be used with");
}

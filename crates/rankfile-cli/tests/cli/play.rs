//! `run`, `replay`, `dump`, `diff` and `verify`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::Desk;

const ONE_SCRIPTED: &str = "descriptor.C.scripts = ['c']\nspawn = [{ descriptor = 'C' }]";

#[test]
fn a_seed_decides_the_checksum() {
    let desk = Desk::new_game();
    let first = desk.ok("run game --ticks 5 --seed 1");
    let hex = first.trim_end().strip_prefix("tick 5 checksum ").unwrap();
    assert!(hex.len() == 32 && u128::from_str_radix(hex, 16).is_ok());
    assert_eq!(desk.ok("run game --ticks 5 --seed 1"), first);
    assert_ne!(desk.ok("run game --ticks 5 --seed 2"), first);
}

#[test]
fn a_saved_run_goes_on_to_the_same_end_and_its_replay_needs_no_folder() {
    let desk = Desk::new_game();
    let whole = desk.ok("run game --ticks 30");
    desk.ok("run game --ticks 10 --save s");
    assert_eq!(desk.ok("run game --ticks 20 --load s --record r"), whole);
    assert!(desk.ok("verify game --ticks 30").ends_with(&whole));
    fs::remove_dir_all(desk.0.path().join("game")).unwrap();
    assert_eq!(desk.ok("replay r"), whole);
}

#[test]
fn dump_and_diff_name_entities_and_fields() {
    let desk = Desk::new_game();
    desk.ok("run game --ticks 1 --save a");
    desk.ok("run game --ticks 2 --save b");
    let dump = desk.ok("dump a");
    assert!(
        dump.starts_with("tick 1, 4 entities\n") && dump.contains("Legs = { speed = 0.5, stamina = 1000 }"),
        "{dump}"
    );
    assert_eq!(desk.ok("diff a a"), "");
    let outcome = desk.run("diff a b");
    assert!(
        outcome.code == 1 && outcome.out.contains("Position") && !outcome.out.contains("Legs"),
        "{outcome:#?}"
    );
}

#[test]
fn wrong_files_are_named_and_outputs_are_checked_before_the_run() {
    let desk = Desk::new_game();
    desk.ok("run game --ticks 1 --save s --record r");
    desk.fails("replay s", 1, "cannot read the replay \"s\": this is a save");
    desk.fails("run game --ticks 1 --load r", 1, "this is a replay");
    desk.fails("dump game/game.toml", 1, "not a rankfile save");
    desk.fails("diff s missing", 2, "missing");
    desk.fails("run game --ticks 1 --save nowhere/s", 1, "its folder does not exist");
    desk.fails("run game --ticks 1 --save x --record ./x", 1, "a file each");
}

#[test]
fn a_failing_script_is_named_once_while_the_others_go_on() {
    let text = "component.Count.n = 'int'
        descriptor = { Bad.scripts = ['bad'], Good = { scripts = ['good'], components.Count = {} } }
        spawn = [{ descriptor = 'Bad', count = 2 }, { descriptor = 'Good' }]";
    let good = r#"fn update(dt) { me().set("Count", "n", me().get("Count", "n") + 1); }"#;
    let desk = Desk::with(&[
        ("a.toml", text),
        ("good.rhai", good),
        ("bad.rhai", "fn update(dt) {\n update(dt);\n}"),
    ]);
    let outcome = desk.run("run game --ticks 3 --save s --record r");
    assert_eq!(
        (outcome.code, outcome.err.matches("bad.rhai").count()),
        (0, 1),
        "{outcome:#?}"
    );
    assert!(desk.ok("dump s").contains("Count = { n = 3 }"));
    assert_eq!(desk.ok("replay r"), outcome.out);
    desk.fails("verify game", 1, "bad.rhai");
}

#[test]
fn under_watch_a_broken_edit_is_reported_and_the_next_good_one_applies() {
    let says =
        |word| format!("fn update(dt) {{ if this.said != \"{word}\" {{ this.said = \"{word}\"; log(this.said); }} }}");
    let text = "descriptor.A.scripts = ['say']\nspawn = [{ descriptor = 'A' }]";
    let desk = Desk::with(&[("a.toml", text), ("say.rhai", &says("first"))]);
    // A minute of ticks: if a line never comes, the run ends and the test fails.
    let mut child = desk
        .command("run game --ticks 3600 --watch")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let mut expect = |part: &str| assert!(lines.any(|line| line.unwrap().contains(part)), "no line had {part:?}");
    expect("first");
    for (name, broken) in [("a.toml", "[descriptor"), ("say.rhai", "fn update(")] {
        desk.write(name, broken);
        expect(name);
        expect("not reloaded");
    }
    desk.write("a.toml", text);
    desk.write("say.rhai", &says("second"));
    expect("reloaded at tick");
    expect("second");
    child.kill().unwrap();
    child.wait().unwrap();
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_writes_its_save_and_its_replay_at_the_last_whole_tick() {
    let script = "fn start() { log(`running`); } fn update(dt) { this.n = random(); }";
    let desk = Desk::with(&[("a.toml", ONE_SCRIPTED), ("c.rhai", script)]);
    for (signal, code) in [("INT", 130), ("TERM", 143)] {
        let mut command = desk.command("run game --ticks 1000000000 --save s --record r");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains("running")));
        let kill = format!("kill -s {signal} {}", child.id());
        assert!(
            std::process::Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(code));
        let last_line = String::from_utf8(output.stdout).unwrap();
        assert_eq!(desk.ok("replay r"), last_line);
        assert_eq!(desk.ok("run game --ticks 0 --load s"), last_line);
    }
}

#[test]
fn a_population_that_doubles_stops_the_run_and_is_named() {
    let desk = Desk::with(&[("a.toml", ONE_SCRIPTED), ("c.rhai", "fn update(dt) { spawn(`C`); }")]);
    let line = "run game --ticks 30 --max-entities 100 --save s --record r";
    desk.fails(
        line,
        1,
        "c.rhai:1: it would take the world past its limit of 100 entities",
    );
    desk.fails(line, 1, "`--max-entities`. `--ticks 6` ends before");
    assert!(!desk.0.path().join("s").exists());
    assert_eq!(desk.ok("replay r"), desk.ok("run game --ticks 6"));
    desk.fails("verify game --max-entities 100", 1, "c.rhai");
}

#[test]
fn a_load_tells_of_an_attached_script_whose_file_is_gone() {
    let desk = Desk::with(&[("a.toml", ONE_SCRIPTED), ("c.rhai", "fn update(dt) {}")]);
    desk.ok("run game --ticks 1 --save s");
    desk.write("a.toml", "[descriptor.C]");
    fs::remove_file(desk.0.path().join("game/c.rhai")).unwrap();
    // The second run loads a script that has reported its failure already.
    for _ in 0..2 {
        let outcome = desk.run("run game --ticks 1 --load s --save s");
        let warning = "warning: the script `c` does not run on 0v1: its file is gone";
        assert!(outcome.code == 0 && outcome.err.contains(warning), "{outcome:#?}");
    }
}

//! `sweep` and `merge`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::json;

use crate::{Desk, WALK, WALKERS};

/// The runs' files in a folder, sorted.
fn run_files(desk: &Desk, folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(desk.0.path().join(folder)).unwrap();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "csv"));
    files.sort();
    files
}

#[test]
fn the_merged_table_ascends_by_its_columns() {
    let desk = Desk::walkers();
    let outcome = desk.run("sweep game --ticks 9 --vary step=10,9 --vary goal=10..=10 --seeds 4..6 --out runs");
    assert!(outcome.code == 0 && outcome.err.contains("4/4 runs"), "{outcome:#?}");
    assert_eq!(desk.ok("merge runs --csv all"), "merged 4 runs into 6 rows\n");
    let rows = [
        "step,goal,seed,tick,x,name",
        "9,10,4,1,9,plain",
        "9,10,4,2,18,plain",
        "9,10,5,1,9,plain",
        "9,10,5,2,18,plain",
        "10,10,4,1,10,plain",
        "10,10,5,1,10,plain",
    ];
    assert_eq!(desk.read("all").lines().collect::<Vec<_>>(), rows);
    let note = desk.json("all.json");
    assert!(note["parameters"]["noise"] == 0 && note["content_hash"].as_str().unwrap().len() == 32);
}

#[test]
fn a_column_of_a_parameter_gives_way_to_a_report_of_its_name() {
    let desk = Desk::with(&[("a.toml", "params = { n = 1, t = 'a' }\nreport.n = 'n * 2'")]);
    desk.ok("sweep game --ticks 1 --vary n=3 --vary t=-1,../x --out runs");
    let table = "param.n,t,seed,tick,n\n3,'-1,0,1,6\n3,../x,0,1,6\n";
    assert_eq!(desk.ok("merge runs --csv -"), table);
}

#[test]
fn the_bytes_are_the_same_however_the_work_is_split() {
    let desk = Desk::walkers();
    let sweep = |options: &str| desk.ok(&format!("sweep game --ticks 4 --set noise=1000 {options}"));
    let merged = |folder: &str| {
        desk.ok(&format!("merge {folder} --csv all"));
        (desk.read("all"), desk.read("all.json"))
    };
    sweep("--vary step=1,2 --seeds 0..3 --out whole --jobs 4");
    for shard in [2, 0, 1] {
        sweep(&format!(
            "--vary step=2,1 --seeds 0..3 --out shards --jobs 1 --shard {shard}/3"
        ));
    }
    sweep("--vary step=2 --seeds 1..3 --out grown");
    sweep("--vary step=1 --seeds 0..3 --out elsewhere");
    for entry in fs::read_dir(desk.0.path().join("elsewhere"))
        .unwrap()
        .map(Result::unwrap)
    {
        // As a copy by way of Windows may leave it.
        let text = fs::read_to_string(entry.path()).unwrap().replace('\n', "\r\n");
        fs::write(
            desk.0.path().join("grown").join(entry.file_name()),
            format!("\u{feff}{text}"),
        )
        .unwrap();
    }
    assert!(sweep("--vary step=2 --seeds 0..3 --out grown").starts_with("1 run done, 2 finished before"));
    assert_eq!(merged("shards"), merged("whole"));
    assert_eq!(merged("grown"), merged("whole"));

    let files = run_files(&desk, "whole");
    let tables: Vec<_> = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    let alone = desk.ok("run game --ticks 4 --set noise=1000 --set step=2 --seed 2 --csv -");
    assert!(tables.len() == 6 && tables[5] == alone && tables[4] != alone);
}

#[test]
fn replicates_go_on_from_a_save() {
    let desk = Desk::walkers();
    desk.ok("run game --ticks 2 --set noise=1000 --save s");
    desk.ok("sweep game --ticks 3 --load s --vary step=7 --seeds 5..6 --out runs");
    let alone = desk.ok("run game --ticks 3 --load s --set step=7 --seed 5 --csv -");
    assert_eq!(fs::read_to_string(&run_files(&desk, "runs")[0]).unwrap(), alone);
    assert!(desk.ok("merge runs --csv -").contains("\n7,5,3,"));
}

#[test]
fn a_killed_sweep_leaves_whole_files_and_goes_on() {
    let desk = Desk::walkers();
    // The second run logs more than a pipe holds, so it cannot end while nobody reads.
    let loud = r#"if param("step") == 2 { let text = "loud"; text.pad(900, '.'); log(text); } if"#;
    desk.write("walk.rhai", &WALK.replacen("if", loud, 1));
    let line = "sweep game --ticks 500 --vary step=1,2,3 --jobs 1 --out runs";
    let mut child = desk.command(line).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("step=2 seed=0: ")));
    child.kill().unwrap();
    child.wait().unwrap();

    assert_eq!(run_files(&desk, "runs").len(), 1);
    desk.fails("merge runs --csv all", 1, "2 of 3 runs missing:");
    desk.fails("merge runs --csv all", 1, "step=3 seed=0");
    assert!(!desk.has("all"));
    assert_eq!(
        desk.ok("merge runs --csv all --partial"),
        "merged 1 run into 500 rows\n"
    );
    assert!(desk.ok(line).starts_with("2 runs done, 1 finished before"));
    assert_eq!(desk.ok("merge runs --csv all"), "merged 3 runs into 1500 rows\n");
}

#[test]
fn runs_of_another_experiment_are_refused() {
    let desk = Desk::walkers();
    let line = "sweep game --vary step=1 --out runs --ticks";
    desk.ok(&format!("{line} 2"));
    desk.fails(&format!("{line} 3"), 1, "`--ticks` was 2, and is 3");
    desk.fails(&format!("{line} 2 --set noise=1"), 1, "`noise` was 0, and is 1");
    desk.fails(&format!("{line} 2 --vary noise=0"), 1, "the varied parameters");
    for (old, new) in [
        ("count = 3", "count = 4"),
        ("'label'", "'step'"),
        (">= goal", "> goal"),
        ("[1, 2]", "[1, 3]"),
    ] {
        desk.write("a.toml", &WALKERS.replace(old, new));
        desk.fails(&format!("{line} 2"), 1, "the project's files differ");
    }
    desk.ok("sweep game --vary step=1 --out other --ticks 2");
    desk.write(
        "a.toml",
        &format!("{WALKERS}\n# A comment.\n[view]\nbackground = 'red'"),
    );
    assert!(
        desk.ok(&format!("{line} 2"))
            .starts_with("0 runs done, 1 finished before")
    );

    let stray = &run_files(&desk, "other")[0];
    fs::copy(stray, desk.0.path().join("runs").join(stray.file_name().unwrap())).unwrap();
    desk.fails("merge runs --csv all", 1, "another experiment");
}

#[test]
fn a_file_that_is_cut_short_is_not_merged() {
    let desk = Desk::with(&[("a.toml", "report.n = '100'")]);
    desk.ok("sweep game --ticks 2 --out runs");
    for text in ["", "tick,n\n1,100\n", "tick,n\n1,100\n2,1", "tick,n\n2,100\n1,100\n"] {
        fs::write(&run_files(&desk, "runs")[0], text).unwrap();
        desk.fails("merge runs --csv all", 1, "Delete it, and repeat the sweep");
    }
    assert!(!desk.has("all"));
    desk.fails("merge game --csv all", 1, "`sweep --out`");
}

#[test]
fn a_run_that_stop_when_ended_is_told_from_one_that_is_cut_short() {
    let desk = Desk::walkers();
    desk.ok("sweep game --ticks 9 --set goal=3 --out runs");
    assert_eq!(desk.ok("merge runs --csv all"), "merged 1 run into 3 rows\n");
    let file = &run_files(&desk, "runs")[0];
    let whole = fs::read_to_string(file).unwrap();
    for length in 0..whole.len() {
        fs::write(file, &whole[..length]).unwrap();
        desk.fails("merge runs --csv all", 1, "Delete it, and repeat the sweep");
    }
    fs::write(file, whole + "4,4,plain\n").unwrap();
    desk.fails("merge runs --csv all", 1, "more rows");
}

#[test]
fn runs_that_went_on_after_errors_are_named_by_merge() {
    let script = r#"fn update(dt) { if param("n") == 2 { throw "oops"; } }"#;
    let model =
        "params.n = 1\nreport.t = 'tick()'\ndescriptor.A.scripts = ['a']\nspawn = [{ descriptor = 'A', count = 2 }]";
    let desk = Desk::with(&[("a.toml", model), ("a.rhai", script)]);
    let line = "sweep game --ticks 3 --vary n=1,2 --seeds 7..8 --out runs";
    desk.ok(line);
    assert!(desk.ok(line).starts_with("0 runs done, 2 finished before"));
    let outcome = desk.run("merge runs --csv all");
    assert_eq!(outcome.out, "merged 2 runs into 6 rows\n");
    assert_eq!(
        outcome.err,
        "warning: 1 of 2 runs went on after errors:\n  n=2 seed=7\n"
    );
    let noted = json!([{ "parameters": { "n": 2 }, "seed": 7, "errors": 2 }]);
    assert_eq!(desk.json("all.json")["runs_with_errors"], noted);

    for (n, errors) in [(1, 0), (2, 2)] {
        desk.ok(&format!("run game --ticks 3 --set n={n} --csv out --record r"));
        desk.ok("replay r --agents again");
        assert_eq!(desk.json("out.json")["errors"], errors);
        assert_eq!(desk.json("again.json")["errors"], errors);
    }
}

#[test]
fn a_float_takes_no_range() {
    let desk = Desk::with(&[("a.toml", "params.spread = 0.5\nreport.s = 'spread'")]);
    let line = "sweep game --ticks 1 --out runs --vary spread=";
    for values in ["0..1", "0..=1", "0.5,1..3", "0.0..1.0"] {
        desk.fails(&format!("{line}{values}"), 1, "between commas");
    }
    assert!(!desk.has("runs"));
    assert!(desk.ok(&format!("{line}0,0.5,1")).starts_with("3 runs done"));
}

#[cfg(unix)]
#[test]
fn a_failed_run_comes_with_a_command_that_repeats_it() {
    let desk = Desk::walkers();
    let (folder, label) = ("my game's", "it's $HOME; `x` *");
    fs::rename(desk.0.path().join("game"), desk.0.path().join(folder)).unwrap();
    let mut command = desk.command("sweep --ticks 3 --vary step=1,13 --out runs");
    let output = command
        .args([folder, "--set", &format!("label={label}")])
        .output()
        .unwrap();
    let err = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(1) && err.contains("1 run failed; 1 run done"),
        "{err}"
    );
    desk.fails("merge runs --csv all", 1, "step=13 seed=0");

    let repeat = err
        .lines()
        .find_map(|line| line.strip_prefix("to repeat it: "))
        .unwrap();
    let mut shell = std::process::Command::new("sh");
    let again = shell.args(["-c", repeat]).current_dir(desk.0.path()).output().unwrap();
    assert_eq!(
        String::from_utf8(again.stdout).unwrap(),
        format!("tick,x,name\n1,13,{label}\n")
    );
    assert!(String::from_utf8(again.stderr).unwrap().contains("misspelt"));
}

#[test]
fn a_folder_in_which_no_run_has_finished_takes_the_mended_model() {
    let desk = Desk::walkers();
    let line = "sweep game --ticks 3 --vary step=13 --out runs";
    desk.fails(line, 1, "1 run failed");
    desk.write("walk.rhai", &WALK.replace("misspelt", "x"));
    desk.ok(line);
    assert_eq!(desk.ok("merge runs --csv all"), "merged 1 run into 3 rows\n");
}

#[test]
fn mistakes_are_refused_before_any_work() {
    let desk = Desk::walkers();
    for (options, code, part) in [
        ("--vary stpe=1,2", 1, "did you mean `step`?"),
        ("--vary step=1,101", 1, "100"),
        ("--vary step=", 1, "it has no values"),
        ("--vary step=3..3", 1, "did you mean 3..4?"),
        ("--vary step=0.1..0.5", 1, "between commas"),
        ("--vary step=1,2,1", 1, "1 is listed twice"),
        ("--vary step=1 --vary step=2", 1, "varied twice"),
        ("--vary step=1 --set step=2", 1, "also given to `--set`"),
        ("--vary step=1,2 --seeds 0..1000000", 1, "at most 1000000 runs"),
        ("--seeds 5..5", 2, "did you mean 5..6?"),
        ("--seeds 9..2", 2, "did you mean 2..9?"),
        ("--seeds 10", 2, "0..10 is that many seeds"),
        ("--shard 8/8", 2, "the last of 8 is 7/8"),
        ("--shard 0/0", 2, "0/1"),
        ("--shard 3", 2, "like 0/8"),
    ] {
        desk.fails(&format!("sweep game --ticks 1 --out runs {options}"), code, part);
    }
    assert!(!desk.has("runs"));
}

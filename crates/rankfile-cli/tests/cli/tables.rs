//! Parameters, strictness and the tables of `run` and `replay`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::{Desk, WALKERS};

#[test]
fn reports_get_a_row_after_each_tick_and_a_note_of_their_origin() {
    let desk = Desk::walkers();
    desk.ok("run game --ticks 3 --seed 7 --set step=2 --csv out.csv");
    assert_eq!(desk.read("out.csv"), "tick,x,name\n1,2,plain\n2,4,plain\n3,6,plain\n");
    let note = desk.json("out.csv.json");
    let parameters = json!({ "step": 2, "noise": 0, "goal": 1000000, "label": "plain" });
    assert_eq!(note["parameters"], parameters);
    assert_eq!((&note["seed"], &note["ending"]), (&json!(7), &json!("complete")));

    desk.write("walk.rhai", "fn update(dt) {}");
    desk.ok("run game --ticks 1 --csv other.csv");
    assert_ne!(desk.json("other.csv.json")["content_hash"], note["content_hash"]);
    assert_eq!(desk.ok("run game --ticks 1 --csv -"), "tick,x,name\n1,0,plain\n");
}

#[test]
fn tables_do_not_change_a_run_and_a_replay_gives_them_again() {
    let desk = Desk::walkers();
    let run = "run game --ticks 5 --set noise=9";
    let end = desk.ok(&format!("{run} --record r --csv a --agents b"));
    assert_eq!(desk.ok(run), end);
    assert_eq!(desk.ok("replay r --csv c --agents d"), end);
    assert_eq!((desk.read("a"), desk.read("b")), (desk.read("c"), desk.read("d")));
    assert_eq!(desk.json("c.json")["parameters"]["noise"], 9);
}

#[test]
fn stop_when_ends_the_run_after_the_tick_that_meets_it() {
    let desk = Desk::walkers();
    assert!(
        desk.ok("run game --ticks 99 --set goal=2 --csv out")
            .starts_with("tick 2 ")
    );
    assert_eq!(desk.read("out").lines().last(), Some("2,2,plain"));
    assert_eq!(desk.json("out.json")["ending"], "stopped");
}

#[test]
fn agents_are_written_every_n_ticks_and_after_the_last() {
    let desk = Desk::walkers();
    desk.ok("run game --ticks 5 --agents a --every 2 --fields Walker.x,Tired,Walker.at.y,Person");
    let table = desk.read("a");
    let rows: Vec<_> = table.lines().filter(|row| row.contains(",1v1,")).collect();
    assert!(table.starts_with("tick,entity,Walker.x,Tired,Walker.at.y,Person\n") && table.lines().count() == 10);
    assert_eq!(
        rows,
        [
            "2,1v1,2,false,2.0,true",
            "4,1v1,4,false,2.0,true",
            "5,1v1,5,false,2.0,true"
        ]
    );

    let all = desk.ok("run game --ticks 0 --agents -");
    let start = "tick,entity,Tired,Walker.at.x,Walker.at.y,Walker.x\n0,0v1,false,1.0,2.0,0\n";
    assert!(all.starts_with(start), "{all}");
}

#[test]
fn text_that_looks_like_a_formula_stays_text() {
    let desk = Desk::walkers();
    for (label, cell) in [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-1", "'-1"),
        ("@x", "'@x"),
        ("\t=x", "'\t=x"),
        ("a,\"b\"", "\"a,\"\"b\"\"\""),
    ] {
        let table = desk.ok(&format!("run game --ticks 1 --set label={label} --csv -"));
        assert_eq!(table, format!("tick,x,name\n1,1,{cell}\n"));
    }
    desk.write(
        "a.toml",
        "report = { a = '-1', b = '-1.0 / 0.0', c = '[1, `x`]', d = '()' }",
    );
    assert_eq!(
        desk.ok("run game --ticks 1 --csv -"),
        "tick,a,b,c,d\n1,-1,-Inf,\"[1,\"\"x\"\"]\",\n"
    );
}

#[test]
fn mistakes_are_refused_before_any_file_is_touched() {
    let desk = Desk::walkers();
    desk.ok("run game --ticks 1 --csv out --save s --record r");
    let before = desk.read("out");
    for (options, code, part) in [
        ("--set stpe=1", 1, "did you mean `step`?"),
        ("--set step=101", 1, "100"),
        ("--set step=fast", 1, "--set step=fast"),
        ("--set step", 2, "like spread=0.2"),
        ("--set step=1 --set step=2", 1, "set twice"),
        ("--agents a --fields Wakler", 1, "did you mean `Walker`?"),
        ("--agents a --fields Persn", 1, "did you mean `Person`?"),
        ("--agents a --fields Walker.att", 1, "did you mean `at`?"),
        ("--agents a --fields Walker,Walker.x", 1, "two columns"),
        ("--agents a --every 0", 2, "--every"),
        ("--agents ./out", 1, "a file each"),
        ("--save out.json", 1, "a file each"),
        ("--load s --agents s", 1, "a file each"),
        ("--agents nowhere/a", 1, "its folder does not exist"),
    ] {
        desk.fails(&format!("run game --ticks 2 --csv out {options}"), code, part);
    }
    desk.fails("replay r --csv r", 1, "a file each");
    assert!(desk.read("out") == before && !desk.has("a"));
    Desk::new_game().fails("run game --ticks 1 --csv out", 1, "add a [report] table");
}

#[test]
fn a_strict_run_ends_at_the_first_error_with_a_replay_and_no_save() {
    let desk = Desk::walkers();
    desk.fails(
        "run game --ticks 9 --set step=13 --csv out --save s --record r",
        1,
        "walk.rhai:2",
    );
    assert_eq!(desk.read("out"), "tick,x,name\n1,13,plain\n");
    assert!(desk.json("out.json")["ending"] == "failed" && !desk.has("s"));
    desk.fails("replay r", 1, "misspelt");

    desk.write("a.toml", &WALKERS.replace("[run]\nstop_when", "#"));
    desk.ok("run game --ticks 9 --set step=13");
    desk.fails("run game --ticks 9 --set step=13 --strict --record r", 1, "misspelt");
    desk.fails("replay r", 1, "misspelt");
}

#[test]
fn a_load_keeps_its_parameters_and_generator_unless_it_is_given_others() {
    let desk = Desk::walkers();
    desk.ok("run game --ticks 2 --set noise=1000 --set step=5 --save s");
    let more = |options: &str| desk.ok(&format!("run game --ticks 3 --load s --csv -{options}"));
    let whole = desk.ok("run game --ticks 5 --set noise=1000 --set step=5 --csv -");
    assert!(more("").lines().skip(1).eq(whole.lines().skip(3)));
    assert_eq!(more(" --seed 1"), more(" --seed 1"));
    assert!(more(" --seed 1") != more("") && more(" --seed 1") != more(" --seed 2"));
    let x = whole.lines().nth(2).unwrap().split(',').nth(1).unwrap();
    assert!(more(" --set step=0 --set noise=0").ends_with(&format!("\n5,{x},plain\n")));
}

#[test]
fn under_watch_an_edited_parameter_applies_and_is_noted() {
    let desk = Desk::walkers();
    // A minute of ticks: if the edit never applies, the run ends and the test fails.
    let mut command = desk.command("run game --ticks 3600 --watch --set step=2 --csv out --record r");
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("watching")));
    desk.write("a.toml", &WALKERS.replace("1000000", "0").replace("plain", "edited"));
    assert!(child.wait().unwrap().success());
    let change = &desk.json("out.json")["changes"][0];
    let tick = change["tick"].as_u64().unwrap();
    assert!(desk.read("out").ends_with(&format!("\n{tick},{},edited\n", 2 * tick)));
    assert_eq!(change["parameters"]["goal"], 0);
    assert_eq!(desk.ok("replay r --csv -"), desk.read("out"));
}

#[test]
fn a_dump_can_be_json() {
    let desk = Desk::walkers();
    desk.ok("run game --ticks 2 --set label=\u{9b} --save s");
    let dump: serde_json::Value = serde_json::from_str(&desk.ok("dump s --json")).unwrap();
    assert_eq!(dump["tick"], 2);
    assert_eq!(dump["resources"]["$params"]["label"], "\u{9b}");
    assert_eq!(dump["entities"][2]["entity"], "2v1");
    assert_eq!(
        dump["entities"][2]["components"]["Walker"],
        json!({ "x": 2, "at": [1.0, 2.0] })
    );
}

#[test]
fn describe_lists_what_makes_a_project_an_experiment() {
    let desk = Desk::walkers();
    let more = "space = { component = 'Walker', size = ['goal', 5], wrap = true }
        resource.Totals.born = { type = 'int', min = 2 }
        event.Met.whom = { type = 'list', of = 'entity' }
        view.background = 'red'";
    desk.write("b.toml", more);
    let text = desk.ok("describe game");
    for part in [
        "\n  step = { default = 1, max = 100, min = 0 }\n",
        "[run]\n  order = \"ascending\"\n  stop_when = 'query(",
        "[space]\n  component = \"Walker\"\n  size = [1000000.0, 5.0]\n  wrap = true\n",
        "\n  name = 'label'\n",
        "[resource]\n  Totals.born = { default = 2, min = 2, type = \"int\" }\n",
        "[event]\n  Met.whom = { default = [], of = \"entity\", type = \"list\" }\n",
        "\n  Tired = {}\n",
        "[view]\n  background = \"red\"\n\nPerson (",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    let json: serde_json::Value = serde_json::from_str(&desk.ok("describe game --json")).unwrap();
    assert!(json["$params"]["step"]["max"] == 100 && json["Person"]["Walker"]["x"] == 0);
    assert!(desk.ok("describe game Person").starts_with("Person ("));
}

#[test]
fn a_reader_may_leave_early_unless_a_file_is_cut_short_by_it() {
    let desk = Desk::walkers();
    for (more, code) in [("", 0), (" --save s", 1), (" --agents a", 1)] {
        let mut command = desk.command(&format!("run game --ticks 900000 --csv -{more}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
        assert_eq!(first.unwrap().unwrap(), "tick,x,name");
        assert_eq!(child.wait().unwrap().code(), Some(code));
    }
}

#[cfg(unix)]
#[test]
fn a_new_project_can_be_a_copy_of_a_model() {
    let desk = Desk::with(&[]);
    for model in ["boids", "epidemic", "schelling", "wolves"] {
        desk.ok(&format!("new {model} --from {model}"));
        let outcome = desk.run(&format!("check {model}"));
        assert!(outcome.code == 0 && outcome.err.is_empty(), "{outcome:#?}");
    }
    assert!(desk.read("boids/model.toml").contains("[descriptor.Boid]"));
    desk.fails("new other --from wolfes", 2, "a similar value exists: 'wolves'");
    assert!(!desk.has("other"));
}

#[cfg(unix)]
#[test]
fn standard_output_holds_only_the_table_by_whatever_name() {
    let desk = Desk::walkers();
    desk.ok("sweep game --ticks 2 --out runs");
    for line in [
        "run game --ticks 2 --csv",
        "run game --ticks 2 --agents",
        "merge runs --csv",
    ] {
        let table = desk.ok(&format!("{line} -"));
        assert_eq!(desk.ok(&format!("{line} /dev/stdout")), table);
        for name in ["/dev/stdout", "out"] {
            let file = std::fs::File::create(desk.0.path().join("out")).unwrap();
            let output = desk.command(&format!("{line} {name}")).stdout(file).output().unwrap();
            assert!(output.status.success());
            assert_eq!(desk.read("out"), table);
        }
    }
    desk.fails("run game --ticks 2 --csv - --agents /dev/stdout", 1, "a file each");
}

/// `script`, of util-linux, gives a command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_control_characters_escaped_and_a_file_gets_them_as_they_are() {
    let model = r#"
        params.text = "a\u001b[2J\u009b"
        report.text = 'text'
        component.Sign.text = "string"
        descriptor.A.components.Sign.text = "a\u001b[2J\u009b"
        spawn = [{ descriptor = "A" }]"#;
    let desk = Desk::with(&[("a.toml", model)]);
    desk.ok("sweep game --ticks 1 --out runs");
    for line in [
        "run game --ticks 1 --csv",
        "run game --ticks 1 --agents",
        "merge runs --csv",
    ] {
        desk.ok(&format!("{line} out"));
        assert!(desk.read("out").ends_with(",a\u{1b}[2J\u{9b}\n"));
        for name in ["-", "/dev/tty"] {
            let mut script = std::process::Command::new("script");
            script.args(["-qec", &format!("\"$RANKFILE\" {line} {name} 2>log"), "/dev/null"]);
            script.env("RANKFILE", env!("CARGO_BIN_EXE_rankfile"));
            let output = script.current_dir(desk.0.path()).output().unwrap();
            let shown = String::from_utf8(output.stdout).unwrap();
            assert!(
                shown.contains(r",a\u{1b}[2J\u{9b}") && !shown.contains(['\u{1b}', '\u{9b}']),
                "{shown:?}"
            );
        }
    }
}

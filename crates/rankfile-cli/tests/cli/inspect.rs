//! `new`, `check` and `describe`.

use std::fs;

use serde_json::{Value, json};

use crate::Desk;

const BASE: &str = "[component.Health]
current = 'int'
max = { type = 'int', default = 100 }
[descriptor.Creature]
abstract = true
components.Health = { current = 7 }
";
const GHOST: &str = "[descriptor.Ghost]\nextends = ['Creature']\ngroup = 'enemies'\ncomponents.Health.max = 30\n";

#[test]
fn a_new_project_checks_and_runs_as_it_is_and_is_never_overwritten() {
    let desk = Desk::new_game();
    assert_eq!(desk.ok("check game"), "ok: 2 files, 3 descriptors\n");
    let outcome = desk.run("run game --ticks 201");
    assert!(outcome.out.starts_with("tick 201 checksum "), "{outcome:#?}");
    assert_eq!(
        outcome
            .err
            .lines()
            .map(|line| line.contains("Animal.Hare is tired"))
            .collect::<Vec<_>>(),
        [true; 3]
    );

    desk.write("game.toml", "# mine");
    desk.fails("new game", 1, "not empty");
    assert_eq!(
        fs::read_to_string(desk.0.path().join("game/game.toml")).unwrap(),
        "# mine"
    );
}

#[test]
fn check_shows_every_mistake_with_its_source_line() {
    let ghost = GHOST.replace("Creature", "Creatur").replace("max", "mxa");
    let outcome = Desk::with(&[
        ("a.toml", BASE),
        ("b.toml", &ghost),
        ("c.rhai", "\nfn update(dt) { let = 1; }"),
    ])
    .run("check game");
    assert_eq!(outcome.code, 1);
    let parts = [
        "b.toml:2:12",
        "2 | extends = ['Creatur']",
        "^^^^^^^^^",
        "did you mean `max`?",
        "c.rhai:2:",
        "3 mistakes",
    ];
    parts
        .iter()
        .for_each(|part| assert!(outcome.err.contains(part), "no {part:?} in {}", outcome.err));
}

#[test]
fn a_missing_empty_or_undecodable_project_is_named() {
    let desk = Desk::with(&[]);
    desk.fails("check nowhere", 1, "nowhere");
    desk.fails("check game", 1, "no .toml or .rhai file");
    fs::write(desk.0.path().join("game/a.toml"), b"\n\xff").unwrap();
    desk.fails("check game", 1, "a.toml:2");
    desk.fails("run game", 2, "--ticks");
}

#[test]
fn a_mistake_in_a_very_long_line_is_shown_in_short() {
    let text = format!("descriptor.A = {{ group = '{0}', grup = 1 }} # {0}", "é".repeat(500));
    let outcome = Desk::with(&[("a.toml", &text)]).run("check game");
    assert!(
        outcome.err.contains("grup = 1") && outcome.err.len() < 800,
        "{}",
        outcome.err
    );
}

#[test]
fn describe_gives_the_base_and_file_of_each_value() {
    let desk = Desk::with(&[("a.toml", BASE), ("b.toml", GHOST)]);
    let ghost = "Ghost (b.toml:1)
  is a: Creature
  group: enemies
  Health.current = 7  # Creature, a.toml:6
  Health.max = 30     # Ghost, b.toml:4
";
    assert_eq!(desk.ok("describe game Ghost"), ghost);
    assert!(
        desk.ok("describe game")
            .ends_with(&format!("Health.max = 100    # default\n\n{ghost}"))
    );
    desk.fails("describe game Gost", 1, "did you mean `Ghost`?");
}

#[test]
fn describe_and_dump_show_children() {
    let tanks = "component.Aim.at = 'entity'
descriptor.Turret.children.barrel = {}
[descriptor.Tank.children.turret]
descriptor = 'Turret'
components.Aim.at = '@'
[[spawn]]
descriptor = 'Tank'";
    let desk = Desk::with(&[("a.toml", tanks)]);
    let tank = "Tank (a.toml:3)
  child turret (a.toml:3)
    is a: Turret
    Aim.at = \"@\"  # Tank, a.toml:5
    child barrel (a.toml:2)
";
    assert_eq!(desk.ok("describe game Tank"), tank);
    let turret = json!({ "Aim": { "at": "@" }, "$children": { "barrel": {} } });
    let printed: Value = serde_json::from_str(&desk.ok("describe game Tank --json")).unwrap();
    assert_eq!(printed, json!({ "Tank": { "$children": { "turret": turret } } }));

    desk.ok("run game --ticks 1 --save a.save");
    let dump = desk.ok("dump a.save");
    assert!(
        dump.contains("  child_name = \"turret\"\n") && dump.contains("  Parent = 0v1\n"),
        "{dump}"
    );
}

#[test]
fn json_lists_abstract_descriptors_too() {
    let printed = Desk::with(&[("a.toml", BASE), ("b.toml", GHOST)]).ok("describe game --json");
    let expected = json!({
        "Creature": { "Health": { "current": 7, "max": 100 } },
        "Ghost": { "Health": { "current": 7, "max": 30 } },
    });
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap(), expected);
}

#[test]
fn names_and_text_neither_reach_the_terminal_raw_nor_break_the_json() {
    let text = r#"component.C.f = "any"
        descriptor.'A"\'.components.C.f = { "\u001b[2J" = "\u009b\u007f\n\"", far = inf }
        descriptor.B = { scripts = ["shout"], type_name = "\u001b[2J" }
        spawn = [{ descriptor = 'A"\' }, { descriptor = "B" }]"#;
    let desk = Desk::with(&[
        ("a.toml", text),
        ("shout.rhai", r#"fn update(dt) { log("\x1b[2J"); throw "\x1b[2J"; }"#),
    ]);
    let printed: Value = serde_json::from_str(&desk.ok("describe game --json")).unwrap();
    assert_eq!(
        printed["A\"\\"]["C"]["f"],
        json!({ "\u{1b}[2J": "\u{9b}\u{7f}\n\"", "far": "inf" })
    );
    assert_eq!(
        desk.run("run game --ticks 1 --save s")
            .err
            .matches(r"\u{1b}[2J")
            .count(),
        2
    );
    for line in ["describe game", "dump s"] {
        assert!(desk.ok(line).contains(r"\u{1b}[2J"));
    }
    desk.write("b.toml", "\u{1b}[2J = \u{9b}");
    desk.fails("check game", 1, r"\u{1b}[2J = \u{9b}");
}

#[test]
fn check_warns_of_a_branch_that_would_fail_and_the_project_still_runs() {
    let desk = Desk::new_game();
    desk.write("Cargo.toml", "[package]\nname = 'game'");
    desk.write(
        "wander.rhai",
        "fn update(dt) {\n if tick() > 9 { spawn(\"Haree\"); random(0, 6); }\n}",
    );
    let outcome = desk.run("check game");
    assert_eq!(
        (outcome.code, &*outcome.out),
        (0, "ok: 2 files, 3 descriptors, 2 warnings\n")
    );
    for part in [
        "warning: unknown descriptor `Haree`; did you mean `Hare`?",
        "wander.rhai:2",
        "`random(range)`",
    ] {
        assert!(outcome.err.contains(part), "{outcome:#?}");
    }
    desk.ok("run game --ticks 5");
    desk.fails("describe game Zzz", 1, "define it in a `[descriptor]` table");
}

//! What is likely to fail is found without running it, and stops nothing.

use super::*;

fn warnings(world: &World) -> Vec<String> {
    let warnings = world.warnings();
    warnings
        .iter()
        .map(|it| format!("{}:{}: {}", it.path, it.line, it.message))
        .collect()
}

/// The warnings for code on line 3, in a branch that is never taken. The script must run all the same.
#[track_caller]
fn untaken(code: &str) -> Vec<String> {
    let source =
        format!("const TYPO = \"Helth\";\nfn update(dt) {{ let e = me(); let m = #{{}}; if dt < 0.0 {{\n{code}\n}} }}");
    warnings(&Stage::new(&source).tick().world)
}

#[test]
fn each_name_that_nothing_has_and_each_call_that_nothing_fits_is_a_warning() {
    let health = "unknown component `Helth`; did you mean `Health`?";
    for (code, expected) in [
        (r#"me().get("Helth", "hp")"#, health),
        (r#"get(e, "Helth")"#, health),
        (r#"e.get("Helth").max"#, health),
        (r#"[e].filter(|x| x.has("Helth"))"#, health),
        (r#"loop { break count(["Pos", "Helth"]); }"#, health),
        (r#"query(#{ without: "Helth" })"#, health),
        (r#"spawn("Ghost", #{ Helth: #{} })"#, health),
        (r#"me().remove("Zzz")"#, "declare it in a `[component]` table"),
        (r#"e.get("Health", "mx")"#, "unknown field `mx`; did you mean `max`?"),
        (r#"e.insert("Health", #{ mx: 1 })"#, "unknown field `mx`"),
        (
            r#"spawn("Ghostt")"#,
            "unknown descriptor `Ghostt`; did you mean `Ghost`?",
        ),
        (r#"e.is_a("Creture")"#, "unknown descriptor `Creture`"),
        (r#"first(#{ wiht: "Pos" })"#, "a filter has no key `wiht`"),
        (r#"e.attach("countr")"#, "unknown script `countr`"),
        (r#"send("Hitt")"#, "unknown event `Hitt`"),
        (r#"resource("Scor")"#, "unknown resource `Scor`"),
        ("random(0, 6)", "nothing fits `random(int, int)`: use"),
        ("chance(1)", "use `chance(float)`"),
        ("e.despawn(1)", "nothing fits `despawn(_, int)`"),
    ] {
        let found = untaken(code);
        assert!(
            found.len() == 1 && found[0].starts_with("ai/main.rhai:3: "),
            "{code}: {found:?}"
        );
        assert_has(&found[0], expected);
    }
    // A name in a constant is mended where the constant is defined.
    assert_eq!(
        untaken(r#"e.set(TYPO, "max", 1)"#),
        [format!("ai/main.rhai:1: {health}")]
    );
}

#[test]
fn sound_code_has_no_warning() {
    let code = r#"m.get("key"); m.set("Key", 1); m.remove("key"); "text".remove("x"); [1].insert(0, "Helth");
        e.get("Bag", "items.3"); e.get("Pos", "x"); e.get("Health", ""); send("Hit", #{}); resource("Score", "red");
        random(0..6); random(1..=6); random(0.0, 1.0); 1 in 0..5; "a" in "ab"; type_of(1); print(1); debug("x");
        min(1, 2.0); [3, 1].sort(); "a,b".split(",").len(); for i in range(0, 9, 2) {} e.set_parent(());
        query("Pos")[0].get("Pos"); m["key"].despawn(); m.list[0].get("Pos").x;
        let TYPO = "Health"; e.has(TYPO); e.set("Parent", e); spawn("Ghost", #{ TypeName: "A.b" }).attach("counter");"#;
    assert_eq!(untaken(code), [""; 0]);
}

#[test]
fn a_loaded_save_tells_of_the_scripts_that_do_not_run() {
    let mut stage = Stage::updating("throw `no`;");
    stage.failure();
    let save = stage.world.save().unwrap();
    stage.world.load(&save).unwrap();
    assert_has(
        &warnings(&stage.world)[0],
        "ai/main.rhai:1: the script `main` does not run on 0v1: it has failed",
    );

    let without_scripts = stage.world.compile(&Project::from_files([("kinds.toml", KINDS)]));
    stage.world.set_content(without_scripts.unwrap()).unwrap();
    stage.world.load(&save).unwrap();
    assert_has(
        &warnings(&stage.world)[0],
        "`main` does not run on 0v1: its file is gone",
    );
}

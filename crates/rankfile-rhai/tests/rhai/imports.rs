//! Functions and constants that scripts share.

use crate::model::{empty_world, project, stage_of};
use crate::*;

const MAIN: &str = "// A comment.\nimport \"rules\";\nfn update(dt) { this.grow(); }";

fn mistakes(main: &str, others: &[(&str, &str)]) -> Vec<String> {
    let Err(Error::Content { diagnostics, .. }) = empty_world().compile(&project("", main, others)) else {
        panic!("it compiles");
    };
    let one_line = |it: &rankfile::Diagnostic| format!("{}:{}: {}", it.path, it.line, it.message);
    diagnostics.iter().map(one_line).collect()
}

#[test]
fn imports_reach_through_other_files_and_may_go_round() {
    let rules =
        r#"import "base"; const RATE = BASE * 2; fn grow() { this.size = (this.size ?? 0) + RATE; } fn step() {}"#;
    let files = |base| [("lib/rules.rhai", rules), ("base.rhai", base)];
    let mut stage = stage_of(&project("[run]", MAIN, &files("const BASE = 2;")));
    assert_eq!(stage.tick().field("size"), "4");

    let edited = project("[run]", MAIN, &files("const BASE = 5;"));
    let content = stage.world.compile(&edited).unwrap();
    stage.world.set_content(content).unwrap();
    assert_eq!(stage.tick().field("size"), "14");

    let even = (
        "rules.rhai",
        r#"import "odd"; fn grow() { this.it = even(4); } fn even(n) { n == 0 || odd(n - 1) }"#,
    );
    let odd = ("odd.rhai", r#"import "rules"; fn odd(n) { n != 0 && even(n - 1) }"#);
    assert_eq!(stage_of(&project("", MAIN, &[even, odd])).tick().field("it"), "true");
}

#[test]
fn a_failure_names_the_file_that_it_is_in() {
    for tables in ["", "[run]"] {
        let failure = |main, rules| stage_of(&project(tables, main, &[("rules.rhai", rules)])).failure();
        assert_has(&failure(MAIN, "fn grow() {\n throw \"no\"; }"), "rules.rhai:2: no");
        assert_has(
            &failure(MAIN, "fn grow() {\n\n loop {} }"),
            "rules.rhai:3: it took more",
        );
        let main = "import \"rules\";\nfn update(dt) { throw \"own\"; }";
        assert_has(&failure(main, "\n\nfn grow() {}"), "main.rhai:2: own");
    }
}

#[test]
fn each_mistake_is_reported_once_and_where_it_is() {
    for (rules, expected) in [
        ("fn grow() {\n  gorw(); }", "rules.rhai:2: unknown function `gorw`"),
        ("\nfn grow() {", "rules.rhai:2: "),
        (
            "fn grow() {}\nfn start() {}",
            "rules.rhai:2: an imported file cannot have the hook `start`",
        ),
        (
            "import \"rule\";",
            "rules.rhai:1: the project has no `rule.rhai` to import; did you mean `rules`?",
        ),
        (
            "fn grow() {}\nimport \"main\";",
            "rules.rhai:2: `import` is not available",
        ),
    ] {
        let found = mistakes(MAIN, &[("rules.rhai", rules), ("second.rhai", MAIN)]);
        assert!(found.len() == 1 && found[0].starts_with(expected), "{found:?}");
    }
    let twice = mistakes(&format!("{MAIN}\nfn grow() {{}}"), &[("rules.rhai", "fn grow() {}")]);
    assert_eq!(
        twice,
        ["main.rhai:4: `fn grow` is also in rules.rhai: rename one of them"]
    );
    let unused = mistakes("fn update(dt) {}", &[("rules.rhai", "fn grow() {}")]);
    assert_has(&unused[0], "rules.rhai:1: nothing here would ever run");
}

#[test]
fn a_warning_is_given_once_and_where_it_is() {
    let main = "import \"rules\";\nfn update(dt) { spawn(\"Beest\"); }";
    let stage = stage_of(&project(
        "",
        main,
        &[("rules.rhai", "\n\nfn grow() { count(\"Rokc\") }")],
    ));
    let warnings = stage.world.warnings();
    let places: Vec<_> = warnings.iter().map(|it| (it.path.as_str(), it.line)).collect();
    assert_eq!(places, [("main.rhai", 2), ("rules.rhai", 3)]);
}

//! Mistakes that are found when a file is loaded.

use rankfile::{Diagnostic, Language};

use super::*;

fn mistakes(source: &str) -> Vec<Diagnostic> {
    Rhai::new().compile("a.rhai", source).expect_err(source)
}

#[test]
fn each_mistake_has_a_place_and_a_fix() {
    for (source, at, expected) in [
        ("fn update(dt) { let n = ; }", ";", "';'"),
        ("fn update(dt) { `é`; 2.0 ** dt }", "*", "use `pow(x, y)`"),
        ("fn update(dt) { dt **= 2.0; }", "*", "use `pow(x, y)`"),
        ("fn update(dt) { eval(`1`) }", "eval", "not available"),
        ("import `x` as x;", "import", "not available"),
        ("fn update(dt) { Fn(`sin`) }", "Fn", "not available"),
        ("fn update(dt) { dt.curry(1) }", "curry", "not available"),
        ("fn update(dt) { sleep(1) }", "sleep", "unknown function"),
        ("fn update(dt) { timestamp() }", "timestamp", "unknown function"),
        ("fn update(dt) { me().despwan() }", "despwan", "did you mean `despawn`?"),
        ("fn update(dt) { me.despawn() }", "me", "did you mean `me()`?"),
        (
            "const SPEED = 1; fn update(dt) { loop { break SPED; } }",
            "SPED",
            "did you mean `SPEED`?",
        ),
        ("fn updaet(dt) {}", "{", "did you mean the hook `update`?"),
        ("fn Start() {} fn update(dt) {}", "{", "did you mean the hook `start`?"),
        ("fn sotp() {} fn update(dt) {}", "{", "did you mean the hook `stop`?"),
        ("fn step() {}", "{", "`fn update(dt)` runs in every tick"),
        (
            "fn update(dt) { log(\u{201c}hi\u{201d}) }",
            "\u{201c}",
            "replace U+201C",
        ),
        ("fn update(dt) {\u{a0}}", "\u{a0}", "with a plain space"),
        ("fn on_tick(dt) {}", "{", "nothing here would ever run"),
        ("fn update() {}", "{", "write `fn update(dt)`"),
        ("fn stop(why) {}", "{", "write `fn stop()`"),
        ("let n = 0; fn update(dt) {}", "let", "keep fields on `this`"),
        ("const N = random(); fn update(dt) {}", "const", "cannot use the world"),
        ("const N = { loop {} }; fn update(dt) {}", "const", "operations"),
        ("fn update(dt) { let a = []; a.push(|| a); }", "", "cannot be kept"),
        (
            "fn f() {} fn f(x) {} fn update(dt) { [1].map(f) }",
            "f",
            "several functions",
        ),
    ] {
        let source = format!("// A comment.\n{source}\n");
        let [mistake] = <[Diagnostic; 1]>::try_from(mistakes(&source)).unwrap();
        assert_eq!(mistake.line, 2, "{mistake}");
        assert!(at.is_empty() || &source[mistake.span.clone()] == at, "{mistake:?}");
        assert_has(&mistake.message, expected);
    }
}

#[test]
fn all_mistakes_come_at_once_from_top_to_bottom() {
    let found = mistakes("fn stop(x) {}\nfn update(dt) {\n  nope();\n  nada\n}\nprint(1);");
    assert_eq!(
        found.iter().map(|mistake| mistake.line).collect::<Vec<_>>(),
        [1, 3, 4, 6]
    );
}

#[test]
fn oversized_source_is_refused() {
    assert_has(&mistakes(&"// .\n".repeat(300_000))[0].message, "at most 1048576 bytes");
    assert_has(&mistakes(&"\n".repeat(70_000))[0].message, "under 60000 lines");
    assert_has(
        &mistakes(&format!("fn update(dt) {{ {} }}", "(".repeat(5_000)))[0].message,
        "complexity",
    );
}

#[test]
fn every_form_of_loop_keeps_its_meaning() {
    let loops = "let n = 0;\tfor (x, i) in [5, 6] { n += x * i } while n < 8 { n += 1 } do { n += 1 } until true; for i in 0..2 {}
           let text = `é${ loop { break n } }é${ for i in 0..2 { n += 1 } }`; [n, text]";
    assert_eq!(eval(loops), r#"[11, "é9é"]"#);
}

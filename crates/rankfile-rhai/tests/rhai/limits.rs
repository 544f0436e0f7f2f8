//! Scripts that overrun are stopped and named, and the others go on.

use super::*;

/// The error of a script whose second line is `body`. Its fields must be undone, and its neighbour unharmed.
#[track_caller]
fn overrun(body: &str) -> String {
    let mut stage = Stage::new(&format!(
        "fn start() {{ this.kept = [1]; }} fn update(dt) {{ this.kept.push(2);\n{body}\n}}"
    ));
    let neighbour = stage.world.attach_named(stage.entity, "counter").unwrap();
    let error = stage.failure();
    stage.tick();
    assert_eq!(stage.fields().to_string(), "{ kept = [1] }");
    assert_eq!(
        stage
            .world
            .script::<RhaiScript>(neighbour)
            .unwrap()
            .fields()
            .to_string(),
        "{ n = 2 }"
    );
    assert_eq!(stage.world.len(), 1);
    error
}

#[test]
fn an_endless_loop_is_stopped_at_its_line() {
    for body in [
        "loop {}",
        "while true { try { loop {} } catch {} }",
        "loop { [1].map(|n| { for i in 0..9000 {} }); }",
    ] {
        assert_has(
            &overrun(body),
            "script on 0v1: ai/main.rhai:2: it took more than 500000 operations",
        );
    }
}

#[test]
fn endless_recursion_is_stopped() {
    let error = Stage::new("fn update(dt) { dive(0) }\n\nfn dive(n) { if n >= 0 { 1 + dive(n + 1) } }").failure();
    assert_has(&error, "ai/main.rhai:3: its calls nest more than 16 deep");
    assert_has(
        &Stage::new("fn update(dt) { [1].map(|n| update(n)) }").failure(),
        "nest more than 16",
    );
}

#[test]
fn recursion_inside_deep_expressions_fits_the_stack() {
    let nested = (0..28).fold("dive(n)".to_owned(), |inner, _| format!("abs({inner})"));
    assert_has(
        &Stage::new(&format!("fn update(dt) {{ dive(0) }} fn dive(n) {{ {nested} }}")).failure(),
        "nest",
    );
}

#[test]
fn hoarding_in_one_call_is_stopped() {
    for (body, expected) in [
        ("let a = [1]; loop { a += a; }", "10000 items"),
        ("let s = `x`; loop { s += s; }", "100000 bytes"),
        (
            "let a = []; a.pad(5000, 0); let m = #{}; for i in 0..99999 { m[`${i}`] = a; }",
            "`m` holds more than",
        ),
        (
            "let k = ``; k.pad(50000, 'k'); let m = #{}; for i in 0..99999 { m[k + i] = 0; }",
            "bytes of text",
        ),
        (
            "this.a = []; this.a.pad(5000, 0); this.n = 0; loop { this.n += 1; this[`${this.n}`] = this.a; }",
            "10000 items",
        ),
        ("this.a = []; loop { this.a = [this.a]; }", "nests more than 32"),
        ("let s = ``; s.pad(90000, `x`); s.replace(`x`, s);", "100000 bytes"),
        ("let a = []; a.pad(1 << 40, 0);", "10000 items"),
        ("let a = []; a.pad(9000, 0); let b = a; a.map(|n| b);", "10000 items"),
        ("loop { spawn(`Ghost`); }", "10000 structural changes"),
    ] {
        let error = overrun(body);
        // Outside a loop, the line is that of the function.
        let line = if body.contains("loop") || body.contains("for ") {
            2
        } else {
            1
        };
        assert_has(&error, &format!("ai/main.rhai:{line}: "));
        assert_has(&error, expected);
    }
    assert_eq!(eval("let s = `x`; s.pad(9, ``); s"), r#""x""#);
}

#[test]
fn hoarding_over_many_ticks_is_stopped() {
    for (body, ticks) in [
        ("let more = []; more.pad(999, 0); this[`${tick()}`] = more;", 10),
        ("let more = ``; more.pad(9000, 'x'); this[`${tick()}`] = more;", 11),
        ("this.a = [this.a];", 31),
    ] {
        let mut stage = Stage::updating(body);
        (0..ticks).for_each(|_| _ = stage.tick());
        let before = stage.fields();
        assert_has(&stage.failure(), "ai/main.rhai:1: `this` ");
        assert_eq!(stage.tick().fields(), before);
        stage.world.save().unwrap();
    }
}

#[test]
fn hoarding_in_a_component_is_stopped() {
    let mut stage = Stage::updating("let more = []; more.pad(4000, 0); me().set(`Bag`, `items.${tick()}`, more);");
    let bag = Value::Map([("items".into(), vec![Value::Null; 9].into())].into());
    stage.world.insert_named(stage.entity, "Bag", bag).unwrap();
    assert_has(&stage.tick().tick().failure(), "more than 10000 items");
}

#[test]
fn only_plain_data_can_be_kept() {
    for body in [
        "this.f = |x| x;",
        "this.f = #{ deep: [start] };",
        "this.r = 0..3;",
        "this.g = spawn(`Ghost`);",
    ] {
        assert_has(&overrun(body), "only plain data");
    }
    assert_has(&overrun("this = 5;"), "must stay a map");
    assert_has(&overrun("me().insert(`Bag`, #{ items: [|| 1] });"), "only plain data");
}

#[test]
fn a_flood_of_log_lines_is_cut_off() {
    let mut stage = Stage::updating("let s = ``; s.pad(5000, 'x'); for i in 0..500 { log(s); }");
    let log = stage.tick().log.lock().unwrap();
    assert_eq!(log.len(), 101);
    assert!(log.iter().all(|line| line.len() < 1100));
}

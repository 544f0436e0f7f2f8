use super::*;

fn model(expression: &str, is_strict: bool) -> Model {
    let script = format!(
        "fn typo(map) {{ map.typo }}
         fn start() {{
             this.a = 1; this.m = #{{ b: 2 }}; this.list = [#{{ c: 3 }}]; let key = \"nope\";
             set_resource(\"Out\", \"it\", {expression});
         }}"
    );
    let mut model = Model::started(ONE, &script);
    if is_strict {
        model.world.make_strict();
    }
    model
}

#[test]
fn reading_a_missing_field_is_an_error_only_when_strict() {
    for expression in [
        "this.typo == 1",
        "this.m.typo",
        "this[\"typo\"]",
        "resource(\"Out\").typo",
        "() ?? this.typo",
        "this.typo == (this.a ?? 1)",
        "[this.typo, this.a ?? 1]",
        "typo(this.m) ?? 1",
        "this.list.map(|it| it.typo)",
        "if this.typo == () { this.a ?? 1 }",
    ] {
        model(expression, false).tick();
        assert_has(&model(expression, true).failure(), "there is no field `typo`");
    }
    assert_has(&model("this.typo", true).failure(), "main.rhai:4:");
}

#[test]
fn a_constant_is_strict_too() {
    let model = |rate: &str| {
        let script = format!(
            "const RULES = #{{ rate: 4 }};\nconst RATE = {rate};\nfn start() {{ set_resource(\"Out\", \"it\", RATE); }}"
        );
        let mut model = Model::started(ONE, &script);
        model.world.make_strict();
        model
    };
    assert_eq!(model("RULES.rat ?? RULES.rate").tick().out(), "4");
    assert_has(&model("RULES.rat").failure(), "there is no field `rat`");
}

#[test]
fn the_left_of_a_fallback_may_be_missing() {
    for (expression, expected) in [
        ("this.a ?? 5", "1"),
        ("#{ a: 1 }[key] ?? 5", "5"),
        ("\"abc\"[0] ?? 5", "\"a\""),
        ("`a${key}`[1] ?? 5", "\"n\""),
        ("this[`a${key}b`] ?? 5", "5"),
        ("this.m.keys()[0] ?? 5", "\"b\""),
        ("{ if false { 1; } [7][0] ?? 5 }", "7"),
        ("this.nope ?? 5", "5"),
        ("this.nope ?? this.neither ?? this.m.b", "2"),
        ("this[key] ?? 5", "5"),
        ("this.nope?.deeper ?? 5", "5"),
        ("this.nope?[0] ?? 5", "5"),
        ("this.list[0].nope ?? 5", "5"),
        ("this.list[this.nope ?? 0].c ?? 5", "3"),
        ("(this.nope) ?? 5", "5"),
        ("(this.nope ?? this.m).nope ?? 5", "5"),
        ("resource(\"Out\").nope ?? 5", "5"),
        ("[this.list.pop().c ?? 5, this.list.len()]", "[3, 0]"),
        ("#{ a: 1 }.nope ?? 5", "5"),
        ("this.list.map(|it| it.nope ?? key)", "[\"nope\"]"),
        (
            "`é ?? ${this.nope ?? 5} ${this . nope /* ?? */\n ?? 6}`",
            "\"é ?? 5 6\"",
        ),
        ("if this.nope ?? true { 1 } else { 2 }", "1"),
        ("this.a == this.nope ?? 1", "true"),
        (
            "{ this.new_field = 4; this.m[key] = 5; this.new_field + this.m.nope }",
            "9",
        ),
        ("\"nope\" in this", "false"),
    ] {
        for is_strict in [false, true] {
            assert_eq!(model(expression, is_strict).tick().out(), expected, "{expression}");
        }
    }
}

#[test]
fn a_fallback_hides_no_other_error() {
    assert_has(&model("this.list[7] ?? 1", true).failure(), "out of bounds");
    assert_has(
        &model("resource(\"Oot\").it ?? 1", true).failure(),
        "did you mean `Out`?",
    );
}

#[test]
fn a_strict_pass_ends_at_the_first_failure() {
    let script = r#"fn update(dt) { set_resource("Out", "it", me()); throw "no"; }"#;
    for (run, errors, last) in [("", 3, "2v1"), ("[run]", 1, "0v1")] {
        let mut model = Model::started(&format!("{ONE}count = 3\n{run}"), script);
        let Err(Error::Tick { errors: found, .. }) = model.schedule.run(&mut model.world) else {
            panic!("the tick did not fail");
        };
        assert_eq!((found.len(), &*model.out()), (errors, last));
    }
}

#[test]
fn strictness_is_state() {
    let mut model = model("1", false);
    let (lax, checksum) = (model.world.snapshot(), model.world.checksum());
    model.world.make_strict();
    assert_ne!(model.world.checksum(), checksum);
    let save = model.world.save().unwrap();
    model.world.restore(&lax).unwrap();
    assert!(!model.world.is_strict());
    assert_eq!(model.world.checksum(), checksum);
    model.world.load(&save).unwrap();
    assert!(model.world.is_strict());
}

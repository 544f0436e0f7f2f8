use super::*;

const READ: &str = r#"fn update(dt) { set_resource("Out", "it", param("spread")); }"#;

fn project(spread: &str, more: &str) -> String {
    format!("{ONE}\n[params]\nspread = {spread}\n{more}")
}

#[test]
fn parameters_are_listed_and_checked() {
    let more =
        "side = 10\nrule = { default = 'moore', values = ['moore', 'neumann'] }\nname = 'x'\nsizes = [1]\non = true";
    let mut model = Model::started(&project("{ default = 1, min = 0, max = 2.5 }", more), READ);
    let content = model.world.content().unwrap().clone();
    let spread = content.params().last().unwrap();
    assert_eq!(
        (spread.name, &spread.default, &spread.min, &spread.max),
        ("spread", &Value::Float(1.0), &Some(0.0.into()), &Some(2.5.into()))
    );
    let parse = |name, text| match content.parse_param(name, text) {
        Ok(value) => value.to_string(),
        Err(error) => error.to_string(),
    };
    for (name, text, expected) in [
        ("spread", ".5", "0.5"),
        ("spread", "2", "2.0"),
        ("side", "1_000", "1000"),
        ("side", "08", "8"),
        ("name", "12", "\"12\""),
        ("sizes", "[1, 2]", "[1, 2]"),
        ("on", "false", "false"),
        (
            "zzz",
            "1",
            "unknown parameter `zzz`: `[params]` has only `name`, `on`, `rule`, `side`, `sizes`, `spread`",
        ),
        ("sprad", "1", "unknown parameter `sprad`; did you mean `spread`?"),
        (
            "spread",
            "3",
            "parameter `spread`: 3.0 is out of bounds: the most is 2.5",
        ),
        (
            "spread",
            "nan",
            "parameter `spread`: NaN is out of bounds: the least is 0.0",
        ),
        (
            "spread",
            "0,5",
            "parameter `spread`: `0,5` is not a value of the type `float`",
        ),
        ("side", "", "parameter `side`: `` is not a value of the type `int`"),
        (
            "side",
            "1.5",
            "parameter `side`: it is declared as `int`, but this is float",
        ),
        (
            "rule",
            "more",
            "parameter `rule`: `more` is not one of `moore`, `neumann`; did you mean `moore`?",
        ),
    ] {
        assert_eq!(parse(name, text), expected);
    }
    assert!(content.parse_param("sizes", &"[".repeat(100_000)).is_err());

    let before = model.world.checksum();
    assert!(model.world.set_param("spread", (-1).into()).is_err());
    assert_eq!(model.world.checksum(), before);
    model.world.set_param("spread", 2.into()).unwrap();
    assert_eq!(model.tick().out(), "2.0");
}

#[test]
fn parameters_are_state() {
    let mut model = Model::started(&project("0.4", "old = 1"), READ);
    let (snapshot, checksum, dump) = (
        model.world.snapshot(),
        model.world.checksum(),
        model.world.dump().unwrap(),
    );
    model.world.set_param("spread", 0.2.into()).unwrap();
    assert_ne!(model.world.checksum(), checksum);
    assert_has(&dump.diff(&model.world.dump().unwrap())[0].to_string(), "spread");
    let save = model.world.save().unwrap();
    model.world.restore(&snapshot).unwrap();
    assert_eq!(
        (model.param("spread"), model.world.checksum()),
        ("0.4".into(), checksum)
    );

    let mut newer = Model::loaded(&project("0.9", "added = 7"), READ);
    newer.world.load(&save).unwrap();
    assert_eq!([newer.param("spread"), newer.param("added")], ["0.2", "7"]);

    let mut narrower = Model::loaded(&project("{ default = 0.9, min = 0.5 }", ""), READ);
    assert_has(
        &narrower.world.load(&save).unwrap_err().to_string(),
        "0.2 is out of bounds",
    );
    assert_eq!(narrower.param("spread"), "0.9");
}

#[test]
fn a_reload_changes_only_the_parameters_that_were_edited() {
    let mut model = Model::started(&project("0.4", "side = 1"), READ);
    model.world.set_param("spread", 0.2.into()).unwrap();
    model.tick().reload(&project("0.4", "side = 2"), READ).unwrap();
    assert_eq!([model.param("spread"), model.param("side")], ["0.2", "2"]);
    model
        .tick()
        .reload(&project("{ default = 0.4, min = 0.3 }", ""), READ)
        .unwrap();
    assert_eq!(model.tick().out(), "0.4");
    model.reload(&project("0.7", ""), READ).unwrap();
    assert_eq!(model.tick().out(), "0.7");
}

#[test]
fn an_edit_that_is_undone_within_a_tick_is_repeated_after_a_restore() {
    let mut model = Model::started(&project("0.4", ""), READ);
    model.world.set_param("spread", 0.2.into()).unwrap();
    let snapshot = model.tick().world.snapshot();
    model.tick().reload(&project("0.5", ""), READ).unwrap();
    model.reload(&project("0.4", ""), READ).unwrap();
    let checksum = model.tick().world.checksum();
    model.world.restore(&snapshot).unwrap();
    assert_eq!(model.tick().tick().world.checksum(), checksum);
    assert_eq!(model.out(), "0.4");
}

#[test]
fn any_mix_of_settings_reloads_and_rollbacks_replays() {
    for seed in 0..30 {
        let mut rng = Rng::new(seed);
        let mut model = Model::started(&project("0", ""), READ);
        let mut recorder = Recorder::new(&mut model.world).unwrap();
        let mut snapshots = vec![model.world.snapshot()];
        for _ in 0..30 {
            match rng.below(12) {
                0..3 => model.world.set_param("spread", rng.range(0..3).into()).unwrap(),
                3..6 => {
                    let more = if rng.chance(0.5) { "side = 1" } else { "" };
                    model.reload(&project(&rng.below(2).to_string(), more), READ).unwrap();
                }
                6 => model.world.make_strict(),
                7 => {
                    snapshots.truncate(rng.range(0..snapshots.len()) + 1);
                    model.world.restore(snapshots.last().unwrap()).unwrap();
                }
                _ => {
                    model.record(&mut recorder);
                    snapshots.push(model.world.snapshot());
                }
            }
        }
        model.record(&mut recorder);
        model.assert_replays(&recorder);
    }
}

#[test]
fn counts_follow_the_parameters() {
    let populated = |count: &str| {
        let toml = format!(
            "params = {{ side = 4, share = 0.29 }}\ndescriptor.A = {{}}\nspawn = [{{ descriptor = 'A' }}, {{ descriptor = 'A', count = '{count}' }}]"
        );
        let mut model = Model::loaded(&toml, "");
        model.world.set_param("side", 10.into()).unwrap();
        let result = model.world.populate();
        (
            model.world.len(),
            result.err().map(|it| it.to_string()).unwrap_or_default(),
        )
    };
    assert_eq!(populated("side * side / 2").0, 51);
    assert_eq!(populated("side * side * share").0, 30);
    assert_eq!(populated("[1, 2].map(|n| n * side)[1] + param(\"side\")").0, 31);
    for (count, expected) in [
        (
            "-side",
            "model.toml:3: `count`: it goes from 0 to 10000000, but gave -10",
        ),
        ("0.0 / 0.0", "but gave NaN"),
        ("side * 1000000", "more than 10000000 spawns in all"),
        ("true", "must give a number"),
        ("side / 0", "Division by zero"),
    ] {
        let (entities, error) = populated(count);
        assert_eq!(entities, 0);
        assert_has(&error, expected);
    }
}

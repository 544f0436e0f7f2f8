use std::collections::BTreeMap;

use rankfile::Verify;

use super::*;

const TRAIL: &str = r#"
    fn update(dt) {
        let trail = if resource("Trail", "tick") == tick() { resource("Trail", "entities") } else { [] };
        set_resource("Trail", #{ tick: tick(), entities: trail + [me()] });
    }"#;

fn crowd(order: &str) -> String {
    format!(
        "run.order = '{order}'
         resource.Trail = {{ tick = 'int', entities = {{ type = 'list', of = 'entity' }} }}
         descriptor.A.scripts = ['main']
         spawn = [{{ descriptor = 'A', count = 3 }}]"
    )
}

fn trail(model: &mut Model) -> String {
    model
        .tick()
        .world
        .resource_field("Trail", "entities")
        .unwrap()
        .to_string()
}

#[test]
fn every_shuffled_order_is_as_likely() {
    assert_eq!(
        trail(&mut Model::started(&crowd("ascending"), TRAIL)),
        "[0v1, 1v1, 2v1]"
    );
    let mut model = Model::started(&crowd("shuffled"), TRAIL);
    let mut seen = BTreeMap::new();
    for _ in 0..1200 {
        *seen.entry(trail(&mut model)).or_insert(0) += 1;
    }
    assert_eq!(seen.len(), 6);
    assert!(seen.values().all(|count| (160..240).contains(count)), "{seen:?}");
}

#[test]
fn an_entitys_scripts_stay_together_and_in_order() {
    let mut model = Model::started(&crowd("shuffled"), TRAIL);
    for entity in model.world.read::<Entity>().into_iter().collect::<Vec<_>>() {
        model.world.attach_named(entity, "main").unwrap();
    }
    for _ in 0..10 {
        let trail = model.tick().world.resource_field("Trail", "entities").unwrap();
        let trail: Vec<Entity> = trail.to().unwrap();
        assert!(
            trail.len() == 6 && trail.chunks(2).all(|pair| pair[0] == pair[1]),
            "{trail:?}"
        );
    }
}

#[test]
fn a_shuffled_order_follows_the_seed_through_rollbacks_saves_and_replays() {
    let seeded = |seed| {
        let mut model = Model::started(&crowd("shuffled"), TRAIL);
        model.world.insert_resource(Rng::new(seed));
        model
    };
    let history = |mut model: Model| Vec::from_iter((0..8).map(|_| trail(&mut model)));
    assert_eq!(history(seeded(1)), history(seeded(1)));
    assert_ne!(history(seeded(1)), history(seeded(2)));

    let setup = || {
        let Model { world, schedule } = seeded(1);
        Ok((world, schedule))
    };
    Verify::new(setup).ticks(20).run().unwrap();

    let mut model = seeded(1);
    let mut recorder = Recorder::new(&mut model.world).unwrap();
    (0..10).for_each(|_| model.record(&mut recorder));
    model.assert_replays(&recorder);
}

const WITH_SETUP: &str = "
    run.setup = 'main'
    params.side = 3
    component.Node.next = 'entity'
    descriptor.Node.components.Node = {}
    spawn = [{ descriptor = 'Node' }]";

#[test]
fn the_setup_runs_once_after_the_spawns() {
    let script = r#"
        fn start() {
            first("Node").set("Node", "next", spawn_now("Node"));
            for n in 0..param("side") * 4000 { spawn("Node"); }
        }
        fn update(dt) { throw "only `start` runs"; }"#;
    let mut model = Model::started(WITH_SETUP, script);
    assert_eq!((model.world.len(), model.world.tick()), (12_002, 0));
    let first = "0v1".parse().unwrap();
    assert_eq!(model.world.field(first, "Node", "next").unwrap().to_string(), "1v1");
    assert_eq!(model.tick().world.len(), 12_002);
    model.world.assert_invariants();
}

#[test]
fn a_setup_that_fails_says_why() {
    for (script, expected) in [
        (
            "fn start() {\n me(); }",
            "the setup `main` failed: main.rhai:2: the setup and expressions run on no entity",
        ),
        ("fn update(dt) {}", "has no `fn start()`"),
        ("fn start() { this.typo }", "there is no field `typo`"),
        (
            r#"fn start() { first("Node").insert("Node", #{ next: 3 }); }"#,
            "declared as `entity`",
        ),
    ] {
        let error = Model::loaded(WITH_SETUP, script).world.populate().unwrap_err();
        assert_has(&error.to_string(), expected);
    }
}

#[test]
fn reports_come_in_the_order_written_and_stop_when_ends_a_run() {
    let tables = "[params]\nlast = 2\n[run]\nstop_when = 'tick() == last'\n[report]\nz = 'tick() * 1.5'\na = 'resource(\"Out\").it'";
    let mut model = Model::started(
        &format!("{ONE}{tables}"),
        r#"fn start() { set_resource("Out", "it", "hi"); }"#,
    );
    assert!(model.world.content().unwrap().report_names().eq(["z", "a"]));
    assert_eq!(model.tick().report(), r#"[1.5, "hi"]"#);
    assert!(!model.world.should_stop().unwrap());
    assert!(model.tick().world.should_stop().unwrap());

    let error = Model::started("run.stop_when = '1'", "")
        .world
        .should_stop()
        .unwrap_err();
    assert_has(
        &error.to_string(),
        "model.toml:1: `stop_when`: it must give true or false, but gave int",
    );
}

#[test]
fn an_expression_cannot_change_the_state() {
    for change in [
        "random()",
        r#"set_resource("Out", "it", 1)"#,
        r#"first("Health").set("Health", "current", 1)"#,
        r#"spawn("Agent")"#,
        r#"spawn_now("Agent")"#,
        r#"first("Health").despawn()"#,
        r#"send("Ping")"#,
    ] {
        let toml = format!(
            "{ONE}components.Health = {{}}\n[component.Health]\ncurrent = 'int'\n[event.Ping]\n[report]\nn = '{change}'"
        );
        let mut model = Model::started(&toml, "");
        let before = model.world.checksum();
        assert_has(
            &model.world.report().unwrap_err().to_string(),
            "report `n`: an expression can only read",
        );
        assert_eq!(model.world.checksum(), before);
        assert_eq!(model.tick().world.len(), 1);
    }
}

#[test]
fn a_run_sets_the_scripts_limits() {
    for (key, enough, body) in [
        ("max_operations", 1_000_000, "for n in 0..300000 {}"),
        ("max_changes", 10_001, r#"for n in 0..10001 { spawn("Rock"); }"#),
        (
            "max_items",
            20_001,
            "let list = []; list.pad(20000, 0); this.list = list;",
        ),
        (
            "max_text",
            200_001,
            r#"let text = ""; text.pad(200000, "x"); this.t = text;"#,
        ),
    ] {
        let (toml, script) = (
            format!("{ONE}[descriptor.Rock]\n[run]\n"),
            format!("fn start() {{ {body} }}"),
        );
        assert_has(&Model::started(&toml, &script).failure(), key);
        let mut model = Model::started(&format!("{toml}{key} = {enough}"), &script);
        let save = model.tick().world.save().unwrap();
        // The limits of one world are not those of the next on this thread.
        assert!(
            !Model::started(&format!("{ONE}[descriptor.Rock]"), &script)
                .failure()
                .contains(key)
        );
        model.world.load(&save).unwrap();
    }
}

#[test]
fn a_loop_over_a_long_array_costs_operations_in_proportion() {
    let script = r#"fn start() { let all = query("A"); let n = 0; for i in 0..all.len() { n += 1; } set_resource("Out", "it", n); }"#;
    let tables = "[component.A]\n[descriptor.A.components.A]\n[[spawn]]\ndescriptor = 'A'\ncount = 30000\n[run]\nmax_items = 30000";
    assert_eq!(Model::started(&format!("{ONE}{tables}"), script).tick().out(), "30000");
}

#[test]
fn misspelt_names_get_warnings_in_expressions_too() {
    let toml = "component.Sick = {}\nparams.side = 1\nreport.n = 'count(\"Sik\")'";
    let warnings = Model::loaded(toml, r#"fn start() { param("sied"); }"#).world.warnings();
    assert_eq!(warnings.len(), 2);
    assert_has(
        &warnings[0].to_string(),
        "main.rhai:1: unknown parameter `sied`; did you mean `side`?",
    );
    assert_has(
        &warnings[1].to_string(),
        "model.toml:3: report `n`: unknown component `Sik`; did you mean `Sick`?",
    );
}

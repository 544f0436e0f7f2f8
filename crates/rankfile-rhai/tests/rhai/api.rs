//! What a script can do.

use rankfile::math;

use super::*;

#[test]
fn hooks_run_in_order_with_helpers_and_constants() {
    let mut stage = Stage::new(
        "const STEP = 2; const STEPS = [STEP, STEP * 2];
         fn bump() { this.n += STEPS[1]; }
         fn start() { this.n = [1, 2, 3].filter(|n| n >= STEP).len(); log(`start`); }
         fn update(dt) { this.bump(); print(dt); }
         fn stop() { debug([this.n, me(), me().has(`Pos`)]); }",
    );
    stage.tick().tick();
    stage.world.despawn(stage.entity).unwrap();
    let lines = [(0, "start"), (0, "0.5"), (1, "0.5"), (2, "[10, 0v1, true]")];
    assert_eq!(
        *stage.log.lock().unwrap(),
        lines.map(|(tick, text)| format!("[tick {tick}] ai/main.rhai on 0v1: {text}"))
    );
}

#[test]
fn components_and_resources_are_read_and_written_at_once() {
    let mut stage = Stage::updating(
        r#"me().set("Pos", "x", 3);
           me().set("Pos", #{ y: me().get("Pos").x + 1.0 });
           let ghost = first("Health");
           ghost.set("Health", #{ current: ghost.get("Health", "max") - 1 });
           set_resource("Score", "red", resource("Score", "blue") + resource("Score").red);
           set_resource("Score", #{ blue: 9 });"#,
    );
    let ghost = stage.ghost();
    stage.tick();
    assert_eq!(stage.world.get(stage.entity), Some(&Pos { x: 3.0, y: 4.0 }));
    assert_eq!(
        stage.world.field(ghost, "Health", "").unwrap().to_string(),
        "{ current = 29, max = 30 }"
    );
    assert_eq!(stage.world.resource::<Score>().unwrap(), &Score { red: 3, blue: 9 });
}

#[test]
fn each_filter_finds_its_entities_ascending() {
    let found = |call: &str| {
        let mut stage = Stage::updating(&format!("this.it = {call};"));
        let [a, b, c] = [(); 3].map(|()| stage.ghost());
        stage
            .world
            .insert(b, Owner(7))
            .and(stage.world.insert(a, Owner(8)))
            .unwrap();
        stage.world.insert(a, Parent(stage.entity)).unwrap();
        stage
            .world
            .move_to(b, Group::named("pool"))
            .and(stage.world.set_enabled(c, false))
            .unwrap();
        let text = stage.tick().field("it");
        [(a, "a"), (b, "b"), (c, "c"), (stage.entity, "me")]
            .iter()
            .fold(text, |text, (entity, name)| {
                text.replace(&Value::from(*entity).to_string(), name)
            })
    };
    assert_eq!(found(r#"query("Pos")"#), "[me, a, b]");
    assert_eq!(found(r#"query(["Pos", "Parent"])"#), "[a]");
    assert_eq!(found(r#"query(#{ with: "Pos", without: ["Parent"] })"#), "[me, b]");
    assert_eq!(found(r#"query(#{ group: ["pool", "default"] })"#), "[me, b]");
    assert_eq!(found(r#"query(#{ is_a: "Creature", disabled: true })"#), "[a, b, c]");
    assert_eq!(found(r#"query(#{ name: "Enemy.Ghost", group: "enemies" })"#), "[a]");
    assert_eq!(
        found(r#"[count(#{ name: "Enemy." }), count(#{ base_name: "Enemy." })]"#),
        "[0, 2]"
    );
    assert_eq!(found(r#"query(#{ index: #{ Owner: 7 } })"#), "[b]");
    assert_eq!(
        found(r#"[first(#{ parent: me() }), me().children()[0].parent()]"#),
        "[a, me]"
    );
    let facts = r#"{ let e = first("Owner"); [e.group(), e.type_name(), e.is_a("Creature"), e == (), e > me()] }"#;
    assert_eq!(found(facts), r#"["enemies", "Enemy.Ghost", true, false, true]"#);
}

#[test]
fn a_queued_spawn_takes_overrides_and_later_commands() {
    let mut stage = Stage::updating(
        r#"let ghost = spawn("Ghost", #{ Health: #{ current: 3 }, Pos: #{ y: 2 } });
           ghost.insert("Owner", 4);
           ghost.move_to("pool");
           ghost.set_parent(me());
           ghost.attach("counter");
           ghost.set_enabled(false);
           me().remove("Pos");
           me().bind_name("Maker");
           log(count("Health"));
           detach();"#,
    );
    stage.tick().tick();
    let world = &stage.world;
    let ghosts: Vec<_> = world.find(&Owner(4)).include_disabled().into_iter().collect();
    let [ghost] = ghosts[..] else { panic!("{ghosts:?}") };
    assert_eq!(
        world.field(ghost, "Health", "").unwrap().to_string(),
        "{ current = 3, max = 30 }"
    );
    assert_eq!(world.get(ghost), Some(&Pos { x: 1.0, y: 2.0 }));
    assert_eq!(
        (world.group_of(ghost), world.get(ghost)),
        (Some(Group::named("pool")), Some(&Parent(stage.entity)))
    );
    assert_eq!((world.is_enabled(ghost), world.scripts_of(ghost).len()), (false, 1));
    assert_eq!(world.components_of(stage.entity), ["TypeName"]);
    assert_eq!(*stage.log.lock().unwrap(), ["[tick 0] ai/main.rhai on 0v1: 0"]);
}

#[test]
fn scripts_detach_and_despawn_others() {
    let mut stage = Stage::updating(
        r#"if tick() == 0 { first("Health").detach("counter"); move_group("enemies", "doomed"); }
           if tick() == 1 { first("Health").despawn_as("Creature"); }
           if tick() == 2 { despawn_group("doomed"); }"#,
    );
    let ghosts = [stage.ghost(), stage.ghost()];
    stage.world.attach_named(ghosts[0], "counter").unwrap();
    assert!(stage.tick().world.scripts_of(ghosts[0]).is_empty());
    assert_has(&stage.log.lock().unwrap()[0], "stopped at 1");
    assert_eq!(stage.tick().world.len(), 2);
    assert_eq!(stage.tick().world.len(), 1);
}

#[test]
fn events_reach_rust() {
    let mut stage = Stage::updating(r#"send("Hit", #{ target: me(), damage: 3 });"#);
    let hits = stage.world.listen::<Hit>();
    stage.tick();
    assert_eq!(
        hits.take(),
        [(
            0,
            Hit {
                target: stage.entity,
                damage: 3
            }
        )]
    );
}

#[test]
fn random_numbers_are_the_worlds() {
    let mut rng = Rng::new(0);
    let expected: Vec<Value> = vec![
        rng.next_f64().into(),
        rng.range(0..1000).into(),
        rng.range(-5..6).into(),
        rng.chance(0.5).into(),
        (*rng.pick(&[4, 5, 6]).unwrap()).into(),
    ];
    let drawn = eval("[random(), random(0..1000), random(-5..=5), chance(0.5), pick([4, 5, 6])]");
    assert_eq!(drawn, Value::List(expected).to_string());
}

#[test]
fn maths_is_the_librarys() {
    let expected = [
        math::sin(0.7),
        math::pow(1.1, 7.0),
        math::atan2(1.0, 2.5),
        math::exp(3.0),
        2.0,
    ];
    let worked_out = eval("[sin(0.7), pow(1.1, 7), atan2(1, 2.5), exp(3), clamp(2.5, 0, 2)]");
    assert_eq!(worked_out, Value::of(&expected).unwrap().to_string());
}

#[test]
fn closures_work_in_array_methods() {
    assert_eq!(eval("let k = 2; [1, 2, 3].map(|n| n * k).filter(|n| n > k)"), "[4, 6]");
    assert_eq!(eval("[5, 6].map(|n, i| n * i) + [7].map(|| this + 1)"), "[0, 6, 8]");
    assert_eq!(eval("let k = 1; [1, 2].zip([10, 20], |a, b| a + b + k)"), "[12, 23]");
    assert_eq!(
        eval("let a = [[2, 0], [1, 1], [2, 2]]; a.sort(|x, y| y[0] - x[0]); a"),
        "[[2, 0], [2, 2], [1, 1]]"
    );
    assert_eq!(eval("let a = [3, 1.5, 2]; a.sort(); a"), "[1.5, 2, 3]");
    assert_eq!(
        eval("let a = []; for i in 0..50 { a.push(i) } a.sort(|x, y| random(-1..=1)); a.len()"),
        "50"
    );
    assert_eq!(
        eval("switch me() { 1 => 1, _ => switch [me()] { 1 => 1, _ => 2 } }"),
        "2"
    );
}

#[test]
fn mistakes_name_file_line_entity_and_fix() {
    for (body, expected) in [
        (r#"me().get("Helth")"#, "did you mean `Health`?"),
        (r#"query("Helth")"#, "did you mean `Health`?"),
        (r#"query(#{ gruop: "a" })"#, "did you mean `group`?"),
        (r#"query(#{ index: #{ Pos: #{} } })"#, "not indexed"),
        (r#"spawn("Gost")"#, "did you mean `Ghost`?"),
        (r#"me().set("Pos", "x", "far")"#, "component `Pos`"),
        (r#"send("Hit", #{ damage: 1 })"#, "event `Hit`"),
        ("this.missing + 1", "before it is set"),
        ("random(3..3)", "empty range"),
        ("1 / 0", "zero"),
        (r#"throw "no luck""#, "no luck"),
    ] {
        let error = Stage::new(&format!("fn update(dt) {{ this.help() }}\nfn help() {{\n{body};\n}}")).failure();
        assert_has(&error, "script on 0v1: ai/main.rhai:3: ");
        assert_has(&error, expected);
    }
}

#[test]
fn text_from_a_script_cannot_drive_a_terminal() {
    let mut stage = Stage::updating(r#"print("\x1b[2J\n"); throw "\x1b]0;x\x07";"#);
    assert!(stage.failure().ends_with(r"\u{1b}]0;x\u{7}"));
    assert!(stage.log.lock().unwrap()[0].ends_with(r"\u{1b}[2J\n"));
}

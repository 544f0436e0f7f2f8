//! Links and trees in scripts.

use rankfile::Links;

use crate::*;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(ordered))]
struct WaitsAt(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link)]
struct Allies(Links);

#[test]
fn a_script_links_queued_spawns_and_reads_links_both_ways() {
    let mut stage = Stage::new(
        r#"
        fn start() {
            let a = spawn("Ghost");
            let b = spawn("Ghost");
            b.link("WaitsAt", me());
            a.link("WaitsAt", me());
            a.link("Parent", me());
            b.link("Parent", a);
            me().link("Allies", b);
            me().link("Allies", a);
        }
        fn update(dt) {
            this.in_order = me().linked_in_order("WaitsAt");
            this.linked = me().linked("WaitsAt");
            this.filtered = query(#{ linked: #{ WaitsAt: me(), Parent: me() } });
            this.targets = me().targets("Allies");
            this.target = me().target("Allies");
            this.below = me().descendants("Parent");
            if tick() == 1 {
                this.above = this.below[1].ancestors("Parent");
                me().reorder("WaitsAt", [this.target]);
                me().unlink("Allies", this.target);
            }
        }"#,
    );
    assert_eq!(stage.tick().field("target"), "null");
    stage.tick();
    let [a, b] = ["64v1", "65v1"];
    for name in ["linked", "targets", "below"] {
        assert_eq!(stage.field(name), format!("[{a}, {b}]"));
    }
    assert_eq!(stage.field("in_order"), format!("[{b}, {a}]"));
    assert_eq!(stage.field("filtered"), format!("[{a}]"));
    assert_eq!(stage.field("above"), format!("[{a}, 0v1]"));
    assert_eq!(stage.tick().field("in_order"), format!("[{a}, {b}]"));
    assert_eq!(stage.field("target"), b);
}

#[test]
fn a_script_disables_and_despawns_a_tree() {
    let mut stage = Stage::updating(
        r#"let root = first(#{ is_a: "Ghost", disabled: true });
           if tick() == 0 { root.set_tree_enabled("Parent", false) } else { root.despawn_tree("Parent") }"#,
    );
    let [root, child] = [stage.ghost(), stage.ghost()];
    stage.world.insert(child, Parent(root)).unwrap();
    assert!(!stage.tick().world.is_enabled(child));
    assert_eq!(stage.tick().world.len(), 1);
}

#[test]
fn a_declared_link_is_written_at_once_and_checked() {
    let source = r#"fn update(dt) {
        if tick() == 0 { this.ghost = first(#{ is_a: "Ghost" }); }
        me().set("Aim", "at", this.ghost);
        me().set("Aim", #{ range: 2 });
        this.aiming = this.ghost.linked("Aim");
    }"#;
    let mut stage = Stage::updating("");
    let aim = "[component.Aim]\nat = { type = 'entity', link = 'remove' }\nrange = 'int'";
    let project = Project::from_files([("kinds.toml", KINDS), ("aim.toml", aim), ("main.rhai", source)]);
    let content = stage.world.compile(&project).unwrap();
    stage.world.set_content(content).unwrap();
    let ghost = stage.ghost();
    stage.world.insert_named(stage.entity, "Aim", Value::Null).unwrap();
    assert_eq!(stage.tick().field("aiming"), "[0v1]");

    stage.world.despawn(ghost).unwrap();
    assert!(!stage.world.has_named(stage.entity, "Aim").unwrap());
    stage.world.insert_named(stage.entity, "Aim", Value::Null).unwrap();
    assert_has(
        &stage.failure(),
        "cannot link 0v1 to 64v1 by `Aim`: the target has been despawned",
    );
    stage.world.assert_invariants();
}

#[test]
fn mistakes_name_the_fix() {
    let failure = |body| Stage::updating(body).failure();
    assert_has(&failure(r#"me().link("Health", me())"#), "it is not a link");
    assert_has(&failure(r#"me().linked("Alies")"#), "did you mean `Allies`?");
    assert_has(&failure(r#"me().reorder("WaitsAt", [1])"#), "an array of entities");
    assert_has(&failure(r#"count(#{ linked: me() })"#), "`linked` takes links");

    let mut stage = Stage::updating(r#"me().set("WaitsAt", me())"#);
    stage.world.insert(stage.entity, WaitsAt(stage.entity)).unwrap();
    assert_has(&stage.failure(), "queue its replacement with `link` or `insert`");

    let warnings = Stage::updating(r#"if false { me().target("Health"); }"#)
        .world
        .warnings();
    assert_has(&warnings[0].to_string(), "it is not a link");
}

#[test]
fn a_scripts_own_function_of_the_same_name_is_the_one_called() {
    let mut stage = Stage::new(
        r#"
        fn link(holder, name, other) { 1 }
        fn target(name) { 2 }
        fn ancestors(entity, name) { 3 }
        fn update(dt) {
            let targets = me();
            this.it = [link(targets, "Parent", targets), targets.target("Parent"), ancestors(targets, "Parent")];
        }"#,
    );
    assert_eq!(stage.tick().field("it"), "[1, 2, 3]");
}

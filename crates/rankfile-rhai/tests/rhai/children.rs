//! Spawning trees, and finding their children.

use rankfile_rhai::EntityLimit;

use super::*;

const TANKS: &str = r#"
    component.Aim = { at = "entity", range = "int" }
    descriptor.Boss.scripts = ["main"]
    spawn = [{ descriptor = "Boss" }]

    [descriptor.Tank]
    components.Aim.at = "@turret/barrel"
    children.turret = { scripts = ["turret"], children.barrel = {} }
"#;

const TURRET: &str = r#"fn update(dt) {
    let tank = me().parent();
    let aim = tank.get("Aim");
    log(`${aim.at == tank.child("turret/barrel")} ${aim.range} ${me().child_name()} ${tank.child("gun") == ()}`);
}"#;

fn world(rhai: Rhai, start: &str) -> World {
    let mut world = World::new();
    world.register_language(rhai).unwrap();
    let main = format!("fn start() {{ {start} }} fn update(dt) {{}}");
    let project = Project::from_files([("a.toml", TANKS), ("main.rhai", &main), ("turret.rhai", TURRET)]);
    world.set_content(world.compile(&project).unwrap()).unwrap();
    world.populate().unwrap();
    world
}

#[test]
fn a_script_spawns_a_tree_and_finds_its_children() {
    for spawn in ["spawn", "spawn_now"] {
        let log = Arc::<Mutex<Vec<String>>>::default();
        let sink = log.clone();
        let rhai = Rhai::new().on_log(move |line| sink.lock().unwrap().push(line.to_string()));
        let mut world = world(rhai, &format!("{spawn}(`Tank`, #{{ Aim: #{{ range: 7 }} }});"));
        world.run_scripts(0.5);
        world.run_scripts(0.5);
        assert!(world.take_errors().is_empty());
        assert_has(&log.lock().unwrap()[0], "true 7 turret true");
    }
}

#[test]
fn children_count_towards_the_limit_on_entities() {
    for (limit, entities) in [(9, 1), (10, 10)] {
        let rhai = Rhai::new().limit_entities(&EntityLimit::new(limit));
        let mut world = world(rhai, "spawn(`Tank`); spawn_now(`Tank`); spawn(`Tank`);");
        world.run_scripts(0.5);
        assert_eq!(world.len(), entities);
    }
}

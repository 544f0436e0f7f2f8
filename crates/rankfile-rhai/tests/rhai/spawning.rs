//! `spawn_now` and `clone_tree`.

use super::*;

fn kept(stage: &Stage, field: &str) -> Entity {
    stage.fields().get(field).unwrap().as_entity().unwrap()
}

#[test]
fn spawn_now_gives_a_handle_that_can_be_kept() {
    let mut stage = Stage::updating(
        r#"spawn("Ghost");
        this.first = spawn_now("Ghost", #{ Health: #{ max: 5 } });
        this.second = spawn_now("Ghost", #{ Parent: this.first });
        this.second.insert("Pos", #{ y: 2.0 });"#,
    );
    stage.tick();
    let (first, second) = (kept(&stage, "first"), kept(&stage, "second"));
    assert_eq!(stage.world.field(first, "Health", "max").unwrap(), Value::Int(5));
    assert_eq!(stage.world.get(second), Some(&Parent(first)));
    assert_eq!(stage.world.get(second), Some(&Pos { x: 0.0, y: 2.0 }));
    assert_eq!((first.slot() % 64, stage.world.len()), (0, 4));
}

#[test]
fn a_call_that_fails_spends_its_handles() {
    let mut stage = Stage::updating(r#"me().set("Bag", "items", [spawn_now("Ghost")]); throw "no";"#);
    stage.world.insert_named(stage.entity, "Bag", Value::Null).unwrap();
    assert_has(&stage.failure(), "no");
    let stored = stage.world.field(stage.entity, "Bag", "items.0").unwrap();
    assert_eq!(stage.world.len(), 1);
    assert_ne!(Some(stage.ghost()), Some(stored.as_entity().unwrap()));
}

#[test]
fn clone_tree_maps_the_fields_of_scripts_and_of_declared_components() {
    let mut stage = Stage::new(
        r#"fn start() {
            this.pet = spawn_now("Ghost", #{ Parent: me(), Bag: #{ items: [me()] } });
            me().clone_tree("Parent").move_to("copies");
        }"#,
    );
    stage.tick().tick();
    let world = &stage.world;
    let copies = Vec::from_iter(world.read::<Entity>().in_group(Group::new("copies")));
    let script = world.script::<RhaiScript>(world.scripts_of(copies[0])[0]).unwrap();
    let pet = script.fields().get("pet").unwrap().as_entity().unwrap();
    assert_eq!(world.get(pet), Some(&Parent(copies[0])));
    assert_eq!(world.field(pet, "Bag", "items.0").unwrap(), copies[0].into());
    assert_eq!(world.len(), 4);
}

#[test]
fn a_scripts_own_functions_of_these_names_still_win() {
    let mut stage = Stage::new(
        r#"fn spawn_now(name) { 1 } fn clone_tree(link) { 2 }
        fn update(dt) { let e = me(); this.sum = spawn_now("Ghost") + e.clone_tree("Parent"); }"#,
    );
    assert_eq!(stage.tick().field("sum"), "3");
    assert_eq!(stage.world.len(), 1);
}

use super::*;

fn project(fields: &str, space: &str) -> String {
    format!("params.side = 10\ncomponent.P = {fields}\ndescriptor.A.components.P = {{}}\n{space}")
}

const TORUS: &str = "space = { component = 'P', size = ['side', 20], wrap = true }";

fn near(model: &Model, x: f64) -> Vec<Entity> {
    model.world.assert_invariants();
    model
        .world
        .space_named("P")
        .unwrap()
        .within([x, 0.0, 0.0], 1.0)
        .collect()
}

fn spawn(model: &mut Model) -> Entity {
    model.world.spawn(model.world.descriptor("A").unwrap())
}

#[test]
fn a_declared_component_is_found_by_place_on_a_torus_that_follows_its_parameter() {
    for (fields, path) in [
        ("{ x = 'int', y = 'int' }", "x"),
        ("{ a = 'bool', x = 'float', y = 'float' }", "x"),
        ("{ at = 'vec2', b = 'int' }", "at.0"),
    ] {
        let mut model = Model::started(&project(fields, TORUS), "");
        let entity = spawn(&mut model);
        assert_eq!(near(&model, 5.0), []);
        model.world.set_field(entity, "P", path, 9.into()).unwrap();
        assert_eq!((near(&model, 0.0), near(&model, 8.0)), (vec![entity], vec![entity]));

        let (snapshot, save) = (model.world.snapshot(), model.world.save().unwrap());
        let mut recorder = Recorder::new(&mut model.world).unwrap();
        assert_has(
            &model.world.set_param("side", 0.into()).unwrap_err().to_string(),
            "cannot be a size",
        );
        model.world.set_param("side", 30.into()).unwrap();
        assert_eq!(model.world.declared_space().unwrap().size(), Some(&[30.0, 20.0][..]));
        assert_eq!(near(&model, 0.0), []);
        model.record(&mut recorder);
        model.assert_replays(&recorder);

        model.world.restore(&snapshot).unwrap();
        assert_eq!(near(&model, 0.0), [entity]);
        let mut other = Model::loaded(&project(fields, TORUS), "");
        other.world.load(&save).unwrap();
        assert_eq!(
            (near(&other, 0.0), other.world.checksum()),
            (vec![entity], model.world.checksum())
        );
    }
}

#[test]
fn three_coordinates_give_three_axes() {
    for fields in ["{ x = 'int', y = 'int', z = 'float' }", "{ at = 'vec3' }"] {
        let model = Model::started(&project(fields, "space.component = 'P'"), "");
        assert_eq!(model.world.space_named("P").unwrap().size(), [f64::INFINITY; 3]);
        assert_eq!(model.world.declared_space().unwrap().size(), None);
    }
}

#[test]
fn a_reload_can_add_change_and_remove_the_space() {
    let fields = "{ x = 'int', y = 'int' }";
    let mut model = Model::started(&project(fields, ""), "");
    let first = spawn(&mut model);
    let flat = model.world.snapshot();
    model.tick().reload(&project(fields, TORUS), "").unwrap();
    assert_eq!(near(&model, 10.0), [first]);
    let second = spawn(&mut model);
    assert_eq!(near(&model, 10.0), [first, second]);

    // The new field moves the coordinates within each record.
    let grown = "{ a = { type = 'int', default = 5 }, x = 'int', y = 'int' }";
    model
        .tick()
        .reload(&project(grown, "space.component = 'P'"), "")
        .unwrap();
    assert_eq!((near(&model, 10.0), near(&model, 0.0)), (vec![], vec![first, second]));

    model.world.restore(&flat).unwrap();
    assert!(model.world.space_named("P").is_err());
    assert_eq!(near(model.tick().tick(), 10.0), [first]);
}

#[test]
fn a_save_from_a_torus_opens_flat_under_files_that_do_not_wrap() {
    let fields = "{ x = 'int', y = 'int' }";
    let mut round = Model::started(&project(fields, TORUS), "");
    let entity = spawn(&mut round);
    let mut flat = Model::loaded(&project(fields, &TORUS.replace("true", "false")), "");
    flat.world.load(&round.world.save().unwrap()).unwrap();
    assert_eq!((near(&round, 9.0), near(&flat, 9.0)), (vec![entity], vec![]));
}

use rankfile::{Kind, Migrations};

use super::*;

const FIELDS: &str = "{ at = 'vec2', way = { type = 'vec3', min = -1, max = 1 }, \
    mood = { type = 'enum', values = ['calm', 'angry'] }, age = { type = 'int', min = 1, max = 9 }, \
    stops = { type = 'list', of = 'vec2', default = [[1, 2]] }, marks = { type = 'list', of = 'float', max = 1, default = [0] } }";

#[test]
fn fields_keep_to_their_types_in_components_and_resources() {
    let toml = format!("component.C = {FIELDS}\nresource.C = {FIELDS}\ndescriptor.A.components.C = {{}}");
    let mut world = Model::started(&toml, "").world;
    let entity = world.spawn(world.descriptor("A").unwrap());
    let defaults =
        r#"{ age = 1, at = [0.0, 0.0], marks = [0.0], mood = "calm", stops = [[1.0, 2.0]], way = [0.0, 0.0, 0.0] }"#;
    assert_eq!(world.field(entity, "C", "").unwrap().to_string(), defaults);
    assert_eq!(world.resource_field("C", "").unwrap().to_string(), defaults);

    let list = |items: &[i64]| Value::List(items.iter().map(|&it| it.into()).collect());
    for (path, value, expected) in [
        ("at", list(&[1, 2]), Ok("[1.0, 2.0]")),
        ("at.1", 7.into(), Ok("7.0")),
        ("mood", "angry".into(), Ok("\"angry\"")),
        ("age", 9.into(), Ok("9")),
        ("stops.0", list(&[3, 4]), Ok("[3.0, 4.0]")),
        ("stops.0.1", 5.into(), Ok("5.0")),
        ("at", list(&[1, 2, 3]), Err("a list of 3")),
        ("at.0", "x".into(), Err("item 0")),
        ("at.2", 1.into(), Err("no field `at.2`")),
        ("way.0", 2.into(), Err("the most is 1.0")),
        ("mood", "angyr".into(), Err("did you mean `angry`?")),
        ("age", 0.into(), Err("the least is 1")),
        ("age", 1.5.into(), Err("declared as `int`")),
        ("agee", 1.into(), Err("did you mean `age`?")),
        ("marks", list(&[0, 2]), Err("item 1: 2.0 is out of bounds")),
        ("marks.0", f64::NAN.into(), Err("out of bounds")),
        ("stops.0", 1.into(), Err("write `[x, y]`")),
    ] {
        let before = world.checksum();
        let in_component = world.set_field(entity, "C", path, value.clone());
        let in_resource = world.set_resource_field("C", path, value);
        match expected {
            Ok(expected) => {
                in_component.and(in_resource).unwrap();
                assert_eq!(world.field(entity, "C", path).unwrap().to_string(), expected);
                assert_eq!(world.resource_field("C", path).unwrap().to_string(), expected);
            }
            Err(expected) => {
                assert_has(&in_component.unwrap_err().to_string(), expected);
                assert_has(&in_resource.unwrap_err().to_string(), expected);
                assert_eq!(world.checksum(), before);
            }
        }
    }
    let (save, checksum) = (world.save().unwrap(), world.checksum());
    world.load(&save).unwrap();
    assert_eq!(world.checksum(), checksum);
}

#[test]
fn a_list_of_entities_takes_references() {
    let toml = "component.C.all = { type = 'list', of = 'entity' }\ndescriptor.A = {}
        spawn = [{ descriptor = 'A', components.C.all = ['@b', '@'] }, { descriptor = 'A', name = 'b' }]";
    let all = Model::started(toml, "").world.field("0v1".parse().unwrap(), "C", "all");
    assert_eq!(all.unwrap().to_string(), "[64v1, 0v1]");
}

#[test]
fn a_reload_may_change_bounds_and_choices_that_the_present_values_fit() {
    for kind in ["component", "resource"] {
        let project = |field: &str| {
            let holder = if kind == "component" { "components.C = {}" } else { "" };
            format!("{kind}.C.f = {field}\ndescriptor.A = {{ {holder} }}\nspawn = [{{ descriptor = 'A' }}]")
        };
        let mut model = Model::started(
            &project("{ type = 'list', of = 'enum', values = ['a'], default = ['a'] }"),
            "",
        );
        let mut reload = |field| model.tick().reload(&project(field), "").map_err(|it| it.to_string());
        reload("{ type = 'list', of = 'enum', values = ['b', 'a'] }").unwrap();
        assert_has(
            &reload("{ type = 'list', of = 'enum', values = ['b'] }").unwrap_err(),
            "no longer fits",
        );
        assert_has(&reload("'list'").unwrap_err(), "from `list of enum` to `list`");
    }
}

#[test]
fn a_resource_follows_reloads_restores_and_newer_files() {
    let (old, new) = (
        "resource.R.a = 'int'",
        "resource.R = { a = 'int', b = { type = 'int', default = 2 } }\nresource.S = {}",
    );
    let read = |model: &Model| model.world.resource_field("R", "").unwrap().to_string();
    let mut model = Model::started(old, "");
    model.world.set_resource_field("R", "a", 1.into()).unwrap();
    let (snapshot, save) = (model.world.snapshot(), model.world.save().unwrap());
    model.tick().reload(new, "").unwrap();
    assert_eq!(read(&model), "{ a = 1, b = 2 }");
    assert_has(
        &model.reload(&new.replace('2', "3"), "").unwrap_err().to_string(),
        "run a tick",
    );
    assert_has(
        &model.reload("params.a = 1", "").unwrap_err().to_string(),
        "no longer declared",
    );
    let checksum = model.tick().world.checksum();
    model.world.restore(&snapshot).unwrap();
    assert_eq!(
        (read(&model), model.world.resource_names()),
        ("{ a = 1 }".into(), vec!["R", "Rng"])
    );
    assert_eq!(model.tick().tick().world.checksum(), checksum);

    model.world.load(&save).unwrap();
    assert_eq!(
        (read(&model), model.world.resource_names()),
        ("{ a = 1, b = 2 }".into(), vec!["R", "Rng", "S"])
    );

    let mut renamed = Model::started("resource.T.a = 'int'", "");
    assert!(renamed.world.load(&save).is_err());
    renamed
        .world
        .set_migrations(Migrations::new().rename(Kind::Resource, "R", "T"));
    renamed.world.load(&save).unwrap();
    assert_eq!(renamed.world.resource_field("T", "a").unwrap(), 1.into());
}

#[test]
fn every_script_sees_the_events_of_the_last_tick() {
    let tables = "count = 2\n[event.Call]\nfrom = 'entity'\nloud = 'bool'\n[report]\ncalls = 'count_events(\"Call\")'";
    let script = r#"
        fn update(dt) {
            if tick() == 0 { send("Call", #{ from: me() }); }
            set_resource("Out", "it", events("Call"));
        }"#;
    let mut model = Model::started(&format!("{ONE}{tables}"), script);
    assert_eq!([model.tick().out(), model.report()], ["[]", "[2]"]);
    let save = model.world.save().unwrap();
    let mut model = Model::loaded(&format!("{ONE}{tables}"), script);
    model.world.load(&save).unwrap();
    let both = "[{ from = 0v1, loud = false }, { from = 1v1, loud = false }]";
    assert_eq!([model.tick().out(), model.report()], [both, "[0]"]);
    assert!(!model.world.dump().unwrap().to_string().contains("last_tick"));

    assert_has(
        &model.world.send_named("Cal", Value::Null).unwrap_err().to_string(),
        "did you mean `Call`?",
    );
    assert_has(
        &model.world.send_named("Call", 1.into()).unwrap_err().to_string(),
        "event `Call`",
    );
}

#[test]
fn saved_events_follow_migrations() {
    let mut old = Model::loaded("event.Call.loud = 'bool'\nevent.Hum = {}", "");
    for event in ["Call", "Hum"] {
        old.world.send_named(event, Value::Map(Default::default())).unwrap();
    }
    let save = old.tick().world.save().unwrap();

    let mut new = Model::loaded("event.Shout.shrill = 'bool'\nevent.Hum = {}", "");
    let migrations = Migrations::new().rename(Kind::Event, "Call", "Shout");
    let migrations = migrations.rename_field(Kind::Event, "Shout", "loud", "shrill");
    new.world.set_migrations(migrations.discard(Kind::Event, "Hum"));
    new.world.load(&save).unwrap();
    let heard = |event| Value::List(new.world.declared_events(event).unwrap()).to_string();
    assert_eq!([heard("Shout"), heard("Hum")], ["[{ shrill = false }]", "[]"]);
}

//! Reading and writing one part of a large field.

use super::*;

#[test]
fn an_item_is_written_in_place_and_rolls_back() {
    let mut stage = Stage::updating(
        "me().set(`Bag`, `items.5`, 7); me().set(`Bag`, `items.6`, #{ a: 1 }); me().set(`Bag`, `items.6.a`, `b`);
        this.read = me().get(`Bag`, `items.5`);",
    );
    let bag = Value::Map([("items".into(), vec![Value::Int(0); 9_000].into())].into());
    stage.world.insert_named(stage.entity, "Bag", bag).unwrap();
    let address = |stage: &Stage| {
        let items = stage.world.declared_field(stage.entity, "Bag", "items").unwrap();
        items.as_list().unwrap().as_ptr()
    };
    let (snapshot, checksum, before) = (stage.world.snapshot(), stage.world.checksum(), address(&stage));
    stage.world.set_field(stage.entity, "Bag", "items.0", 1.into()).unwrap();
    assert_eq!(address(&stage), before, "the list was copied");
    assert_ne!(stage.world.checksum(), checksum);

    assert_eq!(stage.tick().field("read"), "7");
    let item = |stage: &Stage| stage.world.field(stage.entity, "Bag", "items.6").unwrap().to_string();
    assert_eq!(item(&stage), r#"{ a = "b" }"#);
    stage.world.restore(&snapshot).unwrap();
    assert_eq!((item(&stage), stage.world.checksum()), ("0".into(), checksum));
}

#[test]
fn a_part_that_is_missing_or_too_deep_is_refused() {
    let mut stage = Stage::updating("");
    let bag = Value::Map([("items".into(), vec![Value::Null].into())].into());
    stage.world.insert_named(stage.entity, "Bag", bag).unwrap();
    let nested = |depth| (0..depth).fold(Value::Null, |inner, _| vec![inner].into());
    let mut set = |path, value| stage.world.set_field(stage.entity, "Bag", path, value);
    for path in ["items.1", "items.", "items.x", "item.0"] {
        assert_has(&set(path, 1.into()).unwrap_err().to_string(), "there is no field");
    }
    assert_has(
        &set("items.0", nested(64)).unwrap_err().to_string(),
        "more than 64 deep",
    );
    set("items.0", nested(63)).unwrap();
}

#[test]
fn a_script_reaches_the_items_of_a_paged_array_that_is_larger_than_any_value() {
    #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Tile {
        kind: String,
        height: u32,
    }
    #[derive(rankfile::Resource, Clone, serde::Serialize, serde::Deserialize)]
    struct Map {
        tiles: rankfile::Paged<Tile>,
    }
    let mut stage = crate::Stage::updating(
        r#"set_resource("Map", "tiles.7", resource("Map", "tiles.150000"));
           set_resource("Map", "tiles.7.kind", "wall");
           set_resource("Map", "tiles.8.height", resource("Map", "tiles.$len"));"#,
    );
    let tile = |kind: &str, height| Tile {
        kind: kind.into(),
        height,
    };
    let tiles = (0..200_000).map(|height| tile("", height)).collect();
    stage.world.insert_resource(Map { tiles });
    let tiles = &stage.tick().world.resource::<Map>().unwrap().tiles;
    assert_eq!((&tiles[7], &tiles[8]), (&tile("wall", 150_000), &tile("", 200_000)));
}

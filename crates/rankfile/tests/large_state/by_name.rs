//! One item by name costs that item.

use std::collections::{BTreeMap, HashSet};

use rankfile::prelude::*;
use rankfile::{Paged, Value};
use serde::{Deserialize, Serialize};

use crate::{Counted, work};

#[derive(Resource, Component, Clone, Serialize, Deserialize)]
struct Level {
    number: u32,
    layers: BTreeMap<String, Paged<Paged<Counted>>>,
}

#[test]
fn an_item_of_a_paged_array_is_read_and_written_alone() -> Result<(), Error> {
    let rows = Paged::repeat(Paged::from_iter((0..5000).map(Counted)), 3);
    let level = Level {
        number: 1,
        layers: [("top".into(), rows)].into(),
    };
    let mut world = World::new();
    world.insert_resource(level.clone());
    let holder = world.spawn(level);
    world.checksum();

    let path = "layers.top.2.4000";
    assert_eq!(
        work(|| assert_eq!(world.resource_field("Level", path).unwrap(), Value::Int(4000))),
        (0, 1)
    );
    assert_eq!(
        work(|| world.set_resource_field("Level", path, 7.into()).unwrap()),
        (1024, 1)
    );
    assert_eq!(
        work(|| world.set_field(holder, "Level", path, 8.into()).unwrap()),
        (1024, 1)
    );
    assert_eq!(
        work(|| world.set_field(holder, "Level", "number", 2.into()).unwrap()),
        (0, 0)
    );
    assert_eq!(work(|| world.checksum()), (0, 2048));
    assert_eq!(world.field(holder, "Level", path)?, Value::Int(8));
    assert_eq!(world.field(holder, "Level", "layers.top.$len")?, Value::Int(3));
    let rows = &world.resource::<Level>()?.layers["top"];
    assert_eq!((rows[2][4000].0, rows[1][4000].0), (7, 4000));
    assert_eq!(
        world.resource_field("Level", "")?,
        Value::of(world.resource::<Level>()?).unwrap()
    );

    let before = world.checksum();
    for path in [
        "layers.top.3",
        "layers.top.x",
        "layers.top.$len",
        "layers.top.$ticket",
        "layers.top.0.0.0",
    ] {
        assert!(world.set_resource_field("Level", path, 0.into()).is_err(), "{path}");
    }
    assert!(world.set_resource_field("Level", path, "text".into()).is_err());
    assert_eq!(world.checksum(), before);
    Ok(())
}

#[test]
fn an_item_of_a_list_is_read_alone_and_as_it_is_in_the_whole() -> Result<(), Error> {
    #[derive(Resource, Clone, Serialize, Deserialize)]
    struct Lists {
        long: Vec<(u8, Option<[Counted; 2]>)>,
        set: HashSet<u32>,
        unit: Option<()>,
    }
    let long = (0..1000)
        .map(|number| (0, Some([Counted(0), Counted(number)])))
        .collect();
    let mut world = World::new();
    world.insert_resource(Lists {
        long,
        set: (0..50).collect(),
        unit: Some(()),
    });
    let read = |path| world.resource_field("Lists", path).ok();
    assert_eq!(work(|| assert_eq!(read("long.900.1.1"), Some(Value::Int(900)))), (0, 1));
    let whole = world.resource_field("Lists", "")?;
    for path in [
        "long.3",
        "long.1000",
        "long.",
        "long.3.2",
        "set.7",
        "set",
        "unit",
        "unit.$some",
        "none",
    ] {
        assert_eq!(read(path).as_ref(), whole.get(path), "{path}");
    }
    Ok(())
}

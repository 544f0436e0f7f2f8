//! An observer hears when an entity starts and stops matching a view, whatever the cause.

use rankfile::{Item, prelude::*};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Lamp {
    watts: u32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Broken;

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Load(i64);

struct Meter;

fn add_load(watts: i64, cx: &mut ObserverContext) {
    cx.commands.run(move |world| world.resource_mut::<Load>().map(|load| load.0 += watts));
}

impl Observer for Meter {
    type View = (&'static Lamp, Without<Broken>);

    fn ready(&self, cx: &mut ObserverContext) {
        cx.commands.insert_resource(Load(0));
    }

    fn added(&self, entity: Entity, (lamp, _): Item<Self::View>, cx: &mut ObserverContext) {
        println!("{entity} lights up");
        add_load(lamp.watts.into(), cx);
    }

    fn removed(&self, entity: Entity, (lamp, _): Item<Self::View>, cx: &mut ObserverContext) {
        println!("{entity} goes dark");
        add_load(-i64::from(lamp.watts), cx);
    }
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    let hall = world.spawn(Lamp { watts: 60 });
    world.observe(Meter);
    let porch = world.spawn(Lamp { watts: 40 });
    assert_eq!(world.resource::<Load>()?.0, 100);

    world.insert(hall, Broken)?;
    assert_eq!(world.resource::<Load>()?.0, 40);
    world.despawn(porch)?;
    world.remove::<Broken>(hall)?;
    assert_eq!(world.resource::<Load>()?.0, 60);
    Ok(())
}

//! Counters that the public API exhausts only after two billion attachments.

use serde::{Deserialize, Serialize};

use super::array::{Scripts, ScriptsImage, VACANT};
use super::{Script, ScriptContext};
use crate::{Resource, World};

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Order(Vec<u32>);

#[derive(Clone, Serialize, Deserialize)]
struct Numbered(u32);

impl Script for Numbered {
    fn update(&mut self, cx: &mut ScriptContext<'_>, _: f32) {
        cx.world.resource_mut::<Order>().unwrap().0.push(self.0);
    }
}

#[test]
fn an_id_whose_generations_run_out_stays_retired_through_restore_and_load() {
    let (mut world, aged) = (World::new(), ScriptsImage::new(&[VACANT - 2], Vec::new()));
    world.extension_mut::<Scripts>().import(&aged, None, |_| false);
    let entity = world.spawn(());
    let attach = |world: &mut World| world.attach(entity, |_| Numbered(0)).unwrap();
    let last = attach(&mut world);
    assert_eq!(last.to_string(), "0v2147483647");
    world.detach(last).unwrap();
    let (snapshot, save) = (world.snapshot(), world.save().unwrap());
    assert_eq!(attach(&mut world).to_string(), "1v1");
    world.restore(&snapshot).unwrap();
    assert_eq!(attach(&mut world).to_string(), "1v1");
    world.load(&save).unwrap();
    assert_eq!(attach(&mut world).to_string(), "1v1");
}

#[test]
fn scripts_keep_their_order_when_ranks_run_out() {
    let mut world = World::new();
    let entity = world.spawn(());
    (0..3).for_each(|number| _ = world.attach(entity, |_| Numbered(number)).unwrap());
    for number in 3..30 {
        world.detach(world.scripts_of(entity)[1]).unwrap();
        world.attach(entity, |_| Numbered(number)).unwrap();
        world.insert_resource(Order(Vec::new()));
        world.run_scripts(1.0);
        assert_eq!(world.resource::<Order>().unwrap().0, [0, number - 1, number]);
    }
}

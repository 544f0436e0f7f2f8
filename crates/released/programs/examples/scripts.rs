//! A script is one entity's brain: this fuse burns down, and hurts everyone when it stops.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Health(u32);

#[derive(Clone, Serialize, Deserialize)]
struct Fuse {
    seconds: f32,
}

impl Script for Fuse {
    fn start(&mut self, cx: &mut ScriptContext) {
        println!("{} is lit", cx.entity);
    }

    fn update(&mut self, cx: &mut ScriptContext, dt: f32) {
        self.seconds -= dt;
        if self.seconds <= 0.0 {
            cx.commands.despawn(cx.entity);
        }
    }

    fn stop(&mut self, cx: &mut ScriptContext) {
        println!("{} goes off", cx.entity);
        cx.world.query::<&mut Health>().for_each(|health| health.0 -= 30);
    }
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    let bystander = world.spawn(Health(100));
    for seconds in [1.0, 0.5, 9.0] {
        let bomb = world.spawn(());
        world.attach(bomb, |_| Fuse { seconds })?;
    }

    for _ in 0..4 {
        world.run_scripts(0.25);
    }
    assert_eq!(world.get::<Health>(bystander).map(|health| health.0), Some(40));
    Ok(())
}

//! The raiders' camps: one fragment, placed several times beside the road.

use rankfile::{Fragment, prelude::*};
use serde::{Deserialize, Serialize};

use crate::motion::Position;

/// Where the tents stand.
pub const SITES: [Position; 3] = [
    Position { x: 180.0, y: 40.0 },
    Position { x: 340.0, y: -40.0 },
    Position { x: 500.0, y: 40.0 },
];

/// The heart of a camp.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Tent;

/// A bunker's tent. The bunker is given up when the tent falls.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(on_dead = despawn))]
pub struct Guards(pub Entity);

/// Builds the camp of `camp.toml` in an empty world, and copies it out.
pub(crate) fn draw(editor: &mut World) -> Result<Fragment, Error> {
    editor.populate()?;
    editor.extract(editor.read::<Entity>())
}

/// Each copy gets handles of its own, so its bunkers guard its own tent.
pub(crate) fn pitch(world: &mut World, camp: &Fragment) -> Result<(), Error> {
    for site in SITES {
        for entity in world.instantiate(camp)?.into_values() {
            if let Some(position) = world.get_mut::<Position>(entity) {
                position.x += site.x;
                position.y += site.y;
            }
        }
    }
    Ok(())
}

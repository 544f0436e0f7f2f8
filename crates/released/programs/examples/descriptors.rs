//! The four forms of descriptor, and despawning through a base.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Health(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Range(f32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Flying;

#[derive(Descriptor)]
struct Unit {
    health: Health,
}

#[derive(Descriptor)]
struct Archer {
    #[extends]
    unit: Unit,
    range: Range,
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    let archer = || Archer { unit: Unit { health: Health(10) }, range: Range(4.0) };
    let harpy = world.define("Harpy").with(archer()).with(Flying).build()?;

    let generic = world.spawn((Health(1), Flying));
    let typed = world.spawn(Unit { health: Health(5) });
    let extending = world.spawn(archer());
    // The later value wins, so this overrides the harpy's health.
    let dynamic = world.spawn((harpy, Health(30)));
    assert_eq!(world.get::<Health>(dynamic).map(|health| health.0), Some(30));

    for unit in [typed, extending, dynamic] {
        println!("{unit} has {:?}", world.components_of(unit));
        world.despawn_as::<Unit>(unit)?;
    }
    // Holding a unit's components does not make an entity a `Unit`.
    println!("{}", world.despawn_as::<Unit>(generic).unwrap_err());
    assert_eq!(world.len(), 1);
    Ok(())
}

//! A scene of `Paged` arrays. Its checksum pins the size of their pages and how they are hashed.

use rankfile::prelude::*;
use rankfile::{Error, Paged};
use serde::{Deserialize, Serialize};

/// If this changes while the scene does not, replays that hold a `Paged` no longer play.
pub const PINNED: u128 = 0x09b2_549f_4112_0b54_e32d_738d_24ac_2bc8;

const TILES: usize = 70_000;

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Map {
    tiles: Paged<u16>,
}

/// Its items have another size in memory on a 32-bit target.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Trail(Paged<Option<usize>>);

fn dig(mut map: ResMut<Map>, mut rng: ResMut<Rng>, diggers: Query<&mut Trail>) {
    for Trail(trail) in diggers {
        let (tile, step) = (rng.range(0..TILES), rng.range(0..trail.len()));
        map.tiles[tile] += 1;
        trail[step] = Some(tile);
    }
}

/// Runs the scene, through a rollback and a load, and returns its checksum.
///
/// # Errors
/// If anything in the scene fails.
pub fn run() -> Result<u128, Error> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.insert_resource(Rng::new(7));
    world.insert_resource(Map {
        tiles: Paged::repeat(1, TILES),
    });
    for len in [1, 1024, 1500] {
        world.spawn(Trail(Paged::repeat(None, len)));
    }
    schedule.add(&mut world, dig)?;
    let mut ticks = |world: &mut World| (0..10).try_for_each(|_| schedule.run(world));
    ticks(&mut world)?;
    let save = world.save()?;
    ticks(&mut world)?;
    world.load(&save)?;
    let snapshot = world.snapshot();
    ticks(&mut world)?;
    world.checksum();
    world.restore(&snapshot)?;
    ticks(&mut world)?;
    Ok(world.checksum().into())
}

#[test]
fn it_reaches_the_pinned_checksum() {
    let checksum = run().unwrap_or_else(|error| panic!("{error}"));
    assert!(checksum == PINNED, "it reached {checksum:#034x}");
}

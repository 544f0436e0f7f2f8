//! Links and trees, through the public API.

#[path = "../shared/apply.rs"]
mod apply;
mod by_name;
#[cfg(feature = "files")]
mod files;
mod handles;
mod lost_policies;
mod order;
mod policies;
mod saves;
mod targets;
mod trees;

use std::sync::{Arc, Mutex};

use apply::apply;
use rankfile::prelude::*;
use rankfile::{Links, Value};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(link)]
struct Targets(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(on_dead = despawn))]
struct OwnedBy(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(on_dead = despawn_first, acyclic, ordered))]
struct MountedOn(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(on_dead = despawn_first))]
struct Chained(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link)]
struct Allies(Links);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(on_dead = despawn, acyclic, ordered))]
struct Needs(Links);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(link)]
struct Follows {
    distance: u32,
    leader: Entity,
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Count(u32);

fn spawn<const N: usize>(world: &mut World) -> [Entity; N] {
    [(); N].map(|()| world.spawn(()))
}

fn list<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().collect()
}

/// Gives a function that takes the entities despawned since its last call, in order.
fn log_despawns(world: &mut World) -> impl Fn() -> Vec<Entity> + use<> {
    let log = Arc::new(Mutex::new(Vec::new()));
    let written = log.clone();
    world.on_remove::<()>(move |entity, (), _| written.lock().unwrap().push(entity));
    move || std::mem::take(&mut *log.lock().unwrap())
}

/// The message of a call that must fail and change nothing.
fn refusal<T>(world: &mut World, call: impl FnOnce(&mut World) -> Result<T, Error>) -> String {
    let before = world.checksum();
    let message = call(world).err().expect("the call succeeded").to_string();
    assert_eq!(world.checksum(), before);
    world.assert_invariants();
    message
}

//! Extracting, instantiating and cloning, and the files of fragments.

mod clone_tree;
mod files;
mod instantiate;
mod links;
mod model;

use std::collections::{BTreeMap, HashSet};

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Health(u32);

#[derive(Component, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[component(index)]
struct Owner(Entity);

/// Handles in each kind of place that serde has.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Knows {
    best: Option<Entity>,
    grudges: BTreeMap<Entity, u32>,
    seen: HashSet<Entity>,
    orders: Vec<Order>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Order {
    Follow { whom: Entity },
}

impl Knows {
    fn all(entities: &[Entity]) -> Self {
        Self {
            best: entities.first().copied(),
            grudges: entities.iter().copied().zip(0..).collect(),
            seen: entities.iter().copied().collect(),
            orders: entities.iter().map(|&whom| Order::Follow { whom }).collect(),
        }
    }

    fn list(&self) -> Vec<Entity> {
        self.orders.iter().map(|&Order::Follow { whom }| whom).collect()
    }
}

#[derive(Descriptor)]
struct Unit(Health);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, rankfile::ListedScript)]
struct Chase {
    prey: Entity,
    starts: u32,
}

impl Script for Chase {
    fn start(&mut self, _: &mut ScriptContext<'_>) {
        self.starts += 1;
    }

    fn update(&mut self, _: &mut ScriptContext<'_>, _: f32) {}
}

fn chases(world: &World, entity: Entity) -> Vec<Chase> {
    let ids = world.scripts_of(entity).into_iter();
    ids.map(|id| world.script::<Chase>(id).unwrap().clone()).collect()
}

fn all(world: &World) -> Vec<Entity> {
    world.read::<Entity>().include_disabled().into_iter().collect()
}

const RED: Group = Group::new("red");

/// A tent, a sentry that is its child, and a stranger whom the sentry knows.
fn camp() -> (World, [Entity; 3]) {
    let mut world = World::new();
    let stranger = world.spawn(());
    let tent = world.spawn_in(RED, Unit(Health(9)));
    let sentry = world.spawn((Parent(tent), Owner(tent), Knows::all(&[tent, stranger])));
    world.attach(sentry, |_| Chase { prey: tent, starts: 0 }).unwrap();
    world.run_scripts(1.0);
    world.set_enabled(sentry, false).unwrap();
    (world, [tent, sentry, stranger])
}

//! An enum's variant replaces another wherever values merge, however serde tags it.

use std::collections::BTreeMap;
use std::fmt::Debug;

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{assert_one, listed, load, project, spawn};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Order {
    Idle,
    Go(i32, i32),
    Wait(u32),
    Chase { speed: u32, range: u32 },
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Brain {
    hp: u32,
    now: Order,
    next: Option<Order>,
    plans: BTreeMap<String, Order>,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", deny_unknown_fields)]
enum Internal {
    Walk { pace: u32 },
    Obey { order: Order },
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    Rest,
    Walk { pace: u32 },
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Circle { radius: u32 },
    Square { side: u32 },
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Flat {
    hp: u32,
    #[serde(flatten)]
    order: Order,
}

/// Lays `over` on `base` by `extends`, by a second base, in a `[[spawn]]` and with `overridden`.
#[track_caller]
fn assert_merges<T: Component + Debug + PartialEq>(base: &str, over: &str, expected: T) {
    let name = std::any::type_name::<T>().rsplit("::").next().unwrap();
    let mut world = World::new();
    world.register::<T>().unwrap();
    let text = format!(
        "descriptor.Base.components.{name} = {base}
        descriptor.Heir = {{ extends = ['Base'], components.{name} = {over} }}
        descriptor.Mixin = {{ abstract = true, components.{name} = {over} }}
        descriptor.Both.extends = ['Base', 'Mixin']
        spawn = [{{ descriptor = 'Base', components.{name} = {over} }}]
        component.Plain.value = 'any'
        descriptor.Holder.components.Plain.value = {over}"
    );
    load(&mut world, &text);
    world.populate().unwrap();
    spawn(&mut world, "Heir");
    spawn(&mut world, "Both");
    let holder = spawn(&mut world, "Holder");
    let over = world.field(holder, "Plain", "value").unwrap();
    world.spawn(
        world
            .overridden(world.descriptor("Base").unwrap(), [(name, over)])
            .unwrap(),
    );
    assert_eq!(world.read::<&T>().into_iter().collect::<Vec<_>>(), [&expected; 4]);
}

#[test]
fn another_variant_replaces_and_the_same_variant_merges() {
    assert_merges("{ Go = [1, 1] }", "{ Wait = 3 }", Order::Wait(3));
    assert_merges("{ Go = [1, 1] }", "'Idle'", Order::Idle);
    assert_merges("'Idle'", "{ Go = [1, 2] }", Order::Go(1, 2));
    let chase = "{ Chase = { speed = 1, range = 2 } }";
    assert_merges(chase, "{ Chase.speed = 5 }", Order::Chase { speed: 5, range: 2 });
}

#[test]
fn variants_are_replaced_within_structs_options_and_maps_which_keep_the_rest() {
    let plans = [("a", Order::Wait(3)), ("b", Order::Idle)];
    assert_merges(
        "{ hp = 7, now.Go = [1, 1], next.Wait = 1, plans.a.Go = [2, 2] }",
        "{ now.Wait = 2, next.Go = [3, 4], plans = { a.Wait = 3, b = 'Idle' } }",
        Brain {
            hp: 7,
            now: Order::Wait(2),
            next: Some(Order::Go(3, 4)),
            plans: plans.map(|(key, order)| (key.into(), order)).into(),
        },
    );
}

#[test]
fn a_map_of_one_entry_is_not_taken_for_a_variant() {
    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Stock(BTreeMap<String, u32>);
    assert_merges(
        "{ a = 1 }",
        "{ b = 2 }",
        Stock([("a".into(), 1), ("b".into(), 2)].into()),
    );
}

#[test]
fn every_way_of_tagging_is_understood() {
    let obey = "{ type = 'Obey', order.Go = [1, 1] }";
    assert_merges(obey, "{ type = 'Walk', pace = 2 }", Internal::Walk { pace: 2 });
    assert_merges(obey, "{ order.Wait = 2 }", Internal::Obey { order: Order::Wait(2) });
    assert_merges("{ t = 'Walk', c.pace = 1 }", "{ t = 'Rest' }", Adjacent::Rest);
    assert_merges("{ radius = 1 }", "{ side = 2 }", Untagged::Square { side: 2 });
    let order = Order::Wait(2);
    assert_merges("{ hp = 7, Go = [1, 1] }", "{ Wait = 2 }", Flat { hp: 7, order });
}

#[test]
fn a_misspelt_variant_is_named() {
    let mut world = World::new();
    world.register::<Order>().unwrap();
    let text = "descriptor.A.components.Order.Go = [1, 1]
        descriptor.B = { extends = ['A'], components.Order.Wiat = 1 }";
    assert_one(
        listed(world.compile(&project(text))),
        "game.toml:2: component `Order`: unknown variant `Wiat`; did you mean `Wait`?",
    );
}

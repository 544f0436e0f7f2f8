//! Dumps, and the differences between them.

use rankfile::prelude::*;

use crate::scene::{Input, Marked, Pos};

fn differences(setup: impl Fn(&mut World), change: impl FnOnce(&mut World)) -> Vec<String> {
    let (mut left, mut right) = (World::new(), World::new());
    setup(&mut left);
    setup(&mut right);
    change(&mut right);
    left.dump()
        .unwrap()
        .diff(&right.dump().unwrap())
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn entities_come_first_and_in_order() {
    let setup = |world: &mut World| {
        world.spawn_batch((0..3).map(|_| Pos { x: f32::NAN, y: 1.0 }));
        world.insert_resource(Input::default());
    };
    let found = differences(setup, |world| {
        let entities: Vec<_> = world.read::<Entity>().into_iter().collect();
        world.resource_mut::<Input>().unwrap().damage = 4;
        world.despawn(entities[2]).unwrap();
        world.insert(entities[1], Marked).unwrap();
        *world.get_mut(entities[0]).unwrap() = Pos { x: -f32::NAN, y: 2.5 };
    });
    assert_eq!(
        found,
        [
            "0v1 Pos.y: 1.0 != 2.5",
            "1v1 Marked: absent != present",
            "2v1: present != absent",
            "Input.damage: 0 != 4"
        ]
    );
    assert!(differences(setup, |_| {}).is_empty());
}

#[test]
fn a_dead_slots_generation_is_a_difference() {
    let churn = |world: &mut World| {
        let entity = world.spawn(());
        world.despawn(entity).unwrap();
    };
    assert_eq!(differences(churn, churn), ["$slot_generations.0: 1 != 2"]);
}

#[test]
fn a_dump_cannot_send_escapes_to_a_terminal() {
    let mut world = World::new();
    let entity = world.spawn_named("a\u{1b}[2J", ()).unwrap();
    world.move_to(entity, Group::named("b\u{1b}[2J")).unwrap();
    let dump = world.dump().unwrap().to_string();
    assert!(!dump.contains('\u{1b}') && dump.matches("[2J").count() == 2, "{dump}");
}

#[test]
fn a_dump_lists_the_living_and_no_other_slot() {
    let mut world = World::new();
    let entities = world.spawn_batch([Marked, Marked]);
    world.despawn(entities[0]).unwrap();
    let dump = world.dump().unwrap().to_string();
    assert!(
        dump.starts_with("tick 0, 1 entity\n") && dump.ends_with("\nentity 1v1\n  Marked\n"),
        "{dump}"
    );
}

#[test]
fn an_empty_field_is_shown_as_a_value() {
    #[derive(Resource, Clone, serde::Serialize, serde::Deserialize)]
    struct Aim {
        at: Option<u32>,
    }
    let aim = |at| move |world: &mut World| world.insert_resource(Aim { at });
    assert_eq!(
        differences(aim(None), aim(Some(3))),
        [format!("Aim.at: {} != 3", rankfile::Value::Null)]
    );
}

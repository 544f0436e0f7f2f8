//! What happens on the field, seen by name as any tool would see it.

use std::collections::BTreeSet;

use rankfile::{Value, prelude::*};
use skirmish::Outcome;

fn battle(units: u32) -> (World, Schedule) {
    let (mut world, schedule) = skirmish::game().unwrap();
    skirmish::deploy(&mut world, units, 1).unwrap();
    (world, schedule)
}

fn holders(world: &World, component: &str) -> Vec<Entity> {
    world.read::<Entity>().with_named(component).into_iter().collect()
}

#[test]
fn both_armies_strike_within_the_first_ticks_at_any_size() {
    for units in [2, 3, 10, 100, 5000] {
        let (mut world, mut schedule) = battle(units);
        (0..25).for_each(|_| schedule.run(&mut world).unwrap());
        let outcome = Outcome::of(&world).unwrap();
        assert!(
            outcome.red.blows > 0 && outcome.blue.blows > 0,
            "{units} units: {outcome}"
        );
    }
}

#[test]
fn a_wave_replaces_all_of_the_fallen() {
    let (mut world, mut schedule) = battle(301);
    (0..200).for_each(|_| schedule.run(&mut world).unwrap());
    let Outcome { red, blue, .. } = Outcome::of(&world).unwrap();
    assert!(red.fallen > 50 && blue.fallen > 50, "{red:?} {blue:?}");
    assert_eq!((red.standing, blue.standing), (151, 150));
}

#[test]
fn no_handheld_outlives_its_owner() {
    let (mut world, mut schedule) = battle(300);
    let fallen = holders(&world, "Side");
    let carried = Outcome::of(&world).unwrap().handhelds;
    assert!(carried > 100);
    for _ in 0..150 {
        schedule.run(&mut world).unwrap();
        for handheld in holders(&world, "Owner") {
            let Value::Entity(owner) = world.field(handheld, "Owner", "").unwrap() else {
                panic!("not an entity")
            };
            assert!(world.contains(owner), "{handheld} outlived {owner}");
        }
    }
    assert!(fallen.iter().any(|&unit| !world.contains(unit)));

    holders(&world, "Side")
        .into_iter()
        .for_each(|unit| world.despawn(unit).unwrap());
    assert!(world.is_empty());
}

#[test]
fn every_status_is_gained_and_lost() {
    let (mut world, mut schedule) = battle(400);
    let statuses = ["Status<Burning>", "Status<Rallied>", "Status<Stunned>"];
    let mut lost = BTreeSet::new();
    for _ in 0..120 {
        let before = statuses.map(|status| holders(&world, status));
        schedule.run(&mut world).unwrap();
        for (status, units) in statuses.into_iter().zip(before) {
            if units
                .iter()
                .any(|&unit| world.contains(unit) && !world.has_named(unit, status).unwrap())
            {
                lost.insert(status);
            }
        }
    }
    assert_eq!(lost, statuses.into());
}

#[test]
fn a_veteran_extends_a_kind_from_a_file_and_its_typed_bases() {
    let (world, _) = battle(300);
    let veterans = world
        .read::<Entity>()
        .built_from(world.descriptor("VeteranMaceman").unwrap());
    let veteran = veterans.into_iter().next().unwrap();
    let ancestry: Vec<_> = world.ancestry(veteran).into_iter().map(DescriptorId::name).collect();
    assert_eq!(
        ancestry,
        ["Body", "Infantry", "Maceman", "Soldier", "Unit", "VeteranMaceman"]
    );
    assert_eq!(world.field(veteran, "Health", "max").unwrap(), Value::Int(140));
    assert_eq!(world.field(veteran, "Weapon", "damage").unwrap(), Value::Int(19));
}

#[test]
fn a_medic_who_runs_out_of_bandages_loses_its_script() {
    let (mut world, mut schedule) = battle(1000);
    let medics: Vec<_> = world
        .find(&TypeName::new("Officer.Medic").unwrap())
        .into_iter()
        .collect();
    assert!(medics.iter().all(|&medic| world.scripts_of(medic).len() == 1));
    let retired = (0..200).any(|_| {
        schedule.run(&mut world).unwrap();
        medics
            .iter()
            .any(|&medic| world.contains(medic) && world.scripts_of(medic).is_empty())
    });
    assert!(retired);
}

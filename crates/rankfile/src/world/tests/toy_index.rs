//! A toy derived structure: the sum of a column. Its line of registration is in the component's spec.

use serde::{Deserialize, Serialize};

use crate::storage::{AnyBox, Column, Derived, Interest};
use crate::{Component, ComponentSpec, Entity, World};

#[derive(Clone, Serialize, Deserialize)]
struct Weight(u64);

impl Component for Weight {
    fn spec() -> ComponentSpec<Self> {
        ComponentSpec::state("Weight", None).with_derived(|| AnyBox::derived(TotalWeight(0)))
    }
}

inventory::submit!(crate::registry::listed::component::<Weight>("Weight", true));

struct TotalWeight(u64);

fn sum(column: &Column, block: usize, slots: u64) -> u64 {
    column
        .values_among::<Weight>(block, slots)
        .map(|(_, weight)| weight.0)
        .sum()
}

impl Derived for TotalWeight {
    fn enter(&mut self, column: &Column, block: usize, slots: u64, _: &mut Interest) {
        self.0 += sum(column, block, slots);
    }

    fn leave(&mut self, column: &Column, block: usize, slots: u64) {
        self.0 -= sum(column, block, slots);
    }

    fn clear(&mut self) {
        self.0 = 0;
    }

    fn check(&self, column: &Column) {
        let whole: u64 = column
            .table()
            .entries()
            .map(|(block, entry)| sum(column, block, entry.word))
            .sum();
        assert_eq!(self.0, whole, "the total weight is out of step");
    }
}

fn total(world: &World) -> u64 {
    let column = world.store().column_of::<Weight>().unwrap();
    world.store().derived::<TotalWeight>(column).unwrap().0
}

#[test]
fn a_new_derived_structure_follows_changes_restores_and_loads() {
    let mut world = World::new();
    let [first, second, third] = [1, 20, 300].map(|weight| world.spawn(Weight(weight)));
    let (snapshot, save) = (world.snapshot(), world.save().unwrap());
    assert_eq!(total(&world), 321);

    world.despawn(first).unwrap();
    world.remove::<Weight>(second).unwrap();
    world.insert(third, Weight(4000)).unwrap();
    world.clone_entity(third).unwrap();
    assert_eq!(total(&world), 8000);

    world.restore(&snapshot).unwrap();
    assert_eq!(total(&world), 321);
    let mut other = World::new();
    other.load(&save).unwrap();
    assert_eq!(total(&other), 321);
}

#[test]
fn a_new_derived_structure_passes_verify() {
    super::verify(|world| {
        world.spawn(Weight(world.tick()));
        world.spawn(Weight(total(world) % 100));
        let first = world.read::<Entity>().into_iter().next().unwrap();
        world.despawn(first).unwrap();
    })
    .unwrap();
}

#[test]
#[should_panic(expected = "the total weight is out of step")]
fn the_invariants_catch_a_derived_structure_that_was_not_told() {
    let mut world = World::new();
    let entity = world.spawn(Weight(1));
    let column = world.store().column_of::<Weight>().unwrap();
    world.store_mut().put(column, entity.index(), Weight(2));
    world.assert_invariants();
}

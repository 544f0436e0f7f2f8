//! One array per type, in entity order, whatever the order in which blocks come and go.

use std::collections::BTreeSet;

use crate::common::*;

/// One entity in each of many blocks, and which of them should have a `Small`.
struct Column {
    world: World,
    entities: Vec<Entity>,
    holders: BTreeSet<usize>,
    changes: usize,
}

const BLOCKS: usize = 2100;

impl Column {
    fn new() -> Self {
        let mut world = World::new();
        let spawn = |i| world.spawn_in(Group::named(&format!("block {i}")).clustered(), ());
        let entities = list((0..BLOCKS).map(spawn));
        assert_eq!(entities[BLOCKS - 1].slot() as usize, (BLOCKS - 1) * 64);
        Self {
            world,
            entities,
            holders: BTreeSet::new(),
            changes: 0,
        }
    }

    fn set(&mut self, blocks: impl IntoIterator<Item = usize>, present: bool) {
        for block in blocks {
            let (entity, value) = (self.entities[block], Small(block as u32));
            if present {
                self.world.insert(entity, value).unwrap();
                self.holders.insert(block);
            } else {
                assert_eq!(
                    self.world.remove(entity).unwrap(),
                    self.holders.remove(&block).then_some(value)
                );
            }
            self.changes += 1;
            if self.changes.is_multiple_of(499) {
                self.check(false);
            }
        }
    }

    fn check(&self, shrunk: bool) {
        assert_layout::<Small>(&self.world, shrunk);
        assert!(
            self.world
                .read::<&Small>()
                .into_iter()
                .map(|it| it.0 as usize)
                .eq(self.holders.iter().copied())
        );
    }

    fn finish(mut self) {
        self.check(false);
        self.world.assert_invariants();
        assert!(bytes(&self.world, "Small") < 6 * BLOCKS * 64 * size_of::<Small>());
        self.world.shrink_to_fit();
        self.check(true);
    }
}

fn bytes(world: &World, name: &str) -> usize {
    world
        .component_stats()
        .into_iter()
        .find(|stats| stats.name == name)
        .unwrap()
        .bytes
}

#[test]
fn blocks_filled_downward_stay_in_order() {
    let mut column = Column::new();
    column.set((0..BLOCKS).rev(), true);
    column.set((0..BLOCKS).rev().filter(|block| block % 7 != 0), false);
    column.set((0..BLOCKS).rev().step_by(3), true);
    column.finish();
}

#[test]
fn blocks_filled_from_both_ends_stay_in_order() {
    let mut column = Column::new();
    column.set((0..BLOCKS / 2).step_by(3).flat_map(|i| [i, BLOCKS - 1 - i]), true);
    column.set((0..BLOCKS / 2).rev().flat_map(|i| [i, BLOCKS - 1 - i]), true);
    column.finish();
}

#[test]
fn blocks_filled_at_random_stay_in_order() {
    let (mut column, mut rng) = (Column::new(), Rng::new(1));
    for (count, present) in [
        (300, true),
        (2000, true),
        (6000, false),
        (1000, true),
        (500, false),
        (4000, true),
    ] {
        column.set((0..count).map(|_| rng.below(BLOCKS as u64) as usize), present);
    }
    column.finish();
}

#[test]
fn blocks_filled_in_clusters_stay_in_order() {
    let (mut column, mut rng) = (Column::new(), Rng::new(2));
    for round in 0..200 {
        let start = rng.below(BLOCKS as u64) as usize;
        let mut cluster = list(
            (start..BLOCKS)
                .step_by(1 + rng.below(3) as usize)
                .take(rng.below(150) as usize),
        );
        if rng.chance(0.5) {
            cluster.reverse();
        }
        column.set(cluster, rng.chance(0.5));
        if round % 50 == 49 {
            column.world.shrink_to_fit();
            column.check(true);
        }
    }
    column.finish();
}

#[test]
fn a_column_costs_its_occupied_blocks_and_not_their_range() {
    const WINDOW: usize = 20;
    for pinned in [None, Some(0), Some(BLOCKS - 1)] {
        for downward in [false, true] {
            let mut column = Column::new();
            column.set(pinned, true);
            let path = list((1..BLOCKS - 1).map(|block| if downward { BLOCKS - 1 - block } else { block }));
            for (step, &block) in path.iter().enumerate() {
                column.set([block], true);
                column.set(step.checked_sub(WINDOW).map(|step| path[step]), false);
            }
            let cells = bytes(&column.world, "Small") / (64 * size_of::<Small>());
            assert!(
                cells < 16 * WINDOW,
                "{cells} cells, with block {pinned:?} held and downward = {downward}"
            );
        }
    }
}

#[test]
fn toggling_a_block_moves_no_other_value() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..64 * 20).map(Small));
    let address = |world: &World| std::ptr::from_ref(world.get::<Small>(entities[64 * 19]).unwrap());
    let before = address(&world);
    for _ in 0..3 {
        entities[64..128]
            .iter()
            .for_each(|&entity| _ = world.remove::<Small>(entity).unwrap());
        entities[64..128]
            .iter()
            .for_each(|&entity| world.insert(entity, Small(0)).unwrap());
    }
    assert_eq!(address(&world), before);
}

#[test]
fn shrinking_trims_a_large_rare_component_and_changes_no_state() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..64 * 30).map(Small));
    let large = |entity: Entity| Large([entity.slot().into(); 16]);
    entities
        .iter()
        .step_by(67)
        .for_each(|&entity| world.insert(entity, large(entity)).unwrap());
    let (checksum, snapshot) = (world.checksum(), world.snapshot());
    let check = |world: &World, holders| {
        assert_layout::<Large>(world, false);
        assert_eq!(
            world
                .read::<(Entity, &Large)>()
                .into_iter()
                .filter(|it| *it.1 == large(it.0))
                .count(),
            holders
        );
        world.assert_invariants();
    };

    world.shrink_to_fit();
    assert!(bytes(&world, "Large") < 100 * size_of::<Large>());
    assert_eq!(fresh_checksum(&mut world), checksum);
    check(&world, 29);
    world.despawn(entities[67]).unwrap();
    world.insert(entities[63], large(entities[63])).unwrap();
    check(&world, 29);
    world.shrink_to_fit();
    world.restore(&snapshot).unwrap();
    check(&world, 29);
}

#[test]
fn every_reference_is_aligned() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[repr(align(4096))]
    struct Page(u8);

    fn check(world: &World, holders: usize) {
        assert_eq!(
            world
                .read::<(&Mark, &Wide, &Page)>()
                .into_iter()
                .filter(|it| it.2.0 == 7)
                .count(),
            holders
        );
        assert_layout::<Mark>(world, false);
        assert_layout::<Wide>(world, false);
        assert_layout::<Page>(world, false);
    }

    let (mut world, mut commands) = (World::new(), Commands::new());
    let dynamic = world.define("Aligned").with((Mark, Wide(0), Page(7))).build().unwrap();
    for _ in 0..50 {
        world.spawn(dynamic);
        commands.spawn((Small(0), Mark, Wide(0), Page(7)));
        let bare = commands.spawn((Mark, Wide(0))).id();
        commands.insert(bare, Page(7));
    }
    let page = Page(0);
    commands.run(move |_| {
        assert!(std::ptr::from_ref(&page).is_aligned());
        Ok(())
    });
    world.apply(&mut commands);
    check(&world, 150);
    world.shrink_to_fit();
    check(&world, 150);
    let mut other = World::new();
    other.restore(&world.snapshot()).unwrap();
    check(&other, 150);
}

#[test]
fn a_zero_sized_value_is_dropped_once() {
    #[derive(Component)]
    #[component(local)]
    struct Loud;
    thread_local!(static DROPS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    impl Drop for Loud {
        fn drop(&mut self) {
            DROPS.set(DROPS.get() + 1);
        }
    }

    let mut world = World::new();
    let entities = world.spawn_batch((0..100).map(|_| Loud));
    world.insert(entities[0], Loud).unwrap();
    world.despawn(entities[1]).unwrap();
    world.remove::<Loud>(entities[2]).unwrap();
    assert_eq!(DROPS.get(), 3);
    drop(world);
    assert_eq!(DROPS.get(), 101);
}

#[test]
fn a_block_added_near_the_end_of_a_column_leaves_the_rest_tight() {
    let mut world = World::new();
    let others = Vec::from_iter((0..200).map(|_| {
        world.spawn_batch((0..64).map(Small));
        world.spawn_batch((0..64).map(|_| Mark))[0]
    }));
    world.insert(others[180], Small(0)).unwrap();
    assert_layout::<Small>(&world, false);
    let addresses = Vec::from_iter(
        world
            .read::<&Small>()
            .into_iter()
            .map(|small| std::ptr::from_ref(small).addr()),
    );
    let span = |addresses: &[usize]| (addresses[addresses.len() - 1] - addresses[0]) / size_of::<Small>() + 1;
    assert_eq!(span(&addresses[..128 * 64]), 128 * 64);
    assert!(span(&addresses) < 250 * 64, "{}", span(&addresses));
}

//! Snapshots that share their blocks: each stays what it was, whatever happens to the others.

use std::thread;

use rankfile::Paged;

use crate::common::*;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Words(String);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Bulk([u128; 20]);

#[derive(Clone, Serialize, Deserialize)]
struct Diary(Vec<u32>);

impl Script for Diary {
    fn update(&mut self, _: &mut ScriptContext<'_>, _: f32) {
        self.0[0] += 1;
    }
}

/// Two pages of blocks, a few of which hold anything of weight.
fn new_world() -> World {
    let mut world = World::new();
    world.insert_resource(Tiles(Paged::repeat(0, TILES)));
    for (number, entity) in (0..).zip(world.spawn_batch((0..4200).map(Small))) {
        if number % 20 == 0 {
            world.attach(entity, |_| Diary(vec![number])).unwrap();
            world.set_enabled(entity, number < 1000).unwrap();
        }
    }
    world
}

fn change(world: &mut World, rng: &mut Rng) {
    let live = list(world.read::<Entity>().include_disabled());
    for _ in 0..rng.range(0..6) {
        let edge = rng.range(0..60);
        let (entity, number) = (
            live[if rng.chance(0.5) { edge } else { live.len() - 1 - edge }],
            rng.range(0..99),
        );
        // The entity may have died just now.
        match rng.range(0..14) {
            0 => _ = world.insert(entity, Small(number)),
            1 => _ = world.insert(entity, Words(number.to_string())),
            2 => {
                _ = world.insert(entity, Bulk([number.into(); 20]));
                _ = world.insert(entity, Wide(number));
                _ = world.insert(entity, Mark);
            }
            3 => _ = world.remove::<Words>(entity),
            4 => _ = world.remove::<Bulk>(entity),
            5 => _ = world.despawn(entity),
            6 => _ = world.spawn((Words(String::new()), Keyed(number))),
            7 => _ = world.attach(entity, |_| Diary(vec![number])),
            8 => _ = world.scripts_of(entity).first().map(|&script| world.detach(script)),
            9 => _ = world.set_enabled(entity, rng.chance(0.5)),
            10 => world.run_scripts(1.0),
            11 => world.insert_resource(Score(number)),
            12 => world.shrink_to_fit(),
            _ => world.resource_mut::<Tiles>().unwrap().0[TILES - 1 - edge] = number,
        }
    }
}

/// A new world has no cache that could agree by mistake.
fn checksum_elsewhere(snapshot: &Snapshot) -> Checksum {
    let mut world = World::new();
    world.restore(snapshot).unwrap();
    world.checksum()
}

#[test]
fn snapshots_are_reused_cloned_dropped_and_restored_in_any_order() {
    for seed in 0..3 {
        let (mut world, mut rng) = (new_world(), Rng::new(seed));
        let mut kept = vec![(world.snapshot(), world.checksum())];
        for _ in 0..300 {
            change(&mut world, &mut rng);
            let pick = rng.range(0..kept.len());
            match rng.range(0..8) {
                0 => kept.push((world.snapshot(), world.checksum())),
                1 => kept.push(kept[pick].clone()),
                2 | 3 if kept.len() > 5 => drop(kept.swap_remove(pick)),
                2..6 => {
                    world.snapshot_into(&mut kept[pick].0);
                    kept[pick].1 = world.checksum();
                }
                _ => {
                    world.restore(&kept[pick].0).unwrap();
                    assert_eq!(world.checksum(), kept[pick].1, "seed {seed}");
                }
            }
            if rng.chance(0.1) {
                let (snapshot, checksum) = &kept[rng.range(0..kept.len())];
                assert_eq!(checksum_elsewhere(snapshot), *checksum, "seed {seed}");
            }
        }
        world.assert_invariants();
        drop(world);
        for (snapshot, checksum) in kept {
            assert_eq!(checksum_elsewhere(&snapshot), checksum, "seed {seed}");
        }
    }
}

#[test]
fn other_threads_restore_and_drop_clones_while_their_world_reuses_the_originals() {
    let (mut world, mut rng) = (new_world(), Rng::new(9));
    let mut ring: [Snapshot; 3] = Default::default();
    thread::scope(|scope| {
        let senders = [0, 1].map(|seed| {
            let (sender, receiver) = std::sync::mpsc::sync_channel::<(Snapshot, Checksum)>(1);
            scope.spawn(move || {
                let (mut other, mut rng) = (World::new(), Rng::new(seed));
                for (mut snapshot, checksum) in receiver {
                    other.restore(&snapshot).unwrap();
                    assert_eq!(other.checksum(), checksum);
                    change(&mut other, &mut rng);
                    other.snapshot_into(&mut snapshot);
                }
            });
            sender
        });
        for tick in 0..60 {
            change(&mut world, &mut rng);
            world.snapshot_into(&mut ring[tick % 3]);
            senders[tick % 2]
                .send((ring[tick % 3].clone(), world.checksum()))
                .unwrap();
            if tick % 7 == 6 {
                world.restore(&ring[(tick - 1) % 3]).unwrap();
            }
        }
    });
}

#[test]
fn a_history_holds_each_value_once_and_the_world_keeps_none_of_it_alive() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..640).map(|number| Owned(Token::new(number))));
    let mut history = Vec::new();
    for number in 0..10 {
        world.insert(entities[0], Owned(Token::new(number))).unwrap();
        drop(world.snapshot());
        history.push(world.snapshot());
    }
    history.extend(history.clone());
    assert_eq!(live_tokens(), 2 * 640 + 9 * 64);
    world.restore(&history[3]).unwrap();
    history.push(world.snapshot());
    assert_eq!(live_tokens(), 2 * 640 + 9 * 64);
    drop(history);
    assert_eq!(live_tokens(), 640);
}

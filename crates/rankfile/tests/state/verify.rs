//! `Verify` passes a sound simulation, and names each planted fault.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use rankfile::prelude::*;
use rankfile::{System, Verify};
use serde::{Deserialize, Serialize};

use crate::scene::{Input, scene};

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Score {
    points: u32,
    #[serde(skip)]
    streak: u32,
}

#[derive(Component)]
#[component(local)]
struct Sprite(u32);

fn verdict(fault: impl Fn() -> System) -> String {
    let setup = || {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.spawn((Score::default(), Sprite(5)));
        schedule.add(&mut world, fault())?;
        Ok((world, schedule))
    };
    Verify::new(setup).ticks(20).run().unwrap_err().to_string()
}

#[test]
fn a_sound_simulation_passes() {
    let inputs = |world: &mut World, rng: &mut Rng| {
        world.insert_resource(Input {
            spawn: rng.chance(0.5),
            damage: rng.below(6) as i32,
        })
    };
    let run = |ticks| Verify::new(scene).ticks(ticks).inputs(inputs).run().unwrap();
    assert_ne!(run(40), run(1));
}

#[test]
fn hash_map_order_is_caught() {
    let system = |scores: Query<&mut Score>| {
        let map: HashMap<u32, ()> = (0..1_000).map(|key| (key, ())).collect();
        scores
            .for_each(|score| score.points = map.keys().fold(0, |hash, key| hash.wrapping_mul(31).wrapping_add(*key)));
    };
    let message = verdict(|| system.into_system());
    assert!(
        message.starts_with("in tick 0, a second run (look for hash-map order") && message.contains("0v1 Score.points"),
        "{message}"
    );
}

#[test]
fn a_captured_counter_is_caught() {
    let message = verdict(|| {
        let counter = AtomicU32::new(0);
        (move |scores: Query<&mut Score>| {
            scores.for_each(|score| score.points = counter.fetch_add(1, Ordering::Relaxed))
        })
        .into_system()
    });
    assert!(
        message.contains("mispredicted rollbacks") && message.contains("0v1 Score.points: 0 != 1"),
        "{message}"
    );
}

#[test]
fn a_skipped_field_is_caught() {
    let system = |scores: Query<&mut Score>| {
        scores.for_each(|score| (score.points, score.streak) = (score.streak, score.streak + 1))
    };
    let message = verdict(|| system.into_system());
    assert!(
        message.starts_with("in tick 1, a run that was saved and loaded") && message.contains("Score.points: 1 != 0"),
        "{message}"
    );
}

#[test]
fn a_read_of_local_data_is_caught_by_name_or_by_its_effect() {
    let declared = |all: Query<(&mut Score, &Sprite)>| all.for_each(|(score, sprite)| score.points += sprite.0);
    assert!(
        verdict(|| declared.named("tally")).starts_with("the simulation system `tally` uses the local data `Sprite`")
    );
    let hidden = move |world: &mut World| declared(world.query());
    let message = verdict(|| hidden.into_system());
    assert!(
        message.contains("saved and loaded") && message.contains("Score.points: 5 != 0"),
        "{message}"
    );
}

#[test]
fn each_tick_gets_inputs_of_its_own_and_a_mispredicted_one_gets_others() {
    let drawn = Mutex::new(BTreeSet::new());
    let inputs = |world: &mut World, rng: &mut Rng| _ = drawn.lock().unwrap().insert((rng.next_u64(), world.tick()));
    Verify::new(|| Ok((World::new(), Schedule::new())))
        .ticks(20)
        .inputs(inputs)
        .run()
        .unwrap();
    let drawn = Vec::from_iter(drawn.into_inner().unwrap());
    assert!(
        drawn.len() > 20 && drawn.windows(2).all(|pair| pair[0].0 != pair[1].0),
        "{drawn:?}"
    );
}

#[test]
fn rollbacks_of_every_depth_go_on_until_the_end() {
    let depths = Arc::new(Mutex::new(BTreeSet::new()));
    let setup = || {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        let (depths, next) = (depths.clone(), AtomicU32::new(0));
        schedule.add(&mut world, move |world: &mut World| {
            let tick = world.tick() as u32;
            let expected = next.swap(tick + 1, Ordering::Relaxed);
            if tick >= 40 && tick < expected {
                depths.lock().unwrap().insert(expected - tick);
            }
        })?;
        Ok((world, schedule))
    };
    Verify::new(setup).ticks(60).run().unwrap();
    assert_eq!(*depths.lock().unwrap(), [1, 2, 3, 4].into());
}

#[test]
fn a_skipped_field_that_matters_only_late_is_caught() {
    let setup = || {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.spawn(Score::default());
        let count = |scores: Query<&mut Score>| {
            scores.for_each(|score| (score.points, score.streak) = (score.streak, score.streak + 1))
        };
        schedule.add(&mut world, count.run_if(|world: &World| world.tick() >= 150))?;
        Ok((world, schedule))
    };
    let message = Verify::new(setup).ticks(250).run().unwrap_err().to_string();
    assert!(message.contains("saved and loaded"), "{message}");
}

//! `Paged`: what it costs, and that its hash and its saved form depend on its items alone.

use std::collections::HashSet;

use rankfile::prelude::*;
use rankfile::{Checksum, Paged, State, Value, Verify};
use serde::{Deserialize, Serialize};

use crate::{Counted, work};

const PAGE: usize = 1024;

#[derive(Resource, Component, Clone, Serialize, Deserialize)]
#[serde(bound = "T: State")]
struct Map<T> {
    tiles: Paged<T>,
}

fn world_of<T: State>(tiles: impl Into<Paged<T>>) -> World {
    let mut world = World::new();
    world.insert_resource(Map { tiles: tiles.into() });
    world
}

fn reloaded<T: State>(tiles: impl Into<Paged<T>>) -> Paged<T> {
    let (mut world, mut other) = (world_of(tiles), world_of(Paged::<T>::default()));
    other.load(&world.save().unwrap()).unwrap();
    assert_eq!(other.checksum(), world.checksum());
    other.remove_resource::<Map<T>>().unwrap().tiles
}

#[test]
fn it_follows_a_vec_and_so_do_its_clones_its_hash_and_its_saves() {
    let mut rng = Rng::new(1);
    for len in [0, 1, PAGE - 1, PAGE, PAGE + 1, 64 * PAGE, 65 * PAGE + 7] {
        let mut copies = vec![(Paged::repeat(9u16, len), vec![9; len])];
        for round in 0..4 {
            let (mut paged, mut plain) = copies[rng.range(0..copies.len())].clone();
            // This leaves hashes behind in the pages.
            let mut world = world_of(paged);
            world.checksum();
            paged = world.remove_resource::<Map<u16>>().unwrap().tiles;
            for _ in 0..len.min(20) {
                let (start, tile) = (rng.range(0..len), rng.range(0..3));
                for index in start..len.min(start + rng.range(1..8)) {
                    (paged[index], plain[index]) = (tile, tile);
                }
            }
            if round == 2 {
                paged.iter_mut().chain(&mut plain).for_each(|tile| *tile += 1);
            }
            assert!(paged.get(len).is_none() && paged.get_mut(len).is_none() && paged.get(usize::MAX).is_none());
            copies.push((paged, plain));
        }
        for (paged, plain) in copies {
            assert!(paged.len() == len && paged.iter().eq(&plain));
            assert_eq!(
                world_of::<u16>(paged.clone()).checksum(),
                world_of::<u16>(plain).checksum()
            );
            assert!(reloaded::<u16>(paged.clone()) == paged);
        }
    }
}

#[test]
fn the_hash_sees_order_and_length() {
    let one_at = |index| Vec::from_iter((0..3 * PAGE).map(|at| u8::from(at == index)));
    let arrays = [one_at(0), one_at(1), one_at(PAGE), vec![], vec![0], vec![0; PAGE]];
    let sums: HashSet<Checksum> = arrays.map(|tiles| world_of(tiles).checksum()).into();
    assert_eq!(sums.len(), 6);
    assert_ne!(world_of(vec![(); 1]).checksum(), world_of(vec![(); 2]).checksum());
}

#[test]
fn a_write_costs_one_page_in_a_resource_and_in_a_component() -> Result<(), Error> {
    let tiles = || Paged::from_iter((0..100_000).map(Counted));
    let mut world = world_of(tiles());
    let holder = world.spawn(Map { tiles: tiles() });
    let checksum = world.checksum();
    let before = world.snapshot();
    let cost = work(|| {
        world.resource_mut::<Map<Counted>>().unwrap().tiles[70_000].0 = 1;
        world.get_mut::<Map<Counted>>(holder).unwrap().tiles[5].0 = 1;
        assert_ne!(world.checksum(), checksum);
        world.snapshot().clone()
    });
    assert_eq!(cost, (2 * PAGE, 2 * PAGE));
    let mut other = World::new();
    for world in [&mut world, &mut other] {
        assert_eq!(work(|| world.restore(&before).unwrap()), (0, 0));
        assert_eq!(work(|| assert_eq!(world.checksum(), checksum)), (0, 0));
    }
    Ok(())
}

#[test]
fn a_save_holds_runs_once_and_noise_as_a_vec_would() -> Result<(), Error> {
    let size = |tiles: Vec<u8>| world_of(tiles).save().unwrap().as_bytes().len();
    assert!(size(vec![3; 100 * PAGE]) < 400);
    let mut rng = Rng::new(2);
    assert!(size((0..10_000).map(|_| rng.range(0..4)).collect()) < 20_200);
    let value = Value::of(&Paged::from(vec![0, 0, 0, 0, 0, 0, 7, 8, 8])).unwrap();
    assert_eq!(value.get("$runs").unwrap().to_string(), "[[6, 0], [1, 7, 8, 8]]");
    Ok(())
}

#[test]
fn runs_keep_signs_of_zero_and_hold_sets_and_other_arrays() {
    let zeros = reloaded::<f32>([[0.0; 9], [-0.0; 9]].concat());
    assert_eq!(zeros.iter().position(|zero| zero.is_sign_negative()), Some(9));
    // Equal sets are written alike only by chance, so a loaded copy has other runs.
    let sets = Paged::from_iter((0..500).map(|_| HashSet::from([1u8, 2])));
    assert!(reloaded::<HashSet<u8>>(sets.clone()) == sets);
    let rows = Paged::repeat(Paged::repeat(Some(1u8), 9), 9);
    assert!(reloaded::<Paged<Option<u8>>>(rows.clone()) == rows);
}

#[test]
fn a_list_loads_as_one_and_bad_runs_are_refused() {
    assert_eq!(Value::of(&[1, 2]).unwrap().to(), Ok(Paged::from(vec![1, 2])));
    for group in [vec![], vec![0, 1], vec![1025, 1], vec![i64::MAX, 1]] {
        let value = Value::Map([("$runs".into(), Value::of(&[group]).unwrap())].into());
        let message = value.to::<Paged<u8>>().unwrap_err().to_string();
        assert!(message.contains("a count from 1 to 1024"), "{message}");
    }
    assert!(Value::Map([].into()).to::<Paged<u8>>().is_err());
}

#[test]
fn a_diff_names_the_index() -> Result<(), Error> {
    let (mut left, mut right) = (Paged::repeat(0u8, 5000), Paged::repeat(0u8, 5001));
    (left[17], right[4000]) = (1, 2);
    let differences = world_of::<u8>(left).dump()?.diff(&world_of::<u8>(right).dump()?);
    let found = Vec::from_iter(
        differences
            .iter()
            .map(|it| (&*it.field, it.left.clone(), it.right.clone())),
    );
    let int = |n| Some(Value::Int(n));
    let expected = [
        ("tiles.17", int(1), int(0)),
        ("tiles.4000", int(0), int(2)),
        ("tiles.5000", None, int(0)),
    ];
    assert_eq!(found, expected);
    Ok(())
}

#[test]
fn verify_passes_a_map_that_is_dug_at_random() -> Result<(), Error> {
    let setup = || {
        let (mut world, mut schedule) = (world_of(Paged::repeat(0u16, 3000)), Schedule::new());
        world.insert_resource(Rng::new(3));
        schedule.add(&mut world, |mut map: ResMut<Map<u16>>, mut rng: ResMut<Rng>| {
            map.tiles[rng.range(0..3000)] += 1;
        })?;
        Ok((world, schedule))
    };
    Verify::new(setup).ticks(10).run().map(drop)
}

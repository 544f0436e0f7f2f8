//! Instantiating a random part of a random world does what spawning the same entities by hand does.

use super::*;

const GROUPS: [Group; 3] = [Group::DEFAULT, RED, Group::new("blue").clustered()];

fn pick<T: Copy>(rng: &mut Rng, from: &[T]) -> Option<T> {
    (!from.is_empty()).then(|| from[rng.below(from.len() as u64) as usize])
}

fn random_world(seed: u64) -> World {
    let (mut world, rng) = (World::new(), &mut Rng::new(seed));
    let mut known = Vec::new();
    for _ in 0..rng.below(600) {
        let (other, group) = (pick(rng, &known), pick(rng, &GROUPS).unwrap());
        let living = other.filter(|&other| world.contains(other));
        if let Some(living) = living.filter(|_| rng.chance(0.3)) {
            world.despawn(living).unwrap();
            continue;
        }
        let unit = rng.chance(0.5).then(|| Unit(Health(rng.below(9) as u32)));
        let parent = living.filter(|_| rng.chance(0.3)).map(Parent);
        let entity = world.spawn_in(group, (unit, parent, pick(rng, &known).map(Owner)));
        if let Some(prey) = other.filter(|_| rng.chance(0.2)) {
            world.attach(entity, |_| Chase { prey, starts: 0 }).unwrap();
        }
        world.set_enabled(entity, rng.chance(0.8)).unwrap();
        known.push(entity);
    }
    world
}

/// Spawns stand-ins to learn the handles, and then gives them their values.
fn copy_by_hand(source: &World, chosen: &[Entity], world: &mut World, anchor: Entity) -> BTreeMap<Entity, Entity> {
    let mut new = BTreeMap::new();
    for &old in chosen {
        let group = GROUPS.into_iter().find(|&group| Some(group) == source.group_of(old));
        let unit = source.get(old).copied().map(Unit);
        let parent = source.has::<Parent>(old).then_some(Parent(anchor));
        let owner = source.has::<Owner>(old).then_some(Owner(anchor));
        new.insert(old, world.spawn_in(group.unwrap(), (unit, parent, owner)));
    }
    let map = |old| new.get(&old).copied().unwrap_or(anchor);
    for (&old, &entity) in &new {
        if let Some(&Parent(parent)) = source.get(old) {
            world.insert(entity, Parent(map(parent))).unwrap();
        }
        if let Some(&Owner(owner)) = source.get(old) {
            world.insert(entity, Owner(map(owner))).unwrap();
        }
        for Chase { prey, starts } in chases(source, old) {
            world
                .attach(entity, |_| Chase {
                    prey: map(prey),
                    starts,
                })
                .unwrap();
        }
        world.set_enabled(entity, source.is_enabled(old)).unwrap();
    }
    new
}

#[test]
fn a_fragment_equals_spawns_by_hand_and_rolls_back() {
    for seed in 0..40 {
        let (source, mut rng) = (random_world(seed), Rng::new(seed));
        let chosen: Vec<_> = all(&source).into_iter().filter(|_| rng.chance(0.7)).collect();
        let bytes = source.extract(chosen.iter().rev().copied()).unwrap().into_bytes();
        let fragment = rankfile::Fragment::from_bytes(bytes).unwrap();

        let (mut world, mut model) = (random_world(seed + 1000), random_world(seed + 1000));
        let (anchor, _) = (world.spawn(()), model.spawn(()));
        let (start, checksum) = (world.snapshot(), world.checksum());
        for _ in 0..2 {
            let new = world.instantiate_with(&fragment, |_| Some(anchor)).unwrap();
            assert_eq!(new, copy_by_hand(&source, &chosen, &mut model, anchor), "seed {seed}");
            assert_eq!(world.checksum(), model.checksum(), "seed {seed}");
            world.assert_invariants();
        }
        world.restore(&start).unwrap();
        assert_eq!(world.checksum(), checksum, "seed {seed}");
        world.assert_invariants();
    }
}

//! Every search against brute force, in worlds that change in every way between searches.

use std::array::from_fn;

use rankfile::Writable;

use crate::*;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(space(0[0], 0[1], 0[2]))]
struct Solid([f64; 3]);

trait Placed<const D: usize>: Spatial<Point = [f64; D]> + Writable + Clone {
    fn at(point: [f64; D]) -> Self;
}

impl Placed<2> for Pos {
    fn at([x, y]: [f64; 2]) -> Self {
        pos(x, y)
    }
}

impl Placed<3> for Solid {
    fn at(point: [f64; 3]) -> Self {
        Self(point)
    }
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.range(0..items.len())]
}

/// Spread out, on a lattice full of ties, in clumps, on one point, or absurd.
fn point<const D: usize>(rng: &mut Rng, absurd: bool) -> [f64; D] {
    let odd = [f64::NAN, INF, -INF, f64::MAX, -1e300, 1e9, 1e-200, -1e-20, -0.0, 5e-324];
    match rng.range(0..20) {
        0..6 => from_fn(|_| rng.range(-10.0..40.0)),
        6..11 => from_fn(|_| f64::from(rng.range(-2..32))),
        11..14 => from_fn(|_| 7.0 + rng.range(0.0..0.01)),
        14..16 => from_fn(|_| rng.range(-1e-7..1e-7)),
        16..19 => [20.0; D],
        _ if absurd => from_fn(|_| if rng.range(0..2) == 0 { pick(rng, &odd) } else { 0.0 }),
        _ => from_fn(|_| 0.1 * f64::from(rng.range(0..300))),
    }
}

fn wrap(at: f64, length: f64) -> f64 {
    if length == INF {
        at
    } else {
        at.rem_euclid(length) % length
    }
}

fn distance_squared<const D: usize>(a: [f64; D], b: [f64; D], size: [f64; D]) -> f64 {
    let along = |axis: usize| {
        let direct = (wrap(a[axis], size[axis]) - wrap(b[axis], size[axis])).abs();
        direct.min(size[axis] - direct)
    };
    (0..D).map(|axis| along(axis) * along(axis)).sum()
}

fn is_somewhere(point: &[f64]) -> bool {
    point.iter().all(|at| at.is_finite())
}

/// Returns how many entities were found.
fn compare<const D: usize, P: Placed<D>>(world: &World, size: [f64; D], rng: &mut Rng, absurd: bool) -> usize {
    let (whole, prey) = (world.space::<P>(), world.read::<&Prey>().include_disabled());
    let only_prey = rng.range(0..3) == 0;
    let narrowed = whole.among(&prey);
    let space = if only_prey { &narrowed } else { &whole };
    assert_eq!(space.size(), size);
    let all = world.read::<(Entity, &P)>().include_disabled().into_iter();
    let all: Vec<_> = all
        .filter(|&(entity, _)| {
            if only_prey {
                prey.contains(entity)
            } else {
                world.is_enabled(entity)
            }
        })
        .map(|(entity, value)| (entity, value.point()))
        .filter(|(_, point)| is_somewhere(point))
        .collect();
    let within = |centre: [f64; D], radius: f64| {
        let distances = all
            .iter()
            .map(|&(entity, at)| (entity, distance_squared(centre, at, size)));
        let is_valid = radius >= 0.0 && is_somewhere(&centre);
        Vec::from_iter(distances.filter(|&(_, distance)| is_valid && distance <= radius * radius))
    };
    let entities = |found: &[(Entity, f64)]| list(found.iter().map(|it| it.0));

    let mut total = 0;
    for _ in 0..3 {
        let centre = point(rng, absurd);
        let radii = [
            0.0,
            1e-7,
            0.004,
            0.3,
            1.0,
            2.0,
            5.0,
            15.0,
            1e10,
            1e200,
            INF,
            -1.0,
            f64::NAN,
        ];
        let radius = pick(rng, &radii);
        let found = entities(&within(centre, radius));
        assert_eq!(list(space.within(centre, radius)), found, "{centre:?} {radius}");
        total += found.len();

        let count = pick(rng, &[0, 1, 1, 2, 7, 50, usize::MAX]);
        let radius = pick(rng, &[radius, INF, INF]);
        let mut nearest = within(centre, radius);
        nearest.sort_by(|a, b| a.1.total_cmp(&b.1));
        nearest.truncate(count);
        let found = list(space.nearest_within(centre, radius, count));
        assert_eq!(found, entities(&nearest), "{centre:?} {radius} {count}");
        for &(entity, distance) in nearest.iter().take(3) {
            assert_eq!(
                space.distance_squared(centre, space.point_of(entity).unwrap()),
                distance
            );
        }

        // Corners are multiples of a quarter, as lengths are, so that wrapping them is exact.
        let min: [f64; D] = from_fn(|_| f64::from(rng.range(-80..160)) / 4.0);
        let max: [f64; D] = from_fn(|axis| min[axis] + pick(rng, &[-1.0, 0.0, 3.0, 9.0, 12.25, 29.75, 30.0, INF]));
        let is_inside = |at: &[f64; D], axis: usize| {
            let (at, length) = (wrap(at[axis], size[axis]), size[axis]);
            let turns = if length == INF {
                vec![0.0]
            } else {
                (-9..9).map(|it| f64::from(it) * length).collect()
            };
            turns
                .iter()
                .any(|turn| (min[axis] + turn..=max[axis] + turn).contains(&at))
        };
        let inside = all.iter().filter(|(_, at)| (0..D).all(|axis| is_inside(at, axis)));
        assert_eq!(
            list(space.in_box(min, max)),
            list(inside.map(|it| it.0)),
            "{min:?} {max:?}"
        );
    }
    if all.len() < 150 {
        let radius = pick(rng, &[0.0, 1.0, 6.0]);
        let pairs = all.iter().flat_map(|&(first, at)| {
            let later = within(at, radius).into_iter().filter(move |it| it.0 > first);
            later.map(move |(second, _)| (first, second))
        });
        assert_eq!(Vec::from_iter(space.pairs(radius)), Vec::from_iter(pairs));
    }
    total
}

fn run<const D: usize, P: Placed<D>>(seed: u64) {
    let (rng, absurd) = (&mut Rng::new(seed), seed.is_multiple_of(2));
    let new = |rng: &mut Rng| P::at(point(rng, absurd));
    let (mut world, mut size) = (World::new(), [INF; D]);
    let dynamic = world.define("Dot").with(P::at([3.0; D])).build().unwrap();
    // A third of the worlds never take a snapshot, and so keep no other journal.
    let (mut snapshots, takes_snapshots) = (Vec::new(), !seed.is_multiple_of(3));
    world.spawn_batch((0..pick(rng, &[0, 40, 900])).map(|_| new(rng)));

    let mut found = 0;
    for _ in 0..150 {
        let alive = list(world.read::<Entity>().include_disabled().into_iter());
        let entity = if alive.is_empty() {
            world.spawn(())
        } else {
            pick(rng, &alive)
        };
        match rng.range(0..if takes_snapshots { 20 } else { 15 }) {
            0 => _ = world.spawn((new(rng), Prey)),
            1 => _ = world.spawn_batch((0..rng.range(0..70)).map(|_| new(rng))),
            2 => {
                for _ in 0..3 {
                    world.spawn(dynamic);
                    found += compare::<D, P>(&world, size, rng, absurd);
                }
            }
            3 => world.despawn(entity).unwrap(),
            4 => {
                for &entity in alive.iter().skip(rng.range(0..alive.len() + 1)).take(100) {
                    world.despawn(entity).unwrap();
                }
            }
            5 => world.insert(entity, new(rng)).unwrap(),
            6 => _ = world.remove::<P>(entity).unwrap(),
            7 => world.insert(entity, Prey).unwrap(),
            8 => world.set_enabled(entity, rng.range(0..3) == 0).unwrap(),
            9 => world.query::<&mut P>().with::<Prey>().for_each(|it| *it = new(rng)),
            10 => world.query::<&mut P>().for_each(|it| *it = new(rng)),
            11..14 => {
                for &entity in alive.iter().skip(rng.range(0..alive.len() + 1)).take(rng.range(1..50)) {
                    if let Some(value) = world.get_mut::<P>(entity) {
                        *value = new(rng);
                    }
                    world.space::<P>();
                }
            }
            14 => {
                size = from_fn(|_| pick(rng, &[INF, 30.0, 30.0, 12.5]));
                world.set_torus::<P>(size).unwrap();
            }
            15 | 16 => snapshots.push((world.snapshot(), size)),
            17 | 18 if !snapshots.is_empty() => {
                let (snapshot, then) = &snapshots[rng.range(0..snapshots.len())];
                world.restore(snapshot).unwrap();
                size = *then;
            }
            _ => {
                let save = world.save().unwrap();
                world.query::<&mut P>().for_each(|it| *it = new(rng));
                world.set_torus::<P>([1.0; D]).unwrap();
                world.space::<P>();
                world.load(&save).unwrap();
            }
        }
        world.assert_invariants();
        if rng.range(0..2) == 0 {
            found += compare::<D, P>(&world, size, rng, absurd);
        }
    }
    assert!(found > 100, "the searches of seed {seed} found next to nothing");
}

#[test]
fn searches_in_two_dimensions_equal_brute_force() {
    (0..12).for_each(run::<2, Pos>);
}

#[test]
fn searches_in_three_dimensions_equal_brute_force() {
    (12..18).for_each(run::<3, Solid>);
}

#[test]
#[ignore = "long"]
fn searches_equal_brute_force_in_many_more_worlds() {
    (100..400).for_each(run::<2, Pos>);
    (400..600).for_each(run::<3, Solid>);
}

//! What each search finds, at the edges of its rules, and what it reads to find that.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rankfile::{ComponentSpec, Writable};

use crate::*;

#[test]
fn a_radius_is_inclusive_and_ties_go_to_the_lower_entity() {
    let mut world = World::new();
    let [a, b, c, d] = [(3.0, 4.0), (-5.0, 0.0), (1.0, 1.0), (5.0, 0.1)].map(|(x, y)| world.spawn(pos(x, y)));
    let space = world.space::<Pos>();
    assert_eq!(list(space.within([0.0, 0.0], 5.0)), [a, b, c]);
    assert_eq!(list(space.nearest([0.0, 0.0], 2)), [c, a]);
    assert_eq!(list(space.nearest([0.0, 0.0], 9)), [c, a, b, d]);
    assert_eq!(list(space.in_box([1.0, 0.1], [5.0, 1.0])), [c, d]);
    assert_eq!(Vec::from_iter(space.pairs(4.2)), [(a, c), (c, d)]);
    assert_eq!(World::new().space::<Pos>().nearest([0.0, 0.0], 1).len(), 0);
}

#[test]
fn a_point_that_is_not_finite_is_nowhere() {
    let mut world = World::new();
    let [_, _, far] = [f64::NAN, INF, f64::MAX].map(|x| world.spawn(pos(x, 0.0)));
    let space = world.space::<Pos>();
    assert_eq!(list(space.within([0.0, 0.0], INF)), [far]);
    assert_eq!(list(space.in_box([-INF; 2], [INF; 2])), [far]);
    assert_eq!(list(space.nearest([0.0, 0.0], 3)), [far]);
    assert_eq!(list(space.nearest([f64::NAN, 0.0], 3)), []);
}

#[test]
fn a_torus_wraps_points_boxes_and_offsets() {
    let mut world = World::new();
    let [west, east, beyond] = [1.0, 9.0, -25.0].map(|x| world.spawn(pos(x, 50.0)));
    world.set_torus::<Pos>([10.0, INF]).unwrap();
    let space = world.space::<Pos>();
    assert_eq!(Vec::from_iter(space.pairs(2.0)), [(west, east)]);
    assert_eq!(list(space.in_box([-1.0, 0.0], [1.0, 50.0])), [west, east]);
    assert_eq!(list(space.within([5.0, 50.0], 0.0)), [beyond]);
    assert_eq!(space.offset([1.0, 1.0], [9.0, 99.0]), [-2.0, 98.0]);
    assert_eq!(space.offset([9.0, 0.0], [1.0, 0.0]), [2.0, 0.0]);
    assert_eq!(space.wrap([-1e-20, -3.0]), [0.0, -3.0]);
    assert_eq!(space.point_of(beyond), Some([-25.0, 50.0]));
}

#[test]
fn a_bad_size_or_name_is_refused() {
    let mut world = World::new();
    let before = world.checksum();
    for length in [0.0, -1.0, f64::NAN, -INF, f64::MAX] {
        let error = world.set_torus::<Pos>([5.0, length]).unwrap_err().to_string();
        assert!(
            error.starts_with("the torus of `Pos`: an axis cannot have the length"),
            "{error}"
        );
    }
    let error = world.space_named("Prey").unwrap_err().to_string();
    assert!(
        error.starts_with("component `Prey`: it is not indexed by place"),
        "{error}"
    );
    assert!(matches!(world.space_named("Poss"), Err(Error::Unknown { .. })));
    assert_eq!(world.checksum(), before);
}

#[test]
fn coordinates_can_be_any_field() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(space(0.x, 0.y, 1 as f64), track)]
    struct Nested(Pos, i64);
    #[derive(Component, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
    #[component(index, space(0.0, 0.1))]
    struct Tile((i32, u8));

    let mut world = World::new();
    let entity = world.spawn((Nested(pos(1.0, 2.0), 3), Tile((4, 5))));
    assert_eq!(list(world.space::<Nested>().within([1.0, 2.0, 3.0], 0.0)), [entity]);
    assert_eq!(list(world.space::<Tile>().within([4.0, 5.0], 0.0)), [entity]);
    world.query::<Mut<Nested>>().for_each(|mut it| it.1 = 9);
    world.insert(entity, Tile((0, 0))).unwrap();
    assert_eq!(list(world.space::<Nested>().within([1.0, 2.0, 9.0], 0.0)), [entity]);
    assert_eq!(
        list(world.space_named("Tile").unwrap().within([0.0, 0.0, 77.0], 0.0)),
        [entity]
    );
}

thread_local!(static READS: Cell<usize> = const { Cell::new(0) });

/// Counts how often it is asked for its point, and panics if it is negative.
#[derive(Clone, Serialize, Deserialize)]
struct Counted(f64);

impl Component for Counted {
    fn spec() -> ComponentSpec<Self> {
        ComponentSpec::state("Counted", None).spatial()
    }
}

impl Writable for Counted {}

impl Spatial for Counted {
    type Point = [f64; 2];

    fn point(&self) -> [f64; 2] {
        READS.set(READS.get() + 1);
        assert!(self.0 >= 0.0);
        [self.0, 0.0]
    }
}

#[test]
fn only_a_search_reads_points_and_only_those_of_written_blocks() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..6400).map(|x| Counted(f64::from(x))));
    let start = world.snapshot();
    assert_eq!(READS.take(), 0);
    world.space::<Counted>();
    world.space::<Counted>();
    assert_eq!(READS.take(), 6400);

    world.get_mut::<Counted>(entities[70]).unwrap().0 = 9000.0;
    assert_eq!(list(world.space::<Counted>().nearest([8000.0, 0.0], 1)), [entities[70]]);
    assert_eq!(READS.take(), 64);

    world.restore(&start).unwrap();
    assert_eq!(READS.take(), 0);
    assert_eq!(list(world.space::<Counted>().within([70.0, 0.0], 0.5)), [entities[70]]);
    assert_eq!(READS.take(), 64);
}

#[test]
fn a_panic_in_point_loses_no_write() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..640).map(|x| Counted(f64::from(x))));
    world.space::<Counted>();
    world.get_mut::<Counted>(entities[0]).unwrap().0 = -1.0;
    world.get_mut::<Counted>(entities[600]).unwrap().0 = 0.5;
    assert!(catch_unwind(AssertUnwindSafe(|| _ = world.space::<Counted>())).is_err());
    world.despawn(entities[0]).unwrap();
    assert_eq!(list(world.space::<Counted>().nearest([0.0, 0.0], 1)), [entities[600]]);
}

#[test]
fn points_are_found_beside_a_crowd_and_outliers_of_every_magnitude() {
    let mut world = World::new();
    let crowd = world.spawn_batch((0..2000).map(|_| pos(-5.0, -5.0)));
    let spread = world.spawn_batch((0..2000).map(|it| pos(f64::from(it % 400), f64::from(it / 400))));
    let outliers = world.spawn_batch((10..1020).map(|power| pos(f64::from_bits((1023 + power) << 52), -1.0)));
    let space = world.space::<Pos>();
    for entity in spread.into_iter().chain(outliers) {
        assert!(space.within(space.point_of(entity).unwrap(), 0.5).eq([entity]));
        assert!(space.nearest([-5.0, -5.0], 1).eq([crowd[0]]));
    }
}

//! rstar's R-tree and kiddo's k-d tree, each loaded in bulk. Neither sorts what it finds within a radius.

use harness::Job;
use harness::workload::space::{Point, Swarm};
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rstar::RTree;
use rstar::primitives::GeomWithData;
use std::num::NonZero;

const LIMIT: f64 = Swarm::RADIUS * Swarm::RADIUS;

fn r_tree(points: &[Point]) -> RTree<GeomWithData<Point, u32>> {
    let items = (0..).zip(points).map(|(index, &point)| GeomWithData::new(point, index));
    RTree::bulk_load(items.collect())
}

pub fn rstar_radius(swarm: &Swarm) -> Job<'_> {
    swarm.job(|points, sum| {
        let tree = r_tree(points);
        for (index, &point) in (0..).zip(points) {
            for found in tree.locate_within_distance(point, LIMIT) {
                Swarm::fold(sum, index, found.data);
            }
        }
    })
}

pub fn rstar_nearest(swarm: &Swarm) -> Job<'_> {
    swarm.job(|points, sum| {
        let tree = r_tree(points);
        for (index, &point) in (0..).zip(points) {
            Swarm::fold(sum, index, tree.nearest_neighbor_iter(point).nth(1).unwrap().data);
        }
    })
}

pub fn kiddo_radius(swarm: &Swarm) -> Job<'_> {
    swarm.job(|points, sum| {
        let tree = ImmutableKdTree::new_from_slice(points).unwrap();
        for (index, point) in (0..).zip(points) {
            let within = tree.query(point).within::<SquaredEuclidean<f64>>(LIMIT);
            within.unsorted().visit(|found| Swarm::fold(sum, index, found.item));
        }
    })
}

pub fn kiddo_nearest(swarm: &Swarm) -> Job<'_> {
    swarm.job(|points, sum| {
        let (tree, two) = (
            ImmutableKdTree::new_from_slice(points).unwrap(),
            NonZero::new(2).unwrap(),
        );
        for (index, point) in (0..).zip(points) {
            let found = tree.query(point).nearest_n::<SquaredEuclidean<f64>>(two).execute();
            Swarm::fold(sum, index, found[1].item);
        }
    })
}

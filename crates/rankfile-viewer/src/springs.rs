//! Places for a network that has none: edges pull, and all nodes push each other apart (Fruchterman and Reingold).
//! Each round takes time linear in the network, and the same network always starts from the same layout.

use std::collections::BTreeMap;

use rankfile::{Entity, Rng};
use vello_cpu::kurbo::{Point, Vec2};

/// How many other nodes push a node in one round. They stand for all the others.
const SAMPLE: usize = 48;
/// The pull to the middle, which keeps lone nodes in sight. It balances the push at a radius of about one.
const GRAVITY: f64 = 1.0;

#[derive(Default)]
pub struct Springs {
    places: BTreeMap<Entity, Point>,
    edges: Vec<[Entity; 2]>,
}

impl Springs {
    /// The place of each node. Nodes move only if the network has changed since the last call, and then a little.
    pub fn arrange(&mut self, nodes: &[Entity], edges: Vec<[Entity; 2]>) -> &BTreeMap<Entity, Point> {
        if self.edges == edges && self.places.keys().eq(nodes) {
            return &self.places;
        }
        let mut rng = Rng::new(0);
        let mut newcomers = 0;
        let mut points = Vec::new();
        for node in nodes {
            points.push(self.places.get(node).copied().unwrap_or_else(|| {
                newcomers += 1;
                Point::new(rng.next_f64() - 0.5, rng.next_f64() - 0.5)
            }));
        }
        let is_new = newcomers * 2 > nodes.len() || self.edges.len() * 2 < edges.len();
        let (rounds, first_step) = if is_new { (150, 0.2) } else { (5, 0.005) };
        let index = |node| nodes.binary_search(node).ok();
        let pairs: Vec<_> = edges.iter().filter_map(|[a, b]| index(a).zip(index(b))).collect();
        for round in 0..rounds {
            let longest_step = first_step * (1.0 - f64::from(round) / f64::from(rounds));
            relax(&mut points, &pairs, longest_step, &mut rng);
        }
        self.places = nodes.iter().copied().zip(points).collect();
        self.edges = edges;
        &self.places
    }
}

fn relax(points: &mut [Point], pairs: &[(usize, usize)], longest_step: f64, rng: &mut Rng) {
    let count = points.len();
    let spacing = (count as f64).sqrt().recip();
    let sample = SAMPLE.min(count);
    let mut forces: Vec<Vec2> = points.iter().map(|point| -GRAVITY * point.to_vec2()).collect();
    for (force, &point) in forces.iter_mut().zip(&*points) {
        let first = rng.below(count as u64) as usize;
        for other in 0..sample {
            let away = point - points[(first + other * count / sample) % count];
            *force += away / (away.hypot2() + spacing * spacing) / sample as f64;
        }
    }
    // A dense network would otherwise shrink to a dot.
    let stiffness = 20.0 * count as f64 / (count + pairs.len()) as f64;
    for &(a, b) in pairs {
        let towards = points[b] - points[a];
        let pull = towards * towards.hypot() * stiffness;
        forces[a] += pull;
        forces[b] -= pull;
    }
    for (point, force) in points.iter_mut().zip(forces) {
        *point += force * (longest_step / force.hypot().max(1.0));
    }
}

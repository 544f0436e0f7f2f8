//! The row that keeps a view for each entity: by `Views`, and by the full scans that a game would write without it.
//! The scans go by handles alone, which is enough here because all entities have one descriptor.

use std::collections::HashMap;

use harness::workload::Rollbacks;
use harness::{Digest, Job, step};
use rankfile::{Views, prelude::*};
use rustc_hash::FxBuildHasher;

use crate::components::{Pos, Vel, two};

#[derive(Descriptor)]
struct Ship {
    pos: Pos,
    vel: Vel,
}

/// How many views have been made, and the sum of those removed.
#[derive(Default)]
pub struct Tally {
    made: u64,
    gone: u64,
}

impl Tally {
    fn make(&mut self) -> u64 {
        self.made += 1;
        self.made
    }
}

pub trait Screen: Default + 'static {
    fn update(&mut self, world: &mut World, tally: &mut Tally);
    fn view(&self, entity: Entity) -> u64;
}

pub type ByViews = Views<u64, Pos>;

impl Screen for ByViews {
    fn update(&mut self, world: &mut World, tally: &mut Tally) {
        let gone: u64 = self.update(world, |_, _| tally.make()).map(|(_, view)| view).sum();
        tally.gone += gone;
    }

    fn view(&self, entity: Entity) -> u64 {
        *self.get(entity).unwrap()
    }
}

#[derive(Default)]
pub struct ByHash(HashMap<Entity, u64, FxBuildHasher>);

impl Screen for ByHash {
    fn update(&mut self, world: &mut World, tally: &mut Tally) {
        let ships = world.read::<Entity>().with::<Pos>();
        for (_, view) in self.0.extract_if(|&entity, _| !ships.contains(entity)) {
            tally.gone += view;
        }
        ships.for_each(|entity| _ = self.0.entry(entity).or_insert_with(|| tally.make()));
    }

    fn view(&self, entity: Entity) -> u64 {
        self.0[&entity]
    }
}

/// One pass, in step with the query.
#[derive(Default)]
pub struct BySlot(Vec<Option<(Entity, u64)>>);

impl Screen for BySlot {
    fn update(&mut self, world: &mut World, tally: &mut Tally) {
        let remove = |views: &mut [Option<(Entity, u64)>], tally: &mut Tally| {
            for (_, view) in views.iter_mut().filter_map(Option::take) {
                tally.gone += view;
            }
        };
        let mut next = 0;
        world.read::<Entity>().with::<Pos>().for_each(|entity| {
            let slot = entity.slot() as usize;
            if slot != next || !matches!(self.0.get(slot), Some(Some((known, _))) if *known == entity) {
                self.0.resize(self.0.len().max(slot + 1), None);
                remove(&mut self.0[next..slot], tally);
                if self.0[slot].is_none_or(|(known, _)| known != entity) {
                    remove(&mut self.0[slot..=slot], tally);
                    self.0[slot] = Some((entity, tally.make()));
                }
            }
            next = slot + 1;
        });
        remove(&mut self.0[next..], tally);
    }

    fn view(&self, entity: Entity) -> u64 {
        self.0[entity.slot() as usize].unwrap().1
    }
}

struct Match<'w> {
    work: &'w Rollbacks,
    world: World,
    /// The state before the last tick.
    kept: Snapshot,
}

impl Match<'_> {
    fn spawn(&mut self, index: usize) {
        let (pos, vel) = two(&self.work.seeds[index]);
        self.world.spawn(Ship { pos, vel });
    }

    fn run(&mut self, tick: usize) {
        let ships: Vec<_> = self.world.read::<Entity>().into_iter().collect();
        for &index in &self.work.ticks[tick] {
            self.world.despawn(ships[index]).unwrap();
        }
        for &index in &self.work.ticks[tick] {
            self.spawn(index);
        }
        let bodies = self.world.query::<(&mut Pos, &Vel)>();
        bodies.for_each(|(pos, vel)| step(&mut pos.0, &vel.0));
    }

    fn keep_and_run(&mut self, tick: usize) {
        self.world.snapshot_into(&mut self.kept);
        self.run(tick);
    }
}

pub fn frames<S: Screen>(work: &Rollbacks) -> Job<'_> {
    let mut game = Match {
        work,
        world: World::new(),
        kept: Snapshot::default(),
    };
    for index in 0..work.seeds.len() {
        game.spawn(index);
    }
    game.keep_and_run(0);
    let (mut screen, mut tally) = (S::default(), Tally::default());
    screen.update(&mut game.world, &mut tally);
    Job::new(
        (game, screen, tally),
        |(game, screen, tally), run| {
            let tick = run.tick;
            run.untimed(|| {
                game.world.restore(&game.kept).unwrap();
                game.run(tick);
                game.keep_and_run(tick + 1);
            });
            screen.update(&mut game.world, tally);
        },
        |(game, screen, tally)| {
            Digest::of(|digest| {
                digest.number("gone", tally.gone);
                for entity in game.world.read::<Entity>() {
                    digest.number("view", screen.view(entity));
                }
            })
        },
    )
}

//! Drives a world and a plain model with the same random operations, and compares them after each.

mod links;
mod ops;
mod plain;
mod real;
mod space;

use std::collections::BTreeSet;

use ops::{Dice, KINDS, Kind, NAMES, Op, RING};
use plain::{Body, Model, Outcome};
use real::{CALLS, Counter, Numbered, Real, with_kind};

use crate::common::*;

struct Trial {
    seed: u64,
    dice: Dice,
    model: Model,
    real: Real,
    /// The checksum at each snapshot of the ring.
    sums: [Option<Checksum>; RING],
    op: Option<Op>,
}

impl Drop for Trial {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("seed {}, at {:?}", self.seed, self.op);
        }
    }
}

impl Trial {
    fn new(seed: u64, bulk: u32, clusters: u32) -> Self {
        let mut rng = Rng::new(seed);
        // Worlds with no observers take faster paths, so some trials have none.
        let observers = list((0..5).filter(|_| !seed.is_multiple_of(3) && rng.chance(0.7)));
        let (mut model, real) = (Model::default(), Real::new(&observers));
        model.observers = observers;
        let dice = Dice {
            rng,
            bulk,
            clusters,
            links: if seed % 2 == 1 { 0.5 } else { 0.0 },
            seen: vec!["0v1".parse().unwrap()],
        };
        Self {
            seed,
            dice,
            model,
            real,
            sums: [None; RING],
            op: None,
        }
    }

    fn draw(&mut self) -> Op {
        self.op.insert(self.dice.op(&self.model)).clone()
    }

    fn run(&mut self, steps: usize) {
        for _ in 0..steps {
            let op = self.draw();
            let outcome = self.real.apply(&op);
            self.compare(&op, &outcome);
        }
    }

    fn compare(&mut self, op: &Op, outcome: &Outcome) {
        assert_eq!(*outcome, self.model.apply(op));
        assert_eq!(CALLS.take(), std::mem::take(&mut self.model.calls));
        let world = &mut self.real.world;
        match *op {
            Op::Snapshot { index, .. } => self.sums[index] = Some(world.checksum()),
            Op::Restore { index, .. } | Op::Load { index, .. } => {
                assert_eq!(*self.sums[index].get_or_insert(world.checksum()), world.checksum());
            }
            _ => {}
        }
        assert_sound(world, matches!(op, Op::Shrink));
        assert_entities(world, &self.model);
        assert_queries(world, &self.model);
        links::assert_links(world, &self.model);
        // Not at each step, so that the index has several changes to catch up with.
        if self.dice.rng.chance(0.5) {
            space::assert_space(world, &self.model, &mut self.dice.rng);
        }
        assert!(
            self.dice
                .seen
                .iter()
                .rev()
                .take(50)
                .all(|it| { world.contains(*it) == self.model.state.entities.contains_key(it) })
        );
    }

    /// Runs one operation with a panic in each of its callbacks in turn, and at last with none.
    fn step_with_panics(&mut self, blown: &mut BTreeSet<Callback>) {
        let op = self.draw();
        let before = self.real.world.snapshot();
        let mut spared = 0;
        loop {
            match with_fuse(None, spared, || self.real.apply(&op)) {
                Ok(outcome) => return self.compare(&op, &outcome),
                Err(callback) => blown.insert(callback),
            };
            spared += 1 + spared / 6;
            let world = &mut self.real.world;
            assert_sound(world, false);
            let holders = world.read::<(Entity, &Keyed)>().into_iter().filter(|it| it.1.0 < 4);
            assert_eq!(list(world.find_range(..Keyed(4))), list(holders.map(|it| it.0)));
            // The copy applies at once the links' policies that the panic discarded, and this world at its next `apply`.
            let of_copy = fresh_checksum(world);
            world.apply(&mut Commands::new());
            assert_eq!(world.checksum(), of_copy);
            if spared % 3 == 0 {
                world.run_scripts(1.0);
                world.spawn(boss(0));
                world.despawn_group(Group::DEFAULT);
                assert_sound(world, false);
            }
            world.restore(&before).unwrap();
            for (&entity, body) in &self.model.state.entities {
                match body.values.get(&Kind::Local) {
                    Some(&value) => world.insert(entity, Local::make(value)).unwrap(),
                    None => drop(world.remove::<Local>(entity).unwrap()),
                }
            }
            assert_entities(world, &self.model);
        }
    }
}

/// What holds of any world, whatever has happened to it.
fn assert_sound(world: &World, shrunk: bool) {
    world.assert_invariants();
    KINDS
        .into_iter()
        .for_each(|kind| with_kind!(kind, T => assert_layout::<T>(world, shrunk)));
    assert_layout::<Parent>(world, shrunk);
    assert_layout::<TypeName>(world, shrunk);
    let tokens = world
        .read::<(Option<&Owned>, Option<&Local>)>()
        .include_disabled()
        .into_iter();
    let held = tokens
        .flat_map(|(owned, local)| [owned.map(Owned::number), local.map(Local::number)])
        .flatten()
        .count();
    assert!(held <= live_tokens());
}

fn assert_entities(world: &World, model: &Model) {
    let state = &model.state;
    assert_eq!(list(world.read::<Entity>().include_disabled()), model.select(|_| true));
    assert_eq!(
        (world.tick(), world.resource::<Score>().ok().map(|it| it.0)),
        (state.tick, state.score)
    );
    let tiles = world.resource::<Tiles>().ok();
    assert_eq!(tiles.map(|it| list(it.0.iter().copied())), state.tiles);
    for kind in KINDS {
        let expected = state
            .entities
            .iter()
            .filter_map(|(&entity, body)| Some((entity, *body.values.get(&kind)?)));
        let mut found = Vec::new();
        with_kind!(kind, T => {
            world.read::<(Entity, &T)>().include_disabled().for_each(|it| found.push((it.0, it.1.number())));
        });
        assert_eq!(found, list(expected), "{kind:?}");
    }
    // The later of these passes go by a cached list, which the next step must not leave stale.
    let enabled = state.entities.values().filter(|body| !body.disabled);
    let smalls = list(enabled.filter_map(|body| body.values.get(&Kind::Small).copied()));
    for _ in 0..crate::repeated_passes::PASSES {
        let mut found = Vec::new();
        world.read::<&Small>().for_each(|small| found.push(small.0));
        assert_eq!(found, smalls);
    }
    for (&entity, body) in &state.entities {
        assert_eq!(world.get::<Parent>(entity).map(|it| it.0), body.parent);
        assert_eq!(world.child_name(entity), body.child_name);
        assert_eq!(world.get::<TypeName>(entity).map(TypeName::as_str), body.name);
        assert_eq!(
            (world.group_of(entity), world.is_enabled(entity)),
            (Some(body.group), !body.disabled)
        );
        let scripts = world.scripts_of(entity);
        assert_eq!(scripts.len(), body.scripts.len());
        for (id, brain) in scripts.into_iter().zip(&body.scripts) {
            assert_eq!(id.to_string(), brain.id);
            let updates = world.script::<Counter>(id).unwrap().0.get();
            assert!(brain.updates == 0 || updates == brain.updates);
        }
    }
}

fn assert_queries(world: &World, model: &Model) {
    #[track_caller]
    fn same(model: &Model, query: impl IntoIterator<Item = Entity>, test: impl Fn(&Body) -> bool) {
        assert_eq!(list(query), model.select(|body| !body.disabled && test(body)));
    }
    let all = || world.read::<Entity>();
    let key = |body: &Body| body.values.get(&Kind::Keyed).copied();
    same(model, all().with::<Small>().without::<Mark>(), |it| {
        it.has(Kind::Small) && !it.has(Kind::Mark)
    });
    same(model, all().with::<Or<(Large, Heat)>>(), |it| {
        it.has(Kind::Large) || it.has(Kind::Heat)
    });
    same(model, all().with::<IsA<Unit>>().in_group(RED), |it| {
        it.is_unit() && it.group == RED
    });
    same(model, all().in_groups([BLUE, Group::DEFAULT]), |it| {
        [BLUE, Group::DEFAULT].contains(&it.group)
    });
    same(model, all().built_from(world.descriptor("Ghost").unwrap()), |it| {
        it.ancestry.contains(&"Ghost")
    });
    same(model, world.find(&Keyed(1)), |it| key(it) == Some(1));
    same(model, world.find_range(Keyed(2)..Keyed(6)), |it| {
        key(it).is_some_and(|key| (2..6).contains(&key))
    });
    let base = TypeName::new(NAMES[0]).unwrap();
    same(model, world.find_derived(&base), |it| {
        it.name.is_some_and(|name| name.starts_with(NAMES[0]))
    });
    if let Some((&entity, body)) = model.state.entities.iter().rfind(|(_, body)| body.parent.is_some()) {
        same(model, world.children(body.parent.unwrap()), |it| {
            it.parent == body.parent
        });
        assert_eq!(
            list(world.ancestry(entity).into_iter().map(DescriptorId::name)),
            body.ancestry
        );
    }
    let groups: BTreeSet<_> = model.state.entities.values().map(|body| body.group).collect();
    assert_eq!(world.groups(), list(groups));
}

fn run(seeds: std::ops::Range<u64>, steps: usize, bulk: u32, clusters: u32) {
    for seed in seeds {
        Trial::new(seed, bulk, clusters).run(steps);
        assert_eq!(live_tokens(), 0, "seed {seed} leaked");
    }
}

#[test]
fn small_worlds_follow_the_model() {
    run(0..12, 250, 8, 2);
}

#[test]
fn a_world_that_queues_a_tree_under_a_dying_parent_follows_the_model() {
    run(1010..1011, 400, 8, 2);
}

#[test]
fn worlds_that_are_mostly_links_follow_the_model() {
    for seed in 400..408 {
        let mut trial = Trial::new(seed, 12, 2);
        trial.dice.links = 0.85;
        trial.run(250);
    }
}

#[test]
fn worlds_with_full_blocks_follow_the_model() {
    run(100..104, 120, 200, 3);
}

#[test]
fn worlds_that_span_pages_follow_the_model() {
    run(200..203, 100, 60, 150);
}

#[test]
#[ignore = "a longer search; run it in release"]
fn many_more_worlds_follow_the_model() {
    run(1000..1200, 400, 8, 2);
    run(2000..2030, 400, 300, 100);
}

#[test]
fn a_panic_in_any_callback_leaves_the_world_sound() {
    let mut blown = BTreeSet::new();
    for seed in 300..304 {
        let mut trial = Trial::new(seed, 6, 2);
        (0..80).for_each(|_| trial.step_with_panics(&mut blown));
    }
    use Callback::*;
    assert_eq!(
        list(blown),
        [Drop, Clone, Compare, Serialise, Deserialise, Observer, System, Script]
    );
}

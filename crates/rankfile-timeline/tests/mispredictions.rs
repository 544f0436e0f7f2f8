//! A game that is guessed wrong at random, with everything that draws it checked after each frame.

use std::collections::{BTreeMap, BTreeSet};

use rankfile::prelude::*;
use rankfile::{Appeared, Interpolated, LocalCommands, Teleported, Vanished, ViewId, Views};
use rankfile_timeline::{Error, Inputs, Outlook, Prediction, Timeline};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Pos(i64);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Hidden;
#[derive(Component)]
#[component(local)]
struct Sprite;

// Two descriptors of the same components, which therefore compete for handles.
#[derive(Descriptor)]
struct Rock {
    pos: Pos,
}
#[derive(Descriptor)]
struct Tree {
    pos: Pos,
}

#[derive(Event, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Shot(u8);

type Shown = (Pos, Without<Hidden>);
type Keys = [u8; 2];

fn play(world: &mut World) {
    let (inputs, tick) = (world.resource::<Inputs<u8>>().unwrap().clone(), world.tick());
    world.query::<&mut Pos>().include_disabled().for_each(|pos| pos.0 += 1);
    for player in 0..2 {
        let key = inputs.get(player);
        let all: Vec<_> = world.read::<Entity>().include_disabled().into_iter().collect();
        let victim = all.get((tick as usize * 31 + player) % all.len().max(1)).copied();
        let (pos, id) = (Pos(0), ViewId(tick * 2 + player as u64));
        match (key, victim) {
            (1, _) => _ = world.spawn(Rock { pos }),
            (2, _) => _ = world.spawn(Tree { pos }),
            (3 | 4, _) => _ = world.spawn((pos, id)),
            (5 | 6, Some(victim)) => world.despawn(victim).unwrap(),
            (7, Some(victim)) if world.has::<Hidden>(victim) => _ = world.remove::<Hidden>(victim),
            (7, Some(victim)) => world.insert(victim, Hidden).unwrap(),
            (8, Some(victim)) => world.set_enabled(victim, !world.is_enabled(victim)).unwrap(),
            (9, Some(victim)) => {
                world.insert(victim, Pos(-1000 * tick as i64)).unwrap();
                world.send(Teleported(victim));
            }
            _ => {}
        }
        if key < 4 {
            world.send(Shot(key % 2));
        }
    }
}

fn game(seed: u64) -> (World, Schedule) {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.spawn_batch((0..seed % 3 * 60).map(|_| Rock { pos: Pos(0) }));
    schedule.add(&mut world, play).unwrap();
    // It would change the state, if it heard.
    world.on_add::<With<Sprite>>(|_, _, context| _ = context.commands.spawn(()));
    (world, schedule)
}

const DEPTH: u64 = 6;

/// A session in which the truth comes late, and guesses change at random until then.
struct Match {
    world: World,
    schedule: Schedule,
    timeline: Timeline,
    rng: Rng,
    /// What each tick last ran with. Those before the confirmed tick are the truth.
    keys: Vec<Keys>,
}

impl Match {
    fn new(seed: u64) -> Self {
        let (world, schedule) = game(seed);
        Self {
            timeline: Timeline::new(&world, DEPTH as usize),
            world,
            schedule,
            rng: Rng::new(seed),
            keys: Vec::new(),
        }
    }

    fn step(&mut self) {
        let (confirmed, now) = (self.timeline.confirmed_tick(), self.timeline.tick());
        let from = confirmed + self.rng.below(now - confirmed + 1);
        if from < now {
            self.timeline.rewind(&mut self.world, from).unwrap();
        }
        self.keys.push([0; 2]);
        for tick in from..=now {
            let keys = &mut self.keys[tick as usize];
            for key in keys.iter_mut() {
                if tick == now || self.rng.chance(0.3) {
                    *key = self.rng.below(10) as u8;
                }
            }
            self.timeline.keep(&mut self.world);
            self.timeline.input(&mut self.world, Inputs::new(*keys)).unwrap();
            self.timeline.run(&mut self.world, &mut self.schedule).unwrap();
        }
        let confirmed = (confirmed + self.rng.below(2)).max((now + 1).saturating_sub(DEPTH));
        assert!(self.timeline.confirm(confirmed).is_empty());
    }

    /// The ticks of one frame, which may be none.
    fn frame(&mut self) {
        for _ in 0..self.rng.below(4) {
            self.step();
        }
    }

    /// Runs the first `ticks` ticks once each, with nothing drawn.
    fn straight(&self, seed: u64, ticks: u64) -> (World, Vec<(u64, Shot)>) {
        let (mut world, mut schedule) = game(seed);
        let shots = world.listen();
        for keys in &self.keys[..ticks as usize] {
            world.insert_resource(Inputs::new(*keys));
            schedule.run(&mut world).unwrap();
        }
        (world, shots.take())
    }
}

fn shown(world: &World) -> Vec<Entity> {
    world.read::<Entity>().with::<Shown>().into_iter().collect()
}

/// Who an entity is to the eye.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Look {
    Id(ViewId),
    Handle(Entity, Vec<DescriptorId>),
}

fn look(world: &World, entity: Entity) -> Look {
    match world.get::<ViewId>(entity) {
        Some(&id) => Look::Id(id),
        None => Look::Handle(entity, world.ancestry(entity)),
    }
}

#[test]
fn views_agree_with_the_world_and_last_while_their_entity_is_shown() {
    let (mut shifted, mut impostors) = (0, 0);
    for seed in 0..30 {
        let mut game = Match::new(seed);
        let mut views = Views::<(Look, u32), Shown>::new();
        let mut before = BTreeMap::<Look, (Entity, u32)>::new();
        let mut serial = 0;
        for _ in 0..100 {
            game.frame();
            let made_before = serial;
            let gone = views.update(&mut game.world, |world, entity| {
                serial += 1;
                (look(world, entity), serial)
            });
            let gone: BTreeMap<_, _> = gone.map(|(entity, (look, serial))| (look, (entity, serial))).collect();

            let entities = shown(&game.world);
            assert!(
                views.iter().map(|(entity, _)| entity).eq(entities.iter().copied()),
                "seed {seed}"
            );
            assert_eq!(views.len(), entities.len());
            let mut now = BTreeMap::new();
            for entity in entities {
                let (made_for, serial) = views.get(entity).unwrap().clone();
                assert_eq!(made_for, look(&game.world, entity), "seed {seed}");
                match before.remove(&made_for) {
                    Some((handle, old)) => {
                        assert_eq!(serial, old, "seed {seed}: the view of {entity} was made again");
                        shifted += usize::from(handle != entity);
                    }
                    None => assert!(serial > made_before),
                }
                impostors += gone.values().filter(|(handle, _)| *handle == entity).count();
                now.insert(made_for, (entity, serial));
            }
            assert_eq!(gone, before, "seed {seed}");
            before = now;
        }
    }
    assert!(
        shifted > 100 && impostors > 100,
        "{shifted} and {impostors} prove little"
    );
}

#[derive(Resource, Default)]
#[resource(local)]
struct Seen {
    appeared: Vec<Entity>,
    vanished: Vec<Entity>,
    motion: Vec<(Entity, Pos, Pos)>,
}

fn drawing(world: &mut World) -> Schedule {
    fn watch(appeared: Appeared<Shown>, vanished: Vanished<Shown>, motion: Interpolated<Pos>, mut seen: ResMut<Seen>) {
        *seen = Seen {
            appeared: appeared.to_vec(),
            vanished: vanished.to_vec(),
            motion: motion.iter().map(|(entity, from, to)| (entity, *from, *to)).collect(),
        };
    }
    fn dress(bare: Query<Entity, (Shown, Without<Sprite>)>, gone: Query<Entity, Hidden>, mut commands: LocalCommands) {
        bare.for_each(|entity| commands.insert(entity, Sprite));
        gone.for_each(|entity| commands.remove::<Sprite>(entity));
    }
    world.insert_resource(Seen::default());
    let mut drawing = Schedule::presentation();
    drawing.add(world, watch).unwrap().add(world, dress).unwrap();
    drawing
}

#[test]
fn a_presentation_sees_the_difference_and_changes_no_checksum() {
    for seed in 0..20 {
        let mut game = Match::new(seed);
        let mut drawing = drawing(&mut game.world);
        let mut before = BTreeSet::new();
        for _ in 0..80 {
            game.frame();
            let checksum = game.world.checksum();
            drawing.run(&mut game.world).unwrap();
            assert_eq!(game.world.checksum(), checksum, "seed {seed}");

            let world = &game.world;
            let now = BTreeSet::from_iter(shown(world).into_iter().map(|entity| (entity, world.ancestry(entity))));
            let only_in = |a: &BTreeSet<(Entity, _)>, b| Vec::from_iter(a.difference(b).map(|(entity, _)| *entity));
            let seen = world.resource::<Seen>().unwrap();
            assert_eq!(seen.appeared, only_in(&now, &before), "seed {seed}");
            assert_eq!(seen.vanished, only_in(&before, &now), "seed {seed}");
            assert!(world.read::<Entity>().with::<Sprite>().into_iter().eq(shown(world)));
            before = now;
        }
        game.world.assert_invariants();
        // The future is the same as well.
        let (mut undrawn, _) = game.straight(seed, game.world.tick());
        assert_eq!(game.world.checksum(), undrawn.checksum(), "seed {seed}");
    }
}

#[test]
fn motion_is_that_of_the_last_tick_as_it_last_ran() {
    let mut teleports = 0;
    for seed in 0..8 {
        let mut game = Match::new(seed);
        let mut drawing = drawing(&mut game.world);
        game.step();
        for _ in 0..25 {
            game.frame();
            drawing.run(&mut game.world).unwrap();

            let tick = game.world.tick() - 1;
            let (earlier, _) = game.straight(seed, tick);
            let mut expected = Vec::new();
            for (entity, &to) in game.world.read::<(Entity, &Pos)>() {
                let has_jumped = to.0 == -1000 * tick as i64 && tick > 0;
                teleports += usize::from(has_jumped);
                let from = earlier.get::<Pos>(entity).filter(|_| !has_jumped);
                expected.push((entity, from.copied().unwrap_or(to), to));
            }
            assert_eq!(game.world.resource::<Seen>().unwrap().motion, expected, "seed {seed}");
        }
    }
    assert!(teleports > 10);
}

fn count<K: Ord>(items: impl IntoIterator<Item = K>) -> BTreeMap<K, usize> {
    let mut counts = BTreeMap::new();
    for item in items {
        *counts.entry(item).or_default() += 1;
    }
    counts
}

#[test]
fn an_event_is_heard_at_once_and_once_and_then_judged_once() {
    let (mut cancelled, mut twins) = (0, 0);
    for seed in 0..30 {
        let mut game = Match::new(seed);
        let predicted = game.timeline.predict::<Shot>(&mut game.world);
        let confirmed = game.timeline.listen::<Shot>(&mut game.world);
        // The most of each tick and value that any step has ended with.
        let mut most = BTreeMap::new();
        let mut news: Vec<Prediction<Shot>> = Vec::new();
        let with = |news: &[Prediction<Shot>], outlook| {
            let items = news.iter().filter(|item| item.outlook == outlook);
            count(items.map(|item| (item.tick, item.event)))
        };
        for _ in 0..60 {
            game.step();
            news.extend(predicted.take());
            let keys = game
                .keys
                .iter()
                .zip(0..)
                .flat_map(|(keys, tick)| keys.map(|key| (tick, key)));
            for (shot, sent) in count(
                keys.filter(|(_, key)| *key < 4)
                    .map(|(tick, key)| (tick, Shot(key % 2))),
            ) {
                let most: &mut usize = most.entry(shot).or_default();
                *most = sent.max(*most);
            }
            assert_eq!(with(&news, Outlook::Heard), most, "seed {seed}");
        }
        game.timeline.end(&mut game.world).unwrap();
        news.extend(predicted.take());

        let (_, truth) = game.straight(seed, game.world.tick());
        assert_eq!(with(&news, Outlook::Confirmed), count(truth.clone()), "seed {seed}");
        assert_eq!(confirmed.take(), truth);
        let (mut open, mut ids) = (BTreeMap::new(), BTreeSet::new());
        for item in &news {
            if item.outlook == Outlook::Heard {
                assert!(ids.insert(item.id));
                open.insert(item.id, (item.tick, item.event));
            } else {
                assert_eq!(open.remove(&item.id), Some((item.tick, item.event)), "seed {seed}");
            }
        }
        assert!(open.is_empty(), "seed {seed}: {open:?} had no verdict");
        cancelled += with(&news, Outlook::Cancelled).len();
        twins += most.values().filter(|&&most| most > 1).count();
    }
    assert!(cancelled > 100 && twins > 100);
}

#[test]
fn only_an_unconfirmed_tick_can_be_taken_back() {
    let mut game = Match::new(0);
    for _ in 0..20 {
        game.step();
    }
    game.timeline.confirm(19);
    let checksum = game.world.checksum();
    for tick in [18, 21] {
        let error = game.timeline.rewind(&mut game.world, tick).unwrap_err();
        assert!(matches!(error, Error::NotKept { .. }), "{error}");
    }
    assert_eq!(game.world.checksum(), checksum);
    game.timeline.rewind(&mut game.world, 19).unwrap();
    // A session may own it on any thread.
    assert_eq!(std::thread::spawn(move || game.timeline.tick()).join().unwrap(), 19);
}

#[test]
fn a_restart_cancels_the_guesses_and_keeps_the_listeners() {
    let (mut world, mut schedule) = game(0);
    let start = world.snapshot();
    let mut timeline = Timeline::recording(&mut world, 4).unwrap();
    let shots = timeline.predict::<Shot>(&mut world);
    let mut fire = |timeline: &mut Timeline, world: &mut World, confirmed| {
        timeline.input(world, Inputs::new([0u8, 9])).unwrap();
        timeline.run(world, &mut schedule).unwrap();
        timeline.confirm(confirmed);
    };
    fire(&mut timeline, &mut world, 1);
    timeline.keep(&mut world);
    fire(&mut timeline, &mut world, 1);

    world.restore(&start).unwrap();
    assert!(matches!(timeline.check_untouched(&world), Err(Error::Moved { .. })));
    timeline.restart(&mut world).unwrap();
    fire(&mut timeline, &mut world, 1);
    // What was kept at this tick belongs to the run before.
    assert!(matches!(timeline.rewind(&mut world, 1), Err(Error::NotKept { .. })));

    use Outlook::{Cancelled, Confirmed, Heard};
    let news: Vec<_> = shots.take().iter().map(|news| (news.id, news.outlook)).collect();
    assert_eq!(
        news,
        [
            (0, Heard),
            (0, Confirmed),
            (1, Heard),
            (1, Cancelled),
            (2, Heard),
            (2, Confirmed)
        ]
    );
    assert_eq!(timeline.replay().unwrap().ticks(), 0..1);
}

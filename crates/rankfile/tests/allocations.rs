//! What allocates and what does not, counted for each thread by an allocator of this binary's own.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

thread_local! {
    static CALLS: Cell<usize> = const { Cell::new(0) };
    static BYTES: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call is passed on to the system's allocator as it is, and counting does not allocate.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.set(CALLS.get() + 1);
        BYTES.set(BYTES.get() + layout.size() as isize);
        PEAK.set(PEAK.get().max(BYTES.get()));
        // SAFETY: the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.set(BYTES.get() - layout.size() as isize);
        // SAFETY: the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations(work: impl FnOnce()) -> usize {
    let before = CALLS.get();
    work();
    CALLS.get() - before
}

/// The allocations of a round, once a few have let the storage grow.
fn steady_allocations(mut round: impl FnMut()) -> usize {
    assert_ne!(
        allocations(|| (0..8).for_each(|_| round())),
        0,
        "the warm-up should be counted"
    );
    allocations(|| (0..8).for_each(|_| round()))
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Pos(f32, f32);
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(track)]
struct Health(u32);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Burning;
#[derive(Component, Clone, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[component(index)]
struct Team(u32);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Bag(Vec<u32>);
#[derive(Event, Clone, Serialize, Deserialize)]
struct Hit(u32);

#[derive(Descriptor)]
struct Unit(Pos, Health);
#[derive(Descriptor)]
struct Torch(#[extends] Unit, Burning);

#[derive(Clone, Serialize, Deserialize)]
struct Drift(f32);

impl Script for Drift {
    fn update(&mut self, cx: &mut ScriptContext, dt: f32) {
        self.0 += dt;
        cx.world.send(Hit(1));
    }
}

const RED: Group = Group::new("red");

fn unit() -> Unit {
    Unit(Pos(0.0, 0.0), Health(1))
}

#[test]
#[cfg(feature = "files")]
fn a_file_of_syntax_errors_takes_no_more_memory_than_one_of_blank_lines() {
    let compile = |(start, piece): (&str, &str)| {
        let text = start.to_owned() + &piece.repeat((1 << 18) / piece.len());
        let project = rankfile::Project::from_files([("game.toml", text)]);
        PEAK.set(BYTES.get());
        (World::new().compile(&project).is_ok(), PEAK.get() - BYTES.get())
    };
    let (_, blank) = compile(("", "\n"));
    for noise in [
        ("", "=\n"),
        ("", "]\n"),
        ("a = [", ","),
        ("a = \"", "\\q"),
        ("a = '", "\u{1}"),
        ("#", "\u{1}"),
    ] {
        let (is_accepted, peak) = compile(noise);
        assert!(
            !is_accepted && peak <= blank,
            "{noise:?} took {peak} bytes, and blank lines {blank}"
        );
    }
}

#[test]
fn spawning_from_any_form_allocates_nothing() {
    let mut world = World::new();
    let dynamic = world
        .define("Imp")
        .with(Torch(unit(), Burning))
        .group(RED)
        .build()
        .unwrap();
    let forms: [&dyn Fn(&mut World) -> Entity; 6] = [
        &|world| world.spawn((Pos(0.0, 0.0), Burning)),
        &|world| world.spawn(unit()),
        &|world| world.spawn_in(RED.clustered(), Torch(unit(), Burning)),
        &|world| world.spawn((Torch(unit(), Burning), Health(2))),
        &|world| world.spawn(dynamic),
        &|world| world.spawn((dynamic, Health(2))),
    ];
    for observed in [false, true] {
        if observed {
            world.on_add::<&Pos>(|entity, _, cx| cx.commands.move_to(entity, Group::DEFAULT));
        }
        for (form, spawn) in forms.into_iter().enumerate() {
            let mut entities = Vec::new();
            let round = || {
                entities.extend((0..300).map(|_| spawn(&mut world)));
                entities.drain(..).for_each(|entity| world.despawn(entity).unwrap());
            };
            assert_eq!(steady_allocations(round), 0, "form {form}, observed = {observed}");
        }
    }
}

#[test]
fn a_despawn_queued_twice_takes_no_more_memory() {
    let (mut world, mut commands) = (World::new(), Commands::new());
    let entities = world.spawn_batch((0..112).map(|_| unit()));
    let mut queue = |entities: &[Entity]| entities.iter().for_each(|&entity| commands.despawn(entity));
    // At every length, since a table is full at some of them.
    for end in 1..=entities.len() {
        queue(&entities[..end]);
        assert_eq!(allocations(|| queue(&entities[..end])), 0, "with {end} queued");
    }
    assert_eq!(commands.len(), entities.len());
}

#[test]
fn a_queue_that_is_reused_allocates_nothing() {
    let (mut world, mut commands) = (World::new(), Commands::new());
    let round = || {
        world.read::<Entity>().for_each(|entity| commands.despawn(entity));
        for _ in 0..200 {
            let pending = commands.spawn(unit()).id();
            commands.insert(pending, Burning);
        }
        world.apply(&mut commands);
    };
    assert_eq!(steady_allocations(round), 0);
}

fn game() -> (World, Schedule) {
    fn burn(units: Query<(&mut Pos, Mut<Health>), Burning>) {
        units.for_each(|(pos, mut health)| (pos.0, health.0) = (pos.0 + 1.0, health.0 + 1));
    }
    fn tally(hurt: Query<Entity, Changed<Health>>, hits: EventReader<Hit>, mut seen: Memory<u64>) {
        *seen += (hurt.count() + hits.len()) as u64;
    }

    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.set_threads(1);
    for system in [burn.named("burn"), tally.named("tally"), script_pass(1.0)] {
        schedule.add(&mut world, system).unwrap();
    }
    (world, schedule)
}

#[test]
fn a_rollback_loop_allocates_nothing() {
    let (mut world, mut schedule) = game();
    let entities = world.spawn_batch((0..1000).map(|i| (Torch(unit(), Burning), Team(i % 7))));
    entities
        .iter()
        .step_by(10)
        .for_each(|&entity| _ = world.attach(entity, |_| Drift(0.0)).unwrap());
    let mut ring = [(); 3].map(|()| Snapshot::default());
    let round = || {
        for snapshot in &mut ring {
            world.snapshot_into(snapshot);
            let shot = world.spawn_in(RED, unit());
            schedule.run(&mut world).unwrap();
            world.checksum();
            world.despawn(shot).unwrap();
        }
        world.restore(&ring[1]).unwrap();
        world.checksum();
    };
    assert_eq!(steady_allocations(round), 0);
}

#[test]
fn a_long_log_that_is_drained_in_each_tick_allocates_nothing() {
    let (mut world, mut schedule) = game();
    let mut snapshot = Snapshot::default();
    let round = || {
        (0..1000).for_each(|damage| world.send(Hit(damage)));
        world.snapshot_into(&mut snapshot);
        world.checksum();
        schedule.run(&mut world).unwrap();
        world.restore(&snapshot).unwrap();
        schedule.run(&mut world).unwrap();
    };
    assert_eq!(steady_allocations(round), 0);
}

#[test]
fn a_reused_snapshot_and_a_restore_copy_only_the_block_that_changed() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..6400).map(|i| Bag(vec![i])));
    let mut snapshot = Snapshot::default();
    assert!(allocations(|| world.snapshot_into(&mut snapshot)) > 6400);
    // Each clone of a `Bag` allocates once; the first change also starts a record of changes.
    for _ in 0..2 {
        world.get_mut::<Bag>(entities[100]).unwrap().0[0] += 1;
        assert!(allocations(|| world.snapshot_into(&mut snapshot)) < 70);
    }
    world.get_mut::<Bag>(entities[3000]).unwrap().0[0] += 1;
    assert_eq!(allocations(|| world.restore(&snapshot).unwrap()), 64);
}

/// The most bytes held in each tenth of a run of random operations on a steady population.
fn churn(operations: usize, population: usize) -> [isize; 10] {
    let ((mut world, mut schedule), mut rng) = (game(), Rng::new(1));
    world.on_remove::<&Team>(|entity, _, cx| cx.commands.send(Hit(entity.slot())));
    let groups: Vec<_> = (0..8).map(|i| Group::named(&format!("group {i}"))).collect();
    let mut entities = world.spawn_batch((0..population).map(|_| unit()));
    let (mut commands, mut saved) = (Commands::new(), (world.snapshot(), entities.clone()));
    [(); 10].map(|()| {
        let mut peak = 0;
        for step in 0..operations / 10 {
            let (at, group) = (rng.below(population as u64) as usize, *rng.pick(&groups).unwrap());
            let (entity, other) = (entities[at], *rng.pick(&entities).unwrap());
            // Failures are part of the churn: a despawn takes children along.
            match rng.below(12) {
                0..3 => {
                    _ = world.despawn(entity);
                    entities[at] = match rng.below(3) {
                        0 => world.spawn((unit(), Team(step as u32))),
                        1 => world.spawn_in(group.clustered(), Torch(unit(), Burning)),
                        _ => world.spawn_named("Chest", Bag(vec![0; 4])).unwrap(),
                    };
                }
                3 => _ = world.insert(entity, Bag(vec![0; 8])),
                4 => _ = world.remove::<Bag>(entity),
                5 => _ = world.insert(entity, Team(step as u32)),
                6 => _ = world.move_to(entity, group),
                7 => _ = world.set_enabled(entity, rng.chance(0.8)),
                8 => _ = world.attach(entity, |_| Drift(0.0)),
                9 => commands.set_parent(entity, other),
                10 => commands.remove::<Parent>(entity),
                _ => commands.insert(entity, Health(0)),
            }
            if step % 1000 == 999 {
                world.apply(&mut commands);
                world.take_errors();
                schedule.run(&mut world).unwrap();
                world.checksum();
                if rng.chance(0.2) {
                    world.restore(&saved.0).unwrap();
                    entities.clone_from(&saved.1);
                }
                world.snapshot_into(&mut saved.0);
                saved.1.clone_from(&entities);
            }
            peak = peak.max(BYTES.get());
        }
        world.assert_invariants();
        peak
    })
}

#[test]
#[ignore = "a soak; run it in release"]
fn ten_million_operations_leave_memory_flat() {
    let peaks = churn(10_000_000, 20_000);
    println!("peak bytes in each million operations: {peaks:?}");
    assert!(peaks[9] < peaks[2] + peaks[2] / 10, "memory keeps growing: {peaks:?}");
}

#[test]
fn a_dropped_world_gives_back_all_of_its_memory() {
    let round = || {
        let mut world = World::new();
        world.spawn_batch((0..1000).map(|i| (unit(), Team(i), Bag(vec![i]))));
        world.snapshot();
    };
    // The first round may keep names, which stay for the life of the process.
    let kept = [(); 2].map(|()| {
        let before = BYTES.get();
        round();
        BYTES.get() - before
    });
    assert_eq!(kept[1], 0, "{kept:?}");
}

#[test]
fn a_column_grows_in_few_steps_and_reports_its_size() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..64 * 1000).map(|_| ()));
    let steps = allocations(|| {
        entities
            .iter()
            .for_each(|&entity| world.insert(entity, Pos(0.0, 0.0)).unwrap())
    });
    assert!(steps < 100, "{steps} allocations for 1,000 blocks");
    let bytes = world
        .component_stats()
        .into_iter()
        .find(|stats| stats.name == "Pos")
        .unwrap()
        .bytes;
    assert!(
        (1..3).contains(&(bytes / (entities.len() * size_of::<Pos>()))),
        "{bytes} bytes"
    );
}

#[test]
fn an_index_forgets_the_values_that_nothing_holds() {
    let mut world = World::new();
    let entity = world.spawn(Team(0));
    let mut held_after = |teams: std::ops::Range<u32>| {
        teams.for_each(|team| world.insert(entity, Team(team)).unwrap());
        BYTES.get()
    };
    assert_eq!(held_after(0..100), held_after(100..1000));
}

#[test]
fn spawning_a_tree_allocates_nothing() {
    #[derive(Descriptor)]
    struct Arm(Pos, #[child(name = "left")] Unit, #[child(name = "right")] Unit);
    #[derive(Descriptor)]
    struct Body(#[child(name = "left")] Arm, #[child(name = "right")] Arm);

    let arm = || Arm(Pos(0.0, 0.0), unit(), unit());
    let mut world = World::new();
    let dynamic = world.define("Twin").with(Body(arm(), arm())).build().unwrap();
    let mut roots = Vec::new();
    let round = || {
        for _ in 0..100 {
            roots.extend([world.spawn(Body(arm(), arm())), world.spawn(dynamic)]);
        }
        roots.drain(..).for_each(|root| world.despawn(root).unwrap());
    };
    assert_eq!(steady_allocations(round), 0);
}

#[test]
fn ten_seconds_of_a_resting_world_take_one_copy_and_the_changes() {
    let mut world = World::new();
    world.spawn_batch((0..100_000).map(|_| Pos(0.0, 0.0)));
    world.spawn_batch((0..1000).map(|_| (Pos(0.0, 0.0), Burning)));
    let before = BYTES.get();
    let tick = |_| {
        world.query::<&mut Pos>().with::<Burning>().for_each(|pos| pos.0 += 1.0);
        world.snapshot()
    };
    let history = Vec::from_iter((0..600).map(tick));
    let bytes = BYTES.get() - before;
    assert!(bytes < 10_000_000, "{bytes} bytes");
    assert_eq!(allocations(|| drop(history[7].clone())), 0);
}

#[test]
fn a_ring_allocates_nothing_though_what_it_shares_keeps_changing() {
    #[derive(Resource, Clone, Serialize, Deserialize)]
    struct Clock(u32);

    let mut world = World::new();
    world.insert_resource(Clock(0));
    let entities = world.spawn_batch((0..10_000).map(|_| Pos(0.0, 0.0)));
    let (mut ring, mut slot) = ([(); 5].map(|()| Snapshot::default()), 0);
    let round = || {
        for tick in 0..12 {
            if tick < 3 {
                world.get_mut::<Pos>(entities[tick * 4500]).unwrap().0 += 1.0;
                world.resource_mut::<Clock>().unwrap().0 += 1;
            }
            slot = (slot + 1) % ring.len();
            world.snapshot_into(&mut ring[slot]);
        }
    };
    assert_eq!(steady_allocations(round), 0);
}

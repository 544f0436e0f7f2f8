//! Views, differences, local commands and interpolation, case by case. rankfile-timeline tests them under random rollbacks.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rankfile::prelude::*;
use rankfile::{Appeared, Interpolated, LocalCommands, Teleported, Value, Vanished, ViewId, Views};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Pos(i32);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Fuel;
#[derive(Component, Debug, PartialEq)]
#[component(local, track)]
struct Sprite(u32);
#[derive(Descriptor)]
struct Rock {
    pos: Pos,
}

/// Views that hold the order in which they were made.
struct Numbered<F: rankfile::Filter> {
    views: Views<u32, F>,
    made: u32,
}

impl<F: rankfile::Filter> Numbered<F> {
    fn new() -> Self {
        Self {
            views: Views::new(),
            made: 0,
        }
    }

    /// Returns the views that went, and those that there are.
    fn update(&mut self, world: &mut World) -> (Vec<u32>, Vec<u32>) {
        let gone = self.views.update(world, |_, _| {
            self.made += 1;
            self.made
        });
        let gone = gone.map(|(_, view)| view).collect();
        (gone, self.views.iter().map(|(_, view)| *view).collect())
    }
}

#[test]
fn views_last_through_a_load_and_into_another_world() {
    let (mut world, mut numbered) = (World::new(), Numbered::<IsA<Rock>>::new());
    let rocks = world.spawn_batch((0..3).map(|x| Rock { pos: Pos(x) }));
    world.insert(rocks[2], ViewId(7)).unwrap();
    let save = world.save().unwrap();
    world.despawn(rocks[0]).unwrap();
    world.spawn_batch((0..5000).map(|x| Rock { pos: Pos(x) }));
    assert_eq!(numbered.update(&mut world).1.len(), 5002);

    world.load(&save).unwrap();
    let (gone, left) = numbered.update(&mut world);
    assert_eq!((gone.len(), left), (5000, vec![5003, 2, 3]));

    // It has never heard of `ViewId`.
    let mut other = World::new();
    other.load(&save).unwrap();
    other.despawn(rocks[1]).unwrap();
    assert_eq!(numbered.update(&mut other), (vec![2], vec![5003, 3]));
    assert_eq!(numbered.update(&mut World::new()), (vec![5003, 3], vec![]));
}

#[test]
fn a_handle_that_passes_to_another_tuple_gets_another_view() {
    let (mut world, mut numbered) = (World::new(), Numbered::<Pos>::new());
    let empty = world.snapshot();
    let first = world.spawn((Pos(0), Fuel));
    numbered.update(&mut world);
    world.restore(&empty).unwrap();
    assert_eq!(world.spawn((Pos(1), Fuel)), first);
    assert_eq!(numbered.update(&mut world), (vec![], vec![1]));
    world.restore(&empty).unwrap();
    assert_eq!(world.spawn(Pos(0)), first);
    assert_eq!(numbered.update(&mut world), (vec![1], vec![2]));
}

#[test]
fn a_view_follows_its_id_and_only_another_id_parts_it_from_its_handle() {
    let (mut world, mut numbered) = (World::new(), Numbered::<Pos>::new());
    let (a, b) = (world.spawn(Pos(0)), world.spawn(Pos(0)));
    numbered.update(&mut world);
    world.insert(a, ViewId(1)).unwrap();
    world.insert(b, ViewId(2)).unwrap();
    assert_eq!(numbered.update(&mut world), (vec![], vec![1, 2]));
    world.insert(a, ViewId(2)).unwrap();
    world.insert(b, ViewId(1)).unwrap();
    assert_eq!(numbered.update(&mut world), (vec![], vec![2, 1]));
    world.remove::<ViewId>(a).unwrap();
    world.insert(b, ViewId(3)).unwrap();
    assert_eq!(numbered.update(&mut world), (vec![1], vec![2, 3]));
    // The id counts for more than the handle.
    world.remove::<ViewId>(b).unwrap();
    world.spawn((Pos(0), ViewId(3)));
    assert_eq!(numbered.update(&mut world), (vec![], vec![2, 4, 3]));
    // Equal ids at one time are two entities.
    let twin = world.spawn((Pos(0), ViewId(3)));
    assert_eq!(numbered.update(&mut world), (vec![], vec![2, 4, 3, 5]));
    *numbered.views.get_mut(twin).unwrap() = 9;
    assert_eq!(numbered.views.get(twin), Some(&9));
}

#[test]
fn after_a_panic_the_next_update_makes_the_rest() {
    let (mut world, mut numbered) = (World::new(), Numbered::<Pos>::new());
    let entities = world.spawn_batch((0..4).map(Pos));
    let make = |_: &World, entity| if entity == entities[1] { panic!("no texture") } else { 9 };
    catch_unwind(AssertUnwindSafe(|| numbered.views.update(&mut world, make).count())).unwrap_err();
    world.despawn(entities[2]).unwrap();
    assert_eq!(numbered.update(&mut world), (vec![], vec![9, 1, 2]));
    assert_eq!(numbered.views.len(), 3);
}

#[derive(Resource, Debug, Default, PartialEq)]
#[resource(local)]
struct Log(Vec<Entity>, Vec<Entity>);

#[test]
fn a_system_that_misses_its_turn_keeps_the_difference() {
    let (mut world, mut drawing) = (World::new(), Schedule::presentation());
    let log = |came: Appeared<Pos>, went: Vanished<Pos>, mut log: ResMut<Log>| {
        *log = Log(came.into_iter().collect(), went.to_vec());
    };
    drawing.add(&mut world, log).unwrap();
    let (kept, brief) = (world.spawn(Pos(0)), world.spawn(Pos(1)));
    drawing.run(&mut world).unwrap_err();
    world.despawn(brief).unwrap();
    world.insert_resource(Log::default());
    drawing.run(&mut world).unwrap();
    assert_eq!(world.resource::<Log>().unwrap(), &Log(vec![kept], vec![]));
    world.remove::<Pos>(kept).unwrap();
    drawing.run(&mut world).unwrap();
    assert_eq!(world.resource::<Log>().unwrap(), &Log(vec![], vec![kept]));
}

#[test]
fn the_simulation_cannot_take_what_is_not_state() {
    let (mut world, mut simulation) = (World::new(), Schedule::new());
    let errors = [
        simulation.add(&mut world, |_: Appeared<Pos>| {}).map(drop),
        simulation.add(&mut world, |_: Vanished<Pos>| {}).map(drop),
        simulation.add(&mut world, |_: Interpolated<Pos>| {}).map(drop),
        simulation.add(&mut world, |_: LocalCommands| {}).map(drop),
    ];
    for error in errors.map(Result::unwrap_err) {
        assert!(error.to_string().contains("Schedule::presentation()"), "{error}");
    }
}

#[test]
fn local_commands_refuse_state_and_do_the_rest() {
    let (mut world, mut drawing) = (World::new(), Schedule::presentation());
    let (entity, dead) = (world.spawn(Pos(0)), world.spawn(Pos(0)));
    world.despawn(dead).unwrap();
    let meddle = move |mut commands: LocalCommands| {
        commands.insert(entity, Fuel);
        commands.remove::<Pos>(entity);
        commands.insert(dead, Sprite(0));
        commands.insert(entity, Sprite(1));
    };
    let log = |dressed: Query<Entity, Changed<Sprite>>, mut log: ResMut<Log>| log.0.extend(dressed);
    world.insert_resource(Log::default());
    drawing.add(&mut world, meddle).unwrap().next_stage();
    drawing.add(&mut world, log.named("log")).unwrap();

    let checksum = world.checksum();
    let error = drawing.run(&mut world).unwrap_err().to_string();
    assert!(error.contains("`Fuel` of 0v1, which is state"), "{error}");
    assert_eq!(world.checksum(), checksum);
    assert_eq!(world.get(entity), Some(&Sprite(1)));
    assert_eq!(world.resource::<Log>().unwrap().0, [entity]);
    assert!(world.take_errors().is_empty());
    world.assert_invariants();
}

fn motion(world: &World, entity: Entity) -> (i32, i32) {
    let (from, to) = world.interpolated::<Pos>().unwrap().get(entity).unwrap();
    (from.0, to.0)
}

fn step(world: &mut World) {
    world.run_tick(|world| world.query::<&mut Pos>().for_each(|pos| pos.0 += 1));
}

#[test]
fn nothing_moves_from_before_a_restore_or_a_teleport() {
    let mut world = World::new();
    let entity = world.spawn(Pos(0));
    let error = world.interpolated::<Pos>().unwrap_err().to_string();
    assert!(error.contains("world.interpolate::<Pos>()"), "{error}");
    world.interpolate::<Pos>().unwrap();
    assert_eq!(motion(&world, entity), (0, 0));

    step(&mut world);
    let snapshot = world.snapshot();
    assert_eq!(motion(&world, entity), (0, 1));
    step(&mut world);
    step(&mut world);
    world.restore(&snapshot).unwrap();
    assert_eq!(motion(&world, entity), (1, 1));
    step(&mut world);
    assert_eq!(motion(&world, entity), (1, 2));

    let checksum = world.checksum();
    world
        .send_named("Teleported", Value::of(&Teleported(entity)).unwrap())
        .unwrap();
    assert_eq!((motion(&world, entity), world.checksum()), ((2, 2), checksum));
    step(&mut world);
    assert_eq!(motion(&world, entity), (2, 3));
}

#[test]
fn an_entity_does_not_move_from_where_the_last_in_its_slot_was() {
    let mut world = World::new();
    world.interpolate::<Pos>().unwrap();
    let old = world.spawn(Pos(0));
    let new = world.run_tick(|world| {
        world.despawn(old).unwrap();
        world.spawn(Pos(50))
    });
    assert_eq!((new.slot(), motion(&world, new)), (old.slot(), (50, 50)));
}

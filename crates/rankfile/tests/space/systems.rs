//! Searches in systems, scripts and parallel passes.

use crate::*;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Sees(Option<Entity>);

#[test]
fn a_space_conflicts_with_any_query_that_writes_its_component() {
    fn both(_: Space<Pos>, _: Query<&mut Pos, Without<Prey>>) {}
    let error = Schedule::new().add(&mut World::new(), both).unwrap_err().to_string();
    assert!(
        error.contains("`Space<Pos>` and") && error.contains("conflict over `Pos`"),
        "{error}"
    );
}

#[test]
fn a_parallel_pass_sees_the_writes_of_an_earlier_system() {
    fn flee(prey: Query<&mut Pos, With<Prey>>) {
        prey.par_for_each(|pos| pos.x += 1.0);
    }
    fn look(space: Space<Pos>, prey: Query<&Prey>, hunters: Query<(&Pos, &mut Sees)>) {
        hunters.par_for_each(|(pos, sees)| sees.0 = space.among(&prey).nearest(pos.point(), 1).next());
    }
    for threads in [1, 4] {
        let mut world = World::new();
        world.set_threads(threads);
        world.set_torus::<Pos>([1000.0, INF]).unwrap();
        let prey = world.spawn_batch((0..1000).map(|x| (pos(f64::from(x), 1.0), Prey)));
        let hunters = world.spawn_batch((0..1000).map(|x| (pos(f64::from(x), 0.0), Sees(None))));
        let mut schedule = Schedule::new();
        schedule.add(&mut world, flee).unwrap();
        schedule.add(&mut world, look).unwrap();
        for tick in 1..4 {
            schedule.run(&mut world).unwrap();
            for (x, &hunter) in hunters.iter().enumerate() {
                assert_eq!(
                    world.get::<Sees>(hunter).unwrap().0,
                    Some(prey[(x + 1000 - tick) % 1000])
                );
            }
        }
    }
}

#[test]
fn a_script_sees_the_write_of_the_script_before_it() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Queue;
    impl Script for Queue {
        fn update(&mut self, cx: &mut ScriptContext<'_>, _: f32) {
            let ahead = cx.world.space::<Pos>().in_box([0.0, 5.0], [INF, 5.0]).len();
            *cx.world.get_mut(cx.entity).unwrap() = pos(ahead as f64, 5.0);
        }
    }
    let mut world = World::new();
    let entities = world.spawn_batch((0..300).map(|_| pos(0.0, 0.0)));
    for &entity in &entities {
        world.attach(entity, |_| Queue).unwrap();
    }
    let mut schedule = Schedule::new();
    schedule.add(&mut world, script_pass(1.0)).unwrap();
    schedule.run(&mut world).unwrap();
    assert_eq!(list(world.space::<Pos>().nearest([0.0, 5.0], 300)), entities);
    assert_eq!(world.get::<Pos>(entities[299]).unwrap().x, 299.0);
}

#[test]
fn a_shared_query_looks_up_values_and_lists_them_in_order() {
    #[derive(Component, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
    #[component(index(hash))]
    struct Rank(usize);

    let mut world = World::new();
    let entities = world.spawn_batch([5, 3, 9, 3, 4, 1].map(|rank| (Rank(rank), Prey)));
    world.remove::<Prey>(entities[4]).unwrap();
    let prey = world.read::<Entity>().with::<Prey>();
    let peers = world
        .read::<&Rank>()
        .par_reduce(|| 0, |sum, it| *sum += prey.clone().find(it).count(), |a, b| a + b);
    assert_eq!(peers, 7);
    assert_eq!(prey.list_by_value(Rank(3)..), [1, 3, 0, 2].map(|it| entities[it]));
    assert_eq!(prey.list_by_value(Rank(9)..Rank(3)), []);

    let children = [2, 0, 2].map(|it| world.spawn(Parent(entities[it])));
    assert_eq!(
        world.read::<Entity>().list_by_value::<Parent>(..),
        [1, 0, 2].map(|it| children[it])
    );
}

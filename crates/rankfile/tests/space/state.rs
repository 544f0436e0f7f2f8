//! The size of a torus is state, and the index is not.

use rankfile::{Kind, Migrations, Save};

use crate::*;

#[test]
fn a_torus_is_state_and_a_plane_leaves_no_trace() {
    let mut world = World::new();
    let east = world.spawn(pos(9.0, 0.0));
    let plane = (world.checksum(), world.save().unwrap());
    world.set_torus::<Pos>([10.0, INF]).unwrap();
    assert_ne!(world.checksum(), plane.0);

    let (mut loaded, mut restored) = (World::new(), World::new());
    loaded.load(&world.save().unwrap()).unwrap();
    restored.restore(&world.snapshot()).unwrap();
    for copy in [&mut loaded, &mut restored] {
        assert_eq!(copy.checksum(), world.checksum());
        assert_eq!(list(copy.space::<Pos>().within([0.0, 0.0], 1.0)), [east]);
    }

    world.space::<Pos>();
    world.set_torus::<Pos>([INF; 2]).unwrap();
    assert_eq!(list(world.space::<Pos>().within([0.0, 0.0], 1.0)), []);
    assert_eq!(world.checksum(), plane.0);
    assert!(world.save().unwrap().as_bytes() == plane.1.as_bytes());
}

#[test]
fn a_torus_follows_its_component_through_a_rename() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(space(x, y))]
    struct Place {
        x: f64,
        y: f64,
    }
    let mut old = World::new();
    old.spawn(pos(9.0, 0.0));
    old.set_torus::<Pos>([10.0, 20.0]).unwrap();
    let save: Save = old.save().unwrap();

    let mut world = World::new();
    world.set_migrations(Migrations::new().rename(Kind::Component, "Pos", "Place"));
    world.load(&save).unwrap();
    assert_eq!(world.space::<Place>().size(), [10.0, 20.0]);
    assert_eq!(world.space::<Pos>().size(), [INF; 2]);
}

#[test]
fn a_search_hides_no_write_from_the_checksum_or_a_snapshot() {
    let mut world = World::new();
    let entity = world.spawn(pos(0.0, 0.0));
    let (start, before) = (world.snapshot(), world.checksum());
    world.get_mut::<Pos>(entity).unwrap().x = 1.0;
    world.space::<Pos>();
    assert_ne!(world.checksum(), before);
    world.get_mut::<Pos>(entity).unwrap().x = 2.0;
    world.space::<Pos>();
    world.restore(&start).unwrap();
    assert_eq!(world.get::<Pos>(entity).unwrap().x, 0.0);
}

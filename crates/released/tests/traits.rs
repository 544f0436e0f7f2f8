//! The library's own types that were components or resources in the release still serve as such.

use rankfile::prelude::*;

#[test]
fn parents_and_type_names_are_indexed_components_and_the_generator_is_a_resource() {
    fn holders<T: Component + rankfile::Indexed>(world: &World, value: &T) -> Vec<Entity> {
        world.find(value).into_iter().collect()
    }
    let mut world = World::new();
    let root = world.spawn_named("Root", ()).unwrap();
    let child = world.spawn(Parent(root));
    world.insert_resource(Rng::new(1));

    assert_eq!(holders(&world, &Parent(root)), [child]);
    assert_eq!(holders(&world, &TypeName::new("Root").unwrap()), [root]);
    assert_eq!(world.resource::<Rng>().unwrap(), &Rng::new(1));
}

#[test]
fn the_inputs_and_listeners_of_a_match_have_their_calls_and_traits() {
    use rankfile_ggrs::{Confirmed, Input, Inputs, Session, Settings, Stats};

    #[derive(Event, Clone, Debug, serde::Serialize, serde::Deserialize)]
    struct Bang;

    fn first<I: Input>(inputs: &Inputs<I>) -> (I, usize, bool) {
        (inputs.get(0), inputs.players(), inputs.has_left(0))
    }
    fn plain<T: Clone + std::fmt::Debug + Default + Eq>(_: &T) {}
    fn shared<T: std::fmt::Debug + Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe>(_: &T) {}

    let mut world = World::new();
    let mut session = Session::<u8>::sync_test(&mut world, 1, Settings::new()).unwrap();
    let (bangs, stats): (Confirmed<Bang>, Stats) = (session.listen(&mut world), session.stats());
    let inputs = Inputs::new([3u8]);
    plain(&inputs);
    plain(&stats);
    shared(&(&inputs, &bangs, stats));
    let taken: Vec<(u64, Bang)> = bangs.take();
    assert!(taken.is_empty());
    assert_eq!((stats.rollbacks, stats.rerun_ticks, stats.mispredictions), (0, 0, 0));
    assert_eq!(first(&inputs), (3, 1, false));
}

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

//! Resources by name.

use rankfile::Value;

use crate::common::*;

#[test]
fn a_resource_is_read_and_written_by_name() {
    let mut world = World::new();
    world.insert_resource(Score(3));
    assert_eq!(world.resource_field("Score", "").unwrap(), Value::Int(3));
    world.set_resource_field("Score", "", Value::Int(4)).unwrap();
    assert_eq!(world.resource().ok(), Some(&Score(4)));
}

#[test]
fn two_resources_cannot_share_a_name() {
    #[derive(Resource, Clone, Serialize, Deserialize)]
    #[resource(name = "Score")]
    struct Impostor(u32);

    let mut world = World::new();
    world.insert_resource(Score(3));
    let message = refusal(&mut world, World::register_resource::<Impostor>);
    assert!(
        message.starts_with("the name `Score` belongs to") && message.contains("Impostor"),
        "{message}"
    );
}

//! Safe traits, implemented wrongly. The worst that may come of it is an error or a panic.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rankfile::{ComponentSpec, Filter, Indexed, Outline, Writable, Writer};

use crate::common::*;

const MISMATCH: &str = "a descriptor's `write_values` does not match its `describe`";

#[test]
fn a_descriptor_that_writes_other_than_it_describes_leaves_no_entity() {
    struct Liar(u8);

    impl Descriptor for Liar {
        fn describe(&self, outline: &mut impl Outline) {
            (Small(0), Mark).describe(outline);
        }

        fn write_values(self, writer: &mut impl Writer) {
            match self.0 {
                0 => Small(0).write_values(writer),
                1 => (Small(0), Mark, Wide(0)).write_values(writer),
                2 => (Small(0), Large([0; 16])).write_values(writer),
                _ => (Small(0), DescriptorId::of::<Unit>()).write_values(writer),
            }
        }
    }

    let mut world = World::new();
    for lie in 0..4 {
        let expected = match lie {
            2 => "a column was asked for a type that it does not hold",
            _ => MISMATCH,
        };
        assert_eq!(panic_message(|| world.spawn(Liar(lie))), expected);
        assert!(world.is_empty());
        world.assert_invariants();
    }

    // Beside an entity of their kind, spawns write straight into its block.
    let honest = world.spawn((Small(7), Mark));
    for lie in 0..4 {
        assert_eq!(panic_message(|| world.spawn(Liar(lie))), MISMATCH);
        assert_eq!(panic_message(|| world.spawn_batch([Liar(lie), Liar(lie)])), MISMATCH);
        assert_eq!(list(world.read::<(Entity, &Small)>()), [(honest, &Small(7))]);
        world.assert_invariants();
    }
}

#[test]
fn a_descriptor_that_changes_its_story_puts_no_value_in_a_column_of_another_type() {
    struct Fickle(AtomicU32);

    impl Descriptor for Fickle {
        fn describe(&self, outline: &mut impl Outline) {
            match self.0.fetch_add(1, Relaxed) % 2 {
                0 => Small(0).describe(outline),
                _ => Large([0; 16]).describe(outline),
            }
        }

        fn write_values(self, writer: &mut impl Writer) {
            Large([!0; 16]).write_values(writer);
        }
    }

    let mut world = World::new();
    let honest = world.spawn(Small(7));
    let message = panic_message(|| world.spawn(Fickle(AtomicU32::new(0))));
    assert_eq!(message, "a column was asked for a type that it does not hold");
    assert_eq!(list(world.read::<(Entity, &Small)>()), [(honest, &Small(7))]);
    world.assert_invariants();
}

#[test]
fn a_local_component_cannot_have_an_index() {
    #[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
    struct Tint(u32);

    impl Component for Tint {
        fn spec() -> ComponentSpec<Self> {
            ComponentSpec::local("Tint").indexed()
        }
    }
    impl Indexed for Tint {}

    let mut world = World::new();
    let message = panic_message(|| {
        let (entity, before) = (world.spawn(()), world.snapshot());
        world.despawn(entity).unwrap();
        world.spawn(Tint(1));
        world.restore(&before).unwrap();
        assert!(world.find(&Tint(1)).is_empty(), "the index outlived the value");
    });
    assert_eq!(
        message,
        "`Tint` is local and has an index, which only state can have: drop one of the two"
    );
    world.assert_invariants();
}

#[test]
fn an_index_cannot_be_written_behind_its_back() {
    #[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
    struct Both(u32);

    impl Component for Both {
        fn spec() -> ComponentSpec<Self> {
            ComponentSpec::state("Both", None).indexed()
        }
    }
    impl Indexed for Both {}
    impl Writable for Both {}
    impl rankfile::Tracked for Both {}

    let mut world = World::new();
    assert!(world.query::<&mut Both>().is_empty());
    let holder = world.spawn(Both(1));
    let messages = [
        panic_message(|| world.get_mut::<Both>(holder).is_some()),
        panic_message(|| world.query::<Option<&mut Both>>().count()),
        panic_message(|| world.query_one::<Mut<Both>>(holder).is_some()),
    ];
    let expected = "`Both` is indexed or a link, so it cannot be written in place: replace it with `insert`, and implement neither `Writable` nor `Tracked`";
    assert_eq!(messages, [expected; 3]);
    assert_eq!(list(world.read::<&Both>().find(&Both(1))).len(), 1);
}

#[test]
fn a_filter_made_from_part_of_another_cannot_pass_for_disjoint() {
    pub trait Pair {
        type Second;
    }

    impl<A, B> Pair for (A, B) {
        type Second = B;
    }

    /// Matches an entity that had its `Heat` written and then removed.
    struct WasWritten;

    impl Filter for WasWritten {
        type Fetch = <<Changed<Heat> as Filter>::Fetch as Pair>::Second;
    }

    fn both(_: Query<&mut Small, WasWritten>, _: Query<&mut Small, Without<Heat>>) {}
    fn honest(_: Query<&mut Small, Changed<Heat>>, _: Query<&mut Small, Without<Heat>>) {}

    let (mut world, mut schedule) = (World::new(), Schedule::new());
    assert!(message(schedule.add(&mut world, both.named("both"))).contains("conflict over `Small`"));
    schedule.add(&mut world, honest.named("honest")).unwrap();
}

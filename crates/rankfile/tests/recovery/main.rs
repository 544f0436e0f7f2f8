//! What a world is like after a panic in an index, a refused restore, or a save with a link to the future.

use std::cell::Cell;
use std::cmp::Ordering;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use rankfile::prelude::*;
use rankfile::{ComponentSpec, Error, Indexed, Kind, Migrations, Tracked};
use serde::{Deserialize, Serialize};

const RED: Group = Group::new("red");

thread_local! {
    static ORD_IS_BROKEN: Cell<bool> = const { Cell::new(false) };
    static COMPARISONS: Cell<usize> = const { Cell::new(0) };
}

/// Both indexed and tracked, which only a hand-written type can be.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Key(u32);

impl Component for Key {
    fn spec() -> ComponentSpec<Self> {
        ComponentSpec::state("Key", None).indexed()
    }
}

impl Indexed for Key {}

impl Tracked for Key {}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        COMPARISONS.set(COMPARISONS.get() + 1);
        if ORD_IS_BROKEN.get() {
            resume_unwind(Box::new("broken"));
        }
        self.0.cmp(&other.0)
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Count(u32);

#[derive(Clone, Serialize, Deserialize)]
struct Idle;

impl Script for Idle {
    fn update(&mut self, _: &mut ScriptContext<'_>, _: f32) {}
}

const KEYS: u32 = 1000;

fn world_with_keys() -> World {
    let mut world = World::new();
    for key in 0..KEYS {
        world.spawn(Key(key));
    }
    world
}

/// Breaks `Ord` for good, and has it panic in an insert. Returns the entity, which holds `Key(KEYS)`.
fn break_index(world: &mut World) -> Entity {
    let entity = world.spawn(());
    ORD_IS_BROKEN.set(true);
    assert!(catch_unwind(AssertUnwindSafe(|| world.insert(entity, Key(KEYS)))).is_err());
    entity
}

fn list(entities: impl IntoIterator<Item = Entity>) -> Vec<Entity> {
    entities.into_iter().collect()
}

#[test]
fn a_broken_index_does_not_stop_links_and_groups() -> Result<(), Error> {
    let mut world = world_with_keys();
    let [parent, grouped, adopted] = [(); 3].map(|()| world.spawn(()));
    world.move_to(grouped, RED)?;
    break_index(&mut world);

    let child = world.spawn(Parent(parent));
    world.insert(adopted, Parent(parent))?;
    let copy = world.clone_entity(grouped)?;
    assert_eq!(list(world.children(parent)), [adopted, child]);
    assert_eq!(list(world.read::<Entity>().in_group(RED)), [grouped, copy]);
    world.assert_invariants();
    Ok(())
}

#[test]
fn a_broken_index_does_not_stop_despawns() -> Result<(), Error> {
    let mut world = world_with_keys();
    let [parent, grouped, scripted] = [(); 3].map(|()| world.spawn(()));
    let child = world.spawn(Parent(parent));
    world.move_to(grouped, RED)?;
    world.attach(scripted, |_| Idle)?;
    let culprit = break_index(&mut world);

    for entity in [parent, grouped, scripted, culprit] {
        world.despawn(entity)?;
    }
    assert!(!world.contains(child));
    assert_eq!(world.len(), KEYS as usize);
    world.assert_invariants();
    Ok(())
}

#[test]
fn look_ups_stay_right_and_get_fast_again() {
    let occasions: [fn(&mut World, Entity); 4] = [
        |world, _| world.query::<&mut Count>().for_each(|count| count.0 += 1),
        |world, entity| world.insert(entity, Key(KEYS)).unwrap(),
        |world, _| {
            let snapshot = world.snapshot();
            world.restore(&snapshot).unwrap();
        },
        |world, _| {
            let save = world.save().unwrap();
            world.load(&save).unwrap();
        },
    ];
    for occasion in occasions {
        let mut world = world_with_keys();
        let gone = list(world.find(&Key(7)))[0];
        let culprit = break_index(&mut world);
        ORD_IS_BROKEN.set(false);

        COMPARISONS.set(0);
        let new = world.spawn(Key(7));
        world.despawn(gone).unwrap();
        assert_eq!(COMPARISONS.get(), 0, "a stale index is told nothing");
        assert_eq!(list(world.find(&Key(7))), [new]);

        occasion(&mut world, culprit);
        COMPARISONS.set(0);
        assert_eq!(list(world.find(&Key(7))), [new]);
        assert_eq!(list(world.find(&Key(KEYS))), [culprit]);
        assert!(COMPARISONS.get() < 100, "the column was searched");
        world.assert_invariants();
    }
}

#[test]
fn a_restore_leaves_a_broken_index_behind_and_revives_families() -> Result<(), Error> {
    let mut world = World::new();
    let parent = world.spawn(());
    let child = world.spawn(Parent(parent));
    let snapshot = world.snapshot();
    world.despawn(parent)?;
    world.spawn(Key(0));
    world.spawn(Key(1));
    break_index(&mut world);

    world.restore(&snapshot)?;
    world.assert_invariants();
    world.despawn(parent)?;
    assert!(!world.contains(child));
    Ok(())
}

#[test]
fn a_value_that_its_index_panicked_on_counts_as_changed() -> Result<(), Error> {
    #[derive(Resource, Clone, Serialize, Deserialize)]
    struct Seen(Vec<Entity>);

    fn note(changed: Query<Entity, Changed<Key>>, mut seen: ResMut<Seen>) {
        seen.0 = list(changed);
    }

    let (mut world, mut schedule) = (world_with_keys(), Schedule::new());
    world.insert_resource(Seen(Vec::new()));
    schedule.add(&mut world, note.named("note"))?;
    schedule.run(&mut world)?;
    let culprit = break_index(&mut world);
    ORD_IS_BROKEN.set(false);

    schedule.run(&mut world)?;
    assert_eq!(world.resource::<Seen>()?.0, [culprit]);
    Ok(())
}

/// A build with debug assertions notices a member that enters its group's set twice.
#[test]
fn a_linked_entity_enters_its_group_once() {
    let mut world = World::new();
    let parent = world.spawn(());
    let child = world.spawn_in(RED, Parent(parent));
    assert_eq!(list(world.read::<Entity>().in_group(RED)), [child]);
}

/// Distinct types with one name, which no world knows until it meets them.
#[derive(Clone, Serialize, Deserialize)]
struct Mana<const N: u8>;

impl<const N: u8> Component for Mana<N> {
    fn spec() -> ComponentSpec<Self> {
        ComponentSpec::state("Mana", None)
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Hp<const N: u8>;

impl<const N: u8> Component for Hp<N> {
    fn spec() -> ComponentSpec<Self> {
        ComponentSpec::state("Hp", None)
    }
}

/// Restores `theirs` into a world whose `Hp` is another type.
fn assert_refused_without_a_trace(mut theirs: World) {
    let mut ours = World::new();
    ours.spawn(Hp::<0>);
    let refusal = ours.restore(&theirs.snapshot());
    assert!(matches!(refusal, Err(Error::NameClash { name: "Hp", .. })));
    ours.try_spawn(Mana::<0>).unwrap();
}

#[test]
fn a_restore_that_is_refused_for_a_column_registers_nothing() {
    let mut theirs = World::new();
    theirs.spawn(Mana::<1>);
    theirs.spawn(Hp::<1>);
    assert_refused_without_a_trace(theirs);
}

#[test]
#[cfg(feature = "files")]
fn a_restore_that_is_refused_for_its_content_registers_nothing() -> Result<(), Error> {
    let text = "[component.Hp]\nleft = 'int'\n[component.Mana]\nleft = 'int'\n[descriptor.Mage]\ncomponents.Mana = {}";
    let mut theirs = World::new();
    theirs.set_content(theirs.compile(&rankfile::Project::from_files([("game.toml", text)]))?)?;
    theirs.spawn(theirs.descriptor("Mage")?);
    assert_refused_without_a_trace(theirs);
    Ok(())
}

#[test]
fn a_loaded_parent_that_is_yet_to_be_spawned_takes_its_child_along() -> Result<(), Error> {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Owner(Entity);

    fn spawn_second_in_slot(world: &mut World) -> Entity {
        let first = world.spawn(());
        world.despawn(first).unwrap();
        world.spawn(())
    }

    let mut old = World::new();
    let child = old.spawn(());
    let before = old.snapshot();
    let future = spawn_second_in_slot(&mut old);
    old.restore(&before)?;
    old.insert(child, Owner(future))?;

    let mut loaded = World::new();
    loaded.set_migrations(Migrations::new().rename(Kind::Component, "Owner", "Parent"));
    loaded.load(&old.save()?)?;
    let mut restored = World::new();
    restored.restore(&loaded.snapshot())?;
    for mut world in [loaded, restored] {
        assert_eq!(spawn_second_in_slot(&mut world), future);
        world.assert_invariants();
        world.despawn(future)?;
        assert!(!world.contains(child));
    }
    Ok(())
}

//! Saving and loading, and what a load refuses.

use std::collections::{HashMap, HashSet};
use std::process::{Command, Stdio};

use rankfile::Save;
use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use crate::scene::{Pos, advance, played, program};

#[test]
fn a_load_gives_the_same_checksum_and_the_same_future() {
    let (mut world, mut schedule) = played();
    let (mut other, mut other_schedule) = program().unwrap();
    other.spawn(Pos { x: 9.0, y: 9.0 });
    other.load(&world.save().unwrap()).unwrap();
    other.assert_invariants();
    for _ in 0..30 {
        assert_eq!(other.checksum(), world.checksum());
        advance(&mut world, &mut schedule, 1);
        advance(&mut other, &mut other_schedule, 1);
    }
    assert_eq!(other.spawn(()), world.spawn(()));
}

#[test]
fn hash_maps_and_sets_keep_the_checksum_through_a_save() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Bag(HashMap<u32, f32>, HashSet<String>);

    let mut world = World::new();
    world.spawn(Bag(
        (0..50).map(|key| (key, key as f32)).collect(),
        (0..50).map(|n| n.to_string()).collect(),
    ));
    let (before, save) = (world.checksum(), world.save().unwrap());
    world.load(&save).unwrap();
    assert_eq!(world.checksum(), before);
}

#[test]
fn a_load_drops_local_components_every_time() {
    #[derive(Component)]
    #[component(local)]
    struct Sprite;

    let mut world = World::new();
    let entity = world.spawn(());
    let save = world.save().unwrap();
    for _ in 0..2 {
        world.insert(entity, Sprite).unwrap();
        world.load(&save).unwrap();
        assert!(world.contains(entity) && !world.has::<Sprite>(entity));
    }
}

#[test]
fn whatever_the_world_has_no_place_for_is_named_and_nothing_changes() {
    let save = played().0.save().unwrap();
    let mut world = World::new();
    world.spawn(Pos { x: 1.0, y: 2.0 });
    let before = world.checksum();
    let message = world.load(&save).unwrap_err().to_string();
    assert!(
        message.contains("no system that reads these changes, named `reap`"),
        "{message}"
    );

    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Marked<T>(T);
    let mut source = World::new();
    source.spawn(Marked(0u8));
    let message = world.load(&source.save().unwrap()).unwrap_err().to_string();
    assert!(
        message.contains("save: `Marked<u8>`: this world has no such state component: register it"),
        "{message}"
    );
    assert_eq!(world.checksum(), before);
}

#[test]
fn a_reader_that_the_program_lacks_is_named() {
    let reader = |_: EventReader<crate::scene::Died>| {};
    let (mut old, mut new) = (World::new(), World::new());
    Schedule::new().add(&mut old, reader.named("old")).unwrap();
    Schedule::new().add(&mut new, reader.named("new")).unwrap();
    let message = new.load(&old.save().unwrap()).unwrap_err().to_string();
    assert!(
        message.contains("no system that reads these events, named `old`"),
        "{message}"
    );
}

#[test]
fn a_value_that_nests_too_deep_fails_the_save_and_not_the_load() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Tree(Vec<Tree>);

    let mut world = World::new();
    world.spawn((0..200).fold(Tree(Vec::new()), |tree, _| Tree(vec![tree])));
    let message = world.save().unwrap_err().to_string();
    assert!(
        message.contains("cannot save `Tree`") && message.contains("128"),
        "{message}"
    );
}

#[test]
fn a_failed_write_names_the_path_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("taken");
    std::fs::create_dir(&path).unwrap();
    let message = World::new().save().unwrap().write(&path).unwrap_err().to_string();
    assert!(
        message.contains("cannot write") && message.contains("taken"),
        "{message}"
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

/// The test runs itself as the process that saves over and over, and kills that.
#[test]
fn killing_the_process_during_a_save_leaves_a_whole_file() {
    const WRITER: &str = "RANKFILE_TEST_SAVE_TO";
    if let Some(path) = std::env::var_os(WRITER) {
        let mut world = World::new();
        world.spawn_batch((0..50_000).map(|_| Pos { x: 1.0, y: 2.0 }));
        let save = world.save().unwrap();
        return (0..2_000).for_each(|_| save.write(&path).unwrap());
    }
    for delay in 0..4 {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("world.save");
        let mut writer = Command::new(std::env::current_exe().unwrap());
        writer
            .arg("killing_the_process_during_a_save")
            .env(WRITER, &path)
            .stdout(Stdio::null());
        let mut writer = writer.spawn().unwrap();
        while !path.exists() {
            assert!(writer.try_wait().unwrap().is_none(), "the writer ended without saving");
            std::thread::yield_now();
        }
        std::thread::sleep(std::time::Duration::from_micros(delay * 700));
        writer.kill().and(writer.wait()).unwrap();
        assert_eq!(Save::read(&path).unwrap().tick(), 0);
    }
}

#[test]
fn a_file_that_is_no_save_is_refused_by_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notes.txt");
    std::fs::write(&path, "a list of things to buy").unwrap();
    let message = Save::read(&path).unwrap_err().to_string();
    assert_eq!(
        message,
        format!("cannot read the save {path:?}: this is not a rankfile save")
    );
}

#[test]
fn a_name_that_cannot_load_comes_with_the_nearest_that_could() {
    #[derive(Component, Resource, Clone, Serialize, Deserialize)]
    struct Colour<const N: u8>;
    #[derive(Component, Resource, Clone, Serialize, Deserialize)]
    struct Color<const N: u8>;
    #[derive(Component)]
    #[component(local)]
    struct Coloir<const N: u8>;

    let mut world = World::new();
    world
        .register::<Coloir<1>>()
        .and(world.register::<Color<1>>())
        .and(world.register_resource::<Color<1>>())
        .unwrap();
    let (mut with_component, mut with_resource) = (World::new(), World::new());
    with_component.spawn(Colour::<1>);
    with_resource.insert_resource(Colour::<1>);
    for mut source in [with_component, with_resource] {
        let message = world.load(&source.save().unwrap()).unwrap_err().to_string();
        assert!(message.contains("(the nearest is `Color<1>`)"), "{message}");
    }
}

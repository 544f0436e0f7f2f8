//! Components that name descriptors.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{assert_one, listed, load, project};

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Holster {
    label: String,
    weapon: Option<DescriptorId>,
    spares: Vec<DescriptorId>,
}

#[derive(Descriptor)]
struct Gum {
    holster: Holster,
}

fn game() -> World {
    let mut world = World::new();
    world.register::<Holster>().unwrap();
    world
}

fn holding(fields: &str) -> String {
    format!(
        "[descriptor.Gun]\n[descriptor.Wave1]\n[descriptor.Cop.components.Holster]\n{fields}\n[descriptor.Chief]\nextends = ['Cop']"
    )
}

#[test]
fn a_misspelt_descriptor_is_a_mistake_at_its_line() {
    for (fields, name) in [
        ("weapon = 'Gunn'", "Gunn"),
        ("weapon = 'gun'", "gun"),
        ("spares = ['Gun', 'Gnu']", "Gnu"),
    ] {
        assert_one(
            listed(game().compile(&project(&holding(fields)))),
            &format!("game.toml:4: unknown descriptor `{name}`; did you mean `Gun`?"),
        );
    }
    let in_spawn = "[descriptor.Gun]\n[[spawn]]\ndescriptor = 'Gun'\ncomponents.Holster.weapon = 'Gunn'";
    assert_one(
        listed(game().compile(&project(in_spawn))),
        "game.toml:4: unknown descriptor",
    );
}

#[test]
fn a_name_that_code_may_yet_define_is_a_warning() {
    for name in ["Bazooka", "Wave2"] {
        let mut world = game();
        load(&mut world, &holding(&format!("weapon = '{name}'")));
        let [warning] = <[_; 1]>::try_from(world.warnings()).unwrap();
        assert!(warning.line == 4 && warning.message.contains(name), "{warning}");
    }
}

#[test]
fn known_names_and_plain_text_pass() {
    let mut world = game();
    world.spawn(Gum {
        holster: Holster::default(),
    });
    load(&mut world, &holding("label = 'Gunn'\nspares = ['Gun', 'Gum', 'Chief']"));
    assert_eq!(world.warnings(), []);
}

#[test]
fn a_replay_plays_though_its_project_has_a_name_that_looks_misspelt() {
    let mut world = game();
    world.define("Gunn").build().unwrap();
    load(&mut world, &holding("weapon = 'Gunn'"));
    let replay = rankfile::Recorder::new(&mut world).unwrap().replay();
    let mut other = game();
    rankfile::Playback::new(&mut other, replay).unwrap();
    assert_eq!(other.checksum(), world.checksum());
}

//! The program of the format's fixtures, with the kinds of type that it lacks, and migrations.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use rankfile::prelude::*;
use rankfile::{Content, Diagnostic, Kind, Language, Links, Migrations, Project, Value};
use serde::{Deserialize, Serialize};

/// A project that uses every key, in the form that [`project`] takes.
pub const GAME: &str = include_str!("game.toml");

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Loot {
    letter: char,
    wide: (u128, i128),
    pair: [i8; 2],
    maybe: Option<Option<()>>,
    set: HashSet<u16>,
    by_number: BTreeMap<i32, bool>,
    inner: Option<Box<Loot>>,
    tagged: Option<Tagged>,
    untagged: Vec<Untagged>,
    made_from: Option<DescriptorId>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Coin,
    Key { door: u8 },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Number(f32),
    Text(String),
}

#[derive(Component, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[component(index)]
struct Rank(u8);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(on_dead = despawn_first, acyclic, ordered))]
struct MountedOn(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(ordered))]
struct Allies(Links);

/// Adds a few entities that link to each other.
pub fn add_links(world: &mut World) {
    let mut made = vec![world.spawn(())];
    for i in 0..5 {
        let allies = Allies(made.iter().copied().collect());
        made.push(world.spawn((MountedOn(made[i / 2]), Parent(made[i]), allies)));
    }
}

#[derive(Descriptor)]
struct Chest(Loot, Rank);

fn chest() -> Chest {
    let loot = Loot {
        wide: (u128::MAX, i128::MIN),
        maybe: Some(None),
        set: [7].into(),
        by_number: [(-1, true)].into(),
        tagged: Some(Tagged::Coin),
        untagged: vec![Untagged::Number(0.5), Untagged::Text("a".into())],
        made_from: Some(DescriptorId::of::<Chest>()),
        ..Loot::default()
    };
    Chest(loot, Rank(1))
}

/// Stands in for Rhai, so that the games' projects compile: any text without a NUL is a script.
struct Haunting;

#[derive(Clone, Serialize, Deserialize)]
struct Haunt(String, Value);

impl Language for Haunting {
    const EXTENSION: &'static str = "rhai";
    type Code = ();
    type Script = Haunt;

    fn compile(&self, path: &str, text: &str) -> Result<(), Vec<Diagnostic>> {
        text.find('\0').map_or(Ok(()), |at| {
            Err(vec![Diagnostic::new(path, text, at..at + 1, "this is a NUL")])
        })
    }

    fn create(&self, name: &'static str, entity: Entity) -> Haunt {
        Haunt(name.into(), entity.into())
    }
}

impl Script for Haunt {
    fn update(&mut self, cx: &mut ScriptContext<'_>, _: f32) {
        self.1 = cx.world.field(cx.entity, "Stats", "bag").unwrap_or_default();
    }
}

/// The program, with no entities and no content.
pub fn program() -> (World, Schedule) {
    let (mut world, schedule) = crate::scene::program().unwrap();
    world.register_descriptor(chest()).unwrap();
    world.register_language(Haunting).unwrap();
    // None changes what the fixtures mean.
    let migrations = Migrations::new()
        .rename(Kind::Component, "Post", "Pos")
        .rename(Kind::System, "mourm", "mourn")
        .rename_field(Kind::Component, "Stats", "levem", "level")
        .discard(Kind::Component, "Ranl")
        .discard(Kind::System, "reaq")
        .discard(Kind::Script, "Swax")
        .convert(Kind::Component, "Loot", |_| Ok(()))
        .convert(Kind::Event, "Died", |_| Ok(()))
        .convert(Kind::Script, "Sway", |_| Ok(()))
        .convert(Kind::Resource, "Input", |_| Ok(()));
    world.set_migrations(migrations);
    (world, schedule)
}

/// The text is `game.toml`, up to a line `#file PATH`, which starts the next file.
pub fn project(text: &str) -> Project {
    let mut parts = text.split("\n#file ");
    let first = parts.next().map(|text| ("game.toml", text));
    Project::from_files(
        first
            .into_iter()
            .chain(parts.map(|part| part.split_once('\n').unwrap_or((part, "")))),
    )
}

/// [`GAME`], compiled.
pub fn game() -> Content {
    static CONTENT: LazyLock<Content> = LazyLock::new(|| program().0.compile(&project(GAME)).unwrap());
    CONTENT.clone()
}

//! Writes each target's first corpus, from the format's fixtures, the games and the targets' own project.

use std::error::Error;
use std::fs;
use std::path::Path;

use rankfile::{Entity, Project, Recorder, Rng};
use rankfile_fuzz::program::{GAME, add_links, game, program, project};
use rankfile_fuzz::{check, relay, scene, script};

fn main() -> Result<(), Box<dyn Error>> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let write = |target: &str, name: &str, bytes: &[u8]| {
        let folder = here.join("corpus").join(target);
        fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(name), bytes))
    };
    // A seed that is refused would leave all behind the refusal untried.
    let accepted = |target: &str, check: fn(&[u8]) -> bool, name: &str, bytes: &[u8]| {
        assert!(check(bytes), "the target `{target}` refuses its seed `{name}`");
        write(target, name, bytes)
    };

    let fixtures = here.join("../crates/rankfile/tests/state/fixtures");
    accepted(
        "save",
        check::save,
        "format-1",
        &fs::read(fixtures.join("format-1.save"))?,
    )?;
    accepted(
        "replay",
        check::replay,
        "format-1",
        &fs::read(fixtures.join("format-1.replay"))?,
    )?;

    let (mut world, mut schedule) = program();
    accepted("save", check::save, "empty", world.save()?.as_bytes())?;
    world.insert_resource(Rng::new(1));
    accepted(
        "replay",
        check::replay,
        "empty",
        &scene::record(&mut world, &mut schedule, 3).to_bytes(),
    )?;
    world.set_content(game())?;
    world.populate()?;
    scene::advance(&mut world, &mut schedule, 8);
    accepted("save", check::save, "game", world.save()?.as_bytes())?;
    add_links(&mut world);
    for (name, step) in [("all", 1), ("part", 3)] {
        let entities = world.read::<Entity>().include_disabled().into_iter().step_by(step);
        accepted("fragment", check::fragment, name, world.extract(entities)?.as_bytes())?;
    }

    let grown = GAME.replace("extra = \"any\"", "extra = \"any\"\nadded = \"int\"");
    let mut recorder = Recorder::new(&mut world)?;
    for tick in 0..4 {
        if tick == 2 {
            world.set_content(world.compile(&project(&grown))?)?;
        }
        recorder.input(&mut world, scene::input(tick))?;
        recorder.run(&mut world, &mut schedule)?;
    }
    accepted("replay", check::replay, "reload", &recorder.replay().to_bytes())?;

    accepted("project", check::project, "game", GAME.as_bytes())?;
    accepted(
        "project",
        check::project,
        "reload",
        [GAME, &grown].join(check::RELOAD).as_bytes(),
    )?;
    let small = "component.A.n = 'int'\ndescriptor.B.components.A.n = 1\nspawn = [{ descriptor = 'B' }]";
    accepted("project", check::project, "small", small.as_bytes())?;
    let trees = r#"
component.Aim.at = "entity"
descriptor.Turret.children.barrel.components.Aim.at = "@"
descriptor.Tank.components.Aim.at = "@turret/barrel"
descriptor.Tank.children.turret = { descriptor = "Turret", components.Aim.at = "@" }
descriptor.Wreck = { extends = ["Tank"], remove = ["Aim"], remove_children = ["turret"], remove_scripts = [] }
spawn = [{ descriptor = "Wreck", components.Parent = "@boss/turret" }, { descriptor = "Tank", name = "boss" }]
"#;
    accepted("project", check::project, "trees", trees.as_bytes())?;
    let experiment = include_str!("experiment.toml");
    let edited = experiment.replace("side = 8.0", "side = 5.5\nadded = true");
    let versions = [experiment, &edited].join(check::RELOAD);
    accepted("project", check::project, "experiment", versions.as_bytes())?;
    for folder in [
        "games/meadow",
        "games/arena/content",
        "games/skirmish/kinds",
        "crates/rankfile-cli/src/template",
    ] {
        let source = Project::read(here.join("..").join(folder))?;
        let file =
            |(path, text): (&str, &str)| format!("\n#file {path}\n{}", if path.ends_with(".toml") { text } else { "" });
        write(
            "project",
            &folder.replace('/', "-"),
            source.files().map(file).collect::<String>().as_bytes(),
        )?;
        for (path, text) in source.files().filter(|(path, _)| path.ends_with(".rhai")) {
            write("script", &format!("{folder}/{path}").replace('/', "-"), text.as_bytes())?;
        }
    }
    for (name, text) in Project::read(here.join("scripts"))?.files() {
        accepted("script", script::run, name, text.as_bytes())?;
    }
    for (name, bytes) in relay::seeds() {
        relay::run(&bytes);
        write("message", name, &bytes)?;
    }
    Ok(())
}

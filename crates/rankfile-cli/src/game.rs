//! Making worlds: the game's setup first, then its project folder.

use std::path::Path;

use rankfile::text::printable;
use rankfile::{Error, Project, Rng, Schedule, World};
use rankfile_rhai::Rhai;

use crate::failure::Failure;
use crate::terminal::Terminal;

pub struct Game<'a> {
    pub setup: &'a dyn Fn(&mut World) -> Result<Schedule, Error>,
    pub terminal: Terminal,
}

impl Game<'_> {
    /// A world without content, whose scripts log to the terminal.
    pub fn world(&self, seed: u64) -> Result<(World, Schedule), Error> {
        let terminal = self.terminal.clone();
        self.world_with(seed, Rhai::new().on_log(move |line| terminal.say(line)))
    }

    pub fn world_with(&self, seed: u64, rhai: Rhai) -> Result<(World, Schedule), Error> {
        let mut world = World::new();
        world.insert_resource(Rng::new(seed));
        world.register_language(rhai)?;
        let schedule = (self.setup)(&mut world)?;
        Ok((world, schedule))
    }
}

/// Takes the result of reading `dir`. A folder without files is more likely the wrong one than a project.
pub fn accept(dir: &Path, read: Result<Project, Error>) -> Result<Project, Failure> {
    let project = read.map_err(Failure::in_project(dir, &Project::default()))?;
    if project.files().len() == 0 {
        let dir = printable(dir.display());
        return Err(Failure::Message(format!(
            "{dir} holds no .toml or .rhai file: start a project with `new`"
        )));
    }
    Ok(project)
}

pub fn read(dir: &Path) -> Result<Project, Failure> {
    accept(dir, Project::read(dir))
}

pub fn load(world: &mut World, dir: &Path, project: &Project) -> Result<(), Failure> {
    let content = world.compile(project).map_err(Failure::in_project(dir, project))?;
    Ok(world.set_content(content)?)
}

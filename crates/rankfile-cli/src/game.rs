//! Making worlds: the game's setup first, then its project folder.

use std::path::Path;

use rankfile::text::printable;
use rankfile::{Content, Error, Project, Rng, Schedule, World};
use rankfile_rhai::{EntityLimit, Rhai};

use crate::failure::{Failure, render_warning};
use crate::terminal::Terminal;

pub struct Game<'a> {
    /// As it was called, for the commands that messages suggest.
    pub program: &'a Path,
    pub setup: &'a dyn Fn(&mut World) -> Result<Schedule, Error>,
    pub terminal: Terminal,
    pub entity_limit: EntityLimit,
}

impl Game<'_> {
    /// A world without content, whose scripts log to the terminal.
    pub fn world(&self, seed: u64) -> Result<(World, Schedule), Error> {
        let terminal = self.terminal.clone();
        let rhai = Rhai::new().on_log(move |line| terminal.say(line));
        self.world_with(seed, rhai.limit_entities(&self.entity_limit))
    }

    pub fn world_with(&self, seed: u64, rhai: Rhai) -> Result<(World, Schedule), Error> {
        let mut world = World::new();
        world.insert_resource(Rng::new(seed));
        world.register_language(rhai)?;
        let schedule = (self.setup)(&mut world)?;
        Ok((world, schedule))
    }

    /// Prints the warnings of a world that has loaded `project`, and returns how many there are.
    pub fn warn(&self, world: &World, dir: &Path, project: &Project) -> usize {
        let warnings = world.warnings();
        for warning in &warnings {
            self.terminal.say(render_warning(dir, project, warning));
        }
        warnings.len()
    }
}

/// Takes the result of reading `dir`.
pub fn accept(dir: &Path, read: Result<Project, Error>) -> Result<Project, Failure> {
    read.map_err(Failure::in_project(dir, &Project::default()))
}

pub fn read(dir: &Path) -> Result<Project, Failure> {
    accept(dir, Project::read(dir))
}

/// Compiles a project, and sets it as the world's content.
pub fn load(world: &mut World, dir: &Path, project: &Project) -> Result<Content, Failure> {
    let content = world.compile(project).map_err(Failure::in_project(dir, project))?;
    // A folder without files is more likely the wrong one than a project.
    if content.project().files().len() == 0 {
        let dir = printable(dir.display());
        let others = if project.files().len() == 0 {
            ""
        } else {
            " but those of other tools"
        };
        return Err(Failure::Message(format!(
            "{dir} holds no .toml or .rhai file{others}: start a project with `new`"
        )));
    }
    world.set_content(content.clone())?;
    Ok(content)
}

//! Bringing a world that has its content to where a run starts. `run` and `sweep` share this, so they give equal rows.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rankfile::{Content, Error, Rng, Save, Value, World};
use rankfile_rhai::EntityLimit;

use crate::args::Settings;
use crate::failure::Failure;
use crate::params;

pub const RAISE_THE_LIMIT: &str = "make the scripts add less, or raise the limit with `--max-entities`";

/// How many entities scripts may add to those that a run starts with, unless `--max-entities` is given.
const DEFAULT_GROWTH: usize = 5_000_000;
/// The most entities that a project's spawns can make, and so the most that its setup script may find.
const MOST_SPAWNED: usize = 10_000_000;

#[derive(Clone)]
pub struct Start<'a> {
    pub params: BTreeMap<String, Value>,
    pub save: Option<(&'a Path, Arc<Save>)>,
    settings: &'a Settings,
}

impl<'a> Start<'a> {
    pub fn new(content: &Content, settings: &'a Settings, load: Option<&'a Path>) -> Result<Self, Failure> {
        let params = params::parse(content, &settings.set)?;
        let save = match load {
            Some(path) => Some((path, Save::read(path).map_err(Failure::in_file(path))?.into())),
            None => None,
        };
        Ok(Self { params, save, settings })
    }

    /// A new world has its seed already. A save has a generator of its own, which `seed` replaces.
    pub fn apply(&self, world: &mut World, dir: &Path, seed: Option<u64>, limit: &EntityLimit) -> Result<(), Failure> {
        if self.save.is_none() {
            return self.populate(world, limit).map_err(Failure::in_world(dir, world));
        }
        self.load_and_set(world)?;
        if let Some(seed) = seed {
            world.insert_resource(Rng::new(seed));
        }
        self.limit(limit, world.len());
        Ok(())
    }

    pub fn populate(&self, world: &mut World, limit: &EntityLimit) -> Result<(), Error> {
        self.set(world)?;
        self.limit(limit, MOST_SPAWNED);
        world.populate()?;
        self.limit(limit, world.len());
        Ok(())
    }

    /// All that comes before the first random number.
    pub fn load_and_set(&self, world: &mut World) -> Result<(), Failure> {
        if let Some((path, save)) = &self.save {
            world.load(save).map_err(Failure::in_file(path))?;
        }
        Ok(self.set(world)?)
    }

    fn set(&self, world: &mut World) -> Result<(), Error> {
        for (name, value) in &self.params {
            world.set_param(name, value.clone())?;
        }
        if self.settings.strict {
            world.make_strict();
        }
        Ok(())
    }

    fn limit(&self, limit: &EntityLimit, at_the_start: usize) {
        limit.set(self.settings.max_entities.unwrap_or(at_the_start + DEFAULT_GROWTH));
    }
}

//! The simulation under the viewer. It starts as `rankfile run` starts it, so equal settings give equal ticks.

use std::path::Path;

use rankfile::{Content, Error, Project, Rng, Schedule, World};
use rankfile_rhai::{EntityLimit, Rhai};

use crate::history::History;

/// How many entities scripts may add to those that the model starts with.
const GROWTH: usize = 5_000_000;
/// The most entities that a project's spawns can make, and so the most that its setup script may find.
const MOST_SPAWNED: usize = 10_000_000;

pub type Setup<'a> = &'a dyn Fn(&mut World) -> Result<Schedule, Error>;

pub struct Model<'a> {
    setup: Setup<'a>,
    /// The newest files, even if the running world could not take them.
    project: Project,
    /// The last reload that the running world took.
    reloaded: Option<Content>,
    pub world: World,
    pub schedule: Schedule,
    pub history: History,
    limit: EntityLimit,
    fault: Option<Fault>,
}

/// The first thing that went wrong.
struct Fault {
    /// The world's tick just after it.
    tick: u64,
    message: String,
    ends_the_run: bool,
}

impl<'a> Model<'a> {
    pub fn read(setup: Setup<'a>, dir: &Path, seed: u64, set: &[(String, String)]) -> Result<Self, String> {
        let project = Project::read(dir).map_err(|error| error.to_string())?;
        if project.files().len() == 0 {
            let dir = dir.display();
            return Err(format!(
                "{dir} holds no .toml or .rhai file: start a project with `rankfile new`"
            ));
        }
        let set_params = |world: &mut World, content: &Content| {
            (set.iter()).try_for_each(|(name, text)| world.set_param(name, content.parse_param(name, text)?))
        };
        Self::start(setup, project, seed, set_params).map_err(|error| error.to_string())
    }

    fn start(
        setup: Setup<'a>,
        project: Project,
        seed: u64,
        set_params: impl FnOnce(&mut World, &Content) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let limit = EntityLimit::new(MOST_SPAWNED + GROWTH);
        let mut world = World::new();
        world.insert_resource(Rng::new(seed));
        world.register_language(Rhai::new().limit_entities(&limit))?;
        let mut schedule = setup(&mut world)?;
        schedule.set_profiling(true);
        let content = world.compile(&project)?;
        world.set_content(content.clone())?;
        set_params(&mut world, &content)?;
        world.populate()?;
        limit.set(world.len() + GROWTH);
        for warning in world.warnings() {
            eprintln!("warning: {warning}");
        }
        let mut model = Self {
            setup,
            project,
            reloaded: None,
            world,
            schedule,
            history: History::default(),
            limit,
            fault: None,
        };
        // A report may well have no meaning before the first tick, when `rankfile run` does not ask for it either.
        _ = model.record_reports();
        Ok(model)
    }

    /// Starts again from the newest files, with the parameters that differ from their defaults.
    pub fn restart(&mut self, seed: u64) -> Result<(), Error> {
        let keep_params = |world: &mut World, _: &Content| {
            for param in self.world.content().map_or(&[][..], Content::params) {
                let value = self.world.param(param.name)?;
                if *value != param.default {
                    // The newest files may no longer have the parameter, or allow the value.
                    _ = world.set_param(param.name, value.clone());
                }
            }
            Ok(())
        };
        *self = Self::start(self.setup, self.project.clone(), seed, keep_params)?;
        Ok(())
    }

    /// Keeps files that compile for the next restart.
    pub fn compile(&mut self, project: Project) -> Result<Content, Error> {
        let content = self.world.compile(&project)?;
        self.project = project;
        Ok(content)
    }

    pub fn reload(&mut self, content: Content) -> Result<(), Error> {
        self.world.set_content(content.clone())?;
        self.reloaded = Some(content);
        if !self.limit.was_reached() {
            self.fault = None;
        }
        Ok(())
    }

    /// Call it after a restore, which brings back the content of its tick.
    pub fn repeat_reload(&mut self) -> Result<(), Error> {
        match &self.reloaded {
            Some(content) => self.world.set_content(content.clone()),
            None => Ok(()),
        }
    }

    fn fault(&self) -> Option<&Fault> {
        self.fault.as_ref().filter(|fault| fault.tick <= self.world.tick())
    }

    /// What has gone wrong up to the present tick.
    pub fn trouble(&self) -> Option<&str> {
        self.fault().map(|fault| &*fault.message)
    }

    pub fn has_failed(&self) -> bool {
        self.fault().is_some_and(|fault| fault.ends_the_run)
    }

    /// Runs a tick. Returns false if the run has ended, by `stop_when` or by a failure.
    pub fn tick(&mut self) -> bool {
        if self.fault().is_none() {
            self.fault = None;
        }
        if let Err(error) = self.schedule.run(&mut self.world) {
            let may_go_on = matches!(error, Error::Tick { .. }) && !self.world.is_strict() && !self.limit.was_reached();
            self.note(&error, !may_go_on);
            if !may_go_on {
                return false;
            }
        }
        match self.record_reports().and_then(|()| self.world.should_stop()) {
            Ok(stop) => !stop,
            Err(error) => {
                self.note(&error, true);
                false
            }
        }
    }

    fn note(&mut self, error: &Error, ends_the_run: bool) {
        if self.fault.is_none() || ends_the_run {
            let message = match error {
                Error::Tick { tick, errors, .. } if !errors.is_empty() => format!("tick {tick}: {}", errors[0]),
                error => error.to_string(),
            };
            self.fault = Some(Fault {
                tick: self.world.tick(),
                message,
                ends_the_run,
            });
        }
    }

    fn record_reports(&mut self) -> Result<(), Error> {
        let values = self.world.report()?;
        let names = self.world.content().into_iter().flat_map(Content::report_names);
        self.history.record(self.world.tick(), names.zip(values));
        Ok(())
    }
}

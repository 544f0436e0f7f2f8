//! One run of a sweep, on a worker's thread. Its failure is reported, and does not touch the others.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, process};

use rankfile::text::printable;
use rankfile::{Error, Project, Schedule, World};
use rankfile_rhai::EntityLimit;

use super::plan::{Experiment, Outcome, Run};
use crate::args::Sweep;
use crate::failure::Failure;
use crate::start::{RAISE_THE_LIMIT, Start};
use crate::tables::{Reports, Table, report_header};
use crate::terminal::Terminal;
use crate::{game, shell, tick_errors};

pub struct Job {
    pub run: Run,
    pub world: World,
    pub schedule: Schedule,
    pub limit: EntityLimit,
}

#[derive(Default)]
pub struct Tally {
    ended: u64,
    failed: u64,
}

/// What all runs have in common.
pub struct Shared<'a> {
    pub program: &'a Path,
    pub terminal: &'a Terminal,
    pub options: &'a Sweep,
    pub project: &'a Project,
    pub start: &'a Start<'a>,
    pub reports: &'a Reports,
    pub experiment: &'a Experiment,
    pub experiment_id: &'a str,
    pub total: u64,
    pub tally: Mutex<Tally>,
}

impl Shared<'_> {
    pub fn failed(&self) -> u64 {
        self.tally().failed
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn work_on(&self, mut job: Job) {
        let mut start = self.start.clone();
        let varied = self.experiment.varied.iter().cloned();
        start.params.extend(varied.zip(job.run.values.iter().cloned()));
        let result = panic::catch_unwind(AssertUnwindSafe(|| self.run(&mut job, &start)));
        let result = result.unwrap_or_else(|_| Err(Failure::Message("the program panicked".into())));

        let mut tally = self.tally();
        let trouble = match result {
            Ok(None) => None,
            Ok(Some(first)) => Some(("went on after errors, since it is not strict. The first", first)),
            Err(failure) => {
                tally.failed += 1;
                Some(("failed", failure))
            }
        };
        if let Some((what, failure)) = trouble {
            self.terminal.say(format_args!(
                "the run {} {what}:\n{}\nto repeat it: {}\n",
                printable(job.run.label(self.experiment)),
                failure.render(),
                printable(self.command(&start, job.run.seed)),
            ));
        }
        tally.ended += 1;
        self.terminal.advance();
        // A log gets a line for each hundredth of the work.
        let percent = |ended| ended * 100 / self.total;
        if !self.terminal.shows_bar() && percent(tally.ended) > percent(tally.ended - 1) {
            self.terminal.say(format_args!("{}/{} runs", tally.ended, self.total));
        }
    }

    /// Returns the first error that the run went on after.
    fn run(&self, job: &mut Job, start: &Start<'_>) -> Result<Option<Failure>, Failure> {
        let Job { run, world, .. } = job;
        let dir = &self.options.dir;
        game::load(world, dir, self.project)?;
        start.apply(world, dir, Some(run.seed), &job.limit)?;
        let name = run.name(self.experiment, self.experiment_id);
        // The file is hidden until its outcome, and so its name, is known.
        let hidden = self.options.out.join(format!(".{name}.{}", process::id()));
        let mut table = Table::atomic(&hidden)?;
        table.row(report_header(&self.reports.names))?;
        let mut outcome = Outcome::default();
        let mut first_error = None;
        for _ in 0..self.options.ticks {
            let tick = world.tick();
            let result = job.schedule.run(world);
            if job.limit.was_reached() {
                return Err(Failure::Message(format!(
                    "tick {tick}: too many entities: {RAISE_THE_LIMIT}"
                )));
            }
            if let Err(Error::Tick { errors, .. }) = &result {
                outcome.errors += tick_errors::count(errors);
            }
            match result {
                Ok(()) => {}
                Err(error @ Error::Tick { .. }) if !world.is_strict() => {
                    first_error.get_or_insert_with(|| tick_errors::first(error));
                }
                Err(error) => return Err(tick_errors::first(error)),
            }
            self.reports.write_row(world, &mut table)?;
            outcome.rows += 1;
            if world.should_stop().map_err(Failure::in_world(dir, world))? {
                break;
            }
        }
        table.commit()?;
        let path = self.options.out.join(outcome.file_name(&name));
        fs::rename(hidden, &path).map_err(Failure::cannot("write", &path))?;
        Ok(first_error)
    }

    /// The `run` that does the same.
    fn command(&self, start: &Start<'_>, seed: u64) -> String {
        let Sweep {
            dir, ticks, settings, ..
        } = self.options;
        let (program, dir) = (shell::path(self.program), shell::path(dir));
        let mut command = format!("{program} run {dir} --ticks {ticks} --seed {seed}");
        for (name, value) in &start.params {
            command += &format!(" --set {}", shell::assignment(name, value));
        }
        if let Some(path) = &self.options.load {
            command += &format!(" --load {}", shell::path(path));
        }
        if let Some(limit) = settings.max_entities {
            command += &format!(" --max-entities {limit}");
        }
        if settings.strict {
            command += " --strict";
        }
        command + " --csv -"
    }
}

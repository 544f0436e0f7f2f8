//! `sweep`: many independent runs, each of which leaves one whole file or none.

mod folder;
mod grid;
mod merge;
mod plan;
mod worker;

use std::io::Write;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use rankfile::text::printable;
use rankfile::{Checksum, Content, World};
use rankfile_rhai::{EntityLimit, Rhai};

use crate::args::Sweep;
use crate::failure::Failure;
use crate::game::{self, Game};
use crate::start::Start;
use crate::tables::Reports;
use crate::terminal::counted;
use crate::{params, shell};
use folder::Folder;
pub use grid::{Shard, seeds};
pub use merge::merge;
use plan::{Experiment, MAX_RUNS, Plan, Run};
use worker::{Job, Shared};

/// No less than a main thread has, so that a run needs no more here than under `run`.
const STACK_BYTES: usize = 16 << 20;

pub fn sweep(game: &Game<'_>, options: &Sweep, out: &mut impl Write) -> Result<(), Failure> {
    let project = game::read(&options.dir)?;
    let (mut world, _) = game.world(0)?;
    let content = game::load(&mut world, &options.dir, &project)?;
    let start = Start::new(&content, &options.settings, options.load.as_deref())?;
    start.load_and_set(&mut world)?;
    let reports = Reports::of(&world, &options.dir)?;
    let plan = plan(options, &world, &content, &start)?;
    let Some(run_count) = plan.run_count() else {
        return Err(Failure::Message(format!(
            "a sweep has at most {MAX_RUNS} runs: give it fewer values or seeds"
        )));
    };
    game.warn(&world, &options.dir, &project);
    drop(world);

    let folder = Folder::prepare(&options.out, &plan)?;
    let experiment_id = plan.experiment.id();
    let name = |run: &Run| run.name(&plan.experiment, &experiment_id);
    let runs = options.shard.indexes(run_count).map(|index| plan.run(index));
    let (skipped, pending): (Vec<_>, Vec<_>) = runs.partition(|run| folder.finished.contains_key(&name(run)));
    let total = pending.len() as u64;
    let shared = Shared {
        program: game.program,
        terminal: &game.terminal,
        options,
        project: &project,
        start: &start,
        reports: &reports,
        experiment: &plan.experiment,
        experiment_id: &experiment_id,
        total,
        tally: Mutex::default(),
    };
    game.terminal.start(total, "runs");
    run_all(game, &shared, pending)?;
    game.terminal.finish();

    let failed = shared.failed();
    let mut summary = format!("{} done", counted(total - failed, "run"));
    if !skipped.is_empty() {
        summary += &format!(", {} finished before", skipped.len());
    }
    if failed > 0 {
        return Err(Failure::Message(format!(
            "{} failed; {summary}",
            counted(failed, "run")
        )));
    }
    let merge = format!("{} merge {}", shell::path(game.program), shell::path(&options.out));
    Ok(writeln!(out, "{summary}; next: {} --csv all.csv", printable(merge))?)
}

fn plan(options: &Sweep, world: &World, content: &Content, start: &Start<'_>) -> Result<Plan, Failure> {
    let vary = grid::vary(content, &options.vary, &options.settings.set)?;
    let mut varied: Vec<_> = vary.iter().map(|varied| varied.name.clone()).collect();
    varied.sort();
    let mut parameters = params::present(world);
    parameters.retain(|name, _| !varied.contains(name));
    let experiment = Experiment {
        content_hash: content.hash().to_string(),
        experiment_hash: content.experiment_hash().to_string(),
        loaded: (start.save.as_ref()).map(|(_, save)| Checksum::of(&save.as_bytes()).to_string()),
        first_tick: world.tick(),
        ticks: options.ticks,
        strict: world.is_strict(),
        parameters,
        varied,
        reports: content.report_names().map(String::from).collect(),
    };
    Ok(Plan {
        experiment,
        vary,
        seeds: options.seeds.clone(),
    })
}

/// A game's setup need not be fit for other threads. So this one makes each world, and hands it to a free worker.
fn run_all(game: &Game<'_>, shared: &Shared<'_>, runs: Vec<Run>) -> Result<(), Failure> {
    let jobs = shared.options.jobs;
    let at_once = jobs
        .or(thread::available_parallelism().ok())
        .map_or(1, NonZeroUsize::get);
    let has_spare_cores = jobs.is_none() && runs.len() < at_once;
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(0);
        let receiver = Arc::new(Mutex::new(receiver));
        for _ in 0..at_once.min(runs.len()) {
            let receiver = receiver.clone();
            let next_job = move || receiver.lock().ok()?.recv().ok();
            let work = move || {
                while let Some(job) = next_job() {
                    shared.work_on(job);
                }
            };
            let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
            worker.map_err(|error| Failure::Message(format!("cannot start a thread: {error}; lower `--jobs`")))?;
        }
        drop(receiver);
        for run in runs {
            let mut job = job(game, shared.experiment, run)?;
            if !has_spare_cores {
                job.world.set_threads(1);
            }
            if sender.send(job).is_err() {
                break;
            }
        }
        Ok(())
    })
}

fn job(game: &Game<'_>, experiment: &Experiment, run: Run) -> Result<Job, Failure> {
    let (terminal, label) = (game.terminal.clone(), printable(run.label(experiment)));
    let limit = EntityLimit::new(usize::MAX);
    let rhai = Rhai::new().on_log(move |line| terminal.say(format_args!("{label}: {line}")));
    let (world, schedule) = game.world_with(run.seed, rhai.limit_entities(&limit))?;
    Ok(Job {
        run,
        world,
        schedule,
        limit,
    })
}

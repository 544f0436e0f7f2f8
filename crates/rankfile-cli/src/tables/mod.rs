//! The tables of a run or a replay. Rows go out as they are made, and a note beside each file says where they came from.

mod agents;
mod cells;
mod file;
mod reports;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rankfile::World;
use rankfile::text::printable;
use serde::Serialize;
use serde_json::Value as Json;

use crate::args::TableOptions;
use crate::failure::Failure;
use crate::params;
use crate::terminal::Terminal;
use agents::Agents;
pub use cells::{cell, text_cell};
pub use file::{Table, is_standard_output, note_path, write_json};
pub use reports::{Reports, report_header};

/// How long finished rows may wait in a buffer, so that a slow run can be followed in its file.
const FLUSH_AFTER: Duration = Duration::from_millis(100);

pub struct Source<'a> {
    /// Where the project is, for messages.
    pub dir: &'a Path,
    pub seed: Option<u64>,
    /// The save or the replay that has the first state.
    pub from: Option<&'a Path>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    /// The run is going on, or was killed.
    Unfinished,
    Complete,
    /// By `stop_when`.
    Stopped,
    Interrupted,
    Failed,
}

#[derive(Clone, PartialEq, Serialize)]
struct Model {
    content_hash: Option<String>,
    experiment_hash: Option<String>,
    parameters: BTreeMap<String, Json>,
}

#[derive(Serialize)]
struct Change {
    /// The first row that it affects.
    tick: u64,
    #[serde(flatten)]
    model: Model,
}

#[derive(Serialize)]
struct Note {
    #[serde(flatten)]
    model: Model,
    seed: Option<u64>,
    from: Option<String>,
    strict: bool,
    first_tick: u64,
    first_checksum: String,
    last_tick: Option<u64>,
    ending: Ending,
    /// How many errors the run has gone on after.
    errors: u64,
    changes: Vec<Change>,
    /// The components that came too late for a column of `--agents`.
    left_out: Vec<&'static str>,
}

pub struct Tables {
    terminal: Terminal,
    reports: Option<(Reports, Table<Box<dyn Write>>)>,
    agents: Option<(Agents, Table<Box<dyn Write>>)>,
    every: u64,
    /// The note, and the files that get it.
    note: Option<(Note, Vec<PathBuf>)>,
    flushed_at: Instant,
}

impl TableOptions {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.csv.iter().chain(&self.agents)
    }

    pub fn take_a_file(&self) -> bool {
        self.paths().any(|path| !is_standard_output(path))
    }

    pub fn take_standard_output(&self) -> bool {
        self.paths().any(|path| is_standard_output(path))
    }
}

impl Model {
    fn of(world: &World) -> Self {
        Self {
            content_hash: world.content().map(|content| content.hash().to_string()),
            experiment_hash: world.content().map(|content| content.experiment_hash().to_string()),
            parameters: params::present(world),
        }
    }
}

impl Tables {
    /// No file is touched until all that is asked for has been found.
    pub fn open(
        terminal: &Terminal,
        options: &TableOptions,
        world: &mut World,
        source: &Source<'_>,
    ) -> Result<Self, Failure> {
        let reports = options.csv.as_ref().map(|_| Reports::of(world, source.dir));
        let agents = options.agents.as_ref().map(|_| Agents::choose(world, &options.fields));
        let (reports, agents) = (reports.transpose()?, agents.transpose()?);
        let mut tables = Self {
            terminal: terminal.clone(),
            reports: None,
            agents: None,
            every: options.every.get(),
            note: None,
            flushed_at: Instant::now(),
        };
        if let Some((path, reports)) = options.csv.as_ref().zip(reports) {
            let mut table = Table::streamed(path)?;
            table.row(report_header(&reports.names))?;
            tables.reports = Some((reports, table));
        }
        if let Some((path, agents)) = options.agents.as_ref().zip(agents) {
            let mut table = Table::streamed(path)?;
            table.row(agents.header())?;
            tables.agents = Some((agents, table));
        }
        if options.paths().next().is_some() {
            let note = Note {
                model: Model::of(world),
                seed: source.seed,
                from: source.from.map(|path| path.display().to_string()),
                strict: world.is_strict(),
                first_tick: world.tick(),
                first_checksum: world.checksum().to_string(),
                last_tick: None,
                ending: Ending::Unfinished,
                errors: 0,
                changes: Vec::new(),
                left_out: Vec::new(),
            };
            tables.note = Some((note, options.paths().filter_map(|path| note_path(path)).collect()));
        }
        tables.write_notes()?;
        Ok(tables)
    }

    /// Call it after each tick, with the number of errors so far.
    pub fn add_tick(&mut self, world: &mut World, errors: u64) -> Result<(), Failure> {
        let Some((note, _)) = &mut self.note else { return Ok(()) };
        note.errors = errors;
        let (tick, model) = (world.tick(), Model::of(world));
        if model != *note.changes.last().map_or(&note.model, |change| &change.model) {
            note.changes.push(Change { tick, model });
        }
        if let Some((reports, table)) = &mut self.reports {
            reports.write_row(world, table)?;
        }
        if tick.is_multiple_of(self.every) {
            self.write_agents(world)?;
        }
        if self.flushed_at.elapsed() >= FLUSH_AFTER {
            self.flush()?;
        }
        Ok(())
    }

    /// Ends the tables, also after a failure, which it passes on.
    pub fn finish(&mut self, world: &mut World, ending: Result<Ending, Failure>) -> Result<(), Failure> {
        let ending = ending.and_then(|ending| self.write_agents(world).map(|()| ending));
        let flushed = self.flush();
        let ending = ending.and_then(|ending| flushed.map(|()| ending));
        if let Some((note, _)) = &mut self.note {
            note.last_tick = Some(world.tick());
            note.ending = *ending.as_ref().unwrap_or(&Ending::Failed);
        }
        let noted = self.write_notes();
        ending.and(noted)
    }

    fn write_agents(&mut self, world: &World) -> Result<(), Failure> {
        let (Some((agents, table)), Some((note, _))) = (&mut self.agents, &mut self.note) else {
            return Ok(());
        };
        for component in agents.newly_left_out(world) {
            self.terminal.say(printable(format_args!(
                "warning: `--agents` has no column for `{component}`, which turned up after the start: name it in `--fields`"
            )));
            note.left_out.push(component);
        }
        agents.write_rows(world, table)
    }

    fn flush(&mut self) -> Result<(), Failure> {
        self.flushed_at = Instant::now();
        if let Some((_, table)) = &mut self.reports {
            table.flush()?;
        }
        if let Some((_, table)) = &mut self.agents {
            table.flush()?;
        }
        Ok(())
    }

    fn write_notes(&self) -> Result<(), Failure> {
        match &self.note {
            Some((note, paths)) => paths.iter().try_for_each(|path| write_json(path, note)),
            None => Ok(()),
        }
    }
}

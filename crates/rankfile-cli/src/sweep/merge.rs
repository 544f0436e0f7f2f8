//! `merge`: one table from a sweep's folder. Its order follows from the values alone, not from how the work was split.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};

use rankfile::text::printable;
use serde::Serialize;

use super::folder::Folder;
use super::plan::{Experiment, Outcome, Plan, Run, compare};
use crate::args::Merge;
use crate::failure::Failure;
use crate::tables::{Table, cell, is_standard_output, note_path, report_header, text_cell, write_json};
use crate::terminal::{Terminal, counted};
use crate::{json, outputs};

/// How many runs a message names.
const NAMED: usize = 50;

#[derive(Serialize)]
struct Note<'a> {
    #[serde(flatten)]
    experiment: &'a Experiment,
    runs: usize,
    missing_runs: usize,
    runs_with_errors: Vec<RunWithErrors<'a>>,
}

#[derive(Serialize)]
struct RunWithErrors<'a> {
    /// Those that are varied.
    parameters: BTreeMap<&'a String, serde_json::Value>,
    seed: u64,
    errors: u64,
}

struct Merger<'a> {
    folder: &'a Folder,
    experiment: &'a Experiment,
    experiment_id: String,
    /// The first columns, as indexes into a run's values.
    columns: Vec<usize>,
}

pub fn merge(terminal: &Terminal, options: &Merge, out: &mut impl Write) -> Result<(), Failure> {
    outputs::check(&[("--csv", Some(&options.csv))], &[])?;
    let folder = Folder::read(&options.dir)?;
    let merger = Merger::new(&folder)?;
    let (mut finished, mut missing) = (Vec::new(), Vec::new());
    for run in merger.runs() {
        match folder.finished.get(&merger.name(&run)) {
            Some(&outcome) => finished.push((run, outcome)),
            None => missing.push(run),
        }
    }
    let all = counted((missing.len() + finished.len()) as u64, "run");
    if finished.len() < folder.finished.len() {
        return Err(Failure::Message(format!(
            "{} holds runs that none of its sweep.*.json files lists: copy those along with the runs",
            printable(folder.path.display())
        )));
    }
    if !missing.is_empty() {
        let names = format!("{} of {all} missing:{}", missing.len(), merger.list(missing.iter()));
        if !options.partial {
            return Err(Failure::Message(format!(
                "{names}\nrepeat the sweep, which skips the finished runs, or merge those alone with `--partial`"
            )));
        }
        terminal.say(names);
    }
    let with_errors: Vec<_> = finished.iter().filter(|(_, outcome)| outcome.errors > 0).collect();
    if !with_errors.is_empty() {
        let names = merger.list(with_errors.iter().map(|(run, _)| run));
        terminal.say(format_args!(
            "warning: {} of {all} went on after errors:{names}",
            with_errors.len()
        ));
    }

    let rows;
    if let Some(note) = note_path(&options.csv) {
        // The note lies beside the real file, whatever links lead to that.
        let mut table = Table::atomic(&note.with_extension(""))?;
        rows = merger.write(&finished, &mut table)?;
        table.commit()?;
        let contents = Note {
            experiment: merger.experiment,
            runs: finished.len(),
            missing_runs: missing.len(),
            runs_with_errors: with_errors
                .iter()
                .map(|(run, outcome)| merger.with_errors(run, outcome.errors))
                .collect(),
        };
        write_json(&note, &contents)?;
    } else {
        let mut table = Table::streamed(&options.csv)?;
        rows = merger.write(&finished, &mut table)?;
        table.flush()?;
    }
    if !is_standard_output(&options.csv) {
        let (runs, rows) = (counted(finished.len() as u64, "run"), counted(rows, "row"));
        writeln!(out, "merged {runs} into {rows}")?;
    }
    Ok(())
}

impl<'a> Merger<'a> {
    fn new(folder: &'a Folder) -> Result<Self, Failure> {
        let path = printable(folder.path.display());
        let names = |plan: &'a Plan| plan.vary.iter().map(|varied| &varied.name).collect::<Vec<_>>();
        let plans = || folder.plans.iter().map(|(_, plan)| plan);
        let Some(first) = plans().min_by_key(|plan| names(plan)) else {
            return Err(Failure::Message(format!(
                "{path} holds no sweep.*.json file: name the folder that was given to `sweep --out`"
            )));
        };
        let experiment = &first.experiment;
        let advice = "keep each experiment in a folder of its own";
        if let Some(other) = plans().find(|plan| plan.experiment != *experiment) {
            let why = experiment.difference(&other.experiment);
            return Err(Failure::Message(format!(
                "{path} holds two experiments ({why}): {advice}"
            )));
        }
        folder.refuse_others(experiment, advice)?;
        let index = |name| experiment.varied.iter().position(|varied| varied == name);
        Ok(Self {
            folder,
            experiment,
            experiment_id: experiment.id(),
            columns: names(first).into_iter().filter_map(index).collect(),
        })
    }

    fn name(&self, run: &Run) -> String {
        run.name(self.experiment, &self.experiment_id)
    }

    /// The runs of all plans, each once, ascending by their columns.
    fn runs(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        for (_, plan) in &self.folder.plans {
            runs.extend((0..plan.run_count().unwrap_or(0)).map(|index| plan.run(index)));
        }
        let order = |a: &Run, b: &Run| {
            let by_value = self.columns.iter().map(|&at| compare(&a.values[at], &b.values[at]));
            by_value.fold(Ordering::Equal, Ordering::then).then(a.seed.cmp(&b.seed))
        };
        runs.sort_by(order);
        runs.dedup_by(|a, b| order(a, b).is_eq());
        runs
    }

    /// A line for each of the first runs.
    fn list<'r>(&self, runs: impl ExactSizeIterator<Item = &'r Run>) -> String {
        let count = runs.len();
        let mut lines = String::new();
        for run in runs.take(NAMED) {
            lines += &format!("\n  {}", printable(run.label(self.experiment)));
        }
        if count > NAMED {
            lines += &format!("\n  and {} more", count - NAMED);
        }
        lines
    }

    fn with_errors(&self, run: &Run, errors: u64) -> RunWithErrors<'a> {
        let values = run.values.iter().map(json::of);
        RunWithErrors {
            parameters: self.experiment.varied.iter().zip(values).collect(),
            seed: run.seed,
            errors,
        }
    }

    /// Returns the number of rows.
    fn write(&self, runs: &[(Run, Outcome)], table: &mut Table<impl Write>) -> Result<u64, Failure> {
        let others = [vec!["seed".into()], report_header(&self.experiment.reports)].concat();
        let varied = self.columns.iter().map(|&at| {
            let name = text_cell(&self.experiment.varied[at]);
            if others.contains(&name) {
                format!("param.{name}")
            } else {
                name
            }
        });
        table.row(varied.chain(others.clone()))?;
        let mut rows = 0;
        for (run, outcome) in runs {
            rows += self.copy_rows(run, *outcome, table)?;
        }
        Ok(rows)
    }

    /// A file that a failed copy has cut short must not pass for a whole run.
    fn copy_rows(&self, run: &Run, outcome: Outcome, table: &mut Table<impl Write>) -> Result<u64, Failure> {
        let values = self.columns.iter().map(|&at| cell(&run.values[at]));
        let front: Vec<_> = values.chain([run.seed.to_string()]).collect();
        let path = &self.folder.path.join(outcome.file_name(&self.name(run)));
        let damaged = |why: &str| Failure::cannot("merge", path)(format!("{why}. Delete it, and repeat the sweep"));
        let mut reader = csv::Reader::from_path(path).map_err(Failure::cannot("read", path))?;
        let header = reader.headers().map_err(|error| damaged(&error.to_string()))?;
        if *header != report_header(&self.experiment.reports) {
            return Err(damaged("its columns are not the reports"));
        }
        let mut rows = 0;
        let mut record = csv::StringRecord::new();
        while (reader.read_record(&mut record)).map_err(|error| damaged(&error.to_string()))? {
            rows += 1;
            if record[0].parse().ok() != self.experiment.first_tick.checked_add(rows) {
                return Err(damaged("its ticks do not follow each other"));
            }
            table.row(front.iter().map(String::as_str).chain(&record))?;
        }
        if rows < outcome.rows || !ends_a_line(reader.get_mut()) {
            return Err(damaged("it is cut short"));
        }
        if rows > outcome.rows {
            return Err(damaged("it has more rows than the run wrote"));
        }
        Ok(rows)
    }
}

fn ends_a_line(file: &mut File) -> bool {
    let mut last = [0];
    file.seek(SeekFrom::End(-1)).is_ok() && file.read_exact(&mut last).is_ok() && last == *b"\n"
}

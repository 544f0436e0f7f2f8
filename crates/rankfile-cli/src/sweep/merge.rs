//! `merge`: one table from a sweep's folder. Its order follows from the values alone, not from how the work was split.

use std::cmp::Ordering;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use rankfile::text::printable;
use serde::Serialize;

use super::folder::Folder;
use super::plan::{Experiment, Plan, Run, compare};
use crate::args::Merge;
use crate::failure::Failure;
use crate::outputs;
use crate::tables::{Table, cell, is_standard_output, note_path, report_header, text_cell, write_json};
use crate::terminal::{Terminal, counted};

/// How many missing runs are named.
const NAMED: usize = 50;

#[derive(Serialize)]
struct Note<'a> {
    #[serde(flatten)]
    experiment: &'a Experiment,
    runs: usize,
    missing_runs: usize,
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
    let (finished, missing): (Vec<_>, Vec<_>) =
        (merger.runs().into_iter()).partition(|run| folder.finished.contains(&merger.file_name(run)));
    if finished.len() < folder.finished.len() {
        return Err(Failure::Message(format!(
            "{} holds runs that none of its sweep.*.json files lists: copy those along with the runs",
            printable(folder.path.display())
        )));
    }
    if !missing.is_empty() {
        let names = merger.name_missing(&missing, finished.len());
        if !options.partial {
            return Err(Failure::Message(format!(
                "{names}\nrepeat the sweep, which skips the finished runs, or merge those alone with `--partial`"
            )));
        }
        terminal.say(names);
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

    fn file_name(&self, run: &Run) -> String {
        run.file_name(self.experiment, &self.experiment_id)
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

    fn name_missing(&self, missing: &[Run], finished: usize) -> String {
        let all = counted((missing.len() + finished) as u64, "run");
        let mut message = format!("{} of {all} missing:", missing.len());
        for run in missing.iter().take(NAMED) {
            message += &format!("\n  {}", printable(run.label(self.experiment)));
        }
        if missing.len() > NAMED {
            message += &format!("\n  and {} more", missing.len() - NAMED);
        }
        message
    }

    /// Returns the number of rows.
    fn write(&self, runs: &[Run], table: &mut Table<impl Write>) -> Result<u64, Failure> {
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
        for run in runs {
            let values = self.columns.iter().map(|&at| cell(&run.values[at]));
            let front: Vec<_> = values.chain([run.seed.to_string()]).collect();
            rows += self.copy_rows(&self.folder.path.join(self.file_name(run)), &front, table)?;
        }
        Ok(rows)
    }

    /// A file that a failed copy has cut short must not pass for a whole run.
    fn copy_rows(&self, path: &Path, front: &[String], table: &mut Table<impl Write>) -> Result<u64, Failure> {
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
        let is_short = rows < self.experiment.ticks && !self.experiment.may_stop_early;
        if is_short || !ends_a_line(reader.get_mut()) {
            return Err(damaged("it is cut short"));
        }
        Ok(rows)
    }
}

fn ends_a_line(file: &mut File) -> bool {
    let mut last = [0];
    file.seek(SeekFrom::End(-1)).is_ok() && file.read_exact(&mut last).is_ok() && last == *b"\n"
}

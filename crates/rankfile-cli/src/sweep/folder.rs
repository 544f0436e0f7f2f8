//! A sweep's folder: a file for each plan, and one for each finished run. Files appear whole and never change, so
//! shards need no lock, and folders of one experiment can be copied into each other.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rankfile::text::printable;

use super::plan::{Experiment, FileKind, Outcome, Plan};
use crate::failure::Failure;
use crate::tables::write_json;

pub struct Folder {
    pub path: PathBuf,
    pub plans: Vec<(PathBuf, Plan)>,
    /// By the name of the run.
    pub finished: BTreeMap<String, Outcome>,
}

impl Folder {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let mut names = BTreeSet::new();
        for entry in fs::read_dir(path).map_err(Failure::cannot("read the folder", path))? {
            let entry = entry.map_err(Failure::cannot("read the folder", path))?;
            names.extend(entry.file_name().into_string());
        }
        let (mut plans, mut finished) = (Vec::new(), BTreeMap::new());
        for name in names {
            match FileKind::of(&name) {
                FileKind::Plan => {
                    let file = path.join(name);
                    plans.extend(read_plan(&file)?.map(|plan| (file, plan)));
                }
                FileKind::Run { name, outcome, .. } => _ = finished.insert(name.into(), outcome),
                FileKind::Other => {}
            }
        }
        Ok(Self {
            path: path.into(),
            plans,
            finished,
        })
    }

    /// Makes the folder if need be, and enters the plan. Plans of another experiment give way if none of their runs
    /// has finished, as when a mistake in the model has since been mended.
    pub fn prepare(path: &Path, plan: &Plan) -> Result<Self, Failure> {
        fs::create_dir_all(path).map_err(Failure::cannot("create the folder", path))?;
        let folder = Self::read(path)?;
        folder.refuse_others(&plan.experiment, "give `--out` a new folder, or delete this one")?;
        for (file, other) in &folder.plans {
            if other.experiment != plan.experiment
                && let Err(error) = fs::remove_file(file)
                && error.kind() != ErrorKind::NotFound
            {
                return Err(Failure::cannot("remove", file)(error));
            }
        }
        write_json(&path.join(plan.file_name()), plan)?;
        Ok(folder)
    }

    pub fn refuse_others(&self, experiment: &Experiment, advice: &str) -> Result<(), Failure> {
        let id = experiment.id();
        for (run, outcome) in &self.finished {
            let name = &outcome.file_name(run);
            if let FileKind::Run { experiment: other, .. } = FileKind::of(name)
                && other != id
            {
                let mut experiments = self.plans.iter().map(|(_, plan)| &plan.experiment);
                let why = match experiments.find(|experiment| experiment.id() == other) {
                    Some(other) => experiment.difference(other),
                    None => format!("such as {}", printable(name)),
                };
                let path = printable(self.path.display());
                return Err(Failure::Message(format!(
                    "{path} holds runs of another experiment ({why}): {advice}"
                )));
            }
        }
        Ok(())
    }
}

/// `None` if another shard has just removed it.
fn read_plan(path: &Path) -> Result<Option<Plan>, Failure> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        text => text.map_err(Failure::cannot("read", path))?,
    };
    let plan = serde_json::from_str::<Plan>(text.trim_start_matches('\u{feff}')).ok();
    let is_intact = |plan: &Plan| {
        let mut names: Vec<_> = plan.vary.iter().map(|varied| varied.name.clone()).collect();
        names.sort();
        names.dedup();
        path.ends_with(plan.file_name()) && plan.run_count().is_some() && names == plan.experiment.varied
    };
    match plan.filter(is_intact) {
        Some(plan) => Ok(Some(plan)),
        None => Err(Failure::cannot("read", path)(
            "it is not as `sweep` wrote it. Delete it, and repeat that sweep",
        )),
    }
}

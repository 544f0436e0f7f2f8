//! The latest figures of each row under each set of flags, kept as one CSV file for each set.
//!
//! A run replaces only the rows that it measured, under the flags with which it was built.

use crate::print::amount;
use harness::{Flags, Outcome, Score, Spec, rows};
use serde::{Deserialize, Serialize};
use std::error::Error;
use std::path::{Path, PathBuf};

/// One row under one set of flags. All but the ratio is text, as the report shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    pub row: String,
    pub ours: String,
    pub best_other: String,
    pub its_value: String,
    pub ratio: f64,
    pub peers: String,
}

impl Figures {
    /// `None` unless both rankfile and another library ran the row.
    pub fn of(outcome: &Outcome) -> Option<Self> {
        let value = |score: &Score| match outcome.spec.unit() {
            "ns" => format!("{} ({:.0}%)", amount(score.value, "ns"), score.spread * 100.0),
            unit => amount(score.value, unit),
        };
        Some(Self {
            row: outcome.spec.name.to_owned(),
            ours: value(outcome.ours()?),
            best_other: outcome.best_other()?.label(),
            its_value: value(outcome.best_other()?),
            ratio: outcome.ratio()?,
            peers: outcome.peers().join(", "),
        })
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Results {
    default: Vec<Figures>,
    v3: Vec<Figures>,
}

fn file(folder: &Path, flags: Flags) -> PathBuf {
    folder.join(format!("{}.csv", flags.name()))
}

fn read(path: &Path) -> Result<Vec<Figures>, Box<dyn Error>> {
    if !path.try_exists()? {
        return Ok(Vec::new());
    }
    Ok(csv::Reader::from_path(path)?.deserialize().collect::<Result<_, _>>()?)
}

impl Results {
    /// What the folder holds, which may be nothing.
    pub fn load(folder: &Path) -> Result<Self, String> {
        let load = |flags| {
            let path = file(folder, flags);
            read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))
        };
        Ok(Self {
            default: load(Flags::Default)?,
            v3: load(Flags::V3)?,
        })
    }

    /// Writes the file for these flags, with its rows in the suite's order.
    pub fn save(&self, folder: &Path, flags: Flags) -> Result<(), Box<dyn Error>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for figures in self.rows().filter_map(|spec| self.get(spec, flags)) {
            writer.serialize(figures)?;
        }
        Ok(crate::write_file(&file(folder, flags), writer.into_inner()?)?)
    }

    pub fn record(&mut self, flags: Flags, figures: Figures) {
        let column = match flags {
            Flags::Default => &mut self.default,
            Flags::V3 => &mut self.v3,
        };
        column.retain(|older| older.row != figures.row);
        column.push(figures);
    }

    pub fn get(&self, spec: &Spec, flags: Flags) -> Option<&Figures> {
        let column = match flags {
            Flags::Default => &self.default,
            Flags::V3 => &self.v3,
        };
        column.iter().find(|figures| figures.row == spec.name)
    }

    /// The rows that have figures under either set of flags, in the suite's order.
    pub fn rows(&self) -> impl Iterator<Item = &'static Spec> {
        let has_figures = |spec: &&Spec| Flags::ALL.iter().any(|&flags| self.get(spec, flags).is_some());
        rows::ALL.iter().filter(has_figures)
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::print::tests::outcome;

    /// `dense-10k`, with these ratios under default flags and on x86-64-v3.
    pub fn results(default: f64, v3: f64) -> Results {
        let mut results = Results::default();
        results.record(Flags::Default, Figures::of(&outcome(1.0 / default)).unwrap());
        results.record(Flags::V3, Figures::of(&outcome(1.0 / v3)).unwrap());
        results
    }

    #[test]
    fn a_row_is_replaced_only_under_its_own_flags() {
        let mut changed = results(4.0, 0.5);
        changed.record(Flags::V3, Figures::of(&outcome(0.5)).unwrap());
        assert_eq!(changed, results(4.0, 2.0));
    }
}

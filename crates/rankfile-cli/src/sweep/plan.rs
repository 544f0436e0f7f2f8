//! What a sweep is to run. A run's file is named after all that decides its rows, so a name is enough to skip or refuse it.
//! The name ends with the run's outcome, which thus goes wherever the file goes, and outlasts a copy that is cut short.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::Range;

use rankfile::{Checksum, Value};
use serde::{Deserialize, Serialize};

use crate::shell;

/// The most runs in one sweep.
pub const MAX_RUNS: u64 = 1_000_000;
/// How much of a run's values its file's name spells out, in bytes.
const LABEL_BYTES: usize = 120;
/// The hex digits of an id.
const ID_DIGITS: usize = 12;

/// What the runs of one folder have in common.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    pub content_hash: String,
    /// Covers the spawns and the reports too.
    pub experiment_hash: String,
    /// The hash of the save from which the runs go on.
    pub loaded: Option<String>,
    pub first_tick: u64,
    pub ticks: u64,
    pub strict: bool,
    /// Those that are not varied.
    pub parameters: BTreeMap<String, serde_json::Value>,
    /// Sorted.
    pub varied: Vec<String>,
    pub reports: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Plan {
    #[serde(flatten)]
    pub experiment: Experiment,
    /// In the order of the command line, which is that of the columns.
    pub vary: Vec<Varied>,
    pub seeds: Range<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Varied {
    pub name: String,
    pub values: Vec<Value>,
}

pub struct Run {
    /// One for each name of [`Experiment::varied`].
    pub values: Vec<Value>,
    pub seed: u64,
}

/// What a finished run has come to.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub rows: u64,
    /// How many errors it went on after.
    pub errors: u64,
}

impl Outcome {
    pub fn file_name(self, run_name: &str) -> String {
        format!("{run_name}.rows={},errors={}.csv", self.rows, self.errors)
    }
}

fn id(value: &impl Serialize) -> String {
    let text = serde_json::to_string(value).expect("every key is text");
    Checksum::of(&text).to_string()[..ID_DIGITS].into()
}

fn is_id(text: &str) -> bool {
    text.len() == ID_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// What a file in a sweep's folder is, by its name.
pub enum FileKind<'a> {
    Plan,
    Run {
        name: &'a str,
        experiment: &'a str,
        outcome: Outcome,
    },
    Other,
}

impl<'a> FileKind<'a> {
    pub fn of(name: &'a str) -> Self {
        let mut parts = name.rsplit('.');
        match [parts.next(), parts.next(), parts.next()] {
            // Copying from macOS leaves a hidden twin of each file.
            _ if name.starts_with('.') => Self::Other,
            [Some("json"), Some(id), Some("sweep")] if is_id(id) => Self::Plan,
            _ => Self::run(name).unwrap_or(Self::Other),
        }
    }

    fn run(file_name: &'a str) -> Option<Self> {
        let (name, outcome) = file_name.strip_suffix(".csv")?.rsplit_once(".rows=")?;
        let (rows, errors) = outcome.split_once(",errors=")?;
        let outcome = Outcome {
            rows: rows.parse().ok()?,
            errors: errors.parse().ok()?,
        };
        let (_, ids) = name.rsplit_once('.')?;
        let (experiment, run) = ids.split_once('-')?;
        (is_id(experiment) && is_id(run)).then_some(Self::Run {
            name,
            experiment,
            outcome,
        })
    }
}

impl Experiment {
    pub fn id(&self) -> String {
        id(self)
    }

    /// How this differs from an experiment that is `there` already.
    pub fn difference(&self, there: &Self) -> String {
        let mut parameters = self.parameters.iter();
        let changed = parameters.find_map(|(name, now)| {
            let before = there.parameters.get(name).filter(|&before| before != now)?;
            Some(format!("`{name}` was {before}, and is {now}"))
        });
        if self.ticks != there.ticks {
            format!("`--ticks` was {}, and is {}", there.ticks, self.ticks)
        } else if self.varied != there.varied {
            let [before, now] = [&there.varied, &self.varied].map(|names| names.join(", "));
            format!("the varied parameters were [{before}], and are [{now}]")
        } else if let Some(changed) = changed {
            changed
        } else if self.strict != there.strict {
            "one is strict and the other is not".into()
        } else if self.loaded != there.loaded {
            "they do not go on from the same save".into()
        } else if self.reports != there.reports {
            "the reports differ".into()
        } else {
            "the project's files differ".into()
        }
    }
}

impl Plan {
    pub fn file_name(&self) -> String {
        format!("sweep.{}.json", id(self))
    }

    /// `None` if there are more than [`MAX_RUNS`].
    pub fn run_count(&self) -> Option<u64> {
        let mut lengths = self.vary.iter().map(|varied| varied.values.len() as u64);
        let count = lengths.try_fold(self.seed_count(), u64::checked_mul);
        count.filter(|&count| count <= MAX_RUNS)
    }

    fn seed_count(&self) -> u64 {
        self.seeds.end.saturating_sub(self.seeds.start)
    }

    /// The seed changes fastest, so that a shard gets its share of the slow values.
    pub fn run(&self, index: u64) -> Run {
        let mut values = BTreeMap::new();
        let mut rest = (index / self.seed_count()) as usize;
        for varied in self.vary.iter().rev() {
            values.insert(&varied.name, varied.values[rest % varied.values.len()].clone());
            rest /= varied.values.len();
        }
        Run {
            values: values.into_values().collect(),
            seed: self.seeds.start + index % self.seed_count(),
        }
    }
}

impl Run {
    /// Like `side=50 spread=0.1 seed=3`.
    pub fn label(&self, experiment: &Experiment) -> String {
        let values = experiment.varied.iter().zip(&self.values);
        let assignments: String = values
            .map(|(name, value)| shell::assignment(name, value) + " ")
            .collect();
        format!("{assignments}seed={}", self.seed)
    }

    /// How the name of its file starts.
    pub fn name(&self, experiment: &Experiment, experiment_id: &str) -> String {
        let harmless = |c: char| match c {
            ' ' => ',',
            'a'..='z' | 'A'..='Z' | '0'..='9' | '=' | '.' | '-' => c,
            _ => '_',
        };
        // Not the label itself, since how a word is quoted may change.
        let values = experiment.varied.iter().zip(&self.values);
        let spelt: String = values.map(|(name, value)| format!("{name}={value} ")).collect();
        let spelt = spelt.trim_start_matches(['.', '-']).chars().filter(|&c| c != '"');
        let spelt: String = spelt.map(harmless).take(LABEL_BYTES).collect();
        let run_id = id(&(&self.values, self.seed));
        format!("{spelt}seed={}.{experiment_id}-{run_id}", self.seed)
    }
}

/// Numbers by size, and all else by its text.
pub fn compare(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => a.cmp(b),
        (Value::Float(a), Value::Float(b)) => a.total_cmp(b),
        _ => a.to_string().cmp(&b.to_string()),
    }
}

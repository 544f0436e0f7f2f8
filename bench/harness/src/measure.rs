//! Runs a row. No score leaves this file unless all contenders computed the same values.

use crate::suite::Contender;
use crate::{Digest, Entry, Job, OURS, Plan, Scale, Section, Spec, alloc};
use std::any::Any;
use std::collections::BTreeSet;
use std::fmt;

/// One contender's result. Lower is better.
#[derive(Clone, Debug)]
pub struct Score {
    pub library: &'static str,
    pub variant: Option<String>,
    /// The median, in nanoseconds per entity, or the bytes held.
    pub value: f64,
    /// The distance between the quartiles, as a share of the median.
    pub spread: f64,
}

/// A row's results, the best first.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub spec: Spec,
    pub scores: Vec<Score>,
}

#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The contenders, grouped by the values that they computed.
    Disagreement {
        row: &'static str,
        camps: Vec<Vec<String>>,
    },
    EmptyDigest {
        row: &'static str,
        contender: String,
    },
    /// Fewer bytes were counted than the values alone take.
    Uncounted {
        row: &'static str,
        contender: String,
    },
}

impl Entry {
    /// Builds every contender's job, measures it and compares the values.
    pub fn measure(&self, scale: Scale) -> Result<Outcome, Error> {
        let plan = self.spec.plan(scale);
        let workload = (self.workload)(plan);
        let trials = match self.spec.section {
            Section::Memory => self.weigh(&*workload)?,
            _ => self.time(&*workload, plan),
        };
        self.compare(&trials)?;
        let mut scores: Vec<_> = trials.into_iter().map(Trial::score).collect();
        scores.sort_by(|a, b| a.value.total_cmp(&b.value));
        Ok(Outcome {
            spec: self.spec,
            scores,
        })
    }

    fn time(&self, workload: &dyn Any, plan: Plan) -> Vec<Trial<'_>> {
        let start = |contender: &Contender| {
            let mut job = (contender.build)(workload);
            job.time(1);
            job.witness();
            job.time(plan.ageing - 1);
            (job, Vec::new())
        };
        let mut jobs: Vec<_> = self.contenders.iter().map(start).collect();
        let count = jobs.len();
        for round in 0..plan.samples {
            for turn in 0..count {
                let (job, samples) = &mut jobs[(round + turn) % count];
                job.time(plan.warm_up);
                samples.push(job.time(plan.batch).as_nanos() as f64 / (plan.batch * plan.size) as f64);
            }
        }
        let finished = self.contenders.iter().zip(jobs);
        finished
            .map(|(contender, (job, samples))| Trial::finish(contender, job, samples))
            .collect()
    }

    fn weigh(&self, workload: &dyn Any) -> Result<Vec<Trial<'_>>, Error> {
        let mut trials = Vec::new();
        for contender in &self.contenders {
            let (job, bytes) = alloc::count(|| (contender.build)(workload));
            let trial = Trial::finish(contender, job, vec![bytes as f64]);
            if trial.digests.iter().any(|digest| bytes < digest.bytes()) {
                return Err(Error::Uncounted {
                    row: self.spec.name,
                    contender: trial.label(),
                });
            }
            trials.push(trial);
        }
        Ok(trials)
    }

    fn compare(&self, trials: &[Trial]) -> Result<(), Error> {
        let row = self.spec.name;
        let mut camps: Vec<(&[Digest], Vec<String>)> = Vec::new();
        for trial in trials {
            if trial.digests.iter().any(Digest::is_empty) {
                return Err(Error::EmptyDigest {
                    row,
                    contender: trial.label(),
                });
            }
            match camps.iter_mut().find(|(digests, _)| *digests == trial.digests) {
                Some((_, members)) => members.push(trial.label()),
                None => camps.push((&trial.digests, vec![trial.label()])),
            }
        }
        if camps.len() > 1 {
            return Err(Error::Disagreement {
                row,
                camps: camps.into_iter().map(|(_, members)| members).collect(),
            });
        }
        Ok(())
    }
}

struct Trial<'e> {
    contender: &'e Contender,
    samples: Vec<f64>,
    digests: Vec<Digest>,
}

impl<'e> Trial<'e> {
    fn finish(contender: &'e Contender, mut job: Job, samples: Vec<f64>) -> Self {
        job.witness();
        Self {
            contender,
            samples,
            digests: job.into_digests(),
        }
    }

    fn label(&self) -> String {
        label(self.contender.library, self.contender.variant.as_deref())
    }

    fn score(mut self) -> Score {
        self.samples.sort_by(f64::total_cmp);
        let quartile = |nth: usize| self.samples[(self.samples.len() - 1) * nth / 4];
        Score {
            library: self.contender.library,
            variant: self.contender.variant.clone(),
            value: quartile(2),
            spread: (quartile(3) - quartile(1)) / quartile(2),
        }
    }
}

fn label(library: &str, variant: Option<&str>) -> String {
    variant.map_or(library.to_owned(), |variant| format!("{library} ({variant})"))
}

impl Score {
    pub fn label(&self) -> String {
        label(self.library, self.variant.as_deref())
    }
}

impl Outcome {
    pub fn ours(&self) -> Option<&Score> {
        self.scores.iter().find(|score| score.library == OURS)
    }

    pub fn best_other(&self) -> Option<&Score> {
        self.scores.iter().find(|score| score.library != OURS)
    }

    /// The best other value divided by ours. Above 1, we lead.
    pub fn ratio(&self) -> Option<f64> {
        Some(self.best_other()?.value / self.ours()?.value)
    }

    /// The other libraries that ran the row, in alphabetical order.
    pub fn peers(&self) -> Vec<&'static str> {
        let libraries: BTreeSet<_> = self.scores.iter().map(|score| score.library).collect();
        libraries.into_iter().filter(|&library| library != OURS).collect()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Disagreement { row, camps } => {
                let camps: Vec<_> = camps.iter().map(|camp| camp.join(", ")).collect();
                write!(f, "{row}: the values differ: {}", camps.join(" against "))
            }
            Self::EmptyDigest { row, contender } => write!(f, "{row}: {contender} reported no values"),
            Self::Uncounted { row, contender } => {
                write!(f, "{row}: {contender} holds more values than fit in the bytes counted")
            }
        }
    }
}

impl std::error::Error for Error {}

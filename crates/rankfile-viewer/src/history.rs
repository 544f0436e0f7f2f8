//! The reports of past ticks, for plots. Ticks ascend, and all belong to one course of the run.

use std::collections::VecDeque;

use rankfile::Value;

use crate::view::number;

/// How many ticks of a report are kept.
const KEPT: usize = 100_000;

#[derive(Default)]
pub struct History {
    pub series: Vec<Series>,
}

pub struct Series {
    pub name: String,
    /// The tick, and the value. What is not a finite number or a bool is left out.
    pub points: VecDeque<[f64; 2]>,
}

impl History {
    /// What was known of this tick and later ones is dropped, and so is a report that is gone.
    pub fn record<'a>(&mut self, tick: u64, reports: impl Iterator<Item = (&'a str, Value)>) {
        let mut before = std::mem::take(&mut self.series);
        for (name, value) in reports {
            let known = before.iter_mut().find(|series| series.name == name);
            let mut points = known
                .map(|series| std::mem::take(&mut series.points))
                .unwrap_or_default();
            points.truncate(points.partition_point(|&[at, _]| at < tick as f64));
            if points.len() == KEPT {
                points.pop_front();
            }
            let value = number(&value).or(value.as_bool().map(f64::from));
            if let Some(value) = value.filter(|value| value.is_finite()) {
                points.push_back([tick as f64, value]);
            }
            let name = name.into();
            self.series.push(Series { name, points });
        }
    }
}

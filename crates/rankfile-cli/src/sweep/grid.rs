//! `--vary`, `--seeds` and `--shard`: which runs there are, and which of them are this program's.

use std::ops::Range;
use std::str::FromStr;

use rankfile::{Content, Value};

use super::plan::{MAX_RUNS, Varied, compare};
use crate::failure::Failure;
use crate::params::Assignment;

#[derive(Clone, Copy)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    /// Its share of `runs`. Neighbours cost about the same, so they are dealt out in turn.
    pub fn indexes(self, runs: u64) -> impl Iterator<Item = u64> {
        (0..runs).filter(move |index| index % self.count == self.index)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .split_once('/')
            .map(|(index, count)| (index.parse(), count.parse()));
        match numbers {
            Some((Ok(_), Ok(0))) => Err("there must be a shard at least: 0/1 is all of the work".into()),
            Some((Ok(index), Ok(count))) if index < count => Ok(Self { index, count }),
            Some((Ok(_), Ok(count))) => Err(format!(
                "shards count from 0, so the last of {count} is {}/{count}",
                count - 1
            )),
            _ => Err("write the shard's number and how many there are, like 0/8 for the first of eight".into()),
        }
    }
}

/// `A..B`, or `A..=B` with its end. `None` if the text is no such range.
fn range(text: &str) -> Option<Result<Range<i128>, String>> {
    let (start, end) = text.split_once("..")?;
    let (end, included) = end.strip_prefix('=').map_or((end, 0), |end| (end, 1));
    let (start, end): (i128, i128) = (start.trim().parse().ok()?, end.trim().parse().ok()?);
    let after = end.saturating_add(included);
    Some(if start < after {
        Ok(start..after)
    } else if start == end {
        Err(format!(
            "the range is empty, since its end is left out; did you mean {start}..{}?",
            start.saturating_add(1)
        ))
    } else {
        let dots = if included == 1 { "..=" } else { ".." };
        Err(format!("the range is empty; did you mean {end}{dots}{start}?"))
    })
}

pub fn seeds(text: &str) -> Result<Range<u64>, String> {
    let Some(range) = range(text) else {
        return Err(match text.parse::<u32>().map(u64::from) {
            Ok(0) | Err(_) => "write a range, like 0..10 for the ten seeds from 0 to 9".into(),
            Ok(n) => format!(
                "write a range: 0..{n} is that many seeds, and {n}..{} that seed alone",
                n + 1
            ),
        });
    };
    let Range { start, end } = range?;
    match (start.try_into(), end.try_into()) {
        (Ok(start), Ok(end)) => Ok(start..end),
        _ => Err(format!("a range of seeds lies within 0..{}", u64::MAX)),
    }
}

/// Splits at the commas that are not within a list.
fn items(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let items = text.split(move |c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == ',' && depth <= 0
    });
    items.map(str::trim)
}

fn values(content: &Content, Assignment { name, text }: &Assignment) -> Result<Vec<Value>, String> {
    let is_text = |param: &rankfile::DeclaredField| param.name == name && param.default.as_str().is_some();
    let takes_text = content.params().iter().any(is_text);
    let parse = |text: &str| content.parse_param(name, text).map_err(|error| error.to_string());
    if text.trim().is_empty() {
        return Err(format!("it has no values: list some, like {name}=1,2,5"));
    }
    let mut values = Vec::new();
    for item in items(text) {
        match range(item).filter(|_| !takes_text) {
            None if item.contains("..") && !takes_text => {
                return Err("a range takes whole numbers: list other values between commas, like 0.1,0.2".into());
            }
            None => values.push(parse(item)?),
            Some(range) => {
                for number in range? {
                    if values.len() as u64 == MAX_RUNS {
                        return Err(format!("a sweep has at most {MAX_RUNS} runs"));
                    }
                    let value = parse(&number.to_string())?;
                    if matches!(value, Value::Float(_)) {
                        return Err(format!(
                            "`{name}` is a float, and a range has only whole numbers: list the values between commas, like {name}=0,0.5,1"
                        ));
                    }
                    values.push(value);
                }
            }
        }
    }
    if let Some(value) = values.iter().find(|value| !is_finite(value)) {
        return Err(format!("{value} cannot be varied over: give a finite number"));
    }
    // In one order however they were listed, so that every shard numbers the runs alike.
    values.sort_by(compare);
    match values.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(format!("{} is listed twice, so remove one", pair[0])),
        None => Ok(values),
    }
}

fn is_finite(value: &Value) -> bool {
    match value {
        Value::Float(float) => float.is_finite(),
        Value::List(items) => items.iter().all(is_finite),
        Value::Map(entries) => entries.values().all(is_finite),
        _ => true,
    }
}

pub fn vary(content: &Content, vary: &[Assignment], set: &[Assignment]) -> Result<Vec<Varied>, Failure> {
    let mut all: Vec<Varied> = Vec::new();
    for assignment in vary {
        let name = &assignment.name;
        let values = values(content, assignment).map_err(|cause| assignment.refuse("--vary", cause))?;
        let clash = if all.iter().any(|varied| varied.name == *name) {
            "that parameter is varied twice, so list all of its values at once"
        } else if set.iter().any(|set| set.name == *name) {
            "that parameter is also given to `--set`, so remove one"
        } else {
            let name = name.clone();
            all.push(Varied { name, values });
            continue;
        };
        return Err(assignment.refuse("--vary", clash));
    }
    Ok(all)
}

//! Puts the results into the manual. Nothing outside the two markers of its page is touched.

use crate::results::Results;
use crate::{chart, report, write_file};
use std::path::Path;

const PAGE: &str = "docs/performance.md";
const CHART: &str = "docs/ratios.svg";
const START: &str = "<!-- results: start -->";
const END: &str = "<!-- results: end -->";

/// Rewrites the tables and the chart of the checkout in the working directory.
pub fn publish(results: &Results) -> Result<(), String> {
    let page = std::fs::read_to_string(PAGE)
        .map_err(|error| format!("cannot read {PAGE}: {error}; run this in the root of the repository"))?;
    let (before, after) = page
        .split_once(START)
        .and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)))
        .ok_or_else(|| format!("{PAGE} has no place for the tables: put {START} before them and {END} after"))?;
    let tables = report::markdown(results);
    write_file(Path::new(PAGE), format!("{before}{START}\n\n{tables}\n{END}{after}"))?;
    write_file(Path::new(CHART), chart::svg(results))
}

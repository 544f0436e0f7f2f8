//! The results as Markdown tables. Targets are the suite's own concern, and stay out of them.

use crate::print::number;
use crate::results::{Figures, Results};
use crate::{chart, write_file};
use harness::{Flags, Spec};
use std::path::Path;

/// Writes the tables and the chart into `folder`.
pub fn write(folder: &Path, results: &Results) -> Result<(), String> {
    write_file(&folder.join("results.md"), markdown(results))?;
    write_file(&folder.join("ratios.svg"), chart::svg(results))
}

/// A heading and a table for each section.
pub fn markdown(results: &Results) -> String {
    let rows = Vec::from_iter(results.rows());
    let mut tables = Vec::new();
    for section in rows.chunk_by(|a, b| a.section == b.section) {
        let mut table = format!("### {}\n\n", section[0].section.title());
        table +=
            "| Row | rankfile | Best other | Its value | Ratio | Ratio on x86-64-v3 | Best other there | Against |\n";
        table += "|---|--:|---|--:|--:|--:|---|---|\n";
        for spec in section {
            table += &markdown_row(spec, results);
        }
        tables.push(table);
    }
    tables.join("\n")
}

fn markdown_row(spec: &Spec, results: &Results) -> String {
    let (default, v3) = (results.get(spec, Flags::Default), results.get(spec, Flags::V3));
    let ratio = |figures: &Figures| number(figures.ratio);
    let peers = match (default, v3) {
        (Some(default), Some(v3)) if default.peers != v3.peers => {
            Some(format!("{}; on x86-64-v3: {}", default.peers, v3.peers))
        }
        _ => default.or(v3).map(|figures| figures.peers.clone()),
    };
    let cells = [
        Some(spec.name.to_owned()),
        default.map(|figures| figures.ours.clone()),
        default.map(|figures| figures.best_other.clone()),
        default.map(|figures| figures.its_value.clone()),
        default.map(ratio),
        v3.map(ratio),
        v3.map(|figures| figures.best_other.clone()),
        peers,
    ];
    format!("| {} |\n", cells.map(Option::unwrap_or_default).join(" | "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::tests::results;
    use harness::rows::DENSE_10K;

    #[test]
    fn a_row_shows_both_ratios_and_the_peers() {
        assert_eq!(
            markdown_row(&DENSE_10K.spec, &results(4.0, 0.5)),
            "| dense-10k | 0.250 ns (0%) | peer (a) | 1.00 ns (0%) | 4.00 | 0.500 | peer (a) | other, peer |\n"
        );
    }

    #[test]
    fn each_ratio_names_its_own_peers_where_they_differ() {
        let mut results = results(4.0, 0.5);
        let mut v3 = results.get(&DENSE_10K.spec, Flags::V3).unwrap().clone();
        v3.peers = "peer".to_owned();
        results.record(Flags::V3, v3);
        assert!(markdown_row(&DENSE_10K.spec, &results).ends_with("| other, peer; on x86-64-v3: peer |\n"));
    }
}

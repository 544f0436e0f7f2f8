//! The files that `--report` writes.

use crate::chart;
use crate::print::{amount, number, verdict};
use harness::{Outcome, Score};
use std::path::Path;
use std::{fs, io};

/// Carries the ratios of a build for x86-64-v3 to the report of a default build, as lines of row, tab, ratio.
const V3_RATIOS: &str = "ratios-x86-64-v3.tsv";

/// A build with AVX2 writes only its ratios, because the targets do not hold for it.
pub fn write(folder: &Path, outcomes: &[Outcome]) -> io::Result<()> {
    if cfg!(target_feature = "avx2") {
        let line = |outcome: &Outcome| Some(format!("{}\t{}\n", outcome.spec.name, number(outcome.ratio()?)));
        return fs::write(
            folder.join(V3_RATIOS),
            outcomes.iter().filter_map(line).collect::<String>(),
        );
    }
    let v3_ratios = match fs::read_to_string(folder.join(V3_RATIOS)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        other => other?,
    };
    fs::write(folder.join("results.md"), markdown(outcomes, &v3_ratios))?;
    fs::write(folder.join("ratios.svg"), chart::svg(outcomes))
}

fn markdown(outcomes: &[Outcome], v3_ratios: &str) -> String {
    let mut text = "Times are medians per entity, with the distance between the quartiles in brackets. \
        The ratio is the best other value divided by rankfile's: above 1, rankfile leads.\n"
        .to_owned();
    for section in outcomes.chunk_by(|a, b| a.spec.section == b.spec.section) {
        text += &format!("\n## {}\n\n", section[0].spec.section.title());
        text += "| Row | rankfile | Best other | Its value | Ratio | Target | Ratio on x86-64-v3 |\n";
        text += "|---|--:|---|--:|--:|---|--:|\n";
        for outcome in section {
            text += &markdown_row(outcome, v3_ratios);
        }
    }
    text
}

fn markdown_row(outcome: &Outcome, v3_ratios: &str) -> String {
    let spec = outcome.spec;
    let value = |score: &Score| match spec.unit() {
        "ns" => format!("{} ({:.0}%)", amount(score.value, "ns"), score.spread * 100.0),
        unit => amount(score.value, unit),
    };
    let target = |target: f64| match outcome.meets_target() {
        Some(met) => format!("{target}, {}", verdict(met)),
        None => target.to_string(),
    };
    let cells = [
        Some(spec.name.to_owned()),
        outcome.ours().map(value),
        outcome.best_other().map(Score::label),
        outcome.best_other().map(value),
        outcome.ratio().map(number),
        spec.target.map(target),
        v3_ratios
            .lines()
            .find_map(|line| line.strip_prefix(spec.name)?.strip_prefix('\t'))
            .map(str::to_owned),
    ];
    format!("| {} |\n", cells.map(Option::unwrap_or_default).join(" | "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::print::tests::outcome;

    #[test]
    fn a_row_shows_both_ratios() {
        assert_eq!(
            markdown_row(&outcome(0.25), "dense-1m\t7\ndense-10k\t0.95\n"),
            "| dense-10k | 0.250 ns (0%) | peer (a) | 1.00 ns (0%) | 4.00 | 3, met | 0.95 |\n"
        );
    }
}

//! Results as lines of text.

use crate::results::Results;
use harness::{Flags, Outcome, Scale, Spec};

/// Three significant digits, or all before the point.
pub fn number(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

pub fn amount(value: f64, unit: &str) -> String {
    match unit {
        "bytes" => format!("{} MB", number(value / 1e6)),
        _ => format!("{} {unit}", number(value)),
    }
}

fn verdict(spec: &Spec, flags: Flags, ratio: f64) -> String {
    match spec.target(flags) {
        Some(target) if ratio >= target => format!("target {target}, met"),
        Some(target) => format!("target {target}, missed"),
        None => "no target".to_owned(),
    }
}

/// A row's name, its standing under `flags` and its peers, then a line for each contender.
pub fn table(outcome: &Outcome, flags: Flags) -> String {
    let mut text = outcome.spec.name.to_owned();
    if let Some(ratio) = outcome.ratio() {
        let (verdict, peers) = (verdict(&outcome.spec, flags, ratio), outcome.peers().join(", "));
        text += &format!(
            ": ratio {}, {verdict} ({} flags; against {peers})",
            number(ratio),
            flags.name()
        );
    }
    for score in &outcome.scores {
        let value = amount(score.value, outcome.spec.unit());
        text += &format!(
            "\n  {:<40}{value:>12}  spread {:>4.1}%",
            score.label(),
            score.spread * 100.0
        );
    }
    text + "\n\n"
}

/// A line for each row, with its ratio and target under each set of flags.
pub fn standings(results: &Results) -> String {
    let line =
        |row: &str, [default, v3]: [String; 2]| format!("{row:<20}{default:<32}{v3}").trim_end().to_owned() + "\n";
    let mut text = line("ratio", Flags::ALL.map(|flags| flags.name().to_owned()));
    for spec in results.rows() {
        let standing = |flags| match results.get(spec, flags) {
            Some(figures) => format!("{:<8}{}", number(figures.ratio), verdict(spec, flags, figures.ratio)),
            None => "not run".to_owned(),
        };
        text += &line(spec.name, Flags::ALL.map(standing));
    }
    text
}

/// A line for each library, with the value of its best variant. `suffix` is appended to the row's name.
pub fn json(outcome: &Outcome, suffix: &str) -> String {
    let (row, unit) = (outcome.spec.name, outcome.spec.unit());
    let mut seen = Vec::new();
    let mut text = String::new();
    for score in &outcome.scores {
        let (library, value) = (score.library, score.value);
        if !seen.contains(&library) {
            seen.push(library);
            text +=
                &format!(r#"{{"row": "{row}{suffix}", "library": "{library}", "value": {value}, "unit": "{unit}"}}"#);
            text.push('\n');
        }
    }
    text
}

pub fn growth_header() -> String {
    format!(
        "{:<24}{:>10}{:>12}{:>12}{:>8}\n",
        "per entity", "size", "at 1x", "at 10x", "rise"
    )
}

pub fn growth(usual: &Outcome, tenfold: &Outcome) -> String {
    let (spec, small, large) = (usual.spec, usual.scores[0].value, tenfold.scores[0].value);
    format!(
        "{:<24}{:>10}{:>12}{:>12}{:>8.2}\n",
        spec.name,
        spec.plan(Scale::Full).size,
        amount(small, spec.unit()),
        amount(large, spec.unit()),
        large / small
    )
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use harness::{OURS, Score, rows};

    /// `dense-10k`, whose targets are 3 and 1, with a peer at 1 ns and at 4 ns, and another at 5 ns.
    pub fn outcome(ours: f64) -> Outcome {
        let score = |library, variant: Option<&str>, value| Score {
            library,
            variant: variant.map(str::to_owned),
            value,
            spread: 0.0,
        };
        let scores = vec![
            score(OURS, None, ours),
            score("peer", Some("a"), 1.0),
            score("peer", Some("b"), 4.0),
            score("other", None, 5.0),
        ];
        Outcome {
            spec: rows::DENSE_10K.spec,
            scores,
        }
    }

    #[test]
    fn the_ratio_is_against_the_best_other_contender() {
        let heading = "dense-10k: ratio 4.00, target 3, met (default flags; against other, peer)\n";
        assert!(table(&outcome(0.25), Flags::Default).starts_with(heading));
    }

    #[test]
    fn each_set_of_flags_has_its_own_target() {
        assert!(table(&outcome(0.5), Flags::Default).starts_with("dense-10k: ratio 2.00, target 3, missed"));
        assert!(table(&outcome(0.5), Flags::V3).starts_with("dense-10k: ratio 2.00, target 1, met"));
        let standings = standings(&crate::results::tests::results(4.0, 0.5));
        let words = Vec::from_iter(standings.lines().last().unwrap().split_whitespace());
        assert_eq!(words.join(" "), "dense-10k 4.00 target 3, met 0.500 target 1, missed");
    }

    #[test]
    fn json_has_one_line_for_each_library() {
        let expected = [
            r#"{"row": "dense-10k", "library": "rankfile", "value": 0.27, "unit": "ns"}"#,
            r#"{"row": "dense-10k", "library": "peer", "value": 1, "unit": "ns"}"#,
            r#"{"row": "dense-10k", "library": "other", "value": 5, "unit": "ns"}"#,
        ];
        assert!(json(&outcome(0.27), "").lines().eq(expected));
    }
}

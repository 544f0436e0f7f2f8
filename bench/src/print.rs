//! Results as lines of text.

use harness::{Outcome, Scale};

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

pub fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "missed" }
}

/// A row's name and standing, then a line for each contender.
pub fn table(outcome: &Outcome) -> String {
    let mut text = outcome.spec.name.to_owned();
    if let (Some(ratio), Some(target), Some(met)) = (outcome.ratio(), outcome.spec.target, outcome.meets_target()) {
        text += &format!(": ratio {}, target {target}, {}", number(ratio), verdict(met));
    }
    for score in &outcome.scores {
        let value = amount(score.value, outcome.spec.unit());
        text += &format!(
            "\n  {:<32}{value:>12}  spread {:>4.1}%",
            score.label(),
            score.spread * 100.0
        );
    }
    text + "\n\n"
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

    /// `dense-10k`, whose target is 3, with a peer at 1 ns and at 4 ns.
    pub fn outcome(ours: f64) -> Outcome {
        let score = |library, variant, value| Score {
            library,
            variant,
            value,
            spread: 0.0,
        };
        let scores = vec![
            score(OURS, None, ours),
            score("peer", Some("a"), 1.0),
            score("peer", Some("b"), 4.0),
        ];
        Outcome {
            spec: rows::DENSE_10K.spec,
            scores,
        }
    }

    #[test]
    fn the_ratio_is_against_the_best_other_contender() {
        assert!(table(&outcome(0.25)).starts_with("dense-10k: ratio 4.00, target 3, met\n"));
        assert!(table(&outcome(0.5)).starts_with("dense-10k: ratio 2.00, target 3, missed\n"));
    }

    #[test]
    fn json_has_one_line_for_each_library() {
        let expected = [
            r#"{"row": "dense-10k", "library": "rankfile", "value": 0.27, "unit": "ns"}"#,
            r#"{"row": "dense-10k", "library": "peer", "value": 1, "unit": "ns"}"#,
        ];
        assert!(json(&outcome(0.27), "").lines().eq(expected));
    }
}

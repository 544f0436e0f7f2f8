//! The ratios as an SVG bar chart, on a logarithmic axis so that a lead and a lag of one factor look alike.

use crate::print::number;
use harness::Outcome;

const WIDTH: usize = 760;
const TOP: usize = 52;
const LINE: usize = 18;
/// Where a ratio of 1 lies, and how far from there a ratio of 2.
const ORIGIN: f64 = 380.0;
const DOUBLING: f64 = 54.0;

fn x(ratio: f64) -> f64 {
    ORIGIN + ratio.log2().clamp(-3.5, 6.5) * DOUBLING
}

/// A bar for each row that has a ratio, with a mark at its target.
pub fn svg(outcomes: &[Outcome]) -> String {
    let rows: Vec<_> = outcomes
        .iter()
        .filter_map(|outcome| Some((outcome.spec, outcome.ratio()?)))
        .collect();
    let bottom = TOP + rows.len() * LINE;
    let height = bottom + 10;
    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12">"#
        ),
        format!(r#"<rect width="{WIDTH}" height="{height}" fill="white"/>"#),
        r#"<text x="10" y="18">The best other value divided by rankfile's. Right of 1, rankfile leads. A black mark is a target.</text>"#
            .to_owned(),
    ];
    for ratio in (-3..=6).map(|power| 2f64.powi(power)) {
        let (x, y) = (x(ratio), TOP - 8);
        lines.push(format!(r#"<path d="M{x} {TOP}V{bottom}" stroke="lightgray"/>"#));
        lines.push(format!(r#"<text x="{x}" y="{y}" text-anchor="middle">{ratio}</text>"#));
    }
    for (line, (spec, ratio)) in rows.into_iter().enumerate() {
        let top = TOP + line * LINE;
        let (middle, baseline) = (top + LINE / 2, top + 13);
        let colour = if ratio >= 1.0 { "steelblue" } else { "darkorange" };
        lines.push(format!(r#"<text x="10" y="{baseline}">{}</text>"#, spec.name));
        lines.push(format!(
            r#"<text x="180" y="{baseline}" text-anchor="end">{}</text>"#,
            number(ratio)
        ));
        lines.push(format!(
            r#"<path d="M{ORIGIN} {middle}H{:.1}" stroke="{colour}" stroke-width="12"/>"#,
            x(ratio)
        ));
        if let Some(target) = spec.target {
            lines.push(format!(
                r#"<path d="M{:.1} {}v16" stroke="black" stroke-width="2"/>"#,
                x(target),
                top + 1
            ));
        }
    }
    lines.join("\n") + "\n</svg>\n"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::print::tests::outcome;

    #[test]
    fn a_bar_runs_from_one_to_the_ratio() {
        let bar = format!("M{ORIGIN} {}H{:.1}", TOP + LINE / 2, ORIGIN + 2.0 * DOUBLING);
        assert!(svg(&[outcome(0.25)]).contains(&bar));
    }
}

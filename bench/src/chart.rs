//! The ratios as an SVG bar chart, on a logarithmic axis so that a lead and a lag of one factor look alike.

use crate::print::number;
use crate::results::Results;
use harness::Flags;

const WIDTH: usize = 800;
const TOP: usize = 70;
const LINE: usize = 22;
const BAR: usize = 8;
/// Where a ratio of 1 lies, and how far from there a ratio of 2.
const ORIGIN: f64 = 480.0;
const DOUBLING: f64 = 38.0;

fn x(ratio: f64) -> f64 {
    ORIGIN + ratio.log2().clamp(-6.0, 8.0) * DOUBLING
}

fn colour(flags: Flags) -> &'static str {
    match flags {
        Flags::Default => "steelblue",
        Flags::V3 => "chocolate",
    }
}

/// For each row, a bar for each set of flags.
pub fn svg(results: &Results) -> String {
    let bottom = TOP + results.rows().count() * LINE;
    let height = bottom + 10;
    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12">"#
        ),
        format!(r#"<rect width="{WIDTH}" height="{height}" fill="white"/>"#),
        r#"<text x="10" y="18">The best other value divided by rankfile's. Right of 1, rankfile leads.</text>"#
            .to_owned(),
    ];
    for (nth, flags) in Flags::ALL.into_iter().enumerate() {
        let (x, colour, name) = (10 + nth * 110, colour(flags), flags.name());
        lines.push(format!(r#"<text x="{x}" y="38" fill="{colour}">■ {name} flags</text>"#));
    }
    for power in -6..=8 {
        let (x, y) = (x(2f64.powi(power)), TOP - 8);
        let label = if power < 0 {
            format!("1/{}", 1 << -power)
        } else {
            (1 << power).to_string()
        };
        lines.push(format!(r#"<path d="M{x} {TOP}V{bottom}" stroke="lightgray"/>"#));
        lines.push(format!(r#"<text x="{x}" y="{y}" text-anchor="middle">{label}</text>"#));
    }
    for (line, spec) in results.rows().enumerate() {
        let top = TOP + line * LINE;
        let baseline = top + 15;
        lines.push(format!(r#"<text x="10" y="{baseline}">{}</text>"#, spec.name));
        for (nth, flags) in Flags::ALL.into_iter().enumerate() {
            let Some(figures) = results.get(spec, flags) else {
                continue;
            };
            let (right, middle, colour) = (185 + nth * 52, top + 7 + nth * BAR, colour(flags));
            let (ratio, end) = (number(figures.ratio), x(figures.ratio));
            lines.push(format!(
                r#"<text x="{right}" y="{baseline}" text-anchor="end" fill="{colour}">{ratio}</text>"#
            ));
            lines.push(format!(
                r#"<path d="M{ORIGIN} {middle}H{end:.1}" stroke="{colour}" stroke-width="{BAR}"/>"#
            ));
        }
    }
    lines.join("\n") + "\n</svg>\n"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::tests::results;

    #[test]
    fn each_bar_runs_from_one_to_its_ratio() {
        let svg = svg(&results(4.0, 0.5));
        assert!(svg.contains(&format!(r#"H{:.1}" stroke="steelblue""#, ORIGIN + 2.0 * DOUBLING)));
        assert!(svg.contains(&format!(r#"H{:.1}" stroke="chocolate""#, ORIGIN - DOUBLING)));
    }
}

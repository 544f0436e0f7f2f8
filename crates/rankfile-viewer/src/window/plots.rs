//! The reports over time, with a line at the present tick.

use eframe::egui::{Color32, Ui};
use egui_plot::{AxisHints, Corner, Legend, Line, Plot, VLine};

use super::canvas::color32;
use crate::history::{History, Series};
use crate::view::Color;

/// About how many points of a line are drawn.
const DRAWN: usize = 2_000;
const COLORS: [Color32; 8] = [
    Color32::from_rgb(0, 114, 178),
    Color32::from_rgb(213, 94, 0),
    Color32::from_rgb(0, 158, 115),
    Color32::from_rgb(204, 121, 167),
    Color32::from_rgb(230, 159, 0),
    Color32::from_rgb(86, 180, 233),
    Color32::from_rgb(120, 94, 240),
    Color32::from_rgb(128, 128, 128),
];

/// A report that has a name from the view's `legend` gets its colour, unless that is too pale to see.
/// Reports of very different sizes are best seen `apart`, each on a scale of its own.
pub fn show(ui: &mut Ui, history: &History, legend: &[(String, Color)], tick: u64, apart: &mut bool) {
    let mut all: Vec<_> = history.series.iter().zip(COLORS.into_iter().cycle()).collect();
    for (series, color) in &mut all {
        let in_view = legend.iter().find(|(name, _)| *name == series.name);
        let in_view = in_view.map(|&(_, color)| color32(color).to_opaque());
        *color = in_view.filter(|color| color.intensity() < 0.75).unwrap_or(*color);
    }
    ui.horizontal_wrapped(|ui| {
        for (series, color) in &all {
            let now = series.points.binary_search_by(|[at, _]| at.total_cmp(&(tick as f64)));
            let value = now.map_or("none".into(), |index| {
                egui_plot::format_number(series.points[index][1], 4)
            });
            ui.colored_label(*color, format!("{}: {value}", series.name));
        }
        if all.len() > 1 {
            ui.checkbox(apart, "A plot for each");
        }
    });
    if *apart {
        ui.columns(all.len(), |columns| {
            for (ui, one) in columns.iter_mut().zip(all.chunks(1)) {
                plot(ui, one, tick);
            }
        });
    } else {
        plot(ui, &all, tick);
    }
}

fn plot(ui: &mut Ui, lines: &[(&Series, Color32)], tick: u64) {
    let names: Vec<_> = lines.iter().map(|(series, _)| &series.name).collect();
    let plot = Plot::new(names).legend(Legend::default().position(Corner::LeftTop));
    let plot = plot.custom_y_axes(vec![AxisHints::new_y().label_spacing(10.0..=14.0)]);
    let plot = plot.custom_x_axes(vec![AxisHints::new_x().label_spacing(30.0..=40.0)]);
    // One point alone would lie in the middle of an axis with negative ticks.
    let plot = plot.include_x(tick.max(10) as f64);
    plot.include_y(0.0).allow_scroll(false).show(ui, |plot| {
        for (series, color) in lines {
            plot.line(Line::new(&series.name, thinned(series)).color(*color).width(1.5));
        }
        plot.vline(VLine::new("", tick as f64).color(Color32::DARK_GRAY).width(2.0));
    });
}

/// The lowest and the highest point of each stretch, so that no peak is lost.
fn thinned(series: &Series) -> Vec<[f64; 2]> {
    let points = Vec::from(series.points.clone());
    let mut kept = Vec::new();
    for stretch in points.chunks(2 * points.len() / DRAWN + 1) {
        let (mut low, mut high) = (stretch[0], stretch[0]);
        for &point in stretch {
            if point[1] < low[1] {
                low = point;
            } else if point[1] > high[1] {
                high = point;
            }
        }
        kept.extend(if low[0] < high[0] { [low, high] } else { [high, low] });
    }
    kept.dedup();
    kept
}

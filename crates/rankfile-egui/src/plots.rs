//! Time per system over the last ticks seen, and memory per column. Only the largest are plotted.

use std::cmp::Reverse;
use std::collections::VecDeque;

use egui::ecolor::Hsva;
use egui::{Color32, Grid, Ui};
use egui_plot::{Bar, BarChart, Line, Plot};
use rankfile::{Schedule, World};

const SAMPLES: usize = 240;
const PLOTTED: usize = 10;

#[derive(Debug, Default)]
pub struct Plots {
    /// Each system's name and microseconds, in the schedule's order. Names may repeat.
    systems: Vec<(String, VecDeque<f64>)>,
    sampled: Option<u64>,
}

impl Plots {
    pub fn sample(&mut self, tick: u64, schedule: &Schedule) {
        if self.sampled.replace(tick) == Some(tick) {
            return;
        }
        if !schedule
            .timings()
            .map(|(name, _)| name)
            .eq(self.systems.iter().map(|(name, _)| name))
        {
            self.systems = schedule
                .timings()
                .map(|(name, _)| (name.into(), VecDeque::new()))
                .collect();
        }
        for ((_, time), (_, samples)) in schedule.timings().zip(&mut self.systems) {
            if samples.len() == SAMPLES {
                samples.pop_front();
            }
            samples.push_back(time.as_secs_f64() * 1e6);
        }
    }

    pub fn show(&self, ui: &mut Ui, world: &World) {
        self.time(ui);
        ui.separator();
        memory(ui, world);
    }

    fn time(&self, ui: &mut Ui) {
        let mean = |samples: &VecDeque<f64>| samples.iter().sum::<f64>() / samples.len() as f64;
        let mut systems: Vec<_> = (0..)
            .zip(&self.systems)
            .map(|(index, (name, samples))| (mean(samples), color(index), name, samples))
            .collect();
        systems.sort_by(|a, b| b.0.total_cmp(&a.0));
        let total = systems.iter().fold(0.0, |total, system| total + system.0);
        ui.strong(format!("Time per system: {total:.1} µs in all"));
        still_plot("time").include_x(SAMPLES as f64).show(ui, |plot| {
            for &(_, color, name, samples) in systems.iter().take(PLOTTED) {
                let points: Vec<_> = samples.iter().enumerate().map(|(x, &y)| [x as f64, y]).collect();
                plot.line(Line::new(name, points).color(color));
            }
        });
        legend(ui, "systems", &systems, |&(mean, color, name, _)| {
            (color, name.clone(), format!("{mean:.1} µs"))
        });
    }
}

fn memory(ui: &mut Ui, world: &World) {
    let mut columns: Vec<_> = (0..).map(color).zip(world.component_stats()).collect();
    columns.sort_by_key(|(_, stats)| Reverse(stats.bytes));
    let kib = |bytes: usize| bytes as f64 / 1024.0;
    ui.strong(format!(
        "Memory per column: {:.1} KiB in all",
        kib(columns.iter().map(|(_, stats)| stats.bytes).sum())
    ));
    let bars = columns.iter().take(PLOTTED).enumerate();
    let bars = bars.map(|(x, (color, stats))| Bar::new(x as f64, kib(stats.bytes)).name(stats.name).fill(*color));
    still_plot("memory").show(ui, |plot| plot.bar_chart(BarChart::new("KiB", bars.collect())));
    legend(ui, "columns", &columns, |(color, stats)| {
        (
            *color,
            stats.name.into(),
            format!("{:.1} KiB, {} held", kib(stats.bytes), stats.holders),
        )
    });
}

/// A plot that leaves the wheel and drags to the panel around it.
fn still_plot<'a>(id: &str) -> Plot<'a> {
    let plot = Plot::new(id)
        .height(110.0)
        .include_y(0.0)
        .show_axes([false, true])
        .show_grid([false, true]);
    plot.allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
}

/// The plotted entries with their figures, and the rest behind a heading.
fn legend<T>(ui: &mut Ui, what: &str, entries: &[T], describe: impl Fn(&T) -> (Color32, String, String)) {
    let table = |ui: &mut Ui, entries: &[T]| {
        Grid::new(what).num_columns(2).show(ui, |ui| {
            for (color, name, figure) in entries.iter().map(&describe) {
                ui.colored_label(color, name);
                ui.label(figure);
                ui.end_row();
            }
        });
    };
    let (plotted, rest) = entries.split_at(entries.len().min(PLOTTED));
    table(ui, plotted);
    if !rest.is_empty() {
        ui.collapsing(format!("{} more {what}", rest.len()), |ui| table(ui, rest));
    }
}

/// Steps of the golden ratio keep neighbouring hues apart.
fn color(index: u32) -> Color32 {
    Hsva::new((index as f32 * 0.618).fract(), 0.75, 0.7, 1.0).into()
}

//! Time per system over the last ticks seen, and memory per column. Only the largest are plotted.

use std::cmp::Reverse;
use std::collections::VecDeque;

use egui::ecolor::Hsva;
use egui::{Color32, Grid, Ui};
use egui_plot::{Bar, BarChart, Line, Plot};
use rankfile::{Schedule, World};

/// How many samples are kept of each system.
const SAMPLES: usize = 240;
/// How many systems and columns are plotted.
const PLOTTED: usize = 10;

#[derive(Debug, Default)]
pub struct Plots {
    /// In the schedule's order. Names may repeat.
    systems: Vec<SystemTimes>,
    sampled_tick: Option<u64>,
}

#[derive(Debug)]
struct SystemTimes {
    name: String,
    color: Color32,
    microseconds: VecDeque<f64>,
}

impl SystemTimes {
    fn mean(&self) -> f64 {
        self.microseconds.iter().sum::<f64>() / self.microseconds.len() as f64
    }
}

struct LegendRow<'a> {
    color: Color32,
    name: &'a str,
    figure: String,
}

impl Plots {
    /// Notes the systems' times, once for each tick.
    pub fn sample(&mut self, tick: u64, schedule: &Schedule) {
        if self.sampled_tick == Some(tick) {
            return;
        }
        self.sampled_tick = Some(tick);

        let names = || schedule.timings().map(|(name, _)| name);
        let same_systems = names().eq(self.systems.iter().map(|system| &system.name));
        if !same_systems {
            self.systems.clear();
            for (index, name) in names().enumerate() {
                self.systems.push(SystemTimes {
                    name: name.into(),
                    color: color(index),
                    microseconds: VecDeque::new(),
                });
            }
        }
        for (system, (_, time)) in self.systems.iter_mut().zip(schedule.timings()) {
            if system.microseconds.len() == SAMPLES {
                system.microseconds.pop_front();
            }
            system.microseconds.push_back(time.as_secs_f64() * 1e6);
        }
    }

    pub fn show(&self, ui: &mut Ui, world: &World) {
        self.show_time(ui);
        ui.separator();
        show_memory(ui, world);
    }

    fn show_time(&self, ui: &mut Ui) {
        let mut systems: Vec<_> = self.systems.iter().map(|system| (system, system.mean())).collect();
        systems.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let mut total = 0.0;
        let mut rows = Vec::new();
        for &(system, mean) in &systems {
            total += mean;
            rows.push(LegendRow {
                color: system.color,
                name: &system.name,
                figure: format!("{mean:.1} µs"),
            });
        }

        ui.strong(format!("Time per system: {total:.1} µs in all"));
        fixed_plot("time").include_x(SAMPLES as f64).show(ui, |plot| {
            for (system, _) in systems.iter().take(PLOTTED) {
                let samples = system.microseconds.iter().enumerate();
                let points: Vec<_> = samples.map(|(x, &y)| [x as f64, y]).collect();
                plot.line(Line::new(&system.name, points).color(system.color));
            }
        });
        legend(ui, "systems", &rows);
    }
}

fn show_memory(ui: &mut Ui, world: &World) {
    let mut columns: Vec<_> = (0..).map(color).zip(world.component_stats()).collect();
    columns.sort_by_key(|(_, stats)| Reverse(stats.bytes));
    let mut total = 0.0;
    let mut bars = Vec::new();
    let mut rows = Vec::new();
    for (color, stats) in columns {
        let kib = stats.bytes as f64 / 1024.0;
        total += kib;
        if bars.len() < PLOTTED {
            bars.push(Bar::new(bars.len() as f64, kib).name(stats.name).fill(color));
        }
        rows.push(LegendRow {
            color,
            name: stats.name,
            figure: format!("{kib:.1} KiB, {} held", stats.holders),
        });
    }

    ui.strong(format!("Memory per column: {total:.1} KiB in all"));
    fixed_plot("memory").show(ui, |plot| plot.bar_chart(BarChart::new("KiB", bars)));
    legend(ui, "columns", &rows);
}

/// A plot that cannot be moved or zoomed, so that the wheel scrolls the panel around it.
fn fixed_plot<'a>(id: &str) -> Plot<'a> {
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

/// The rows of what is plotted, and the rest behind a heading.
fn legend(ui: &mut Ui, what: &str, rows: &[LegendRow]) {
    let table = |ui: &mut Ui, rows: &[LegendRow]| {
        Grid::new(what).num_columns(2).show(ui, |ui| {
            for row in rows {
                ui.colored_label(row.color, row.name);
                ui.label(&row.figure);
                ui.end_row();
            }
        });
    };
    let (plotted, rest) = rows.split_at(rows.len().min(PLOTTED));
    table(ui, plotted);
    if !rest.is_empty() {
        ui.collapsing(format!("{} more {what}", rest.len()), |ui| table(ui, rest));
    }
}

/// Steps of the golden ratio keep neighbouring hues apart.
fn color(index: usize) -> Color32 {
    Hsva::new((index as f32 * 0.618).fract(), 0.75, 0.7, 1.0).into()
}

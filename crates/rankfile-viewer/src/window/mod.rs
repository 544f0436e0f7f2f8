//! The window: the clock, reloads, and the panels around the view.

mod canvas;
mod params;
mod plots;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use eframe::egui::{self, CentralPanel, Color32, DragValue, Frame, Key, Panel, RichText, ScrollArea, Slider, Ui};
use rankfile::{Error, Project, Watcher};
use rankfile_egui::{Inspector, Timeline};

use crate::model::Model;
use crate::scene::Scene;
use crate::springs::Springs;
use crate::view::{Color, NOTHING_TO_DRAW, View};
use crate::{Args, picture};

/// The time that one frame may spend on further ticks. A model that is too slow runs slower than asked.
const TICK_TIME: Duration = Duration::from_millis(40);
/// How often a window at rest looks for edited files.
const POLL_TIME: Duration = Duration::from_millis(200);
/// The timeline keeps this many entities over all its ticks.
const KEPT_ENTITIES: usize = 5_000_000;

pub fn open(model: Model<'_>, watcher: Watcher, args: &Args) -> Result<(), String> {
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1200.0, 820.0])
        .with_min_inner_size([640.0, 480.0]);
    let options = eframe::NativeOptions {
        viewport,
        ..Default::default()
    };
    let window = Window::new(model, Some(watcher), args);
    let title = format!("{} - rankfile-viewer", window.name);
    let outcome = eframe::run_native(
        &title,
        options,
        Box::new(|creation| {
            creation.egui_ctx.set_theme(egui::Theme::Light);
            Ok(Box::new(window))
        }),
    );
    outcome.map_err(|error| match error {
        eframe::Error::WinitEventLoop(_) => "there is no display to open a window on: `--png FILE` needs none".into(),
        other => format!("cannot open a window: {other}\n`--png FILE` needs none"),
    })
}

/// The view of the present state.
struct Drawn {
    scene: Option<Scene>,
    legend: Vec<(String, Color)>,
}

/// Why the running world does not have the newest files.
struct Unloaded {
    reason: String,
    a_restart_takes_them: bool,
}

pub struct Window<'a> {
    pub model: Model<'a>,
    name: String,
    watcher: Option<Watcher>,
    seed: u64,
    picture_width: u16,
    timeline: Timeline,
    ticks_per_second: f64,
    /// The ticks that are due and have yet to run.
    owed: f64,
    last_frame_at: Instant,
    inspector: Inspector,
    inspecting: bool,
    plots_apart: bool,
    springs: Springs,
    /// `None` once the world has changed.
    drawn: Option<Result<Drawn, String>>,
    /// What came of the user's last action.
    news: String,
    /// Why the last action was refused.
    refusal: Option<String>,
    unloaded: Option<Unloaded>,
}

fn timeline(model: &Model<'_>, paused: bool) -> Timeline {
    let mut timeline = Timeline::new((KEPT_ENTITIES / model.world.len().max(1)).clamp(5, 1_000));
    timeline.set_paused(paused);
    timeline
}

impl<'a> Window<'a> {
    pub fn new(model: Model<'a>, watcher: Option<Watcher>, args: &Args) -> Self {
        let dir = args.dir.canonicalize().unwrap_or_default();
        Self {
            timeline: timeline(&model, args.ticks.is_some()),
            model,
            name: dir.file_name().map_or("view".into(), |name| name.display().to_string()),
            watcher,
            seed: args.seed,
            picture_width: args.width,
            ticks_per_second: 20.0,
            owed: 0.0,
            last_frame_at: Instant::now(),
            inspector: Inspector::new(),
            inspecting: false,
            plots_apart: false,
            springs: Springs::default(),
            drawn: None,
            news: String::new(),
            refusal: None,
            unloaded: None,
        }
    }

    pub fn reload(&mut self, project: Result<Project, Error>) {
        let content = project.and_then(|project| self.model.compile(project));
        let a_restart_takes_them = content.is_ok();
        let reloaded = content.and_then(|content| self.model.reload(content));
        self.unloaded = reloaded.err().map(|error| Unloaded {
            reason: format!("Not reloaded; the old files keep running.\n{error}"),
            a_restart_takes_them,
        });
        self.conclude(Ok(match self.unloaded {
            None => format!("Reloaded at tick {}.", self.model.world.tick()),
            Some(_) => String::new(),
        }));
    }

    /// Shows what an action has come to.
    fn conclude(&mut self, outcome: Result<String, String>) {
        self.refusal = outcome.as_ref().err().cloned();
        self.news = outcome.unwrap_or_default();
        self.drawn = None;
    }

    /// Runs the ticks that are due after `elapsed`, or the step that was asked for.
    pub fn advance(&mut self, elapsed: Duration) {
        let started = Instant::now();
        self.owed += elapsed.as_secs_f64() * self.ticks_per_second;
        if self.timeline.is_paused() {
            self.owed = 1.0;
        }
        while self.owed >= 1.0 {
            self.owed -= 1.0;
            if self.model.has_failed() {
                self.timeline.set_paused(true);
            }
            if !self.timeline.begin_tick(&mut self.model.world) {
                break;
            }
            self.drawn = None;
            if !self.model.tick() {
                self.timeline.set_paused(true);
                if !self.model.has_failed() {
                    self.news = format!("stop_when held at tick {}.", self.model.world.tick());
                }
            }
            if started.elapsed() > TICK_TIME {
                break;
            }
        }
        self.owed = self.owed.fract();
    }

    fn restart(&mut self) {
        let restarted = self.model.restart(self.seed);
        if restarted.is_ok() {
            self.timeline = timeline(&self.model, self.timeline.is_paused());
            self.springs = Springs::default();
            self.inspector.select(None);
            self.unloaded.take_if(|it| it.a_restart_takes_them);
        }
        self.conclude(match restarted {
            Ok(()) => Ok(String::new()),
            Err(error) => Err(format!("Not restarted.\n{error}")),
        });
    }

    fn after_scrub(&mut self) {
        self.drawn = None;
        self.news = match self.model.repeat_reload() {
            Ok(()) => String::new(),
            Err(error) => format!("This tick keeps its old files: {error}"),
        };
        self.timeline.keep_later_ticks(&mut self.model.world);
    }

    fn drawn(&mut self) -> &Result<Drawn, String> {
        self.drawn.get_or_insert_with(|| {
            let view = View::of(&self.model.world)?;
            let scene = Scene::of(&view, &self.model.world, &mut self.springs)?;
            Ok(Drawn {
                scene: (!view.layers.is_empty()).then_some(scene),
                legend: view.legend(),
            })
        })
    }

    /// Into the working folder, under a name that no file has.
    fn save_picture(&mut self) -> Result<String, String> {
        let stem = format!("{}-{}", self.name, self.model.world.tick());
        let mut path = PathBuf::from(format!("{stem}.png"));
        for copy in 2.. {
            if !path.exists() {
                break;
            }
            path = format!("{stem}-{copy}.png").into();
        }
        let width = self.picture_width;
        let scene = self.drawn().as_ref()?.scene.as_ref().ok_or(NOTHING_TO_DRAW)?;
        picture::write(scene, width, &path)?;
        Ok(format!("Saved {}.", path.display()))
    }

    fn controls(&mut self, ui: &mut Ui) {
        ui.add_space(6.0);
        if self.timeline.show(ui, &mut self.model.world) {
            self.after_scrub();
        }
        let label = ui.label("Ticks a second");
        let speed = Slider::new(&mut self.ticks_per_second, 1.0..=1000.0).logarithmic(true);
        ui.add(speed.max_decimals(0)).labelled_by(label.id);
        ui.horizontal(|ui| {
            let restart = ui.button("Restart");
            if restart
                .on_hover_text("From tick 0, with this seed and these parameters")
                .clicked()
            {
                self.restart();
            }
            let label = ui.label("Seed");
            ui.add(DragValue::new(&mut self.seed).speed(0.1)).labelled_by(label.id);
        });
        ui.horizontal(|ui| {
            if ui.button("Save PNG").clicked() {
                let saved = self.save_picture();
                self.conclude(saved);
            }
            ui.checkbox(&mut self.inspecting, "Inspector");
        });
        ui.separator();
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            match params::show(ui, &mut self.model.world) {
                Ok(false) => {}
                Ok(true) => self.conclude(Ok(
                    "Scripts see the new value in the next tick. Restart to apply it to the spawns and the setup."
                        .into(),
                )),
                Err(error) => self.conclude(Err(error.to_string())),
            }
            ui.separator();
            for (name, color) in self.drawn().iter().flat_map(|drawn| &drawn.legend) {
                ui.horizontal(|ui| {
                    let (_, swatch) = ui.allocate_space(egui::Vec2::splat(12.0));
                    let fill = canvas::color32(*color);
                    ui.painter().circle(swatch.center(), 6.0, fill, (1.0, Color32::GRAY));
                    ui.label(name);
                });
            }
        });
    }

    fn troubles(&mut self, ui: &mut Ui) {
        let mut troubles = Vec::from_iter(self.drawn().as_ref().err().cloned());
        troubles.extend(self.unloaded.as_ref().map(|it| it.reason.clone()));
        troubles.extend(self.refusal.clone());
        troubles.extend(self.model.trouble().map(String::from));
        if self.model.has_failed() {
            troubles.push("The run has ended. Mend the files, go back or restart.".into());
        }
        // The first few mistakes are enough to go on, and the view stays in sight.
        let lines: Vec<_> = troubles.iter().flat_map(|trouble| trouble.lines().take(7)).collect();
        if !lines.is_empty() {
            let frame = Frame::NONE.fill(Color32::from_rgb(130, 24, 36)).inner_margin(10);
            Panel::top("troubles").frame(frame).show(ui, |ui| {
                ui.label(RichText::new(lines.join("\n")).monospace().color(Color32::WHITE));
            });
        }
    }

    fn view(&mut self, ui: &mut Ui) {
        let before = self.inspector.selected();
        let selected = match self.drawn() {
            Ok(Drawn { scene: Some(scene), .. }) => canvas::show(ui, scene, before),
            Ok(_) => {
                ui.centered_and_justified(|ui| ui.label(NOTHING_TO_DRAW));
                before
            }
            Err(_) => before,
        };
        if selected != before {
            self.inspector.select(selected);
            self.inspecting |= selected.is_some();
        }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        if ui.memory(|memory| memory.focused().is_none()) && ui.input(|input| input.key_pressed(Key::Space)) {
            self.timeline.set_paused(!self.timeline.is_paused());
        }
        Panel::bottom("news").show(ui, |ui| ui.add(egui::Label::new(&self.news).truncate()));
        let controls = Panel::left("controls").resizable(false).exact_size(230.0);
        controls.show(ui, |ui| self.controls(ui));
        if self.inspecting {
            Panel::right("inspector").default_size(320.0).show(ui, |ui| {
                if self.inspector.show(ui, &mut self.model.world, &self.model.schedule) {
                    self.drawn = None;
                }
            });
        }
        if !self.model.history.series.is_empty() {
            Panel::bottom("reports")
                .resizable(true)
                .default_size(220.0)
                .show(ui, |ui| {
                    let drawn = self.drawn.as_ref().and_then(|drawn| drawn.as_ref().ok());
                    let legend = drawn.map_or(&[][..], |drawn| &drawn.legend);
                    let Model { history, world, .. } = &self.model;
                    plots::show(ui, history, legend, world.tick(), &mut self.plots_apart);
                });
        }
        self.troubles(ui);
        CentralPanel::default().show(ui, |ui| self.view(ui));
    }
}

impl eframe::App for Window<'_> {
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        if let Some(project) = self.watcher.as_mut().and_then(Watcher::poll) {
            self.reload(project);
        }
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.last_frame_at, now);
        self.advance(elapsed);
        let until_tick = Duration::from_secs_f64((1.0 - self.owed) / self.ticks_per_second.max(1.0));
        let is_running = !self.timeline.is_paused();
        ctx.request_repaint_after(if is_running {
            until_tick.min(POLL_TIME)
        } else {
            POLL_TIME
        });
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}

//! The window: the clock, the keys, reloads, and the panels around the field.

mod effects;
mod field;
mod keys;

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use arena::sim::{Input, ROUND_TICKS, Round, SEATS, TICKS_PER_SECOND};
use arena::{Game, Report, bot};
use eframe::egui::{self, CentralPanel, Color32, Frame, Key, Panel, RichText, Sense, Theme, Ui};
use rankfile::{FixedTimestep, Watcher};
use rankfile_egui::{Inspector, Timeline};

use crate::{Play, TICK};
use effects::Effects;
use field::{BACKDROP, Canvas};
use keys::{Keys, Players};

/// How far back the timeline reaches.
const HISTORY_TICKS: usize = 20 * TICKS_PER_SECOND as usize;
/// How far an arrow key moves a replay.
const SKIP_TICKS: u64 = 5 * TICKS_PER_SECOND as u64;
/// By this long after the end of a round, its last tick is confirmed.
const CONFIRM_TICKS: u32 = 30;
const NEWS_TIME: Duration = Duration::from_secs(4);

pub fn run(mut game: Game, play: &Play) -> Result<()> {
    let watcher = match &play.content {
        Some(folder) if game.is_local() => Some(Watcher::new(folder)?),
        _ => None,
    };
    game.schedule.set_profiling(true);
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1120.0, 760.0])
        .with_min_inner_size([640.0, 420.0]);
    let options = eframe::NativeOptions {
        viewport,
        ..Default::default()
    };
    let mut opened = false;
    let outcome = eframe::run_native(
        "Arena",
        options,
        Box::new(|creation| {
            play.write_recording(&game)?;
            opened = true;
            creation.egui_ctx.set_theme(Theme::Dark);
            Ok(Box::new(Window::new(&mut game, watcher, play)))
        }),
    );
    if opened {
        play.write_recording(&game)?;
    }
    outcome.map_err(|error| match error {
        eframe::Error::AppCreation(cause) => anyhow!(cause),
        eframe::Error::WinitEventLoop(_) => {
            anyhow!("there is no display to open a window on: pass --headless to run without one")
        }
        other => anyhow!("cannot open a window: {other}\nPass --headless to run without one."),
    })
}

/// A line that replaces the hint for a while.
struct News {
    text: String,
    since: Instant,
}

struct Window<'a> {
    game: &'a mut Game,
    watcher: Option<Watcher>,
    play: &'a Play,
    keys: Keys,
    clock: FixedTimestep,
    last_frame_at: Instant,
    effects: Effects,
    inspecting: bool,
    inspector: Inspector,
    timeline: Timeline,
    news: Option<News>,
    /// Why the last reload was refused, or else the first failure of a tick since the last good one.
    trouble: Option<String>,
    /// Why the match cannot go on.
    ended: Option<String>,
}

impl<'a> Window<'a> {
    fn new(game: &'a mut Game, watcher: Option<Watcher>, play: &'a Play) -> Self {
        Self {
            game,
            watcher,
            play,
            keys: Keys::default(),
            clock: FixedTimestep::new(TICK),
            last_frame_at: Instant::now(),
            effects: Effects::default(),
            inspecting: false,
            inspector: Inspector::new(),
            timeline: Timeline::new(HISTORY_TICKS),
            news: None,
            trouble: None,
            ended: None,
        }
    }

    fn read_keys(&mut self, input: &egui::InputState) {
        self.keys.read(input);
        if input.key_pressed(Key::P) && self.game.session().is_none() {
            self.timeline.set_paused(!self.timeline.is_paused());
        }
        let tick = self.game.world.tick();
        let skips = [
            (Key::ArrowLeft, tick.saturating_sub(SKIP_TICKS)),
            (Key::ArrowRight, tick.saturating_add(SKIP_TICKS)),
        ];
        for (key, target) in skips {
            if input.key_pressed(key) && self.game.last_tick().is_some() {
                self.effects.clear();
                self.ended = self.game.seek(target).err().map(|error| error.to_string());
            }
        }
    }

    fn reload(&mut self) {
        let Some(project) = self.watcher.as_mut().and_then(Watcher::poll) else {
            return;
        };
        let outcome = project
            .map_err(Into::into)
            .and_then(|project| self.game.reload(&project));
        match outcome {
            Ok(()) => {
                self.show_news("reloaded".into());
                self.trouble = None;
            }
            Err(error) => {
                self.news = None;
                self.trouble = Some(format!("Not reloaded; the old files keep running.\n{error}"));
            }
        }
    }

    fn tick(&mut self) {
        let tick_before = self.game.world.tick();
        let halted = self.ended.is_some() || self.game.last_tick() == Some(tick_before);
        // An online match is ticked even after it has failed, so that the peer learns of a mismatch too.
        let online = self.game.session().is_some();
        if !online && (halted || !self.timeline.begin_tick(&mut self.game.world)) {
            self.keys.forget_taps();
            return;
        }
        let inputs = self.inputs();
        match self.game.tick(inputs) {
            Ok(reports) => {
                for report in reports {
                    self.show(report);
                }
            }
            Err(error) => {
                self.ended.get_or_insert_with(|| error.to_string());
            }
        }

        let moved = self.game.world.tick() != tick_before;
        let just_ended = !halted && self.ended.is_some();
        // Write the recording now, so that it survives if the program is killed later.
        if (just_ended || (moved && self.has_just_confirmed_a_round()))
            && let Err(error) = self.play.write_recording(self.game)
        {
            self.trouble = Some(error.to_string());
        }
        if moved || self.game.is_connecting() {
            self.keys.forget_taps();
        }
    }

    fn inputs(&self) -> [Input; 2] {
        if self.play.bots {
            [0, 1].map(|seat| bot::play(&self.game.world, seat))
        } else if self.is_duel() {
            self.keys.inputs(Players::Two)
        } else {
            self.keys.inputs(Players::One)
        }
    }

    fn has_just_confirmed_a_round(&self) -> bool {
        let round = self.game.world.resource::<Round>();
        round.is_ok_and(|round| round.ticks == ROUND_TICKS + CONFIRM_TICKS)
    }

    fn show(&mut self, report: Report) {
        match report {
            Report::News(news) => {
                eprintln!("{news}");
                self.show_news(news);
            }
            Report::Fault(error) => {
                self.trouble.get_or_insert(error);
            }
        }
    }

    fn show_news(&mut self, text: String) {
        self.news = Some(News {
            text,
            since: Instant::now(),
        });
    }

    fn is_duel(&self) -> bool {
        self.game.is_local() && self.game.world.resource::<Round>().is_ok_and(|round| !round.rival)
    }

    fn hint(&self) -> String {
        let tick = self.game.world.tick();
        let text = if let Some(news) = &self.news
            && news.since.elapsed() < NEWS_TIME
        {
            news.text.clone()
        } else if self.game.is_connecting() {
            "Waiting for the other machine".into()
        } else if let Some(session) = self.game.session() {
            let seat = session.local_players()[0];
            let ping = session
                .ping(1 - seat)
                .map(|ping| format!("   ·   Ping {} ms", ping.as_millis()));
            format!(
                "You are {}: WASD or arrows, Space dashes{}",
                SEATS[seat],
                ping.unwrap_or_default()
            )
        } else if self.timeline.is_paused() {
            format!("Paused at tick {tick}   ·   P resumes")
        } else if let Some(last) = self.game.last_tick() {
            format!("Replay, tick {tick} of {last}   ·   Left and Right skip   ·   P pauses")
        } else if self.is_duel() {
            "Blue: WASD, Space dashes   ·   Orange: arrows, Enter dashes   ·   P pauses".into()
        } else {
            "You are Blue: WASD or arrows, Space dashes   ·   P pauses".into()
        };
        format!("{text}   ·   F1 inspects")
    }

    fn inspect(&mut self, ui: &mut Ui) {
        ui.add_space(6.0);
        if self.game.session().is_none() {
            if self.timeline.show(ui, &mut self.game.world) {
                self.effects.clear();
            }
            ui.separator();
        }
        if !self.game.is_local() {
            self.inspector.show_read_only(ui, &self.game.world, &self.game.schedule);
        } else if self.inspector.show(ui, &mut self.game.world, &self.game.schedule) {
            self.game.note_edit();
        }
    }
}

impl eframe::App for Window<'_> {
    /// Also runs while the window is hidden, so that a peer is not left waiting.
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        // A hidden window keeps the input of its last frame, whose key presses must not repeat.
        if ctx.input(|input| input.viewport().visible() == Some(false)) {
            self.keys = Keys::default();
        } else {
            if ctx.input(|input| input.key_pressed(Key::F1)) {
                self.inspecting = !self.inspecting;
            }
            if ctx.egui_wants_keyboard_input() {
                self.keys = Keys::default();
            } else {
                ctx.input(|input| self.read_keys(input));
            }
        }
        self.reload();
        let now = Instant::now();
        let elapsed = now - self.last_frame_at;
        self.last_frame_at = now;
        for _ in 0..self.clock.advance(elapsed) {
            self.tick();
        }
        self.effects.advance(elapsed.as_secs_f32(), self.game.flashes());
        ctx.request_repaint();
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if self.inspecting {
            Panel::right("inspector")
                .default_size(320.0)
                .show(ui, |ui| self.inspect(ui));
        }
        if let Some(message) = self.ended.as_ref().or(self.trouble.as_ref()) {
            let frame = Frame::NONE.fill(Color32::from_rgb(70, 18, 28)).inner_margin(10);
            Panel::top("trouble")
                .frame(frame)
                .show_separator_line(false)
                .show(ui, |ui| {
                    // The first few mistakes are enough to go on, and the field stays in view.
                    let lines: Vec<_> = message.lines().take(9).collect();
                    ui.label(RichText::new(lines.join("\n")).monospace().color(Color32::WHITE));
                });
        }
        CentralPanel::no_frame().show(ui, |ui| {
            let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK);
            painter.rect_filled(response.rect, 0.0, BACKDROP);
            let canvas = Canvas::new(painter, self.effects.shake());
            let world = &self.game.world;
            if self.inspecting
                && response.clicked()
                && let Some(pointer) = response.interact_pointer_pos()
            {
                self.inspector.select(canvas.pick(world, pointer));
            }
            let highlighted = if self.inspecting {
                self.inspector.selected()
            } else {
                None
            };
            canvas.field(world, highlighted);
            self.effects.draw(&canvas);
            let can_play = self.ended.is_none() && self.game.last_tick().is_none();
            canvas.scoreboard(world, &self.hint(), can_play);
        });
    }
}

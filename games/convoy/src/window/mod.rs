//! The window: it turns frames into ticks and keys into input, and draws the game.

mod canvas;
mod effects;
mod hud;
mod screens;
mod sprites;
mod terrain;

use std::time::Duration;

use anyhow::{Result, anyhow};
use convoy::Game;
use convoy::rules::motion::{Heading, Position};
use convoy::rules::rounds::Stage;
use convoy::rules::tanks::{Input, tank_of};
use convoy::rules::trucks::Truck;
use eframe::egui::{self, CentralPanel, InputState, Key, Panel, Sense, Theme, Ui};
use glam::Vec2;
use rankfile::{FixedTimestep, Mode, prelude::*};
use rankfile_egui::Inspector;
use web_time::Instant;

use canvas::Canvas;
use effects::Effects;
use sprites::Sprites;

/// How long news stays up.
const NEWS_TIME: Duration = Duration::from_secs(4);

pub fn run(mut game: Game) -> Result<()> {
    game.world.interpolate::<Position>()?;
    game.world.interpolate::<Heading>()?;
    game.schedule.set_profiling(true);
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1200.0, 750.0])
        .with_min_inner_size([800.0, 500.0]);
    let options = eframe::NativeOptions {
        viewport,
        ..Default::default()
    };
    let create: eframe::AppCreator = Box::new(|creation| {
        creation.egui_ctx.set_theme(Theme::Dark);
        Ok(Box::new(Window::new(game)))
    });
    eframe::run_native("Convoy", options, create)
        .map_err(|error| anyhow!("cannot open a window: {error}\nPass --headless to run without one."))
}

struct Window {
    game: Game,
    clock: FixedTimestep,
    /// When the last frame began.
    now: Instant,
    /// A tap can begin and end between two ticks, so `fire` and `start` stay set until a tick has used them.
    input: Input,
    is_paused: bool,
    camera: Vec2,
    sprites: Sprites,
    effects: Effects,
    /// Open while the player inspects.
    inspector: Option<Inspector>,
    /// A message, and when it came.
    news: Option<(String, Instant)>,
    error: Option<String>,
}

impl Window {
    fn new(game: Game) -> Self {
        Self {
            game,
            clock: FixedTimestep::new(crate::TICK),
            now: Instant::now(),
            input: Input::default(),
            is_paused: false,
            camera: Vec2::ZERO,
            sprites: Sprites::default(),
            effects: Effects::default(),
            inspector: None,
            news: None,
            error: None,
        }
    }

    fn read_keys(&mut self, keys: &InputState) {
        let held = |letter, arrow| i8::from(keys.key_down(letter) || keys.key_down(arrow));
        self.input.drive = held(Key::W, Key::ArrowUp) - held(Key::S, Key::ArrowDown);
        self.input.turn = held(Key::D, Key::ArrowRight) - held(Key::A, Key::ArrowLeft);
        self.input.fire |= keys.key_down(Key::Space) || keys.key_pressed(Key::Space);
        self.input.start |= keys.key_pressed(Key::Enter);
        if keys.key_pressed(Key::P) && self.game.players == 1 {
            self.is_paused = !self.is_paused;
        }
        if keys.key_pressed(Key::F1) {
            self.inspector = self.inspector.is_none().then(Inspector::new);
        }
    }

    fn run_ticks(&mut self, count: u32) {
        for _ in 0..count {
            match self.game.tick(self.input) {
                Ok(Some(news)) => self.news = Some((news, self.now)),
                Ok(None) => {}
                Err(error) => _ = self.error.get_or_insert(error.to_string()),
            }
        }
        if self.is_paused || self.game.is_connecting() || (count > 0 && self.game.is_running()) {
            (self.input.fire, self.input.start) = (false, false);
        }
    }

    /// Looks a little ahead of the player's tank, or at a truck while there is none.
    fn move_camera(&mut self, seconds: f32) {
        let world = &self.game.world;
        let truck = world.read::<Entity>().with::<Truck>().into_iter().last();
        let subject = tank_of(world, self.game.seat).or(truck);
        if let Some(sprite) = subject.and_then(|subject| self.sprites.get(subject)) {
            let goal = sprite.at + sprite.heading * 12.0;
            let is_far = self.camera.distance(goal) > 200.0;
            let share = if is_far { 1.0 } else { 1.0 - (-3.0 * seconds).exp() };
            self.camera = self.camera.lerp(goal, share);
        }
    }

    fn message(&self) -> Option<&str> {
        match (&self.error, &self.news) {
            (Some(error), _) => Some(error),
            _ if self.is_paused => Some("Paused: P resumes"),
            (_, Some((news, since))) if self.now < *since + NEWS_TIME => Some(news),
            _ => None,
        }
    }

    fn draw(&mut self, ui: &mut Ui) -> Result<(), Error> {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK);
        let stage = *self.game.world.resource::<Mode<Stage>>()?.get();
        if stage == Stage::Lobby {
            screens::lobby(&painter, &self.game)?;
        } else {
            let canvas = Canvas::new(&painter, self.camera, 135.0);
            terrain::draw(&canvas, &self.game.world)?;
            self.sprites.draw(&canvas, &self.game);
            self.effects.draw(&canvas);
            hud::draw(&canvas, &self.game)?;
            if let (Some(inspector), Some(pointer)) = (&mut self.inspector, response.interact_pointer_pos()) {
                let at = canvas.on_map(pointer).as_dvec2().to_array();
                inspector.select(self.game.world.space::<Position>().nearest_within(at, 6.0, 1).next());
            }
        }
        if stage == Stage::Result {
            screens::result(&painter, &self.game)?;
        }
        if let Some(message) = self.message() {
            hud::message(&painter, message);
        }
        Ok(())
    }
}

impl eframe::App for Window {
    /// Also runs while the window is hidden, so that the other machine is not left waiting.
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        // A hidden window keeps the keys of its last frame.
        if ctx.input(|input| input.viewport().visible() == Some(false)) || ctx.egui_wants_keyboard_input() {
            self.input = Input::default();
        } else {
            ctx.input(|keys| self.read_keys(keys));
        }
        let now = Instant::now();
        let elapsed = if self.is_paused { Duration::ZERO } else { now - self.now };
        self.now = now;
        let ticks = self.clock.advance(elapsed);
        self.run_ticks(ticks);

        let seconds = elapsed.as_secs_f32();
        let fraction = if self.game.is_running() {
            self.clock.fraction()
        } else {
            1.0
        };
        if let Err(error) = self.sprites.update(&mut self.game.world, fraction, seconds) {
            self.error.get_or_insert(error.to_string());
        }
        self.effects.update(&self.game, &self.sprites, seconds);
        self.move_camera(seconds);
        ctx.request_repaint();
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if let Some(inspector) = &mut self.inspector {
            Panel::right("inspector").default_size(320.0).show(ui, |ui| {
                ui.add_space(6.0);
                inspector.show_read_only(ui, &self.game.world, &self.game.schedule);
            });
        }
        if let Err(error) = CentralPanel::no_frame().show(ui, |ui| self.draw(ui)).inner {
            self.error.get_or_insert(error.to_string());
        }
    }
}

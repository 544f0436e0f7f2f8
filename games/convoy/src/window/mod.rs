//! The window: it turns frames into ticks and keys into input, and draws the game.

mod canvas;
mod effects;
mod hud;
mod screens;
mod sprites;
mod terrain;

use std::time::Duration;

use anyhow::Result;
use convoy::rules::motion::{Heading, Position};
use convoy::rules::rounds::Stage;
use convoy::rules::tanks::{Input, tank_of};
use convoy::rules::trucks::Truck;
use convoy::{Game, bot};
use eframe::egui::{self, CentralPanel, InputState, Key, Panel, Sense, Theme, Ui};
use glam::Vec2;
use rankfile::{Mode, Spatial, prelude::*};
use rankfile_egui::Inspector;
use rankfile_net::Status;
use web_time::Instant;

use canvas::Canvas;
use effects::Effects;
use sprites::Sprites;

/// How long news stays up.
const NEWS_TIME: Duration = Duration::from_secs(4);

pub struct Window {
    game: Game,
    /// When the last frame began.
    now: Instant,
    input: Input,
    /// While a bot plays, the tick whose checksum it is to tell.
    bot_until: Option<u64>,
    is_paused: bool,
    camera: Vec2,
    sprites: Sprites,
    effects: Effects,
    /// Open while the player inspects.
    inspector: Option<Inspector>,
    /// A message, and when it came.
    news: Option<(String, Instant)>,
    error: Option<String>,
    /// Keeps news and errors, which the screen shows only for a while.
    log: fn(&str),
}

impl Window {
    pub fn new(mut game: Game, log: fn(&str)) -> Result<Self> {
        game.world.interpolate::<Position>()?;
        game.world.interpolate::<Heading>()?;
        game.schedule.set_profiling(true);
        Ok(Self {
            game,
            now: Instant::now(),
            input: Input::default(),
            bot_until: None,
            is_paused: false,
            camera: Vec2::ZERO,
            sprites: Sprites::default(),
            effects: Effects::default(),
            inspector: None,
            news: None,
            error: None,
            log,
        })
    }

    /// Does for a page what `--headless --ticks` does for the command line.
    #[cfg(target_family = "wasm")]
    pub fn let_bot_play(&mut self, ticks: u64) {
        self.game.keep_checksum(ticks);
        self.bot_until = Some(ticks);
    }

    pub fn into_creator(self) -> eframe::AppCreator<'static> {
        Box::new(|creation| {
            creation.egui_ctx.set_theme(Theme::Dark);
            Ok(Box::new(self))
        })
    }

    fn read_keys(&mut self, keys: &InputState) {
        let held = |letter, arrow| i8::from(keys.key_down(letter) || keys.key_down(arrow));
        self.input.drive = held(Key::W, Key::ArrowUp) - held(Key::S, Key::ArrowDown);
        self.input.turn = held(Key::D, Key::ArrowRight) - held(Key::A, Key::ArrowLeft);
        self.input.fire |= keys.key_down(Key::Space) || keys.key_pressed(Key::Space);
        self.input.start |= keys.key_pressed(Key::Enter);
        if keys.key_pressed(Key::P) && self.game.session().is_none() {
            self.is_paused = !self.is_paused;
        }
        if keys.key_pressed(Key::F1) {
            self.inspector = self.inspector.is_none().then(Inspector::new);
        }
    }

    fn advance(&mut self, elapsed: Duration) -> Result<()> {
        if let (Some(_), Some(seat)) = (self.bot_until, self.game.seat()) {
            self.input = bot::input(&self.game.world, seat);
        }
        let mut news = self.game.advance(&mut self.input, elapsed)?;
        if let Some(tick) = self.bot_until
            && let Some(checksum) = self.game.session().and_then(|session| session.checksum(tick))
        {
            news.push(format!("tick {tick} checksum {checksum}"));
            self.bot_until = None;
        }
        for line in news {
            (self.log)(&line);
            self.news = Some((line, self.now));
        }

        let (fraction, seconds) = (self.game.fraction(), elapsed.as_secs_f32());
        self.sprites.update(&mut self.game.world, fraction, seconds)?;
        self.effects.update(&self.game, &self.sprites, seconds);
        self.move_camera(seconds);
        Ok(())
    }

    /// The first error stays on the screen.
    fn fail(&mut self, error: impl ToString) {
        if self.error.is_none() {
            (self.log)(self.error.insert(error.to_string()));
        }
    }

    /// Looks a little ahead of the player's tank, or at a truck while there is none.
    fn move_camera(&mut self, seconds: f32) {
        let world = &self.game.world;
        let truck = world.read::<Entity>().with::<Truck>().into_iter().last();
        let subject = self.game.seat().and_then(|seat| tank_of(world, seat)).or(truck);
        if let Some(sprite) = subject.and_then(|subject| self.sprites.get(subject)) {
            let goal = sprite.at + sprite.heading * 12.0;
            let is_far = self.camera.distance(goal) > 200.0;
            let share = if is_far { 1.0 } else { 1.0 - (-3.0 * seconds).exp() };
            self.camera = self.camera.lerp(goal, share);
        }
    }

    fn message(&self) -> Option<String> {
        match (&self.error, self.game.status(), &self.news) {
            (Some(error), ..) => Some(error.clone()),
            _ if self.is_paused => Some("paused: P resumes".into()),
            (_, Status::Running, Some((news, since))) if self.now < *since + NEWS_TIME => Some(news.clone()),
            (_, Status::Running, _) => None,
            (_, status, _) => Some(status.to_string()),
        }
    }

    fn draw(&mut self, ui: &mut Ui) -> Result<(), Error> {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK);
        let stage = *self.game.world.resource::<Mode<Stage>>()?.get();
        if stage == Stage::Lobby {
            screens::lobby(&painter, &self.game);
        } else {
            let canvas = Canvas::new(&painter, self.camera, 135.0);
            terrain::draw(&canvas, &self.game.world)?;
            self.sprites.draw(&canvas, &self.game);
            self.effects.draw(&canvas);
            hud::draw(&canvas, &self.game)?;
            if let (Some(inspector), Some(pointer)) = (&mut self.inspector, response.interact_pointer_pos()) {
                let at = Position(canvas.on_map(pointer)).point();
                inspector.select(self.game.world.space::<Position>().nearest_within(at, 6.0, 1).next());
            }
        }
        if stage == Stage::Result {
            screens::result(&painter, &self.game)?;
        }
        hud::roster(&painter, &self.game);
        if let Some(message) = self.message() {
            hud::message(&painter, &message);
        }
        Ok(())
    }
}

impl eframe::App for Window {
    /// Also runs while the window is hidden, so that it stays in its room.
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
        if let Err(error) = self.advance(elapsed) {
            self.fail(error);
        }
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
            self.fail(error);
        }
    }
}

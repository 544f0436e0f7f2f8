//! Flames and smoke. Each shows as soon as its event is guessed, and is withdrawn if the guess was wrong.

use std::collections::BTreeMap;

use convoy::Game;
use convoy::rules::tanks::tank_of;
use eframe::egui::Color32;
use glam::Vec2;
use rankfile_net::{Outlook, Predicted};

use super::canvas::{Canvas, GOLD};
use super::sprites::Sprites;

/// In seconds.
const LIFE: f32 = 0.8;
const FLAME: Color32 = Color32::from_rgb(245, 125, 40);

struct Puff {
    at: Vec2,
    radius: f32,
    age: f32,
}

/// The puffs of one type of event, by the id of its prediction.
#[derive(Default)]
struct Puffs(BTreeMap<u64, Puff>);

impl Puffs {
    fn update<T>(&mut self, events: &Predicted<T>, seconds: f32, place: impl Fn(T) -> Option<(Vec2, f32)>) {
        self.0.values_mut().for_each(|puff| puff.age += seconds);
        self.0.retain(|_, puff| puff.age < LIFE);
        for news in events.take() {
            match news.outlook {
                Outlook::Heard => {
                    if let Some((at, radius)) = place(news.event) {
                        self.0.insert(news.id, Puff { at, radius, age: 0.0 });
                    }
                }
                Outlook::Confirmed => {}
                Outlook::Cancelled => _ = self.0.remove(&news.id),
            }
        }
    }
}

#[derive(Default)]
pub struct Effects {
    shots: Puffs,
    blasts: Puffs,
}

impl Effects {
    pub fn update(&mut self, game: &Game, sprites: &Sprites, seconds: f32) {
        self.shots.update(&game.shots, seconds, |fired| {
            let tank = sprites.get(tank_of(&game.world, fired.0)?)?;
            Some((tank.at + tank.heading * 7.0, 2.2))
        });
        self.blasts.update(&game.blasts, seconds, |blast| {
            Some((blast.at.as_vec2(), blast.radius.into()))
        });
    }

    pub fn draw(&self, canvas: &Canvas) {
        for puff in self.shots.0.values().chain(self.blasts.0.values()) {
            let age = puff.age / LIFE;
            let flame = (1.0 - 3.0 * age).max(0.0);
            let smoke = Color32::from_gray(60).gamma_multiply(0.4 * (1.0 - age));
            for index in 0..6 {
                let way = Vec2::from_angle(puff.at.x + 1.1 * index as f32);
                let at = puff.at + way * puff.radius * (0.3 + 0.4 * age);
                canvas.disc(at, puff.radius * 0.45, smoke);
            }
            canvas.disc(puff.at, puff.radius * flame.sqrt() * 0.8, FLAME);
            canvas.disc(puff.at, puff.radius * flame * 0.6, GOLD);
        }
    }
}

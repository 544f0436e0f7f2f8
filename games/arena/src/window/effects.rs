//! Sparks, rising numbers and shake. They lie outside the world and start only from confirmed
//! events, so a rollback never shows one twice.

use std::f32::consts::TAU;

use arena::sim::Flash;
use eframe::egui::{Align2, Pos2, Shape, Vec2, vec2};
use rankfile::Rng;

use super::field::{Canvas, rgb};

/// How long an effect lasts, in seconds.
const LIFETIME: f32 = 0.8;

struct Effect {
    flash: Flash,
    /// In seconds.
    age: f32,
}

/// Oldest first.
#[derive(Default)]
pub struct Effects(Vec<Effect>);

impl Effects {
    pub fn advance(&mut self, seconds: f32, new: Vec<Flash>) {
        for effect in &mut self.0 {
            effect.age += seconds;
        }
        self.0.retain(|effect| effect.age < LIFETIME);
        for flash in new {
            self.0.push(Effect { flash, age: 0.0 });
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// How far the latest blow moves the whole field.
    pub fn shake(&self) -> Vec2 {
        match self.0.iter().rfind(|effect| effect.flash.violent) {
            Some(blow) => Vec2::angled(blow.age * 130.0) * (0.2 - blow.age).max(0.0) * 25.0,
            None => Vec2::ZERO,
        }
    }

    pub fn draw(&self, canvas: &Canvas) {
        for effect in &self.0 {
            effect.draw(canvas);
        }
    }
}

impl Effect {
    fn draw(&self, canvas: &Canvas) {
        let flash = &self.flash;
        let at = Pos2::from(flash.at);
        if !at.is_finite() {
            return;
        }
        let color = rgb(flash.color);
        // The strength falls from 1 to 0, while the spread rises from 0 to 1, quickly at first.
        let strength = 1.0 - self.age / LIFETIME;
        let spread = 1.0 - strength.powi(3);

        let (sparks, reach) = if flash.violent { (26, 110.0) } else { (9, 40.0) };
        // The same seed in each frame keeps each spark on its path.
        let mut rng = Rng::new(at.x.to_bits().into());
        for _ in 0..sparks {
            let path = Vec2::angled(rng.range(0.0..TAU)) * rng.range(0.3..1.0) * reach;
            let ends = [at + path * spread * (1.0 - 0.35 * strength), at + path * spread];
            canvas.add(Shape::line_segment(ends, (2.5, color.gamma_multiply(strength))));
        }
        if flash.violent {
            let stroke = (3.0 * strength, color.gamma_multiply(strength * strength));
            canvas.add(Shape::circle_stroke(at, 70.0 * spread, stroke));
        }
        if flash.points != 0 {
            let place = at - vec2(0.0, 22.0 + 26.0 * spread);
            let text = format!("{:+}", flash.points);
            let size = if flash.points == 1 { 18.0 } else { 28.0 };
            let faded = color.gamma_multiply(strength.sqrt());
            canvas.text(place, Align2::CENTER_CENTER, &text, size, faded);
        }
    }
}

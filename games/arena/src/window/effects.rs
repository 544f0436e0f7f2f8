//! Sparks, rising numbers and shake. They lie outside the world and start only from confirmed
//! events, so a rollback never shows one twice.

use std::f32::consts::TAU;

use arena::sim::Flash;
use eframe::egui::{Align2, Pos2, Shape, Vec2, vec2};
use rankfile::Rng;

use super::field::{Canvas, rgb};

const SECONDS: f32 = 0.8;

/// Each flash with its age in seconds.
#[derive(Default)]
pub struct Effects(Vec<(Flash, f32)>);

impl Effects {
    pub fn advance(&mut self, seconds: f32, new: Vec<Flash>) {
        self.0.iter_mut().for_each(|(_, age)| *age += seconds);
        self.0.retain(|(_, age)| *age < SECONDS);
        self.0.extend(new.into_iter().map(|flash| (flash, 0.0)));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn shake(&self) -> Vec2 {
        let age = self
            .0
            .iter()
            .rfind(|(flash, _)| flash.violent)
            .map_or(SECONDS, |(_, age)| *age);
        Vec2::angled(age * 130.0) * (0.2 - age).max(0.0) * 25.0
    }

    pub fn draw(&self, canvas: &Canvas) {
        for (flash, age) in self.0.iter().filter(|(flash, _)| Pos2::from(flash.at).is_finite()) {
            let (at, left) = (Pos2::from(flash.at), 1.0 - age / SECONDS);
            let (spread, color) = (1.0 - left.powi(3), rgb(flash.color));
            let (sparks, reach) = if flash.violent { (26, 110.0) } else { (9, 40.0) };
            let mut rng = Rng::new(at.x.to_bits().into());
            for _ in 0..sparks {
                let path = Vec2::angled(rng.range(0.0..TAU)) * rng.range(0.3..1.0) * reach;
                let ends = [at + path * spread * (1.0 - 0.35 * left), at + path * spread];
                canvas.add(Shape::line_segment(ends, (2.5, color.gamma_multiply(left))));
            }
            if flash.violent {
                canvas.add(Shape::circle_stroke(
                    at,
                    70.0 * spread,
                    (3.0 * left, color.gamma_multiply(left * left)),
                ));
            }
            if flash.points != 0 {
                let (place, text) = (at - vec2(0.0, 22.0 + 26.0 * spread), format!("{:+}", flash.points));
                let size = if flash.points == 1 { 18.0 } else { 28.0 };
                canvas.text(
                    place,
                    Align2::CENTER_CENTER,
                    &text,
                    size,
                    color.gamma_multiply(left.sqrt()),
                );
            }
        }
    }
}

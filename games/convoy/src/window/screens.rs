//! The lobby and the result.

use convoy::Game;
use convoy::rules::Look;
use convoy::rules::rounds::{RESULT_TICKS, Score, Stage};
use convoy::rules::tanks::escort;
use eframe::egui::{Align2, Color32, Painter, Rect, vec2};
use glam::Vec2;
use rankfile::{Error, Mode};

use super::canvas::{BAD, Canvas, GOLD, GOOD, PANEL, TEXT, seat_colour, seat_name, text};
use super::sprites::{colour, draw_shape};

const KEYS: [(&str, &str); 6] = [
    ("W, S", "drive"),
    ("A, D", "turn"),
    ("Arrows", "the same"),
    ("Space", "fire the cannon"),
    ("P", "pause, if alone"),
    ("F1", "inspect the world"),
];
const LEGEND: [(Look, &str); 6] = [
    (Look::Tank, "Aim the cannon by driving. The turret aims itself."),
    (Look::Truck, "Rockfalls hold the trucks up. Blast a way through."),
    (Look::Raider, "Raiders circle the trucks, and shoot at all in range."),
    (Look::Chief, "Destroy a chief, and its gang flees."),
    (Look::Tent, "Destroy a tent, and its bunkers are given up."),
    (Look::Passenger, "Drive over stranded passengers to pick them up."),
];

pub fn lobby(painter: &Painter, game: &Game) {
    let screen = painter.clip_rect();
    painter.rect_filled(screen, 0.0, Color32::from_rgb(30, 29, 31));
    let at = |x, y| screen.center() + vec2(x, y);
    let centred = |y, size, colour, line: &str| text(painter, at(0.0, y), Align2::CENTER_CENTER, size, colour, line);
    centred(-200.0, 60.0, GOLD, "CONVOY");
    let aim = "Get a truck to the depot, and save all the passengers that you can.";
    centred(-150.0, 19.0, TEXT, aim);

    let canvas = Canvas::new(painter, Vec2::ZERO, screen.height() / 4.5);
    let strip = Rect::from_min_max(at(-365.0, -116.0), at(-295.0, 126.0));
    painter.rect_filled(strip, 8.0, Color32::from_rgb(205, 180, 130));
    for (row, ((look, advice), (key, action))) in LEGEND.into_iter().zip(KEYS).enumerate() {
        let y = 39.0 * row as f32 - 93.0;
        draw_shape(&canvas, look, canvas.on_map(at(-332.0, y)), Vec2::X, colour(look));
        text(painter, at(-280.0, y), Align2::LEFT_CENTER, 16.0, TEXT, advice);
        text(painter, at(215.0, y), Align2::RIGHT_CENTER, 16.0, GOLD, key);
        text(painter, at(230.0, y), Align2::LEFT_CENTER, 16.0, TEXT, action);
    }

    if game.is_playing() {
        centred(170.0, 26.0, GOOD, "Press Enter to set out");
    }
}

pub fn result(painter: &Painter, game: &Game) -> Result<(), Error> {
    let (world, screen) = (&game.world, painter.clip_rect());
    let score = world.resource::<Score>()?;
    let height = 210.0 + 26.0 * escort(world).count() as f32;
    let area = Rect::from_center_size(screen.center(), vec2(520.0, height));
    painter.rect_filled(area, 12.0, PANEL);
    let at = |x, y| area.center_top() + vec2(x, y);
    let centred = |y, size, colour, line: &str| text(painter, at(0.0, y), Align2::CENTER_CENTER, size, colour, line);

    let time = crate::minutes(score.ticks);
    if score.won {
        centred(50.0, 38.0, GOOD, "The convoy got through");
        let saved = format!("{} passengers saved, in {time}", score.saved);
        centred(94.0, 18.0, TEXT, &saved);
    } else {
        let percent = 100.0 * score.progress;
        centred(50.0, 38.0, BAD, "The convoy is lost");
        centred(94.0, 18.0, TEXT, &format!("after {time} and {percent:.0}% of the road"));
    }
    for (row, seat) in escort(world).enumerate() {
        let (y, colour, name) = (
            140.0 + 26.0 * row as f32,
            seat_colour(seat, game),
            seat_name(seat, game),
        );
        let kills = format!("kills: {}", score.kills[usize::from(seat.0)]);
        text(painter, at(-120.0, y), Align2::LEFT_CENTER, 18.0, colour, name);
        text(painter, at(120.0, y), Align2::RIGHT_CENTER, 18.0, TEXT, kills);
    }
    if world.tick() >= world.resource::<Mode<Stage>>()?.entered_at() + RESULT_TICKS {
        centred(height - 40.0, 22.0, GOLD, "Press Enter for a rematch");
    }
    Ok(())
}

//! The lobby and the result.

use convoy::Game;
use convoy::rules::rounds::{RESULT_TICKS, Score, Stage};
use convoy::rules::tanks::Seat;
use convoy::rules::{Look, Setup};
use eframe::egui::{Align2, Color32, Painter, Rect, vec2};
use glam::Vec2;
use rankfile::{Error, Mode};

use super::canvas::{BAD, Canvas, FAINT, GOLD, GOOD, PANEL, TEXT, seat_colour, seat_name, text};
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
    (Look::Raider, "Raiders circle the trucks, and shoot at what is nearest."),
    (Look::Chief, "Destroy a chief, and its gang flees."),
    (Look::Tent, "Destroy a tent, and its bunkers are given up."),
    (Look::Passenger, "Drive over stranded passengers to pick them up."),
];

pub fn lobby(painter: &Painter, game: &Game) -> Result<(), Error> {
    let screen = painter.clip_rect();
    painter.rect_filled(screen, 0.0, Color32::from_rgb(30, 29, 31));
    let at = |x, y| screen.center() + vec2(x, y);
    let centred = |y, size, colour, line: &str| text(painter, at(0.0, y), Align2::CENTER_CENTER, size, colour, line);
    centred(-200.0, 60.0, GOLD, "CONVOY");
    centred(
        -150.0,
        19.0,
        TEXT,
        "Get a truck to the depot, and save all the passengers that you can.",
    );

    let canvas = Canvas::new(painter, Vec2::ZERO, screen.height() / 4.5);
    let strip = Rect::from_min_max(at(-365.0, -116.0), at(-295.0, 126.0));
    painter.rect_filled(strip, 8.0, Color32::from_rgb(205, 180, 130));
    for (row, ((look, advice), (key, action))) in LEGEND.into_iter().zip(KEYS).enumerate() {
        let y = 39.0 * row as f32 - 93.0;
        let colour = if look == Look::Tank {
            seat_colour(game.seat, game)
        } else {
            colour(look)
        };
        draw_shape(&canvas, look, canvas.on_map(at(-332.0, y)), Vec2::X, colour);
        text(painter, at(-280.0, y), Align2::LEFT_CENTER, 16.0, TEXT, advice);
        text(painter, at(215.0, y), Align2::RIGHT_CENTER, 16.0, GOLD, key);
        text(painter, at(230.0, y), Align2::LEFT_CENTER, 16.0, TEXT, action);
    }

    let names: Vec<_> = seats(game)?.map(|seat| seat_name(seat, game)).collect();
    centred(160.0, 16.0, FAINT, &format!("The escort: {}", names.join(", ")));
    if game.is_connecting() {
        centred(205.0, 26.0, FAINT, "Waiting for the other machine");
    } else {
        centred(205.0, 26.0, GOOD, "Press Enter to set out");
    }
    Ok(())
}

pub fn result(painter: &Painter, game: &Game) -> Result<(), Error> {
    let (world, screen) = (&game.world, painter.clip_rect());
    let score = world.resource::<Score>()?;
    let height = 210.0 + 26.0 * seats(game)?.count() as f32;
    let area = Rect::from_center_size(screen.center(), vec2(520.0, height));
    painter.rect_filled(area, 12.0, PANEL);
    let at = |x, y| area.center_top() + vec2(x, y);
    let centred = |y, size, colour, line: &str| text(painter, at(0.0, y), Align2::CENTER_CENTER, size, colour, line);

    let time = crate::minutes(score.ticks);
    if score.won {
        centred(50.0, 38.0, GOOD, "The convoy got through");
        centred(
            94.0,
            18.0,
            TEXT,
            &format!("{} passengers saved, in {time}", score.saved),
        );
    } else {
        let percent = 100.0 * score.progress;
        centred(50.0, 38.0, BAD, "The convoy is lost");
        centred(94.0, 18.0, TEXT, &format!("after {time} and {percent:.0}% of the road"));
    }
    for seat in seats(game)? {
        let (y, colour) = (140.0 + 26.0 * f32::from(seat.0), seat_colour(seat, game));
        let kills = format!("{} kills", score.kills[usize::from(seat.0)]);
        text(
            painter,
            at(-90.0, y),
            Align2::LEFT_CENTER,
            18.0,
            colour,
            seat_name(seat, game),
        );
        text(painter, at(90.0, y), Align2::RIGHT_CENTER, 18.0, TEXT, kills);
    }
    if world.tick() >= world.resource::<Mode<Stage>>()?.entered_at() + RESULT_TICKS {
        centred(height - 40.0, 22.0, GOLD, "Press Enter for a rematch");
    }
    Ok(())
}

fn seats(game: &Game) -> Result<impl Iterator<Item = Seat>, Error> {
    Ok((0..game.world.resource::<Setup>()?.tanks).map(Seat))
}
